"""Every C compiler, optimisation level and word size gives the same bytes."""

import subprocess

import pytest

import umber
from judges import corpora, tools

pytestmark = [pytest.mark.conformance, pytest.mark.judged]

# Without -msse2, 32-bit x86 computes in the wider registers of the x87.
BUILDS = ["gcc -O0", "clang -O2", "clang -O0 -m32 -msse2", "gcc -O2 -m32"]
TARGETS = ["dxil", "hlsl", "spirv", "glsl", "wgsl"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds umber.c, and the corpora in `inputs`."""
    tools.install("compilers")
    made = tmp_path_factory.mktemp("compilers")
    tools.amalgamate(made)
    sources = corpora.modules("real") | corpora.modules("luma") | corpora.tint_tests()
    inputs = {name: text.encode() for name, text in sources.items()} | corpora.spirv_samples()
    (made / "inputs").mkdir()
    for name, data in inputs.items():
        (made / "inputs" / name.replace("/", "-")).write_bytes(data)
    return made


def outputs_of(command, folder, label):
    """All that the command writes and prints for the corpora, by name."""
    inputs = sorted(file.name for file in (folder / "inputs").iterdir())
    found = {}
    for target in TARGETS:
        place = folder / f"{label}-{target}"
        line = [command, "compile", *inputs, "-t", target, "--assume-overrides", "-q", "-o", place]
        done = subprocess.run(line, cwd=folder / "inputs", capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr[-2000:]
        found[f"the messages for {target}"] = b"".join(sorted(done.stderr.splitlines(True)))
        for file in list(place.iterdir()):
            found[file.name] = file.read_bytes()
            file.unlink()
    return found


@pytest.fixture(scope="module")
def expected(folder):
    return outputs_of(umber.COMMAND, folder, "expected")


@pytest.mark.parametrize("build", BUILDS)
def test_the_same_bytes(folder, expected, build):
    program = folder / build.replace(" ", "")
    sources = [folder / "umber.c", *sorted((umber.ROOT / "cli").glob("*.c"))]
    line = [*build.split(), "-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{folder}", *sources]
    subprocess.run([*line, "-pthread", "-lm", "-o", program], check=True)
    found = outputs_of(program, folder, program.name)
    assert len(expected) > 50_000
    different = [name for name in expected | found if expected.get(name) != found.get(name)]
    assert not different, f"{len(different)} differ: {different[:20]}"
