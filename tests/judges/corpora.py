"""Readers of the corpora in ../shared, which belong to others and are not part of the project.

A missing corpus skips the test that asks for it, except in CI, where it fails the test. So ask
inside a test or fixture: at a module's top level it would take the module's other tests along.
"""

import csv
import functools
import json
import lzma
import os
import random
import tarfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pytest

from .tools import ROOT

FOLDER = ROOT.parent / "shared/corpus"
NAMES = (
    *("baseline.tsv", "real", "luma", "cts-validation.jsonl.xz", "cts-execution.jsonl.xz"),
    *("tint-tests.tar.xz", "tint-hlsl.tar.xz", "spirv-samples.tar.xz"),
)

Item = TypeVar("Item")


def missing() -> list[str]:
    return [name for name in NAMES if not (FOLDER / name).exists()]


def path(name: str) -> Path:
    if not (FOLDER / name).exists():
        reason = f"../shared/corpus/{name} was not found"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason, allow_module_level=True)
    return FOLDER / name


def sample(items: Sequence[Item], count: int | None, seed: int = 0) -> list[Item]:
    """The same `count` items on every run, in their own order; all of them for None."""
    if count is None or count >= len(items):
        return list(items)
    return [items[i] for i in sorted(random.Random(seed).sample(range(len(items)), count))]


@dataclass(frozen=True)
class EntryPoint:
    """A row of baseline.tsv."""

    file: str  # "real/bevy/pbr.wgsl"
    entry: str
    stage: str
    overrides: dict[str, float]  # for those without a default
    baseline: dict[str, str]  # the whole row

    def __str__(self) -> str:
        return f"{self.file}:{self.entry}"

    @property
    def source(self) -> str:
        return path(self.file).read_bytes().decode()

    @property
    def tint_hlsl(self) -> str:
        """Tint's HLSL for DXC; its entry point is baseline["hlsl_entry"]."""
        name = f"{self.file.removesuffix('.wgsl')}.{self.entry}.hlsl"
        return _archive("tint-hlsl", ".hlsl")[name].decode()


def entry_points(corpus: str) -> list[EntryPoint]:
    """The entry points of "real" (256) or "luma" (12)."""
    path(corpus)
    with path("baseline.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))

    def overrides(row: dict[str, str]) -> dict[str, float]:
        pairs = (word.split("=") for word in row["overrides"].split())
        return {name: float(value) for name, value in pairs}

    return [
        EntryPoint(row["file"], row["entry"], row["stage"], overrides(row), row)
        for row in rows
        if row["file"].startswith(f"{corpus}/")
    ]


def modules(corpus: str) -> dict[str, str]:
    """The sources of "real" or "luma", by their names in baseline.tsv."""
    files = sorted(path(corpus).rglob("*.wgsl"))
    return {str(file.relative_to(FOLDER)): file.read_bytes().decode() for file in files}


@functools.cache
def _archive(name: str, suffix: str) -> dict[str, bytes]:
    files = {}
    with tarfile.open(path(f"{name}.tar.xz")) as archive:
        for member in archive:
            if member.name.endswith(suffix) and (file := archive.extractfile(member)):
                files[member.name.removeprefix(f"{name}/")] = file.read()
    return files


def tint_tests() -> dict[str, str]:
    """8,778 valid WGSL programs, by path."""
    return {name: data.decode() for name, data in _archive("tint-tests", ".wgsl").items()}


def spirv_samples() -> dict[str, bytes]:
    """601 SPIR-V modules, by path."""
    return dict(_archive("spirv-samples", ".spv"))


def json_lines(name: str) -> Iterator[bytes]:
    with lzma.open(path(f"{name}.jsonl.xz")) as lines:
        yield from lines


def cts_validation() -> Iterator[dict[str, Any]]:
    """258,443 cases: name, wgsl, expect, and for a pipeline entry, stage and constants."""
    return map(json.loads, json_lines("cts-validation"))
