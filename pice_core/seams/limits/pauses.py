"""Retries that a change left with no pause between their attempts."""

from collections.abc import Iterator

from pice_core.results import Place
from pice_core.seams.facts import Facts
from pice_core.seams.limits.amounts import is_for_tests
from pice_core.seams.limits.attempts import MANY, Attempts, all_attempts, earlier
from pice_core.seams.limits.expressions import words_of
from pice_core.seams.limits.facts import Setting
from pice_core.seams.limits.programs import Programs
from pice_core.seams.problems import Located, Problem
from pice_core.seams.regexes import regex

_FEW = 3  # attempts, which need no pause
_NAMES_A_COUNT = regex(r"(?i)attempts|count|tries|times")
_NAMES_A_PAUSE = regex(r"(?:retry|reconnect|backoff).*(?:delay|wait|interval|sleep|ms|seconds|factor)$|backoff$")
_MEND = "Wait between attempts, with an exponential backoff and a limit."


def without_pause(facts: Facts, base: Facts) -> list[Problem]:
    problems: dict[tuple[str, str], Problem] = {}
    for each in sorted(facts.derived(all_attempts), key=lambda each: (each.has_pause, each.retry.is_guess)):
        if each.times != 1 and each.identity not in problems and (problem := _judged(each, facts, base)):
            problems[each.identity] = problem
    cited = {(place.path, place.line) for problem in problems.values() for place in (problem.here, *problem.there)}
    return [*problems.values(), *(p for p in _zeroed(facts, base) if (p.here.path, p.here.line) not in cited)]


def _judged(each: Attempts, facts: Facts, base: Facts) -> Problem | None:
    retry = each.retry
    if facts.files[retry.path] == base.files.get(retry.path) and not (each.count_trail or each.zero_trail):
        return None
    before = earlier(each, facts, base)
    now = [other for other in facts.derived(all_attempts) if other.identity == each.identity]
    if each.backs_off:
        has_fewer = len(now) == len(before) and sum(a.retry.pauses for a in now) < sum(a.retry.pauses for a in before)
        return _problem(each, facts, "and no longer pauses after every failure", is_sure=False) if has_fewer else None
    has_lost_it = len(now) >= len(before) and (
        sum(a.backs_off for a in now) < sum(a.backs_off for a in before)
        or sum(a.has_pause for a in now) < sum(a.has_pause for a in before)
    )
    if not (has_lost_it or _is_too_many(each, before)):
        return None
    if each.has_pause:
        return _problem(each, facts, "with only its library's fixed pause, and no backoff", is_sure=False)
    zero = "".join(f": `{setting.name}` is 0" for setting in each.zero_trail[:1])
    is_sure = not retry.is_guess and (has_lost_it or each.times >= MANY)
    return _problem(each, facts, f"with no pause between attempts{zero}", is_sure=is_sure)


def _is_too_many(each: Attempts, before: list[Attempts]) -> bool:
    if each.retry.is_guess:
        return False
    if not each.times:
        return not (each.has_pause or before)
    never_pauses = each.retry.label.endswith("_upstream_tries")  # nginx turns to another server
    least = MANY if each.has_pause or never_pauses else _FEW + 1
    return each.times >= least and all(each.times > old.times for old in before if not old.backs_off)


def _problem(each: Attempts, facts: Facts, fault: str, *, is_sure: bool) -> Problem:
    retry = each.retry
    places: list[Located] = [*each.zero_trail, retry, *each.count_trail]
    places += [Place(retry.path, retry.other_line)] if retry.other_line else []
    places += [user.retry for user in facts.derived(all_attempts) if retry in user.count_trail]
    return Problem((*each.identity, "no pause"), f"{each.said} {fault}.", places[0], places[1:], _MEND, is_sure)


def _zeroed(facts: Facts, base: Facts) -> Iterator[Problem]:
    """A setting that is named as a retry's pause and has become zero, though its use was not understood."""
    for path in (path for path, packed in facts.files.items() if packed != base.files.get(path)):
        settings = _settings_in(facts, path)
        for setting in (setting for setting in settings if _names_a_pause(setting) and _written(facts, setting) == [0]):
            same = (
                old for old in _settings_in(base, path) if (old.name, old.context) == (setting.name, setting.context)
            )
            if (was := [number for old in same for number in _written(base, old)]) and all(was):
                counts = [other for other in settings if other != setting and _NAMES_A_COUNT.search(other.name)]
                counts.sort(key=lambda count: abs(count.line - setting.line))
                message = f"`{setting.name}` was {was[0]:g} and is now 0, so retries have no pause between attempts."
                yield Problem((path, setting.name, "is zero"), message, setting, counts[:1], _MEND, understood=False)


def _settings_in(facts: Facts, path: str) -> list[Setting]:
    variables = facts.derived(Programs).resolver.variables
    return [*facts.under(Setting, path), *(variable for variable in variables if variable.path == path)]


def _names_a_pause(setting: Setting) -> bool:
    words = words_of(setting.name)
    is_named = _NAMES_A_PAUSE.search(" ".join((*setting.context.split()[-2:], *words)))
    return bool(is_named) and "max" not in words and not is_for_tests(setting.path, setting.context)


def _written(facts: Facts, setting: Setting) -> list[float]:
    amounts = facts.derived(Programs).resolver.amounts(setting.value, setting)
    return [amount.number for amount in amounts if not amount.trail]
