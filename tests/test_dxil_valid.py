"""Microsoft's validator accepts the DXIL of every corpus, and would write the same hash."""

import re

import pytest

import umber
from judges import corpora
from judges.sweep import sweep
from scenes.scene import program


def overrides_without_defaults(source):
    declarations = re.findall(r"(?:@id\((\d+)\)\s*)?\boverride\s+(\w+)\s*:\s*\w+\s*;", source)
    return {id or name: 4 for id, name in declarations}


@pytest.mark.parametrize(("corpus", "count"), [("real", 256), ("luma", 12)])
def test_shaders_from_real_projects(microsoft, corpus, count):
    def check(point):
        output = umber.compile(point.source, entry=point.entry, override=point.overrides)
        microsoft.validate(output.code)

    points = corpora.entry_points(corpus)
    assert len(points) == count
    sweep(points, check).assert_none(f"DXIL: {corpus} is valid")


def test_tint_tests(microsoft):
    sources = corpora.tint_tests()

    def check(file):
        module, override = umber.Module(sources[file]), overrides_without_defaults(sources[file])
        for entry, _ in module.entry_points:
            microsoft.validate(module.emit(entry=entry, override=override).code)

    assert len(sources) == 8778
    sweep(sources, check).assert_none("DXIL: Tint's tests are valid")


@pytest.mark.parametrize("size", [1, 2, 4, 128, 256])
def test_subgroup_sizes(microsoft, size):
    wgsl = f"""enable subgroups; enable subgroup_size_control;
    @compute @workgroup_size(256) @subgroup_size({size}) fn main() {{}}"""
    if 4 <= size <= 128:
        microsoft.validate(umber.compile(wgsl).code)
    else:
        with pytest.raises(umber.Error, match=f"is {size}, but D3D allows 4 to 128"):
            umber.compile(wgsl)


@pytest.mark.parametrize(
    "use",
    [
        "if zero != 0 { total += f32(u32(at.x) / zero); }",
        "if far < 4 { total += rows[far].x; }",
        "cells[u32(at.x)] = at.y; if far < 4 { total += cells[far]; }",
        "total += log2(infinity) + asin(infinity) + acos(infinity) + dpdx(infinity);",
    ],
)
def test_a_loop_variable_that_proves_constant(microsoft, use):
    """The validator rejects each of these constants, even where it cannot be reached."""
    wgsl = f"""@group(0) @binding(0) var<uniform> rows: array<vec4f, 4>;
    @fragment fn main(@builtin(position) at: vec4f) -> @location(0) f32 {{
        let exponent = 0x7f800000;
        var zero = 0u; var far = 900u; var infinity = bitcast<f32>(exponent);
        var cells: array<f32, 4>;
        var total = 0.0;
        for (var i = 0.0; i < rows[0].x; i += 1) {{
            {use}
            zero = 0; far = 900; infinity = bitcast<f32>(exponent);
        }}
        return total;
    }}"""
    microsoft.validate(umber.compile(wgsl).code)


def test_a_loop_variable_that_proves_constant_keeps_its_value(dxil):
    wgsl = """@compute @workgroup_size(1) fn main() {
        var divisor = 7; var root = 16.0; var place = 2;
        for (var i = 0; i < input[0]; i++) {
            put(input[1] / divisor + i32(sqrt(root)) + input[place]);
            if i == 1 { divisor = 0; root = 0; place = 0; break; }
        }
    }"""
    program("constant", wgsl, [114, 114], inputs=[5, 70, 100]).check(dxil)
