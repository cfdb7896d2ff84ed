"""The routes by way of SPIR-V and GLSL, and Khronos's judges on many shaders at once."""

import collections
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import umber

from . import khronos, tools
from .jobs import Binding, Pass, Runner
from .opengl import Named
from .routes import Route, constant_buffers
from .sweep import Failures

VULKAN_VERSIONS = {
    "1.0": "vulkan1.0",
    **dict.fromkeys(["1.1", "1.2", "1.3"], "vulkan1.1"),
    "1.4": "vulkan1.1spv1.4",
    "1.5": "vulkan1.2",
    "1.6": "vulkan1.3",
}
GLSLANG_BATCH = 100


def oldest_vulkan(output: umber.Output) -> str:
    """The first environment that takes the module's version, and so the strictest."""
    return VULKAN_VERSIONS[output.reflection["spirv_version"]]


def spirv_refusals(outputs: Mapping[str, umber.Output]) -> dict[str, str]:
    """What spirv-val says against each module that it refuses."""
    batches = collections.defaultdict(list)
    for name, output in outputs.items():
        batches[oldest_vulkan(output)].append(name)
    refusals: dict[str, str] = {}
    for environment, names in batches.items():
        with tempfile.TemporaryDirectory() as folder:
            for i, name in enumerate(names):
                Path(folder, f"{i}.spv").write_bytes(outputs[name].code)
            done = tools.run("spirv-val", "--target-env", environment, folder)
        said = (done.stdout + done.stderr).decode(errors="replace")
        found = re.findall(r"error: \S*/(\d+)\.spv:\d+: (.*\n.*)", said)
        assert bool(found) == bool(done.returncode), said
        refusals |= {names[int(i)]: message for i, message in found}
    return refusals


def glsl_refusals(outputs: Mapping[str, umber.Output]) -> dict[str, str]:
    """What glslang says against each shader that it refuses."""
    names = list(outputs)
    refusals: dict[str, str] = {}
    for start in range(0, len(names), GLSLANG_BATCH):
        with tempfile.TemporaryDirectory() as folder:
            files = []
            for i, name in enumerate(names[start : start + GLSLANG_BATCH], start):
                extension = khronos.GLSLANG_STAGES[outputs[name].reflection["stage"]]
                files.append(Path(folder, f"{i}.{extension}"))
                files[-1].write_bytes(outputs[name].code)
            done = tools.run("glslang", *files)
        said = (done.stdout + done.stderr).decode(errors="replace")
        found = re.findall(r"/(\d+)\.\w+\n(?:WARNING.*\n)*(ERROR.*)", said)
        assert bool(found) == bool(done.returncode), said
        refusals |= {names[int(i)]: message for i, message in found}
    return refusals


def _combined_bindings(work: Pass, reflection: Any) -> list[tuple[Binding, str]]:
    """One stage's bindings, with the names that the code has for them."""
    given = {(b.group, b.binding, b.kind == "sampler"): b for b in work.bindings}

    def moved(place: Any, target: Any, is_sampler: bool = False) -> Binding:
        binding = given[place["group"], place["binding"], is_sampler]
        return replace(binding, group=target["space"], binding=target["index"])

    pairs = reflection["sampler_pairs"]
    paired = [(pair["texture"]["group"], pair["texture"]["binding"]) for pair in pairs]
    bindings = [
        (moved(row, row["target"]), row.get("name_in_code", ""))
        for row in reflection["bindings"]
        if "sampler" not in row["kind"] and (row["group"], row["binding"]) not in paired
    ]
    for pair in pairs:
        bindings.append((moved(pair["texture"], pair["target"]), pair["name"] or ""))
        if pair["sampler"]:
            bindings.append((moved(pair["sampler"], pair["target"], is_sampler=True), ""))
    return bindings


class Spirv(Route):
    """Keeps each output in `outputs`, for spirv_refusals: a driver takes more than is valid."""

    def __init__(self, device: Runner, **options: Any) -> None:
        super().__init__(device, target="spirv", **options)
        self.outputs: list[umber.Output] = []

    def code(self, output: umber.Output) -> bytes:
        self.outputs.append(output)
        return output.code

    def bind(self, work: Pass, reflections: Sequence[Any]) -> list[Binding]:
        if not self.options.get("combine_samplers"):
            return super().bind(work, reflections)
        bindings = (
            binding for each in reflections for binding, _ in _combined_bindings(work, each)
        )
        unique = {(b.group, b.binding, b.kind): b for b in bindings}
        return [*unique.values(), *constant_buffers(work, reflections)]


class Glsl(Route):
    """Binds by name only in the versions that cannot state a binding."""

    def __init__(self, device: Runner, version: str, **options: Any) -> None:
        fix_ups = {"flip_y": "always", "gl_depth_range": True}
        super().__init__(device, target="glsl", glsl_version=version, **fix_ups, **options)
        self.binds_by_name = version in ("300es", "330", "400")

    def bind(self, work: Pass, reflections: Sequence[Any]) -> list[Binding]:
        bindings: list[Binding] = []
        for reflection in reflections:
            for binding, name in _combined_bindings(work, reflection):
                bindings.append(Named(**vars(binding), name=name * self.binds_by_name))
            for constants in constant_buffers(work, [reflection]):
                bindings.append(Named(**vars(constants), name=reflection["root_constants_name"]))
        return bindings


class GlslOnVulkan(Route):
    """Through glslang, for compute shaders on buffers whose extensions llvmpipe lacks."""

    UNIFORM_SHIFT = 16  # Vulkan has one range of bindings for both kinds of buffer

    def __init__(self, device: Runner) -> None:
        super().__init__(device, target="glsl")

    def code(self, output: umber.Output) -> bytes:
        shift = ("--shift-UBO-binding", str(self.UNIFORM_SHIFT))
        return khronos.glslang_spirv(output.text, "compute", "vulkan1.1", *shift)

    def bind(self, work: Pass, reflections: Sequence[Any]) -> list[Binding]:
        return [
            replace(b, binding=b.binding + self.UNIFORM_SHIFT * (b.kind == "uniform"))
            for b, _ in _combined_bindings(work, reflections[0])
        ]


def emit_all(sources: Mapping[str, str | bytes], **options: Any) -> tuple[dict, dict[str, str]]:
    """The output for each entry point of each source, and the first error of those with none."""
    outputs, errors = {}, {}
    for file, source in sources.items():
        module = umber.Module(source)
        for entry, stage in module.entry_points:
            try:
                output = module.emit(entry=entry, stage=stage, assume_overrides=True, **options)
                outputs[f"{file}:{entry}"] = output
            except umber.Error as error:
                errors[f"{file}:{entry}"] = next(
                    message.text for message in error.messages if message.severity == "error"
                )
    return outputs, errors


def assert_no_refusals(total: int, refusals: Mapping[str, str], title: str = "") -> None:
    failures = Failures(refusals)
    failures.total = total
    failures.assert_none(title)
