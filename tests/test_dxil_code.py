"""The shape of the DXIL, as Microsoft's disassembler shows it, and loops that drivers find hard."""

import array
import re

import pytest

import umber
from judges.jobs import Binding, Buffer, Dispatch, Shader

DATA = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;\n"


def compute(body, declarations="", size=1):
    entry = f"@compute @workgroup_size({size}) fn main(@builtin(local_invocation_index) id: u32)"
    return f"{declarations}{DATA}{entry} {{ {body} }}"


@pytest.fixture
def listing(microsoft):
    """The validated module's globals and instructions, without comments and declarations."""

    def of(source, **options):
        container = umber.compile(source, **options).code
        microsoft.validate(container)
        lines = microsoft.disassemble(container).splitlines()
        return "\n".join(line.split("  ; ")[0] for line in lines if line.startswith(("  ", "@")))

    return of


def run(route, source, words):
    data = Buffer(array.array("I", words).tobytes())
    results = route.run(Dispatch(Shader(source), [Binding(0, 0, "write", data)]))
    return array.array("I", results[data]).tolist()


def test_a_uniform_row_and_its_handle_are_fetched_once(listing):
    helper = "@group(0) @binding(1) var<uniform> u: vec4u; fn f(i: u32) { data[i] = u.y; }"
    code = listing(compute("data[0] = u.x; if id > 0 { f(1); } f(2);", helper, 2))
    assert (code.count("cbufferLoadLegacy"), code.count("createHandle")) == (1, 2)


def test_a_vector_is_one_load_and_one_store(listing):
    vectors = "@group(0) @binding(1) var<storage, read_write> v: array<vec4f>;"
    code = listing(compute("v[0] = v[1] * 2;", vectors))
    assert (code.count("bufferLoad"), code.count("bufferStore")) == (1, 1)


def test_an_array_with_constant_indices_needs_no_memory(listing):
    code = listing(compute("var a: array<u32, 8>; a[3] = data[0]; data[1] = a[3] + a[4];"))
    assert "alloca" not in code and "getelementptr" not in code


def test_a_table_is_one_constant(listing):
    table = "const table = array(5u, 7, 11, 13, 17);"
    code = listing(compute("data[0] = table[data[1]] + table[data[2]];", table))
    assert code.count("constant [5 x i32] [i32 5, i32 7, i32 11, i32 13, i32 17]") == 1
    assert "store " not in code


def test_code_with_no_effect_leaves_nothing(listing):
    body = """var a: array<u32, 9>;
        for (var i = 0u; i < data[0]; i++) { if i > 3 { a[i] = i; continue; } a[0] += data[i]; }"""
    assert listing(compute(body)).strip() == "ret void"


def test_a_small_choice_needs_no_branch(listing):
    code = listing(compute("var x = data[0]; if x > 3 && x < 9 { x += 5; } data[0] = x;"))
    assert "br " not in code


def test_a_small_early_return_needs_no_branch(listing, dxil):
    helper = "fn f(x: u32) -> u32 { if x > 3 { return x % 3; } return x + 5; }"
    source = compute("data[id] = f(data[id]);", helper, 2)
    assert "br " not in listing(source)
    assert run(dxil, source, [2, 7]) == [7, 1]


@pytest.mark.parametrize(("start", "total"), [("1u", 4), ("data[0]", 4), ("4u", 0)])
def test_a_loop_that_surely_runs_is_tested_at_its_end(listing, dxil, start, total):
    source = compute(
        f"for (var i = {start}; i < 4; i++) {{ if i == 2 {{ continue; }} data[1] += i; }}"
    )
    code = listing(source)
    assert (0 < code.find("bufferStore") < code.find("icmp ult")) == (start == "1u")
    assert run(dxil, source, [1, 0]) == [1, total]


def test_a_load_is_repeated_after_a_store_that_may_alias(dxil):
    body = "let a = data[0]; data[data[1]] = 9; data[2] = a * 10 + data[0];"
    assert run(dxil, compute(body), [4, 0, 0]) == [9, 0, 49]


@pytest.mark.parametrize("model", ["6.0", "6.6"])
def test_a_loop_that_never_ends_is_valid(listing, model):
    body = "let never = false; loop { data[0]++; if never { break; } }"
    assert "br i1 false" in listing(compute(body), no_loop_bounds=True, shader_model=model)


def test_no_unroll_marks_each_loop(listing):
    loop = "for (var i = 0u; i < 4; i++) { data[i] += id; }"
    assert listing(compute(loop * 2), no_unroll=True).count("!llvm.loop") == 2


def test_variables_that_trade_places(dxil):
    body = """var a = 1u; var b = 2u; var c = 3u;
        for (var i = 0u; i < data[0]; i++) { let t = a; a = b; b = c; c = t; }
        data[0] = a * 100 + b * 10 + c;"""
    assert [run(dxil, compute(body), [turns]) for turns in (1, 2)] == [[231], [312]]


def test_the_last_turn_is_what_is_seen_after_break_if(dxil):
    body = """var now = 0u; var before = 0u;
        loop { before = now; continuing { now += 1; break if now >= data[0]; } }
        data[0] = before * 10 + now;"""
    assert run(dxil, compute(body), [3]) == [23]


@pytest.mark.parametrize("leave", ["break", "return"])
def test_a_subgroup_operation_before_an_exit_sees_that_turns_lanes(dxil, listing, leave):
    head = "enable subgroups; diagnostic(off, subgroup_uniformity);"
    body = f"""let key = data[id];
        loop {{
            if key == subgroupBroadcastFirst(key) {{ data[id] = subgroupAdd(1u); {leave}; }}
        }}"""
    source = compute(body, head, 4)
    assert re.search(r"@dx\.break\.cond = internal constant", listing(source))
    assert run(dxil, source, [7, 5, 7, 7]) == [3, 1, 3, 3]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (compute("data[0] = w[id];", "var<workgroup> w: array<u32, 8193>;"), "allows 32768"),
        (compute("data[0] = 1;", size=1025), "allows 1024 invocations"),
        ("@fragment fn main() -> @location(8) f32 { return 1; }", "8 render targets"),
        (
            f"@vertex fn main({''.join(f'@location({i}) a{i}: f32,' for i in range(33))})"
            " -> @builtin(position) vec4f { return vec4f(); }",
            "inputs need more than D3D's 32 registers",
        ),
        (
            f"@vertex fn main({''.join(f'@location({i}) a{i}: f32,' for i in range(32))}"
            "@builtin(instance_index) i: u32) -> @builtin(position) vec4f { return vec4f(); }",
            "inputs need more than D3D's 32 registers",
        ),
        (
            compute(
                "data[0] = u[0].x;", "@group(0) @binding(1) var<uniform> u: array<vec4u, 4097>;"
            ),
            "allows 65536",
        ),
    ],
)
@pytest.mark.parametrize("target", ["dxil", "hlsl"])
def test_what_d3d_cannot_hold_is_refused_with_its_cause(source, cause, target):
    with pytest.raises(umber.Error, match=cause):
        umber.compile(source, target=target)
