"""The examples build and work: the Direct3D 12 program, and those in the API's page."""

import re
import subprocess

import numpy as np
import pytest

import umber
from judges import tools

EXAMPLE = umber.ROOT / "examples/d3d12_draw.c"
INCLUDE = f"-I{umber.ROOT}/include"
LIBRARY_FLAGS = [INCLUDE, str(umber.BUILD / "libumber.so"), f"-Wl,-rpath,{umber.BUILD}"]

pytestmark = pytest.mark.judged


def test_the_example_draws_through_vkd3d(tmp_path):
    tools.install()
    program, picture = tmp_path / "draw", tmp_path / "picture.ppm"
    flags = [*LIBRARY_FLAGS, *tools.unstable_flags(["vkd3d-utils"])]
    tools.compile_c("gcc", [EXAMPLE], flags, program)
    done = tools.run("in-unstable", program, EXAMPLE.with_suffix(".wgsl"), picture)
    assert done.returncode == 0, done.stderr.decode()

    # Instances 1 and 2, each 48 pixels wide, with the blue halved.
    pattern = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 127), (255, 255, 127)]])
    expected = np.zeros((128, 128, 3))
    expected[40:88, 8:56] = expected[40:88, 72:120] = pattern.repeat(24, 0).repeat(24, 1)
    header, _, texels = picture.read_bytes().partition(b"\n")
    assert header == b"P6 128 128 255"
    assert np.array_equal(np.frombuffer(texels, "u1").reshape(128, 128, 3), expected)


def test_the_example_compiles_for_windows():
    tools.install()
    line = ["x86_64-w64-mingw32-gcc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only"]
    subprocess.run([*line, INCLUDE, EXAMPLE], check=True, env=tools.environment())


def test_the_programs_of_the_api_page_run(tmp_path):
    printed = []
    for program in re.findall(
        r"```c\n(.*?)```", (umber.ROOT / "docs/api.md").read_text(), re.DOTALL
    ):
        (tmp_path / "main.c").write_text(program)
        tools.compile_c("gcc", [tmp_path / "main.c"], LIBRARY_FLAGS, tmp_path / "main")
        printed.append(subprocess.check_output([tmp_path / "main"], text=True))
    assert re.fullmatch(r"[1-9]\d+ bytes of DXIL\n", printed[0])
    assert printed[1:] == ["32 wide\n64 wide\n128 wide\n", "1 entry\n"]


def test_the_program_of_the_readme_runs(tmp_path):
    (program,) = re.findall(r"```c\n(.*?)```", (umber.ROOT / "README.md").read_text(), re.DOTALL)
    (tmp_path / "main.c").write_text(program)
    tools.compile_c("gcc", [tmp_path / "main.c"], LIBRARY_FLAGS, tmp_path / "main")
    printed = subprocess.check_output([tmp_path / "main"], text=True)
    assert re.fullmatch(r"[1-9]\d+ bytes of DXIL\n", printed)
