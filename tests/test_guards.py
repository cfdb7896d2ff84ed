"""WebGPU's guarantees hold, and range analysis drops only the guards that are needless."""

import random
import re
import struct

import pytest

import umber
from judges.jobs import Binding, Buffer, Dispatch, Shader
from judges.routes import Dxil

HEAD = """@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<uniform> given: vec4u;
var<private> a: array<u32, 16>;
"""


def shader(body, declarations=""):
    return f"""{HEAD}{declarations}
    @compute @workgroup_size(16) fn main(@builtin(local_invocation_id) id: vec3u) {{
        let n = given.x; let s = i32(given.y); {body}
    }}"""


def lowered(body, **options):
    return umber.compile(shader(body), list_ir=True, **options).listing


def run(route, source, given=(0, 0, 0, 0), words=16):
    out = Buffer(4 * words)
    constants = Buffer(struct.pack("4I", *(word % 2**32 for word in given)))
    bindings = [Binding(0, 0, "write", out), Binding(0, 1, "uniform", constants)]
    return struct.unpack(f"{words}I", route.run(Dispatch(Shader(source), bindings))[out])


@pytest.mark.parametrize(
    ("body", "is_clamped"),
    [
        ("a[id.x] = 1;", False),
        ("a[id.x + 1] = 1;", True),
        ("a[n & 15] = 1; a[n % 16] = 1; a[n >> 28] = 1; a[id.x / 4 * 4 + 3] = 1;", False),
        ("a[s % 16] = 1;", True),
        ("a[id.x - 1] = 1;", True),
        ("if id.x > 0 { a[id.x - 1] = 1; }", False),
        ("if n >= 16 { return; } a[n] = 1;", False),
        ("if n >= 16 { out[0] = 1; } a[n] = 1;", True),
        ("if n < 16 { out[0] = 1; } else { a[n] = 1; }", True),
        ("if s < 16 { a[s] = 1; }", True),
        ("if s >= 0 && s < 16 { a[s] = 1; }", False),
        ("if s < 0 || s > 15 || s == 3 { return; } a[s] = 1;", False),
        ("if s < 0 && s > 15 { return; } a[s] = 1;", True),
        ("if s >= 0 || s < 16 { a[s] = 1; }", True),
        ("for (var i = 0; i < 16; i++) { a[i] = 1; }", False),
        ("for (var i = 0; i <= 16; i++) { a[i] = 1; }", True),
        ("for (var i = 15; i >= 0; i--) { a[i] = 1; }", False),
        ("for (var i = s; i < 16; i++) { a[i] = 1; }", True),
        (
            "for (var i = 0; i < 4; i++) { for (var j = 0; j < 4; j++) { a[i * 4 + j] = 1; } }",
            False,
        ),
        ("for (var i = 0; i < 16; i++) { if n > 0 { i += s; } a[i] = 1; }", True),
        ("var i = 0; while i < 16 { i++; a[i] = 1; }", True),
        ("var i = 3u; loop { a[i] = 1; if n > i { break; } i = n; }", True),
        ("var i = 3u; if n > 0 { i = n; } a[i] = 1;", True),
        ("var i = 3u; let p = &i; *p = n; a[i] = 1;", True),
        (
            "var i = 0; for (var k = 0; k < 2; k++) { for (; i < 9; i++) { a[i] = 1; } i = s; }",
            True,
        ),
    ],
)
def test_index_clamps(body, is_clamped):
    assert bool(re.search(r"= min ", lowered(body))) == is_clamped


@pytest.mark.parametrize(
    ("loop", "is_bounded"),
    [
        ("for (var i = 0u; i < n; i++) { BODY }", False),
        ("for (var i = 0u; i <= n; i++) { BODY }", True),
        ("for (var i = 0u; i < n; i += 2) { BODY }", True),
        ("for (var i = id.x; i < 1000; i += 16) { BODY }", False),
        ("for (var i = n; i > 0; i--) { BODY }", False),
        ("for (var i = n; i >= 0; i--) { BODY }", True),
        ("for (var i = n; i > 0; i >>= 1) { BODY }", False),
        ("for (var i = 1u; i < 256; i *= 2) { BODY }", False),
        ("for (var i = n; i < 256; i *= 2) { BODY }", True),
        ("for (var i = 0u; i < 9; i += n) { BODY }", True),
        ("for (var i = 0u; i < 9; i++) { BODY i -= n; }", True),
        ("var i = 0u; while i < 9 { BODY i++; }", False),
        ("var i = 0u; while i < 9 { BODY if n > 0 { continue; } i++; }", True),
        ("var i = 0u; while i < 9 { BODY if n > 0 { i++; } }", True),
        ("for (var i = 0u; ; i++) { if n > 0 { continue; } if i > 9 { break; } BODY }", True),
        ("var i = 0u; loop { BODY continuing { i++; break if i >= n; } }", False),
        ("loop { var i = 0u; if i > 9 { break; } BODY i++; }", True),
    ],
)
def test_loop_bounds(loop, is_bounded):
    assert ("turns_left" in lowered(loop.replace("BODY", "out[i] += 1;"))) == is_bounded


@pytest.mark.parametrize(
    ("expression", "is_guarded"),
    [
        ("n / 3 + u32(s % 7) + n / (id.x + 1) + (n << id.x)", False),
        ("n / id.x", True),
        ("u32(s / (i32(id.x) - 16))", True),
        ("u32(s / (i32(id.x) - 17))", False),
        ("n << (id.x * 3)", True),
    ],
)
def test_arithmetic_guards(expression, is_guarded):
    assert bool(re.search(r"= (select|max|&) ", lowered(f"out[0] = {expression};"))) == is_guarded


@pytest.mark.parametrize("target", ["dxil", "hlsl", "spirv", "glsl"])
@pytest.mark.parametrize(
    ("expression", "is_native"),
    [("s % 7", False), ("(s & 255) % s", False), ("(s & 255) % 7", True), ("n % 7", True)],
)
def test_no_driver_gets_a_remainder_below_zero(expression, is_native, target):
    listing = lowered(f"out[0] = u32({expression});", target=target)
    assert (" = % " in listing) == is_native


def test_a_checked_length_needs_no_clamp():
    def is_clamped(test):
        return "= min " in lowered(f"if {test} {{ return; }} out[n] = 1;", target="spirv")

    assert not is_clamped("n >= arrayLength(&out)")
    assert is_clamped("n > arrayLength(&out)")


def random_integer(generator, type, depth):
    leaves = {"u32": ["n", "id.x", "u32(i)", "v"], "i32": ["s", "i32(id.x)", "i", "i32(v)"]}[type]
    if depth == 0:
        return generator.choice(leaves)
    left = random_integer(generator, type, depth - 1)
    constant = generator.choice([1, 2, 3, 7, 15, 16, 31, 2**31 - 1] + [-1, -16] * (type == "i32"))
    right = generator.choice([f"{type}({constant})", random_integer(generator, type, depth - 1)])
    count = f"u32({random_integer(generator, type, 0)})"
    forms = [f"({left} {operator} {right})" for operator in "+-*/%&|^"]
    forms += [f"({left} >> {count})", f"({left} << {count})", f"({left} >> 27)"]
    forms += [f"min({left}, {right})", f"max({left}, {right})", f"select({left}, {right}, s < 3)"]
    return generator.choice(forms)


def random_probe(generator):
    """Indexes by, and divides by, a value that a test has told something about."""
    type = generator.choice(["u32", "i32"])
    value = random_integer(generator, type, generator.randint(1, 3))
    bound = random_integer(generator, type, 1) if generator.random() < 0.3 else "16"
    test = f"x {generator.choice(['<', '<=', '>', '>=', '==', '!='])} {bound}"
    test += generator.choice(["", "", " && x >= 0", " || x < 2", " && i > 0"])
    use = "sum = sum * 31 + a[x] + u32(1000 / x) + (sum >> u32(x));"
    change = f"v = {random_integer(generator, 'u32', 1)};"
    return f"{{ let x = {value}; if {test} {{ {use} }} else {{ {use} {change} }} }}"


@pytest.mark.parametrize("count", [1, pytest.param(30, marks=pytest.mark.conformance)])
def test_range_analysis_changes_no_result(count, microsoft, interpreted_dxil):
    """The interpreter refuses an access out of bounds and a division by zero."""
    all_guards = Dxil(microsoft, interpreted_dxil.device, no_range_analysis=True)
    for seed in range(count):
        generator = random.Random(seed)
        probes = " ".join(random_probe(generator) for _ in range(25))
        source = shader(f"""var sum = 0u;
            for (var k = 0u; k < 16; k++) {{ a[k] = k * k + 1; }}
            for (var i = -2; i < 3; i++) {{ var v = id.x; {probes} }}
            out[id.x] = sum;""")
        for given in ((0, 0), (16, -1), (-1, -(2**31)), (15, 2**31 - 1)):
            given = (*given, 0, 0)
            assert run(interpreted_dxil, source, given) == run(all_guards, source, given), seed


LARGE = """
struct Big { before: u32, rows: array<array<u32, LENGTH>, 2>, after: u32 }
var<workgroup> shared_big: Big;
var<private> own: Big;
fn changed(b: Big, k: u32) -> Big { var c = b; c.rows[1][k] += 1; own.after = 9; return c; }
fn either(x: Big, y: Big, first: bool) -> Big { if first { return x; } return y; }
fn same(x: Big) -> Big { return x; }
"""
USES_OF_LARGE = """
    var b: Big;
    b.rows[1][n] = 5;
    let before = same(b);
    b = changed(b, n);
    own = either(before, b, s == 0);
    let kept = own;
    own = Big(1, array(b.rows[1], kept.rows[0]), 2);
    if id.x == 0 { shared_big = changed(own, n); }
    let seen = workgroupUniformLoad(&shared_big);
    if id.x == 0 {
        out[0] = before.rows[1][n]; out[1] = b.rows[1][n]; out[2] = kept.rows[1][n];
        out[3] = seen.rows[0][n]; out[4] = seen.rows[1][n]; out[5] = seen.after; out[6] = own.after;
    }
"""


def test_large_values_are_copies(dxil):
    source = shader(USES_OF_LARGE, LARGE.replace("LENGTH", "100"))
    assert run(dxil, source, (77, 1, 0, 0), 7) == (5, 6, 6, 6, 1, 2, 9)
    assert run(dxil, source, (3, 0, 0, 0), 7) == (5, 6, 5, 6, 1, 2, 9)


def test_code_size_does_not_follow_array_length():
    sources = (shader(USES_OF_LARGE, LARGE.replace("LENGTH", n)) for n in ("100", "4000"))
    short, long = (len(umber.compile(source).code) for source in sources)
    assert long < short + 100
