"""Calls with their URLs filled in, grouped by the client that makes them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import ARGUMENT, HOLE_START, Calling, Methods
from pice_core.seams.routes.names import Linker
from pice_core.seams.routes.paths import Identity, Url, has_words, is_local, parse_url, shape

_VERB = regex(r"(?i)\.?\$?(get|post|put|patch|delete|del|head|request|fetch)$")
_PAGE = regex(r"\$((\w+\.)?location\.origin|useSWR\w*|(this\.)?(http|httpClient|\$http|\$axios)(\.\w+)?)")


@dataclass(frozen=True, slots=True)
class Request:
    path: str  # of the file
    line: int
    methods: Methods
    url: Url
    sure: bool = True
    reads: tuple[str, ...] = ()
    base_depth: int = 0  # how many of its segments came from a base, which may have been misread

    @property
    def identity(self) -> Identity:
        return self.methods, shape(self.url.segments)


@dataclass
class Client:
    origin: str
    requests: list[Request] = field(default_factory=list)

    @property
    def is_foreign(self) -> bool:
        return self.origin.startswith("//") and not is_local(self.origin)

    def has_calls_of(self, other: Client) -> bool:
        """It is that client, with another host, port or name."""
        own, others = ({request.identity for request in client.requests} for client in (self, other))
        return self.is_foreign == other.is_foreign and 2 * len(own & others) > len(own)

    @property
    def distinct(self) -> list[Request]:
        return list({request.identity: request for request in self.requests}.values())


class ClientKey(NamedTuple):
    package: str
    origin: str
    sure: bool  # false for URLs that are only written down


def clients_of(facts: Facts) -> dict[ClientKey, Client]:
    clients: dict[ClientKey, Client] = {}
    told = {call.base for file in facts.of(Calling) for call in file.calls if {*call.methods} - {"GET"}} - {""}
    for file in facts.of(Calling):
        package = facts.package_of(file.path)
        for request in _requests(facts.derived(Linker), file, told):
            origin = _VERB.sub("", request.url.origin) or request.url.origin[:1]
            clients.setdefault(ClientKey(package, origin, request.sure), Client(origin)).requests.append(request)
    return clients


def _requests(linker: Linker, file: Calling, told: set[str]) -> Iterator[Request]:
    """`told` holds the wrappers that some call gives another method, and that must therefore default to GET."""
    for call in file.calls:
        wrapper = linker.wrapper(file.path, call.base) if call.needs_wrapper or not call.methods else None
        if call.needs_wrapper and wrapper is None:
            if call.urls[0].startswith("/api/"):
                yield Request(file.path, call.line, (), parse_url(call.urls[0]), sure=False)
            continue
        methods = call.methods or wrapper or (("GET",) if call.is_bare and call.base in told else ())
        base = linker.base(file.path, call.base).replace(ARGUMENT, "")
        for template in call.urls:
            text = linker.fill(file.path, template)
            url = own = parse_url(text)
            if base and not url.origin.startswith("//") and not (url.origin and base.startswith(HOLE_START)):
                url = parse_url(text if url.origin else f"{base.rstrip('/')}/{text.lstrip('/')}")
            if not url.origin and not base and not text.startswith(("/", "api/")):
                url = Url("$page", url.segments, url.open)
            if _PAGE.fullmatch(url.origin) and (url.segments[:1] == ("api",) or "location" in url.origin):
                url = Url("", url.segments, url.open)
            if has_words(url.segments):
                depth = len(url.segments) - len(own.segments)
                yield Request(file.path, call.line, methods, url, call.sure, call.reads, depth)
