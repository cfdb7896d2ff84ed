"""Other builds of the same source: the command on Windows, and threads under ThreadSanitizer."""

import functools
import subprocess

import pytest

import umber
from judges import corpora, tools
from test_api import BLUR, SCENE, TARGETS

pytestmark = pytest.mark.judged

run = functools.partial(subprocess.run, capture_output=True, timeout=300)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """A folder with umber.c and umber.h."""
    tools.install()
    folder = tmp_path_factory.mktemp("dist")
    tools.amalgamate(folder)
    return folder


def build(compiler, dist, sources, flags, name):
    line = [compiler, "-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{dist}", dist / "umber.c"]
    done = run([*line, *sources, *flags, "-o", dist / name])
    assert done.returncode == 0, done.stderr.decode()
    return dist / name


@pytest.fixture(scope="module")
def windows(dist):
    """Runs umber.exe under Wine."""
    sources = sorted((umber.ROOT / "cli").glob("*.c"))
    program = build("x86_64-w64-mingw32-gcc", dist, sources, [], "umber.exe")
    settings = tools.environment(
        WINEPREFIX=str(tools.CACHE / "wine"), WINEDEBUG="-all", LC_ALL="C.UTF-8"
    )
    return lambda *words, **keywords: run(["wine", program, *words], env=settings, **keywords)


def test_windows_keeps_its_streams_binary(windows):
    spirv = umber.compile(BLUR, target="spirv").code
    assert b"\n" in spirv and b"\x1a" in spirv
    assert windows("compile", "-", input=spirv).stdout == umber.compile(spirv).code


def test_windows_takes_unicode_paths_and_replaces_whole_files(windows, tmp_path):
    (tmp_path / "é 世界.WGSL").write_text(BLUR)
    (tmp_path / "ошибка.wgsl").write_text("const π = τ;")
    output = tmp_path / "😀.dxil"
    output.write_text("older")
    failed = windows("compile", "ошибка.wgsl", "-o", output.name, cwd=tmp_path)
    assert failed.returncode == 1 and failed.stderr.decode().startswith("ошибка.wgsl:1:11: error")
    assert output.read_text() == "older"
    assert windows("compile", "é 世界.WGSL", "-o", output.name, cwd=tmp_path).returncode == 0
    assert output.read_bytes() == umber.compile(BLUR).code
    assert windows("compile", "é 世界.WGSL", "-o", "none\\a.dxil", cwd=tmp_path).returncode == 2
    assert windows("compile", "é 世界.WGSL", "-o", "NUL", cwd=tmp_path).returncode == 0
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("target", TARGETS)
def test_windows_writes_the_same_bytes(windows, tmp_path, target):
    sources = corpora.modules("real") | corpora.modules("luma")
    names = [f"{i}.wgsl" for i in range(len(sources))]
    for name, source in zip(names, sources.values(), strict=True):
        (tmp_path / name).write_text(source)
    words = ["compile", *names, "-t", target, "--assume-overrides", "-q", "-o"]
    there, here = (
        windows(*words, "there", cwd=tmp_path),
        umber.command(*words, "here", cwd=tmp_path),
    )
    assert (there.returncode, there.stderr) == (here.returncode, here.stderr)
    outputs = [
        {f.name: f.read_bytes() for f in (tmp_path / side).iterdir()} for side in ("there", "here")
    ]
    assert len(outputs[0]) >= 150
    assert [
        name for name in outputs[0] | outputs[1] if outputs[0].get(name) != outputs[1].get(name)
    ] == []


def test_threads_share_a_module_without_a_race(dist):
    flags = ["-fsanitize=thread", "-pthread", "-lm"]
    program = build("gcc", dist, [umber.ROOT / "tests/threads.c"], flags, "threads")
    for source in (SCENE.encode(), BLUR.encode(), umber.compile(BLUR, target="spirv").code):
        done = run([program], input=source)
        assert (done.returncode, done.stdout) == (0, b"8 agree\n"), done.stderr.decode()
