"""Microsoft's validator accepts the DXIL of every corpus, and would write the same hash."""

import re

import pytest

import umber
from judges import corpora
from judges.sweep import sweep

# Entry points of Tint's tests that D3D12 cannot express, and what Umber must say of them.
INEXPRESSIBLE = {}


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
            if reason := INEXPRESSIBLE.get(f"{file}:{entry}"):
                with pytest.raises(umber.Error, match=reason):
                    module.emit(entry=entry, override=override)
            else:
                microsoft.validate(module.emit(entry=entry, override=override).code)

    assert len(sources) == 8778
    sweep(sources, check).assert_none("DXIL: Tint's tests are valid")
