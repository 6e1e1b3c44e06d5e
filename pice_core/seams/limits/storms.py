"""retry_storm: retries with no pause between them, and retries around retries."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.results import Place
from pice_core.seams.facts import Facts
from pice_core.seams.files import language_of
from pice_core.seams.limits.amounts import is_test_setting
from pice_core.seams.limits.expressions import words_of
from pice_core.seams.limits.facts import ZERO, Retry, Setting
from pice_core.seams.limits.programs import Programs, peers
from pice_core.seams.problems import Located, Problem
from pice_core.seams.regexes import regex

_ENDLESS = float("inf")
_FEW, _MANY = 3, 10  # attempts: so few need no pause, and so many fail a change that gives them none
_MOST_NESTED, _MOST_ACROSS = 5, 15  # attempts in all: in one program, and between a page and its server
_NAMES_A_COUNT = regex(r"(?i)attempts|count|tries|times")
_NAMES_A_PAUSE = regex(r"(?:retry|reconnect|backoff).*(?:delay|wait|interval|sleep|ms|seconds|factor)$|backoff$")


class _Known(NamedTuple):
    """A retry, with its numbers worked out."""

    retry: Retry
    attempts: float  # 0 if it is not known
    has_pause: bool
    count_trail: tuple[Located, ...]
    pause_trail: tuple[Located, ...]

    @property
    def identity(self) -> tuple[str, ...]:
        return self.retry.path, self.retry.function

    @property
    def name(self) -> str:
        retry = self.retry
        label = retry.label if " " in retry.label or "`" in retry.label else f"`{retry.label}`"
        if retry.function and language_of(retry.path):
            return f"`{retry.function}` ({label})"
        return f"{label} in {retry.path}"

    @property
    def tries(self) -> str:
        if self.attempts in (0, _ENDLESS):
            return "tries again" + " without end" * bool(self.attempts)
        names = "".join(f", by `{place.name}`" for place in self.count_trail[:1] if isinstance(place, Setting))
        retries = "" if self.retry.counts_first else f" (once, and {self.attempts - 1:g} retries)"
        return f"tries {self.attempts:g} times{retries}{names}"


def _known(facts: Facts) -> list[_Known]:
    resolver = facts.derived(Programs).resolver
    found = []
    for retry in facts.of(Retry):
        counts, pauses = (resolver.amounts(value, retry) for value in (retry.attempts, retry.pause))
        count = max(counts, key=lambda amount: amount.number, default=None)
        attempts = _ENDLESS if retry.attempts == ZERO else count.number + (not retry.counts_first) if count else 0
        # A name that is given zero anywhere on its way was most likely given it by the change.
        zero = next((amount for amount in pauses if not amount.number), None)
        trails = (tuple(reversed(amount.trail)) if amount else () for amount in (count, zero))
        found += [] if is_test_setting(retry) else [_Known(retry, attempts, zero is None, *trails)]
    return [_through_its_helper(facts, each, found) if each.retry.helper else each for each in found]


def _through_its_helper(facts: Facts, user: _Known, every: list[_Known]) -> _Known:
    name, package = user.retry.helper, facts.package_of(user.retry.path)
    near = [each for each in every if facts.package_of(each.retry.path) == package and not each.retry.helper]
    configured = [each for each in near if not language_of(each.retry.path)]
    helpers = [each for each in near if name in each.retry.known_as and language_of(each.retry.path)]
    for key in ("".join(words_of(name)), "default") if user.retry.label == "@Retry" else ():
        helpers = helpers or [each for each in configured if key in each.retry.known_as]
    if user.attempts or not helpers:
        return user
    return user._replace(attempts=helpers[0].attempts, count_trail=(*helpers[0].count_trail, helpers[0].retry))


def find_storms(facts: Facts, base: Facts) -> Iterator[Problem]:
    now = facts.derived(_known)
    unpaced = list(_without_pause(facts, base, now))
    yield from unpaced
    yield from _multiplied(facts, base)
    if facts is not base:
        cited = {(place.path, place.line) for problem in unpaced for place in (problem.here, *problem.there)}
        yield from (problem for problem in _zeroed(facts, base) if (problem.here.path, problem.here.line) not in cited)


def has_retries(facts: Facts) -> bool:
    return bool(facts.of(Retry))


def _without_pause(facts: Facts, base: Facts, now: list[_Known]) -> Iterator[Problem]:
    lacking = [each for each in now if (not each.has_pause or each.retry.is_steady) and each.attempts != 1]
    before = base.derived(_known) if lacking else []
    paced_then, paced_now = (
        Counter(k.identity for k in known if k.has_pause and not k.retry.is_steady) for known in (before, now)
    )
    moved = {(k.retry.label, k.attempts) for k in before if not k.has_pause} if facts is not base else set()
    gone = {k.identity for k in before} - {k.identity for k in now}
    said = set()
    for each in sorted(lacking, key=lambda each: each.retry.is_guess):
        retry = each.retry
        earlier = [k for k in before if k.identity == each.identity and facts is not base]
        has_lost_it = paced_now[each.identity] < paced_then[each.identity]
        has_lost_it |= not each.has_pause and sum(k.has_pause for k in earlier) > sum(
            k.has_pause for k in now if k.identity == each.identity
        )
        most_then = max((k.attempts for k in earlier if not k.has_pause or k.retry.is_steady), default=0)
        least = _MANY if each.has_pause or retry.layer == "proxy" and retry.label.endswith("_tries") else _FEW + 1
        has_moved = (
            not earlier
            and (retry.label, each.attempts) in moved
            and any(k.identity in gone for k in before if k.attempts == each.attempts)
        )
        is_uncounted = not (each.attempts or each.has_pause or earlier or facts is base or gone)
        is_too_many = (
            is_uncounted
            and not retry.is_guess
            or each.attempts >= least
            and each.attempts > most_then
            and not retry.is_guess
            and not has_moved
        )
        if (has_lost_it or is_too_many) and each.identity not in said:
            said.add(each.identity)
            how = (
                "with only its library's fixed pause, and no backoff"
                if each.has_pause
                else "with no pause between attempts"
            )
            zero = "".join(f": `{place.name}` is 0" for place in each.pause_trail[:1] if isinstance(place, Setting))
            users = [k.retry for k in now if retry in k.count_trail]
            places = [
                *each.pause_trail,
                retry,
                *each.count_trail,
                *[Place(retry.path, retry.other_line)] * bool(retry.other_line),
                *users,
            ]
            yield Problem(
                (*each.identity, "no pause", f"{each.attempts:g}", str(each.has_pause)),
                f"{each.name} {each.tries} {how}{zero}.",
                places[0],
                places[1:],
                "Wait between attempts, with an exponential backoff and a limit.",
                not each.has_pause and (has_lost_it or each.attempts >= _MANY) and not retry.is_guess,
            )


def _zeroed(facts: Facts, base: Facts) -> Iterator[Problem]:
    """A setting that is named as a retry's pause and has become zero, though its use was not understood."""

    def pauses(tree: Facts) -> Iterator[tuple[Setting, list[float]]]:
        resolver = tree.derived(Programs).resolver
        for setting in (*tree.of(Setting), *resolver.variables):
            words = " ".join((*setting.context.split()[-2:], *words_of(setting.name)))
            if _NAMES_A_PAUSE.search(words) and "max" not in words_of(setting.name) and not is_test_setting(setting):
                yield (
                    setting,
                    [amount.number for amount in resolver.amounts(setting.value, setting) if not amount.trail],
                )

    zeroes = [setting for setting, numbers in pauses(facts) if numbers == [0]]
    earlier = list(pauses(base)) if zeroes else []
    for setting in zeroes:
        was = [
            n
            for old, numbers in earlier
            if (old.path, old.name, old.context) == (setting.path, setting.name, setting.context)
            for n in numbers
        ]
        if was and all(was):
            beside = (*facts.under(Setting, setting.path), *facts.derived(Programs).resolver.variables)
            counts = [s for s in beside if s.path == setting.path and s != setting and _NAMES_A_COUNT.search(s.name)]
            yield Problem(
                (setting.path, setting.name, "is zero"),
                f"`{setting.name}` was {was[0]:g} and is now 0, so retries have no pause between attempts.",
                setting,
                sorted(counts, key=lambda count: abs(count.line - setting.line))[:1],
                "Wait between attempts, with an exponential backoff.",
                understood=False,
            )


def _multiplied(facts: Facts, base: Facts) -> Iterator[Problem]:
    over = [
        (outer, inner, is_sure)
        for outer, inner, most, is_sure in facts.derived(_nested)
        if outer.attempts * inner.attempts > most
    ]
    before: dict[object, float] = {}
    for outer, inner, _, _ in base.derived(_nested) if over and facts is not base else ():
        key = (outer.identity, inner.identity)
        before[key] = max(before.get(key, 0), outer.attempts * inner.attempts)
    unchanged = {(k.identity, k.attempts) for k in base.derived(_known)} if over and facts is not base else set()
    said = set()
    for outer, inner, is_sure in sorted(over, key=lambda nest: not nest[2]):
        product = outer.attempts * inner.attempts
        changed = next((each for each in (outer, inner) if (each.identity, each.attempts) not in unchanged), None)
        if facts is not base and (
            product <= before.get((outer.identity, inner.identity), 0) or changed in said or not (changed or is_sure)
        ):
            continue
        said.add(changed)
        first, second = (inner, outer) if changed is inner else (outer, inner)
        total = "endless" if product == _ENDLESS else f"{product:g}"
        yield Problem(
            (*outer.identity, *inner.identity, total),
            f"{outer.name} {outer.tries}, around {inner.name}, which {inner.tries}: {total} attempts for one request.",
            first.retry,
            [second.retry, *first.count_trail, *second.count_trail],
            "Retry in one layer only.",
            is_sure and product > _MANY,
        )


def _nested(facts: Facts) -> list[tuple[_Known, _Known, int, bool]]:
    """Each outer and inner retry, the most attempts that they may make, and whether it is sure that they nest."""
    programs = facts.derived(Programs)
    counted = [each for each in facts.derived(_known) if each.attempts > 1]
    found = []
    for outer in counted:
        for inner in counted:
            if inner is outer or inner.retry in outer.count_trail or outer.retry in inner.count_trail:
                continue
            if outer.retry.layer == "code" and _repeats(facts, outer.retry, inner.retry):
                is_guess = outer.retry.is_guess and inner.retry.is_guess
                if _ENDLESS not in (outer.attempts, inner.attempts):
                    found.append((outer, inner, _MOST_NESTED, not is_guess))
            elif outer.retry.layer != "code" and not inner.retry.is_guess and inner.attempts != _ENDLESS:
                if most := _passes_to(programs, outer.retry, inner.retry):
                    found.append((outer, inner, most, False))
    return found


def _repeats(facts: Facts, outer: Retry, inner: Retry) -> bool:
    if language_of(outer.path) != language_of(inner.path) or outer.helper in inner.known_as and outer.helper:
        return False
    names = set(outer.uses) & set(inner.known_as)
    if outer.path == inner.path:
        if outer.span == inner.span:
            return set(outer.uses) > set(inner.uses) or (outer.line < inner.line and outer.label != inner.label)
        return outer.span[0] <= inner.line <= outer.span[1] or (
            bool(names) and not inner.span[0] <= outer.line <= inner.span[1]
        )
    folder, name = posixpath.split(inner.path)
    stem = "".join(words_of(name.partition(".")[0]))
    stem = (
        "".join(words_of(posixpath.basename(folder)))
        if stem in ("index", "init", "mod") or name.endswith(".go")
        else stem
    )
    is_imported = stem in outer.modules or any("".join(words_of(word)) == stem for word in outer.uses)
    is_near = facts.package_of(outer.path) == facts.package_of(inner.path)
    needs_no_import = name.endswith((".go", ".java")) and posixpath.dirname(outer.path) == folder
    is_class_wide = inner.layer == "client" and any("".join(words_of(word)) == stem for word in outer.uses)
    return is_class_wide or (
        bool(names) and (is_imported or needs_no_import or (is_near and any(len(words_of(n)) > 1 for n in names)))
    )


def _passes_to(programs: Programs, outer: Retry, inner: Retry) -> int:
    """The most attempts in all, if the requests that one repeats reach the other's program. Else 0."""
    if outer.is_guess or inner.layer == "proxy" and outer.layer == "proxy" or programs.in_browser(inner.path):
        return 0
    if not language_of(inner.path) and inner.layer != "proxy" and not inner.known_as:
        return 0
    if outer.layer == "proxy":
        return _MANY - 2 if outer.path != inner.path else 0
    if programs.in_browser(outer.path):
        return _MOST_ACROSS
    callers = (
        (stack, service)
        for stack, service in programs.services
        if service.runs(outer.path) and not service.runs(inner.path)
    )
    return (
        _MOST_ACROSS
        if any(peer.runs(inner.path) for stack, service in callers for peer in peers(stack, service))
        else 0
    )
