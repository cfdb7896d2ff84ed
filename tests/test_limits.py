"""Limits, from source to code: oversized shaders end with output or a message, on every target."""

import itertools
import random
import re
import resource

import pytest

import umber
from judges import corpora
from test_api import BLUR, SCENE, TARGETS, FailingAllocator
from test_wgsl_limits import each

OUT = "@group(0) @binding(0) var<storage, read_write> out: array<i32>;"


def shader(body, declarations=""):
    return f"""{OUT} {declarations} @compute @workgroup_size(1) fn main() {{
        var a = out[0]; let b = out[1] > 0; {body} out[0] = a; }}"""


def bound(count, declaration):
    return each(count, "@group(1) @binding({0}) " + declaration)


FLAT = {
    "sum": lambda n: shader("a = a" + " + a" * n + ";"),
    "short circuits": lambda n: shader("a = i32(b" + " && out[2] > a" * n + ");"),
    "else if": lambda n: shader("if b {}" + each(n, " else if a == {0} {{ a = {1}; }}")),
    "cases": lambda n: shader("switch a {" + each(n, "case {0} {{ a = {1}; }}") + "default {} }"),
    "locals": lambda n: shader("var v0 = a;" + each(n, "var v{1} = v{0} * a;") + f"a = v{n};"),
    "loops": lambda n: shader("while a > 1 { a = out[a]; }" * n),
    "early returns": lambda n: shader(
        "f();", "fn f() {" + each(n, "if out[{0}] > 0 {{ return; }}") + "out[0] = 1; }"
    ),
    "calls": lambda n: shader(
        "a = f0(a);",
        each(n, "fn f{0}(x: i32) -> i32 {{ return f{1}(x) * x; }}")
        + f"fn f{n}(x: i32) -> i32 {{ return x; }}",
    ),
    "a table": lambda n: shader("a = t[a];", f"const t = array({each(n, '{0},')});"),
    "members": lambda n: shader(
        each(n // 2, "a += s.m{0};"),
        f"struct S {{ {each(n // 2, 'm{0}: i32,')} }}" + bound(1, "var<storage> s: S;"),
    ),
    "buffers": lambda n: shader(each(n, "a += b{0};"), bound(n, "var<storage> b{0}: i32;")),
    "textures": lambda n: shader(
        each(n // 2, "a += i32(textureSampleLevel(t{0}, s, vec2f(), 0).x);"),
        bound(n // 2, "var t{0}: texture_2d<f32>;") + "@group(2) @binding(0) var s: sampler;",
    ),
    "overrides": lambda n: shader(
        f"a = o{n};", "override o0 = 1;" + each(n, "override o{1} = o{0} + 1;")
    ),
}

NESTED = {
    "operators": lambda n: shader("a = " + "i32(b && a < " * n + "a" + ")" * n + ";"),
    "indices": lambda n: shader("a = " + "out[" * n + "0" + "]" * n + ";"),
    "ifs": lambda n: shader("if a > 0 { a = out[a];" * n + "}" * n),
    "loops": lambda n: shader("while a > 0 { a = out[a];" * n + "}" * n),
    "switches": lambda n: shader("switch a { case 1 {} default { a = out[a];" * n + "}}" * n),
    "arrays": lambda n: shader(
        "var v = s; w = v; a = w" + "[a]" * n + ";",
        f"alias A = {'array<' * n}i32{', 1>' * n}; var<workgroup> w: A;"
        + bound(1, "var<storage> s: A;"),
    ),
    "structs": lambda n: shader(
        "var v = s; w = v; a = w" + ".s" * n + ";",
        each(n, "struct S{0} {{ s: S{1} }}")
        + f"alias S{n} = i32; var<workgroup> w: S0;"
        + bound(1, "var<storage> s: S0;"),
    ),
}

AMPLIFIERS = {
    "a tower that cannot be shared": shader(
        "f0();",
        each(60, "fn f{0}() {{ if out[{0}] > 0 {{ f{1}(); }} else {{ f{1}(); out[0] = 1; }} }}")
        + "fn f60() { out[1] = subgroupAdd(out[2]); }",
    ).replace(OUT, f"enable subgroups; diagnostic(off, subgroup_uniformity); {OUT}"),
    "a tower of pointers": shader(
        "a = f0(&p0, &p1);",
        "alias P = ptr<private, i32>;"
        + each(41, "var<private> p{0}: i32;")
        + each(40, "fn f{0}(x: P, y: P) -> i32 {{ return f{1}(y, x) + f{1}(x, &p{1}); }}")
        + "fn f40(x: P, y: P) -> i32 { return *x - *y; }",
    ),
    "a huge copy": shader(
        "d = s;",
        "alias A = array<vec3f, 50000000>;"
        + bound(1, "var<storage> s: A;")
        + "@group(2) @binding(0) var<storage, read_write> d: A;",
    ),
    "a huge zero": shader(
        "d = A();",
        "alias A = array<mat3x3f, 10000000>;" + bound(1, "var<storage, read_write> d: A;"),
    ),
    "a huge local": shader("var v: array<i32, 100000000>; v[a] = 1; a = v[7];"),
    "a huge workgroup array": shader("a = w[a];", "var<workgroup> w: array<i32, 100000000>;"),
    "structs that double": shader(
        "d = S26(); var v = d; d = v;",
        "alias S0 = vec3f;"
        + each(26, "struct S{1} {{ a: S{0}, b: S{0} }}")
        + bound(1, "var<storage, read_write> d: S26;"),
    ),
}


def confine():
    resource.setrlimit(resource.RLIMIT_STACK, (256 << 10, 256 << 10))
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # so that a hang fails


def compile_confined(source, target, statuses=(0, 1)):
    words = ["compile", "-", "-t", target, "-o", "/dev/null"]
    done = umber.command(*words, input=source.encode(), preexec_fn=confine)
    assert done.returncode in statuses, (target, done.returncode, done.stderr[:500])
    assert len(done.stderr) < 20_000
    return done


# A sanitizer needs more stack and far more address space than these allow.
@pytest.mark.judged
@pytest.mark.parametrize("length", [5_000, pytest.param(100_000, marks=pytest.mark.conformance)])
@pytest.mark.parametrize("name", FLAT)
def test_long_flat_chains_compile(name, length):
    for target in TARGETS:
        done = compile_confined(FLAT[name](length), target)
        is_past_a_limit = length > 5_000 and b"limit" in done.stderr
        assert done.returncode == 0 or is_past_a_limit, (target, done.stderr[:500])


@pytest.mark.judged
@pytest.mark.parametrize("name", NESTED)
def test_nesting_up_to_the_limit_fits_a_small_stack(name):
    for target in TARGETS:
        done = compile_confined(NESTED[name](250), target)
        assert done.returncode == 0, (target, done.stderr[:500])


@pytest.mark.judged
@pytest.mark.parametrize("name", AMPLIFIERS)
def test_an_amplifier_ends_with_code_or_a_message(name):
    assert umber.check(AMPLIFIERS[name]).ok
    for target in TARGETS:
        done = compile_confined(AMPLIFIERS[name], target)
        assert done.returncode == 0 or re.search(b"limit|allows", done.stderr), (
            target,
            done.stderr[:500],
        )


@pytest.mark.parametrize(
    ("name", "limit", "source"),
    [
        ("source-size", 100, BLUR),
        ("nesting", 8, NESTED["ifs"](9)),
        ("type-size", 1000, shader("var v: array<i32, 251>;")),
        (
            "type-size",
            1000,
            shader("a = v[a];", "override n = 251; var<workgroup> v: array<i32, n>;"),
        ),
        ("type-size", 1000, shader("_ = &v;", "override n = 1004; var<workgroup> v: buffer<n>;")),
        ("constant-size", 100, FLAT["a table"](101)),
        ("instructions", 1000, FLAT["calls"](2000)),
        ("output-size", 500, BLUR),
        ("memory", 20_000, BLUR),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_limit_can_be_lowered_and_is_named(name, limit, source):
    umber.compile(source)
    with pytest.raises(umber.Error, match=f"over the limit of {limit}\n") as raised:
        umber.compile(source, limit={name: limit})
    assert raised.value.status == umber.LIMIT


def test_the_largest_workgroup_buffer_is_zeroed_to_its_last_word():
    source = shader("_ = &v;", "var<workgroup> v: buffer<4294967294u>;")
    code = umber.compile(f"enable f16; {source}", target="glsl").code
    assert f">= {2**30}u" in str(code)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("limit", [1, 5, 20])
def test_a_small_limit_on_instructions_holds(target, limit):
    with pytest.raises(umber.Error, match=f"instructions.* is over the limit of {limit}\n"):
        umber.compile(BLUR, target=target, limit={"instructions": limit})


def test_the_limit_on_instructions_counts_the_scalars_of_dxil():
    source = """@group(0) @binding(0) var<storage, read_write> m: mat4x4f;
                @compute @workgroup_size(1) fn main() { m *= m; }"""
    umber.compile(source, target="spirv", limit={"instructions": 50})
    with pytest.raises(umber.Error, match="over the limit of 50\n"):
        umber.compile(source, limit={"instructions": 50})


def test_warnings_are_capped_and_an_error_still_arrives():
    warnings = each(300, "diagnostic(off, unknown{0});")
    assert len(umber.check(warnings).messages) == 100
    messages = umber.check(warnings + "const a = b;", limit={"messages": 5}).messages
    assert [message.severity for message in messages] == ["warning"] * 5 + ["error"]


def test_the_documented_limits_are_the_defaults():
    table = (umber.ROOT / "docs/limits.md").read_text()
    for name, value in umber.default_limits().items():
        assert f"| `{name}` | {value:,} |" in table


def fail_each_allocation(source, **options):
    allocator = FailingAllocator()
    expected = umber.compile(source, **options).code
    for allocator.refused in itertools.count():
        allocator.requests = 0
        try:
            assert umber.compile(source, allocator=allocator.native, **options).code == expected
            assert allocator.requests <= allocator.refused
            return
        except umber.Error as error:
            assert error.status == umber.NO_MEMORY
        finally:
            assert not allocator.blocks


@pytest.mark.parametrize("target", TARGETS)
def test_each_allocation_may_fail(target):
    fail_each_allocation(BLUR, target=target)
    fail_each_allocation(SCENE, target=target, entry="shade", link="place", runtime="wgpu")
    fail_each_allocation(umber.compile(BLUR, target="spirv").code, target=target)


@pytest.mark.conformance
@pytest.mark.parametrize("target", TARGETS)
def test_each_allocation_may_fail_while_sharing_calls(target):
    for entry in corpora.entry_points("luma"):
        fail_each_allocation(entry.source, target=target, entry=entry.entry, share_calls="auto")


@pytest.mark.parametrize("target", TARGETS)
def test_memory_may_run_out_anywhere(target):
    """Allocations are few and large, but a cap stops a compile at any of its steps."""
    expected, refusals = umber.compile(BLUR, target=target).code, 0
    for cap in range(1_000, 96_000, 600):
        try:
            assert umber.compile(BLUR, target=target, limit={"memory": cap}).code == expected
        except umber.Error as error:
            assert error.status == umber.LIMIT and "memory" in str(error)
            refusals += 1
    assert refusals > 10


OPTION_LINES = [
    *(
        "layout = 0:0=uniform,dynamic,vertex",
        "layout = 1:0=texture,count=2",
        "layout = 1:1=sampler",
    ),
    *("register = 0:0=1,2", "register = 1:0.main=3", "register = 1:1=0", "override = 12=-1.5e3"),
    *("root-constant = first-instance=1,2+16", "root-constant = immediates=0,8+16"),
    *("root-constant = buffer-size@0:0=0", "constant-buffer = 0,0", "immediate-size = 32"),
    *("keep-locations = 0,3", "semantic = A", "rename = main", "link = place", "link = shade"),
    *(
        "device-limit = immediate-size=8",
        "unchecked-binding = 0:0",
        "shader-model = 6.6",
        "shader-model = 5.1",
    ),
]
PIECES = [
    "0",
    "1",
    "31",
    "32",
    "2048",
    "4294967295",
    "4294967292",
    ",",
    "=",
    ":",
    "+",
    "#",
    "\n",
    "é",
    "\0",
]


def mutated_options(rng):
    choices = (
        f"{name} = {rng.choice(form.split('|'))}" if form else name
        for name, form in umber.option_forms().items()
        if not form or (form.islower() and "|" in form and name not in ("stage", "target"))
    )
    text = "\n".join(rng.sample(OPTION_LINES, rng.randrange(4)) + rng.sample(list(choices), 3))
    for _ in range(rng.randrange(2)):
        digits = [i for i, character in enumerate(text) if character.isdigit()]
        at = rng.choice(digits) if digits and rng.random() < 0.8 else rng.randrange(len(text))
        text = text[:at] + rng.choice(PIECES) + text[at + 1 :]
    return text


def compile_with_mutated_options(count, judge):
    rng, module, accepted = random.Random(5), umber.Module(SCENE), 0
    for _ in range(count):
        text, target = mutated_options(rng), rng.choice(["dxil", *TARGETS])
        try:
            output = module.emit(
                entry=rng.choice(["place", "shade"]), target=target, options_file=text
            )
        except umber.Error as error:
            assert error.status in (umber.INVALID, umber.BAD_OPTIONS) and str(error), text
            continue
        accepted += 1
        judge(target, output, text)
    assert accepted > count // 5


def test_mutated_options_end_with_code_or_a_message():
    def has_code(_, output, text):
        assert output.code, text

    compile_with_mutated_options(2_000, has_code)


@pytest.mark.parametrize("count", [2_000, pytest.param(100_000, marks=pytest.mark.conformance)])
def test_whatever_options_are_accepted_give_valid_dxil(microsoft, count):
    def validate(target, output, text):
        try:
            if target == "dxil":
                microsoft.validate(output.code)
        except Exception as error:
            error.add_note(text)
            raise

    compile_with_mutated_options(count, validate)
