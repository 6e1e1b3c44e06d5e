"""Which files hold settings, and which tool each of their entries is for."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.parsers import expat

from pice_core.documents.document import Document, KeyPath
from pice_core.documents.formats import parse_yaml
from pice_core.documents.problems import InvalidFile
from pice_core.evaluation.guards.tests.settings.formats import CODE_FILE, COMMENT, Entry, reader_for

SHELL = "shell"  # the tool of a setting that is a command

_TOOLS = (
    "pytest|coverage|codecov|simplecov|jacoco|kover|nyc|c8|jest|vitest|vite|mocha|playwright|rspec|phpunit|surefire"
    "|failsafe|nextest|ruff|mypy|pyright|pylint|flake8|eslint|oxlint|biome|tsconfig|golangci|clippy|rubocop|phpstan|psalm"
    "|detekt"
)
_TOOL = re.compile(rf"(?:^|[.:_-])({_TOOLS})(?:rc|config|ignore)?(?:$|[.:_-])", re.I)
_TOOL_FILE = re.compile(
    rf"\.?(?:{_TOOLS})(?:rc|ignore|[._-](?:config|todo|baseline|base|\w+\.config|\w+(?=\.json)))?"
    r"(?:\.(?:ini|cfg|toml|jsonc?|ya?ml|neon|xml|dist))*|(?:jest|vitest|vite|eslint|playwright)\.(?:\w+\.)?config\.[cm]?[jt]s"
    r"|\.(?:eslint|mocha)rc\.c?js"
)
_SHARED_FILE = re.compile(r"pyproject\.toml|setup\.cfg|tox\.ini|(?:package|composer)\.json|pom\.xml|Cargo\.toml")
_SCRIPT = re.compile(r"(?:^|/)(?:(?:GNU)?[Mm]akefile|[Jj]ustfile|[\w-]*(?:test|lint|check|ci)s?(?:[-_]\w+)?\.sh)$")
_PIPELINE = re.compile(r"(?:^|/)(?:\.github/workflows/[^/]+|\.gitlab-ci|\.circleci/config|\.pre-commit-config)\.ya?ml$")
# Tables that only group keys, and that differ between the files in which one tool's settings can live.
_GROUPING = frozenset(("inioptions", "lint", "run", "report", "compileroptions", "parameters", "configuration"))


class Setting(NamedTuple):
    tool: str
    key: str  # in lower case, with dots between its parts and no other punctuation
    value: str  # a list gives one setting an item
    line: int
    text: str  # as it is shown


def holds_settings(path: str) -> bool:
    name = posixpath.basename(path)
    is_named = any(pattern.fullmatch(name) for pattern in (_TOOL_FILE, _SHARED_FILE, CODE_FILE))
    return is_named or bool(_SCRIPT.search(path) or _PIPELINE.search(path))


def read_settings(path: str, text: str) -> list[Setting] | None:
    """None for a file that does not parse."""
    name = posixpath.basename(path)
    try:
        if _SCRIPT.search(path) or name == ".rspec":
            return list(_script(name, text))
        if _PIPELINE.search(path):
            document = parse_yaml(path, text)
            return list(_steps(document, document.data, (), may_fail=False))
        return [setting for entry in reader_for(name)(name, text) if (setting := _setting(name, entry))]
    except InvalidFile, expat.ExpatError, RecursionError:
        return None


def _setting(name: str, entry: Entry) -> Setting | None:
    path, value, line = entry
    text = f"{'.'.join(path)} = {value}"
    if path[:1] == ("scripts",) or (name == "tox.ini" and path[-1] == "commands"):
        return Setting(SHELL, path[-1], _without_factor(value, path[0]) if name == "tox.ini" else value, line, text)
    if name == "Cargo.toml":
        tool = "clippy" if "lints" in path else "cargo" if path[0] in ("lib", "bin", "test", "package") else ""
    elif name.startswith("build.gradle") or name == "pom.xml":
        is_relevant = re.search(rf"(?i)test|{_TOOLS}|checkstyle|warning", ".".join(path))
        tool = "junit" if is_relevant and "dependenc" not in ".".join(path) else ""
    elif name.endswith(("_helper.rb", ".simplecov")):
        tool = "rspec"
    elif _TOOL_FILE.fullmatch(name) and (match := _TOOL.search(name)):
        tool = match[1]
    else:
        tool = match[1].lower() if (match := _TOOL.search(path[path[0] == "tool" and len(path) > 1])) else ""
    if tool == "vite":
        tool = "vitest" if "test" in path else ""
    parts = [re.sub(r"[\W_]", "", part.lower()) for part in path]
    own = [
        part
        for part in parts
        if part not in _GROUPING and not re.fullmatch(f"tool|(?:tool)?{tool}(?:run|report|config)?", part)
    ]
    if own[-1:] == ["addopts"]:
        return Setting(SHELL, "addopts", value, line, text)
    return Setting(tool, ".".join(own), value, line, text) if tool else None


def _without_factor(command: str, section: str) -> str:
    """tox runs `lint: ruff check` in those of the section's environments that are named for `lint`."""
    factor, _, rest = command.partition(": ")
    return rest if rest and factor in re.findall(r"\w+(?:-\w+)*", section)[1:] else command


def _script(name: str, text: str, first_line: int = 1, suffix: str = "") -> Iterator[Setting]:
    command = ""
    for number, line in enumerate(text.split("\n"), first_line):
        command += COMMENT.sub("", line).strip().removesuffix("\\") + " " * line.endswith("\\")
        if command and not line.endswith("\\"):
            yield Setting(SHELL, "rspec" if name == ".rspec" else "", command + suffix, number, command + suffix)
            command = ""


def _steps(document: Document, value: Any, path: KeyPath, may_fail: bool) -> Iterator[Setting]:
    if isinstance(value, dict):
        may_fail |= value.get("continue-on-error") is True or value.get("allow_failure") is True
        if value.get("if") not in (False, "${{ false }}") and value.get("stages") != ["manual"]:
            for key, item in value.items():
                yield from _steps(document, item, (*path, key), may_fail)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _steps(document, item, (*path, index), may_fail)
    elif isinstance(value, str) and not {"run", "script", "command", "entry", "uses", "id"}.isdisjoint(path[-2:]):
        first_line = document.key_lines().get(path, 1) + ("\n" in value)
        yield from _script("", value, first_line, " (allowed to fail)" if may_fail else "")
