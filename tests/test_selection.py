"""From WGSL's statements to IR: the order of evaluation, short circuits and dead code."""

import numpy as np
import pytest

import umber
from judges.jobs import Binding, Buffer, Dispatch, Shader

PRELUDE = """
    @group(0) @binding(0) var<storage, read_write> output: array<i32, 4>;
    var<private> n: i32;
    fn next() -> i32 { n++; return n; }
    fn sign_of(x: i32) -> i32 {
        if x < 0 { return -1; } else if x == 0 { return 0; } else { return 1; }
        n = 99;
    }"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("output[0] = n * 10 + next() + n * 100;", [101, 0, 0, 0]),
        ("output[next()] = next();", [0, 2, 0, 0]),
        ("n = 5; n += next(); output[0] = n;", [11, 0, 0, 0]),
        ("output[next()] += 7; output[0] = n;", [1, 7, 0, 0]),
        ("let p = &output[n]; n = 2; *p = 3;", [3, 0, 0, 0]),
        ("_ = n == 1 && next() > 0; _ = n == 0 || next() > 0; output[0] = n + 5;", [5, 0, 0, 0]),
        ("output[0] = i32(n == 0 && (next() == 0 || next() == 2)); output[1] = n;", [1, 2, 0, 0]),
        ("output[0] = i32(true && next() == 1) + i32(false && next() == 2) + 2 * n;", [3, 0, 0, 0]),
        ("if next() == 2 {} else if next() == 2 { output[0] = n; } else { n = 9; }", [2, 0, 0, 0]),
        ("for (var i = 0; next() < 4; i++) { var x: i32; x += n; output[i] = x; }", [1, 2, 3, 0]),
        (
            "loop { n = 4; break; let x = next(); continuing { n = x; } } output[0] = n;",
            [4, 0, 0, 0],
        ),
        ("output[0] = sign_of(-4); output[1] = sign_of(4); output[2] = n;", [-1, 1, 0, 0]),
        (
            "var v = vec4(1, 2, 3, 4); v.zx = v.xz; v.wy += vec2(10, 20); v.wzyx[next()] *= 2;"
            "output = array(v.x, v.y, v.z, v.w);",
            [3, 22, 2, 14],
        ),
    ],
)
def test_statements(body, expected, dxil):
    output = Buffer(16)
    shader = Shader(f"{PRELUDE} @compute @workgroup_size(1) fn main() {{ {body} }}")
    results = dxil.run(Dispatch(shader, [Binding(0, 0, "write", output)]))
    assert np.frombuffer(results[output], np.int32).tolist() == expected


@pytest.mark.parametrize("use", ["return; touch();", "_ = false && touch();"])
def test_dead_code_still_uses_its_resources(use):
    source = f"""
        @group(0) @binding(0) var<uniform> named: u32;
        @group(0) @binding(1) var<uniform> unnamed: u32;
        fn touch() -> bool {{ return named == 0; }}
        @compute @workgroup_size(1) fn main() {{ {use} }}"""
    for text in (source, umber.compile(source, target="wgsl").text):
        assert [row["binding"] for row in umber.compile(text).reflection["bindings"]] == [0]
