"""resource_exhaustion: pools, workers and replicas that open more connections than the database takes."""

import math
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Stack, stacks
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.files import language_of
from pice_core.seams.limits.amounts import Amount, Variables
from pice_core.seams.limits.bounds import Bound, Figure, Weight
from pice_core.seams.limits.expressions import parse
from pice_core.seams.limits.facts import Limit, Meaning
from pice_core.seams.limits.programs import Programs, in_background, known, peers
from pice_core.seams.readers.facts import Container, Declared
from pice_core.seams.regexes import regex

_RUNS_ONCE = regex(r"migrat|prestart|init|integration|seed|setup|test|backup|playwright|cypress|lint")
_WORKS_A_QUEUE = regex(
    r"celery|sidekiq|dramatiq|rq ?worker|queue:|horizon|good_job|schedule|cron|\bjobs\b|worker\b|beat\b"
)
_NAMES_A_DATABASE = regex(r"DATABASE|DATASOURCE|POSTGRES|MYSQL|(?:^|_)(?:DB|PG)")
_SERVERS_OWN_LIMIT = regex(r"(?:POSTGRES(?:QL)?|PG|MYSQL|MARIADB)_MAX_CONNECTIONS")
_POOLER = regex(r"bouncer|pgpool|proxysql")
_ANOTHERS = regex(r"admin|exporter|keycloak|grafana|metabase|authentik|temporal|sonar|kong|test")
_HOLDS_ONE_A_THREAD = {"python", "php", "ruby"}
_NOUNS = {"workers": " workers", "threads": " threads", "replicas": " replicas"}


class _Demand(NamedTuple):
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


def connection_bounds(facts: Facts) -> Iterator[Bound]:
    return _Survey(facts.derived(Programs)).bounds()


def _servers(stack: Stack) -> list[Service]:
    return [service for service in stack.services if service.known and service.known.max_connections]


class _Survey:
    def __init__(self, programs: Programs):
        self._programs, self._facts = programs, programs.facts
        self._pools = [pool for pool in programs.limits("pool") if not in_background(pool)]

    def bounds(self) -> Iterator[Bound]:
        placed: set[Limit] = set()
        every = self._facts.derived(stacks)
        servers = [(stack, service) for stack in every for service in _servers(stack)]
        apart = [stack for stack in every if stack.platform != "image" and not _servers(stack)]
        for stack, server in servers:
            within, limits = f"{stack.path} {server.name}", self._limits_of(server)
            placed |= {limit.limit for limit in limits}
            if any(_POOLER.search(service.image) for service in stack.services):
                continue
            users = self._users(stack, server)
            demands = [self._demands(user) for user in users]
            yield from _bounds(within, demands, limits, "fail")
            if not (any(demands) and any(user.folders for user in users)) and not _ANOTHERS.search(server.name):
                for alone in self._outside(stack):
                    yield from _bounds(within, [alone], limits, "fail")
            # A deployment may keep its database in one folder or file, and its programs in another.
            for other in (other for other in apart if other.platform == stack.platform):
                for user in other.services:
                    is_named = server.name in [reach.host for reach in user.reaches]
                    is_beside = other.platform == "kubernetes" and posixpath.dirname(other.path) == posixpath.dirname(
                        stack.path
                    )
                    if is_named or (is_beside and user.folders and not _ANOTHERS.search(server.name)):
                        yield from _bounds(
                            f"{other.path} {within}", [self._demands(user)], limits, "fail" if is_named else "warn"
                        )
        # A limit in a config file or in Terraform, for a database that no container shows.
        loose = [limit for limit in self._programs.limits("max_connections") if limit not in placed]
        if limits := [figure for limit in loose for figure in self._figures(limit)]:
            groups = [self._demands(service) for _, service in self._programs.services if not service.known]
            for alone in (*groups, *self._outside(None)):
                yield from _bounds("", [alone], limits, "warn" if servers else "fail")

    def _figures(self, limit: Limit, given: Variables | None = None) -> list[Figure]:
        return [Figure(limit, a) for a in self._programs.resolver.amounts(limit.value, limit, given) if a.number >= 1]

    def _limits_of(self, server: Service) -> list[Figure]:
        limits = self._programs.limits("max_connections")
        named = [
            Limit(variable.path, variable.line, "max_connections", name, parse(variable.value))
            for name, variable in server.env.items()
            if _SERVERS_OWN_LIMIT.fullmatch(name)
        ]
        mounted = [
            limit
            for limit in limits
            if any(is_within(limit.path, m) for m in (*server.container.mounts, *server.folders))
        ]
        for group in ([limit for limit in limits if self._programs.starts(server, limit)], named, mounted):
            if group:
                return [figure for limit in group for figure in self._figures(limit)]
        place, number = server.container.image or server.container, server.known.max_connections if server.known else 0
        default = known(number, "max_connections", "its default", place.path, place.line)
        return self._figures(default)

    def _users(self, stack: Stack, server: Service) -> list[Service]:
        is_only = len(_servers(stack)) == 1
        return [
            service
            for service in stack.services
            if not (service.known and (service.known.is_store or not service.folders))
            and not _RUNS_ONCE.search(service.name)
            if server in peers(stack, service)
            or server.name in [other.text for other in service.container.depends_on]
            or (is_only and any(map(_NAMES_A_DATABASE.search, service.own_env)) and not self._is_a_page(service))
        ]

    def _is_a_page(self, service: Service) -> bool:
        return bool(re.search(r"front|nginx|proxy|\bui\b|admin", service.name))

    def _demands(self, service: Service) -> list[_Demand]:
        """One for each number that its pool or its workers may come to."""
        if not service.folders and _ANOTHERS.search(service.image):
            return []
        works_a_queue = _WORKS_A_QUEUE.search(
            " ".join([service.name, *(c.text for c in service.commands if not c.label)]).replace("Worker", "")
        )

        def own(meaning: Meaning) -> list[Figure]:
            limits = self._pools if meaning == "pool" else self._programs.limits(meaning)
            started = [limit for limit in limits if self._programs.starts(service, limit)]
            if meaning != "pool":
                started = [limit for limit in started if (limit.scope == "celery") == bool(works_a_queue)]
            in_files = [limit for limit in limits if self._is_in_its_files(service, limit)]
            if meaning != "pool" and (started or works_a_queue):
                in_files = []
            if any(not (limit.is_default or limit.is_vague) for limit in started):
                in_files = [limit for limit in in_files if not limit.is_default]
            return [
                figure for limit in dict.fromkeys((*started, *in_files)) for figure in self._figures(limit, service.env)
            ]

        languages = self._programs.languages_in(service.folders or [""])
        return self._product(
            service.name, own("pool"), own("workers"), own("threads"), self._replicas(service), languages
        )

    def _is_in_its_files(self, service: Service, limit: Limit) -> bool:
        if self._facts.under(Container, limit.path) or (limit.scope == "celery" and limit.meaning == "workers"):
            return False
        variable = next((v for v in self._facts.under(Declared, limit.path) if v.line == limit.line), None)
        if variable and variable.name in service.env and variable.origin != "properties":
            return False
        if not service.folders:
            return len({self._home(pool) for pool in self._pools if not pool.is_vague} - {None}) <= 1
        if limit.language and limit.language not in (self._programs.languages_in(service.folders) or [limit.language]):
            return False
        home = self._home(limit)
        is_library = limit.meaning == "pool" and re.search(r"(?:^|/)(?:packages|libs?|crates)/", limit.path)
        return (
            service.runs(limit.path)
            or home is None
            or bool(is_library)
            or (not language_of(limit.path) and any(is_within(folder, home) for folder in service.folders))
        )

    def _home(self, limit: Limit) -> str | None:
        return self._programs.home(limit.path, limit.language)

    def _replicas(self, service: Service) -> list[Figure]:
        limits = [limit for limit in self._programs.limits("replicas") if limit.scope == service.name]
        if given := service.container.replicas:
            limits.append(Limit(given.path, given.line, "replicas", "replicas", parse(given.text), scope=service.name))
        return [figure for limit in limits for figure in self._figures(limit)]

    def _outside(self, stack: Stack | None) -> Iterator[list[_Demand]]:
        """The programs that no container of the stack runs, each on its own."""

        def is_free(limit: Limit) -> bool:
            return not self._facts.under(Container, limit.path) and limit.scope != "celery"

        workers = [limit for limit in self._programs.limits("workers") if is_free(limit)]
        pools = [pool for pool in self._pools if is_free(pool)]
        folder = posixpath.dirname(stack.path) if stack else ""
        own_package = self._facts.package_of(f"{folder}/.") if folder else ""
        for home in dict.fromkeys(self._home(limit) for limit in (*pools, *workers)):
            if own_package and home and not is_within(home, own_package):
                continue
            figures = [
                [figure for limit in limits if self._home(limit) in (home, None) for figure in self._figures(limit)]
                for limits in (pools, workers, [limit for limit in self._programs.limits("threads") if is_free(limit)])
            ]
            yield self._product(home or "the application", *figures, [], self._programs.languages_in([home or ""]))  # type: ignore[call-arg, arg-type]

    def _product(
        self,
        user: str,
        pools: list[Figure],
        workers: list[Figure],
        threads: list[Figure],
        replicas: list[Figure],
        languages: set[str],
    ) -> list[_Demand]:
        set_in = {
            (pool.limit.path, pool.limit.scope) for pool in pools if not (pool.limit.is_default or pool.limit.is_vague)
        }
        # A default is that of the one pool which its code makes. A framework's is of any pool that nothing sizes.
        pools = [
            p
            for p in pools
            if not (p.limit.is_default and (set_in if p.limit.is_guess else (p.limit.path, p.limit.scope) in set_in))
        ]
        if vague := [pool for pool in pools if pool.limit.is_vague]:
            sure = self._product(
                user, [pool for pool in pools if pool not in vague], workers, threads, replicas, languages
            )
            return sure + [_Demand(user, [pool]) for pool in vague]
        if pools:
            kinds = [list(map(self._with_overflow, pools)), workers, replicas]
        elif languages & _HOLDS_ONE_A_THREAD or not languages:
            kinds = [workers, threads, replicas]
        else:
            return []
        kinds = [kind for kind in kinds if kind]
        largest = [
            max(kind, key=lambda figure: (not figure.amount.is_overridden, figure.amount.number)) for kind in kinds
        ]
        varied = (
            [*largest[:place], figure, *largest[place + 1 :]] for place, kind in enumerate(kinds) for figure in kind
        )
        return [_Demand(user, list(factors)) for factors in dict.fromkeys(map(tuple, varied))]

    def _with_overflow(self, pool: Figure) -> Figure:
        beside = (limit for limit in self._programs.limits("overflow") if limit.path == pool.limit.path)
        extra = (
            next((figure for limit in beside for figure in self._figures(limit)), None) if pool.limit.is_guess else None
        )
        if extra is None:
            return pool
        total = pool.amount.number + extra.amount.number
        return Figure(
            replace(pool.limit, label=f"{pool.limit.label} + {extra.limit.label}"),
            Amount(total, total, pool.amount.trail, addends=(pool.amount.number, extra.amount.number)),
        )


def _beside(demand: _Demand, choices: list[_Demand]) -> _Demand | None:
    """What another service opens meanwhile: by the same setting if it shares that, else the least that it may."""

    def rank(other: _Demand) -> tuple[bool, bool, bool, float]:
        first = other.factors[0]
        return other.is_overridden, first.places[0] != demand.factors[0].places[0], first.limit.is_guess, other.total

    return min((choice for choice in choices if not choice.is_vague), key=rank, default=None)


def _bounds(within: str, users: list[list[_Demand]], limits: list[Figure], weight: Weight) -> Iterator[Bound]:
    """Each user's demands, on top of the others'."""
    for demands in users:
        for demand in demands:
            others = (_beside(demand, other) for other in users if other is not demands and not demand.is_vague)
            every = [demand, *filter(None, others)]
            factors = [factor for each in every for factor in each.factors]
            user = (demand.user, *(factor.places[0].path for factor in demand.factors[:1]))

            def describe(bound: Bound, every: list[_Demand] = every) -> tuple[str, str]:
                return _message(every, bound.allowed), "Shrink the pool or the number of workers, or raise the limit."

            for limit in limits:
                is_sure = not demand.is_vague and (
                    demand.total > limit.amount.number or not any(f.limit.is_guess for f in factors)
                )
                if_broken: Weight = weight if is_sure else "warn"
                if_new: Weight = "ignore" if demand.is_vague else if_broken
                yield Bound(
                    user, factors, sum(each.total for each in every), limit, describe, if_new, if_broken, within
                )


def _message(demands: list[_Demand], limit: Figure) -> str:
    def said(factor: Figure) -> str:
        addends = factor.amount.addends
        number = f"({' + '.join(f'{n:g}' for n in addends)})" if addends else f"{factor.amount.number:g}"
        return f"{number}{_NOUNS.get(factor.limit.meaning, '')} for {factor.name}"

    sums = "; ".join(f"{demand.user} has {' × '.join(map(said, demand.factors))}" for demand in demands)
    total, most = sum(demand.total for demand in demands), limit.amount.number
    source = (
        " by default" if limit.limit.is_default else "" if limit.name == "`max_connections`" else f", by {limit.name}"
    )
    return f"Up to {total:g} database connections may be opened, and the server's max_connections is {most:g}{source}: {sums}."
