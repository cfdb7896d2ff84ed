"""The library as one C file, which `make dist` writes."""

import subprocess

import pytest

from judges import tools

pytestmark = pytest.mark.judged  # by the C compiler

PARTS = ["WGSL_READER", "SPIRV_READER"]
PARTS += [f"{target}_WRITER" for target in ("DXIL", "HLSL", "SPIRV", "GLSL", "WGSL")]


def output_of(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("dist")
    tools.amalgamate(made)
    return made


def test_it_needs_no_flag_and_exports_only_the_public_names(folder):
    output_of("cc", "-c", "umber.c", folder=folder)
    names = output_of("nm", "-gj", "--defined-only", "umber.o", folder=folder).split()
    header = (folder / "umber.h").read_text()
    assert "umber_compile" in names
    assert [name for name in names if not name.startswith("umber_") or name not in header] == []


@pytest.mark.conformance
@pytest.mark.parametrize("part", PARTS)
def test_it_compiles_without_a_part(folder, part):
    warnings = ["-std=c11", "-pedantic", "-Wall", "-Wextra"]
    output_of("cc", *warnings, "-fsyntax-only", f"-DUMBER_NO_{part}", "umber.c", folder=folder)
