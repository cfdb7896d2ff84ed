"""Compute shaders whose results are worked out here, in Python."""

import functools
import itertools
import operator

import numpy as np

from judges.jobs import Binding, Buffer, Dispatch, Shader

from .scene import Scene, program, words

MAIN = "@compute @workgroup_size(1) fn main()"
INT_MIN, INT_MAX = -(2**31), 2**31 - 1


def loops_with_every_exit():
    wgsl = """
    fn walk(start: i32) -> i32 {
        var n = start;
        var steps = 0;
        loop {
            if n == 1 { break; }
            for (var d = 7; d < 12; d += 4) {
                if n % d != 0 { continue; }
                if steps > 9 { return -steps * d; }
                n += 1;
                break;
            }
            switch n % 4 {
                case 0, 2: { n /= 2; continue; }
                case 1: { if n > 50 { n -= 1; break; } n = n * 3 + 1; }
                default: { n += 1; }
            }
            steps += 2;
            continuing { steps++; break if steps > 40; }
        }
        return steps * 1000 + n;
    }
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
        output[i] = walk(input[i]);
    }"""

    def walk(n):
        steps = 0
        while n != 1 and steps <= 40:
            if divisor := next((d for d in (7, 11) if n % d == 0), None):
                if steps > 9:
                    return -steps * divisor
                n += 1
            steps += 1 if n % 2 == 0 else 3
            n = n // 2 if n % 2 == 0 else n + 1 if n % 4 == 3 else n - 1 if n > 50 else n * 3 + 1
        return steps * 1000 + n

    starts = range(1, 64 * 13, 13)
    return program("loops with every exit", wgsl, [*map(walk, starts)], starts)


def values_that_trade_places():
    wgsl = f"""{MAIN} {{
        var a = input[0]; var b = input[1]; var c = input[2];
        var last = 0;
        for (var i = 0; i < input[3]; i++) {{
            last = a; a = b; b = c; c = last;
            if a == 9 {{ c++; }}
        }}
        put(a); put(b); put(c); put(last);
    }}"""
    a, b, c, last = 5, 9, 2, 0
    for _ in range(7):
        last, a, b, c = a, b, c, a + (b == 9)
    return program("values that trade places in a loop", wgsl, [a, b, c, last], [5, 9, 2, 7])


def order_of_evaluation():
    wgsl = f"""
    var<private> x = 1;
    fn step(label: i32, result: bool) -> bool {{ put(label); return result; }}
    fn bump() -> i32 {{ x *= 2; return x; }}
    {MAIN} {{
        let yes = input[0] == 0;
        put(i32(step(1, yes) || step(2, yes)));
        put(i32(step(3, !yes) && step(4, yes)));
        put(i32((step(5, yes) && step(6, !yes)) || step(7, yes)));
        put(i32(step(8, !yes) & step(9, yes)));
        put(x + bump() * 10 + x * 100);
        var cells = array(0, 0, 0, 0, 0, 0);
        cells[bump()] += bump();
        put(cells[4]);
        x += bump();
        put(x);
    }}"""
    return program("order of evaluation", wgsl, [1, 1, 3, 0, 5, 6, 7, 1, 8, 9, 0, 221, 8, 24])


def memory_layout():
    declarations = """
    struct Inner { a: vec3f, b: i32, c: mat2x2f }
    struct Outer {
        head: u32, @align(32) inner: array<Inner, 2>, @size(20) wide: vec2u,
        matrix: mat2x3f, columns: mat3x2f, tail: array<vec3i, 2>,
    }"""
    inner = [32, 36, 40, 44, 48, 52, 56, 60]
    offsets = [0, *inner, *(offset + 32 for offset in inner), 96, 100]
    offsets += [128, 132, 136, 144, 148, 152, *range(160, 184, 4), 192, 196, 200, 208, 212, 216]
    source = np.arange(1, 57, dtype="f4").view("i4")
    expected = words([source[i] if i * 4 in offsets else -1 for i in range(56)])
    for space, kind in (("uniform", "uniform"), ("storage", "read")):
        wgsl = f"""{declarations}
        @group(0) @binding(0) var<{space}> source: Outer;
        @group(0) @binding(1) var<storage, read_write> copy: Outer;
        var<workgroup> between: Outer;
        {MAIN} {{ between = source; var local = between; copy = local; }}"""
        copy = Buffer(b"\xff" * 224)
        bindings = [Binding(0, 0, kind, Buffer(words(source))), Binding(0, 1, "write", copy)]
        dispatch = Dispatch(Shader(wgsl), bindings)
        yield Scene(
            f"layout and padding from {space}", [dispatch], {copy: expected}, buffer_type="i4"
        )


def array_lengths():
    wgsl = f"""
    struct Items {{ count: u32, items: array<vec3f> }}
    @group(1) @binding(0) var<storage> list: Items;
    fn length_of(items: ptr<storage, array<vec3f>>) -> u32 {{ return arrayLength(items); }}
    {MAIN} {{ put(i32(arrayLength(&input))); put(i32(length_of(&list.items))); }}"""
    bindings = [Binding(1, 0, "read", Buffer(1024), (256, 16 + 5 * 16 + 12))]
    return program("array lengths", wgsl, [3, 5], [0, 0, 0], bindings)


def atomics():
    values = [int(value) for value in np.random.default_rng(5).integers(-999, 999, 64)]
    names = ["Add", "Sub", "Min", "Max", "And", "Or", "Xor"]
    folds = [operator.add, operator.sub, min, max, operator.and_, operator.or_, operator.xor]
    expected = [functools.reduce(fold, values, 77) for fold in folds]
    expected += [min(v % 2**32 for v in [77, *values]), max(v % 2**32 for v in values)]
    expected += [77 + sum(values), 1, 77 + sum(values)]
    calls = "".join(f"atomic{name}(&cells.signed[{i}], value);" for i, name in enumerate(names))
    for space in ("workgroup", "storage"):
        place = (
            "var<workgroup>"
            if space == "workgroup"
            else "@group(1) @binding(0) var<storage, read_write>"
        )
        wgsl = f"""
        struct Cells {{ signed: array<atomic<i32>, 11>, unsigned: array<atomic<u32>, 2> }}
        {place} cells: Cells;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {{
            if i < 9 {{ atomicStore(&cells.signed[i], 77); }}
            if i < 2 {{ atomicStore(&cells.unsigned[i], 77); }}
            {space}Barrier();
            let value = input[i];
            {calls}
            atomicMin(&cells.unsigned[0], u32(value));
            atomicMax(&cells.unsigned[1], u32(value));
            atomicAdd(&cells.signed[9], atomicExchange(&cells.signed[7], value));
            if atomicAdd(&cells.signed[10], 2) == 40 {{ output[10] = 1; }}
            var seen = 0;
            loop {{
                let result = atomicCompareExchangeWeak(&cells.signed[8], seen, seen + value);
                if result.exchanged {{ break; }}
                seen = result.old_value;
            }}
            {space}Barrier();
            if i < 7 {{ output[i] = atomicLoad(&cells.signed[i]); }}
            if i < 2 {{ output[7 + i] = i32(atomicLoad(&cells.unsigned[i])); }}
            if i == 0 {{
                output[9] = atomicLoad(&cells.signed[7]) + atomicLoad(&cells.signed[9]);
                output[11] = atomicLoad(&cells.signed[8]);
            }}
        }}"""
        bindings = [Binding(1, 0, "write", Buffer(52))] * (space == "storage")
        yield program(f"atomics in {space}", wgsl, expected, values, bindings)


def prefix_sums():
    wgsl = """
    var<workgroup> sums: array<i32, 64>;
    var<workgroup> width: u32;
    @compute @workgroup_size(8, 4, 2) fn main(
        @builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u,
    ) {
        sums[i] += input[group.x * 64 + i];
        if i == 37 { width = 64; }
        let limit = workgroupUniformLoad(&width);
        for (var step = 1u; step < limit; step *= 2) {
            var before = 0;
            if i >= step { before = sums[i - step]; }
            workgroupBarrier();
            sums[i] += before;
            workgroupBarrier();
        }
        output[group.x * 64 + i] = sums[i];
    }"""
    values = np.random.default_rng(6).integers(-99, 99, (5, 64))
    expected = values.cumsum(axis=1).ravel()
    return program("prefix sums with barriers", wgsl, expected, values, groups=(5, 1, 1))


def invocation_ids():
    wgsl = """
    struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u }
    fn digits(v: vec3u) -> i32 { return i32(dot(v, vec3(1, 10, 100))); }
    @compute @workgroup_size(3, 1, 2) fn main(
        ids: Ids, @builtin(global_invocation_id) global: vec3u,
        @builtin(local_invocation_id) local: vec3u, @builtin(local_invocation_index) index: u32,
    ) {
        cursor = dot(global, vec3(1, 6, 18)) * 4;
        put(digits(ids.group)); put(digits(ids.groups)); put(digits(local)); put(i32(index));
    }"""
    rows = [
        [x // 3 + y * 10 + z // 2 * 100, 432, x % 3 + z % 2 * 100, x % 3 + z % 2 * 3]
        for z, y, x in itertools.product(range(8), range(3), range(6))
    ]
    return program("invocation ids", wgsl, np.ravel(rows), groups=(2, 3, 4))


def pointers():
    wgsl = f"""
    struct Pair {{ key: i32, values: array<vec2i, 3> }}
    var<private> pairs: array<Pair, 2>;
    var<workgroup> cells: array<i32, 4>;
    fn swap(a: ptr<function, i32>, b: ptr<private, i32>) {{ let old = *a; *a = *b; *b = old; }}
    fn scale(v: ptr<private, vec2i>, by: i32) {{ *v *= by; v.y++; }}
    fn fill(p: ptr<private, Pair>, at: i32) {{
        p.values[at] = vec2(3, 4);
        scale(&p.values[at], p.key);
    }}
    fn add(to: ptr<storage, i32, read_write>, cell: ptr<workgroup, i32>) {{
        *cell += 5;
        *to += *cell;
    }}
    {MAIN} {{
        var index = input[0];
        let chosen = &pairs[index];
        index = 0;  // The pointer keeps the index that it was made with.
        var keys = array(6, 7);
        swap(&keys[input[0]], &chosen.key);
        fill(chosen, input[1]);
        put(keys[1]); put(pairs[1].key); put(pairs[1].values[2].x); put(pairs[1].values[2].y);
        put(pairs[0].values[2].y);
        add(&output[input[0]], &cells[3]);
        add(&output[input[1]], &cells[input[1] + 1]);
    }}"""
    return program("pointers", wgsl, [0, 12, 31, 29, 0], [1, 2])


def overrides():
    wgsl = """
    override width: u32;
    @id(7) override scale = 1.5;
    override shift: i32 = -4;
    override is_on: bool = false;
    override derived = i32(f32(width) * scale) + shift;
    var<workgroup> cells: array<i32, width * 2>;
    var<private> start = derived + 1;
    @compute @workgroup_size(width) fn main(@builtin(local_invocation_index) i: u32) {
        cells[i + width] = i32(i) * select(1, derived, is_on);
        workgroupBarrier();
        output[i] = cells[2 * width - 1 - i] + start;
    }"""
    given = {"width": 4, "7": 2.5, "is_on": 1}
    yield program("overrides given", wgsl, [25, 19, 13, 7], overrides=given)
    yield program("overrides by default", wgsl, [1, 0], overrides={"width": 2})


def defined_arithmetic():
    wgsl = f"""{MAIN} {{
        let zero = input[0]; let least = input[1]; let minus_one = input[2];
        let big = f32(input[3]);
        put(7 / zero); put(7 % zero); put(least / minus_one); put(least % minus_one);
        put(i32(7u / u32(zero))); put(i32(7u % u32(zero))); put(-7 % (minus_one * 4));
        put(1 << u32(zero + 33)); put(least >> u32(zero + 63)); put(-least); put(abs(least));
        put(i32(big * big)); put(i32(-big * big)); put(i32(u32(-big))); put(i32(u32(big * big)));
    }}"""
    expected = [7, 0, INT_MIN, 0, 7, 0, -3, 2, -1, INT_MIN, INT_MIN]
    expected += [2147483520, INT_MIN, 0, 4294967040]
    return program("defined arithmetic", wgsl, expected, [0, INT_MIN, -1, INT_MAX])


def indices_out_of_range():
    wgsl = f"""
    struct Guarded {{ before: i32, cells: array<i32, 3>, after: i32 }}
    var<workgroup> common_cells: Guarded;
    var<private> own: Guarded;
    {MAIN} {{
        var local: Guarded;
        for (var i = 0; i < 4; i++) {{
            local.cells[input[i]] = 1; own.cells[input[i]] = 1; common_cells.cells[input[i]] = 1;
        }}
        put(local.before + own.before + common_cells.before);
        put(local.after + own.after + common_cells.after);
    }}"""
    return program("indices out of range", wgsl, [0, 0], [-1, 3, INT_MAX, INT_MIN])


def inverted_selector():
    wgsl = f"""{MAIN} {{
        switch ~input[0] {{ case -6 {{ put(1); }} case 0 {{ put(2); }} default {{ put(3); }} }}
    }}"""
    return program("an inverted selector", wgsl, [1], [5])


def variable_of_each_turn():
    wgsl = f"""{MAIN} {{
        var turns = 0;
        loop {{
            var fresh: i32;
            fresh += input[0];
            continuing {{ put(fresh); turns++; break if turns == 2; }}
        }}
    }}"""
    return program("a variable is zero on each turn", wgsl, [5, 5], [5])


def scenes():
    yield from (loops_with_every_exit(), values_that_trade_places(), order_of_evaluation())
    yield from (array_lengths(), prefix_sums(), invocation_ids(), pointers())
    yield from (defined_arithmetic(), indices_out_of_range(), inverted_selector())
    yield variable_of_each_turn()
    yield from (*memory_layout(), *atomics(), *overrides())
