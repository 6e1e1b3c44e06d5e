"""One tree's paths, parsed or only spelled out: those that ask for a route, and those that seem to declare one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.routes.clients import Request, clients_of
from pice_core.seams.routes.contracts import Contracts
from pice_core.seams.routes.facts import Mention, Mentions, Names, Role, Serving
from pice_core.seams.routes.path_index import PathIndex
from pice_core.seams.routes.paths import REST, Segments, Url, parse_url, route_segments, telling_words
from pice_core.seams.routes.served import Route, Routes, served_routes


class Asker(NamedTuple):
    role: Role
    request: Request


class Side:
    """Ask for it through `facts.derived`."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.mentions = {file.path: file for file in facts.of(Mentions)}
        self.servers = {file.path: file for file in facts.of(Serving) if file.served or file.mounts}
        self._askers: dict[str, list[Asker]] = {}

    @cached_property
    def asking_files(self) -> list[str]:
        return sorted(self.mentions.keys() | self._calls.keys())

    @cached_property
    def declared(self) -> Routes:
        """What looks like a route in code that no rule reads. utoipa makes routes of its annotations."""
        return Routes(
            [
                Route(path, each.line, each.methods, (REST, *segments), "")
                for path, file in self.mentions.items()
                for each in file.found
                if (each.role == "route" or (each.role == "spec" and path.endswith(".rs")))
                and not self._is_parsed(path, each)
                for segments in route_segments(each.url)
            ]
        )

    def _is_parsed(self, path: str, mention: Mention) -> bool:
        if mention.role == "spec" or not (server := self.servers.get(path)):
            return False
        return (
            any(each.line == mention.line or mention.url in each.paths for each in server.served)
            or any(each.line == mention.line or mention.url in each.prefixes for each in server.mounts)
            or any(mention.url in each.prefixes for each in server.routers)
        )

    @cached_property
    def prefix_words(self) -> set[str]:
        """Any word that may come before a route whose prefix is not known."""
        texts = [text for file in self.facts.of(Serving) for each in file.mounts for text in each.prefixes]
        texts += (text for file in self.facts.of(Serving) for each in file.routers for text in each.prefixes)
        texts += (
            text for file in self.facts.of(Names) if file.path in self.servers for text in file.constants.values()
        )
        texts += (route.url for route in self.facts.derived(served_routes).all if route.is_unread)
        texts += (route.url for route in self.declared.all)
        return set(re.findall(r"[\w.-]+", " ".join(texts)))

    @cached_property
    def _pages(self) -> PathIndex[bool]:
        index: PathIndex[bool] = PathIndex()
        for page in (each for file in self.mentions.values() for each in file.found if each.role == "page"):
            for segments in route_segments(page.url):
                if telling_words(segments) and "api" not in segments:
                    index.add(segments, True)
        return index

    def is_page(self, segments: Segments) -> bool:
        """The browser's own router takes it."""
        return "api" not in segments and any(self._pages.find(segments))

    @cached_property
    def _calls(self) -> dict[str, list[tuple[Request, bool]]]:
        """By file, those that were parsed, and whether each is for somebody else's server."""
        by_file = defaultdict(list)
        for client in self.facts.derived(clients_of).values():
            for request in client.requests:
                if request.sure:
                    by_file[request.path].append((request, client.is_foreign))
        for each in self.facts.derived(Contracts).promised:  # code that no rule reads may implement it
            request = Request(each.path, each.line, each.methods, Url("", each.segments))
            by_file[each.path].append((request, each.path in self.facts.external_specs))
        return dict(by_file)

    def askers(self, path: str) -> list[Asker]:
        if path not in self._askers:
            self._askers[path] = list(self._find_askers(path))
        return self._askers[path]

    def _find_askers(self, path: str) -> Iterator[Asker]:
        calls = self._calls.get(path, [])
        yield from (Asker("call", request) for request, is_foreign in calls if not is_foreign)
        parsed = {request.line for request, _ in calls}
        for each in self.mentions[path].found if path in self.mentions else ():
            url = parse_url(each.url)
            role = "" if each.role == "page" and "api" in url.segments else each.role
            if role in ("route", "page") or each.line in parsed or self._is_parsed(path, each):
                continue
            if role == "spec" and self.facts.derived(Contracts).implemented:
                continue  # the spec that is generated from it speaks for it
            url = replace(url, open=url.open or each.url.endswith("/"))
            if telling_words(url.segments) or (role == "base" and url.segments):
                yield Asker(role, Request(path, each.line, each.methods, url, sure=False))

    def surroundings(self, path: str) -> str:
        """The file's own path and those in it, where the words may be that a base URL holds."""
        urls = (each.url for each in self.mentions[path].found) if path in self.mentions else ()
        return re.sub("[-_]", "", " ".join((path, *urls)).lower())
