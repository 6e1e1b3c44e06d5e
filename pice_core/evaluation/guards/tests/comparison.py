"""Compares the tests from before a change with those after it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property

from pice_core.evaluation.guards.tests.alarms import Alarm, line_now
from pice_core.evaluation.guards.tests.checks import Check, Checks
from pice_core.evaluation.guards.tests.claims import CASE, HELPER, NAMED, Claim
from pice_core.evaluation.guards.tests.languages import language_of
from pice_core.evaluation.guards.tests.pairing import pair_up
from pice_core.evaluation.guards.tests.renames import Renames
from pice_core.evaluation.guards.tests.strength import upholds, values
from pice_core.evaluation.guards.tests.switches import Skips, Switch, collection_hooks, early_exits, focuses
from pice_core.evaluation.guards.tests.units import Excerpt, TestFile, Unit
from pice_core.evaluation.guards.tests.words import literals, names, words_of
from pice_core.git.diff import FileDiff
from pice_core.text import count

_MAX_CANDIDATES = 200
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
        self._reading = cache(Checks)
        self._skips = cache(Skips)
        self._checks = cache(self._read_checks)
        self._unmatched = cache(self._match_checks)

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
            elif switch := self._new_skip(old, new):
                skipped[new.file.path, switch.excerpt].append(new)
            elif old.context != new.context:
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
                for line, text in find(file):
                    earlier[words := words_of(text)] -= 1
                    if earlier[words] < 0:
                        yield Alarm(rule, message, file.path, line, after=text)

    def _new_skip(self, old: Unit, new: Unit) -> Switch | None:
        if new.is_hook:  # it counts against the tests that it runs for
            return None
        before, after = (self._skips(unit.file).of(unit) for unit in (old, new))
        if old.text != new.text:
            before += early_exits(old, self._reading(old))
            after += early_exits(new, self._reading(new))
        if any(not switch.condition for switch in before) and len(after) <= len(before):
            return None
        known = [set(self._renames.apply(switch.condition)) for switch in before]
        for switch in after:
            condition = set(self._renames.apply(switch.condition))
            if not any(condition <= earlier and bool(condition) == bool(earlier) for earlier in known):
                return switch
        return None

    def _deleted(self, file: TestFile, units: list[Unit]) -> Iterator[Alarm]:
        diff = self._diffs[file.path]
        now = next((each for each in self._new if each.path == diff.path), None)
        if now is None or (file.is_collected and not now.is_collected):
            how = "deleted with this file" if diff.new_blob is None else f"no longer collected: {file.path} was renamed"
            before = "\n".join(unit.text for unit in units)
            yield Alarm("test_deleted", f"{_listed(units)} {how}.", diff.path, units[0].line, before)
            return
        for unit in units:
            how, line = "deleted", line_now(diff, unit.line)
            if unit in self._pairs or unit.words in {each.words for each in now.helpers.values()}:
                how = "no longer collected"
            elif unit.name and any(unit.name in now.text(comment) for comment in now.comments):
                how = "commented out"
            elif now.is_broken and not file.is_broken:
                how = "not to be found: the file no longer parses"
            yield Alarm("test_deleted", f"{_listed([unit])} {how}.", diff.path, line, unit.text)

    def _read_checks(self, unit: Unit) -> list[Check]:
        apply = self._renames.apply

        def renamed(claim: Claim) -> Claim:
            return claim._replace(subject=apply(claim.subject), expected=apply(claim.expected))

        checks = self._reading(unit).all()
        return [check._replace(claim=renamed(check.claim), inlined=apply(check.inlined)) for check in checks]

    def _match_checks(self, old: Unit, new: Unit) -> tuple[list[Check], list[Check]]:
        """The checks that the test lost, and those that it gained."""
        waiting: dict[Claim, list[Check]] = defaultdict(list)
        for check in reversed(self._checks(new)):
            waiting[check.claim].append(check)
        unsure = []
        for check in self._checks(old):
            same = next((each for each in reversed(waiting[check.claim]) if _runs_as_surely(check, each)), None)
            if same:
                waiting[check.claim].remove(same)
            elif not check.idle:
                unsure.append(check)
        gained = sorted((check for checks in waiting.values() for check in checks), key=lambda each: each.excerpt)
        lost = []
        for check in unsure:
            heirs = (e for e in gained[:_MAX_CANDIDATES] if _stands_for(check, e))
            if heir := next(heirs, None):
                gained.remove(heir)
            else:
                lost.append(check)
        return lost, gained

    @cached_property
    def _gains(self) -> dict[Unit, list[Check]]:
        """Checks that are new where they stand, and that run."""
        origins = {new: old for old, new in self._pairs.items()}
        gains = {}
        for unit in self._new_units:
            old = origins.get(unit)
            if (old is None or old.context != unit.context) and unit.is_collected:
                if old or not self._skips(unit.file).of(unit) or not unit.is_test:
                    checks = self._unmatched(old, unit)[1] if old else self._checks(unit)
                    gains[unit] = [check for check in checks if not check.idle]
        return gains

    @cached_property
    def _gainers(self) -> dict[str, list[Unit]]:
        """Tests that gained a check, by each of that check's values and by its relation."""
        index = defaultdict(list)
        for unit, checks in self._gains.items():
            for key in {key for check in checks for key in (*_stated(check.claim), check.claim.relation)}:
                index[key].append(unit)
        return index

    def _has_moved(self, check: Check, old: Unit, new: Unit | None) -> bool:
        """Into a helper or hook that the test uses, into a table of cases, or into a test that was split from it."""
        claim, stated = check.claim, Counter(_stated(check.claim))
        if new and any(self._is_done_by(helper, claim, new) for helper in self._helpers_of(new, old)):
            return True
        rivals = min((self._gainers[key] for key in stated or [claim.relation]), key=len)
        for unit in rivals[:_MAX_CANDIDATES]:
            if not unit.is_test or (unit is not new and not _is_made_from(unit, old)):
                continue
            fixed = [each.claim for each in self._gains[unit][:_MAX_CANDIDATES] if each.claim[:2] == claim[:2]]
            for each in self._gains[unit]:
                takes_values = each.claim.relation in (CASE, HELPER) and each.claim.relation != claim.relation
                if takes_values and stated:
                    missing = stated - Counter(_stated(each.claim))
                    if not missing or (missing != stated and any(missing == Counter(_stated(c)) for c in fixed)):
                        return True
                if unit is not new and upholds(claim, each.claim) and claim.subject == each.claim.subject:
                    return True
        return False

    def _helpers_of(self, new: Unit, old: Unit) -> Iterator[Unit]:
        """Those that newly do something for the test."""
        for unit in self._new_helpers:
            is_called = unit.name in new.vocabulary or (unit.is_hook and unit.file is new.file)
            if is_called and (self._gains.get(unit) or unit.name not in old.vocabulary):
                yield unit

    @cached_property
    def _new_helpers(self) -> list[Unit]:
        return [unit for unit in self._new_units if not unit.is_test]

    def _is_done_by(self, helper: Unit, claim: Claim, caller: Unit) -> bool:
        passed = set(values(self._renames.apply(caller.words)))
        for check in self._checks(helper):
            is_alike = (check.claim.relation, check.claim.negated) == (claim.relation, claim.negated)
            if is_alike and not check.idle and not helper.is_hook:
                own = set(values(check.claim.expected))
                if set(values(claim.expected)) <= (own or passed) or upholds(claim, check.claim):
                    return True
            elif is_alike and check in self._gains.get(helper, ()) and upholds(claim, check.claim):
                return True
        return False

    def _lives_on(self, old: Unit) -> bool:
        """Whether a test that is gone was split up, or merged into others."""
        checks = [check for check in self._checks(old) if not check.idle and not _is_plumbing(check.claim)]
        return bool(checks) and all(self._has_moved(check, old, None) for check in checks)

    def _weakened(self, old: Unit, new: Unit) -> Iterator[Alarm]:
        lost, gained = self._unmatched(old, new)
        gained = list(gained)
        lost_a_step = _errors_received(new) < _errors_received(old) and new.words.count("_") <= old.words.count("_")
        found: dict[tuple[str, str], list[tuple[Check, Check | None]]] = defaultdict(list)
        for check in lost:
            if (_is_plumbing(check.claim) and lost_a_step) or self._has_moved(check, old, new):
                continue
            if check.claim.relation == HELPER and check.claim.spelling not in new.file.helpers and gained:
                continue  # it was inlined
            heir = max(gained[:_MAX_CANDIDATES], key=lambda each: _kinship(check, each), default=None)
            heir = heir if heir and _kinship(check, heir) > 0 else None
            if heir:
                gained.remove(heir)
            found[_what_happened(check, heir)].append((check, heir))
        for (rule, what), edits in found.items():
            first, heir = edits[0]
            is_in_place = self._diffs[old.file.path].path == new.file.path
            line = line_now(self._diffs[old.file.path], first.excerpt.line) if is_in_place else new.line
            before = "\n".join(dict.fromkeys(check.excerpt.text for check, _ in edits))
            after = "\n".join(dict.fromkeys(each.excerpt.text for _, each in edits if each))
            message = f"In `{new.title}`, {what}."
            yield Alarm(rule, message, new.file.path, heir.excerpt.line if heir else line, before, after)


def _has_dropped_out(old: Unit, new: Unit) -> bool:
    return not new.is_collected or (old.file.is_collected and not new.file.is_collected and not _is_shared(new))


def _is_shared(test: Unit) -> bool:
    """Written to be run from elsewhere."""
    is_inherited = any(re.search(r"Mixin|Base|Abstract|Trait", suite) for suite in test.suites)
    return is_inherited or any(span.name and span.role.name != "SUITE" for span in test.span.ancestors())


def _runs_as_surely(old: Check, new: Check) -> bool:
    return (bool(old.idle) or not new.idle) and new.conditions <= old.conditions


def _stands_for(old: Check, new: Check) -> bool:
    """Also where a variable was extracted or inlined."""
    if new.claim.spelling == NAMED != old.claim.spelling:
        return False
    is_same_subject = old.inlined == new.claim.subject != ()
    return _runs_as_surely(old, new) and (
        upholds(old.claim, new.claim._replace(subject=old.claim.subject) if is_same_subject else new.claim)
        or (new.inlined != new.claim.subject and upholds(old.claim, new.claim._replace(subject=new.inlined)))
    )


def _stated(claim: Claim) -> tuple[str, ...]:
    return literals(claim.subject) + literals(claim.expected)


def _is_plumbing(claim: Claim) -> bool:
    """Go's check that a step gave no error, which comes and goes with the step."""
    return claim.expected == ("null",) and not claim.negated and any(map(_ERROR_NAME.fullmatch, claim.subject[:1]))


def _errors_received(unit: Unit) -> int:
    return len(re.findall(r"\b(?:err\w*|\w+Err) :?= |NoError\(t, \w[\w.]*\(", unit.text))


def _is_made_from(new: Unit, old: Unit) -> bool:
    ours, theirs = (set(literals(unit.words)) for unit in (old, new))
    shared = len(old.vocabulary & new.vocabulary) / min(len(old.vocabulary), len(new.vocabulary))
    return shared >= 0.6 and (
        ours <= theirs or theirs <= ours or len(ours & theirs) >= 0.6 * min(len(ours), len(theirs))
    )


def _kinship(old: Check, new: Check) -> float:
    """How likely it is that one was edited into the other."""
    if (old.claim.relation == CASE) != (new.claim.relation == CASE):
        return 0
    ours, theirs = ({*names(c.subject + c.expected), *_stated(c)} for c in (old.claim, new.claim))
    return (
        len(ours & theirs) / max(len(ours | theirs), 1)
        + (old.claim.subject == new.claim.subject)
        + 0.1 * bool(new.idle)
    )


def _what_happened(old: Check, new: Check | None) -> tuple[str, str]:
    if old.claim.relation == CASE:
        return ("expectation_changed", "a case changed") if new else ("test_deleted", "a case was removed")
    if new is None:
        return "assertion_removed", "an assertion was removed"
    if new.idle:
        return "assertion_weakened", f"an assertion {new.idle}"
    if new.conditions > old.conditions and upholds(old.claim, new.claim):
        return "assertion_weakened", "an assertion now runs only under a condition"
    if old.claim[:2] != new.claim[:2] or old.claim[:4] == new.claim[:4]:
        return "assertion_weakened", "an assertion was replaced by one that does not imply it"
    if old.claim.expected == new.claim.expected:
        return "expectation_changed", "an assertion now checks something else"
    return "expectation_changed", "an expected value changed"


def _listed(units: list[Unit]) -> str:
    return f"`{units[0].title}` is" if len(units) == 1 else f"{count(len(units), 'test')} are"
