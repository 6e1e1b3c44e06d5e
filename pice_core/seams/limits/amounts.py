"""From a value to the numbers that it may come to, through constants, settings, config files and variables."""

import itertools
import math
import posixpath
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.files import language_of
from pice_core.seams.limits.expressions import TOPIC, parse, words_of
from pice_core.seams.limits.facts import UNKNOWN, Limit, Retry, Setting, Value
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Declared

type Variables = Mapping[str, Declared]
_SAYS_NOTHING = {"self", "this", "config", "cfg", "conf", "settings", "opts", "options", "env", "process", "get"}
_SAYS_NOTHING |= {"values", "c", "s", "app", "default"}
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


class _Sought(NamedTuple):
    """Of `cfg.db.max_open`: `max_open`, its words, and `db`."""

    name: str
    words: tuple[str, ...]
    qualifiers: set[str]

    @property
    def is_spelled_out(self) -> bool:
        """As a constant's or a variable's name is, where a field's may be spelled otherwise in a config file."""
        return self.name.isupper() and not self.qualifiers

    def ends(self, setting: Setting) -> bool:
        return (*setting.context.split(), *words_of(setting.name))[-len(self.words) :] == self.words

    def fit(self, setting: Setting) -> tuple[int, bool]:
        """How many qualifiers it has, and whether its name is just this one."""
        around = (*words_of(setting.name), *setting.context.split(), *words_of(posixpath.basename(setting.path)))
        return len(self.qualifiers.intersection(around)), words_of(setting.name) == self.words


def as_setting(variable: Declared) -> Setting:
    return Setting(variable.path, variable.line, variable.name, "", parse(variable.value))


def is_for_tests(path: str, context: str = "") -> bool:
    return not {"test", "testing", "ci", "e2e"}.isdisjoint((*words_of(path), *context.split()))


class Resolver:
    def __init__(self, facts: Facts):
        self._facts = facts
        given = (v for v in facts.of(Declared) if v.value and v.origin not in ("comment", "ci", "properties"))
        self._origins = {
            as_setting(variable): variable.origin
            for variable in given
            if variable.value[0].isdigit() or TOPIC.search(variable.name)
        }
        self.variables = [variable for variable in self._origins if TOPIC.search(variable.name)]
        self._known: dict[tuple[Setting, int], list[Amount]] = {}
        self._fitting: dict[tuple[str, str, int], list[Setting]] = {}
        self._by_file: dict[tuple[str, str], list[Setting]] = defaultdict(list)
        for setting in facts.of(Setting):
            self._by_file[setting.path, setting.name.rpartition(".")[2]].append(setting)
        self._by_last_word: dict[tuple[str, ...], list[Setting]] = defaultdict(list)
        for setting in (*facts.of(Setting), *self._origins):
            if setting.value != UNKNOWN:
                self._by_last_word[words_of(setting.name)[-1:]].append(setting)

    def amounts(self, value: Value, at: Located, given: Variables | None = None) -> list[Amount]:
        """`given`: the variables of the one container that it runs in, if that is known."""
        return self._of(value, at, given, 0)

    def seconds(self, limit: Limit) -> list[Amount]:
        timed = []
        for amount in self.amounts(limit.value, limit):
            unit = limit.unit or _unit_by_name(f"{limit.label} {limit.value.name}", amount, limit.language)
            timed.append(amount if amount.is_time else amount._replace(number=amount.number * unit, is_time=True))
        return [amount for amount in timed if amount.number > 0]

    def _of(self, value: Value, at: Located, given: Variables | None, depth: int) -> list[Amount]:
        if value.number is not None:
            found = [Amount(value.number, value.number)]
        elif value.name:
            found = self._named(value.name, at, given, depth)
        else:
            parts = [self._of(part, at, given, depth) for part in value.parts]
            found = _chosen([*itertools.chain(*parts)]) if value.operator == "or" else _combined(value.operator, parts)
        if value.unit:
            return [a if a.is_time else a._replace(number=a.number * value.unit, is_time=True) for a in found]
        return found

    def _named(self, name: str, at: Located, given: Variables | None, depth: int) -> list[Amount]:
        settings = self._definitions(name, at, given) if depth < _MOST_STEPS else []
        return _chosen([amount for setting in settings for amount in self._through(setting, given, depth + 1)])

    def _through(self, setting: Setting, given: Variables | None, depth: int) -> list[Amount]:
        key = setting, id(given)
        if key not in self._known:
            self._known[key] = []  # for a setting that leads back to itself
            is_variable = setting in self._origins
            is_deployed = self._is_deployed(setting) or bool(is_variable and given and setting.name in given)
            # What a container's variable refers to is filled in before the container exists.
            self._known[key] = [
                amount._replace(trail=(setting, *amount.trail), is_deployed=amount.is_deployed or is_deployed)
                for amount in self._of(setting.value, setting, None if is_variable else given, depth)
            ]
        return self._known[key]

    def _is_deployed(self, setting: Setting) -> bool:
        return self._origins.get(setting) in ("container", "config map")

    def _definitions(self, name: str, at: Located, given: Variables | None) -> list[Setting]:
        """The nearest in its own file; and for a name that may come from outside, those that fit it best."""
        holder, _, last = name.rpartition(".")
        sought = _Sought(last, words_of(last)[last.startswith("get") :], set(words_of(holder)) - _SAYS_NOTHING)
        own = [s for s in self._by_file.get((at.path, last), ()) if s.line != at.line or isinstance(at, Retry)]
        own.sort(key=lambda setting: (setting.line > (at.line or 0), abs(setting.line - (at.line or 0))))
        own = own[:1] if not sought.qualifiers or holder[:1].isupper() else []
        is_local = not holder and not last.isupper() and len(sought.words) == 1
        if is_local or (own and holder in ("", "self", "this")):
            return own
        key = name, self._facts.package_of(at.path), id(given)
        if key not in self._fitting:
            self._fitting[key] = self._best_fits(sought, key[1], given)
        return [*own, *(s for s in self._fitting[key] if (s.path, s.line) != (at.path, at.line))]

    def _best_fits(self, sought: _Sought, package: str, given: Variables | None) -> list[Setting]:
        """The best among the variables, and the best among code and config files."""
        named = list(filter(sought.ends, self._by_last_word.get(sought.words[-1:], ())))
        variables = [s for s in named if s in self._origins and self._is_given(sought, s, given)]
        # One that only passes the name on, as `max: config.max` does, says nothing of it.
        others = [s for s in named if s not in self._origins and not s.value.name.endswith(f".{sought.name}")]
        others = [setting for setting in others if self._may_define(sought, setting, package)]
        return [
            *_best(variables, sought.fit),
            *_best(others, lambda setting: (*sought.fit(setting), self._facts.package_of(setting.path) == package)),
        ]

    def _is_given(self, sought: _Sought, variable: Setting, given: Variables | None) -> bool:
        shared, is_exact = sought.fit(variable)
        if given is not None and (variable.name in given or self._is_deployed(variable)):
            is_its_own = variable.name in given and as_setting(given[variable.name]) == variable
            return is_its_own and (is_exact or len(sought.words) > 1)
        if is_for_tests(variable.path):
            return False
        return (is_exact or len(sought.words) > 2) if sought.is_spelled_out else bool(shared or len(sought.words) > 1)

    def _may_define(self, sought: _Sought, setting: Setting, package: str) -> bool:
        shared, is_exact = sought.fit(setting)
        if is_for_tests(setting.path, setting.context):
            return False
        if sought.is_spelled_out:  # in code, an option `readTimeout` is not the constant or variable `READ_TIMEOUT`
            return is_exact and (setting.name.isupper() or not language_of(setting.path))
        is_near = is_exact or self._facts.package_of(setting.path) == package
        return bool(shared or (len(sought.words) > 1 and is_near))


def _best(settings: list[Setting], fit: Callable[[Setting], tuple[int, ...]]) -> list[Setting]:
    best = max(map(fit, settings), default=None)
    return [setting for setting in settings if fit(setting) == best][:_MOST_CHOICES]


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
