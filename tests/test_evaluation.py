"""Constant and override expressions: their values, their errors, and when each error is raised."""

import pytest

import umber

TRUTHS = [
    # Concrete integers wrap; abstract ones have 64 bits.
    "2147483647i + 1i == -2147483648",
    "0u - 1u == 4294967295u",
    "65536i * 65536i == 0",
    "4294967296 * 1024 == 4398046511104",
    "abs(i32(-2147483648)) == -2147483648",
    "-7 / 2 == -3 && -7 % 2 == -1 && 7 % -2 == 1",
    "(-8i >> 1u) == -4 && (-1 >> 100u) == -1 && (0 << 100u) == 0",
    "(-1i << 31u) == -2147483648 && (1u << 31u) == 2147483648u",
    # A float is rounded to its own type after each operation.
    "16777216f + 1f == 16777216f && 16777216.0 + 1.0 == 16777217.0",
    "2048h + 1h == 2048h && 2048h + 3h == 2052h",
    "f32(9007199791611905) == 9007200328482816.0",  # by way of a double it would round down
    "round(2.5) == 2 && round(3.5) == 4 && round(-0.5) == 0",
    "-7.5 % 2.0 == -1.5 && fract(-0.25) == 0.75",
    "65504h % 0.125h == 0 && 65504h + 0.0001h == 65504h",
    "i32(1e20f) == 2147483520 && u32(1e20f) == 4294967040 && u32(-3f) == 0 && i32(-3.9f) == -3",
    "all(normalize(vec3f(0, 49, 0)) == vec3f(0, 1, 0))",
    "all(refract(vec2(1.0, 0.0), vec2(0.0, 1.0), 2.0) == vec2())",
    "frexp(48.0).fract == 0.75 && frexp(48.0).exp == 6 && modf(-1.5f).whole == -1",
    "ldexp(0.5f, 128) == 0x1p127f && ldexp(1.0, -9000000000) == 0",
    "determinant(mat4x4(2, 0, 1, 3, 1, 4, 0, 2, 5, 1, 3, 0, 0, 2, 1, 1)) == 80",
    "all((mat2x3(1, 2, 3, 4, 5, 6) * vec2(1, 10)) == vec3(41, 52, 63))",
    "all((2 * transpose(mat2x3(1, 2, 3, 4, 5, 6)))[2] == vec2(6, 12))",
    "bitcast<u32>(vec2h(1, -2)) == 0xC0003C00 && bitcast<vec2h>(0x3C00u).x == 1",
    "extractBits(-256i, 4, 8) == -16 && insertBits(0u, 255u, 28, 4) == 0xF0000000",
    "pack4x8snorm(vec4f(-2, 1, 0, 0.5)) == 0x40007F81",
    "dot4I8Packed(0x80FF0102u, 0x02030405u) == -245",
    "!(false && 1 / 0 == 0) && (true || sqrt(-1) == 0)",
]


@pytest.mark.parametrize("truth", TRUTHS)
def test_constant_value(truth):
    assert umber.check(f"enable f16; const_assert {truth};").ok
    assert not umber.check(f"enable f16; const_assert !({truth});").ok


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("9223372036854775807 + 1", "'9223372036854775807 + 1' cannot be represented"),
        ("-9223372036854775807 - 2", "cannot be represented"),
        ("4294967296 * 2147483648", "cannot be represented"),
        ("dot(vec2(4611686018427387904, 1), vec2(2, 1))", "a step of 'dot'"),
        ("1 << 63u", "'1 << 63' cannot be represented"),
        ("u32(-1)", "the value -1 cannot be represented as 'u32'"),
        ("f16(65505.5)", "the value 65505.5 cannot be represented as 'f16'"),
        ("array<f32, 2>(array(1.0, 1e39)[0], 1e39)", "cannot be represented as 'f32'"),
    ],
)
def test_abstract_overflow(expression, message):
    assert message in umber.check(f"enable f16; const c = {expression};").report


# The expression on x, x's type, a value that is an error, one that is not, and part of the message.
WHOLLY_EARLY = [
    ("x / -1", "i32", -(2**31), 1 - 2**31, "cannot be represented as 'i32'"),
    ("x << 1u", "i32", 2**30, 2**30 - 1, "cannot be represented as 'i32'"),
    ("x << 1u", "u32", 2**31, 2**31 - 1, "cannot be represented as 'u32'"),
    ("x * x", "f32", 2e19, 1e19, "cannot be represented as 'f32'"),
    ("x + x", "f16", 32768, 32752, "cannot be represented as 'f16'"),
    ("x + 1", "f16", 65504, 65472, "cannot be represented as 'f16'"),
    ("1 / x", "f32", 0, 1e-30, "'1 / 0' is undefined"),
    ("sqrt(x)", "f32", -0.5, 0, "'sqrt(-0.5)' is undefined"),
    ("acos(x)", "f32", 1.5, 1, "is undefined"),
    ("log(x)", "f32", 0, 1e-30, "log(0)"),
    ("pow(x, 2)", "f32", -1, 1, "'pow(-1, 2)' is undefined"),
    ("length(vec2(x))", "f32", 1e30, 1e18, "a step of 'length'"),
    ("normalize(vec2(x))", "f32", 0, 3, "a step of 'normalize'"),
    ("quantizeToF16(x)", "f32", 65505, 65504, "cannot be represented as 'f16'"),
    ("pack2x16float(vec2(0, x))", "f32", -65505, -65504, "cannot be represented as 'f16'"),
    ("bitcast<f32>(x)", "u32", 0x7F800000, 0x7F7FFFFF, "infinity or NaN"),
    ("unpack2x16float(x)", "u32", 0x7E000000, 0x7BFF0000, "infinity or NaN"),
]
# These also have a run-time operand: i, u, f or the array a.
PARTLY_EARLY = [
    ("vec2(i) / vec2(1, x)", "i32", 0, -1, "division by zero"),
    ("u % x", "u32", 0, 1, "division by zero"),
    ("i >> x", "u32", 32, 31, "shift count 32"),
    ("clamp(f, x, 1)", "f32", 1.5, 1, "(1.5) is greater than"),
    ("smoothstep(x, 1, f)", "f32", 1, 2, "is equal to"),
    ("extractBits(i, x, 8)", "u32", 25, 24, "offset + count is 33"),
    ("insertBits(u, u, 2, x)", "u32", 2**32 - 1, 30, "offset + count is 4294967297"),
    ("ldexp(f, x)", "i32", 129, 128, "exponent 129"),
    ("a[x]", "i32", 4, 3, "index 4"),
    ("a[x]", "i32", -1, 0, "index -1"),
    ("subgroupShuffleXor(f, x)", "u32", 128, 127, "mask 128"),
]


def shader(declaration, statements):
    return f"""enable f16; enable subgroups;
        {declaration}
        @compute @workgroup_size(1) fn main() {{
            var i: i32; var u: u32; var f: f32; var a: array<f32, 4>;
            {statements}
        }}"""


@pytest.mark.parametrize(("expression", "kind", "bad", "good", "text"), WHOLLY_EARLY + PARTLY_EARLY)
def test_an_error_comes_as_early_as_its_operands(expression, kind, bad, good, text):
    use = f"_ = {expression};"
    assert text in umber.check(shader(f"const x: {kind} = {bad};", use)).report
    assert umber.check(shader(f"const x: {kind} = {good};", use)).ok

    overridden = shader(f"override x: {kind} = {bad};", use)
    assert umber.check(overridden).ok
    assert text in umber.check(overridden, entry="main").report
    assert umber.check(overridden, override={"x": good}).ok

    assert umber.check(shader("", f"let x: {kind} = {bad}; {use}"), entry="main").ok


@pytest.mark.parametrize(
    ("statements", "is_valid"),
    [
        ("i /= zero;", False),
        ("return; _ = 1 / zero;", False),
        ("return; if true { i %= zero; }", False),
        ("if false { _ = 1 / zero; }", False),
        ("_ = zero != 0 && 1 / zero == 1;", True),
        ("_ = zero == 0 || i / zero == 1;", True),
        ("_ = zero == 0 && 1 / zero == 1;", False),
        ("let no = false; _ = no && 1 / zero == 1;", False),
    ],
)
def test_which_override_expressions_are_evaluated(statements, is_valid):
    assert umber.check(shader("override zero = 0;", statements), entry="main").ok == is_valid


def test_an_error_points_at_the_operand():
    source = shader("override count = 40u;", "i = i << (count + 1);")
    (message,) = umber.check(source, entry="main").messages
    assert "count + 1" in source[message.offset :][: message.length]
    assert message.length <= len("(count + 1)")


OVERRIDES = """
    @id(7) override width: u32;
    override depth = 64 / width;
    override gain = 1f;
    override unused: i32;
    var<workgroup> cells: array<u32, depth>;
    @compute @workgroup_size(width, 2) fn main() { cells[3] = u32(gain); }"""


@pytest.mark.parametrize("key", ["7", "width"])
def test_overrides_set_sizes(key):
    reflection = umber.compile(OVERRIDES, target="spirv", override={key: 4.9}).reflection
    assert reflection["workgroup_size"] == [4, 2, 1]
    assert [row["name"] for row in reflection["overrides"]] == ["width", "depth", "gain"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "override 'width' has no default"),
        ({"width": 0}, "division by zero"),
        ({"width": 0, "depth": 8}, "a workgroup size must be greater than 0"),
        ({"width": 128}, "the element count of an array must be greater than 0"),
        ({"width": 32}, "index 3 is out of bounds"),
        ({"width": -1}, "-1 cannot be represented as 'u32'"),
        ({"width": 1, "unused": 2**31}, "2147483648 cannot be represented as 'i32'"),
        ({"width": 1, "gain": 1e39}, "cannot be represented as 'f32'"),
        ({"width": 1, "7": 1}, "is given two values"),
        ({"widht": 1}, "did you mean 'width'?"),
    ],
)
def test_pipeline_error(values, message):
    assert message in umber.check(OVERRIDES, entry="main", override=values).report


SIZES = """
    enable subgroups; enable subgroup_size_control;
    override bytes = 64u; override offset = 16; override size = 32u; override lanes = 8u;
    var<workgroup> memory: buffer<bytes>;
    @compute @workgroup_size(32) @subgroup_size(lanes) fn main() {
        _ = (*bufferArrayView<array<vec2u>>(&memory, offset, size))[0];
    }"""


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"bytes": 48, "lanes": 32}, None),
        ({"bytes": 44}, "the view ends at byte 48 of a buffer of 44"),
        ({"bytes": 66}, "must be a multiple of 4"),
        ({"offset": -8}, "is negative"),
        ({"offset": 4}, "is not a multiple of 8"),
        ({"size": 4}, "is less than the 8 bytes"),
        ({"size": 12}, "ends within an element"),
        ({"lanes": 12}, "must be a power of two"),
        ({"lanes": 64}, "must be a multiple of the subgroup size"),
    ],
)
def test_overridden_buffers_and_subgroup_sizes(values, message):
    verdict = umber.check(SIZES, override=values)
    assert verdict.ok == (message is None), verdict.report
    assert message is None or message in verdict.report


def test_written_wgsl_evaluates_the_same_override_expressions():
    source = shader(
        "override zero = 0; override early = zero != 0 && 1 / zero == 1; override step = 1;",
        "_ = early; i = i32(zero == 0 || 2 / zero == 1) + i / step; let none = 0; i /= none;",
    )
    written = umber.compile(source, target="wgsl").text
    assert umber.check(written, entry="main").ok
    assert "division by zero" in umber.check(written, override={"step": 0}).report
