"""The tree agrees with its documentation."""

import re

import umber

ROOT = umber.ROOT


def allowed_includes():
    """From the table of folders in docs/architecture.md; None allows all."""
    allowed = {}
    for line in (ROOT / "docs/architecture.md").read_text().splitlines():
        if line.startswith("| `src/"):
            _, folders, _, others, _ = line.split("|")
            for folder in re.findall(r"`src/(\w+)`", folders):
                names = {folder, *re.findall(r"`(\w+)`", others)}
                allowed[folder] = None if others.strip() == "all" else names
    return allowed


def test_folders_include_only_what_the_architecture_allows():
    allowed = allowed_includes()
    assert set(allowed) == {folder.name for folder in (ROOT / "src").iterdir()}
    for file in ROOT.glob("src/*/*"):
        included = set(re.findall(r'#include "(\w+)/', file.read_text()))
        assert included <= (allowed[file.parent.name] or included), file


def test_links_between_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
