"""resource_exhaustion: programs that together open more connections than their database takes."""

import math
import posixpath
from collections.abc import Iterator
from functools import partial

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Stack, stacks
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.limits.bounds import Bound, Figure
from pice_core.seams.limits.demands import Demand, Demands
from pice_core.seams.limits.expressions import parse
from pice_core.seams.limits.facts import Limit, Value
from pice_core.seams.limits.programs import Programs, peers
from pice_core.seams.links import Weight
from pice_core.seams.regexes import regex

# Services that run once, and those that only share an env file or a build context with the database's users.
_HOLDS_NO_POOL = regex(
    r"migrat|prestart|init|integration|seed|setup|test|backup|playwright|cypress|lint|\bui\b|mail(?:dev|hog|pit)"
)
_SERVES_PAGES = regex(r"front|nginx|proxy|admin")
_IS_ANOTHERS = regex(r"admin|exporter|keycloak|grafana|metabase|authentik|temporal|sonar|kong|test")
_IS_A_POOLER = regex(r"bouncer|pgpool|proxysql")
_NAMES_A_DATABASE = regex(r"DATABASE|DATASOURCE|POSTGRES|MYSQL|(?:^|_)(?:DB|PG)")
_SERVERS_OWN_LIMIT = regex(r"(?:POSTGRES(?:QL)?|PG|MYSQL|MARIADB)_MAX_CONNECTIONS")
_NOUNS = {"workers": " workers", "threads": " threads", "replicas": " replicas"}


def connection_bounds(facts: Facts) -> Iterator[Bound]:
    programs = facts.derived(Programs)
    demands = Demands(programs)
    servers = [
        (stack, server, _limits_of(programs, server)) for stack in facts.derived(stacks) for server in _servers(stack)
    ]
    is_any_set = any(not limits[0].is_default for _, _, limits in servers)
    for stack, server, limits in servers:
        if not any(_IS_A_POOLER.search(service.image) for service in stack.services):
            # Which database a program outside them uses is not known, but one that was given a limit is likelier.
            may_be_ours = not (_IS_ANOTHERS.search(server.name) or (is_any_set and limits[0].is_default))
            yield from _of_a_server(facts, demands, stack, server, demands.figures(limits), may_be_ours=may_be_ours)
    # A limit in a config file or in Terraform, for a database that no container shows.
    placed = {limit for _, _, limits in servers for limit in limits}
    if loose := demands.figures([limit for limit in programs.limits("max_connections") if limit not in placed]):
        deployed = (demands.of_service(service) for _, service in programs.services if _is_ours(service))
        for alone in (*deployed, *demands.outside(None)):
            yield from _bounds("", [alone], loose, "warn" if servers else "fail")


def _of_a_server(
    facts: Facts, demands: Demands, stack: Stack, server: Service, limits: list[Figure], *, may_be_ours: bool
) -> Iterator[Bound]:
    within, users = f"{stack.path} {server.name}", _users(stack, server)
    shared = [demands.of_service(user) for user in users]
    yield from _bounds(within, shared, limits, "fail")
    has_pool = any(d.factors[0].limit.meaning == "pool" and not d.is_vague for own in shared for d in own)
    if may_be_ours and not (has_pool and any(user.folders for user in users)):
        for alone in demands.outside(stack):
            yield from _bounds(within, [alone], limits, "fail")
    # A deployment may keep its database in one folder or file, and its programs in another.
    for other in (each for each in facts.derived(stacks) if each.platform == stack.platform and not _servers(each)):
        is_beside = other.platform == "kubernetes" and posixpath.dirname(other.path) == posixpath.dirname(stack.path)
        for user in filter(_is_ours, other.services):
            is_named = any(reach.host == server.name for reach in user.reaches)
            if is_named or (is_beside and may_be_ours and user.folders):
                yield from _bounds(
                    f"{other.path} {within}", [demands.of_service(user)], limits, "fail" if is_named else "warn"
                )


def _servers(stack: Stack) -> list[Service]:
    return [service for service in stack.services if service.known and service.known.max_connections]


def _is_ours(service: Service) -> bool:
    if service.known and service.known.is_store:
        return False
    return bool(service.folders) or not (
        service.known or _IS_ANOTHERS.search(service.image) or _SERVES_PAGES.search(service.name)
    )


def _users(stack: Stack, server: Service) -> list[Service]:
    lasting = [service for service in stack.services if _is_ours(service) and not _HOLDS_NO_POOL.search(service.name)]

    def uses_it(service: Service) -> bool:
        if server in peers(stack, service) or any(other.text == server.name for other in service.container.depends_on):
            return True
        needs_one = len(lasting) == 1 or any(map(_NAMES_A_DATABASE.search, service.own_env))
        return needs_one and len(_servers(stack)) == 1 and not _SERVES_PAGES.search(service.name)

    return list(filter(uses_it, lasting))


def _limits_of(programs: Programs, server: Service) -> list[Limit]:
    """From its command, else its variables, else its files, else its image."""
    every = programs.limits("max_connections")
    started = [limit for limit in every if programs.starts(server, limit)]
    variables = (variable for name, variable in server.env.items() if _SERVERS_OWN_LIMIT.fullmatch(name))
    named = [Limit(each.path, each.line, "max_connections", each.name, parse(each.value)) for each in variables]
    brought = [
        limit for limit in every if any(is_within(limit.path, path) for path in (*server.brought, *server.folders))
    ]
    image, usual = server.container.image or server.container, server.known.max_connections if server.known else 0
    default = Limit(image.path, image.line, "max_connections", "its default", Value(usual), is_default=True)
    return started or named or brought or [default]


def _bounds(within: str, users: list[list[Demand]], limits: list[Figure], weight: Weight) -> Iterator[Bound]:
    """Each user's demands, on top of the others'."""
    for own in users:
        for demand in own:
            others = (_meanwhile(demand, other) for other in users if other is not own and not demand.is_vague)
            every = [demand, *filter(None, others)]
            factors = [factor for each in every for factor in each.factors]
            user, total = (demand.user, factors[0].places[0].path), sum(each.total for each in every)
            for limit in limits:
                is_sure = demand.total > limit.amount.number or not any(factor.limit.is_guess for factor in factors)
                if_broken: Weight = weight if is_sure and not demand.is_vague else "warn"
                if_new: Weight = "ignore" if demand.is_vague else if_broken
                yield Bound(user, factors, total, limit, partial(_describe, every), if_new, if_broken, within)


def _meanwhile(demand: Demand, choices: list[Demand]) -> Demand | None:
    """What another service opens: by the same setting if it shares that, else the least that it may."""

    def rank(other: Demand) -> tuple[bool, bool, bool, float]:
        first = other.factors[0]
        return other.is_overridden, first.places[0] != demand.factors[0].places[0], first.limit.is_guess, other.total

    return min((choice for choice in choices if not choice.is_vague), key=rank, default=None)


def _describe(demands: list[Demand], bound: Bound) -> tuple[str, str]:
    limit = bound.allowed
    source = " by default" if limit.limit.is_default else f", by {limit.name}" * (limit.name != "`max_connections`")
    most = f"Up to {bound.used:g}" if math.isfinite(bound.used) else "Any number of"
    sums = "; ".join(f"{demand.user} has {' × '.join(map(_said, demand.factors))}" for demand in demands)
    return (
        f"{most} database connections may be opened, and the server's max_connections is "
        f"{limit.amount.number:g}{source}: {sums}.",
        "Shrink the pool or the number of workers, or raise the limit.",
    )


def _said(factor: Figure) -> str:
    addends = " + ".join(f"{addend:g}" for addend in factor.amount.addends)
    number = f"({addends})" if addends else f"{factor.amount.number:g}"
    return f"{number.replace('inf', 'no limit')}{_NOUNS.get(factor.limit.meaning, '')} for {factor.name}"
