"""Sends jobs to a host written in C. hosts/job.h reads what this writes, field by field."""

from typing import Any, get_args

from . import jobs
from .host import Host
from .jobs import Binding, Buffer, Draw, Pass, Resources, Results, Texture, Timing

TEXTURE_USAGES = {"sampled": 1, "read-only": 2, "write-only": 2, "read-write": 2, "target": 4}


def number(names: Any, name: str | None) -> int:
    """A name's place in one of the jobs' Literal types; -1 for None."""
    return -1 if name is None else get_args(names).index(name)


class Device(Host):
    """A subclass gives the host's command and its numbers for formats."""

    def native_format(self, format: str) -> int:
        raise NotImplementedError

    def extra(self, work: Pass) -> bytes:
        """Whatever else this kind of host needs to know about a pass."""
        return b""

    def run(self, *passes: Pass) -> Results:
        resources = Resources(passes)
        request = [
            [(buffer.data, resources.is_read_back(buffer)) for buffer in resources.buffers],
            [self._texture(texture, resources) for texture in resources.textures],
            [
                (s.linear, number(jobs.Address, s.address), number(jobs.Compare, s.compare))
                for s in resources.samplers
            ],
            [self._pass(work, resources) for work in passes],
        ]
        reply = self.request(request)
        read_back = resources.read_back()
        results = Results(zip(read_back, reply[: len(read_back)], strict=True))
        seconds = [float(field) for field in reply[len(read_back) :]]
        results.timings = list(map(Timing, seconds[::2], seconds[1::2]))
        return results

    def _format(self, format: str) -> tuple:
        if not format:
            return "", 0, 0, 0
        kind = number(jobs.SampleType, jobs.sample_type(format))
        return format, self.native_format(format), jobs.texel_size(format), kind

    def _texture(self, texture: Texture, resources: Resources) -> tuple:
        assert len(texture.data) in (0, texture.byte_count), f"not {texture.byte_count} bytes"
        return (
            self._format(texture.format),
            number(jobs.Dimension, texture.dimension),
            *(*texture.size, texture.levels, texture.samples),
            sum({TEXTURE_USAGES[use] for use in resources.uses[texture]}),
            texture.data or bytes(texture.byte_count),
            resources.is_read_back(texture),
        )

    def _binding(self, binding: Binding, resources: Resources) -> tuple:
        first = binding.elements[0]
        return (
            *(binding.group, binding.binding, number(jobs.Kind, binding.kind)),
            [resources.index[resource] for resource in binding.elements],
            binding.count or len(binding.elements),
            binding.range or (0, len(first.data) if isinstance(first, Buffer) else 0),
            binding.stride,
            self._format(binding.format),
        )

    def _pass(self, work: Pass, resources: Resources) -> tuple:
        shaders = [work.vertex, work.fragment] if isinstance(work, Draw) else [work.shader]
        return (
            [(shader.code, shader.entry) for shader in shaders],
            [self._binding(binding, resources) for binding in jobs.bindings_of(work)],
            work.repeats,
            self.extra(work),
            self._draw(work, resources) if isinstance(work, Draw) else tuple(work.groups),
        )

    def _draw(self, draw: Draw, resources: Resources) -> tuple:
        index, depth = resources.index, draw.depth
        targets = [
            (
                index[target.texture],
                target.clear is not None,
                *map(float, target.clear or (0, 0, 0, 0)),
                *(number(jobs.Factor, factor) for factor in target.blend or (None, None)),
            )
            for target in draw.targets
        ]
        attributes = [
            (slot, attribute.location, self._format(attribute.format), attribute.offset)
            for slot, vertices in enumerate(draw.vertices)
            for attribute in vertices.attributes
        ]
        return (
            targets,
            index[depth.texture] if depth else -1,
            depth is not None and depth.clear is not None,
            float(depth and depth.clear or 0),
            number(jobs.Compare, depth.compare if depth else None),
            [(index[v.buffer], v.stride, v.per_instance) for v in draw.vertices],
            attributes,
            index[draw.indices] if draw.indices else -1,
            *(draw.count, draw.instances, draw.first_vertex, draw.first_instance),
            number(jobs.Topology, draw.topology),
            draw.semantic,
        )
