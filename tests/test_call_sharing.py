"""Call sharing makes exploding shaders small, and changes no bit of any result."""

import random
import struct

import pytest

import call_graphs
import double_single
import towers
import umber
from judges import corpora, execution
from judges.interpreter import Interpreter
from judges.jobs import Binding, Buffer, Dispatch, Draw, Sampler, Shader, Target, Texture
from judges.routes import Dxil
from judges.sweep import sweep
from native_dxil import Native
from text_routes import Hlsl, Wgsl, assert_tint_accepts

SIZE_BOUNDS = {"projection-integer": 48_000, "projection-classic": 64_000, "sum-chain-64": 32_000}
SIZE_BOUND = 128_000


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.conformance)


def luma(name):
    return corpora.path(f"luma/{name}.wgsl").read_text()


def rewritten(source, mode="auto"):
    return umber.compile(source, target="wgsl", share_calls=mode).text


def is_changed_by_sharing(source, **options):
    always = umber.compile(source, share_calls="always", **options)
    return always.code != umber.compile(source, share_calls="never", **options).code


@pytest.fixture(scope="module")
def never(microsoft, vkd3d):
    return Dxil(microsoft, vkd3d, share_calls="never")


@pytest.fixture(scope="module")
def sharing_routes(microsoft, vkd3d, never):
    """Shared as DXIL, and shared as WGSL that is then inlined."""
    return [Dxil(microsoft, vkd3d, share_calls="always"), Wgsl(never, share_calls="always")]


def assert_same_bits(job, reference, routes):
    expected = reference.run(job)
    for route in routes:
        assert route.run(job) == expected, type(route).__name__
    return expected


# ---- Sizes ---------------------------------------------------------------------------------------


def test_luma_shaders_are_small_and_valid(microsoft):
    def check(entry):
        code = umber.compile(entry.source).code
        microsoft.validate(code)
        name = entry.file.removeprefix("luma/").removesuffix(".wgsl")
        assert len(code) <= SIZE_BOUNDS.get(name, SIZE_BOUND)

    sweep(corpora.entry_points("luma"), check).assert_none()


@pytest.mark.parametrize("shape", towers.SHAPES)
def test_towers_are_small_and_valid(shape, microsoft):
    code = umber.compile(towers.tower_of_size(shape, len(luma("projection-integer")))).code
    assert len(code) <= SIZE_BOUND
    microsoft.validate(code)


def test_auto_leaves_real_shaders_alone():
    def check(entry):
        options = {"entry": entry.entry, "override": entry.overrides}
        inlined = umber.compile(entry.source, share_calls="never", **options)
        assert umber.compile(entry.source, **options).code == inlined.code

    sweep(corpora.entry_points("real"), check).assert_none()


@pytest.mark.parametrize("target", ["dxil", "hlsl", "wgsl"])
def test_auto_leaves_calls_that_merge_when_inlined(target):
    """They look costly in the call graph, and a loop would run every one of them."""
    steps = " ".join(f"x = (x ^ (x >> 5)) * {2 * i + 3}u;" for i in range(200))

    def source(argument):
        return f"""@group(0) @binding(0) var<storage, read_write> word: u32;
        fn heavy(a: u32) -> u32 {{ var x = a; {steps} return x; }}
        @compute @workgroup_size(1) fn main() {{
            let a = word; word = {" + ".join(f"heavy({argument(i)})" for i in range(60))};
        }}"""

    def is_shared(text):
        auto = umber.compile(text, target=target, share_calls="auto")
        return auto.code != umber.compile(text, target=target, share_calls="never").code

    assert is_shared(source(lambda i: f"a + {i}"))
    assert not is_shared(source(lambda i: "a"))


@pytest.mark.conformance
def test_rewritten_luma_shaders_are_small_through_a_browsers_compilers(naga, microsoft):
    def check(entry):
        hlsl = naga.translate(rewritten(entry.source), "hlsl", "main").code.decode()
        compiled = microsoft.dxc(hlsl, "main", "cs_6_5")
        print(f"{entry.file}: {len(compiled.code)} bytes in {compiled.seconds:.2f} s")
        assert len(compiled.code) <= 160_000

    sweep(corpora.entry_points("luma"), check).assert_none("luma as shared WGSL, by naga and DXC")


# ---- Results -------------------------------------------------------------------------------------


@pytest.mark.parametrize("name", ["projection-integer", "projection-classic"])
def test_projection_is_within_a_millimetre(name, dxil):
    projection = double_single.Projection(corpora.path("luma/projection-io.json"))
    assert projection.worst_error(dxil.run(projection.job(luma(name)))) < 0.001


@pytest.mark.parametrize("name", ["projection-integer", slow("projection-classic")])
def test_dawn_runs_the_rewritten_projection(name, dawn):
    projection = double_single.Projection(corpora.path("luma/projection-io.json"))
    job = projection.job(rewritten(luma(name)))
    used = [b for b in job.bindings if b.binding != 100 or name == "projection-classic"]
    assert projection.worst_error(dawn.run(Dispatch(job.shader, used))) < 0.001


def call_graph_job(seed):
    results = Buffer(4 * call_graphs.INVOCATIONS * call_graphs.WORDS)
    settings = Buffer(struct.pack("4I", 1, 2, 3, 4))
    bindings = [Binding(0, 0, "write", results), Binding(0, 1, "uniform", settings)]
    return Dispatch(Shader(call_graphs.program(seed, barriers=seed % 2 == 1)), bindings)


@pytest.mark.parametrize("count", [3, slow(60)])
def test_random_call_graphs_give_the_same_bits(count, never, sharing_routes):
    failures = sweep(
        range(count), lambda n: assert_same_bits(call_graph_job(n), never, sharing_routes)
    )
    failures.assert_none("random call graphs, shared and inlined" if count > 3 else "")


@pytest.mark.parametrize("count", [1, slow(20)])
def test_random_call_graphs_agree_with_dawn(count, dawn, microsoft):
    """On vkd3d, some subgroups go wrong at a barrier after loops that DXC has merged."""
    hlsl = Hlsl(microsoft, Interpreter(microsoft), share_calls="always")
    routes = [Wgsl(dawn, share_calls="always"), hlsl]
    sweep(range(count), lambda n: assert_same_bits(call_graph_job(n), dawn, routes)).assert_none()


@pytest.mark.parametrize("count", [60, slow(1000)])
def test_shared_call_graphs_are_valid(count, microsoft, dawn):
    def check(seed):
        source = call_graph_job(seed).shader.code
        microsoft.validate(umber.compile(source, share_calls="always").code)
        assert_tint_accepts(dawn, rewritten(source, "always"))

    sweep(range(count), check).assert_none()


@pytest.mark.parametrize("shape", towers.SHAPES)
def test_towers_give_the_same_bits(shape, never, sharing_routes):
    data = Buffer(struct.pack("65I", *(i * 2654435761 % 2**32 for i in range(1, 66))))
    source = towers.tower(shape, 2 if shape == "wide" else 3)
    assert is_changed_by_sharing(source)
    assert_same_bits(
        Dispatch(Shader(source), [Binding(0, 0, "write", data)]), never, sharing_routes[:1]
    )


@pytest.mark.parametrize("count", [5, slow(None)])
def test_execution_cases_give_the_same_bits(count, never, sharing_routes):
    """Only the cases that sharing changes."""

    def is_changed(case):
        options = {"entry": case.fields["entry"], "override": case.fields["constants"]}
        return case.wgsl.count("fn ") > 1 and is_changed_by_sharing(case.wgsl, **options)

    def check(case):
        job = case.dispatch()
        case.check(job, never.run(job))
        assert_same_bits(job, never, sharing_routes)

    cases = execution.cases(count and 100 * count, without={"f16"})
    failures = sweep(corpora.sample(list(filter(is_changed, cases)), count), check)
    failures.assert_none("" if count else "execution cases that sharing changes")


def awkward_operands(rows):
    generator = random.Random(2)
    specials = [0.0, -0.0, float("inf"), -float("inf"), float("nan"), 1e-45, -3e-39, 3.4e38, 1.0]

    def number():
        if generator.random() < 0.2:
            return generator.choice(specials), generator.choice([0.0, 0.0, *specials])
        scale = 2.0 ** generator.choice([generator.randint(-8, 8), generator.randint(-149, 126)])
        return double_single.to_pair(generator.uniform(-1, 1) * scale)

    def row():
        first, second, sign = number(), number(), generator.choice([1, -1])
        if generator.random() < 0.3:  # the high words cancel, and perhaps the low ones
            second = sign * first[0], generator.choice([sign * first[1], first[1] / 3])
        return struct.pack("<4f", *first, *second)

    return b"".join(row() for _ in range(rows))


@pytest.mark.conformance
@pytest.mark.parametrize("name", double_single.OPERATIONS)
def test_luma_arithmetic_gives_the_same_bits(name, microsoft, never, sharing_routes):
    library = luma("sum-chain-1").partition("@group(0) @binding(0) var<storage, read> values")[0]
    source = library + double_single.applying([name])
    job = double_single.operations_job(source, awkward_operands(65_536), 1)
    if name == "div_fp64":  # inlined, it is 0.9 MB: too much for lavapipe
        device = Native(microsoft, workgroup_size=64)
        never = Dxil(microsoft, device, share_calls="never")
        shared = Dxil(microsoft, device, share_calls="always")
        sharing_routes = [shared, Wgsl(never, share_calls="always")]
    (results,) = assert_same_bits(job, never, sharing_routes).values()
    assert len(set(struct.iter_unpack("8s", results))) > 20_000


def test_strict_floats_keep_the_low_word(dxil, microsoft, vkd3d):
    source = double_single.CLASSIC_OPERATIONS + double_single.applying([*double_single.OPERATIONS])
    job = double_single.operations_job(source, double_single.ordinary_operands(256))
    for route in (dxil, Dxil(microsoft, vkd3d, share_calls="always")):
        assert min(double_single.correct_bits(job, route.run(job)).values()) > 44


def test_steps_of_two_sum_are_no_subtractions(microsoft):
    """vkd3d would leave their negations unmarked, which only a real driver exploits."""

    def subtractions(name):
        source = double_single.CLASSIC_OPERATIONS + double_single.applying([name])
        source += "fn minus(a: vec2f, b: vec2f) -> vec2f { return a - b; }"
        return microsoft.disassemble(umber.compile(source).code).count("fsub")

    assert subtractions("sum_fp64") == 0
    assert subtractions("minus") == 2


# ---- Uniformity ----------------------------------------------------------------------------------


@pytest.mark.parametrize("count", [25, slow(None)])
def test_tint_accepts_shared_wgsl(count, dawn):
    sources = corpora.modules("real") | corpora.modules("luma")

    def check(name):
        for mode in ("auto", "always") if name.startswith("luma") else ("always",):
            assert_tint_accepts(dawn, rewritten(sources[name], mode))

    failures = sweep(corpora.sample(list(sources), count), check)
    failures.assert_none("" if count else "shared WGSL that Tint accepts")


@pytest.mark.parametrize(
    "body",
    [
        "let a = f(u); o[i] = f(i); if a > 1 { workgroupBarrier(); }",
        "var a = 0u; o[i] = f(i); g(&a); o[i] += f(i); if a > 1 { workgroupBarrier(); }",
        "o[i] = f(i); if u > 1 { return; } o[i] += f(i); workgroupBarrier();",
        "for (var k = 0u; k < u; k++) { workgroupBarrier(); o[i] = f(i); if k == 2 { break; } "
        "o[i] += f(i); }",
        "o[i] = f(i); let a = f(u) + 1; o[i] += f(i); wait_if(a, f(i));",
        "o[i] = f(i); let k = u % 4; o[i] += f(i); o[i] += workgroupUniformLoad(&w[k]);",
    ],
)
def test_what_must_be_uniform_stays_so(body, dawn, microsoft):
    source = f"""@group(0) @binding(0) var<storage, read_write> o: array<u32>;
    @group(0) @binding(1) var<uniform> u: u32;
    var<workgroup> w: array<u32, 4>;
    fn e(x: u32) -> u32 {{ return x * x + 3; }}
    fn f(x: u32) -> u32 {{ return e(e(x)); }}
    fn g(p: ptr<function, u32>) {{ *p = f(u); }}
    fn wait_if(a: u32, b: u32) {{ if a > 1 {{ workgroupBarrier(); }} o[b % 8] = b; }}
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {{
        {body} o[i] += f(o[i]) + f(i);
    }}"""
    assert is_changed_by_sharing(source, target="wgsl")
    assert_tint_accepts(dawn, rewritten(source, "always"))
    hlsl = umber.compile(source, target="hlsl", shader_model="5.1", share_calls="always")
    microsoft.fxc(hlsl.text, "main", "cs_5_1")


def test_arms_of_a_branch_keep_their_own_subgroup_operations(never, sharing_routes):
    source = """enable subgroups; diagnostic(off, subgroup_uniformity);
    @group(0) @binding(0) var<storage, read_write> o: array<u32>;
    fn square(x: u32) -> u32 { return x * x; }
    fn total(x: u32) -> u32 { return subgroupAdd(square(x) + square(x + 1)); }
    @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {
        if i % 3 == 0 { o[i] = total(square(i)); } else { o[i] = total(i + 100) + square(i); }
    }"""
    job = Dispatch(Shader(source), [Binding(0, 0, "write", Buffer(64))])
    assert is_changed_by_sharing(source)
    assert_same_bits(job, never, sharing_routes)


def test_derivatives_keep_their_quads(never, sharing_routes):
    """A quad has one trip count, since lavapipe cuts a helper invocation's longer loop short."""
    source = """@group(0) @binding(0) var picture: texture_2d<f32>;
    @group(0) @binding(1) var nearest: sampler;
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2(i & 1, i >> 1)) * 4 - 1, 0, 1);
    }
    fn bend(x: f32) -> f32 { return x * x * 0.25; }
    fn slope(t: texture_2d<f32>, at: vec2f) -> f32 {
        var x = at.x;
        for (var k = 0.0; k < floor(at.y / 2); k += 1) { x += bend(k); }
        if at.x % 2 < 1 { x = bend(x); }
        return dpdxFine(x) + dpdyFine(x) + textureSample(t, nearest, at / 8).x;
    }
    @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) f32 {
        return slope(picture, at.xy) + slope(picture, at.yx) + bend(at.x) + bend(at.y);
    }"""
    picture = Texture("r8unorm", (8, 8, 1), bytes(range(0, 256, 4)))
    bindings = [Binding(0, 0, "sampled", picture), Binding(0, 1, "sampler", Sampler())]
    target = Target(Texture("r32float", (8, 8, 1)))
    job = Draw(Shader(source, "vertex"), Shader(source, "fragment"), [target], bindings)
    assert is_changed_by_sharing(source, entry="fragment")
    assert_same_bits(job, never, sharing_routes)


def test_too_many_parameters_for_wgsl_get_a_message():
    parameters = ", ".join(f"p{i}: u32" for i in range(255))
    callers = "".join(
        f"fn {name}({parameters}) -> u32 {{ return f(p0) + f(p254); }}" for name in "gh"
    )
    calls = " + ".join(f"{name}({'o, ' * 255})" for name in "gghh")
    source = f"""@group(0) @binding(0) var<storage, read_write> o: u32;
    fn f(x: u32) -> u32 {{ return x * x; }} {callers}
    @compute @workgroup_size(1) fn main() {{ o = {calls}; }}"""
    with pytest.raises(
        umber.Error, match="parameters, with calls shared, is over the limit of 255"
    ):
        rewritten(source, "always")


def test_run_time_values_stay_so_in_wgsl(dawn):
    """Inlined as a constant or an override, the divisor would be an error."""
    source = """@group(0) @binding(0) var<storage, read_write> o: array<u32, 2>;
    override zero = 0u;
    fn f(x: u32) -> u32 { return x * 3; }
    fn g(x: u32, divisor: u32) -> u32 { return f(x) / divisor; }
    fn h(x: u32, divisor: u32) -> u32 { return x / divisor + f(x) * 0; }
    @compute @workgroup_size(1) fn main() {
        o[0] = g(o[0] + 1, 0); o[1] = h(o[1] + 2, zero + 0);
    }"""
    output = Buffer(8)
    job = Dispatch(Shader(source), [Binding(0, 0, "write", output)])
    assert struct.unpack("2I", Wgsl(dawn, share_calls="always").run(job)[output]) == (3, 2)
