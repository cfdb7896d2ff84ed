"""Routes take WGSL jobs, compile them with Umber, and run them on a device.

A route for another target overrides `compile` to change the source or `code` to change the output,
and `bind` where its device does not go by the reflected registers.
"""

import struct
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import umber

from .jobs import Binding, Buffer, Dispatch, Draw, Pass, Resources, Results, Runner, Shader
from .microsoft import Microsoft


def root_constant(work: Pass, constant: dict[str, Any]) -> bytes:
    """The value of one of the reflection's root constants."""
    kind = constant["kind"]
    if kind == "immediates":
        return work.immediates[: constant["size"]]
    if kind == "workgroup-count" and isinstance(work, Dispatch):
        return struct.pack("3I", *work.groups)
    if kind in ("first-vertex", "first-instance") and isinstance(work, Draw):
        return struct.pack(
            "I", work.first_vertex if kind == "first-vertex" else work.first_instance
        )
    if kind == "buffer-size":
        place = constant["group"], constant["binding"]
        (binding,) = (b for b in work.bindings if (b.group, b.binding) == place)
        assert isinstance(binding.resource, Buffer)
        return struct.pack("I", binding.range[1] if binding.range else len(binding.resource.data))
    return bytes(constant["size"])


def constant_buffers(work: Pass, reflections: Sequence[Any]) -> list[Binding]:
    buffers: dict[tuple[int, int], bytearray] = {}
    for constant in (constant for each in reflections for constant in each["root_constants"]):
        register, start = constant["buffer"], constant["offset"]
        data = buffers.setdefault((register["space"], register["index"]), bytearray())
        value = root_constant(work, constant)
        data += bytes(max(0, start + len(value) - len(data)))
        data[start : start + len(value)] = value
    return [Binding(*place, "constants", Buffer(bytes(data))) for place, data in buffers.items()]


class Route:
    """The options are those of umber.compile."""

    def __init__(self, device: Runner, **options: Any) -> None:
        self.device = device
        self.options = options

    def compile(self, shader: Shader, linked: Shader | None) -> umber.Output:
        """`linked` is the other stage of a draw."""
        options = {"entry": shader.entry, "override": dict(shader.overrides)} | self.options
        if linked:
            options |= {"link": linked.entry, "link_module": umber.Module(linked.code)}
        return umber.compile(shader.code, **options)

    def code(self, output: umber.Output) -> str | bytes:
        """What the device takes."""
        return output.code

    def bind(self, work: Pass, reflections: Sequence[Any]) -> list[Binding]:
        """The job's bindings as the device knows them, and the root constants."""
        rows = (row for reflection in reflections for row in reflection["bindings"])
        registers = {(row["group"], row["binding"]): row["target"] for row in rows}
        moved = [
            replace(binding, group=register["space"], binding=register["index"])
            for binding in work.bindings
            if (register := registers.get((binding.group, binding.binding)))
        ]
        return moved + constant_buffers(work, reflections)

    def translate(self, work: Pass) -> Pass:
        if isinstance(work, Draw):
            outputs = {
                "vertex": self.compile(work.vertex, work.fragment),
                "fragment": self.compile(work.fragment, work.vertex),
            }
        else:
            outputs = {"shader": self.compile(work.shader, None)}
        shaders = {key: Shader(self.code(o), o.reflection["name"]) for key, o in outputs.items()}
        bindings = self.bind(work, [output.reflection for output in outputs.values()])
        return replace(work, bindings=bindings, **shaders)

    def run(self, *passes: Pass) -> Results:
        results = self.device.run(*map(self.translate, passes))
        for buffer in Resources(passes).read_back():
            if isinstance(buffer, Buffer):
                results.setdefault(buffer, buffer.data)  # no shader uses it
        return results


class Dxil(Route):
    """Microsoft's validator must accept each container before the device gets it."""

    def __init__(self, microsoft: Microsoft, device: Runner, **options: Any) -> None:
        super().__init__(device, **options)
        self.microsoft = microsoft

    def code(self, output: umber.Output) -> bytes:
        self.microsoft.validate(output.code)
        return output.code
