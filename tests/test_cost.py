"""`umber cost`, and budgets."""

import json
import statistics
from xml.etree import ElementTree

import pytest

import towers
import umber
from judges import corpora

SOURCE = """@group(0) @binding(0) var<storage, read_write> word: u32;
fn leaf(x: u32) -> u32 { return x * x + 1; }
fn größe(x: u32) -> u32 {
    return leaf(leaf(leaf(x)));
}
fn unused() { word = leaf(1); }
@compute @workgroup_size(1) fn main() {
    word = leaf(word);
    word = größe(größe(word));
}
"""


def cost(source, *arguments):
    return umber.command("cost", "-", *arguments, input=source.encode())


def cost_json(source, *arguments):
    return json.loads(cost(source, "--json", *arguments).stdout)


def test_counts_and_lines():
    report = cost_json(SOURCE)
    functions = {f["name"]: f for f in report["functions"]}
    assert {name: (f["copies"], f["line"]) for name, f in functions.items()} == {
        "main": (1, 7),
        "größe": (2, 3),
        "leaf": (7, 2),
    }
    assert functions["main"]["inlined_bytes"] == sum(
        f["copies"] * f["own_bytes"] for f in functions.values()
    )
    fields = ("function", "depth", "calls", "copies", "line")
    assert [tuple(path[field] for field in fields) for path in report["paths"]] == [
        ("main", 0, 1, 1, 7),
        ("größe", 1, 2, 2, 9),
        ("leaf", 2, 3, 6, 4),
        ("leaf", 1, 1, 1, 8),
    ]


def test_tree():
    lines = cost(SOURCE).stdout.decode().splitlines()
    assert lines[0].startswith("main: about ")
    assert "#" * 20 in lines[3] and lines[3].endswith("  main")
    assert lines[4].endswith("   größe x2") and lines[5].endswith("    leaf x3")


@pytest.mark.parametrize("height", [200, 1500])
def test_answers_of_any_size(height):
    source = towers.tower("doubling", height)
    report = cost_json(source)
    leaf = next(f for f in report["functions"] if f["name"] == "f0")
    assert leaf["copies"] == pytest.approx(min(2**height, 10**300))
    assert 0.5 < report["shared_bytes"] / len(umber.compile(source).code) < 2
    assert cost(source).returncode == 0


def test_estimate_knows_what_cannot_be_shared():
    source = towers.tower("ladder", 30).replace("countOneBits(a)", "subgroupAdd(a)")
    report = cost_json("enable subgroups; diagnostic(off, subgroup_uniformity);" + source)
    assert report["shared_bytes"] > 10**9


def test_flame_graph(tmp_path):
    assert cost(SOURCE, "--svg", tmp_path / "cost.svg").returncode == 0
    groups = ElementTree.parse(tmp_path / "cost.svg").findall("{*}g")
    assert [group.find("{*}title").text.split(",")[0] for group in groups] == [
        *("main", "größe", "leaf", "leaf")
    ]
    widths = [float(group.find("{*}rect").get("width")) for group in groups]
    assert widths[2] == pytest.approx(6 * widths[3], rel=0.01)


def test_names_stay_text(tmp_path):
    module = umber.compile(SOURCE.replace("leaf", "leaf_of_a_tree"), target="spirv").code
    assert b"leaf_of_a_tree" in module
    module = module.replace(b"leaf_of_a_tree", b'<a b="&\x1b[2J\xff">')
    result = umber.command("cost", "-", "--svg", tmp_path / "cost.svg", input=module)
    assert result.returncode == 0 and "\x1b" not in result.stdout.decode()
    assert not ElementTree.parse(tmp_path / "cost.svg").findall(".//{*}a")
    assert json.loads(umber.command("cost", "-", "--json", input=module).stdout)["paths"]


def test_budget_is_exact():
    size = len(umber.compile(SOURCE).code)
    assert cost(SOURCE, "--budget", str(size)).returncode == 0
    result = cost(SOURCE, "--budget", str(size - 1))
    assert result.returncode == 1
    assert f"takes {size} bytes" in result.stderr.decode()


def test_budget_stops_early_and_names_the_calls():
    source = towers.tower("doubling", 50)
    assert cost(source, "--budget", "100000").returncode == 0
    with pytest.raises(umber.Error) as raised:
        umber.compile(source, budget=100_000, share_calls="never")
    error, first, second, *_ = raised.value.messages
    assert raised.value.status == umber.LIMIT and "far over the budget" in error.text
    assert first.text.startswith("'main' calls 'f50' once")
    assert second.text.startswith("'f50' calls 'f49' 2 times")
    assert source.splitlines()[second.line - 1].startswith("fn f50")
    assert cost(source, "--budget", "100000", "--share-calls", "never").returncode == 1


def test_estimates_are_as_close_as_the_docs_say():
    def ratio(entry, field, mode):
        overrides = [f"--override={name}={value}" for name, value in entry.overrides.items()]
        options = {"entry": entry.entry, "override": entry.overrides, "share_calls": mode}
        estimate = cost_json(entry.source, "-e", entry.entry, *overrides)[field]
        return estimate / len(umber.compile(entry.source, **options).code)

    sample = corpora.sample(corpora.entry_points("real"), 100)
    real = [ratio(entry, "inlined_bytes", "never") for entry in sample]
    low, *_, high = statistics.quantiles(real, n=20)
    assert 0.85 < statistics.median(real) < 1.15 and low > 0.6 and high < 2
    for entry in corpora.entry_points("luma"):
        assert 0.7 < ratio(entry, "shared_bytes", "auto") < 2, entry
