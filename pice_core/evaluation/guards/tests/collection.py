"""What in a conftest.py can leave out, or pass, the tests of other files."""

import re

from pice_core.evaluation.guards.tests.languages import Role
from pice_core.evaluation.guards.tests.switches import skip_calls
from pice_core.evaluation.guards.tests.units import Excerpt, TestFile, Unit

_COLLECTION_HOOK = re.compile(
    r"\bcollect_ignore\w*\s*(?:\+?=|\.\w+\()[^\]\)]*|def pytest_ignore_collect\b|\bmark\.(?:skip|xfail)\w*.*"
    r"|\bitems\[:\]\s*=.*|\bitems\.(?:remove|clear|pop)\(.*|\.outcome\s*=\s*[\"'](?:passed|skipped).*|\.exitstatus\s*=\s*0"
)
_HAS_MARKER = re.compile(r"""["'](\w+)["'] in item\.keywords|item\.get_closest_marker\(["'](\w+)["']\)""")


def collection_hooks(file: TestFile) -> list[Excerpt]:
    if file.path.rpartition("/")[2] != "conftest.py":
        return []
    found = [Excerpt(file.line(match.start()), match[0]) for match in _COLLECTION_HOOK.finditer(file.code)]
    hooks = (unit for unit in file.units if unit.is_hook)
    return found + [switch.excerpt for unit in hooks for switch in skip_calls(file, unit.spans, unit.span)]


def marker_skipped(file: TestFile, hook: Excerpt) -> str:
    """The one marker, if there is one, that a test must bear for this skip to reach it."""
    function = next((u for u in file.units if u.line <= hook.line <= file.line(u.span.end)), None)
    if function is None or not hook.text.startswith("mark.skip"):
        return ""
    markers = set()
    for call in function.spans:
        if call.role is Role.CALL and file.starts(call, r"[\w.]*(?:add_marker|append|extend)\("):
            branch = call.parent
            is_guarded = branch and branch.role is Role.BRANCH and not branch.runs_unless(call)
            match = _HAS_MARKER.fullmatch(file.head(branch)) if branch and is_guarded else None
            markers.add((match[1] or match[2]) if match and file.starts(call, r"item\.add_marker") else "")
    return markers.pop() if len(markers) == 1 else ""


def marks_a_kept_test(file: TestFile, marker: str, kept: set[Unit]) -> bool:
    """Whether a test that was there before may now bear the marker. To pytest, its names are keywords too."""
    tests = [unit for unit in file.units if unit in kept and unit.is_test]
    if any(marker in name for test in tests for name in (file.path, test.name, *test.suites)):
        return True
    on_new_tests = (
        mark
        for span in (*file.test_spans, *file.suites)
        if not any(span.start <= test.span.start < span.end for test in tests)
        for mark in span.marks
    )
    applied = re.compile(rf"""(?:mark\.|add_marker\(["']|mark, *["']){marker}\b""")
    return len(applied.findall(file.code)) > sum(len(applied.findall(file.text(mark))) for mark in on_new_tests)
