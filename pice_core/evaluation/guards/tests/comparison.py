"""Compares the tests from before a change with those after it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property

from pice_core.evaluation.guards.tests.alarms import Alarm
from pice_core.evaluation.guards.tests.candidates import Candidates
from pice_core.evaluation.guards.tests.checks import Check
from pice_core.evaluation.guards.tests.claims import CASE, HELPER, Claim
from pice_core.evaluation.guards.tests.collection import collection_hooks, marker_skipped, marks_a_kept_test
from pice_core.evaluation.guards.tests.conditions import ALWAYS, is_no_wider
from pice_core.evaluation.guards.tests.languages import Role, language_of
from pice_core.evaluation.guards.tests.ledger import Ledger
from pice_core.evaluation.guards.tests.line_map import LineMap
from pice_core.evaluation.guards.tests.pairing import pair_up
from pice_core.evaluation.guards.tests.renames import Renames
from pice_core.evaluation.guards.tests.strength import unmarked, upholds
from pice_core.evaluation.guards.tests.switches import (
    Switch,
    early_exits,
    ends_a_new_route,
    focuses,
    newly_skipped,
)
from pice_core.evaluation.guards.tests.units import Excerpt, TestFile, Unit
from pice_core.evaluation.guards.tests.words import words_of
from pice_core.git.diff import FileDiff
from pice_core.text import count

_LISTS_CASES = re.compile(r"@[\w.]*parametrize\(")
_ERROR_NAME = re.compile(r"err\w*|\w+Err")


def compare_tests(old: Mapping[str, str], new: Mapping[str, str], diffs: list[FileDiff]) -> Iterator[Alarm]:
    """`old` and `new` give the text of each changed file that holds tests; `diffs` is the whole change."""
    before, after = (
        [TestFile(path, text, language) for path, text in side.items() if (language := language_of(path))]
        for side in (old, new)
    )
    return _Comparison(before, after, {diff.old_path: diff for diff in diffs if diff.old_blob}, Renames(diffs)).alarms()


class _Comparison:
    def __init__(self, old: list[TestFile], new: list[TestFile], diffs: Mapping[str, FileDiff], renames: Renames):
        self._old, self._new, self._diffs, self._renames = old, new, diffs, renames
        self._old_units = [unit for file in old for unit in file.units]
        self._new_units = [unit for file in new for unit in file.units]
        self._pairs = pair_up(self._old_units, self._new_units, {old: d.path for old, d in diffs.items()}, renames)
        self._kept = set(self._pairs.values())
        self._lend_moved_helpers()
        self._lines = cache(LineMap)
        self._ledger = Ledger(self._new_units, self._pairs, renames)

    def _lend_moved_helpers(self) -> None:
        """A helper that moved to another file still asserts for the tests that it left."""
        files = {file.path: file for file in self._new}
        for old, new in self._pairs.items():
            if not old.is_test and old.name == new.name and (left := files.get(self._diffs[old.file.path].path)):
                left.helpers.setdefault(new.name, new)

    def alarms(self) -> Iterator[Alarm]:
        yield from self._switches_added()
        gone: dict[TestFile, list[Unit]] = defaultdict(list)
        skipped: dict[tuple[str, Excerpt], list[Unit]] = defaultdict(list)
        for old in self._old_units:
            new = self._pairs.get(old)
            if old.is_test and not old.is_collected:
                continue
            if new is None or (old.is_test and _has_dropped_out(old, new)):
                if old.is_test and (new or not self._lives_on(old)):
                    gone[old.file].append(old)
                continue
            if switch := self._new_skip(old, new):
                skipped[new.file.path, switch.excerpt].append(new)
            if old.context != new.context and (switch is None or not is_no_wider(ALWAYS, switch.condition)):
                yield from self._weakened(old, new)
        for (path, (line, text)), units in skipped.items():
            yield Alarm("test_skipped", f"{_listed(units)} now skipped, or may stop early.", path, line, after=text)
        for file, units in gone.items():
            yield from self._deleted(file, units)

    def _switches_added(self) -> Iterator[Alarm]:
        for find, rule, message in (
            (focuses, "test_focused", "This is focused, so other tests do not run."),
            (collection_hooks, "test_skipped", "This can leave tests out, or change their outcome."),
        ):
            earlier = Counter(words_of(each.text) for file in self._old for each in find(file))
            for file in self._new:
                for found in find(file):
                    earlier[words := words_of(found.text)] -= 1
                    if earlier[words] < 0:
                        marker = marker_skipped(file, found)
                        if marker and any(marks_a_kept_test(each, marker, self._kept) for each in self._new):
                            marker = ""
                        yield Alarm(rule, message, file.path, found.line, after=found.text, if_in_base=marker)

    def _new_skip(self, old: Unit, new: Unit) -> Switch | None:
        if new.is_hook:  # it counts against the tests that it runs for
            return None
        before, after = (self._ledger.skips(unit.file).of(unit) for unit in (old, new))
        if old.text != new.text:
            before += early_exits(old, self._ledger.reading(old))
            after += early_exits(new, self._ledger.reading(new))
            after = [switch for switch in after if not self._stops_only_additions(switch, old, new)]
        return newly_skipped(old, before, new, after, self._renames)

    def _stops_only_additions(self, switch: Switch, old: Unit, new: Unit) -> bool:
        """As does a skip in a subtest that was added."""
        if _LISTS_CASES.match(switch.excerpt.text):
            return self._marks_only_new_cases(old, new)
        if switch.span is None or switch.span not in new.spans:
            return False
        if ends_a_new_route(switch, old.file, new.file):
            return True
        start = switch.span.start
        end = next((outer.end for outer in switch.span.ancestors() if outer.role is Role.LAMBDA), new.span.end)
        lost, gained = self._ledger.unmatched(old, new)
        checks = self._ledger.checks(new)
        stopped = [check for check in checks if start < check.span.start < end]
        return bool(stopped) and set(stopped) <= set(gained) and len(gained) < len(checks) and not lost

    def _marks_only_new_cases(self, old: Unit, new: Unit) -> bool:
        """In the tables that the test had."""
        had, has = ([c.claim.expected for c in self._ledger.checks(u) if c.claim.relation == CASE] for u in (old, new))
        marked = [row for row in has if "marks" in row and row not in had]
        is_all_there_is = new.words.count("marks") == old.words.count("marks") + len(marked)
        has_its_tables = old.words.count("parametrize") == new.words.count("parametrize")
        are_new = set(map(unmarked, had)).isdisjoint(map(unmarked, marked))
        return bool(marked) and is_all_there_is and has_its_tables and are_new and set(had) <= set(has)

    def _deleted(self, file: TestFile, units: list[Unit]) -> Iterator[Alarm]:
        diff = self._diffs[file.path]
        now = next((each for each in self._new if each.path == diff.path), None)
        if now is None or (file.is_collected and not now.is_collected):
            how = "deleted with this file" if diff.new_blob is None else f"no longer collected: {file.path} was renamed"
            before = "\n".join(unit.text for unit in units)
            yield Alarm("test_deleted", f"{_listed(units)} {how}.", diff.path, units[0].line, before)
            return
        for unit in units:
            if wrapper := now.skipping_wrappers.get(unit.name):
                message = f"{_listed([unit])} now declared through a function that may skip it."
                yield Alarm("test_skipped", message, diff.path, wrapper.line, after=wrapper.text)
                continue
            how, line = "deleted", self._lines(diff)[unit.line]
            if unit in self._pairs or unit.words in {each.words for each in now.helpers.values()}:
                how = "no longer collected"
            elif unit.name and unit.name in now.commented:
                how = "commented out"
            elif now.is_broken and not file.is_broken:
                how = "not to be found: the file no longer parses"
            yield Alarm("test_deleted", f"{_listed([unit])} {how}.", diff.path, line, unit.text)

    def _lives_on(self, old: Unit) -> bool:
        """Whether a test that is gone was split up, or merged into others."""
        if self._is_now_shared(old):
            return True
        checks = [check for check in self._ledger.checks(old) if not check.idle and not _is_plumbing(check.claim)]
        return self._ledger.were_taken_over(checks, old)

    def _is_now_shared(self, old: Unit) -> bool:
        """Whether RSpec's shared examples hold the same test, and are newly included where it stood."""
        for include in self._new_includes:
            if old.suites[: len(include.suites)] == include.suites and include.file.path == old.file.path:
                shared = (unit for unit in self._new_units if unit.is_test and include.name in unit.suites)
                if any(unit.words == old.words and not self._ledger.skips(unit.file).of(unit) for unit in shared):
                    return True
        return False

    @cached_property
    def _new_includes(self) -> list[Unit]:
        includes = (unit for unit in self._new_units if unit.text.startswith(("it_behaves_like", "include_examples")))
        return [unit for unit in includes if unit not in self._kept and not self._ledger.skips(unit.file).of(unit)]

    def _weakened(self, old: Unit, new: Unit) -> Iterator[Alarm]:
        lost, gained = self._ledger.unmatched(old, new)
        candidates = Candidates(gained)
        lost_a_step = _errors_received(new) < _errors_received(old) and new.words.count("_") <= old.words.count("_")
        found: dict[tuple[str, str], list[tuple[Check, Check | None]]] = defaultdict(list)
        for check in lost:
            if (_is_plumbing(check.claim) and lost_a_step) or self._ledger.has_moved(check, old, new):
                continue
            if check.claim.relation == HELPER and check.claim.spelling not in new.file.helpers and gained:
                continue  # it was inlined
            heir = candidates.take_nearest(check)
            found[_what_happened(check, heir)].append((check, heir))
        for (rule, what), edits in found.items():
            first, heir = edits[0]
            is_in_place = self._diffs[old.file.path].path == new.file.path
            line = self._lines(self._diffs[old.file.path])[first.excerpt.line] if is_in_place else new.line
            before = "\n".join(dict.fromkeys(check.excerpt.text for check, _ in edits))
            after = "\n".join(dict.fromkeys(each.excerpt.text for _, each in edits if each))
            message = f"In `{new.title}`, {what}."
            yield Alarm(rule, message, new.file.path, heir.excerpt.line if heir else line, before, after)


def _has_dropped_out(old: Unit, new: Unit) -> bool:
    return not new.is_collected or (old.file.is_collected and not new.file.is_collected and not _is_shared(new))


def _is_shared(test: Unit) -> bool:
    """Written to be run from elsewhere."""
    is_inherited = any(re.search(r"Mixin|Base|Abstract|Trait", suite) for suite in test.suites)
    return is_inherited or any(span.name and span.role is not Role.SUITE for span in test.span.ancestors())


def _is_plumbing(claim: Claim) -> bool:
    """Go's check that a step gave no error, which comes and goes with the step."""
    return claim.expected == ("null",) and not claim.negated and any(map(_ERROR_NAME.fullmatch, claim.subject[:1]))


def _errors_received(unit: Unit) -> int:
    return len(re.findall(r"\b(?:err\w*|\w+Err) :?= |NoError\(t, \w[\w.]*\(", unit.text))


def _what_happened(old: Check, new: Check | None) -> tuple[str, str]:
    if old.claim.relation == CASE:
        return ("expectation_changed", "a case changed") if new else ("test_deleted", "a case was removed")
    if new is None:
        return "assertion_removed", "an assertion was removed"
    if new.idle:
        return "assertion_weakened", f"an assertion {new.idle}"
    if new.conditions > old.conditions and upholds(old.claim, new.claim):
        return "assertion_weakened", "an assertion now runs only under a condition"
    if old.claim.predicate != new.claim.predicate or old.claim.meaning == new.claim.meaning:
        return "assertion_weakened", "an assertion was replaced by one that does not imply it"
    if old.claim.expected == new.claim.expected:
        return "expectation_changed", "an assertion now checks something else"
    return "expectation_changed", "an expected value changed"


def _listed(units: list[Unit]) -> str:
    return f"`{units[0].title}` is" if len(units) == 1 else f"{count(len(units), 'test')} are"
