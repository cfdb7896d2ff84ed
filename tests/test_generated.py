"""Random programs must give Dawn's results on every route, with call sharing and without."""

import pytest

from generated import compare
from judges.interpreter import Interpreter
from judges.khronos_routes import Glsl, Spirv
from judges.opengl import OpenGl
from judges.routes import Dxil
from judges.sweep import sweep
from judges.vulkan import Vulkan
from text_routes import Hlsl, Wgsl

# Programs that have shown a fault: a loop's variable that is read after a `break if`.
FINDINGS = (53, 116)


@pytest.fixture(scope="module")
def routes(microsoft, vkd3d, dawn):
    with Vulkan() as vulkan, OpenGl() as opengl:
        yield {
            "DXIL": Dxil(microsoft, vkd3d, share_calls="never"),
            "DXIL, shared": Dxil(microsoft, vkd3d, share_calls="always"),
            "SPIR-V": Spirv(vulkan),
            "GLSL": Glsl(opengl, "450"),
            # vkd3d gets DXC's form of some loops wrong, as in test_dxil_code.py.
            "HLSL": Hlsl(microsoft, Interpreter(microsoft), shader_model="6.0"),
            "WGSL, shared": Wgsl(dawn, share_calls="always"),
        }


def assert_agree(seeds, dawn, routes, title=""):
    compared = []
    sweep(seeds, lambda seed: compared.append(compare.check(seed, dawn, routes))).assert_none(title)
    assert sum(compared) >= 0.9 * len(seeds)


def test_a_few_programs(dawn, routes):
    assert_agree([*FINDINGS, *range(2, 8)], dawn, routes)


def test_a_wrong_result_is_caught_and_shrunk(dawn, dxil):
    class Miscompiling:
        def run(self, work, **options):
            wrong = work.shader.code.replace("] ^= trace;", "] ^= trace + 1u;")
            return dxil.run(type(work)(type(work.shader)(wrong), work.bindings))

    with pytest.raises(AssertionError, match="the results differ") as failure:
        compare.check(2, dawn, {"planted": Miscompiling()})
    assert len(str(failure.value).splitlines()) < 10


@pytest.mark.conformance
@pytest.mark.parametrize("first", range(1000, 1400, 100))
def test_many_programs(first, dawn, routes):
    assert_agree(range(first, first + 100), dawn, routes, "Generated programs, on six routes")
