"""cascade_timeout, retry_storm and resource_exhaustion: numbers that are each sensible, and wrong together."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from pice_core.seams.checks.links import Link
from pice_core.seams.checks.services import Service
from pice_core.seams.checks.stacks import Stack, each_service, stacks
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Meaning, Quantity, Retry
from pice_core.seams.readers.values import amount

# What a service's command or variables may say of each quantity. They come before its files.
_TOLD: dict[Meaning, tuple[re.Pattern[str], re.Pattern[str]]] = {
    "server_timeout": (
        re.compile(r"(?:gunicorn|uwsgi|granian).*?(?<!\S)(?P<label>--timeout|-t|--harakiri)[= ](?P<value>\d+)"),
        re.compile(
            r"(?:GUNICORN|RACK_TIMEOUT_SERVICE|WORKER)_TIMEOUT|UWSGI_HARAKIRI|\w*SERVER_(?:WRITE_TIMEOUT|TIMEOUT_WRITE)"
        ),
    ),
    "workers": (
        re.compile(r"(?<!\S)(?P<label>--workers|-w|--processes|--concurrency)[= ](?P<value>\d+)"),
        re.compile(r"WEB_CONCURRENCY|(?:GUNICORN|UVICORN)_WORKERS|UWSGI_PROCESSES"),
    ),
    "max_connections": (
        re.compile(r"(?P<label>max[_-]connections|(?<!\S)-N)[= ](?P<value>\d+)"),
        re.compile(r"\w+_MAX_CONNECTIONS"),
    ),
    "pool": (
        re.compile(r"[?&](?P<label>connection_limit|pool_max_conns|pool|maxPoolSize)=(?P<value>\d+)"),
        re.compile(r"(?:DB|DATABASE|POSTGRES|PG|SQLALCHEMY)_(?:POOL(?:_SIZE|_MAX)?|MAX_(?:OPEN_)?CONNS)"),
    ),
}
_BACKGROUND = re.compile(
    r"(?:^|/)(?:scripts?|tools|management|commands|migrations|jobs?|tasks?|workers?|cli|cron)[/.]", re.I
)
_HANDLES = re.compile(r"(?:^|/)(?:views?|routes?|routers?|handlers?|controllers?|endpoints?)[/.]", re.I)
_OTHER_WORKER = re.compile(r"(?<!\S)(?:-[kct]|--(?:worker-class|threads|config|timeout))\b")
_MOST_ATTEMPTS = 10  # in all, for one request
_MOST_WITHOUT_BACKOFF = 3


def _quantities(service: Service, meaning: Meaning) -> list[Quantity]:
    if meaning in _TOLD:
        flag, variable = _TOLD[meaning]
        texts: list[tuple[Located, str]] = [(command, command.text) for command in service.commands]
        texts += [(place, service.value(name)) for name, place in service.env.items() if name.endswith(("URL", "ARGS"))]
        for place, text in texts:
            if found := flag.search(f"gunicorn {text}" if getattr(place, "name", "") == "GUNICORN_CMD_ARGS" else text):
                return [Quantity(place.path, place.line or 1, meaning, float(found["value"]), found["label"])]
        in_files = [quantity for quantity in service.quantities(meaning) if quantity.value]
        for name, place in service.env.items():
            is_read = any(quantity.label == name for quantity in in_files)
            if variable.fullmatch(name) and not is_read and (value := amount(service.value(name))):
                return [Quantity(place.path, place.line, meaning, value, name)]
    return [quantity for quantity in service.quantities(meaning) if quantity.value]


def _timeout_link(inner: Quantity, outer: Quantity, if_new: Literal["fail", "warn"]) -> Link:
    return Link(
        (inner.path, inner.meaning, outer.path, outer.meaning),
        "within",
        inner.value <= outer.value,
        inner,
        [outer],
        f"`{inner.label}` allows {inner.value:g} s, but `{outer.label}` in {outer.path} gives up on the whole request "
        f"after {outer.value:g} s.",
        "Keep the inner time-out below the outer one.",
        if_new,
    )


def _longest(quantities: list[Quantity]) -> list[Quantity]:
    """One for each file. Of several outer limits, it cannot be told which one applies."""
    return list({quantity.path: quantity for quantity in sorted(quantities, key=lambda q: q.value)}.values())


def timeout_links(facts: Facts) -> Iterator[Link]:
    every = [quantity for quantity in facts.of(Quantity) if quantity.value and quantity.meaning.endswith("_timeout")]
    pairs: dict[tuple[Quantity, Quantity], None] = {}

    def nest(inner: list[Quantity], outer: list[Quantity]) -> None:
        serving = [
            quantity
            for quantity in inner
            if quantity.meaning != "call_timeout" or not _BACKGROUND.search(quantity.path)
        ]
        pairs.update(
            dict.fromkeys((one, other) for one in _longest(serving) for other in _longest(outer) if one != other)
        )

    fronted = set()
    for stack, service in each_service(facts):
        limits, calls = _quantities(service, "server_timeout"), _quantities(service, "call_timeout")
        nest(calls, limits)
        if not limits:
            yield from _beyond_gunicorn(facts, service, [call for call in calls if not _BACKGROUND.search(call.path)])
        if "nginx" in service.image and not _quantities(service, "proxy_timeout"):
            for peer in _peers(stack, service):
                yield from _beyond_nginx(service, _quantities(peer, "server_timeout"))
        for peer in _peers(stack, service) if (proxy := _quantities(service, "proxy_timeout")) else ():
            nest(_quantities(peer, "server_timeout") or _quantities(peer, "call_timeout"), proxy)
            fronted |= {quantity.path for quantity in proxy}
    # With no container to say what runs where, a package's files and a lone proxy still go together.
    by_package: dict[tuple[str, str], list[Quantity]] = defaultdict(list)
    for quantity in every:
        by_package[facts.package_of(quantity.path), quantity.meaning].append(quantity)
    paired = {inner.path for inner, _ in pairs}
    for (package, meaning), inner in list(by_package.items()):
        if meaning == "call_timeout":
            nest([q for q in inner if q.path not in paired], by_package[package, "server_timeout"])
    servers = [q for _, service in each_service(facts) for q in _quantities(service, "server_timeout")]
    servers = servers or [quantity for quantity in every if quantity.meaning == "server_timeout"]
    if len({facts.package_of(quantity.path) for quantity in servers}) == 1:
        nest(servers, [q for q in every if q.meaning == "proxy_timeout" and q.path not in fronted])
    for inner_limit, outer in pairs:
        is_sure = (
            outer.path in fronted if inner_limit.meaning == "server_timeout" else _HANDLES.search(inner_limit.path)
        )
        yield _timeout_link(inner_limit, outer, "fail" if is_sure else "warn")


def _beyond_nginx(proxy: Service, limits: list[Quantity]) -> Iterator[Link]:
    place = proxy.reaches[0].place
    default = Quantity(place.path, place.line or 1, "proxy_timeout", 60, "the default proxy_read_timeout")
    return (_timeout_link(limit, default, "warn")._replace(if_broken="warn") for limit in limits)


def _beyond_gunicorn(facts: Facts, service: Service, calls: list[Quantity]) -> Iterator[Link]:
    """Only its default, synchronous worker is killed for a slow request."""
    for command in service.commands:
        if "gunicorn" in command.text and not _OTHER_WORKER.search(command.text):
            default = Quantity(command.path, command.line, "server_timeout", 30, "gunicorn's default timeout")
            if "GUNICORN_CMD_ARGS" not in service.env and not any("gunicorn" in path for path in facts.files):
                yield from (_timeout_link(call, default, "warn")._replace(if_broken="warn") for call in _longest(calls))


def _peers(stack: Stack, service: Service) -> list[Service]:
    hosts = (stack.hosts[reach.host] for reach in service.reaches if reach.host in stack.hosts)
    return list(dict.fromkeys(peer for host in hosts for peer in host.services if peer is not service))


def _times(retry: Retry) -> str:
    return f"{retry.attempts} times" if retry.attempts else "without end"


def retry_links(facts: Facts) -> Iterator[Link]:
    retries = facts.of(Retry)
    for retry in retries:
        yield Link(
            (retry.path, retry.function, retry.label),
            "backs off",
            retry.backs_off or 0 < retry.attempts <= _MOST_WITHOUT_BACKOFF,
            retry,
            [],
            f"{_subject(retry)} tries {_times(retry)} with no pause between attempts.",
            "Add an exponential backoff, and a limit.",
            "warn" if 0 < retry.attempts < _MOST_ATTEMPTS else "fail",
        )
    for outer, inner, is_direct in _nested(facts, retries):
        product = outer.attempts * inner.attempts
        yield Link(
            (outer.path, outer.function, inner.path, inner.function, inner.label),
            "bounded",
            product <= _MOST_ATTEMPTS or 1 in (outer.attempts, inner.attempts),
            outer,
            [inner],
            f"{_subject(outer)} tries {_times(outer)}, around {_subject(inner)}, which tries {_times(inner)}: "
            f"{product} attempts for one request.",
            "Retry in one layer only.",
            "fail" if is_direct else "warn",
        )


def _subject(retry: Retry) -> str:
    return f"`{retry.function}` ({retry.label})" if retry.function.strip("?") else f"`{retry.label}`"


def _nested(facts: Facts, retries: list[Retry]) -> Iterator[tuple[Retry, Retry, bool]]:
    by_function = defaultdict(list)
    for retry in retries:
        by_function[facts.package_of(retry.path), retry.function].append(retry)
    for outer in retries:
        package = facts.package_of(outer.path)
        yield from (
            (outer, inner, True) for name in outer.calls for inner in by_function[package, name] if inner != outer
        )
        for inner in facts.under(Retry, outer.path) if outer.function else ():
            is_inside = outer.line < inner.line <= outer.last_line
            if inner != outer and (is_inside or not inner.function):
                yield outer, inner, is_inside
    for stack, service in each_service(facts):
        for outer in (retry for retry in service.own(Retry) if not retry.function):
            for peer in _peers(stack, service):
                yield from ((outer, inner, False) for inner in peer.own(Retry) if inner != outer and not inner.function)


def connection_links(facts: Facts) -> Iterator[Link]:
    counted = set()
    for stack in facts.derived(stacks):
        for server in stack.services:
            if server.known and server.known.max_connections:
                image = server.container.image or server.container
                default = Quantity(
                    image.path, image.line, "max_connections", server.known.max_connections, "its default"
                )
                limit = next(iter(_quantities(server, "max_connections")), default)
                users = [
                    s
                    for s in stack.services
                    if server in _peers(stack, s) or server.name in [d.text for d in s.container.depends_on]
                ]
                demands = [demand for user in users if (demand := _demand(facts, user))]
                counted |= {demand[1][0].path for demand in demands}
                if demands:
                    yield _connection_link((stack.path, server.name), demands, limit)
    # A limit that stands in a config file or in Terraform, for a database that no container shows.
    limits = [quantity for quantity in facts.of(Quantity) if quantity.meaning == "max_connections" and quantity.value]
    if len(limits) == 1:
        services = [service for _, service in each_service(facts)] or [_whole_project(facts, limits[0])]
        demands = [
            demand for service in services if (demand := _demand(facts, service)) and demand[1][0].path not in counted
        ]
        if demands:
            yield _connection_link((limits[0].path,), [max(demands, key=lambda demand: demand[0])], limits[0])


def _whole_project(facts: Facts, place: Located) -> Service:
    service = Service.named(facts, "the application", place)
    service.folders = [""]
    return service


def _demand(facts: Facts, service: Service) -> tuple[float, list[Quantity]] | None:
    """The most connections that it opens, and the factors of that."""
    pools = [pool for pool in _quantities(service, "pool") if not _BACKGROUND.search(pool.path)]
    if not pools and (threads := amount(service.value("RAILS_MAX_THREADS"))):  # each holds a connection
        place = service.env["RAILS_MAX_THREADS"]
        pools = [Quantity(place.path, place.line, "pool", threads, place.name)]
    if not (pools or _quantities(service, "workers")):  # with no pool, each worker holds one
        return None
    replicas = [q for q in facts.of(Quantity) if q.meaning == "replicas" and q.label == service.name and q.value]
    if not replicas and (given := service.container.replicas):
        replicas = [Quantity(given.path, given.line, "replicas", amount(service.filled(given.text)) or 1, "replicas")]
    factors = [max(same, key=lambda q: q.value) for same in (pools, _quantities(service, "workers"), replicas) if same]
    total = 1.0
    for factor in factors:
        total *= factor.value
    return total, factors


def _connection_link(slot: tuple[str, ...], demands: list[tuple[float, list[Quantity]]], limit: Quantity) -> Link:
    total = sum(demand for demand, _ in demands)
    demands = sorted(demands, key=lambda demand: -demand[0])
    words = {"pool": "", "workers": " workers", "replicas": " replicas"}
    sums = " + ".join(
        " × ".join(f"{q.value:g}{words[q.meaning] or f' ({q.label})'}" for q in factors) for _, factors in demands
    )
    places = [factor for _, factors in demands for factor in factors]
    return Link(
        slot,
        "fits",
        total <= limit.value,
        places[0],
        [limit, *places[1:]],
        f"Up to {total:g} database connections may be opened: {sums}. The server's max_connections is {limit.value:g}"
        + (" by default." if limit.label == "its default" else "."),
        "Shrink the pool or the number of workers, or raise the limit.",
        "fail",
    )
