"""Programs in spirv_input/ must compute through Umber what their SPIR-V computes on lavapipe."""

import functools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import umber
from judges import khronos
from judges.jobs import Binding, Buffer, Dispatch, Draw, Sampler, Shader, Target, Texture
from judges.khronos_routes import Spirv, spirv_refusals
from judges.microsoft import CHROME_DXC_FLAGS, profile
from judges.routes import Route
from judges.vulkan import Vulkan

FOLDER = Path(__file__).parent / "spirv_input"
PROGRAMS = sorted(
    file.name
    for file in FOLDER.iterdir()
    if file.stem != "prelude" and file.suffix in (".comp", ".spvasm", ".frag")
)
# What vkd3d refuses runs in the interpreter.
INTERPRETED = {"narrow_numbers.comp"}
OVERRIDES = {"specialisation.comp": {"1": 5, "2": True, "3": 0.5, "4": 0xF0F0}}

random = np.random.default_rng(7)


def reals(count):
    return random.uniform(-4, 4, count).astype(np.float32).tobytes()


def texture(format, size, dimension="2d", levels=1):
    empty = Texture(format, size, dimension=dimension, levels=levels)
    count = empty.byte_count
    return replace(empty, data=reals(count // 4) if "float" in format else random.bytes(count))


def combined(group, binding, image, sampler):
    return [Binding(group, binding, "sampled", image), Binding(group, binding, "sampler", sampler)]


def colours():
    return texture("rgba32float", (8, 8, 1), levels=2)


NEAREST, COMPARING = Sampler(), Sampler(compare="less")
EXACT, INEXACT = Buffer(64 * 256 * 4), Buffer(64 * 256 * 4)
PUSH_CONSTANTS = reals(16)
TARGETS = [Texture("rgba32float", (8, 8, 1)) for _ in range(3)]
# Each program takes those that it declares.
BINDINGS = [
    Binding(0, 0, "read", Buffer(random.bytes(64 * 16 * 4))),
    Binding(0, 1, "read", Buffer(reals(64 * 16))),
    Binding(0, 2, "write", EXACT),
    Binding(0, 3, "write", INEXACT),
    Binding(0, 4, "uniform", Buffer(reals(1024))),
    Binding(0, 5, "uniform", Buffer(reals(1024))),
    Binding(0, 6, "write", Buffer(reals(4096))),
    *combined(1, 0, colours(), NEAREST),
    Binding(1, 1, "sampled", texture("rgba32float", (8, 8, 3), "2d-array")),
    Binding(1, 2, "sampler", NEAREST),
    *combined(1, 3, texture("rgba32float", (4, 4, 6), "cube"), NEAREST),
    *combined(1, 4, texture("rgba32float", (8, 8, 4), "3d"), NEAREST),
    *combined(1, 5, texture("rgba32uint", (8, 8, 1)), NEAREST),
    *combined(1, 6, texture("depth16unorm", (8, 8, 1)), COMPARING),
    Binding(1, 7, "sampled", texture("depth16unorm", (8, 8, 1))),
    Binding(1, 8, "sampler", COMPARING),
    Binding(2, 0, "read-write", texture("rgba32float", (8, 8, 1))),
    Binding(2, 1, "read-write", texture("r32uint", (8, 8, 1))),
    Binding(2, 2, "write-only", texture("rgba32float", (8, 8, 3), "2d-array")),
    Binding(2, 3, "read", Buffer(reals(512)), format="rgba32float"),
    Binding(2, 4, "write", Buffer(random.bytes(512)), format="r32sint"),
    *combined(3, 0, [colours() for _ in range(3)], [NEAREST] * 3),
    Binding(4, 0, "sampled", [colours() for _ in range(3)]),
    Binding(5, 0, "uniform", [Buffer(reals(64)) for _ in range(3)]),
    Binding(6, 0, "write", [Buffer(random.bytes(512)) for _ in range(3)]),
]


@functools.cache
def module_of(name, optimised=False):
    """As its producer gives it for an old Vulkan, or after spirv-opt, for the newest."""
    text = (FOLDER / name).read_text()
    stage = {"vert": "vertex", "frag": "fragment"}.get(name[-4:], "compute")
    if name.endswith(".spvasm"):
        module = khronos.spirv_as((FOLDER / "prelude.spvasm").read_text() + text)
    else:
        prelude = (FOLDER / "prelude.glsl").read_text() if stage == "compute" else ""
        vulkan = "vulkan1.3" if optimised else "vulkan1.1"
        module = khronos.glslang_spirv(prelude + text, stage, vulkan)
    return khronos.spirv_opt(module, "-O", "--scalar-block-layout") if optimised else module


def job_of(name, module, overrides=None):
    used = {(b["group"], b["binding"]) for b in umber.compile(module).reflection["bindings"]}
    bindings = [binding for binding in BINDINGS if (binding.group, binding.binding) in used]
    shader = Shader(module, overrides=overrides or {})
    if not name.endswith(".frag"):
        return Dispatch(shader, bindings, immediates=PUSH_CONSTANTS)
    vertex = Shader(module_of("stages.vert"))
    return Draw(vertex, shader, [Target(t) for t in TARGETS], bindings, first_instance=6)


@pytest.fixture(scope="module")
def lavapipe():
    with Vulkan() as device:
        yield device


@functools.cache
def reference_of(lavapipe, name):
    module = module_of(name)
    if overrides := OVERRIDES.get(name):
        values = " ".join(f"{id}:{value}".lower() for id, value in overrides.items())
        module = khronos.spirv_opt(module, f"--set-spec-const-default-value={values}")
    work = job_of(name, module)
    pushed = Binding(0, 0, "constants", Buffer(PUSH_CONSTANTS))
    results = lavapipe.run(replace(work, bindings=[*work.bindings, pushed]))
    assert any(any(results.get(output, b"")) for output in (EXACT, INEXACT, *TARGETS))
    return results


def check(route, lavapipe, name, optimised=False):
    reference = reference_of(lavapipe, name)
    results = route.run(job_of(name, module_of(name, optimised), OVERRIDES.get(name)))
    for resource, data in reference.items():
        is_inexact = resource in (INEXACT, *TARGETS)
        actual, wanted = (
            np.frombuffer(d, "f4" if is_inexact else "u4") for d in (results[resource], data)
        )
        is_right = np.isclose(actual, wanted, 1e-3, 1e-3) if is_inexact else actual == wanted
        label, period = {EXACT: ("put", 256), INEXACT: ("near", 256)}.get(
            resource, ("word", len(data))
        )
        wrong = {i % period: f"{actual[i]}, not {wanted[i]}" for i in np.flatnonzero(~is_right)}
        assert not wrong, "; ".join(f"{label} {i} is {text}" for i, text in wrong.items())


@pytest.mark.parametrize("name", PROGRAMS)
def test_as_dxil(name, dxil, interpreted_dxil, lavapipe):
    for optimised in (False, True):
        check(interpreted_dxil if name in INTERPRETED else dxil, lavapipe, name, optimised)


@pytest.mark.conformance
@pytest.mark.parametrize("name", PROGRAMS)
def test_as_spirv(name, lavapipe):
    route = Spirv(lavapipe)
    check(route, lavapipe, name)
    assert not spirv_refusals({str(i): output for i, output in enumerate(route.outputs)})


def test_odd_layouts_as_wgsl(dawn):
    text = umber.compile(module_of("layouts.comp"), target="wgsl").text
    assert [message for message in dawn.messages(text) if message["type"] == "error"] == []


class ByWayOfDxc(Route):
    def __init__(self, route):
        super().__init__(route.device, target="hlsl")
        self.microsoft = route.microsoft

    def code(self, output):
        reflection = output.reflection
        target = profile(reflection["stage"], reflection["shader_model"])
        flags = [*CHROME_DXC_FLAGS, *["-enable-16bit-types"] * ("16_t" in output.text)]
        return self.microsoft.dxc(output.text, reflection["name"], target, flags).code


@pytest.mark.conformance
@pytest.mark.parametrize("name", PROGRAMS)
def test_as_hlsl(name, dxil, interpreted_dxil, lavapipe):
    swaps_phis = name in ("control_flow.comp", "odd_regions.spvasm")  # vkd3d gets DXC's wrong
    route = interpreted_dxil if name in INTERPRETED or swaps_phis else dxil
    check(ByWayOfDxc(route), lavapipe, name)
