"""The judges as fixtures. Each starts once, and one that cannot start fails its tests."""

import collections

import pytest

from judges import corpora, sweep
from judges.dawn import Dawn
from judges.interpreter import Interpreter
from judges.microsoft import Microsoft
from judges.peers import Naga
from judges.routes import Dxil
from judges.vkd3d import Vkd3d


@pytest.fixture(scope="session")
def microsoft():
    with Microsoft() as host:
        yield host


@pytest.fixture(scope="session")
def vkd3d():
    with Vkd3d() as host:
        yield host


@pytest.fixture(scope="session")
def dawn():
    with Dawn() as host:
        yield host


@pytest.fixture(scope="session")
def naga():
    with Naga() as host:
        yield host


@pytest.fixture(scope="session")
def dxil(microsoft, vkd3d):
    """The main route: WGSL to DXIL with default options, validated, then run by vkd3d."""
    return Dxil(microsoft, vkd3d)


@pytest.fixture(scope="session")
def interpreted_dxil(microsoft):
    """The same for compute shaders with 16-bit types, which vkd3d refuses."""
    return Dxil(microsoft, Interpreter(microsoft))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"microsoft", "vkd3d", "dawn", "naga"}.intersection(item.fixturenames):
            item.add_marker("judged")


@pytest.fixture(autouse=True)
def report_sweeps(request):
    """Rows travel in the test's report, which reaches the main process of a parallel run."""
    yield
    request.node.user_properties += [("sweep", tuple(row)) for row in sweep.rows]
    sweep.rows.clear()


def pytest_terminal_summary(terminalreporter):
    totals, passes = collections.Counter(), collections.Counter()
    for reports in terminalreporter.stats.values():
        for report in reports:
            if getattr(report, "when", None) == "teardown":
                for _, (title, total, passed) in report.user_properties:
                    totals[title] += total
                    passes[title] += passed
    write = terminalreporter.write_line
    if totals:
        write("\n| Check | Cases | Passed |\n|---|--:|--:|")
    for title in sorted(totals):
        write(f"| {title} | {totals[title]:,} | {passes[title]:,} |")
    if missing := corpora.missing():
        write(f"\nNot found in ../shared/corpus, so not tested: {', '.join(missing)}", yellow=True)
