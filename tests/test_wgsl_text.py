"""WGSL as text: files as people save them, names in any script, and numeric literals."""

import math
import random
import struct
import subprocess
import sys
import unicodedata

import pytest

import umber

SHADER = """// Doubles each number. Zażółć 数字 🙂
@group(0) @binding(0) var<storage, read_write> größe: array<f32>;
/* outer /* inner */ still
   a comment */
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    größe[id.x] *= 2.5; // the last line
}
"""
LINE_BREAKS = ["\n", "\r\n", "\r", "\v", "\f", "\x85", "\u2028", "\u2029"]


def test_tables_are_up_to_date():
    subprocess.run(
        [sys.executable, umber.ROOT / "tools/generate_wgsl_tables.py", "--check"], check=True
    )


@pytest.mark.parametrize("line_break", LINE_BREAKS)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_saved_forms_give_the_same_code_and_places(line_break, mark):
    saved = mark + SHADER.rstrip().replace("    ", "\t").replace("\n", line_break)
    assert umber.compile(saved).code == umber.compile(SHADER).code
    [error] = umber.check(saved.replace("2.5", "oops")).messages
    assert (error.line, error.column) == (7, len("\tgröße[id.x] *= ") + 1)


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [
        *[(name, "UTF-16") for name in ("utf-16", "utf-16-le", "utf-16-be")],
        ("utf-32", "UTF-32"),
        ("latin-1", "not valid UTF-8"),
    ],
)
def test_other_encodings_are_named(encoding, cause):
    [error] = umber.check(SHADER.encode(encoding, "ignore")).messages
    assert cause in error.text


@pytest.mark.parametrize("form", [b"// %s\n", b"/* %s */", b"const a%s = 1;", b"//%s"])
@pytest.mark.parametrize(
    "bad", [b"\x80", b"\xc0\xaf", b"\xe2\x82", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xff", b"\0"]
)
def test_bad_bytes_are_refused_wherever_they_stand(form, bad):
    [error] = umber.check(form % bad).messages
    assert error.offset == form.index(b"%")
    assert ("NUL" if bad == b"\0" else "UTF-8") in error.text


def test_tokens_at_every_alignment():
    """The lexer works in windows, and no token may depend on where one ends."""
    names = ["n" * length for length in (1, 7, 8, 14, 15, 16, 17, 31, 32, 33, 47, 48, 64, 65, 200)]
    names += [name + "é" for name in names] + [name + "_" + name for name in names]
    body = "".join(f"const {name}=0x{i:x}+/**/.0e+0;" for i, name in enumerate(names))
    body += "".join(
        f"const_assert({name}>={i})&&({i}>={name});//\n" for i, name in enumerate(names)
    )
    for padding in range(64):
        verdict = umber.check(" " * padding + body + "const_assert 1u<<2u==4u;" + "\n" * padding)
        assert verdict.ok, verdict.report


@pytest.mark.parametrize(
    ("comment", "is_closed"),
    [("/**/", True), ("/*/", False), ("/*/*/", False), ("/*/**/*/", True), ("/*//*/", False)]
    + [("/***/", True), ("/* // */", True), ("// /*", True), ("/*/**//*/", False)],
)
def test_nested_comments(comment, is_closed):
    assert umber.check("const a = 1;" + comment).ok == is_closed


def test_names_follow_unicode():
    """Python's identifiers are XID_Start and XID_Continue too; Unicode 3.2 is in every version."""
    assigned = [
        letter
        for letter in map(chr, range(0xA0, 0x30000))
        if unicodedata.ucd_3_2_0.category(letter) not in ("Cn", "Cs", "Co", "Cf", "Zl", "Zp")
        and letter not in "\u30fb\uff65"  # these joined after WGSL's version
    ]
    for letter in random.Random(0).sample(assigned, 1500) + assigned[:1500]:
        for name in letter + "a", "a" + letter:
            assert umber.check(f"const {name} = 1;").ok == name.isidentifier(), hex(ord(letter))


def exactly(value: float) -> str:
    """A WGSL expression for a double, with no float literal in it."""
    fraction, exponent = math.frexp(value)
    return f"ldexp({int(fraction * 2**53)}, {exponent - 53})"


def test_floats_round_to_nearest():
    generator = random.Random(1)
    texts = [
        "0.1",
        "1e23",
        "9007199254740993.0",
        "1.7976931348623157e308",
        "0." + "0" * 400 + "1e401",
    ]
    texts += ["0x1.00000000000008p0", "0x1.000000000000080001p0", "0x1.00000000000018p0", "0X.8P+1"]
    for _ in range(1500):
        digits = str(generator.getrandbits(generator.choice([8, 30, 52, 62, 90])) + 1)
        point = generator.randrange(len(digits) + 1)
        exponent = generator.choice([0, generator.randint(-25, 25), generator.randint(-250, 250)])
        texts.append(f"{digits[:point]}.{digits[point:]}e{exponent}")
        texts.append(f"0x{digits[:point]}.{digits[point:]}fp{exponent}")
    values = [float.fromhex(text) if "x" in text.lower() else float(text) for text in texts]
    verdict = umber.check(
        "".join(f"const_assert {t} == {exactly(v)};\n" for t, v in zip(texts, values, strict=True))
    )
    assert verdict.ok, verdict.report


@pytest.mark.parametrize(
    "text", ["0.1", "3.4028235e38", "1e-45", "1e-46", "16777217", "1.17549435e-38"]
)
def test_suffixed_floats_have_their_bits(text):
    [bits] = struct.unpack("<I", struct.pack("<f", float(text)))
    assert umber.check(f"const_assert bitcast<u32>({text}f) == {bits};").ok


@pytest.mark.parametrize(
    ("largest", "too_large"),
    [
        ("2147483647i", "2147483648i"),
        ("0xFFFFFFFFu", "0x100000000u"),
        ("9223372036854775807", "9223372036854775808"),
        ("0x0007FFFFFFFFFFFFFFF", "0x8000000000000000"),
        ("65504h", "65520h"),
        ("0x1.fffffep127f", "0x1.ffffffp127f"),
        ("0x1p-149f", "0x1p-150f"),
        ("0x1.fffffffffffffp1023", "0x1p1024"),
        ("0e99999999999999999999", "1e99999999999999999999"),
    ],
)
def test_ranges_of_literals(largest, too_large):
    assert umber.check(f"enable f16; const a = {largest};").ok
    [error] = umber.check(f"enable f16; const a = {too_large};").messages
    assert error.length == len(too_large)
