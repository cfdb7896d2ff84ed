"""Which programs are accepted: the conformance suite's verdicts, and the valid corpora."""

import ctypes
import re
from typing import Any

import pytest

import umber
from judges import corpora
from judges.sweep import Failures, sweep

# Where the suite is wrong or older than the specification. Umber gives Tint's verdict.
DISPUTED = {
    r'shader_io,align:required_alignment:.*=immediate;.*"name":"(array|S")': "module-error",
    r"types,pointer:ptr_not_instantiable:case=(workgroup|uniform)RTArray": "ok",
    r"decl,assignment_statement:vector_swizzle_assignment:case=(multi|swizzleswizzle)$": "ok",
}


def quick_verdict(source: str) -> str:
    """Leaves out the formatting of messages, which would take most of a sweep's time."""
    module = umber.Pointer()
    status = umber.library.umber_parse(umber.as_slice(source), None, ctypes.byref(module))
    has_messages = umber.library.umber_module_messages(module).size > 0
    umber.library.umber_module_free(module)
    if status != umber.OK:
        return "module-error"
    return "warning" if has_messages else "ok"


def full_check(case: dict[str, Any]) -> umber.Verdict:
    doubles = {name: float(value) for name, value in case.get("constants", {}).items()}
    return umber.check(case["wgsl"], entry=case.get("entry"), override=doubles or None)


def verdict(case: dict[str, Any]) -> str:
    found = quick_verdict(case["wgsl"])
    if found != "module-error" and "entry" in case:
        return found if full_check(case).ok else "pipeline-error"
    return found


def test_conformance_suite():
    failures, disputed = Failures(), 0
    for case in corpora.cts_validation():
        found, expected = verdict(case), case["expect"]
        if found == expected or (found, expected) == ("warning", "ok"):
            failures.total += 1
        elif any(re.match(name, case["name"]) and found == DISPUTED[name] for name in DISPUTED):
            disputed += 1
        else:
            failures.total += 1
            report = full_check(case).report
            failures[case["name"]] = f"expected {expected}, found {found}: {report}"
    failures.assert_none("Conformance suite: verdicts, but for the 10 disputed")
    assert disputed == 10


@pytest.mark.parametrize("corpus", ["tint-tests", "real", "luma"])
def test_valid_programs_are_accepted(corpus):
    sources = corpora.tint_tests() if corpus == "tint-tests" else corpora.modules(corpus)
    failures = sweep(sources, lambda name: umber.Module(sources[name]))
    failures.assert_none("Tint's tests: programs accepted" if corpus == "tint-tests" else "")
