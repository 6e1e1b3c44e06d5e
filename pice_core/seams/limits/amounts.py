"""From a value to the numbers that it may come to, through constants, settings, config files and variables."""

import itertools
import math
import posixpath
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.limits.expressions import TOPIC, parse, words_of
from pice_core.seams.limits.facts import UNKNOWN, Limit, Setting, Value
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Declared

Variables = Mapping[str, Declared]
_SAYS_NOTHING = frozenset(
    "self this config cfg conf settings opts options env process get values c s app default".split()
)
_MOST_CHOICES, _MOST_STEPS = 8, 6
_MILLISECONDS_FROM = 1000  # a time with no unit that is so large is taken to be in them


class Amount(NamedTuple):
    number: float  # in seconds, if it is a time
    written: float
    trail: tuple[Setting, ...] = ()  # what it passed through, ending where it is written
    is_time: bool = False
    is_deployed: bool = False  # a container sets it, so no default counts
    is_overridden: bool = False  # it is such a default
    addends: tuple[float, ...] = ()  # if it is a sum


def as_setting(variable: Declared) -> Setting:
    return Setting(variable.path, variable.line, variable.name, "", parse(variable.value))


def is_test_setting(setting: Located) -> bool:
    return not {"test", "testing", "ci", "e2e"}.isdisjoint(
        words_of(f"{setting.path} {getattr(setting, 'context', '')}")
    )


class Resolver:
    def __init__(self, facts: Facts):
        self._facts = facts
        self.variables: list[Setting] = []
        self._deployed: set[Setting] = set()
        for variable in facts.of(Declared):
            if (
                variable.value
                and variable.origin not in ("comment", "ci", "properties")
                and TOPIC.search(variable.name)
            ):
                self.variables.append(as_setting(variable))
                if variable.origin in ("container", "config map"):
                    self._deployed.add(self.variables[-1])
        self._are_variables = set(self.variables)
        self._by_last_word: dict[tuple[str, ...], list[Setting]] = defaultdict(list)
        for setting in (*facts.of(Setting), *self.variables):
            self._by_last_word[words_of(setting.name)[-1:]].append(setting)

    def amounts(self, value: Value, at: Located, given: Variables | None = None) -> list[Amount]:
        """`given`: the variables of the one container that it runs in, if that is known."""
        return self._of(value, at, given, ())

    def seconds(self, limit: Limit) -> list[Amount]:
        timed = []
        for amount in self.amounts(limit.value, limit):
            unit = limit.unit or _unit_by_name(limit.label, amount, limit.language)
            timed.append(amount if amount.is_time else amount._replace(number=amount.number * unit, is_time=True))
        return [amount for amount in timed if amount.number > 0]

    def _of(self, value: Value, at: Located, given: Variables | None, seen: tuple[Setting, ...]) -> list[Amount]:
        if value.number is not None:
            found = [Amount(value.number, value.number)]
        elif value.name:
            found = self._named(value.name, at, given, seen)
        else:
            parts = [self._of(part, at, given, seen) for part in value.parts]
            found = _chosen([*itertools.chain(*parts)]) if value.operator == "or" else _combined(value.operator, parts)
        if value.unit:
            return [a if a.is_time else a._replace(number=a.number * value.unit, is_time=True) for a in found]
        return found

    def _named(self, name: str, at: Located, given: Variables | None, seen: tuple[Setting, ...]) -> list[Amount]:
        found = []
        for setting in self._definitions(name, at, given) if len(seen) < _MOST_STEPS else ():
            if setting in seen:
                continue
            is_variable = setting in self._are_variables
            is_deployed = setting in self._deployed or bool(is_variable and given and setting.name in given)
            # What a container's variable refers to is filled in before the container exists.
            for amount in self._of(setting.value, setting, None if is_variable else given, (*seen, setting)):
                found.append(
                    amount._replace(trail=(setting, *amount.trail), is_deployed=amount.is_deployed or is_deployed)
                )
        return _chosen(found)

    def _definitions(self, name: str, at: Located, given: Variables | None) -> list[Setting]:
        holder, _, last = name.rpartition(".")
        words = words_of(last)[last.startswith("get") :]
        same_ending = [s for s in self._by_last_word.get(words[-1:], ()) if s.value != UNKNOWN and s is not at]
        named = [s for s in same_ending if f" {s.context} {' '.join(words_of(s.name))}".endswith(f" {' '.join(words)}")]
        own = [
            s
            for s in named
            if s.path == at.path
            and s.name.rpartition(".")[2] == last
            and s.line != at.line
            and s not in self._are_variables
        ]
        qualifiers = set(words_of(holder)) - _SAYS_NOTHING
        if own and (not qualifiers or holder[:1].isupper()):
            own = [min(own, key=lambda s: (s.line > (at.line or 0), abs(s.line - (at.line or 0))))]
            return (
                own
                if holder in ("", "self", "this")
                else own + self._elsewhere(named, last, words, qualifiers, at, given)
            )
        is_local = not holder and not last.isupper() and len(words) == 1
        return [] if is_local else self._elsewhere(named, last, words, qualifiers, at, given)

    def _elsewhere(
        self,
        named: list[Setting],
        last: str,
        words: tuple[str, ...],
        qualifiers: set[str],
        at: Located,
        given: Variables | None,
    ) -> list[Setting]:
        """The best fits among the variables, and the best among code and config files."""
        package = self._facts.package_of(at.path)

        def fit(setting: Setting) -> tuple[int, bool, bool]:
            own_words = {*words_of(setting.name), *setting.context.split(), *words_of(posixpath.basename(setting.path))}
            is_exact = words_of(setting.name) == words
            return len(qualifiers & own_words), is_exact, self._facts.package_of(setting.path) == package

        def is_usable(setting: Setting) -> bool:
            shared, is_exact, is_near = fit(setting)
            if setting in self._are_variables and given is not None:
                if setting.name in given or setting in self._deployed:
                    return (
                        setting.name in given
                        and as_setting(given[setting.name]) == setting
                        and (is_exact or len(words) > 1)
                    )
            if is_test_setting(setting) or (setting.path == at.path and setting.line == at.line):
                return False
            if last.isupper() and not qualifiers:
                return is_exact or (setting in self._are_variables and len(words) > 2)
            return bool(shared or (len(words) > 1 and (is_near or is_exact or setting in self._are_variables)))

        found = []
        for are_variables in (True, False):
            usable = [s for s in named if (s in self._are_variables) == are_variables and is_usable(s)]
            width = 2 if are_variables else 3
            best = max((fit(setting)[:width] for setting in usable), default=None)
            found += [setting for setting in usable if fit(setting)[:width] == best][:_MOST_CHOICES]
        return found


def _chosen(amounts: list[Amount]) -> list[Amount]:
    if any(amount.is_deployed for amount in amounts):
        amounts = [amount._replace(is_overridden=amount.is_overridden or not amount.is_deployed) for amount in amounts]
    distinct = {(amount.number, amount.trail[-1:]): amount for amount in amounts}.values()
    return sorted(distinct, key=lambda amount: amount.is_overridden)[:_MOST_CHOICES]


def _combined(operator: str, parts: list[list[Amount]]) -> list[Amount]:
    if operator == "*" and (zero := next((part for part in parts if part and not any(a.number for a in part)), None)):
        return zero
    join = math.prod if operator == "*" else sum
    return [
        Amount(
            join(amount.number for amount in choice),
            join(amount.written for amount in choice),
            tuple(setting for amount in reversed(choice) for setting in amount.trail),
            any(amount.is_time for amount in choice),
            any(amount.is_deployed for amount in choice),
            any(amount.is_overridden for amount in choice),
            tuple(amount.number for amount in choice) if operator == "+" else (),
        )
        for choice in itertools.islice(itertools.product(*parts), _MOST_CHOICES)
        if choice
    ]


def _unit_by_name(label: str, amount: Amount, language: str) -> float:
    words = set(words_of(label))
    if not words.isdisjoint(("ms", "millis", "milliseconds")):
        return 0.001
    is_said = not words.isdisjoint(("s", "sec", "secs", "seconds"))
    is_large = amount.number >= _MILLISECONDS_FROM and language not in ("python", "php", "ruby")
    return 0.001 if not is_said and (is_large or language in ("javascript", "java")) else 1
