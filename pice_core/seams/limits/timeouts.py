"""cascade_timeout: a time-out that is longer than one which it runs inside."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from pice_core.seams.facts import Facts, is_within
from pice_core.seams.files import language_of
from pice_core.seams.limits.bounds import Bound, Figure
from pice_core.seams.limits.expressions import names_in
from pice_core.seams.limits.facts import Limit, Meaning
from pice_core.seams.limits.programs import Programs, handles_requests, in_background, peers
from pice_core.seams.links import Weight
from pice_core.seams.regexes import regex

_SHUTS_DOWN = regex(r"(?i)shut_?down|^(?:main|run|start|stop|close|init|serve|listen)|migrat|connect")
_GIVES_UP: dict[Meaning, str] = {
    "proxy": "gives up on the whole request",
    "server": "gives up on the whole request",
    "call": "stops waiting for the answer",
    "deadline": "gives up on the code around it",
    "job": "kills the job",
    "lease": "hands the job out again",
    "grace": "kills the container",
}
_IN_A_JOB = regex(r"(?i)(?:job|task)s?[/.]")
_USUAL_QUEUE = regex(r"\b(?:redis|database)$")
_ONE_TASK = 6  # lines


class _Pair(NamedTuple):
    inner: Limit
    outer: Limit
    if_new: Weight  # these three as for a `Bound`
    if_broken: Weight
    is_remote: bool = False


def timeout_bounds(facts: Facts) -> Iterator[Bound]:
    programs = facts.derived(Programs)

    @cache
    def figures(limit: Limit) -> list[Figure]:
        return [Figure(limit, amount) for amount in programs.resolver.seconds(limit)]

    for inner, outer, if_new, if_broken, is_remote in _Nesting(programs).pairs():
        if not (figures(inner) and figures(outer)):
            continue
        if inner.is_guess or outer.is_guess:
            if_new, if_broken = "ignore" if inner.is_vague or if_new == "ignore" else "warn", "warn"
        for used, allowed in product(figures(inner), figures(outer)):
            if not _move_together(used, allowed):
                user, seconds = used.identity[:3], used.amount.number
                yield Bound(user, [used], seconds, allowed, _describe, if_new, if_broken, is_remote=is_remote)


def _move_together(one: Figure, other: Figure) -> bool:
    """One setting feeds both."""
    mine, theirs = ({*names_in(each.limit.value), *(step.name for step in each.amount.trail)} for each in (one, other))
    return one.places[0] == other.places[0] or any(map(str.isupper, mine & theirs))


def _time(figure: Figure) -> str:
    seconds, written = figure.amount.number, figure.amount.written
    return f"{seconds:g} s" + (f" (written as {written:.10g})" if written not in (seconds, 1) else "")


def _describe(bound: Bound) -> tuple[str, str]:
    inner, outer = bound.factors[0], bound.allowed
    return (
        f"{inner.name} in {inner.limit.path} allows {_time(inner)}, but {outer.name} in {outer.limit.path} "
        f"{_GIVES_UP[outer.limit.meaning]} after {_time(outer)}.",
        "Keep the inner time-out below the outer one.",
    )


class _Nesting:
    def __init__(self, programs: Programs):
        self._programs = programs
        self._folders = cache(programs.folders)
        self._behind = cache(self._folders_behind)
        calls = programs.limits("call")
        in_browser = [call for call in calls if programs.in_browser(call.path)]
        self._calls = [call for call in calls if not programs.in_browser(call.path)]
        # Those that a whole page uses are made outside any function, or by one that only makes them.
        self._pages_clients = [c for c in in_browser if not c.is_vague and (not c.scope or "creat" in c.scope.lower())]
        self._calling = [
            (service, [peer for peer in peers(stack, service) if not peer.known])
            for stack, service in (programs.services if self._calls else ())
            if any(service.runs(call.path) for call in self._calls)
        ]
        # One whose number is not known must not hide the next one out.
        servers = filter(programs.resolver.seconds, programs.limits("server"))
        self._servers = [server for server in servers if not in_background(server)]
        proxies = programs.limits("proxy")
        is_set_elsewhere = any(not (proxy.host or proxy.is_default) and "_read_" in proxy.label for proxy in proxies)
        self._proxies = [proxy for proxy in proxies if not (proxy.is_default and is_set_elsewhere)]

    def pairs(self) -> Iterator[_Pair]:
        for server in self._servers:
            yield from self._from_outside(server, "fail", has_nearer=False)
        deadlines = self._programs.limits("deadline")
        for call in (*self._calls, *(each for each in deadlines if not _SHUTS_DOWN.search(each.scope))):
            yield from _under_deadlines(
                call, [each for each in deadlines if each.path == call.path and each is not call]
            )
            yield from self._in_a_job(call) if in_background(call) else self._in_a_request(call)
        yield from self._of_jobs()
        for shutdown, grace in product(self._programs.limits("shutdown"), self._programs.limits("grace")):
            yield _Pair(shutdown, grace, "ignore", "warn")

    def _in_a_request(self, call: Limit) -> Iterator[_Pair]:
        weight: Weight = "fail" if handles_requests(call.path) else "warn"
        servers = [server for server in self._nearest(call, self._servers) if not _ends_with_the_upload(server)]
        is_set = any(not server.is_default for server in servers)
        for server in servers:
            if server.is_default:
                yield _Pair(call, server, "ignore" if is_set else "warn", "warn", is_remote=is_set)
            elif call.meaning == "call" or not _replaces(call, server):
                yield _Pair(call, server, weight, "fail" if call.meaning == "call" else weight)
        yield from self._from_outside(call, weight, has_nearer=bool(servers))

    def _from_outside(self, inner: Limit, weight: Weight, *, has_nearer: bool) -> Iterator[_Pair]:
        """The proxies in front of a program, and the clients that call it."""
        proxies = [proxy for proxy in self._proxies if self._fronts(proxy, inner)]
        is_limited = has_nearer or any(not proxy.is_default for proxy in proxies)
        for proxy in proxies:
            if proxy.is_default:
                yield _Pair(inner, proxy, "ignore" if is_limited or inner.is_default else "warn", "warn", is_limited)
            else:
                yield _Pair(inner, proxy, "warn" if inner.is_default else weight, "fail")
        for client in self._pages_clients:
            is_the_only_limit = inner.meaning == "call" and not (has_nearer or proxies)
            yield _Pair(inner, client, "warn" if is_the_only_limit else "ignore", "warn", is_limited)
        yield from (_Pair(inner, client, "ignore", "warn", is_limited) for client in self._callers(inner))

    def _callers(self, inner: Limit) -> Iterator[Limit]:
        for caller, called in self._calling:
            if not caller.runs(inner.path) and any(
                p.runs(inner.path) or self._programs.starts(p, inner) for p in called
            ):
                yield from (call for call in self._calls if caller.runs(call.path) and not call.is_guess)

    def _nearest(self, inner: Limit, outers: list[Limit]) -> list[Limit]:
        """Those of its own program. A library's code runs in any program of its language."""
        alike = [
            outer for outer in outers if "" in (inner.language, outer.language) or outer.language == inner.language
        ]
        if not inner.language:
            return alike
        holding = [o for o in alike if not self._folders(o) or any(is_within(inner.path, f) for f in self._folders(o))]
        home = self._programs.home(inner.path, inner.language)
        is_program = any(home in service.folders for _, service in self._programs.services) or inner.language == "java"
        return holding or ([] if is_program else alike)

    def _fronts(self, proxy: Limit, inner: Limit) -> bool:
        if proxy.path == inner.path and language_of(proxy.path):
            return False
        if proxy.language and inner.language not in (proxy.language, "") and not language_of(proxy.path):
            return False
        behind, own = self._behind(proxy), self._folders(inner)
        return (
            not (behind and own)
            or any(is_within(a, b) or is_within(b, a) for a in own for b in behind)
            or (inner.meaning != "server" and not self._is_deployed(inner))
        )

    def _is_deployed(self, inner: Limit) -> bool:
        return any(service.runs(inner.path) for _, service in self._programs.services)

    def _folders_behind(self, proxy: Limit) -> list[str]:
        """Empty if it is not known where the requests go."""
        hosts = (stack.hosts[proxy.host] for stack, _ in self._programs.services if proxy.host in stack.hosts)
        return [folder for host in hosts for service in host.services for folder in service.folders]

    def _in_a_job(self, call: Limit) -> Iterator[_Pair]:
        jobs = self._programs.limits("job")
        if own := [job for job in jobs if job.path == call.path]:
            yield _Pair(
                call, max(own, key=lambda job: (job.line <= call.line, -abs(job.line - call.line))), "fail", "fail"
            )
        elif _IN_A_JOB.search(call.path):
            for job in self._nearest(call, [job for job in jobs if job.span == (0, 0)]):
                yield _Pair(call, job, "warn", "warn")

    def _of_jobs(self) -> Iterator[_Pair]:
        jobs = self._programs.limits("job")
        for job in jobs:
            leases = self._nearest(job, self._programs.limits("lease"))
            for lease in leases:  # only one of a queue's connections is in use
                is_usual = len(leases) == 1 or _USUAL_QUEUE.search(lease.scope)
                yield _Pair(job, lease, "warn" if is_usual else "ignore", "fail" if is_usual else "warn")
        for soft in self._programs.limits("soft_job"):
            near = [job for job in jobs if job.path == soft.path and abs(job.line - soft.line) < _ONE_TASK]
            near.sort(key=lambda job: abs(job.line - soft.line))
            yield from (_Pair(soft, job, "fail", "fail") for job in near[:1])


def _ends_with_the_upload(server: Limit) -> bool:
    """Node's `requestTimeout` is the time in which a request must arrive. The handler may take longer."""
    return (server.language, server.label) == ("javascript", "requestTimeout")


def _replaces(deadline: Limit, server: Limit) -> bool:
    """A deadline beside a server's own limit is no call's, and PHP's `set_time_limit` overrides php.ini."""
    return deadline.path == server.path or (deadline.label, server.label) == ("set_time_limit", "max_execution_time")


def _under_deadlines(call: Limit, deadlines: list[Limit]) -> Iterator[_Pair]:
    """Those of its own file. A client that is made outside any function may be used under any of them."""
    for deadline in deadlines:
        if deadline.span[0] <= call.line <= deadline.span[1]:
            if call.meaning == "call" or (deadline.line < call.line and deadline.scope != call.scope):
                yield _Pair(call, deadline, "fail", "fail")
        elif call.meaning == "call" and not call.scope:
            yield _Pair(call, deadline, "ignore", "warn")
