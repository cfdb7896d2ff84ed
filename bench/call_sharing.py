"""Times shared calls on a real GPU, and checks there that strict floats keep their low word.

    python3 bench/call_sharing.py pack FOLDER    # here: compiles, and copies all that a run needs
    python3 FOLDER/call_sharing.py run FOLDER    # on the machine with the GPU

Every projection-*.dxil in the folder is timed, so other builds' output can be put beside these.
"""

import shutil
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path.append(str(TESTS))

import double_single  # noqa: E402
from judges import vulkan  # noqa: E402
from judges.vkd3d import Vkd3d  # noqa: E402

ROWS = 1 << 20


def pack(folder: Path) -> None:
    import umber
    from judges import corpora

    vulkan.pack(folder / "hosts")
    shutil.copytree(TESTS / "judges", folder / "judges", dirs_exist_ok=True)
    inputs = corpora.path("luma/projection-io.json")
    for file in (Path(__file__), TESTS / "double_single.py", inputs):
        shutil.copyfile(file, folder / file.name)
    projection = double_single.Projection(inputs, ROWS)
    for name, mode in (("integer", "auto"), ("classic", "auto"), ("classic", "never")):
        source = corpora.path(f"luma/projection-{name}.wgsl").read_text()
        output = umber.compile(projection.with_row_limit(source), share_calls=mode)
        (folder / f"projection-{name}-{mode}.dxil").write_bytes(output.code)
    source = double_single.CLASSIC_OPERATIONS + double_single.applying([*double_single.OPERATIONS])
    for target in ("dxil", "spirv"):
        for name, fast_math in (("strict", False), ("fast-math", True)):
            output = umber.compile(source, target=target, fast_math=fast_math)
            (folder / f"operations-{name}.{target}").write_bytes(output.code)


def run(folder: Path) -> None:
    hosts = (folder / "hosts").resolve()
    for file in sorted(folder.glob("operations-*")):
        with Vkd3d(hosts) if file.suffix == ".dxil" else vulkan.Vulkan(hosts) as device:
            job = double_single.operations_job(file.read_bytes(), double_single.ordinary_operands())
            print(file.name, "correct bits:", double_single.correct_bits(job, device.run(job)))
    projection = double_single.Projection(folder / "projection-io.json", ROWS)
    for file in sorted(folder.glob("projection-*.dxil")):
        with Vkd3d(hosts) as device:
            results = device.run(projection.job(file.read_bytes(), repeats=5))
        timing, error = results.timings[0], projection.worst_error(results)
        print(
            f"{file.name:40} {file.stat().st_size:7} bytes, created in {timing.create:5.2f} s, "
            f"ran in {timing.run * 1000:7.2f} ms, {error * 1000:.2f} mm off",
            flush=True,
        )


if __name__ == "__main__":
    {"pack": pack, "run": run}[sys.argv[1]](Path(sys.argv[2]))
