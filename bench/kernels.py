"""Runs real kernels on a GPU as Umber compiles them and as DXC compiles Tint's HLSL.

Compiling needs the judges and the corpora, and running needs only Python, so there are two steps:

    UMBER_BUILD=build PYTHONPATH=tests python3 bench/kernels.py build/kernels
    python3 build/kernels/run_kernels.py    # on the machine with the GPU

The jobs say how to make their data rather than hold it, so that the folder stays small.
"""

import argparse
import pickle
import shutil
import struct
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from run_kernels import Filled, Noise

import umber
from judges import corpora, vkd3d
from judges.corpora import EntryPoint
from judges.jobs import Binding, Buffer, Dispatch, Draw, Pass, Sampler, Shader, Target, Texture
from judges.microsoft import CHROME_DXC_FLAGS, Microsoft, profile
from judges.routes import Dxil
from judges.tools import ROOT

SIDE = 2048
FULL_SCREEN = """
struct Out {{ {members}, @builtin(position) position: vec4f }}
@vertex fn main(@builtin(vertex_index) i: u32) -> Out {{
  let uv = vec2f(vec2(i & 2, (i << 1) & 2));
  return Out({values}, vec4(uv * 2 - 1, 0, 1));
}}"""


def words(layout: str, *values: float) -> Buffer:
    return Buffer(struct.pack(f"<{layout}", *values))


def image(format: str = "rgba8unorm") -> Texture:
    return Texture(format, (SIDE, SIDE, 1))


def noisy_image() -> Texture:
    return Noise("rgba8unorm", (SIDE, SIDE, 1))


def numbered(*resources: tuple[str, object], group: int = 0, first: int = 0) -> list[Binding]:
    return [Binding(group, first + i, *each) for i, each in enumerate(resources)]  # type: ignore[arg-type]


def compute_kernels() -> Iterator[tuple[str, str, list[Binding], tuple[int, int, int]]]:
    count = SIDE * SIDE
    shape = 1, SIDE, SIDE, 0, count, SIDE
    sizes = words("4x4x8x6i8x6i8x9i", *shape, *shape, *shape, SIDE, SIDE, SIDE)
    factors = [("read", Filled(count)), ("read", Filled(count, seed=1)), ("uniform", sizes)]
    matrices = numbered(("write", Filled(count)), *factors)
    yield "matrix multiply", "tfjs/matmul.comp.wgsl:_start", matrices, (SIDE // 32, SIDE // 32, 1)

    blocks = 8192
    scan = numbered(
        ("uniform", words("3I", blocks * 4096, blocks * 1024, blocks)),
        *(("write", Filled(length)) for length in (blocks * 4096, blocks * 4096, 4, blocks, 4)),
    )
    yield "prefix sum", "gpu-prefix-sums/rts.wgsl:downsweep", scan, (blocks, 1, 1)

    rows = count // 256
    strides = 256, count, count
    layout = words("15I", 0, 0, *strides, *strides, 256, rows, 1, 256, 256, 1, rows)
    sorting = numbered(("write", Filled(count)), ("write", Filled(count)), ("uniform", layout))
    yield "sort", "ggml/argsort.wgsl:main", sorting, (rows, 1, 1)

    strides = 4096, 4 * count, 4 * count
    layout = words("11If", 0, 0, *strides, *strides, 4096, 4096, 1, 1e-5)
    norm = numbered(("write", Filled(4 * count)), ("write", Filled(4 * count)), ("uniform", layout))
    yield "reduction", "ggml/rms-norm.wgsl:main", norm, (4096, 1, 1)

    blur = numbered(("sampler", Sampler(linear=True)), ("uniform", words("2I", 15, 114)))
    images = ("sampled", noisy_image()), ("write-only", image()), ("uniform", words("I", 0))
    blur += numbered(*images, group=1, first=1)
    yield "blur", "webgpu-samples/imageBlur-blur.wgsl:main", blur, (SIDE // 114 + 1, SIDE // 4, 1)

    birds = 16384
    rules = words("7f", 0.04, 0.1, 0.025, 0.025, 0.02, 0.05, 0.005)
    boids = numbered(("uniform", rules), ("read", Filled(4 * birds)), ("write", Filled(4 * birds)))
    yield (
        "n-body",
        "webgpu-samples/computeBoids-updateSprites.wgsl:main",
        boids,
        (birds // 64, 1, 1),
    )

    life = numbered(
        ("read", words("2I", SIDE, SIDE)), ("read", Filled(count)), ("write", Filled(count))
    )
    yield "stencil", "webgpu-samples/gameOfLife-compute.wgsl:main", life, (SIDE // 8, SIDE // 8, 1)

    layers = numbered(*[("sampled", noisy_image())] * 14, ("write-only", image("rgba16float")))
    yield (
        "convolution",
        "anime4k/CNNx2VL-conv2dlasttf.wgsl:computeMain",
        layers,
        (SIDE // 8, SIDE // 8, 1),
    )

    particles = 1 << 20
    box = ("uniform", words("3f", 64, 64, 64))
    fluid = [("write", Filled(20 * particles, scale=60)), ("read", Filled(4 << 18)), box, box]
    fluid += [("uniform", words("I", particles)), ("uniform", words("f", 0))]
    yield "particles", "splash/mls-mpm-g2p.wgsl:g2p", numbered(*fluid), (particles // 64, 1, 1)


def fragment_kernels() -> Iterator[tuple[str, str, list[Binding], dict[str, str]]]:
    """With the types and values of the vertex stage's outputs."""
    sampler = ("sampler", Sampler(linear=True))
    yield (
        "antialiasing",
        "bevy/fxaa.wgsl:fragment",
        numbered(("sampled", noisy_image()), sampler),
        {"uv": "vec2f"},
    )

    volume = Noise("r8unorm", (128, 128, 128), dimension="3d")
    rays = {"vec3(uv * 2 - 1, -1)": "vec3f", "vec3(0, 0, 0.03)": "vec3f"}
    name = "webgpu-samples/volumeRenderingTexture3D-volume.wgsl:fragment_main"
    yield "ray march", name, numbered(sampler, ("sampled", volume), first=1), rays


def with_dxc(microsoft: Microsoft, point: EntryPoint, work: Pass) -> Pass:
    def compile(hlsl: str, entry: str, stage: str) -> Shader:
        return Shader(microsoft.dxc(hlsl, entry, profile(stage, "6.5"), CHROME_DXC_FLAGS).code)

    kernel = compile(point.tint_hlsl, point.baseline["hlsl_entry"], point.stage)
    if isinstance(work, Draw):
        vertex = umber.compile(work.vertex.code, target="hlsl", draw_bases="zero").text
        return replace(work, vertex=compile(vertex, "main", "vertex"), fragment=kernel)
    counts = [Binding(1, 0, "constants", words("4I", *work.groups, 0))]
    bindings = [*work.bindings, *counts * ("tint_num_workgroups" in point.tint_hlsl)]
    return replace(work, shader=kernel, bindings=bindings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    points = {str(point).removeprefix("real/"): point for point in corpora.entry_points("real")}

    def shader(name: str) -> Shader:
        return Shader(points[name].source, points[name].entry, points[name].overrides)

    passes: list[tuple[str, str, Pass]] = [
        (kind, name, Dispatch(shader(name), bindings, groups))
        for kind, name, bindings, groups in compute_kernels()
    ]
    for kind, name, bindings, outputs in fragment_kernels():
        members = (f"@location({i}) m{i}: {type}" for i, type in enumerate(outputs.values()))
        vertex = Shader(FULL_SCREEN.format(members=", ".join(members), values=", ".join(outputs)))
        passes.append((kind, name, Draw(vertex, shader(name), [Target(image())], bindings)))

    with Microsoft() as microsoft:
        route = Dxil(microsoft, vkd3d.Vkd3d(folder), shader_model="6.5")
        jobs = (
            route.translate(Dispatch(Shader("@compute @workgroup_size(1) fn main() {}"))),
            [f"{kind}: `{name}`" for kind, name, _ in passes],
            [route.translate(work) for _, _, work in passes],
            [with_dxc(microsoft, points[name], work) for _, name, work in passes],
        )
    vkd3d.pack(folder / "host")
    shutil.copytree(ROOT / "tests/judges", folder / "judges", dirs_exist_ok=True)
    shutil.copy(ROOT / "bench/run_kernels.py", folder)
    (folder / "jobs.pickle").write_bytes(pickle.dumps(jobs))


if __name__ == "__main__":
    main()
