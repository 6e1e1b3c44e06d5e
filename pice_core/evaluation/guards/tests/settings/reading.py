"""Settings files of every format, read as flat lists of keys and values."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from xml.parsers import expat

from pice_core.documents.document import Document, KeyPath
from pice_core.documents.formats import parse_toml, parse_yaml
from pice_core.documents.problems import InvalidFile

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
_CODE_FILE = re.compile(r"build\.gradle(?:\.kts)?|\.simplecov|(?:spec|rails|test)_helper\.rb")
_SCRIPT = re.compile(r"(?:^|/)(?:(?:GNU)?[Mm]akefile|[Jj]ustfile|[\w-]*(?:test|lint|check|ci)s?(?:[-_]\w+)?\.sh)$")
_PIPELINE = re.compile(r"(?:^|/)(?:\.github/workflows/[^/]+|\.gitlab-ci|\.circleci/config|\.pre-commit-config)\.ya?ml$")
# Tables that only group keys, and that differ between the files in which one tool's settings can live.
_GROUPING = frozenset(("inioptions", "lint", "run", "report", "compileroptions", "parameters", "configuration"))
_INI_LINE = re.compile(r"\[(?P<section>.*)\]|(?P<key>[\w.-]+)\s*[=:](?P<value>.*)|\s+(?P<more>\S.*)")
_CODE_LINE = re.compile(r"\s*(?:\w+\.)*(?P<key>\w+)\s*(?:=|\.set\(|\(|\s)\s*(?P<value>[^{}\s].*?)\)?\s*$")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|;\s).*")


class Setting(NamedTuple):
    tool: str
    key: str  # in lower case, with dots between its parts and no other punctuation
    value: str  # a list gives one setting an item
    line: int
    text: str  # as it is shown


class _Entry(NamedTuple):
    path: tuple[str, ...]
    value: str
    line: int


def holds_settings(path: str) -> bool:
    name = posixpath.basename(path)
    is_named = any(pattern.fullmatch(name) for pattern in (_TOOL_FILE, _SHARED_FILE, _CODE_FILE))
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
        return [setting for entry in _reader(name)(name, text) if (setting := _setting(name, entry))]
    except (InvalidFile, expat.ExpatError, RecursionError):
        return None


def _reader(name: str) -> Callable[[str, str], Iterator[_Entry]]:
    suffix = name.removesuffix(".dist").rpartition(".")[2]
    if _CODE_FILE.fullmatch(name):
        return _code
    if suffix in ("toml", "yml", "yaml", "neon"):
        return _document
    if suffix.endswith(("js", "ts", "json", "jsonc")) or name in (".eslintrc", ".nycrc", ".c8rc"):
        return _object
    return _xml if suffix == "xml" else _ini


def _setting(name: str, entry: _Entry) -> Setting | None:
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


def _document(name: str, text: str) -> Iterator[_Entry]:
    document = parse_toml(name, text) if name.endswith(".toml") else parse_yaml(name, text.replace("\t", "    "))
    lines = document.key_lines()

    def walk(value: Any, path: KeyPath) -> Iterator[_Entry]:
        if isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk(item, (*path, key))
        elif path:
            line = next((lines[path[:n]] for n in range(len(path), 0, -1) if path[:n] in lines), 1)
            shown = str(value).lower() if isinstance(value, bool) else str(value)
            yield _Entry(tuple(key for key in path if isinstance(key, str)) or ("",), shown, line)

    return walk(document.data, ())


def _object(name: str, text: str) -> Iterator[_Entry]:
    """JavaScript, and JSON with or without comments."""
    from ast_grep_py import SgRoot

    is_json = not name.endswith(("js", "ts"))
    for pair in SgRoot(text, "json" if is_json else "typescript").root().find_all(kind="pair"):
        keys = (each.field("key") for each in (pair, *pair.ancestors()) if each.kind() == "pair")
        path = tuple(key.text().strip("\"'") for key in keys if key)[::-1]
        if "eslint" in name and "rules" in path[:-2]:
            continue  # an option of a rule
        if value := pair.field("value"):
            items = value.named_children() if value.kind() == "array" else [value]
            for item in items[:1] if "rules" in path else items:  # a rule's options follow its level
                if item.kind() not in ("object", "comment", "spread_element"):
                    shown = item.text()[1:-1] if item.kind() == "string" else item.text()
                    yield _Entry(path, shown, item.range().start.line + 1)


def _ini(name: str, text: str) -> Iterator[_Entry]:
    section, key = "", "ignore"
    for number, line in enumerate(text.split("\n"), 1):
        line = _COMMENT.sub("", line).rstrip()
        if name.endswith("ignore") and line and not line.startswith("!"):
            yield _Entry((key,), line, number)
        elif match := _INI_LINE.fullmatch(line):
            section, key = match["section"] or section, match["key"] or key
            value = match["value"] or match["more"] or ""
            for item in [value] if key in ("addopts", "commands") else value.split(","):
                if item.strip():
                    yield _Entry((section, key), item.strip(), number)


def _xml(_: str, text: str) -> Iterator[_Entry]:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    path: list[str] = []
    entries: list[_Entry] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        path.append(tag)
        entries.extend(_Entry((*path, key), value, parser.CurrentLineNumber) for key, value in attributes.items())

    def content(value: str) -> None:
        if path[-2:] == ["plugin", "artifactId"]:
            path[-2] = value.strip()
        elif value.strip():
            entries.append(_Entry(tuple(path), value.strip(), parser.CurrentLineNumber))

    parser.StartElementHandler, parser.CharacterDataHandler = start, content
    parser.EndElementHandler = lambda _: path.pop()
    parser.Parse(text, True)
    return iter(entries)


def _code(_: str, text: str) -> Iterator[_Entry]:
    """Gradle and Ruby: a setting a line, within blocks that are told by their indentation."""
    blocks: list[tuple[int, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if line := _COMMENT.sub("", line[:500]).rstrip():
            indent = len(line) - len(line.lstrip())
            blocks = [block for block in blocks if block[0] < indent]
            if line.endswith("{"):
                blocks.append((indent, line.strip(" {")))
            elif match := _CODE_LINE.match(line):
                owner = [line.strip().partition(".")[0]] if re.match(r"\s*test\.", line) else []
                yield _Entry((*(name for _, name in blocks), *owner, match["key"]), match["value"], number)


def _script(name: str, text: str, first_line: int = 1, suffix: str = "") -> Iterator[Setting]:
    command = ""
    for number, line in enumerate(text.split("\n"), first_line):
        command += _COMMENT.sub("", line).strip().removesuffix("\\") + " " * line.endswith("\\")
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
