"""Retries with their numbers worked out."""

import math
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.files import language_of
from pice_core.seams.limits.amounts import Amount, is_for_tests
from pice_core.seams.limits.expressions import run_together, words_of
from pice_core.seams.limits.facts import ZERO, Retry, Setting
from pice_core.seams.limits.programs import Programs
from pice_core.seams.regexes import regex

_COUNTER = regex(r"attempts?|(?:re)?tries|retry|count(?:er)?|failures|errors|.")
MANY = 10  # attempts; a change that makes more fails


class Attempts(NamedTuple):
    retry: Retry
    times: float  # 0 if it is not known
    has_pause: bool
    count_trail: tuple[Setting | Retry, ...]  # where the count comes from
    zero_trail: tuple[Setting, ...]  # where a pause of zero comes from

    @property
    def identity(self) -> tuple[str, str]:
        return self.retry.path, self.retry.function

    @property
    def backs_off(self) -> bool:
        return self.has_pause and not self.retry.is_steady

    @property
    def said(self) -> str:
        retry = self.retry
        label = retry.label if " " in retry.label or "`" in retry.label else f"`{retry.label}`"
        who = (
            f"`{retry.function}` ({label})"
            if retry.function and language_of(retry.path)
            else f"{label} in {retry.path}"
        )
        if self.times in (0, math.inf):
            return f"{who} tries again{' without end' if self.times else ''}"
        retries = "" if retry.counts_first else f" (once, and {self.times - 1:g} retries)"
        source = "".join(f", by `{place.name}`" for place in self.count_trail[:1] if isinstance(place, Setting))
        return f"{who} tries {self.times:g} times{retries}{source}"


def all_attempts(facts: Facts) -> list[Attempts]:
    found = [_worked_out(facts, retry) for retry in facts.of(Retry) if not is_for_tests(retry.path)]
    return [_through_its_helper(facts, each, found) if each.retry.helper and not each.times else each for each in found]


def earlier(each: Attempts, facts: Facts, base: Facts) -> list[Attempts]:
    """Those of its function on the base, or else those like it whose function has moved or been renamed."""
    before = base.derived(all_attempts)
    if same := [old for old in before if old.identity == each.identity]:
        return same
    present = {other.identity for other in facts.derived(all_attempts)}
    alike = (
        old
        for old in before
        if (old.retry.label, old.times, old.has_pause) == (each.retry.label, each.times, each.has_pause)
    )
    return [old for old in alike if old.identity not in present][:1]


def _worked_out(facts: Facts, retry: Retry) -> Attempts:
    counts, pauses = (facts.derived(Programs).resolver.amounts(value, retry) for value in (retry.attempts, retry.pause))
    most = max(counts, key=lambda amount: amount.number, default=None)
    is_endless = retry.attempts == ZERO and retry.counts_first  # no retries after the first try is one try
    count = math.inf if is_endless else most.number + (not retry.counts_first) if most else 0
    zero = next((amount for amount in pauses if not (amount.number or _counts_up(amount))), None)
    return Attempts(retry, count, zero is None, most.trail[::-1] if most else (), zero.trail[::-1] if zero else ())


def _counts_up(amount: Amount) -> bool:
    """As the `attempt` in `100 * attempt` does, which only starts at zero."""
    return any(_COUNTER.fullmatch("".join(words_of(setting.name)[-1:])) for setting in amount.trail)


def _through_its_helper(facts: Facts, user: Attempts, every: list[Attempts]) -> Attempts:
    name, package = user.retry.helper, facts.package_of(user.retry.path)
    near = [each for each in every if facts.package_of(each.retry.path) == package and not each.retry.helper]
    is_configured = user.retry.label == "@Retry"
    for key in (run_together(name), "default") if is_configured else (name,):
        for helper in near:
            if key in helper.retry.known_as and is_configured != bool(language_of(helper.retry.path)):
                return user._replace(times=helper.times, count_trail=(*helper.count_trail, helper.retry))
    return user
