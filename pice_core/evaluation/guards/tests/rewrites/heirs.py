"""Whether a check in the new version of a test stands for one in the old."""

from collections import ChainMap, Counter
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

from pice_core.evaluation.guards.tests.checks import Check, Checks
from pice_core.evaluation.guards.tests.claims import CASE, NAMED, Claim
from pice_core.evaluation.guards.tests.outline import Span
from pice_core.evaluation.guards.tests.renames import Renames
from pice_core.evaluation.guards.tests.rewrites.echoes import is_echo, set_up_terms
from pice_core.evaluation.guards.tests.rewrites.implication import implies, restatements
from pice_core.evaluation.guards.tests.rewrites.shapes import Item, items
from pice_core.evaluation.guards.tests.rewrites.spelling import is_only_rewrapped, respelled, unfolded
from pice_core.evaluation.guards.tests.strength import raises_a_flag, upholds
from pice_core.evaluation.guards.tests.words import (
    ABSENT,
    NAME,
    Words,
    is_literal,
    is_name,
    is_string,
    literals,
    names,
    outermost,
    split,
    unwrapped,
)

_MAX_DEPTH = 3
_MAX_WORDS = 2000


class _Version:
    """Spells out the checks of one version of a test, so that they can be held against those of the other."""

    def __init__(self, checks: Checks, other: Checks, constants: dict[str, str], renames: Renames):
        self._checks, self._constants, self._renames = checks, constants, renames
        self._theirs = {word for before, word in pairwise(renames.apply(other.unit.words)) if before != "."}
        self._variables = ChainMap[str, Any](
            dict.fromkeys(checks.unit.vocabulary | other.unit.vocabulary), checks.unit.file.shared, constants
        )
        self.plain = cache(self._plain)
        self.restated = cache(lambda check: list(restatements(self.plain(check))))

    @cached_property
    def terms(self) -> set[str]:
        return set_up_terms(self._checks)

    @cached_property
    def names(self) -> set[str]:
        return set(NAME.findall(" ".join(self._checks.unit.context)))

    def anonymous(self, subject: Words) -> Words:
        """Without the names of the test's variables that the other version lacks."""
        own = {word for word in subject if word in self._checks.bindings.assigned and word not in self._theirs}
        return tuple("_" if word in own and _is_free(subject, at) else word for at, word in enumerate(subject))

    def _plain(self, check: Check) -> Claim:
        subject, expected = (
            unwrapped(self._renames.apply(respelled(self._expand(words, check.span, _MAX_DEPTH))))
            for words in (check.claim.subject, check.claim.expected)
        )
        subject = _without_opening_group(subject)
        subject = subject if names(subject) else check.claim.subject  # else it is filled in after it is bound
        return check.claim._replace(subject=subject[: -1 if subject[-1:] == (",",) else None], expected=expected)

    def _expand(self, words: Words, user: Span, depth: int) -> Words:
        """With values in place of constants, and of the variables that only this version has."""
        bindings, expanded = self._checks.bindings, list[str]()
        words = unfolded(words, self._variables)
        for index, word in enumerate(words):
            find = bindings.constant if word in self._theirs else bindings.variable
            if depth and len(expanded) < _MAX_WORDS and _is_free(words, index) and (binding := find(word, user)):
                expanded += self._expand(bindings.value(binding), binding, depth - 1)
            elif word in self._constants:
                while expanded[-1:] == ["."] and expanded[1:] and is_name(expanded[-2]):
                    del expanded[-2:]
                expanded.append(self._constants[word])
            else:
                expanded.append(word)
        return tuple(expanded)


class Heirs:
    def __init__(self, old: Checks, new: Checks, renames: Renames):
        self._old = _Version(old, new, renames.old_constants, renames)
        self._new = _Version(new, old, renames.new_constants, renames)

    def is_restated(self, old: Check, new: Check) -> bool:
        """The same claim in other words, or one from which it follows."""
        if not _can_stand_in(old, new) or (old.claim.relation == CASE) != (new.claim.relation == CASE):
            return False
        if old.claim.relation == CASE:
            return self._is_same_case(old, new)
        return any(implies(now, was) for was in self._old.restated(old) for now in self._new.restated(new))

    def is_covered(self, old: Check, new: Check) -> bool:
        """By a claim about more, which may stand for several: the whole list for its length and an item."""
        was, now = self._old.plain(old), self._new.plain(new)
        if was.negated and was.expected in ABSENT and was.subject == now.subject and was.predicate != now.predicate:
            return _can_stand_in(old, new) and upholds(was, now)  # it only asked for anything at all
        return was.question != now.question and self.is_restated(old, new)

    def is_reworked(self, old: Check, new: Check) -> bool:
        """The same values are expected, though the way to the result may differ."""
        if not _can_stand_in(old, new):
            return False
        was, now = self._old.plain(old), self._new.plain(new)
        claim = new.claim
        if was.expected == now.expected or is_only_rewrapped(was.expected, now.expected) or self._is_echo(was, now):
            claim = claim._replace(expected=old.claim.expected)
        if self._is_same_subject(old, new):
            claim = claim._replace(subject=old.claim.subject)
        spelled_out = claim._replace(subject=now.subject)
        if any(upholds(old.claim, each) for each in {new.claim, claim, spelled_out}):
            return True
        return upholds(old.claim._replace(subject=was.subject), spelled_out)

    def is_now_a_column(self, cells: set[Item], old: Check, new: Check) -> bool:
        """The same question, whose answer now comes from new cases, of which one gives the answer as it was."""
        was, now = old.claim, self._new.plain(new)
        is_a_parameter = bool(now.expected) and all(is_name(word) or word == "." for word in now.expected)
        if not (is_a_parameter and _can_stand_in(old, new) and was.predicate == now.predicate):
            return False
        is_listed = any(Item(column, was.expected) in cells for column in ("", now.expected[-1]))
        return is_listed and not now.expected[-1].isupper() and self._is_same_subject(old, new)

    def _is_same_subject(self, old: Check, new: Check) -> bool:
        """Though a variable was extracted, inlined or renamed."""
        was, now = old.claim.subject, new.claim.subject
        if was == new.inlined or old.inlined == now or self._old.plain(old).subject == self._new.plain(new).subject:
            return True
        is_made_constant = bool(names(old.inlined)) and not names(new.inlined)
        return self._old.anonymous(was) == self._new.anonymous(now) and not is_made_constant

    def _is_echo(self, was: Claim, now: Claim) -> bool:
        is_same_question = was.question == now.question and was.relation not in (CASE, "raises") and not was.negated
        return is_same_question and is_echo(was.expected, now.expected, self._old.terms, self._new.terms)

    def _is_same_case(self, old: Check, new: Check) -> bool:
        was, now = self._old.plain(old).expected, self._new.plain(new).expected
        if was == now or _only_drops_defaults(old, new):
            return True
        before, after = items(was), items(now)
        if before is None or after is None or len(before) != len(after):
            return False
        if not all(a.value == b.value or _is_rebuilt(a.value, b.value) for a, b in zip(before, after, strict=True)):
            return False
        columns = {(a.key, b.key) for a, b in zip(before, after, strict=True) if a.key != b.key}
        is_renamed = all(a not in self._new.names and b not in self._old.names for a, b in columns)
        return is_renamed and not raises_a_flag(old.claim, new.claim)


def runs_as_surely(old: Check, new: Check) -> bool:
    return (bool(old.idle) or not new.idle) and new.conditions <= old.conditions


def was_inlined(check: Check, old: Words, new: Words) -> bool:
    """Whether a variable that is called expected gave way to its value. `old` and `new` are the whole test."""
    if check.claim.spelling != NAMED or check.claim.subject[0] in new:
        return False
    lost = Counter(literals(old)) - Counter(literals(new))
    return lost.keys().isdisjoint(check.claim.expected)


def _can_stand_in(old: Check, new: Check) -> bool:
    return runs_as_surely(old, new) and (new.claim.spelling != NAMED or old.claim.spelling == NAMED)


def _without_opening_group(words: Words) -> Words:
    """The `(a()).b` that is left of `(await a()).b`, as `a().b`."""
    end = next((at for at, _ in outermost(words) if at), 0) if words[:1] == ("(",) else 0
    is_a_chain = end and all(is_name(word) or word in ".()" for _, word in outermost(words[1:end]))
    return words[1:end] + words[end + 1 :] if is_a_chain else words


def _is_rebuilt(old: Words, new: Words) -> bool:
    """An object that is made from the same values, though fewer of them are named."""
    if not all(names(value[:1]) and value[-1] == ")" for value in (old, new)):
        return False
    was, now = ([word for word, after in pairwise(value) if is_literal(word) and after != ":"] for value in (old, new))
    known = {"new", *(word.removeprefix('"') for word in old)}
    return bool(was) and was == now and known.issuperset(names(new)) and old[0] in new


def _only_drops_defaults(old: Check, new: Check) -> bool:
    was, now = (set(split(check.claim.expected[1:-1])) for check in (old, new))
    return bool(old.defaults) and now <= was and was - now <= old.defaults


def _is_free(words: Words, index: int) -> bool:
    """Whether the word is a variable, and no field, key or function."""
    owner = words[index - 2] if index > 1 and words[index - 1] == "." else "self"
    is_field = owner not in ("self", "this") and not is_string(owner)  # after a text, PHP's dot joins
    return is_name(words[index]) and not is_field and words[index + 1 : index + 2] not in ((":",), ("=",), ("(",))
