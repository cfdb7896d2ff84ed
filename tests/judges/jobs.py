"""Work for a GPU, in WebGPU's words, which every device and route takes alike.

    output = Buffer(16)
    results = device.run(Dispatch(Shader(code), [Binding(0, 0, "write", output)]))
    results[output]  # its bytes afterwards

`run` takes several passes, which see each other's writes. Only the standard library is used, so
that jobs also run on a machine that has a GPU and nothing else.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

# hosts/job.h numbers the values of each of these in this order.
Kind = Literal[
    "uniform",
    "read",  # var<storage, read>
    "write",  # var<storage, read_write>
    "sampled",
    "read-only",  # the three kinds of storage texture
    "write-only",
    "read-write",
    "sampler",
    "constants",  # root constants or push constants, from a Buffer
]
Dimension = Literal["1d", "2d", "2d-array", "cube", "cube-array", "3d"]
SampleType = Literal["float", "uint", "sint", "depth"]
Address = Literal["repeat", "mirror-repeat", "clamp-to-edge"]
Compare = Literal[
    "never", "less", "equal", "less-equal", "greater", "not-equal", "greater-equal", "always"
]
Topology = Literal["point-list", "line-list", "line-strip", "triangle-list", "triangle-strip"]
Factor = Literal[
    "zero",
    "one",
    "src-alpha",
    "one-minus-src-alpha",
    "src1",
    "one-minus-src1",
    "src1-alpha",
    "one-minus-src1-alpha",
]


def texel_size(format: str) -> int:
    """In bytes."""
    if format in ("rgb10a2unorm", "rgb10a2uint", "rg11b10ufloat"):
        return 4
    channels = format[: -len(format.lstrip("rgbadepth"))]
    bits = int("".join(filter(str.isdigit, format)))
    return bits // 8 * (1 if channels == "depth" else len(channels))


def sample_type(format: str) -> SampleType:
    if format.startswith("depth"):
        return "depth"
    return "uint" if format.endswith("uint") else "sint" if format.endswith("sint") else "float"


class Buffer:
    """Made from its first contents (bytes, an array), or from a size, for zeros."""

    def __init__(self, data: bytes | memoryview | int) -> None:
        self.data = bytes(data)


@dataclass(frozen=True, eq=False)
class Texture:
    """Data is tightly packed: rows, then layers, then levels. Without data it starts as zeros.

    Fill a multisampled or depth32float texture by drawing to it; WebGPU cannot upload to those.
    """

    format: str
    size: tuple[int, int, int]  # the last is the depth, or the layers (six a cube)
    data: bytes = b""
    dimension: Dimension = "2d"
    levels: int = 1
    samples: int = 1

    def level_size(self, level: int) -> tuple[int, int, int]:
        width, height, depth = (max(1, length >> level) for length in self.size)
        return width, height, depth if self.dimension == "3d" else self.size[2]

    @property
    def byte_count(self) -> int:
        sizes = map(self.level_size, range(self.levels))
        return texel_size(self.format) * sum(x * y * z for x, y, z in sizes)


@dataclass(frozen=True, eq=False)
class Sampler:
    linear: bool = False  # within a level and between levels
    address: Address = "clamp-to-edge"
    compare: Compare | None = None


Resource = Buffer | Texture | Sampler


@dataclass(frozen=True, eq=False)
class Binding:
    """On D3D12 the group is the space, the binding the register, and the kind picks its letter."""

    group: int
    binding: int
    kind: Kind
    resource: Resource | Sequence[Resource]  # a sequence is an array of descriptors
    range: tuple[int, int] | None = None  # the offset and size of a part of a buffer
    count: int = 0  # an array's declared length, where that is more than it is given
    stride: int = 0  # makes it a structured buffer
    format: str = ""  # makes it a texel buffer

    @property
    def elements(self) -> Sequence[Resource]:
        return self.resource if isinstance(self.resource, Sequence) else [self.resource]


@dataclass(frozen=True)
class Shader:
    code: str | bytes  # WGSL for a route and for Dawn; for another device, what it takes
    entry: str = "main"
    overrides: Mapping[str, float] = field(default_factory=dict)


class Table(NamedTuple):
    """A descriptor table, of samplers or of other bindings."""

    bindings: Sequence[Binding]
    offsets: Sequence[int] | None = None  # in descriptors; by default one follows another


class Root(NamedTuple):
    """D3D12's root parameters, in order. A bare binding is root constants or a root descriptor."""

    parameters: Sequence[Table | Binding]
    signature: bytes = b""  # serialised, or a container with one; else made from the parameters


@dataclass(frozen=True)
class Dispatch:
    shader: Shader
    bindings: Sequence[Binding] = ()
    groups: tuple[int, int, int] = (1, 1, 1)
    immediates: bytes = b""  # for a route and for Dawn; other devices take a "constants" binding
    root: Root | None = None  # for D3D12, in place of the bindings
    repeats: int = 1  # for timing


@dataclass(frozen=True)
class Target:
    texture: Texture
    clear: tuple[float, float, float, float] | None = (0.0, 0.0, 0.0, 0.0)
    blend: tuple[Factor, Factor] | None = None  # the source's and the destination's, added


@dataclass(frozen=True)
class Depth:
    texture: Texture
    clear: float | None = 1.0
    compare: Compare = "less"


class Attribute(NamedTuple):
    location: int
    format: str  # named as a texture's: "rgb32float"
    offset: int = 0


@dataclass(frozen=True)
class Vertices:
    buffer: Buffer
    stride: int
    attributes: Sequence[Attribute]
    per_instance: bool = False


@dataclass(frozen=True)
class Draw:
    """Clip space, winding (counter-clockwise is the front) and rows (top first) are WebGPU's."""

    vertex: Shader
    fragment: Shader
    targets: Sequence[Target]
    bindings: Sequence[Binding] = ()
    depth: Depth | None = None
    vertices: Sequence[Vertices] = ()
    indices: Buffer | None = None  # of u32
    count: int = 3
    instances: int = 1
    first_vertex: int = 0  # with indices, the base vertex
    first_instance: int = 0
    topology: Topology = "triangle-list"
    semantic: str = "TEXCOORD"  # D3D12's name for a vertex attribute
    immediates: bytes = b""
    root: Root | None = None
    repeats: int = 1

    @property
    def attachments(self) -> list[Texture]:
        depth = [self.depth.texture] if self.depth else []
        return [target.texture for target in self.targets] + depth


Pass = Dispatch | Draw


def bindings_of(work: Pass) -> list[Binding]:
    if work.root is None:
        return list(work.bindings)
    tables = (p.bindings if isinstance(p, Table) else [p] for p in work.root.parameters)
    return [binding for table in tables for binding in table]


def uses(work: Pass) -> Iterator[tuple[Resource, str]]:
    """Each resource with its binding's kind, or "target", "vertices" or "indices"."""
    for binding in bindings_of(work):
        yield from ((resource, binding.kind) for resource in binding.elements)
    if isinstance(work, Draw):
        yield from ((texture, "target") for texture in work.attachments)
        yield from ((vertices.buffer, "vertices") for vertices in work.vertices)
        if work.indices:
            yield work.indices, "indices"


class Resources:
    """The resources of a job, numbered within their class."""

    def __init__(self, passes: Sequence[Pass]) -> None:
        self.uses: dict[Resource, set[str]] = {}
        for work in passes:
            for resource, use in uses(work):
                self.uses.setdefault(resource, set()).add(use)
        self.buffers = [r for r in self.uses if isinstance(r, Buffer)]
        self.textures = [r for r in self.uses if isinstance(r, Texture)]
        self.samplers = [r for r in self.uses if isinstance(r, Sampler)]
        classes: list[Sequence[Resource]] = [self.buffers, self.textures, self.samplers]
        self.index = {resource: i for same in classes for i, resource in enumerate(same)}

    def is_read_back(self, resource: Resource) -> bool:
        if isinstance(resource, Texture) and resource.samples > 1:
            return False
        return bool(self.uses[resource] & {"write", "write-only", "read-write", "target"})

    def read_back(self) -> list[Resource]:
        """In the order of a host's reply."""
        both: list[Resource] = [*self.buffers, *self.textures]
        return list(filter(self.is_read_back, both))


class Timing(NamedTuple):
    create: float  # seconds to create the pipeline
    run: float  # seconds on the GPU, of the fastest repeat


class Results(dict[Resource, bytes]):
    """The final contents of each resource that a pass could write, multisampled ones apart."""

    timings: Sequence[Timing] = ()  # by pass, where the device measures them


class Runner(Protocol):
    """A device, which takes its own kind of code, or a route, which takes WGSL."""

    def run(self, *passes: Pass) -> Results: ...
