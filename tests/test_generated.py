"""Random programs must give Dawn's results on every route, with call sharing and without."""

import pytest

from generated import compare
from judges.sweep import sweep

pytestmark = pytest.mark.judged


def assert_agree(seeds, title=""):
    compared = []
    with compare.reference_and_routes() as (dawn, routes):
        failures = sweep(seeds, lambda seed: compared.append(compare.check(seed, dawn, routes)))
    failures.assert_none(title)
    assert sum(compared) >= 0.9 * len(seeds)


def test_a_few_programs():
    assert_agree(range(20))


def test_a_wrong_result_is_caught_and_shrunk(dawn, dxil):
    class Miscompiling:
        def run(self, work):
            wrong = work.shader.code.replace("] ^= trace;", "] ^= trace + 1u;")
            return dxil.run(type(work)(type(work.shader)(wrong), work.bindings))

    with pytest.raises(AssertionError, match="the results differ") as failure:
        compare.check(2, dawn, {"planted": Miscompiling()})
    assert len(str(failure.value).splitlines()) < 10


@pytest.mark.conformance
@pytest.mark.parametrize("first", range(1000, 1400, 100))
def test_many_programs(first):
    assert_agree(range(first, first + 100), "Generated programs, on six routes")
