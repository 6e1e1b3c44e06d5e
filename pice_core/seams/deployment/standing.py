"""Which of a service's files are in force where it runs, and which of them wins when two give one setting."""

import posixpath
import re
from enum import IntEnum
from typing import TYPE_CHECKING

from pice_core.seams.facts import Facts
from pice_core.seams.files import SOURCE
from pice_core.seams.places import is_side_program
from pice_core.seams.readers.dockerfile import Copy
from pice_core.seams.readers.facts import KubeConfig
from pice_core.seams.readers.outline import words
from pice_core.seams.readers.servers import Backend
from pice_core.seams.regexes import regex

if TYPE_CHECKING:
    from pice_core.seams.deployment.services import Service


class Standing(IntEnum):
    UNUSED = 0
    EXAMPLE = 1  # of an env file that the program may load
    CODE = 2
    CONFIG = 3
    CHOSEN = 4  # a file that the deployment names, or that is for its profile
    VARIABLE = 5
    COMMAND = 6


_PROFILES = {
    **dict.fromkeys(("dev", "development", "develop", "local", "devcontainer"), "dev"),
    **dict.fromkeys(("test", "tests", "testing", "e2e", "ci", "integration"), "test"),
    **dict.fromkeys(("prod", "production", "release"), "prod"),
    **dict.fromkeys(("staging", "stage", "stg"), "staging"),
    **dict.fromkeys(("docker", "compose", "container"), "compose"),
    **dict.fromkeys(("k8s", "kubernetes"), "kubernetes"),
}
_CHOOSES_PROFILE = regex(r"_ENV$|ENVIRONMENT|PROFILE|SETTINGS_MODULE")
_FOR_DEVELOPERS = regex(
    r"(?:^|/)(?:sdks?|[\w-]+[_-]tests?|testing)/|Taskfile|karma|storybook|mock|swagger|openapi|\.pb\.|Test\.\w+$"
)
_RUN_BY_NAME = regex(
    r"\.(?:sh|bash)$|(?:^|/)(?:[\w-]+|Procfile[^/]*|package\.json|fly[^/]*\.toml)$|\.(?:tf|service)$|task.?def|supervisor"
)
_DEV_SERVER = regex(r"(?:^|/)(?:(?:vite|webpack|nuxt|astro|vue|quasar|rsbuild)[\w.]*\.config\.\w+|angular\.json)$")
_STARTS_DEV_SERVER = regex(r"\b(?:vite|webpack|dev|serve|preview)\b")
_ENV_FILE = regex(r"(?:^|[/._-])(?:dot)?env(?:ironment|(?:[._-]|example|sample)[^/]*)?$", re.I)
_EXAMPLE = regex(r"example|sample|template|\.dist\b", re.I)
_SETTINGS = regex("conf|settings|env")
_CONFIG = regex(r"conf|settings|application|default|resources/|\.(?:ini|properties)$|\bapp\.")
_OTHER_TOOLS = regex(
    r"render\.ya?ml|cloudformation|template\.aws|ansible|skaffold|prometheus|grafana|otel|vector"
    r"|values[^/]*\.ya?ml|resources/shared/"
)
_PROXY_CONFIG = regex(
    r"nginx|sites-|Caddyfile|haproxy|traefik|envoy|httpd|apache|vhost|(?:default|site|app)[\w-]*\.conf\b"
)
_PROXY = regex(r"nginx|openresty|caddy|haproxy|traefik|envoy|httpd|apache|frankenphp|supervisor")
_SOURCE = regex(SOURCE)


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def is_aside(path: str) -> bool:
    """Nothing in it is a setting of what is deployed."""
    return is_side_program(path) or bool(_FOR_DEVELOPERS.search(path))


def is_proxy_config(path: str) -> bool:
    return bool(_PROXY_CONFIG.search(path)) and not is_source(path)


def is_env_file(path: str) -> bool:
    return bool(_ENV_FILE.search(path)) and not is_source(path)


def is_example(path: str) -> bool:
    return bool(_EXAMPLE.search(posixpath.basename(path)))


def is_dev_server_config(path: str) -> bool:
    return bool(_DEV_SERVER.search(path))


def profiles_in(text: str) -> set[str]:
    return {_PROFILES[word] for word in re.split(r"[\W_]+", text.lower()) if word in _PROFILES}


class Standings:
    def __init__(self, service: Service):
        self._service = service
        self._started = " ".join(command.text for command in service.commands)
        copies = service.facts.under(Copy, service.stage.path) if service.stage else []
        self._named = {
            *re.findall(r"[\w-]*\.[\w.-]+", self._started),
            *(posixpath.basename(copy.source) for copy in copies),
        }
        self._scripts = {command.path for command in service.commands}
        container = service.container
        chosen = " ".join(service.value(name) for name in service.env if _CHOOSES_PROFILE.search(name))
        self._chosen = set(words(chosen))
        self._profiles = profiles_in(chosen) or profiles_in(
            f"{container.path} {container.dockerfile} {container.target}"
        )
        self._profiles |= {container.platform}
        self._known: dict[str, Standing] = {}

    def of(self, path: str) -> Standing:
        if path not in self._known:
            self._known[path] = self._of(path)
        return self._known[path]

    def _of(self, path: str) -> Standing:
        service, name = self._service, posixpath.basename(path)
        if _RUN_BY_NAME.search(path) and not (is_proxy_config(path) or is_env_file(path)):
            return Standing.CHOSEN if path in self._scripts and name != "package.json" else Standing.UNUSED
        if is_dev_server_config(path):
            return Standing.CONFIG if _STARTS_DEV_SERVER.search(self._started) else Standing.UNUSED
        if path not in service.brought and path in service.facts.derived(_manifests):
            return Standing.UNUSED
        if name in self._named or (path in service.brought and not (is_env_file(path) and is_example(path))):
            return Standing.CODE if is_source(path) and not _SETTINGS.search(name) else Standing.CHOSEN
        if is_proxy_config(path) and service.runs(path) and not _PROXY.search(f"{service.image} {self._started}"):
            return Standing.UNUSED
        inside = min((path.removeprefix(own) for own in (*service.folders, *service.brought)), key=len, default=path)
        if is_aside(inside) or _OTHER_TOOLS.search(inside):
            return Standing.UNUSED
        by_profile = self._by_profile(name) if not is_source(path) or _SETTINGS.search(inside) else None
        return _by_kind(inside) if by_profile is None else by_profile

    def _by_profile(self, name: str) -> Standing | None:
        """None where the name says nothing, or is for production and the service may be."""
        meant_for = profiles_in(name)
        is_springs_own = name.startswith("application-") and not self._chosen.isdisjoint(words(name)[1:-1])
        if is_springs_own or (meant_for and meant_for <= self._profiles):
            return Standing.CHOSEN
        may_apply = not meant_for or (meant_for == {"prod"} and not self._profiles & {"dev", "test"})
        return None if may_apply else Standing.UNUSED


def _manifests(facts: Facts) -> set[str]:
    return {fact.path for fact in (*facts.of(KubeConfig), *facts.of(Backend)) if fact.path.endswith((".yml", ".yaml"))}


def _by_kind(path: str) -> Standing:
    name = posixpath.basename(path)
    if is_env_file(path):  # `.env` itself may be for Compose alone
        if is_example(path):
            return Standing.EXAMPLE
        is_for_another_tool = name.startswith(".env.") and not profiles_in(name)
        return Standing.CODE if name == ".env" else Standing.UNUSED if is_for_another_tool else Standing.CONFIG
    if name.startswith(".") and not _CONFIG.search(path):
        return Standing.UNUSED
    return Standing.CONFIG if _CONFIG.search(path) and not (is_source(path) or is_example(path)) else Standing.CODE
