"""The `umber` command: its flags, exit statuses, messages and files."""

import json
import os
import pty
import re
import resource
import subprocess

import pytest

import umber
from umber import command

COMPUTE = """
@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
override scale = 2u;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
    cells[id.x] *= scale;
}
"""
PAIR = """
@vertex fn place() -> @builtin(position) vec4f { return vec4f(); }
@fragment fn shade() -> @location(0) vec4f { return vec4f(1); }
"""
WRONG = "fn f() {\n    let x: u32 = 1.5;\n}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"compute": COMPUTE, "pair": PAIR, "wrong": WRONG}.items():
        (tmp_path / f"{name}.wgsl").write_text(text)
    return tmp_path


def succeeds(*arguments, **keywords):
    done = command(*arguments, **keywords)
    assert done.returncode == 0, done.stderr.decode()
    return done


def fails(status, *arguments, **keywords):
    done = command(*arguments, **keywords)
    assert done.returncode == status, done.stderr.decode()
    return done.stderr.decode()


def on_terminal(*arguments, stream="stderr"):
    """The exit status, and what the command printed on a stream that is a terminal."""
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    status = command(*arguments, **{stream: theirs}, env=environment).returncode
    os.write(theirs, b".")  # so that there is something to read
    text = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    return status, text.decode()


@pytest.mark.parametrize(
    ("name", "target"),
    [("a.dxil", "dxil"), ("a.hlsl", "hlsl"), ("a.spv", "spirv"), ("a.glsl", "glsl")]
    + [("a.wgsl", "wgsl"), ("A.SPV", "spirv"), ("a.bin", "dxil"), ("é 世.hlsl", "hlsl")]
    + [("a.comp", "glsl")],
)
def test_the_target_follows_the_extension(folder, name, target):
    done = succeeds("compile", "compute.wgsl", "-o", name)
    assert (done.stdout, done.stderr) == (b"", b"")
    assert (folder / name).read_bytes() == umber.compile(COMPUTE, target=target).code


def test_a_named_target_wins_over_the_extension(folder):
    (folder / "options").write_text("target = dxil")
    for flags in (["-t", "dxil"], ["-tdxil"], ["--target=dxil"], ["--options", "options"]):
        succeeds("compile", "compute.wgsl", *flags, "-o", "a.hlsl")
        assert (folder / "a.hlsl").read_bytes().startswith(b"DXBC")


def test_a_module_without_entry_points_is_the_shaders_fault():
    assert "no entry point" in fails(1, "compile", "-", "-e", "main", input=b"fn main() {}")


def test_a_path_that_ends_in_a_slash_is_a_folder(folder):
    succeeds("compile", "compute.wgsl", "-o", "new/")
    assert (folder / "new/compute.main.dxil").read_bytes() == umber.compile(COMPUTE).code


def test_a_dash_is_stdin_or_stdout():
    done = succeeds("compile", "-", "-o", "-", "--override", "scale=5", input=COMPUTE.encode())
    assert done.stdout == umber.compile(COMPUTE, override={"scale": 5}).code
    assert done.stdout != umber.compile(COMPUTE).code


def test_binary_code_is_kept_off_a_terminal():
    assert on_terminal("compile", "compute.wgsl", stream="stdout") == (2, ".")


def test_a_message_has_the_place_the_line_and_carets():
    lines = fails(1, "check", "wrong.wgsl").splitlines()
    assert lines[0].startswith("wrong.wgsl:2:18: error: ")
    assert lines[1:3] == ["  2 |     let x: u32 = 1.5;", "    |                  ^^^"]


def test_colour_is_for_terminals():
    assert "\x1b" not in fails(1, "check", "wrong.wgsl")
    assert "\x1b[1;31merror" in fails(1, "check", "wrong.wgsl", "--color", "always")
    assert "\x1b[1;31merror" in on_terminal("check", "wrong.wgsl")[1]
    assert "\x1b" not in on_terminal("check", "wrong.wgsl", "--color=never")[1]


def test_json_messages_are_one_array_for_all_files(folder):
    (folder / "other.wgsl").write_text("const = 1;")
    done = command("check", "--json", "wrong.wgsl", "compute.wgsl", "other.wgsl")
    errors = [m for m in json.loads(done.stdout) if m["severity"] == "error"]
    assert [(m["file"], m["line"], m["column"]) for m in errors] == [
        ("wrong.wgsl", 2, 18),
        ("other.wgsl", 1, 7),
    ]
    assert done.returncode == 1
    assert json.loads(succeeds("check", "--json", "compute.wgsl").stdout) == []


def test_messages_can_give_the_source_another_name(folder):
    (folder / "copy.wgsl").write_text(WRONG)
    assert fails(1, "check", "copy.wgsl", "--file-name", "first.wgsl").startswith("first.wgsl:")


def test_a_file_name_stays_text(folder):
    name = 'a\x1b[2J"\\\n\u202e.wgsl'
    (folder / name).write_text(WRONG)
    assert json.loads(command("check", "--json", name).stdout)[0]["file"] == name
    for text in (fails(1, "check", name), fails(2, "check", f"missing{name}")):
        assert "\x1b" not in text and "\u202e" not in text


def test_check_makes_the_pipelines_checks_on_request(folder):
    (folder / "open.wgsl").write_text("override n: u32; @compute @workgroup_size(n) fn main() {}")
    succeeds("check", "open.wgsl")
    succeeds("check", "open.wgsl", "--override", "n=4")
    assert "'n'" in fails(1, "check", "open.wgsl", "-e", "main")
    assert "'n'" in fails(1, "check", "open.wgsl", "--all-entries")
    fails(1, "check", "open.wgsl", "--override", "n=0")
    succeeds("check", "pair.wgsl", "--device-limit", "immediate-size=4")
    assert "no compute entry point" in fails(1, "check", "pair.wgsl", "--stage", "compute")
    fails(1, "check", "compute.wgsl", "--device-limit", "workgroup-size-x=4")


@pytest.mark.parametrize(
    ("status", "words", "message"),
    [
        (2, "", "Usage: umber COMMAND"),
        (2, "compiel compute.wgsl", "did you mean 'compile'?"),
        (2, "compute.wgsl", "did you mean 'umber compile compute.wgsl'?"),
        (2, "compile", "no file given"),
        (2, "compile missing.wgsl", "cannot read 'missing.wgsl'"),
        (2, "compile .", "cannot read '.'"),
        (2, "compile compute.wgsl --fast-maht", "did you mean '--fast-math'?"),
        (2, "compile compute.wgsl --ouput x", "did you mean '--output'?"),
        (2, "compile compute.wgsl -z", "unknown flag '-z'"),
        (2, "compile compute.wgsl -o", "-o needs a value"),
        (2, "compile compute.wgsl -t hlls", "did you mean 'hlsl'?"),
        (2, "compile compute.wgsl --shader-model 7.0", "the choices are 5.0, 5.1, 6.0"),
        (2, "compile compute.wgsl --shader-model 5.1", "DXIL starts at shader model 6.0"),
        (2, "compile compute.wgsl --override scale", "NAME=VALUE"),
        (2, "compile compute.wgsl --json=yes", "takes no value"),
        (2, "compile compute.wgsl --color red", "auto, always or never"),
        (2, "compile compute.wgsl -j 0", "a count from 1"),
        (2, "compile compute.wgsl --options compute.wgsl", "compute.wgsl: line 2: unknown option"),
        (2, "compile compute.wgsl pair.wgsl", "need a folder"),
        (2, "compile compute.wgsl pair.wgsl -o a.dxil", "is a file's name"),
        (2, "compile compute.wgsl ./compute.wgsl -o out", "outputs of one name"),
        (2, "compile compute.wgsl -t wgsl -o .", "would replace the source"),
        (2, "check compute.wgsl -o x", "does not take -o"),
        (2, "reflect compute.wgsl pair.wgsl", "takes one file"),
        (2, "compile compute.wgsl -o ./compute.wgsl", "would replace the source"),
        (2, "compile compute.wgsl -o a --reflection compute.wgsl", "would replace the source"),
        (2, "compile pair.wgsl --link-file compute.wgsl -o compute.wgsl", "would replace"),
        (2, "reflect compute.wgsl -o compute.wgsl", "would replace the source"),
        (2, "cost compute.wgsl --svg compute.wgsl", "would replace the source"),
        (2, "compile compute.wgsl -o --fast-math", "-o needs a value"),
        (2, "compile compute.wgsl -entry main", "did you mean '--entry'?"),
        (2, "compile compute.wgsl -output a.dxil", "did you mean '--output'?"),
        (2, "compile pair.wgsl", "'place' (vertex), 'shade' (fragment)"),
        (2, "bench pair.wgsl", "more than one entry point"),
        (2, "reflect pair.wgsl -e shad", "did you mean 'shade'?"),
        (2, "compile pair.wgsl -e shad", "did you mean 'shade'?"),
        (1, "compile compute.wgsl --budget 10", "over the budget of 10"),
        (1, "compile compute.wgsl --limit source-size=10", "over the limit of 10"),
        (1, "check /dev/zero", "the size of the source"),
        (1, "bench wrong.wgsl", "wrong.wgsl:2:18"),
    ],
)
def test_a_fault_has_its_status_and_message(status, words, message):
    assert message in fails(status, *words.split())


def test_help_lists_every_flag_that_the_docs_do():
    assert b"compile" in succeeds("--help").stdout
    assert succeeds("--version").stdout.startswith(b"umber 0.")
    assert succeeds("help", "check").stdout == succeeds("check", "-h").stdout
    helps = b"".join(succeeds(name, "--help").stdout for name in ("compile", "cost")).decode()
    flags = set(re.findall(r"^ +(?:-\w, )?(--[a-z0-9-]+)", helps, re.MULTILINE))
    pages = "".join((umber.ROOT / f"docs/{page}.md").read_text() for page in ("command", "options"))
    assert len(flags) > 50
    assert flags == set(re.findall(r"^\| `(?:-\w, )?(--[a-z0-9-]+)", pages, re.MULTILINE))


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


def test_a_failed_run_keeps_the_older_file(folder):
    (folder / "out.dxil").write_text("older")
    before = sorted(folder.iterdir())
    fails(1, "compile", "wrong.wgsl", "-o", "out.dxil")
    message = fails(2, "compile", "compute.wgsl", "-o", "out.dxil", preexec_fn=limit_file_size)
    assert "cannot write 'out.dxil'" in message
    fails(2, "compile", "compute.wgsl", "-o", "out.dxil", "--reflection", "missing/out.json")
    fails(1, "compile", "wrong.wgsl", "-o", "new.dxil")
    assert (folder / "out.dxil").read_text() == "older"
    assert sorted(folder.iterdir()) == before


@pytest.mark.parametrize("name", ["compile", "reflect", "bench", "key", "cost"])
def test_a_full_disk_or_closed_pipe_is_status_2(name):
    with open("/dev/full", "wb") as full:
        assert "cannot write" in fails(2, name, "compute.wgsl", stdout=full)
    reader, writer = os.pipe()
    os.close(reader)
    assert "cannot write" in fails(2, name, "compute.wgsl", stdout=writer)
    os.close(writer)


def test_replacing_a_file_keeps_its_links_and_mode(folder):
    real, link = folder / "real.dxil", folder / "link.dxil"
    real.write_text("older")
    real.chmod(0o640)
    link.symlink_to(real)
    succeeds("compile", "compute.wgsl", "-o", link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert real.read_bytes().startswith(b"DXBC")


def test_many_files_go_into_a_folder(folder):
    names = [f"copy{i}.wgsl" for i in range(20)]
    for i, name in enumerate(names):
        (folder / name).write_text(COMPUTE.replace("2u", f"{i}u"))
    message = fails(1, "compile", "pair.wgsl", "wrong.wgsl", *names, "-j", "4", "-o", "out")
    assert re.search(r"wrote 22 outputs from 22 files in [\d.]+ ms; 1 failed\n$", message)
    expected = {f"pair.{e}.dxil": umber.compile(PAIR, entry=e).code for e in ("place", "shade")}
    for name in names:
        expected[name.replace(".wgsl", ".main.dxil")] = umber.compile(folder / name).code
    assert {file.name: file.read_bytes() for file in (folder / "out").iterdir()} == expected


def test_an_entry_point_name_from_spirv_stays_a_name(folder):
    name = '/../"a\\b'
    spirv = umber.compile(COMPUTE, target="spirv", rename="x" * len(name)).code
    (folder / "in.spv").write_bytes(spirv.replace(b"x" * len(name), name.encode()))
    succeeds("compile", "in.spv", "--all-entries", "-o", "out")
    assert [file.name for file in (folder / "out").iterdir()] == ["in._____a_b.0.dxil"]
    (entry,) = json.loads(succeeds("reflect", "in.spv").stdout)["entry_points"]
    assert entry["entry_point"] == name


def test_entry_points_of_one_stage(folder):
    flags = ["--all-entries", "--stage", "fragment", "-t", "spirv", "--quiet"]
    assert succeeds("compile", "pair.wgsl", *flags, "-o", "out").stderr == b""
    assert [file.name for file in (folder / "out").iterdir()] == ["pair.shade.spv"]


@pytest.mark.parametrize(
    ("flags", "array", "target", "tail"),
    [
        ([], "shader_1_main_dxil", "dxil", b""),
        (["-t", "spirv"], "shader_1_main_spv", "spirv", b""),
        (["-t", "hlsl", "--header-name", "text"], "text", "hlsl", b"\0"),
    ],
)
def test_a_header_holds_the_code(folder, flags, array, target, tail):
    succeeds("compile", "compute.wgsl", *flags, "-o", "1 main.h")
    program = f"""#include <stdio.h>\n#include "1 main.h"
    int main(void) {{ fwrite({array}, 1, sizeof {array}, stdout); }}"""
    (folder / "use.c").write_text(program)
    clean = {k: v for k, v in os.environ.items() if k != "LD_PRELOAD"}
    subprocess.run(["cc", "-Wall", "-Werror", "use.c", "-o", "use"], check=True, env=clean)
    printed = subprocess.run(["./use"], capture_output=True, check=True, env=clean).stdout
    assert printed == umber.compile(COMPUTE, target=target).code + tail


def test_companion_files(folder):
    (folder / "vertex.wgsl").write_text(PAIR.splitlines()[1])
    flags = ["--reflection", "a.json", "--root-signature-output", "a.rs", "-e", "shade"]
    succeeds("compile", "pair.wgsl", "--link-file", "vertex.wgsl", *flags, "-o", "a.dxil")
    output = umber.compile(PAIR, entry="shade", link="place", root_signature=True)
    assert json.loads((folder / "a.json").read_text()) == output.reflection
    assert (folder / "a.rs").read_bytes() == output.root_signature
    assert "no vertex entry point" in fails(
        1, "check", "pair.wgsl", "-eshade", "--link-file", "compute.wgsl"
    )


def test_reflect_describes_every_entry_point(folder):
    described = json.loads(succeeds("reflect", "pair.wgsl").stdout)["entry_points"]
    assert described == [umber.compile(PAIR, entry=e).reflection for e in ("place", "shade")]
    assert (
        json.loads(succeeds("reflect", "pair.wgsl", "-e", "shade").stdout)["entry_points"]
        == described[1:]
    )

    (folder / "open.wgsl").write_text("override n: u32; @compute @workgroup_size(n) fn main() {}")
    done = succeeds("reflect", "open.wgsl")
    (entry,) = json.loads(done.stdout)["entry_points"]
    assert entry["overrides"] == [{"name": "n", "type": "u32", "has_default": False}]
    assert b"warning" in done.stderr


def test_bench_ends_with_milliseconds():
    lines = succeeds("bench", "compute.wgsl").stdout.decode().splitlines()
    assert float(lines[-1]) > 0
    assert {"parse", "lower", "write"} <= {line.split()[0] for line in lines}


def test_time_and_listing_go_to_stderr():
    done = succeeds("compile", "compute.wgsl", "--time", "--list-ir")
    assert done.stdout == umber.compile(COMPUTE).code
    assert re.search(rb"^parse +[\d.]+ ms$", done.stderr, re.MULTILINE)
    assert umber.compile(COMPUTE, list_ir=True).listing.encode() in done.stderr


def test_key_prints_the_librarys():
    printed = succeeds("key", "compute.wgsl", "--fast-math").stdout.decode()
    assert printed == umber.cache_key(COMPUTE, fast_math=True).hex() + "\n"


def test_an_options_file_is_flags(folder):
    text = "\ufeff# for Vulkan\r\ntarget = spirv  # yes\r\n\r\n fast-math\r\noverride = scale=3"
    (folder / "vulkan.options").write_text(text)
    done = succeeds("compile", "compute.wgsl", "--options", "vulkan.options", "--override=scale=7")
    expected = umber.compile(COMPUTE, target="spirv", fast_math=True, override={"scale": 7})
    assert done.stdout == expected.code


def test_errors_of_a_linked_file_follow_the_flags():
    linked = ["pair.wgsl", "-e", "place", "--link-file", "wrong.wgsl"]
    for flags in (["check"], ["compile", "-o", "place.dxil"]):
        done = command(*flags, *linked, "--json")
        assert done.returncode == 1
        assert [message["file"] for message in json.loads(done.stdout)] == ["wrong.wgsl"]
    assert "\x1b[" in fails(1, "check", *linked, "--color", "always")
    assert json.loads(succeeds("check", *linked[:-1], "pair.wgsl", "--json").stdout) == []


def test_an_output_in_a_folder_spares_the_linked_file(folder):
    (folder / "out").mkdir()
    (folder / "out/pair.wgsl").write_text(PAIR)
    flags = ["-e", "place", "-t", "wgsl", "-o", "out", "--link-file", "out/pair.wgsl"]
    assert "would replace the source" in fails(2, "compile", "pair.wgsl", *flags)
    assert (folder / "out/pair.wgsl").read_text() == PAIR


def test_a_budget_keeps_assumed_overrides(folder):
    (folder / "open.wgsl").write_text(COMPUTE.replace("scale = 2u", "scale: u32"))
    assert "scale" in fails(1, "cost", "open.wgsl", "--budget", "100000")
    succeeds("cost", "open.wgsl", "--budget", "100000", "--assume-overrides")


def test_wgsl_output_has_no_reflection_to_write(folder):
    flags = ["-o", "out.wgsl", "--reflection", "out.json"]
    assert "no reflection" in fails(2, "compile", "compute.wgsl", *flags)
    assert not (folder / "out.json").exists()


def test_one_files_output_never_replaces_another_source(folder):
    (folder / "pair.place.wgsl").write_text(COMPUTE)
    flags = ["--all-entries", "-t", "wgsl", "-o", "."]
    assert "would replace the source" in fails(2, "compile", "pair.wgsl", "pair.place.wgsl", *flags)
    assert (folder / "pair.place.wgsl").read_text() == COMPUTE
