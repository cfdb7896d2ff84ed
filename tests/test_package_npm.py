"""The npm package, its command and the playground. tests/js has the parts that run in Node."""

import json
import os
import re
import shutil
import subprocess

import pytest

import umber
from judges import corpora, packages, tools
from judges.packages import examples, run

pytestmark = pytest.mark.judged

BLUR, TERRAIN = umber.ROOT / "examples/blur.wgsl", umber.ROOT / "examples/terrain.wgsl"
TOOLS = umber.ROOT / "playground/node_modules"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    tools.install("wasm")
    return packages.repository(tmp_path_factory.mktemp("repository"))


def install(folder, source, **settings):
    (folder / "package.json").write_text('{"type": "module"}')
    run(
        folder,
        "npm",
        "install",
        "--offline",
        source,
        npm_config_cache=str(folder / "cache"),
        **settings,
    )
    return folder


@pytest.fixture(scope="module")
def project(repository, tmp_path_factory):
    """A project that has installed the packed archive, built as it is shipped."""
    run(repository, "make", "npm")
    archive = repository / f"build/dist/umber-{packages.VERSION}.tgz"
    return install(tmp_path_factory.mktemp("project"), archive)


def node(project, script):
    return run(project, "node", "--input-type=module", "--eval", script)


def command(project, *words, **keywords):
    line = [project / "node_modules/.bin/umber", *words]
    return subprocess.run(line, capture_output=True, env=tools.environment(), **keywords)


def check_the_main_job(project):
    script = f"""import fs from "node:fs"; import {{ load }} from "umber";
        const source = fs.readFileSync({json.dumps(str(BLUR))}, "utf8");
        fs.writeFileSync("called.dxil", (await load()).compile(source).code);"""
    node(project, script)
    run(project, "npx", "--offline", "--no", "umber", "compile", BLUR, "-o", "commanded.dxil")
    assert (project / "called.dxil").read_bytes() == umber.compile(BLUR).code
    assert (project / "commanded.dxil").read_bytes() == umber.compile(BLUR).code


def test_the_packed_archive(project):
    check_the_main_job(project)


def test_npm_on_a_git_url(repository, tmp_path):
    check_the_main_job(install(tmp_path, f"git+file://{repository}", CFLAGS="-O0"))


def test_the_webassembly_is_under_300_kb_compressed(project):
    wasm = 'fs.readFileSync(new URL(import.meta.resolve("umber/umber.wasm")))'
    assert int(node(project, f"console.log(zlib.brotliCompressSync({wasm}).length)")) < 300_000


def test_the_interface(project):
    shutil.copy(umber.ROOT / "tests/js/interface.js", project)
    run(project, "node", "--test", "interface.js")


def test_the_examples_of_its_page_run_and_have_the_right_types(project):
    tools.install("playground")
    given = f"""const wgsl = {json.dumps(TERRAIN.read_text())};
        const createShaderModule = (shader = {{ code: "" }}) => console.log(shader.code);
        const device = {{ createShaderModule }};
    """
    scripts = [given + example for example in examples("javascript.md", "js")]
    shared, compiled = (node(project, script) for script in scripts)
    assert shared == umber.compile(TERRAIN, target="wgsl", share_calls="auto").text + "\n"
    assert re.fullmatch(r"#version 300 es \w+\ninvalid 1 16\n", compiled)

    wrong = scripts[0] + "// @ts-expect-error: DXIL is bytes\number.compile(wgsl).code.split('');"
    for index, script in enumerate([*scripts, wrong]):
        (project / f"example{index}.ts").write_text(script)
    flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"]
    run(project, TOOLS / ".bin/tsc", *flags, *project.glob("example*.ts"))

    shutil.copy(TERRAIN, project)
    assert "within the budget" in run(project, "sh", "-c", examples("javascript.md", "sh")[1])


def test_the_types_name_every_option():
    types = (umber.ROOT / "bindings/js/umber.d.ts").read_text()
    keys = re.findall(
        r"^  (\w+)\?:", re.search(r"interface Options.*?\n}", types, re.DOTALL)[0], re.M
    )
    names = {re.sub("_|(?=[A-Z])", "-", key).lower() for key in keys}
    assert names == {*umber.option_forms(), "linked-module"}


@pytest.mark.parametrize("target", ["dxil", "hlsl", "spirv", "glsl", "wgsl"])
def test_the_command_writes_the_same_bytes(project, tmp_path, target):
    sources = corpora.modules("real") | corpora.modules("luma")
    names = [f"{index}.wgsl" for index in range(len(sources))]
    for name, source in zip(names, sources.values(), strict=True):
        (tmp_path / name).write_text(source)
    words = ["compile", *names, "-t", target, "--assume-overrides", "-q", "-o"]
    there = command(project, *words, "there", cwd=tmp_path)
    here = umber.command(*words, "here", cwd=tmp_path)
    assert (there.returncode, there.stderr) == (here.returncode, here.stderr)
    assert len(os.listdir(tmp_path / "here")) >= 150
    run(tmp_path, "diff", "--recursive", "--brief", "there", "here")


def test_the_command_handles_streams_and_files(project, tmp_path):
    spirv = umber.compile(BLUR, target="spirv").code
    assert command(project, "compile", "-", input=spirv).stdout == umber.compile(spirv).code

    (tmp_path / "é.dxil").write_text("older")
    (tmp_path / "link.dxil").symlink_to("é.dxil")
    assert (
        command(project, "compile", "-", "-o", "é.dxil", input=b"fn", cwd=tmp_path).returncode == 1
    )
    assert (tmp_path / "é.dxil").read_text() == "older"
    assert command(project, "compile", BLUR, "-o", "link.dxil", cwd=tmp_path).returncode == 0
    assert (tmp_path / "é.dxil").read_bytes() == umber.compile(BLUR).code
    for words in (["check", "none.wgsl"], ["check", "."], ["compile", BLUR, "-o", "none/a.dxil"]):
        there, here = command(project, *words, cwd=tmp_path), umber.command(*words, cwd=tmp_path)
        assert (there.returncode, there.stderr) == (2, here.stderr)
    assert sorted(os.listdir(tmp_path)) == ["link.dxil", "é.dxil"]


def test_in_chromium(project):
    """The playground, and the package as a page imports it."""
    tools.install("playground")
    tools.install("browser")
    package = project / "node_modules/umber/bindings/js"
    page = project / "playground.html"
    run(umber.ROOT, "node", "playground/build.js", page, package / "umber.wasm")
    settings = {"PAGE": page, "PACKAGE": package, "CHROMIUM": shutil.which("chromium")}
    settings["PLAYWRIGHT"] = tools.CACHE / "node_modules/playwright-core"
    settings["SCREENSHOTS"] = umber.ROOT / "build/screenshots"
    run(umber.ROOT, "node", "--test", "playground/test.js", **settings)
