"""Vertex outputs meet fragment inputs. vkd3d does not check that, so these compare signatures."""

import collections
import itertools
import re

import pytest

import umber
from judges import corpora
from judges.signatures import elements, link_faults
from judges.sweep import sweep

VERTEX = """enable clip_distances;
struct Out {
    @location(5) @interpolate(flat) id: vec2u,
    @builtin(clip_distances) clip: array<f32, 5>,
    @location(0) color: vec4f,
    @builtin(position) position: vec4f,
    @location(2) @interpolate(linear, centroid) uv: vec2f,
    @location(3) fog: f32,
}
@vertex fn vertex() -> Out { return Out(); }
"""
ID = "@location(5) @interpolate(flat) id: vec2u"
UV = "@location(2) @interpolate(linear, centroid) uv: vec2f"
POSITION = "@builtin(position) at: vec4f"


def module_with(inputs):
    return f"{VERTEX} @fragment fn fragment({inputs}) -> @location(0) vec4f {{ return vec4f(); }}"


def locations(container):
    return [e.semantic_index for e in elements(container, b"OSG1") if e.name == "TEXCOORD"]


@pytest.mark.parametrize(
    ("inputs", "kept"),
    [
        ("", []),
        (POSITION, []),
        (f"@builtin(front_facing) front: bool, {POSITION}", []),
        (f"{ID}, {POSITION}, @location(3) fog: f32, {UV}, @location(0) c: vec4f", [0, 2, 3, 5]),
        (f"@builtin(sample_index) sample: u32, {ID}, {UV}", [2, 5]),
        ("@location(3) fog: f32", [3]),
    ],
)
def test_a_vertex_stage_keeps_what_is_read(microsoft, inputs, kept):
    module = umber.Module(module_with(inputs))
    fragment = module.emit(entry="fragment").code
    linked = module.emit(entry="vertex", link="fragment")
    masked = module.emit(entry="vertex", keep_locations=",".join(map(str, kept)) or "none")
    for vertex in (linked, masked):
        microsoft.validate(vertex.code)
        assert locations(vertex.code) == kept
        assert [o["location"] for o in vertex.reflection["outputs"] if "location" in o] == kept
        assert link_faults(vertex.code, fragment) == []

    apart = module.emit(entry="vertex").code
    assert locations(apart) == [0, 2, 3, 5]
    assert link_faults(apart, fragment) == []


@pytest.mark.parametrize(
    ("inputs", "why"),
    [
        ("@location(1) x: f32", "@location(1) 'x': the vertex stage does not write it"),
        ("@location(3) fog: vec2f", "read as vec2<f32> and written as f32"),
        (ID.replace("vec2u", "vec2i"), "read as vec2<i32> and written as vec2<u32>"),
        (
            "@location(2) uv: vec2f",
            "(perspective, center) and written with @interpolate(linear, centroid)",
        ),
        (
            ID.replace("flat", "flat, either"),
            "(flat, either) and written with @interpolate(flat, first)",
        ),
    ],
)
def test_a_mismatch_is_named_from_either_side(inputs, why):
    for entry, link in itertools.permutations(["vertex", "fragment"]):
        verdict = umber.check(module_with(inputs), entry=entry, link=link)
        assert verdict.status == umber.INVALID
        assert why in verdict.report


def test_a_default_matches_its_spelling():
    source = module_with("@location(0) @interpolate(perspective, center) c: vec4f")
    assert umber.check(source, entry="vertex", link="fragment").ok


def test_what_cannot_be_linked():
    source = module_with("") + "@compute @workgroup_size(1) fn main() {}"
    assert "no other stage" in umber.check(source, entry="main", link="vertex").report
    assert (
        "no fragment entry point 'main'" in umber.check(source, entry="vertex", link="main").report
    )


def test_the_comparison_catches_planted_mismatches(microsoft):
    vertex = umber.compile(VERTEX).code
    for inputs in ("@location(1) x: f32", "@location(3) fog: vec2f", ID.replace("vec2u", "vec2i")):
        assert link_faults(vertex, umber.compile(module_with(inputs), entry="fragment").code)
    in_another_register = "float4 main(float fog : TEXCOORD3) : SV_Target { return fog; }"
    assert link_faults(vertex, microsoft.dxc(in_another_register, "main", "ps_6_0").code)
    renamed = umber.compile(module_with(UV), entry="fragment", semantic="LOC").code
    assert link_faults(vertex, renamed)


class Pair(collections.namedtuple("Pair", "vertex fragment")):
    def __str__(self):
        return f"{self.vertex} + {self.fragment}"


def corpus_pairs():
    """Stages in one file, or in files whose names differ only in the stage."""
    families = collections.defaultdict(lambda: collections.defaultdict(list))
    for entry in corpora.entry_points("real"):
        name = re.sub(r"(?i)[._-]?(vert(ex)?|frag(ment)?|[vf]s)(?=[._-]|$)", "", entry.file)
        families[name][entry.stage].append(entry)
    return [
        Pair(*both)
        for f in families.values()
        for both in itertools.product(f["vertex"], f["fragment"])
    ]


def declared(output, side):
    keys = ("location", "type", "interpolation", "sampling")
    return {tuple(v[key] for key in keys) for v in output.reflection[side] if "location" in v}


def test_every_pair_of_the_real_corpus():
    linked_pairs = []

    def check(pair):
        modules = [umber.Module(entry.source) for entry in pair]

        def emit(side, **options):
            return modules[side].emit(
                entry=pair[side].entry, override=pair[side].overrides, **options
            )

        vertex, fragment = emit(0), emit(1)
        link = {"link": pair.fragment.entry, "link_module": modules[1]}
        if not declared(fragment, "inputs") <= declared(vertex, "outputs"):
            with pytest.raises(umber.Error, match="do not match"):
                emit(0, **link)
            return
        assert link_faults(vertex.code, fragment.code) == []
        assert link_faults(emit(0, **link).code, fragment.code) == []
        linked_pairs.append(pair)

    sweep(corpus_pairs(), check).assert_none(
        "Vertex and fragment pairs of `real` link, or are refused"
    )
    assert len(linked_pairs) > 40
