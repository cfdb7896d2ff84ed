"""Checking very long and very deep WGSL, on a stack of 256 KB."""

import resource

import pytest

import umber

LONG = 200_000


def check_on_small_stack(source: str):
    def limit_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (256 << 10, 256 << 10))

    return umber.command("check", "-", input=source.encode(), preexec_fn=limit_stack, env={})


def each(count: int, pattern: str) -> str:
    """The pattern for each {0} from 0, with the next number as {1}."""
    return "".join(pattern.format(i, i + 1) for i in range(count))


def in_function(body: str) -> str:
    return f"fn f(a: i32, b: bool) {{ var v: vec4f; {body} }}"


FLAT = {
    "sum": lambda n: in_function("_ = a" + " + a" * n + ";"),
    "constant sum": lambda n: "const_assert 0" + " + 1" * n + f" == {n};",
    "short circuits": lambda n: in_function("_ = b" + " && b" * n + ";"),
    "skipped short circuits": lambda n: "const a = false" + " && 1 / 0 > 0" * n + ";",
    "comparisons": lambda n: in_function("_ = array(" + "a < a, " * n + ");"),
    "prefixes": lambda n: in_function("_ = " + "-~" * n + "a; " + "*&" * n + "v = v;"),
    "swizzles": lambda n: in_function("v" + ".wzyx" * n + " = v;"),
    "else if": lambda n: in_function("if b {}" + " else if b {}" * n),
    "cases": lambda n: in_function("switch a {" + each(n, "case {0} {{}}") + "default {} }"),
    "locals": lambda n: in_function("let p0 = &v;" + each(n, "let p{1} = p{0};")),
    "calls": lambda n: each(n, "fn f{0}() {{ f{1}(); }}") + f"fn f{n}() {{}}",
    "constants": lambda n: each(n, "const c{0} = c{1} + 1;") + f"const c{n} = 0;",
    "aliases": lambda n: each(n, "alias A{0} = A{1};") + f"alias A{n} = f32;",
    "members": lambda n: (
        "".join(f"struct {name} {{ {each(n // 2, 'm{0}: u32,')} }}" for name in "ST")
        + f"fn f(s: S, t: T) {{ {each(n // 2, '_ = s.m{0} + t.m{0};')} }}"
    ),
    "parameters": lambda n: f"fn f({each(n, 'p{0}: u32,')}) {{}} fn g() {{ f({'1,' * n}); }}",
    "uses of a table": lambda n: (
        f"const t = array({each(n // 2, '{0},')});" + in_function("_ = t[a];" * (n // 2))
    ),
    "entry points with one binding": lambda n: each(
        n // 4, "@group(0) @binding(0) var s{0}: sampler; @fragment fn f{0}() {{ _ = s{0}; }}"
    ),
    "comments": lambda n: "/*" * n + "*/" * n,
}

NESTED = {
    "parentheses": lambda n: in_function("_ = " + "(" * n + "a" + ")" * n + ";"),
    "operators": lambda n: in_function("_ = " + "b && a < a + a * i32(" * n + "b" + ")" * n + ";"),
    "indices": lambda n: in_function("let w = vec2i(); _ = " + "w[" * n + "0" + "]" * n + ";"),
    "templates": lambda n: "alias A = " + "array<" * n + "u32" + ", 1>" * n + ";",
    "structs": lambda n: each(n, "struct S{0} {{ s: S{1} }}") + f"alias S{n} = u32;",
    "constants": lambda n: (
        each(n, "const c{0} = array(c{1});") + f"const c{n} = 1; var<private> v = c0;"
    ),
    "blocks": lambda n: in_function("@diagnostic(off, a.b) {" * n + "}" * n),
    "ifs": lambda n: in_function("if b {" * n + "workgroupBarrier();" + "}" * n),
    "loops": lambda n: in_function("for (; b; v.x += 1) {" * n + "}" * n),
    "continuing": lambda n: in_function(
        "loop { continuing {" * (n // 2) + "break if b; } }" * (n // 2)
    ),
    "switches": lambda n: in_function("switch a { default {" * n + "}}" * n),
}


@pytest.mark.parametrize("name", FLAT)
def test_long_flat_chains_are_accepted(name):
    result = check_on_small_stack(FLAT[name](LONG))
    assert result.returncode == 0, result.stderr[:500]


@pytest.mark.parametrize("name", NESTED)
def test_nesting_is_accepted_up_to_its_limit(name):
    result = check_on_small_stack(NESTED[name](254))
    assert result.returncode == 0, result.stderr[:500]
    result = check_on_small_stack(NESTED[name](LONG))
    assert result.returncode == 1
    assert b"nesting" in result.stderr
    assert b"limit of 256" in result.stderr


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("const c0 = 1;" + each(60, "const c{1} = array(c{0}, c{0});"), "scalars in this constant"),
        ("alias S0 = u32;" + each(60, "struct S{1} {{ a: S{0}, b: S{0} }}"), "size of this type"),
        ("alias A = array<array<vec4f, 0xFFFFFF>, 0xFFFFFF>;", "size of this type"),
        ("struct S { @size(0xFFFFFFFFu) a: u32, b: u32 }", "size of this type"),
    ],
    ids=["constants", "structs", "arrays", "members"],
)
def test_what_doubles_meets_a_limit(source, named):
    verdict = umber.check(source)
    assert verdict.status == umber.LIMIT
    assert named in verdict.report


MULTIPLIED = {
    "abstract arrays that are converted": lambda: (
        "const c0 = 1;"
        + each(18, "const c{1} = array(c{0}, c{0});")
        + "const f0 = 0.5;"
        + each(18, "const f{1} = array(f{0}, f{0});")
        + each(5000, "const mixed{0} = array(c18, f18);")
    ),
    "inputs and outputs of all entry points": lambda: (
        f"struct S {{ {each(20_000, '@location({0}) m{0}: f32,')} }}"
        + each(20_000, "@fragment fn main{0}(s: S) {{}}")
    ),
    "paths from entry points": lambda: (
        "".join(f"@group(0) @binding(0) var {name}: sampler;" for name in "st")
        + "fn f0() { _ = s; }"
        + each(20_000, "fn f{1}() {{ f{0}(); }} @fragment fn main{0}() {{ f20000(); }}")
    ),
}


@pytest.mark.parametrize("name", MULTIPLIED)
def test_what_multiplies_meets_a_limit(name):
    verdict = umber.check(MULTIPLIED[name]())
    assert verdict.status == umber.LIMIT
    assert name in verdict.report


def test_a_long_cycle_gives_a_short_message():
    verdict = umber.check(each(LONG, "fn f{0}() {{ f{1}(); }}") + f"fn f{LONG}() {{ f0(); }}")
    assert "recursion" in verdict.report
    assert len(verdict.messages) < 20
