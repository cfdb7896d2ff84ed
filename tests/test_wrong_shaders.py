"""A wrong shader gives a clear message and status 1, never a crash, and leaves no output."""

import random
import re

import pytest

import umber
from judges import corpora
from judges.sweep import sweep

MAIN = "@compute @workgroup_size(1) fn main()"

# One fault for each step from the lexer to the writer. `$` marks where the message must point.
WRONG = {
    "character": (f"{MAIN} {{ let a = 1 $` 2; }}", "character"),
    "comment": (f"{MAIN} {{}}\n$/* open", "comment"),
    "syntax": (f"{MAIN} {{\n  let a = $;\n}}", "expected"),
    "name": (f"{MAIN} {{\n  let a = $missing;\n}}", "missing"),
    "type": (f"{MAIN} {{\n  let a: u32 = $1.5f;\n}}", "f32"),
    "constant": (f"const a = u32($-1);\n{MAIN} {{}}", "u32"),
    "uniformity": (
        "@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {\n"
        "  if i == 0 { $workgroupBarrier(); }\n}",
        "uniform",
    ),
    "override": ("override $size: u32;\n@compute @workgroup_size(size) fn main() {}", "size"),
}


@pytest.mark.parametrize("fault", WRONG)
def test_the_command_names_the_place_and_writes_nothing(tmp_path, fault):
    marked, word = WRONG[fault]
    before = marked[: marked.index("$")].split("\n")
    source, output = tmp_path / "wrong.wgsl", tmp_path / "wrong.dxil"
    source.write_text(marked.replace("$", ""))

    done = umber.command("compile", source, "-o", output)
    assert (done.returncode, done.stdout) == (1, b"")
    heading, *rest = done.stderr.decode().splitlines()
    assert heading.startswith(f"{source}:{len(before)}:") and word in heading.partition("error")[2]
    assert before[-1] in rest[0]
    assert rest[1].rstrip().endswith(("^", "~"))
    assert (
        rest[1][rest[0].index(source.read_text().split("\n")[len(before) - 1]) + len(before[-1])]
        in "^~"
    )
    assert list(tmp_path.iterdir()) == [source]

    output.write_bytes(b"older")
    assert umber.command("compile", source, "-o", output).returncode == 1
    assert output.read_bytes() == b"older"


def damaged(source, seed):
    """The source with one token dropped, doubled or replaced by another, or cut off there."""
    chance = random.Random(seed)
    tokens = list(re.finditer(r"\w+|\S", re.sub(r"//.*", lambda m: " " * len(m[0]), source)))
    token, other = chance.choices(tokens, k=2)
    before, after = source[: token.start()], source[token.end() :]
    return before + chance.choice(["", after, f"{token[0]} {token[0]}{after}", other[0] + after])


def damaged_shaders(count):
    points = [point for point in corpora.entry_points("real") if len(point.source) < 20_000]
    return {f"{point} seed {n}": (point, n) for n in range(count) for point in points}


def compile_damaged(point, seed):
    """The container, if the damage left a valid shader."""
    try:
        source = damaged(point.source, f"{point}{seed}")
        return umber.compile(source, entry=point.entry, override=point.overrides).code
    except umber.Error as error:
        assert error.status in (umber.INVALID, umber.BAD_OPTIONS)
        assert any(message.severity == "error" and message.text for message in error.messages)
        assert "internal error" not in str(error), error
        return None


def test_damaged_real_shaders_end_in_a_message_or_code():
    shaders = damaged_shaders(4)
    sweep(shaders, lambda name: compile_damaged(*shaders[name])).assert_none()


@pytest.mark.conformance
def test_damaged_real_shaders_get_tints_verdict_and_valid_code(microsoft, dawn):
    shaders = damaged_shaders(40)

    def check(name):
        point, seed = shaders[name]
        source = damaged(point.source, f"{point}{seed}")
        errors = [message for message in dawn.messages(source) if message["type"] == "error"]
        verdict = umber.check(source)
        # Tint takes `00f`, which the grammar does not have.
        is_grammatical = not re.search(
            r"(?<![\w.])0\d+[fh]\b", re.sub(r"//.*|\de[-+]", "e", source)
        )
        assert verdict.ok == (not errors and is_grammatical), verdict.report or errors
        if container := compile_damaged(point, seed):
            microsoft.validate(container)

    sweep(shaders, check).assert_none("WGSL: damaged real shaders get Tint's verdict")
