"""Runs one check over many items, and reports all that fail at once."""

import collections
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


class Row(NamedTuple):
    title: str
    total: int
    passed: int


# Rows that no test report has taken yet. conftest.py prints them as a table.
rows: list[Row] = []


class Failures(dict[str, str]):
    """What went wrong, by the item's name."""

    total = 0

    def summary(self, kinds: int = 25, examples: int = 3) -> str:
        """Failures that differ only in numbers and quoted words are shown together."""
        names = collections.defaultdict(list)
        for name, message in self.items():
            names[re.sub(r"'[^']*'|\S*\d\S*", "", message)[:120]].append(name)
        lines = [f"{len(self)} of {self.total} failed"]
        for same in sorted(names.values(), key=len, reverse=True)[:kinds]:
            lines.append(f"[{len(same)}] {self[same[0]][:600]}")
            lines += (f"    {name}" for name in same[:examples])
        return "\n".join(lines)

    def assert_none(self, title: str = "") -> None:
        """With a title, the outcome is also a row of `make conformance`'s table."""
        if title:
            rows.append(Row(title, self.total, self.total - len(self)))
        assert self.total, "there was nothing to check"
        if self:
            raise AssertionError(self.summary())


def sweep(items: Iterable[Item], check: Callable[[Item], object]) -> Failures:
    """An item fails if its check raises an exception. `str(item)` must name it."""
    failures = Failures()
    for item in items:
        failures.total += 1
        try:
            check(item)
        except Exception as error:
            failures[str(item)] = f"{type(error).__name__}: {error}"
    return failures
