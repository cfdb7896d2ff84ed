"""The Direct3D 12 example builds and draws its picture."""

import os
import subprocess

import numpy as np
import pytest

import umber
from judges import tools

EXAMPLE = umber.ROOT / "examples/d3d12_draw.c"
INCLUDE = f"-I{umber.ROOT}/include"

pytestmark = pytest.mark.judged


def test_the_example_draws_through_vkd3d(tmp_path):
    tools.install()
    program, picture = tmp_path / "draw", tmp_path / "picture.ppm"
    library = [os.fspath(umber.BUILD / "libumber.so"), f"-Wl,-rpath,{umber.BUILD}"]
    flags = [INCLUDE, *library, *tools.unstable_flags(["vkd3d-utils"])]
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
