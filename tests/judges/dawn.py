"""Dawn, Chrome's WebGPU, on lavapipe: the reference for what WGSL means."""

import base64
import dataclasses
import json
from typing import Any

from . import jobs, tools
from .host import Host
from .jobs import Buffer, Pass, Resource, Resources, Results, Sampler, Texture

CHECK, RUN = range(2)


def _describe(resource: Resource, resources: Resources) -> dict[str, Any]:
    described = vars(resource) | {"class": type(resource).__name__}
    if isinstance(resource, Texture):
        described["texel_size"] = jobs.texel_size(resource.format)
        described["sample_type"] = jobs.sample_type(resource.format)
        described["level_sizes"] = [resource.level_size(i) for i in range(resource.levels)]
    return described | {"uses": sorted(resources.uses[resource])}


class Dawn(Host):
    """As a route it runs the WGSL as it stands. Whatever Dawn refuses raises JudgeError."""

    def __init__(self) -> None:
        node = ["sh", "-c", 'exec "$@" 3>&1 1>&2', "sh", str(tools.command("node-with-vulkan"))]
        super().__init__([*node, tools.HOSTS / "dawn.mjs", tools.WEBGPU])

    def messages(self, wgsl: str) -> list[dict[str, Any]]:
        """Tint's messages: type ("error", "warning", "info"), message, lineNum, linePos..."""
        return json.loads(self.request([CHECK, wgsl])[0])

    def run(self, *passes: Pass) -> Results:
        resources = Resources(passes)
        index = {resource: i for i, resource in enumerate(resources.uses)}

        def to_json(value: Any) -> object:
            if isinstance(value, bytes):
                return base64.b64encode(value).decode()
            if isinstance(value, Buffer | Texture | Sampler):
                return index[value]
            return vars(value) if dataclasses.is_dataclass(value) else dict(value)

        read_back = resources.read_back()
        job = {
            "resources": [_describe(resource, resources) for resource in index],
            "passes": passes,
            "read_back": read_back,
        }
        reply = self.request([RUN, json.dumps(job, default=to_json)])
        return Results(zip(read_back, reply, strict=True))
