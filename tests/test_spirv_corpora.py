"""SPIR-V input on the corpora: the samples to each target, and WGSL programs by way of SPIR-V."""

import contextlib
import functools
import re

import pytest

import scenes
import umber
from generated import programs
from generated.compare import outcome
from judges import corpora, execution, khronos
from judges.host import JudgeError
from judges.jobs import Shader
from judges.microsoft import CHROME_DXC_FLAGS, profile
from judges.peers import tint
from judges.routes import Dxil
from judges.sweep import Failures, sweep
from judges.vulkan import Vulkan

conformance = pytest.mark.conformance


def samples(count):
    modules = corpora.spirv_samples()
    return {name: modules[name] for name in corpora.sample(sorted(modules), count)}


def sweep_samples(count, check):
    chosen = samples(count)
    return sweep(chosen, lambda name: check(chosen[name]))


@pytest.mark.parametrize("runtime", ["plain", pytest.param("mesa", marks=conformance)])
def test_every_sample_becomes_valid_dxil(runtime, microsoft):
    def check(module):
        microsoft.validate(umber.compile(module, runtime=runtime).code)

    sweep_samples(None, check).assert_none(f"SPIR-V samples as valid DXIL, {runtime} bindings")


def test_samples_take_webgpus_guards(microsoft):
    def check(module):
        microsoft.validate(umber.compile(module, guard_spirv=True).code)

    sweep_samples(100, check).assert_none()


@pytest.mark.parametrize("count", [20, pytest.param(None, marks=conformance)])
def test_samples_as_hlsl(count, microsoft):
    def check(module):
        output = umber.compile(module, target="hlsl")
        reflection = output.reflection
        target = profile(reflection["stage"], reflection["shader_model"])
        microsoft.dxc(output.text, reflection["name"], target, CHROME_DXC_FLAGS)

    sweep_samples(count, check).assert_none("SPIR-V samples as HLSL that DXC takes")


# What some of the samples use and WGSL lacks.
BEYOND_WGSL = re.compile(
    "builtin value like (POINT_SIZE|POINT_COORD|BASE_VERTEX|BASE_INSTANCE|VIEW_INDEX)"
    "|TEXEL_POINTER|arrays of descriptors|without a format|WGSL cannot express this module"
)


@pytest.mark.parametrize("count", [100, pytest.param(None, marks=conformance)])
def test_samples_as_wgsl(count, dawn):
    texts, chosen = {}, samples(count)
    for name, module in chosen.items():
        try:
            texts[name] = umber.compile(module, target="wgsl").text
        except umber.Error as error:
            assert BEYOND_WGSL.search(str(error)), name
    assert len(texts) > 0.9 * len(chosen)

    def check(name):
        assert not [m["message"] for m in dawn.messages(texts[name]) if m["type"] == "error"]

    sweep(texts, check).assert_none("SPIR-V samples that WGSL can express, as Tint takes them")


# ---- WGSL by way of SPIR-V ----------------------------------------------------------------------


@functools.lru_cache(maxsize=4)
def from_tint(code, entry, overrides):
    values = ",".join(f"{name}={value!r}" for name, value in overrides)
    return tint(code, "spirv", "--entry-point", entry, *(["--overrides", values] if values else []))


def from_umber(code, entry, overrides):
    return umber.compile(code, target="spirv", entry=entry, override=dict(overrides)).code


PRODUCERS = {"Tint": from_tint, "Umber": from_umber}
WAYS = [(producer, optimises) for producer in PRODUCERS for optimises in (False, True)]
PARTS = 8


class ByWayOfSpirv(Dxil):
    def __init__(self, route, producer, optimises):
        super().__init__(route.microsoft, route.device, read_only_images="declared")
        self.producer, self.optimises = PRODUCERS[producer], optimises

    def spirv_of(self, shader):
        module = self.producer(shader.code, shader.entry, tuple(shader.overrides.items()))
        return Shader(khronos.spirv_opt(module) if self.optimises else module, shader.entry)

    def compile(self, shader, linked):
        return super().compile(self.spirv_of(shader), linked and self.spirv_of(linked))


def run_every_way(cases, dxil, interpreted_dxil):
    """All ways take one case after another, so that Tint translates each once."""
    failures = {way: Failures() for way in WAYS}
    for case in cases:
        for way in WAYS:
            route = ByWayOfSpirv(dxil if case.runs_on_vkd3d else interpreted_dxil, *way)
            failures[way].update(execution.failures(route, [case]))
            failures[way].total += 1
    return failures


def title_of(producer, optimises):
    return f"{producer}'s SPIR-V{', optimised,' * optimises} as DXIL"


def test_some_of_the_execution_suite(dxil, interpreted_dxil):
    for failures in run_every_way(execution.cases(12), dxil, interpreted_dxil).values():
        failures.assert_none()


@conformance
@pytest.mark.parametrize("part", range(PARTS))
def test_the_execution_suite(part, dxil, interpreted_dxil):
    cases = execution.cases()[part::PARTS]
    for way, failures in run_every_way(cases, dxil, interpreted_dxil).items():
        failures.assert_none(f"Execution suite: {title_of(*way)}")


@conformance
@pytest.mark.parametrize("way", WAYS, ids=str)
def test_scenes(way, dxil, dawn):
    """SPIR-V has no BGRA images. Tint's command leaves it to Dawn to clamp and to demote, and
    zeroes a variable that `continuing` uses only once."""
    wrong_by_tint = ["frag_depth", "discard", "var fresh"] if way[0] == "Tint" else []
    chosen = scenes.select({"bgra8unorm", *wrong_by_tint})
    chosen = [scene for scene in chosen if scene.name not in scenes.WRONG_ON_VKD3D]
    route = ByWayOfSpirv(dxil, *way)
    sweep(chosen, lambda scene: scene.check(route, dawn)).assert_none(f"Scenes: {title_of(*way)}")


@conformance
def test_tints_tests_by_way_of_spirv(microsoft):
    sources = corpora.tint_tests()

    def check(file):
        module = umber.Module(sources[file])
        for entry, _ in module.entry_points:
            spirv = module.emit(target="spirv", entry=entry, assume_overrides=True).code
            microsoft.validate(umber.compile(spirv).code)

    sweep(sources, check).assert_none("Tint's tests: Umber's SPIR-V as valid DXIL")


@conformance
@pytest.mark.parametrize("producer", ["Tint", "naga"])
def test_real_shaders_from_other_producers(producer, microsoft, naga):
    """With and without spirv-opt. A shader that the producer refuses is left out."""
    modules = {}
    for point in corpora.entry_points("real"):
        with contextlib.suppress(JudgeError):
            if producer == "Tint":
                module = from_tint(point.source, point.entry, tuple(point.overrides.items()))
            else:
                module = naga.translate(point.source, "spirv", point.entry, point.overrides).code
            modules[str(point)] = module
            modules[f"{point}, optimised"] = khronos.spirv_opt(module)
    assert len(modules) > 400
    failures = sweep(modules, lambda name: microsoft.validate(umber.compile(modules[name]).code))
    failures.assert_none(f"Real shaders: {producer}'s SPIR-V as valid DXIL")


@conformance
def test_generated_programs_after_spirv_opt(dxil):
    """Inlining and merging returns leave control flow that no front end writes.

    spirv-opt changes the results of a few programs, and then lavapipe's for that module count.
    """

    def check(seed):
        source = programs.program(seed)
        expected = outcome(dxil, source, seed)
        for producer in PRODUCERS.values():
            module = khronos.spirv_opt(producer(source, "main", ()))
            found = outcome(dxil, module, seed)
            assert isinstance(found, bytes), found
            assert found == expected or found == outcome(lavapipe, module, seed)

    with Vulkan() as lavapipe:
        sweep(range(100), check).assert_none("Generated programs: optimised SPIR-V as DXIL")
