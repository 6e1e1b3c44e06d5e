"""How many database connections a program may open: its pool, times its workers, times its replicas."""

import math
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Stack
from pice_core.seams.facts import is_within
from pice_core.seams.files import language_of
from pice_core.seams.limits.amounts import Amount, Variables
from pice_core.seams.limits.bounds import Figure
from pice_core.seams.limits.expressions import parse
from pice_core.seams.limits.facts import Limit, Meaning
from pice_core.seams.limits.programs import Programs, runs_once
from pice_core.seams.readers.facts import Container, Declared
from pice_core.seams.regexes import regex

_WORKS_A_QUEUE = regex(
    r"celery|sidekiq|dramatiq|rq ?worker|queue:|horizon|good_job|schedule|cron|\bjobs\b|worker\b|beat\b|threaded"
)
_IN_A_LIBRARY = regex(r"(?:^|/)(?:packages|libs?|crates)/")
_HOLDS_ONE_A_THREAD = {"python", "php", "ruby"}  # where there is no pool
_FACTORS: tuple[Meaning, ...] = ("pool", "workers", "threads")
type Choices = dict[Meaning, list[Figure]]


class Demand(NamedTuple):
    user: str
    factors: list[Figure]

    @property
    def total(self) -> float:
        return math.prod(factor.amount.number for factor in self.factors)

    @property
    def is_vague(self) -> bool:
        return self.factors[0].limit.is_vague

    @property
    def is_overridden(self) -> bool:
        return any(factor.amount.is_overridden for factor in self.factors)


class Demands:
    """A program has one for each number that its pool or its workers may come to."""

    def __init__(self, programs: Programs):
        self._programs, self._facts = programs, programs.facts
        self._limits = {
            meaning: [limit for limit in programs.limits(meaning) if not runs_once(limit)] for meaning in _FACTORS
        }
        self._mounted = {mount for _, service in programs.services for mount in service.container.mounts}
        self._has_one_program = (
            len({self._home(pool) for pool in self._limits["pool"] if not pool.is_vague} - {None}) <= 1
        )

    def figures(self, limits: list[Limit], given: Variables | None = None) -> list[Figure]:
        amounts = ((limit, self._programs.resolver.amounts(limit.value, limit, given)) for limit in limits)
        return [Figure(limit, amount) for limit, choices in amounts for amount in choices if amount.number >= 1]

    def of_service(self, service: Service) -> list[Demand]:
        choices: Choices = {meaning: self.figures(self._own(service, meaning), service.env) for meaning in _FACTORS}
        replicas = [limit for limit in self._programs.limits("replicas") if limit.scope == service.name]
        if given := service.container.replicas:
            replicas.append(
                Limit(given.path, given.line, "replicas", "replicas", parse(given.text), scope=service.name)
            )
        choices["replicas"] = self.figures(replicas)
        return self._products(service.name, choices, self._programs.languages_in(service.folders or [""]))

    def outside(self, stack: Stack | None) -> Iterator[list[Demand]]:
        """Those of each program that may use a stack's database without running in it."""
        free = {meaning: list(filter(self._is_in_no_container, limits)) for meaning, limits in self._limits.items()}
        package = self._facts.package_of(stack.path) if stack and posixpath.dirname(stack.path) else ""
        for home in dict.fromkeys(map(self._home, (*free["pool"], *free["workers"]))):
            if not home or is_within(home, package):
                own = {
                    m: [limit for limit in limits if self._home(limit) in (home, None)] for m, limits in free.items()
                }
                choices: Choices = {meaning: self.figures(limits) for meaning, limits in own.items()}
                yield self._products(home or "the application", choices, self._programs.languages_in([home or ""]))

    def _home(self, limit: Limit) -> str | None:
        return self._programs.home(limit.path, limit.language)

    def _is_in_no_container(self, limit: Limit) -> bool:
        return not self._facts.under(Container, limit.path) and limit.scope != "celery"

    def _own(self, service: Service, meaning: Meaning) -> list[Limit]:
        """What its command and variables say comes before what its files do."""
        started = [limit for limit in self._limits[meaning] if self._programs.starts(service, limit)]
        in_files = [limit for limit in self._limits[meaning] if self._is_in_its_files(service, limit)]
        if meaning == "pool":
            is_sized = any(not (limit.is_default or limit.is_vague) for limit in started)
            return list(
                dict.fromkeys([*started, *(limit for limit in in_files if not (is_sized and limit.is_default))])
            )
        told = " ".join([service.name, *(command.text for command in service.commands if not command.label)])
        if _WORKS_A_QUEUE.search(told):
            return [limit for limit in started if limit.scope == "celery"]
        return [limit for limit in started if limit.scope != "celery"] or in_files

    def _is_in_its_files(self, service: Service, limit: Limit) -> bool:
        variables = (
            v for v in self._facts.under(Declared, limit.path) if v.line == limit.line and v.origin != "properties"
        )
        if not self._is_in_no_container(limit) or any(variable.name in service.env for variable in variables):
            return False
        if limit.path in self._mounted and not language_of(limit.path) and service.container.mounts:
            return any(is_within(limit.path, mount) for mount in service.container.mounts)
        if limit.meaning != "pool" and "ockerfile" in limit.path:  # it counts only as the command that is run
            return not service.stage and self._has_one_program
        if not service.folders:
            return self._has_one_program
        if limit.language and limit.language not in (self._programs.languages_in(service.folders) or [limit.language]):
            return False
        home = self._home(limit)
        if home is None or service.runs(limit.path) or (limit.meaning == "pool" and _IN_A_LIBRARY.search(limit.path)):
            return True
        return not language_of(limit.path) and any(is_within(folder, home) for folder in service.folders)

    def _products(self, user: str, choices: Choices, languages: set[str]) -> list[Demand]:
        vague = [Demand(user, [pool]) for pool in choices["pool"] if pool.limit.is_vague]
        if pools := _in_force([pool for pool in choices["pool"] if not pool.limit.is_vague]):
            kinds = [list(map(self._with_overflow, pools)), choices["workers"], choices.get("replicas")]
        elif languages & _HOLDS_ONE_A_THREAD or not languages:
            kinds = [choices["workers"], choices["threads"], choices.get("replicas")]
        else:
            return vague
        given = [kind for kind in kinds if kind]
        usual = [
            max(kind, key=lambda figure: (not figure.amount.is_overridden, figure.amount.number)) for kind in given
        ]
        varied = ((*usual[:place], figure, *usual[place + 1 :]) for place, kind in enumerate(given) for figure in kind)
        return [*(Demand(user, list(factors)) for factors in dict.fromkeys(varied)), *vague]

    def _with_overflow(self, pool: Figure) -> Figure:
        """For a pool that is known by its name. A rule that reads one in code adds the overflow itself."""
        extras = self.figures([limit for limit in self._programs.limits("overflow") if limit.path == pool.limit.path])
        if not (extras and pool.limit.is_guess) or pool.amount.addends:
            return pool
        addends = pool.amount.number, extras[0].amount.number
        limit = replace(pool.limit, label=f"{pool.limit.label} + {extras[0].limit.label}")
        return Figure(
            limit, Amount(sum(addends), sum(addends), (*extras[0].amount.trail, *pool.amount.trail), addends=addends)
        )


def _in_force(pools: list[Figure]) -> list[Figure]:
    """A default is that of the one pool which its code makes. A framework's holds only if nothing sizes a pool."""
    sized = {(pool.limit.path, pool.limit.scope) for pool in pools if not pool.limit.is_default}

    def is_replaced(limit: Limit) -> bool:
        return limit.is_default and (bool(sized) if limit.is_guess else (limit.path, limit.scope) in sized)

    return [pool for pool in pools if not is_replaced(pool.limit)]
