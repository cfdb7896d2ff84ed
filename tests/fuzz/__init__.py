"""The libFuzzer targets in this folder: building, seeding and running them."""

import functools
import hashlib
import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from judges import corpora, tools

SOURCES = Path(__file__).parent
BUILD = tools.ROOT / "build/fuzz"
LARGEST_INPUT = {"wgsl": 4000, "spirv": 8000, "options": 600}
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"


@functools.cache
def library() -> Path:
    """With the sanitizers, coverage counters, and the IR validated after every pass."""
    tools.install("fuzz")
    flags = f"-O1 {SANITIZERS} -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp"
    flags += " -D__SANITIZE_ADDRESS__"  # as gcc has it: the arena then allocates piece by piece
    settings = ["CMAKE_C_COMPILER=clang", "UMBER_AMALGAMATE=OFF", "CMAKE_BUILD_TYPE=Debug"]
    settings += [f"CMAKE_C_FLAGS={flags}", "CMAKE_C_FLAGS_DEBUG=-gline-tables-only"]
    configure = ["cmake", "-S", str(tools.ROOT), "-B", str(BUILD), *(f"-D{s}" for s in settings)]
    build = ["cmake", "--build", str(BUILD), "--target", "umber", "-j", str(os.cpu_count())]
    for command in configure, build:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return BUILD / "libumber.a"


def program(name: str) -> Path:
    # The harness has no coverage counters, so its mutator never counts as progress.
    clang = ["clang", "-O1", "-g", *SANITIZERS.split(), f"-I{tools.ROOT / 'include'}"]
    archive, harness = library(), BUILD / f"{name}.o"
    subprocess.run([*clang, "-c", SOURCES / f"{name}.c", "-o", harness], check=True)
    link = [*clang, "-fsanitize=fuzzer", str(harness), str(archive), "-lm"]
    subprocess.run([*link, "-o", BUILD / name], check=True)
    return BUILD / name


def wgsl_seeds() -> Iterator[str]:
    yield from (file.read_text() for file in sorted(tools.ROOT.glob("examples/*.wgsl")))
    if not corpora.missing():
        yield from corpora.modules("real").values()
        tests = corpora.tint_tests()
        generated = [name for name in tests if name.startswith("builtins/gen/var/")]
        written = [name for name in tests if not name.startswith("builtins/gen/")]
        yield from (tests[name] for name in corpora.sample(generated, 500) + written)


def option_seeds() -> Iterator[str]:
    """Random files made of what the manual shows for each option."""
    manual = "".join(file.read_text() for file in sorted(tools.ROOT.glob("docs/*.md")))
    lines = re.findall(r"^[a-z-]+ = .*", manual, re.MULTILINE)
    for name, values in re.findall(r"--([a-z][a-z0-9-]*)(?: ([^` ]+))?`", manual):
        lines += [f"{name} = {value}" if value else name for value in values.split("\\|")]
        lines += [f"{name} = {value}" for value in ("2", "1:0", "0:1=3:2", "fragment") if values]
    generator = random.Random(0)
    yield from lines
    yield from ("\n".join(generator.sample(lines, 2)) for _ in range(500))


def seeds(name: str) -> list[bytes]:
    if name == "spirv":
        found = [] if corpora.missing() else list(corpora.spirv_samples().values())
    elif name == "wgsl":
        found = [re.sub(r"(\s|//.*)+", " ", source).encode() for source in wgsl_seeds()]
    else:
        found = [text.encode() for text in option_seeds()]
    return [seed for seed in found if len(seed) <= LARGEST_INPUT[name]]


def run(name: str, folder: Path, *flags: str, seed_count: int | None = None) -> int:
    """Grows folder/corpus. A finding is saved in `folder`, and gives a nonzero status."""
    corpus, seed_folder = folder / "corpus", folder / "seeds"
    for made in (corpus, seed_folder):
        made.mkdir(parents=True, exist_ok=True)
    chosen = {
        hashlib.sha1(seed).hexdigest(): seed for seed in corpora.sample(seeds(name), seed_count)
    }
    for digest, seed in chosen.items():
        (seed_folder / digest).write_bytes(seed)
    # As a list, since the order of a folder's files would make a seeded run differ by machine.
    listing = seed_folder / "list"
    listing.write_text(",".join(str(seed_folder / digest) for digest in chosen))
    settings = [f"-artifact_prefix={folder}/", f"-max_len={LARGEST_INPUT[name]}", "-len_control=0"]
    settings += ["-timeout=60", "-print_final_stats=1", "-print_funcs=0", "-reload=0"]
    settings += [f"-seed_inputs=@{listing}"]
    return subprocess.run([program(name), corpus, *settings, *flags], check=False).returncode
