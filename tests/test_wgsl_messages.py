"""What a shader's author is told. In a source, «» marks the error's place and ‹› a note's."""

import re

import pytest

import umber

TEXTURE = "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;"

# The source, then pieces of the report.
CASES = [
    # The operand at fault, in WGSL's types, with the candidates.
    ("fn f(a: f32, b: i32) { _ = a + «b»; }", "'+' takes 'f32' and 'i32'", "vecN<T> + T"),
    ("fn f(a: u32) { _ = «1.5» * a; }", "'abstract-float' and 'u32'", "matCxR<T> * vecC<T>"),
    ("fn f(a: bool) { _ = «a» < true; }", "where T is i32, u32, f32 or f16"),
    ("fn f(a: i32) { _ = a << «a»; }", "T << u32"),
    ("fn f(a: u32) { _ = -«a»; }", "i32, f32 or f16, not 'u32'"),
    ("fn f(a: vec2<bool>) { _ = «a» && a; }", "vectors take '&'"),
    (
        "fn f(a: vec3f) { _ = clamp(a, «0.0», 1.0); }",
        "'clamp(vec3<f32>, abstract-float, abstract-float)'",
        "clamp(vecN<T>, vecN<T>, vecN<T>) -> vecN<T>",
    ),
    ("fn f(a: vec3f) { _ = mix(a, a, «1u»); }", "mix(vecN<T>, vecN<T>, T)", "mix(T, T, T)"),
    ("fn f() { _ = «dot(1.0)»; }", "dot(vecN<T>, vecN<T>) -> T"),
    (
        TEXTURE + "fn f() { _ = textureSample(t, s, «vec3f()»); }",
        "coords: vec2<f32>[, offset: vec2<i32>]) -> vec4<f32>",
    ),
    (TEXTURE + "fn f() { textureStore(«t», vec2u(), vec4f()); }", "a storage texture"),
    (TEXTURE + "fn f() { _ = textureSample(t, s, vec2f(), «vec2(8, 0)»); }", "-8 to 7, not 8"),
    ("fn f(i: i32) { _ = vec2f(«i», 1); }", "'f32', not 'i32'; convert it with 'f32(...)'"),
    ("fn f() { _ = «vec4f(vec2f(), 1)»; }", "4 components in all"),
    ("struct S { a: f32, b: u32 } fn f() { _ = S(1, «true»); }", "the member 'b' must be 'u32'"),
    ("fn g(size: u32) {} fn f() { g(«1.5»); }", "the argument for 'size' must be 'u32'"),
    ("fn g(p: ptr<function, i32>) {} fn f() { var x = 1; g(«x»); }", "with '&'"),
    ("fn g() {} fn f() { g(«1»); }", "'g' takes 0 arguments, not 1"),
    ("fn f() -> u32 { return «-1»; }", "-1", "'u32'"),
    ("fn f(a: i32) { _ = a / «0»; }", "zero"),
    ("fn f(n: u32) { var a: array<f32, 1 + «n»>; }", "'n' is only known at run time"),
    ("override n = 1; const c = 2 * «n»;", "'n' is an override"),
    # Near names.
    ("fn f() { let colour = 1; _ = «color»; }", "did you mean 'colour'?"),
    ("fn shade() {} fn f() { «Shade»(); }", "did you mean 'shade'?"),
    ("fn f() { _ = «normalise»(vec2f(1)); }", "did you mean 'normalize'?"),
    ("struct S { position: f32 } fn f(s: S) { _ = s.«postion»; }", "did you mean 'position'?"),
    ("var<«storge»> a: f32;", "did you mean 'storage'?"),
    ("@«vertx» fn f() {}", "did you mean 'vertex'?", "workgroup_size"),
    ("enable «subgroup»;", "did you mean 'subgroups'?"),
    ("fn f(@builtin(«vertex_id») i: u32) {}", "did you mean 'vertex_index'?"),
    ("fn f() { { let ‹x› = 1; } _ = «x»; }", "not in scope"),
    # Habits from other languages.
    ("fn f(a: f32) { _ = «lerp»(a, a, a); }", "did you mean 'mix'?"),
    ("fn f(a: «float3») {}", "did you mean 'vec3f'?"),
    ("fn f() { «float» x = 1.0; }", "'var x: type'"),
    ("«void» main() {}", "'fn main(...) -> type'"),
    ("fn f(a: bool) { _ = a «?» 1 : 2; }", "select("),
    ("«#»define A 1", "no preprocessor"),
    ("fn f() { var x = 1; let y = x«++»; }", "statement of its own"),
    ("fn f(a: u32) { if a & 1 «==» 0 {} }", "'&' and '==' cannot be mixed"),
    ("fn f(a: u32) { _ = a < a + a «<<» a; }", "'+' and '<<' cannot be mixed"),
    ("const a = «1.0l»;", "unknown suffix"),
    ("const a = «012»;", "cannot start with 0"),
    ("fn f() { let «type» = 1; }", "'type' is a reserved word"),
    # Syntax.
    ("fn f() { let x = «1»\n let y = 2; }", "expected ';' after '1'"),
    ("fn f() { if true «return»; }", "expected '{'"),
    ("fn f() { let x = 1«;»", "expected '}', found the end"),
    ("«/*» /* */ fn f() {}", "no closing '*/'"),
    ("const a = 1; «enable» f16;", "before all declarations"),
    # Errors that involve a second place.
    ("fn f() { let ‹x› = 1; «x» = 2; }", "declare it with 'var'"),
    ("fn f(‹x›: vec2f) { «x.y» = 2; }", "a parameter never changes"),
    ("@group(0) @binding(0) var<storage> ‹b›: array<u32>; fn f() { «b[0]» = 1; }", "read_write"),
    ("fn f(‹a›: i32) { let «a» = 1; }", "already declared"),
    ("fn «a»() { ‹b›(); } fn b() { ‹a›(); }", "recursion", "'b' uses 'a'"),
    ("fn f() { switch 1 { case ‹2›, «1 + 1», default {} } }", "a second case for 2"),
    (
        "fn f() { loop { if true { «continue»; } let x = true; continuing { break if ‹x›; } } }",
        "skips the declaration of 'x'",
    ),
    (
        "fn h() { «discard»; } fn g() { ‹h()›; } @compute @workgroup_size(1) fn f() { ‹g()›; }",
        "the compute shader 'f' cannot use 'discard'",
    ),
    (
        "struct I { ‹on›: bool } struct S { i: array<I, 2> }"
        "@group(0) @binding(0) var<storage> s: «S»;",
        "the member 'on' is 'bool'",
    ),
    (
        "@group(1) @binding(2) var ‹a›: sampler; @group(1) @binding(2) var «b»: sampler;"
        "fn g() { _ = b; } @fragment fn f() { _ = a; g(); }",
        "'f' uses 'a' and 'b', which both have '@group(1) @binding(2)'",
    ),
    # What to add.
    ("const a = «1h»;", "'enable f16;'"),
    ("@fragment fn f(@location(0) «i»: u32) {}", "'@interpolate(flat)'"),
    ("fn f() { «min(1, 2)»; }", "'_ = '"),
    ("var<workgroup> a: atomic<u32>; fn f() { _ = «a» + 1; }", "atomicLoad"),
    ("var «a»: f32;", "var<private>"),
]


def unmarked(source: str) -> tuple[str, list[tuple[int, int]], list[tuple[int, int]]]:
    """The source, and the offsets and lengths of its errors and of its notes."""
    plain, spans = "", {"«": [], "‹": []}
    for before, mark, inside in re.findall(r"([^«‹]*)(?:([«‹])([^»›]*)[»›])?", source):
        plain += before
        if mark:
            spans[mark].append((len(plain), len(inside)))
        plain += inside
    return plain, spans["«"], spans["‹"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[1])
def test_place_and_wording(case):
    source, errors, notes = unmarked(case[0])
    verdict = umber.check(source)
    assert verdict.status == umber.INVALID

    def places(severity):
        found = [m for m in verdict.messages if m.severity == severity and m.line]
        return sorted((message.offset, message.length) for message in found)

    assert (places("error"), places("note")) == (errors, notes), verdict.report
    texts = "\n".join(message.text for message in verdict.messages)
    for piece in case[1:]:
        assert piece in texts


def test_an_unknown_rule_is_a_warning_with_a_suggestion():
    verdict = umber.check("diagnostic(off, derivative_uniformty); diagnostic(off, vendor.rule);")
    assert verdict.ok
    [warning] = verdict.messages
    assert warning.severity == "warning"
    assert "did you mean 'derivative_uniformity'?" in warning.text


def test_messages_are_bounded_in_number_and_length():
    many = "".join(f"diagnostic(off, rule{i});" for i in range(5000))
    verdict = umber.check(many + f"const a = {'b' * 100_000};")
    assert verdict.messages[-1].severity == "error"
    assert len(verdict.messages) <= 101
    assert max(len(message.text) for message in verdict.messages) < 5000
