"""All the limits of a tree, and which program each bears on."""

import math
import posixpath
import re
from collections import defaultdict
from functools import cache, cached_property

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Stack, each_service
from pice_core.seams.facts import Facts, Package, is_within
from pice_core.seams.files import language_of
from pice_core.seams.limits.amounts import Resolver, is_for_tests
from pice_core.seams.limits.facts import Limit, Meaning
from pice_core.seams.limits.roles import limit_named
from pice_core.seams.readers.facts import Container
from pice_core.seams.regexes import regex
from pice_core.seams.versions.facts import Version

_NODE_SERVERS = regex(
    r"npm:(?:express|fastify|koa|hono|elysia|next|nuxt|astro|sails|pg|@nestjs/\w+|@sveltejs/kit|@remix-run/node"
    r"|@react-router/node|@trpc/server|@hapi/hapi|@prisma/client|drizzle-orm|@tanstack/react-start)"
)
_DRAWS = regex(r"npm:(?:react|vue|svelte|@angular/core|solid-js|preact)")
_BROWSER_PATH = regex(
    r"\.(?:vue|svelte|[jt]sx)$|^(?:frontend|client)/"
    r"|(?:^|/)(?:components|hooks|composables|stores?|public|static|assets)/"
)
_SERVER_PATH = regex(r"(?:^|/)(?:server|backend)/|[.+]server\.|/route\.[jt]s$")
_ONE_OFF_WORDS = r"scripts?|tools|management|commands?|console|cli|bin|migrations?|seed\w*|examples?|docs|bench\w*"
_JOB_WORDS = r"jobs?|tasks?|workers?|cron\w*|queues?|consumers?|schedul\w+"
_RUNS_ONCE = regex(
    rf"(?i)(?:^|[/_.-])(?:{_ONE_OFF_WORDS})(?:[/.]|_\w+\.py)"
    r"|healthcheck\.\w+$|\.rake$|(?:playwright|vite|drizzle)\.config\.\w+$"
)
_RUNS_AS_A_JOB = regex(rf"(?i)(?:^|[/_.-])(?:{_JOB_WORDS})(?:[/.]|_\w+\.py)")
_HANDLES = regex(r"(?i)(?:^|[/_.-])(?:views?|route[rs]?|routers|handlers?|endpoints?|resolvers?)[/.]|controllers?[/.]")
_LONGEST_COMMAND = 12  # lines


class Programs:
    def __init__(self, facts: Facts):
        self.facts = facts
        self.resolver = Resolver(facts)
        self.in_browser = cache(self._is_in_browser)
        limits = [
            limit for limit in facts.of(Limit) if not is_for_tests(limit.path) or facts.under(Container, limit.path)
        ]
        for variable in self.resolver.variables:
            limits += filter(None, [limit_named(variable)])
        # Where code shows what a setting is for, its name need not.
        sure = (limit for limit in limits if not limit.is_guess and limit.value.number is None)
        used = {(s.path, s.line) for limit in sure for a in self.resolver.amounts(limit.value, limit) for s in a.trail}
        self._limits: dict[Meaning, list[Limit]] = defaultdict(list)
        for limit in limits:
            if not (limit.is_guess and (limit.path, limit.line) in used):
                self._limits[limit.meaning].append(limit)

    def limits(self, meaning: Meaning) -> list[Limit]:
        return self._limits[meaning]

    @cached_property
    def _languages(self) -> dict[str, set[str]]:
        languages = defaultdict(set)
        for manifest in self.facts.of(Package):
            languages[posixpath.dirname(manifest.path)].add(manifest.language)
        return languages

    def languages_in(self, folders: list[str]) -> set[str]:
        return {
            language
            for package, languages in self._languages.items()
            if any(is_within(package, folder) or package == self.facts.package_of(f"{folder}/.") for folder in folders)
            for language in languages
        }

    def home(self, path: str, language: str) -> str | None:
        """The nearest package in that language above a file. None for a file that lies among no such code."""
        folder = path
        while folder:
            folder = posixpath.dirname(folder)
            if language in self._languages.get(folder, ()) or (not language and folder in self._languages):
                return folder
        return None

    @cached_property
    def services(self) -> list[tuple[Stack, Service]]:
        return list(each_service(self.facts))

    def starts(self, service: Service, limit: Limit) -> bool:
        """Whether a limit is among the service's own commands or variables."""
        if any((variable.path, variable.line) == (limit.path, limit.line) for variable in service.env.values()):
            return True
        if containers := self.facts.under(Container, limit.path):
            above = [container for container in containers if container.line <= limit.line]
            owner = max(above, key=lambda container: container.line, default=None)
            is_its_file = limit.path in (service.container.path, *(command.path for command in service.commands))
            return is_its_file and owner is not None and owner.name == service.name
        reach = _LONGEST_COMMAND if "ockerfile" in limit.path else math.inf  # another stage's command is not its own
        return any(c.path == limit.path and -reach < limit.line - c.line < reach for c in service.commands)

    def folders(self, limit: Limit) -> list[str]:
        """Where the code is that a server's limit bears on. Empty if it may be anywhere."""
        if not language_of(limit.path):
            started = [f for _, service in self.services if self.starts(service, limit) for f in service.folders]
            if started:
                return started
        home = self.home(limit.path, limit.language)
        return [] if home is None else [home]

    @cached_property
    def _server_folders(self) -> set[str]:
        return {found[0] for path in self.facts.files if (found := re.match(r".*?\b(?:server|backend)/", path))}

    def _is_in_browser(self, path: str) -> bool:
        if language_of(path) != "javascript" or _SERVER_PATH.search(path):
            return False
        manifest = posixpath.join(self.home(path, "javascript") or "", "package.json")
        needs = [version.subject for version in self.facts.under(Version, manifest)]
        if _BROWSER_PATH.search(path):
            return True
        servers = (posixpath.join(posixpath.dirname(manifest), name, "") for name in ("server", "backend"))
        draws = any(map(_DRAWS.fullmatch, needs))
        if draws and not self._server_folders.isdisjoint(servers) and "npm:next" not in needs:
            return not re.search(r"shared|common|plugins|worker", path)
        is_beside_a_server = len(self._languages.get(posixpath.dirname(manifest), ())) > 1
        return not any(map(_NODE_SERVERS.fullmatch, needs)) and (is_beside_a_server or draws)


def runs_once(limit: Limit) -> bool:
    return bool(language_of(limit.path) and _RUNS_ONCE.search(limit.path)) and not handles_requests(limit.path)


def in_background(limit: Limit) -> bool:
    is_a_job = language_of(limit.path) and _RUNS_AS_A_JOB.search(limit.path) and not handles_requests(limit.path)
    return limit.in_background or bool(is_a_job) or runs_once(limit)


def handles_requests(path: str) -> bool:
    return bool(_HANDLES.search(path))


def peers(stack: Stack, service: Service) -> list[Service]:
    hosts = (stack.hosts[reach.host] for reach in service.reaches if reach.host in stack.hosts)
    return list(dict.fromkeys(peer for host in hosts for peer in host.services if peer is not service))
