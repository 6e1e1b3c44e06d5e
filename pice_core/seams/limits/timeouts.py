"""cascade_timeout: a time-out that is longer than one which it runs inside."""

import re
from collections.abc import Iterator
from functools import cache

from pice_core.seams.facts import Facts, is_within
from pice_core.seams.files import language_of
from pice_core.seams.limits.bounds import Bound, Figure, Weight
from pice_core.seams.limits.expressions import names_in
from pice_core.seams.limits.facts import Limit, Meaning
from pice_core.seams.limits.programs import Programs, handles_requests, in_background, peers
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
Pair = tuple[Limit, Limit, Weight, Weight]  # the inner, the outer, and a `Bound`'s two weights


def timeout_bounds(facts: Facts) -> Iterator[Bound]:
    programs = facts.derived(Programs)

    @cache
    def figures(limit: Limit) -> list[Figure]:
        return [Figure(limit, amount) for amount in programs.resolver.seconds(limit)]

    for inner, outer, if_new, if_broken in _Nesting(programs).pairs():
        for used in figures(inner):
            for allowed in figures(outer):
                names = [
                    {*names_in(figure.limit.value), *(s.name for s in figure.amount.trail)}
                    for figure in (used, allowed)
                ]
                if (
                    not any(name.isupper() for name in names[0] & names[1]) and used.places[0] != allowed.places[0]
                ):  # one setting that feeds both moves both
                    if_new = "ignore" if inner.is_vague else if_new
                    is_guess = inner.is_guess or outer.is_guess
                    weights = ("warn" if is_guess and weight == "fail" else weight for weight in (if_new, if_broken))
                    yield Bound(used.identity[:3], [used], used.amount.number, allowed, _describe, *weights)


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
        self._browser = {call for call in calls if programs.in_browser(call.path)}
        self._calls = [call for call in calls if call not in self._browser]
        self._servers = [server for server in programs.limits("server") if not in_background(server)]
        proxies = programs.limits("proxy")
        is_set_elsewhere = any(not (proxy.host or proxy.is_default) and "_read_" in proxy.label for proxy in proxies)
        self._proxies = [proxy for proxy in proxies if not (proxy.is_default and is_set_elsewhere)]

    def pairs(self) -> Iterator[Pair]:
        for server in self._servers:
            yield from self._from_outside(server, "fail")
        deadlines = self._programs.limits("deadline")
        for call in (*self._calls, *(each for each in deadlines if not _SHUTS_DOWN.search(each.scope))):
            around = [d for d in deadlines if d != call and d.path == call.path and d.span[0] <= call.line <= d.span[1]]
            if call.meaning == "deadline":
                around = [d for d in around if d.line < call.line and d.scope != call.scope]
            yield from ((call, deadline, "fail", "fail") for deadline in around)
            if in_background(call):
                yield from self._in_a_job(call)
            else:
                yield from self._in_a_request(call)
            if call.meaning == "call":
                beside = (d for d in deadlines if d.path == call.path and d not in around and not call.scope)
                yield from ((call, deadline, "ignore", "warn") for deadline in beside)
        yield from self._of_jobs()

    def _in_a_request(self, call: Limit) -> Iterator[Pair]:
        weight: Weight = "fail" if handles_requests(call.path) else "warn"
        servers = self._nearest(call, self._servers)
        is_set = any(not server.is_default for server in servers)
        for server in servers:
            if server.is_default:
                yield call, server, "ignore" if is_set else "warn", "warn"
            elif call.meaning == "call" or server.path != call.path:
                yield call, server, weight, "fail" if call.meaning == "call" else weight
        yield from self._from_outside(call, weight, has_nearer=bool(servers))

    def _from_outside(self, inner: Limit, weight: Weight, *, has_nearer: bool = False) -> Iterator[Pair]:
        """The proxies in front of a program, and the clients that call it."""
        proxies = [proxy for proxy in self._proxies if self._fronts(proxy, inner)]
        is_set = any(not proxy.is_default for proxy in proxies)
        for proxy in proxies:
            if proxy.is_default:
                yield inner, proxy, "ignore" if is_set or has_nearer or inner.is_default else "warn", "warn"
            else:
                yield inner, proxy, "warn" if inner.is_default else weight, "fail"
        for client in self._browser:
            if not client.is_vague and (
                not client.scope or "creat" in client.scope.lower()
            ):  # the one that the whole page uses
                yield inner, client, "ignore" if has_nearer or proxies or inner.meaning != "call" else "warn", "warn"
        yield from ((inner, client, "ignore", "warn") for client in self._callers(inner))

    def _callers(self, inner: Limit) -> Iterator[Limit]:
        for stack, service in self._programs.services:
            if service.folders and not service.runs(inner.path):
                if any(peer.runs(inner.path) or self._programs.starts(peer, inner) for peer in peers(stack, service)):
                    yield from (call for call in self._calls if service.runs(call.path) and not call.is_guess)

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

    def _in_a_job(self, call: Limit) -> Iterator[Pair]:
        jobs = self._programs.limits("job")
        own = [job for job in jobs if job.path == call.path]
        if own:
            yield call, max(own, key=lambda job: (job.line <= call.line, -abs(job.line - call.line))), "fail", "fail"
        elif re.search(r"(?i)jobs?[/.]|tasks?[/.]", call.path):
            yield from (
                (call, job, "warn", "warn") for job in self._nearest(call, [j for j in jobs if j.span == (0, 0)])
            )

    def _of_jobs(self) -> Iterator[Pair]:
        limits = self._programs.limits
        for job in limits("job"):
            leases = self._nearest(job, limits("lease"))
            for lease in leases:  # only one of a queue's connections is in use, most often the first or Redis
                is_usual = len(leases) == 1 or re.search(r"\b(?:redis|database)$", lease.scope)
                yield job, lease, "warn" if is_usual else "ignore", "fail" if is_usual else "warn"
        for soft in limits("soft_job"):
            near = (job for job in limits("job") if job.path == soft.path and abs(job.line - soft.line) < 6)
            yield from (
                (soft, job, "fail", "fail") for job in sorted(near, key=lambda job: abs(job.line - soft.line))[:1]
            )
        for shutdown in limits("shutdown"):
            yield from ((shutdown, grace, "ignore", "warn") for grace in limits("grace"))
