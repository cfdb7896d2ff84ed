"""Every `umber` command line in the README and docs/ works, given files of the names it uses."""

import os
import re
import shutil
import subprocess

import pytest

import umber

PAGES = sorted([*umber.ROOT.glob("*.md"), *umber.ROOT.glob("docs/*.md")])
BLOCKS = [text for page in PAGES for text in page.read_text().split("```")[1::2]]
LINES = re.findall(r"^(?:\$ )?(?:build/)?(umber [a-z].*)", "".join(BLOCKS), re.MULTILINE)

COMPUTE = "override n = 8; @compute @workgroup_size(n) fn main() {}"
SCENE = """@vertex fn vertex_main() -> @builtin(position) vec4f { return vec4f(1); }
           @fragment fn fragment_main() -> @location(0) vec4f { return vec4f(1); }"""


def test_the_pages_have_command_lines():
    assert len(LINES) >= 10


@pytest.mark.parametrize("line", LINES)
def test_a_command_line_works(line, tmp_path):
    shutil.copytree(umber.ROOT / "examples", tmp_path / "examples")
    for folder in ("build", "shaders"):
        (tmp_path / folder).mkdir()
    for name in re.findall(r"(?<!-o) ([\w./*-]+\.(?:wgsl|spv))", line):
        file = tmp_path / name.replace("*", "any")
        if name.endswith(".spv"):
            file.write_bytes(umber.compile(SCENE, entry="fragment_main", target="spirv").code)
        elif not file.exists():
            file.write_text(SCENE if name.startswith("scene") else COMPUTE)
    settings = os.environ | {"PATH": f"{umber.BUILD}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(line, shell=True, cwd=tmp_path, env=settings, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
