"""Subgroup and quad operations. The reference has the same driver, so the same lanes."""

from judges.jobs import Binding, Buffer, Dispatch, Shader

from .scene import Scene, probe

HEADER = "enable subgroups; diagnostic(off, subgroup_uniformity);"
ARITHMETIC = [
    "Add",
    "ExclusiveAdd",
    "InclusiveAdd",
    "Mul",
    "ExclusiveMul",
    "InclusiveMul",
    "Min",
    "Max",
]
QUAD = ["quadSwapX({})", "quadSwapY({})", "quadSwapDiagonal({})", "quadBroadcast({}, 2)"]
EXCHANGES = [
    "subgroupBroadcast({}, 3)",
    "subgroupBroadcast({}, 1u)",
    "subgroupShuffle({}, (lane * 3 + 1) % size)",
    "subgroupShuffle({}, i32(size - 1 - lane))",
    "subgroupShuffleXor({}, 3)",
    "only(lane >= 2, subgroupShuffleUp({}, 2))",
    "only(lane + 1 < size, subgroupShuffleDown({}, 1))",
]


def lanes(name, declarations, expressions, condition="true"):
    """Records vec4f expressions in 32 invocations, where a condition holds."""
    stores = "\n".join(f"results[index][{i}] = {text};" for i, text in enumerate(expressions))
    wgsl = f"""{HEADER} {declarations}
    @group(0) @binding(0) var<storage, read_write> results: array<array<vec4f, {len(expressions)}>>;
    @compute @workgroup_size(32) fn main(
        @builtin(local_invocation_index) index: u32,
        @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32,
        @builtin(subgroup_id) subgroup: u32, @builtin(num_subgroups) subgroups: u32,
    ) {{
        if {condition} {{ {stores} }}
    }}"""
    bindings = [Binding(0, 0, "write", Buffer(32 * 16 * len(expressions)))]
    return Scene(name, [Dispatch(Shader(wgsl), bindings)], labels=expressions)


def operations(scalar, is_divergent):
    """Values are small and whole, so the order of a sum or product does not matter."""
    shift = "0" if scalar == "u32" else "3"
    declarations = f"""
    fn value(i: u32) -> vec3<{scalar}> {{
        return vec3<{scalar}>(vec3(i * 5 % 3 * 3 + 1, i % 2 * 3 + 1, i * 7 % 4 + 1)) - {shift};
    }}
    fn only(is_defined: bool, value: vec3<{scalar}>) -> vec3<{scalar}> {{
        return select(vec3<{scalar}>(), value, is_defined);
    }}"""
    names = [*ARITHMETIC, "BroadcastFirst", *(["And", "Or", "Xor"] if scalar != "f32" else [])]
    forms = [f"subgroup{name}({{}})" for name in names] + ([] if is_divergent else EXCHANGES + QUAD)
    expressions = [f"vec4(vec3f({form.format('value(index)')}), 1)" for form in forms]
    expressions += [f"vec4(f32(subgroup{name}(value(index).z)))" for name in names]
    name = f"subgroups of {scalar}" + " in a branch" * is_divergent
    return lanes(name, declarations, expressions, "index % 3 != 0" if is_divergent else "true")


def votes(is_divergent):
    expressions = [
        "vec4f(vec4(lane, size, subgroup, subgroups))",
        "vec4f(subgroupBallot(index % 5 < 2))",
        "vec4f(vec4(subgroupElect(), subgroupAll(index < 20), subgroupAny(index == 10), true))",
        "vec4f(f32(count_in_loop(index)))",
    ]
    declarations = """fn count_in_loop(index: u32) -> u32 {
        var total = 0u;
        for (var i = 0u; i < index % 4; i++) { total = total * 8 + subgroupAdd(1u); }
        return total + 1000 * subgroupAdd(1u);
    }"""
    name = "subgroup votes" + " in a branch" * is_divergent
    return lanes(name, declarations, expressions, "index % 3 != 0" if is_divergent else "true")


def scenes():
    for is_divergent in (False, True):
        yield from (operations(scalar, is_divergent) for scalar in ("u32", "i32", "f32"))
        yield votes(is_divergent)
    values = ["vec4(uv, uv * uv.yx)", "vec4i(pixel.xyxy) - 2", "pixel.x * 4 + pixel.y"]
    expressions = [f"vec4f(vec4({form.format(value)}))" for form in QUAD for value in values]
    yield probe("quads of pixels", "fragment", HEADER, expressions)
