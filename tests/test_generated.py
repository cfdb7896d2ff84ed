"""Random programs must give Dawn's results on every route, with call sharing and without."""

import pytest

from generated import chains, compare
from judges.sweep import sweep
from text_routes import Hlsl

pytestmark = pytest.mark.judged


class Miscompiling:
    """A route that changes the source first."""

    def __init__(self, route, old, new):
        self.route, self.old, self.new = route, old, new

    def run(self, work):
        wrong = work.shader.code.replace(self.old, self.new)
        return self.route.run(type(work)(type(work.shader)(wrong), work.bindings))


def assert_agree(seeds, title=""):
    compared = []
    with compare.reference_and_routes() as (dawn, routes):
        failures = sweep(seeds, lambda seed: compared.append(compare.check(seed, dawn, routes)))
    failures.assert_none(title)
    assert sum(compared) >= 0.9 * len(seeds)


def test_a_few_programs():
    assert_agree(range(20))


def test_a_wrong_result_is_caught_and_shrunk(dawn, dxil):
    wrong = Miscompiling(dxil, "] ^= trace;", "] ^= trace + 1u;")
    with pytest.raises(AssertionError, match="the results differ") as failure:
        compare.check(2, dawn, {"planted": wrong})
    assert len(str(failure.value).splitlines()) < 10


@pytest.mark.conformance
@pytest.mark.parametrize("first", range(1000, 1400, 100))
def test_many_programs(first):
    assert_agree(range(first, first + 100), "Generated programs, on six routes")


def assert_chains_agree(seeds, title=""):
    with compare.reference_and_routes() as (dawn, routes):
        dxil = routes["DXIL"]
        routes = {**routes, "FXC": Hlsl(dxil.microsoft, dxil.device, shader_model="5.1")}
        del routes["DXIL, shared"]  # a chain has no calls

        def check(seed):
            assert not list(chains.differences(seed, dawn, routes))

        sweep(seeds, check).assert_none(title)


def test_a_few_chains():
    assert_chains_agree(range(8))


def test_a_wrong_step_of_a_chain_is_caught(dawn, dxil):
    wrong = Miscompiling(dxil, "max(", "min(")
    found = list(chains.differences(0, dawn, {"planted": wrong}))
    assert found
    assert all("max(" in difference for difference in found)


@pytest.mark.conformance
@pytest.mark.parametrize("first", range(0, 400, 100))
def test_many_chains(first):
    assert_chains_agree(range(first, first + 100), "Shaders of 48 chains, on six routes")
