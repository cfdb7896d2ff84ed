"""The kinds of shader that users of other compilers have seen miscompiled or refused on D3D."""

import itertools

import numpy as np

from judges.jobs import Binding, Buffer, Sampler, Texture

from .programs import MAIN
from .scene import Scene, draw, probe, program
from .textures import noise

MATRICES = list(itertools.product((2, 3, 4), repeat=2))  # columns and rows
WRITABLE_SPACES = {
    "function": ("", "var cell: {};"),
    "private": ("var<private> cell: {};", ""),
    "workgroup": ("var<workgroup> cell: {};", ""),
    "storage": ("@group(1) @binding(0) var<storage, read_write> cell: {};", ""),
}


def column_stride(rows):
    """In words."""
    return 2 if rows == 2 else 4


def fragment_position_w():
    """The fourth component is 1 / w, interpolated linearly, however the position is received."""
    vertex = """@vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0.5, 1) * array(2.0, 8, 4)[i];
    }"""
    forms = {"a parameter": "@builtin(position) at: vec4f", "a member": "in: Inputs"}
    y, x = np.mgrid[0:4, 0:4] + 0.5
    reciprocal = 1 / 2 + x / 8 * (1 / 8 - 1 / 2) + (4 - y) / 8 * (1 / 4 - 1 / 2)
    for name, parameter in forms.items():
        wgsl = f"""{vertex}
        struct Inputs {{ @builtin(front_facing) front: bool, @builtin(position) at: vec4f }}
        @fragment fn fragment({parameter}) -> @location(0) vec4f {{
            return {"at" if name == "a parameter" else "in.at"};
        }}"""
        color = Texture("rgba32float", (4, 4, 1))
        expected = np.dstack([x, y, np.full((4, 4), 0.5), reciprocal])
        yield Scene(f"position.w as {name}", [draw(wgsl, [color])], {color: expected}, 1e-6)


def immediates():
    """Immediates of any type lie at WGSL's offsets, not at a constant buffer's."""
    data = np.arange(16, dtype="f4").tobytes()

    def reading(type, body, expected, declarations=""):
        wgsl = f"{declarations} var<immediate> given: {type}; {MAIN} {{ {body} }}"
        return program(f"immediate {type}", wgsl, expected, immediates=data)

    for columns, rows in MATRICES:
        body = f"""for (var i = input[0]; i < {columns * rows}; i++) {{
            put(i32(given[i / {rows}][i % {rows}]));
        }}"""
        expected = [c * column_stride(rows) + r for c in range(columns) for r in range(rows)]
        yield reading(f"mat{columns}x{rows}f", body, expected)
    yield reading("f32", "put(i32(given + 3));", [3])
    yield reading("vec3f", "put(i32(given.z)); put(i32(given[input[0] + 1]));", [2, 1])
    nested = """struct Small { a: f32 }
    struct Mixed { a: Small, b: Small, m: mat2x2f, c: f32, v: vec3f, d: f32, e: vec2f }"""
    members = ["a.a", "b.a", "m[0].x", "m[1].y", "c", "v.x", "d", "e.y"]
    body = "let copy = given;" + "".join(f"put(i32(copy.{member}));" for member in members)
    yield reading("Mixed", body, [0, 1, 2, 5, 6, 8, 11, 13], nested)


def tight_uniform_arrays():
    wgsl = f"""
    struct Tight {{ scalars: array<i32, 6>, pairs: array<vec2i, 3>, grid: array<array<i32, 2>, 2> }}
    @group(1) @binding(0) var<uniform> tight: Tight;
    {MAIN} {{
        for (var i = input[0]; i < 6; i++) {{ put(tight.scalars[i]); }}
        for (var i = input[0]; i < 6; i++) {{ put(tight.pairs[i / 2][i % 2]); }}
        for (var i = input[0]; i < 4; i++) {{ put(tight.grid[i / 2][i % 2]); }}
    }}"""
    bindings = [Binding(1, 0, "uniform", Buffer(np.arange(16, dtype="i4")))]
    return program("arrays with small strides in a uniform", wgsl, range(16), bindings=bindings)


def cases_with_several_selectors():
    wgsl = f"""{MAIN} {{
        for (var i = input[0] - 2; i < 8; i++) {{
            var result = 0;
            switch i {{
                case 1, 2, -2: {{ result = 10; }}
                case 3, default, 7: {{ result = 20; if i == 7 {{ break; }} result++; }}
                case 4, 5: {{ if i == 5 {{ continue; }} result = 30; }}
                case 0, 6: {{}}
            }}
            switch u32(i) {{ case 4u, 0xffffffffu, default: {{ result += 100; }} }}
            put(result);
        }}
    }}"""
    return program(
        "cases with several selectors", wgsl, [110, 121, 100, 110, 110, 121, 130, 100, 120]
    )


def cases_with_runs_of_selectors():
    arms = [[*range(-5, 200), 300], [201, 203, *range(210, 218), *range(220, 227)], [200, 202]]
    cases = "".join(
        f"case {str(arm)[1:-1]} {{ result = {number}; }}" for number, arm in enumerate(arms)
    )
    wgsl = f"""@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
        var result = 9;
        switch input[id.x] {{ {cases} default {{}} }}
        output[id.x] = result;
    }}"""
    values = [-6, -5, 0, 150, *range(198, 229), 299, 300]
    expected = [next((n for n, arm in enumerate(arms) if value in arm), 9) for value in values]
    return program(
        "cases with runs of selectors", wgsl, expected, values, groups=(len(values), 1, 1)
    )


def indexed_constants():
    wgsl = f"""
    const vector = vec4(3, 5, 7, 9);
    const vectors = array(vec3(1, 2, 3), vec3(4, 5, 6));
    const matrix = mat2x3f(11, 12, 13, 14, 15, 16);
    struct Row {{ flags: vec3<bool>, weights: array<vec2f, 3> }}
    const weights = array(vec2(1, 2), vec2(3, 4), vec2(5, 6));
    const rows = array(Row(), Row(vec3(true, false, true), weights));
    @group(1) @binding(0) var<uniform> given: array<vec4i, 2>;
    {MAIN} {{
        for (var i = input[0]; i < 6; i++) {{
            put(vector[i % 4]); put(vectors[i / 3][i % 3]); put(i32(matrix[i / 3][i % 3]));
            put(i32(rows[i % 2].flags[i % 3])); put(i32(rows[1].weights[i / 2][i % 2]));
            put(given[i / 4][i % 4]);
        }}
    }}"""
    rows = [[3 + i % 4 * 2, i + 1, i + 11, i % 2 and i % 3 != 1, i + 1, -i] for i in range(6)]
    bindings = [Binding(1, 0, "uniform", Buffer(-np.arange(8, dtype="i4")))]
    return program("constants indexed at run time", wgsl, np.ravel(rows), bindings=bindings)


def stores_at_run_time_indices():
    """Into vectors, matrix columns and matrix elements, alone and nested, in loops."""
    members = "".join(f"m{c}{r}: mat{c}x{r}f," for c, r in MATRICES)
    types = f"struct Cell {{ v: vec4i, nested: array<array<vec3u, 2>, 2>, {members} }}"
    body = """
    for (var i = input[0]; i < 4; i++) { cell.v[3 - i] = i; cell.nested[i / 2][i % 2][i % 3] += 8; }
    put(dot(cell.v, vec4(1000, 100, 10, 1)));
    let sum = cell.nested[0][1] + cell.nested[1][0] * 2 + cell.nested[1][1] * 4;
    put(i32(dot(sum, vec3(1, 10, 100))));"""
    expected = [3210, 32 + 80 + 1600]
    for columns, rows in MATRICES:
        matrix = f"cell.m{columns}{rows}"
        body += f"""
        for (var i = input[0]; i < {columns}; i++) {{
            {matrix}[i] = vec{rows}f(f32(i));
            {matrix}[i][i % {rows}] += 10;
        }}"""
        body += "".join(
            f"put(i32({matrix}[{c}][{r}]));" for c in range(columns) for r in range(rows)
        )
        expected += [c + 10 * (r == c % rows) for c in range(columns) for r in range(rows)]
    for space, (outside, inside) in WRITABLE_SPACES.items():
        wgsl = f"{types} {outside.format('Cell')} {MAIN} {{ {inside.format('Cell')} {body} }}"
        bindings = [Binding(1, 0, "write", Buffer(512))] * (space == "storage")
        yield program(f"stores at run-time indices in {space}", wgsl, expected, bindings=bindings)


def sampling_in_loops():
    declarations = """diagnostic(off, derivative_uniformity);
    @group(0) @binding(1) var volume: texture_3d<f32>;
    @group(0) @binding(2) var linear: sampler;
    fn march(uv: vec2f) -> vec4f {
        var color = vec4f();
        for (var t = 0.03; t < 1 + uv.x; t += 0.11) {
            color += (1 - color.a) * 0.3 * textureSampleLevel(volume, linear, vec3(uv, t), 0);
            if color.a > 0.6 { break; }
        }
        return color;
    }
    fn blur(uv: vec2f) -> vec4f {
        var color = vec4f();
        for (var i = 0u; i < textureDimensions(volume).x * 20; i++) {
            color += textureSample(volume, linear, vec3(uv, f32(i) / 320)) / 320;
        }
        return color;
    }"""
    bindings = [
        Binding(0, 1, "sampled", noise("rgba8unorm", "3d", levels=3)),
        Binding(0, 2, "sampler", Sampler(linear=True)),
    ]
    return probe("sampling in loops", "fragment", declarations, ["march(uv)", "blur(uv)"], bindings)


def barriers_in_control_flow():
    wgsl = """
    var<workgroup> cells: array<i32, 16>;
    var<workgroup> is_done: bool;
    fn rotate(i: u32, by: u32) {
        if by == 0 { return; }
        let next = cells[(i + by) % 16];
        workgroupBarrier();
        cells[i] = next + i32(by);
        workgroupBarrier();
    }
    @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {
        cells[i] = i32(i * i);
        for (var round = 0u; !workgroupUniformLoad(&is_done); round++) {
            switch input[round] {
                case 0: { continue; }
                case 1, 2: { rotate(i, round % 3); }
                default: {
                    loop { rotate(i, 5); continuing { storageBarrier(); break if round > 0; } }
                }
            }
            if i == 3 && round == 6 { is_done = true; }
        }
        output[i] = cells[i];
    }"""
    plan, cells = [1, 2, 0, 9, 1, 2, 9], np.arange(16) ** 2
    for round, step in enumerate(plan):
        by = 5 if step == 9 else round % 3 * bool(step)
        cells = np.roll(cells, -by) + by
    return program("barriers in control flow", wgsl, cells, plan)


def fused_multiply_add():
    calls = "".join(
        f"put(i32(dot(fma(vec{n}(x), vec{n}(3), vec{n}(-x)), vec{n}(1))));" for n in (2, 3, 4)
    )
    wgsl = f"{MAIN} {{ let x = f32(input[0]); put(i32(fma(x, x, 1))); {calls} }}"
    return program("fma", wgsl, [26, 20, 30, 40], [5])


def functions_returning_every_type():
    values = {  # a type, a value of it from `n`, and how to get `n` back
        "bool": ("n == 6", "6 * i32({})"),
        "vec3u": ("vec3(0, 1, u32(n))", "i32({}.z)"),
        "mat3x2f": ("mat3x2f(0, 0, 0, 0, 0, f32(n))", "i32({}[2].y)"),
        "array<i32, 3>": ("array(0, n, 1)", "{}[input[1]]"),
        "array<array<vec2i, 2>, 2>": (
            "array(array<vec2i, 2>(), array(vec2(0, n), vec2(1)))",
            "{}[1][0].y",
        ),
        "Holder": ("Holder(true, array(1, n))", "{}.items[input[1]]"),
        "array<Holder, 2>": (
            "array(Holder(), Holder(false, array(n, 2)))",
            "{}[input[1]].items[0]",
        ),
    }
    wgsl, body = "struct Holder { flag: bool, items: array<i32, 2> }", ""
    for i, (type, (value, reading)) in enumerate(values.items()):
        wgsl += f"""
        fn make{i}(n: i32) -> {type} {{ if n < 0 {{ return {type}(); }} return {value}; }}
        fn relay{i}(value: {type}) -> {type} {{ return value; }}"""
        body += f"put({reading.format(f'relay{i}(make{i}(input[0]))')});"
        body += f"put({reading.format(f'make{i}(-input[0])')});"
    return program(
        "functions returning every type", f"{wgsl} {MAIN} {{ {body} }}", [6, 0] * 7, [6, 1]
    )


def stages_with_members_in_other_orders():
    members = [
        "@location(0) a: f32",
        "@location(1) b: vec2f",
        "@location(5) @interpolate(flat) c: u32",
    ]
    position = "@builtin(position) position: vec4f"
    inputs = {
        "reversed": ([position, *members[::-1]], "vec4(a, b, f32(c))", [1, 2, 3, 4]),
        "with a gap": ([members[2], members[0]], "vec4(a, 0, 0, f32(c))", [1, 0, 0, 4]),
        "the last alone": ([members[2], position], "vec4(f32(c), position.zww)", [4, 0.5, 1, 1]),
        "position alone": ([position], "position.zwzw", [0.5, 1, 0.5, 1]),
    }
    for name, (parameters, value, expected) in inputs.items():
        wgsl = f"""
        struct Outputs {{ {members[1]}, {position}, {members[2]}, {members[0]} }}
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> Outputs {{
            return Outputs(vec2(2, 3), vec4(vec2f(vec2(i & 1, i >> 1)) * 4 - 1, 0.5, 1), 4, 1);
        }}
        @fragment
        fn fragment({", ".join(parameters)}) -> @location(0) vec4f {{ return {value}; }}"""
        color = Texture("rgba32float", (2, 2, 1))
        yield Scene(f"stage inputs {name}", [draw(wgsl, [color])], {color: expected * 4}, 1e-6)


def bitcasts_of_literals():
    casts = {
        "bitcast<i32>(1.5f)": 0x3FC00000,
        "bitcast<i32>(-2.0f)": 0xC0000000,
        "bitcast<i32>(0xfffffffeu)": -2,
        "i32(bitcast<u32>(3000000000))": 3000000000,
        "i32(bitcast<f32>(0x41200000))": 10,
        "bitcast<vec3i>(vec3(2.0f)).z": 0x40000000,
        "i32(bitcast<vec4f>(vec4(0x40400000u))[input[0]])": 3,
        "bitcast<vec2i>(vec2(4.0f, f32(input[0]))).x": 0x40800000,
        "bitcast<i32>(bitcast<f32>(one))": 0x3F800000,
    }
    body = "let one = 0x3f800000u;" + "".join(f"put({cast});" for cast in casts)
    return program("bitcasts of literals", f"{MAIN} {{ {body} }}", list(casts.values()))


def scenes():
    yield from (*fragment_position_w(), *immediates(), tight_uniform_arrays())
    yield from (cases_with_several_selectors(), indexed_constants(), *stores_at_run_time_indices())
    yield from (sampling_in_loops(), barriers_in_control_flow(), fused_multiply_add())
    yield from (functions_returning_every_type(), *stages_with_members_in_other_orders())
    yield from (bitcasts_of_literals(), cases_with_runs_of_selectors())
