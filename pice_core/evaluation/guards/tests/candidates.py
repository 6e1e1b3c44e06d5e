"""Finds, among many new checks, the few that an old one may have become."""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice

from pice_core.evaluation.guards.tests.checks import Check
from pice_core.evaluation.guards.tests.claims import CASE, NAMED, Claim
from pice_core.evaluation.guards.tests.words import Words, literals, names

MAX_CANDIDATES = 30  # so that time follows the size of a change, and not its square


class Candidates:
    """New checks that no old one has been matched with yet."""

    def __init__(self, checks: list[Check]):
        self.left = dict(enumerate(checks))
        self._by_word: dict[str, dict[int, None]] = defaultdict(dict)
        for number, check in self.left.items():
            for word in _gist(check):
                self._by_word[word][number] = None

    def take_heir(self, old: Check, stands_for: Callable[[Check, Check], bool]) -> Check | None:
        return next((self._take(number) for number in self._near(old) if stands_for(old, self.left[number])), None)

    def near(self, old: Check) -> list[Check]:
        return [self.left[number] for number in self._near(old)]

    def take_nearest(self, old: Check) -> Check | None:
        """The one that it was most likely edited into."""
        kinship = {number: _kinship(old, self.left[number]) for number in self._near(old)}
        return self._take(max(kinship, key=kinship.__getitem__)) if any(kinship.values()) else None

    def _near(self, old: Check) -> list[int]:
        rarest = sorted(filter(None, (self._by_word[word] for word in sorted(_gist(old)))), key=len)[:3]
        groups = (*map(iter, rarest), iter(self.left))
        return sorted({number for group in groups for number in islice(group, MAX_CANDIDATES // 3)})

    def _take(self, number: int) -> Check:
        for word in _gist(check := self.left.pop(number)):
            del self._by_word[word][number]
        return check


def literals_of(claim: Claim) -> Words:
    return literals(claim.subject) + literals(claim.expected)


def _gist(check: Check) -> set[str]:
    return {*names(check.claim.subject + check.claim.expected), *literals_of(check.claim)}


def _kinship(old: Check, new: Check) -> float:
    is_same_kind = (old.claim.relation == CASE) == (new.claim.relation == CASE)
    if not is_same_kind or new.claim.spelling == NAMED != old.claim.spelling:
        return 0
    ours, theirs = _gist(old), _gist(new)
    is_same_subject = old.claim.subject == new.claim.subject
    return len(ours & theirs) / max(len(ours | theirs), 1) + is_same_subject + 0.1 * bool(new.idle)
