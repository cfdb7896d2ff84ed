"""What SPIR-V and GLSL cannot say directly: odd layouts, views, and awkward control flow."""

import numpy as np

from judges.jobs import Binding, Buffer, Texture

from .scene import Scene, draw, program, words


def atomics_at_odd_offsets():
    """No GLSL struct has these offsets, so there the signed atomics work on unsigned words."""
    wgsl = """
    struct Cells { @size(12) low: atomic<i32>, @size(20) high: atomic<i32>, swapped: atomic<i32> }
    @group(0) @binding(2) var<storage, read_write> cells: Cells;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
        atomicMin(&cells.low, input[i]);
        atomicMax(&cells.high, input[i]);
        storageBarrier();
        if i > 0 { return; }
        put(atomicMax(&cells.low, -100));
        put(atomicLoad(&cells.high));
        put(atomicSub(&cells.swapped, 9));
        let missed = atomicCompareExchangeWeak(&cells.swapped, 1, 2);
        put(missed.old_value);
        put(i32(missed.exchanged));
    }"""
    cells = Buffer(words([3, 1, 1, -50, 1, 1, 1, 1, 4]))
    inputs = [5, -7, 2, -30, 11, 0, -1, 6]
    bound = [Binding(0, 2, "write", cells)]
    scene = program("atomics at odd offsets", wgsl, [-30, 11, 4, -5, 0], inputs, bound)
    scene.expected[cells] = words([-30, 1, 1, 11, 1, 1, 1, 1, -5])
    return scene


def long_padded_arrays():
    """Whole arrays are copied by loops, from a layout that std140 lacks, around the padding."""
    wgsl = """
    struct Item { pair: mat2x2f, triple: vec3f }
    @group(0) @binding(2) var<uniform> source: array<Item, 40>;
    @group(0) @binding(3) var<storage, read_write> copy: array<Item, 40>;
    @compute @workgroup_size(1) fn main() {
        let items = source;
        copy = items;
        put(i32(items[input[0]].pair[input[1]][input[1]]));
    }"""
    values = np.arange(320, dtype="f4").reshape(40, 8)
    copy = Buffer(np.full(320, -1, "f4"))
    bound = [Binding(0, 2, "uniform", Buffer(values)), Binding(0, 3, "write", copy)]
    scene = program("long padded arrays", wgsl, [37 * 8 + 3], [37, 1], bound)
    scene.expected[copy] = np.where(np.arange(8) < 7, values, np.float32(-1)).view("i4")
    return scene


def views():
    wgsl = """
    struct Tail { head: i32, rest: array<vec2i> }
    @group(0) @binding(2) var<uniform> table: buffer<64>;
    @group(0) @binding(3) var<storage, read_write> bytes: buffer;
    var<workgroup> shared_bytes: buffer<32>;
    @compute @workgroup_size(1) fn main() {
        let offset = u32(input[0]);
        put(bufferView<vec2i>(&table, offset).y);
        put(bufferView<vec4i>(&table, offset + 8).w);
        put(i32(bufferLength(&bytes)));
        let tail = bufferView<Tail>(&bytes, offset);
        put(i32(arrayLength(&tail.rest)));
        tail.rest[1] = vec2(-1, -2);
        *bufferView<vec2i>(&shared_bytes, 8) = vec2(tail.head, 77);
        let row = *bufferView<vec4i>(&shared_bytes, 0);
        put(row.x + row.y);
        put(row.z + row.w);
    }"""
    data = Buffer(words(range(16)))
    bound = [Binding(0, 2, "uniform", Buffer(words(range(100, 116)))), Binding(0, 3, "write", data)]
    scene = program("views of untyped buffers", wgsl, [107, 111, 64, 4, 0, 83], [24], bound)
    scene.expected[data] = words([*range(10), -1, -2, *range(12, 16)])
    return scene


def loops_that_never_turn():
    wgsl = """
    fn first(x: i32) -> i32 { loop { if x > 0 { return 1; } else { return 2; } } }
    fn second(x: i32) -> i32 {
        var n = 0;
        loop {
            n++;
            continuing {
                loop { n += x; break; }
                switch n { case 4 { n += 10; } default {} }
                break if n > 3;
            }
        }
        return n;
    }
    @compute @workgroup_size(1) fn main() { put(first(input[0])); put(second(input[0])); }"""
    return program("loops that never turn", wgsl, [1, 14], [1])


def late_discards():
    forms = {
        "with nothing after it": "if dropped { discard; }",
        "in a continuing block": "loop { continuing { if dropped { discard; } break if true; } }",
        "before a derivative in the next turn": """
            for (var i = 0; i < 2; i++) { step = dpdxFine(at.x * f32(i)); if dropped { discard; } }
        """,
    }
    x, y = np.meshgrid(np.arange(4), np.arange(4))
    for name, statement in forms.items():
        wgsl = f"""
        @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            let dropped = u32(at.x + at.y) % 3 == 0;
            var step = 1.0;
            {statement}
            return vec4(step);
        }}"""
        target = Texture("rgba32float", (4, 4, 1))
        kept = np.repeat((x + y + 1) % 3 != 0, 4).astype("f4")
        yield Scene(f"discard {name}", [draw(wgsl, [target])], {target: kept})


def scenes():
    yield from (atomics_at_odd_offsets(), long_padded_arrays(), views(), loops_that_never_turn())
    yield from late_discards()
