"""Microsoft's validator accepts the DXIL of every corpus, and would write the same hash."""

import re

import pytest

import umber
from judges import corpora
from judges.sweep import sweep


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
        with pytest.raises(umber.Error, match=f"is {size}, but D3D12 allows 4 to 128"):
            umber.compile(wgsl)
