"""DXC and FXC accept the HLSL, and what they make of it computes and draws what it should."""

import re

import numpy as np
import pytest

import long_programs
import random_statements
import scenes
import umber
from judges import corpora, execution
from judges.host import JudgeError
from judges.interpreter import Interpreter
from judges.jobs import Binding, Buffer
from judges.khronos_routes import emit_all
from judges.sweep import sweep
from judges.tools import ROOT
from scenes.scene import program, words
from text_routes import WGPU_DXC_FLAGS, Hlsl, compile_hlsl, sample_or_all

MAIN = "@compute @workgroup_size(1) fn main()"
MODELS = {"DXC": None, "FXC": "5.1"}
NEEDS_MORE = re.compile(r"needs shader model|but D3D allows 4 to 128|HLSL has no builtin value")
SHARDS = 4

# vkd3d copies a loop's phis one after another, which DXC's code for this scene cannot bear.
SWAPS_PHIS = "values that trade places in a loop"

each_compiler = pytest.mark.parametrize("compiler", MODELS)


def hlsl(source, **options):
    return umber.compile(source, target="hlsl", **options)


@pytest.fixture
def route(microsoft, vkd3d, compiler):
    return Hlsl(microsoft, vkd3d, shader_model=MODELS[compiler])


@pytest.fixture
def interpreted(microsoft):
    """As wgpu compiles it: HLSL 2018, with no flag for strict floats."""
    return Hlsl(microsoft, Interpreter(microsoft), WGPU_DXC_FLAGS)


# ---- Acceptance ----------------------------------------------------------------------------------


def check_module(microsoft, source, compiler, entry=None, **options):
    """Each entry point must compile, unless the shader model cannot express it."""
    module = umber.Module(source)
    options |= {"target": "hlsl", "shader_model": MODELS[compiler], "assume_overrides": True}
    for name, stage in module.entry_points:
        if entry not in (None, name):
            continue
        try:
            output = module.emit(entry=name, stage=stage, **options)
        except umber.Error as error:
            assert NEEDS_MORE.search(str(error)), error
        else:
            compile_hlsl(microsoft, output)


@each_compiler
@sample_or_all(12)
def test_real_shaders_compile(microsoft, compiler, count):
    points = corpora.entry_points("real") + corpora.entry_points("luma")
    if count:
        points = [p for p in points if p.baseline["fxc_ms"].partition(".")[0].isdigit()]
        points = [p for p in points if float(p.baseline["fxc_ms"]) < 300]

    def check(point):
        check_module(microsoft, point.source, compiler, point.entry, override=point.overrides)

    title = "" if count else f"HLSL: {compiler} accepts real and luma"
    sweep(corpora.sample(points, count), check).assert_none(title)


@pytest.mark.parametrize(("model", "count"), [(None, 0), ("5.1", 19), ("5.0", 19)])
def test_only_f16_and_subgroups_keep_real_shaders_from_a_model(model, count):
    sources = corpora.modules("real") | corpora.modules("luma")
    _, errors = emit_all(sources, target="hlsl", shader_model=model)
    assert len(errors) == count
    assert all(re.match("a 16-bit type|subgroup", text) for text in errors.values())


@each_compiler
@sample_or_all(80)
def test_tint_tests_compile(microsoft, compiler, count):
    modules = corpora.tint_tests()
    names = [name for name in sorted(modules) if not (count and name.startswith("benchmark"))]
    failures = sweep(
        corpora.sample(names, count), lambda name: check_module(microsoft, modules[name], compiler)
    )
    failures.assert_none("" if count else f"HLSL: {compiler} accepts Tint's tests")


@each_compiler
@sample_or_all(20)
def test_spirv_samples_compile(microsoft, compiler, count):
    modules = corpora.spirv_samples()
    # These have a barrier after a return that only some invocations take, which FXC cannot have.
    names = [n for n in sorted(modules) if compiler == "DXC" or "particle_calculate" not in n]
    failures = sweep(
        corpora.sample(names, count),
        lambda name: check_module(microsoft, modules[name], compiler),
    )
    failures.assert_none("" if count else f"HLSL: {compiler} accepts it from the SPIR-V samples")


# ---- Meaning -------------------------------------------------------------------------------------


@each_compiler
def test_execution_sample(route):
    execution.assert_passes(route, execution.cases(25, seed=6, where=lambda c: c.runs_on_vkd3d))


def test_execution_sample_with_f16(interpreted):
    execution.assert_passes(interpreted, execution.cases(25, where=lambda c: "f16" in c.features))


@pytest.mark.conformance
@each_compiler
@pytest.mark.parametrize("shard", range(SHARDS))
def test_execution_suite(route, compiler, shard):
    """vkd3d gets a compare-exchange right in FXC's code; see test_workgroup_compare_exchange."""
    cases = execution.cases(without={"f16"}, where=lambda c: c.runs_on_vkd3d or compiler == "FXC")
    title = f"HLSL: execution suite, by {compiler} on vkd3d"
    execution.assert_passes(route, cases[shard::SHARDS], title)


@pytest.mark.conformance
def test_execution_suite_interpreted(interpreted):
    cases = execution.cases(where=lambda case: not case.runs_on_vkd3d)
    title = "HLSL: execution suite, by DXC, interpreted (f16, compare-exchange)"
    execution.assert_passes(interpreted, cases, title)


def test_native_packed_operations(microsoft):
    route = Hlsl(microsoft, Interpreter(microsoft), shader_model="6.6")
    chosen = execution.cases(where=lambda c: re.search(r"4[IU]8Packed|4x[IU]8", c.name))
    execution.assert_passes(route, [case for case in chosen if "storage_r" in case.name][::2])


@each_compiler
@sample_or_all(6)
def test_scenes(route, dawn, compiler, count):
    chosen = scenes.select(without={"subgroups"} if compiler == "FXC" else ())
    wrong = {*scenes.WRONG_ON_VKD3D, SWAPS_PHIS}
    chosen = corpora.sample([scene for scene in chosen if scene.name not in wrong], count)
    title = "" if count else f"HLSL: textures, draws and programs, by {compiler}"
    sweep(chosen, lambda scene: scene.check(route, dawn)).assert_none(title)


@pytest.mark.parametrize("name", [SWAPS_PHIS, "atomics in workgroup"])
def test_scenes_that_vkd3d_gets_wrong(interpreted, name):
    scenes.NAMED[name].check(interpreted)


@pytest.mark.parametrize("count", [8, pytest.param(200, marks=pytest.mark.conformance)])
def test_random_statements(interpreted, count):
    sweep(map(random_statements.scene, range(count)), lambda s: s.check(interpreted)).assert_none()


@pytest.mark.parametrize(
    "seeds", [(0, 1, 2, 36), pytest.param(range(40), marks=pytest.mark.conformance)]
)
def test_random_statements_by_fxc(microsoft, vkd3d, seeds):
    """It miscompiles program 36 unless its switches are branches."""
    route, aborted = Hlsl(microsoft, vkd3d, shader_model="5.1"), []

    def check(scene):
        try:
            scene.check(route)
        except JudgeError as error:
            assert "internal error" in str(error)
            aborted.append(scene)

    sweep(map(random_statements.scene, seeds), check).assert_none()
    assert len(aborted) <= len(seeds) // 20


@pytest.mark.parametrize(
    "scene", [long_programs.long_chain(300), long_programs.long_expressions(300)], ids=str
)
def test_long_programs_stay_within_the_limits_on_nesting(interpreted, scene):
    lines = hlsl(scene.wgsl).text.splitlines()
    assert max(line.count("(") for line in lines) < 64
    assert sum("else if" in line for line in lines) < 64
    scene.check(interpreted)


@each_compiler
def test_uniform_structs_are_declared_with_their_layout(route):
    wgsl = f"""
    struct Inner {{ a: f32, b: vec2f, @size(12) c: f32, d: f32 }}
    struct Outer {{
        a: f32, b: vec3f, c: f32, d: mat3x3f, e: f32, f: array<vec3f, 2>, g: f32,
        @align(16) h: array<Inner, 2>, i: f32,
    }}
    @group(0) @binding(2) var<uniform> given: Outer;
    fn all_of(o: Outer, k: i32) {{
        let values = array(o.b.x, o.c, o.d[k].z, o.e, o.f[k].y, o.g, o.h[k].b.x, o.h[k].d, o.i);
        for (var i = 0; i < 9; i++) {{ put(i32(values[i])); }}
    }}
    {MAIN} {{ all_of(given, input[0]); put(i32(Inner(1, vec2(2), f32(input[0]), 4).d)); }}"""
    bindings = [Binding(0, 2, "uniform", Buffer(np.arange(56, dtype="f4")))]
    scene = program("typed", wgsl, [4, 7, 14, 20, 29, 32, 46, 51, 52, 4], [1], bindings)
    assert "    Outer given;" in hlsl(scene.wgsl).text
    scene.check(route)


def test_signed_arithmetic_is_not_assumed_never_to_overflow(microsoft, interpreted):
    wgsl = f"""{MAIN} {{
        var x = input[0];
        put(i32(x + 1 > x)); put(i32(-x - 2 < 0)); put(x * 2 / 2);
        x++;
        put(x >> 31);
        x -= input[0];
        x *= -input[0];
        put(x);
    }}"""
    scene = program("wrapping", wgsl, [0, 0, -1, -1, 1 - 2**31], [2**31 - 1])
    assert " nsw " not in microsoft.disassemble(compile_hlsl(microsoft, hlsl(scene.wgsl)))
    scene.check(interpreted)


@pytest.mark.parametrize(
    "value", ["subgroupInclusiveAdd(v.x)", "subgroupInclusiveMul(v.x)", "dot(v, v)", "abs(v.x)"]
)
def test_signed_builtins_are_not_assumed_never_to_overflow(microsoft, value):
    wgsl = f"""enable subgroups;
    @group(0) @binding(0) var<storage, read_write> v: vec4i;
    {MAIN} {{ v.x = {value}; }}"""
    assert " nsw " not in microsoft.disassemble(compile_hlsl(microsoft, hlsl(wgsl)))


@pytest.mark.parametrize("fast_math", [False, True])
def test_floats_are_strict_without_a_flag_to_dxc(microsoft, fast_math):
    wgsl = """@group(0) @binding(0) var<storage, read_write> cells: array<f32>;
    struct Pair { high: f32, low: f32 }
    fn two_sum(a: f32, b: f32) -> Pair { let s = a + b; return Pair(s, b - (s - a)); }
    @compute @workgroup_size(1) fn main() {
        cells[2] = two_sum(cells[0], cells[1]).low;
        if cells[3] * cells[4] + cells[5] > 0 { cells[6] += cells[7]; }
    }"""
    code = compile_hlsl(microsoft, hlsl(wgsl, fast_math=fast_math), WGPU_DXC_FLAGS)
    operations = re.findall(r"= f(?:add|sub|mul) (fast)?", microsoft.disassemble(code))
    assert set(operations) == {"fast"} if fast_math else operations == [""] * 6


# ---- Faults of FXC and DXC -----------------------------------------------------------------------

FAULTS = {
    "an array within a struct": (
        """struct Bag { count: i32, items: array<i32, 4> }
        var<private> kept = Bag(1, array(1, 2, 3, 4));
        fn fill(bag: ptr<function, Bag>, i: i32) { bag.items[i] = 7; }
        fn bump(item: ptr<function, i32>) { *item += 1; }""",
        """var bag = kept; fill(&bag, k); bump(&bag.items[k]); kept.items[k + 1] = bag.items[k];
        put(kept.items[2]); put(bag.count);""",
        [8, 1],
    ),
    "a matrix's column as an argument": (
        "fn fill(column: ptr<function, vec2f>, i: i32) { column[i] = 5; }",
        "var m = mat2x2f(1, 2, 3, 4); fill(&m[k], k); put(i32(m[1].y)); put(i32(m[1].x));",
        [5, 3],
    ),
    "continue in a switch": (
        "",
        """for (var i = 0; i < k + 2; i++) {
            switch i { case 1 { continue; } default { put(i); } }
            switch i { default { if i == 0 { continue; } } }
            put(9);
        }""",
        [0, 2, 9],
    ),
    "a loop that runs once": (
        "",
        """for (var i = 0; i < k; i++) {
            switch k { case 1 { for (var j = 0; j < 3; j++) { put(j + 4); break; } } default {} }
        }""",
        [4],
    ),
    "a loop that never repeats": (
        "",
        """put(3); let count = arrayLength(&input);
        loop { if bool(count) { if count > 0 { return; } } break; }
        put(4);""",
        [3, 0xCDCDCDCD],
    ),
    "the bits of a negated or absolute float": (
        "",
        """let x = f32(k) * 1.5 - 3;
        put(bitcast<i32>(-x) * k + k); put(countOneBits(bitcast<i32>(abs(x))));""",
        [0x3FC00001, 8],
    ),
    "fract of a negative constant": ("", "var x = -7.25; put(i32(fract(x) * 100) * k);", [75]),
    "trunc beyond the range of an int": ("", "put(i32(trunc(f32(k) * -3e12) / 1e12 - 0.5));", [-3]),
    "effects in an index or a splat": (
        "fn next() -> i32 { put(7); return 1; }",
        "var a: array<i32, 2>; a[next()]++; let v = vec3(next()); put(a[k] + v[k]);",
        [7, 7, 2],
    ),
    "a global that is copied to itself": (
        """struct Bag { count: i32, items: array<i32, 2> }
        var<private> kept = array(1, 2); var<private> other = array(3, 4);
        var<workgroup> bag: Bag; var<private> full = Bag(1, array(5, 6));""",
        """let saved = other; kept = kept; other = saved; bag.items = bag.items;
        var refilled = Bag(k, full.items); full = refilled;
        put(kept[k]); put(other[k]); put(bag.items[k]); put(full.items[0]);""",
        [2, 4, 0, 5],
    ),
    "a global with a value that is assigned whole": (
        """struct Box { item: i32 }
        var<private> items = array(1, 2); var<private> box = Box(3);
        var<private> zero: array<i32, 2>;
        fn given() -> array<i32, 2> { return array(input[0] + 6, 8); }""",
        """switch zero[0] % 5 { default {} case 0 { items = given(); } }
        put(items[0]); put(box.item); var later = Box(k + 8); box = later;""",
        [7, 3],
    ),
    "abs of the least integer": ("", "put(abs(k << 31) >> 31);", [-1]),
    "an index into zeros": ("", "put(array<i32, 3>()[k]);", [0]),
}


@each_compiler
@pytest.mark.parametrize("name", FAULTS)
def test_faults_are_steered_round(route, name):
    declarations, body, expected = FAULTS[name]
    program(name, f"{declarations} {MAIN} {{ let k = input[0]; {body} }}", expected, [1]).check(
        route
    )


@each_compiler
def test_a_whole_workgroup_may_store_one_value_to_one_place(route):
    wgsl = """var<workgroup> width: i32;
    @compute @workgroup_size(4) fn main(
        @builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u,
    ) {
        if input[0] > 0 { width = output[4] & 0xff; }
        workgroupBarrier();
        output[i] = width + i32(i);
        output[5 + group.x] = width;
    }"""
    unwritten = words([0xCDCDCDCD])[0]
    program("races", wgsl, [0xCD, 0xCE, 0xCF, 0xD0, unwritten, 0xCD], [1]).check(route)


@pytest.mark.parametrize("options", [{}, {"workaround": "decompose-workgroup-access"}])
@pytest.mark.parametrize("model", ["5.0", "5.1", "6.0"])
def test_workgroup_atomics_start_at_zero(microsoft, vkd3d, model, options):
    wgsl = f"""var<workgroup> count: atomic<i32>;
    {MAIN} {{
        put(atomicAdd(&count, input[0])); put(atomicExchange(&count, 1)); atomicStore(&count, 2);
    }}"""
    program("atomics", wgsl, [0, 5], [5]).check(
        Hlsl(microsoft, vkd3d, shader_model=model, **options)
    )


def test_dxc_keeps_a_long_copy_as_a_loop(microsoft):
    wgsl = f"""@group(0) @binding(0) var<storage, read_write> rows: array<array<u32, 64>, 2>;
    {MAIN} {{ rows[0] = rows[1]; }}"""
    listing = microsoft.disassemble(compile_hlsl(microsoft, hlsl(wgsl)))
    assert len(re.findall(r"call .*[bB]uffer(Load|Store)", listing)) == 2


def test_fxc_takes_discard_in_a_function_with_a_result(microsoft):
    wgsl = """fn kept(x: f32) -> f32 { if x > 1 { discard; } return x; }
    @fragment fn main(@location(0) x: f32) -> @location(0) f32 { return kept(x); }"""
    assert compile_hlsl(microsoft, hlsl(wgsl, shader_model="5.1"))


# ---- Names and shader models ---------------------------------------------------------------------


def names_that_hlsl_reserves():
    listed = re.findall(r'"(\w+)"', (ROOT / "src/hlsl/reserved.c").read_text())
    others = ["float4x3", "uint2", "Technique", "PASS", "RAY_FLAG_NONE", "InterlockedAdd", "_1"]
    others += ["größe", "α", "a__b", "a_b", "inputs", "TABLE", "x" * 300, "x" * 301]
    return [
        name
        for name in dict.fromkeys(listed + others)
        if umber.check(f"var<private> {name} = 0;").ok
    ]


@each_compiler
def test_any_name_will_do(microsoft, compiler):
    names = names_that_hlsl_reserves()
    wgsl = f"""alias Word = u32;
    struct Members {{ {"".join(f"{name}: Word," for name in names)} }}
    @group(0) @binding(0) var<storage, read_write> kept: Members;
    {"".join(f"var<private> {name}: Word;" for name in names)}
    {MAIN} {{
        let copy = kept;
        {"".join(f"{name} += copy.{name};" for name in names)}
        kept.{names[0]} = {" ^ ".join(names)};
    }}"""
    assert compile_hlsl(microsoft, hlsl(wgsl, shader_model=MODELS[compiler]))


def test_names_are_kept_stripped_or_renamed(microsoft):
    wgsl = """@group(0) @binding(0) var<storage, read_write> totals: array<u32>;
    fn twice(amount: u32) -> u32 { let doubled = amount * 2; return doubled; }
    @compute @workgroup_size(1) fn float() { totals[0] = twice(totals[1]); }"""
    kept, stripped = hlsl(wgsl), hlsl(wgsl, strip_names=True, rename="start")
    for name in ("totals", "twice", "amount", "doubled"):
        assert name in kept.text and name not in stripped.text
    assert (kept.reflection["name"], stripped.reflection["name"]) == ("float_", "start")
    assert compile_hlsl(microsoft, kept) and compile_hlsl(microsoft, stripped)


def test_shader_model_5_0_has_no_spaces(microsoft, vkd3d):
    wgsl = f"""@group(2) @binding(1) var<uniform> far: i32;
    {MAIN} {{ put(far + input[0]); }}"""
    scene = program("5.0", wgsl, [12], [5], [Binding(2, 1, "uniform", Buffer(words([7] * 4)))])
    assert "space" not in hlsl(scene.wgsl, shader_model="5.0").text
    scene.check(Hlsl(microsoft, vkd3d, shader_model="5.0"))


@pytest.mark.parametrize(
    ("directive", "value", "feature", "model", "lower_model"),
    [
        ("enable f16;", "f32(f16(x) * 3)", "a 16-bit type", "6.2", "6.1"),
        ("enable subgroups;", "subgroupAdd(x)", "subgroupAdd", "6.0", "5.1"),
    ],
)
def test_the_model_is_the_lowest_that_will_do(directive, value, feature, model, lower_model):
    wgsl = f"""{directive} @group(0) @binding(0) var<storage, read_write> x: f32;
    {MAIN} {{ x = {value}; }}"""
    assert hlsl(wgsl).reflection["shader_model"] == model
    with pytest.raises(
        umber.Error, match=f"{feature} needs shader model {model}, not {lower_model}"
    ):
        hlsl(wgsl, shader_model=lower_model)
