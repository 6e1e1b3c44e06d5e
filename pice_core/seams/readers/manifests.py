"""The versions that manifests, version files and image names ask for."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from msgspec.structs import replace

from pice_core.seams.facts import Fact
from pice_core.seams.files import File, ParseError
from pice_core.seams.readers.env_files import assignments
from pice_core.seams.readers.facts import Text, Version, Workspace
from pice_core.seams.readers.values import masked

_IMAGES = {
    **{name: name for name in ("node", "python", "ruby", "php", "rust", "bun", "go", "postgres", "mysql", "mariadb")},
    **dict.fromkeys(("openjdk", "eclipse-temurin", "amazoncorretto", "temurin", "sapmachine", "java"), "java"),
    "golang": "go",
    "nodejs": "node",
    "playwright": "npm:@playwright/test",
}
_IMAGE = re.compile(r"(?:.*/)?([\w-]+):v?(\d+(?:\.\d+)*)[^/]*")
_IN_TAG = re.compile(
    r"(?:temurin|jdk|corretto)-?(?P<java>\d+)|python(?P<python>3\.\d+)|rust-(?P<rust>1\.\d+)|nodejs(?P<node>\d+)"
    r"|php(?P<php>\d\.\d+)"
)
_STARTS = re.compile("start|dev|serve|prod|preview")
_PIN_FILES = {".nvmrc": "node", "runtime.txt": "python", "rust-toolchain": "rust", "rust-toolchain.toml": "rust"}
_PIN = re.compile(r"""^(?:channel\s*=\s*["']|v|python-|ruby-)?(\d+(?:\.\d+)*)""", re.M)
_TOOL = re.compile(r"""^(\w+)[ \t=]+["']?(?:[a-z]+-)?(\d+(?:\.\d+)*)""", re.M)
_REQUIREMENT = re.compile(r"([A-Za-z][\w.-]*)(?:\[[^]]*\])?\s*([=<>~!][^;#\\]*)")
_GO_LINE = re.compile(r"^go[ \t]+(\d[\d.]*)|^(?:require|\t)[ \t]*(\S+) v(\d\S*)$", re.M)
_GEMFILE_RUBY = re.compile(r"""^ruby[ (]+["']([^"']+)["'](?:,\s*["']([^"']+)["'])?""", re.M)
_GRADLE_JAVA = re.compile(
    r"""^[^/\n]*?(?:(?:source|target)Compatibility\s*=\s*(?:JavaVersion\.VERSION_|["'])?(?:1[._])?"""
    r"|JavaLanguageVersion\.of\(|jvmToolchain\()(\d+)",
    re.M,
)
_MAVEN_JAVA = re.compile(
    r"<!--.*?-->|<(?:java\.version|maven\.compiler\.(?:release|target)|release)>(?:1\.)?(\d+)<", re.S
)


def image_version(path: str, line: int, image: str, role: Literal["image", "ci"]) -> Iterator[Version]:
    named = _IMAGE.fullmatch(image.partition("@")[0])
    if named and named[1] in _IMAGES:
        yield Version(path, line, _IMAGES[named[1]], named[2], role)
    elif (tagged := _IN_TAG.search(image)) and tagged.lastgroup:
        yield Version(path, line, tagged.lastgroup, tagged[tagged.lastgroup], role)


def read_version_file(file: File) -> Iterator[Version]:
    if file.name.endswith((".tool-versions", "mise.toml")):
        for tool in _TOOL.finditer(file.text):
            if tool[1] in _IMAGES:
                yield Version(file.path, file.line_at(tool.start()), _IMAGES[tool[1]], tool[2], "pin")
    elif pin := _PIN.search(file.text):
        runtime = _PIN_FILES.get(file.name) or file.name.strip(".").removesuffix("-version")
        yield Version(file.path, file.line_at(pin.start()), runtime, pin[1], "pin")


def _table(data: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _line_of(file: File, key: str, value: str = "") -> int:
    """JSON and TOML parsers keep no lines."""
    found = re.search(rf"(?<![\w/@-]){re.escape(key)}(?![\w/-]).*{re.escape(value)}", file.text)
    return file.line_at(found.start()) if found else 1


def _json(file: File) -> dict[str, Any]:
    try:
        return _table(json.loads(file.text))
    except json.JSONDecodeError as error:
        raise ParseError(error.msg, error.lineno) from error


def _toml(file: File) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(file.text)
    except tomli.TOMLDecodeError as error:
        raise ParseError(error.msg, error.lineno) from error


def _dependencies(file: File, registry: str, table: dict[str, Any]) -> Iterator[Version]:
    # One pass over the lines, as a manifest may list hundreds.
    keys = (re.match(r"""\s*["']?([^\s"'=:]+)""", line) for line in file.text.split("\n"))
    lines = {key[1]: number for number, key in enumerate(keys, 1) if key}
    for name, wanted in table.items():
        if isinstance(wanted := _table(wanted).get("version", wanted), str):
            yield Version(file.path, lines.get(name, 1), f"{registry}:{name}", wanted, "dependency")


def read_package_json(file: File) -> Iterator[Fact]:
    data = _json(file)
    for section in ("engines", "volta"):
        for runtime in ("node", "bun"):
            if isinstance(wanted := _table(data, section).get(runtime), str):
                line = _line_of(file, runtime, wanted)
                yield Version(file.path, line, runtime, wanted, "pin" if section == "volta" else "manifest")
    yield from _dependencies(file, "npm", _table(data, "dependencies"))
    yield from (replace(tool, role="tool") for tool in _dependencies(file, "npm", _table(data, "devDependencies")))
    if "workspaces" in data:
        yield Workspace(file.path, 1)
    if isinstance(name := data.get("name"), str) and isinstance(version := data.get("version"), str):
        yield Version(file.path, _line_of(file, "version", version), f"npm:{name}", version, "release")
    for script, command in _table(data, "scripts").items():
        line = _line_of(file, f'"{script}"')
        if _STARTS.search(script):
            yield Text(file.path, line, masked(str(command)), script)
        yield from assignments(file.path, str(command), "script", line)


def read_composer_json(file: File) -> Iterator[Version]:
    required = _table(_json(file), "require")
    if isinstance(wanted := required.pop("php", None), str):
        yield Version(file.path, _line_of(file, "php", wanted), "php", wanted, "manifest")
    yield from _dependencies(file, "composer", required)


def read_pyproject(file: File) -> Iterator[Version]:
    data = _toml(file)
    project, poetry = _table(data, "project"), _table(data, "tool", "poetry", "dependencies")
    for key, wanted in (("requires-python", project.get("requires-python")), ("python", poetry.pop("python", None))):
        if isinstance(wanted, str):
            yield Version(file.path, _line_of(file, key, wanted), "python", wanted, "manifest")
    yield from _dependencies(file, "pypi", poetry)
    for text in project.get("dependencies") or ():
        yield from _requirement(file.path, file.line_at(max(file.text.find(str(text)), 0)), str(text))


def read_requirements(file: File) -> Iterator[Version]:
    for number, line in enumerate(file.text.split("\n"), 1):
        yield from _requirement(file.path, number, line)


def _requirement(path: str, line: int, text: str) -> Iterator[Version]:
    if found := _REQUIREMENT.match(text):
        yield Version(path, line, f"pypi:{found[1].lower().replace('_', '-')}", found[2].strip(), "dependency")


def read_cargo_toml(file: File) -> Iterator[Version]:
    data = _toml(file)
    package = _table(data, "package") or _table(data, "workspace", "package")
    if isinstance(least := package.get("rust-version"), str):
        yield Version(file.path, _line_of(file, "rust-version"), "rust", f">={least}", "manifest")
    yield from _dependencies(file, "crates", _table(data, "dependencies"))


def read_go_mod(file: File) -> Iterator[Version]:
    for found in _GO_LINE.finditer(file.text):
        line = file.line_at(found.start())
        if found[1]:
            yield Version(file.path, line, "go", f">={found[1]}", "manifest")
        else:
            yield Version(file.path, line, f"go:{found[2]}", found[3], "dependency")


def read_gemfile(file: File) -> Iterator[Version]:
    if found := _GEMFILE_RUBY.search(file.text):
        yield Version(
            file.path, file.line_at(found.start()), "ruby", ", ".join(filter(None, found.groups())), "manifest"
        )


def read_java_build(file: File) -> Iterator[Version]:
    matches = (_MAVEN_JAVA if file.name == "pom.xml" else _GRADLE_JAVA).finditer(file.text)
    if found := next((match for match in matches if match[1]), None):
        yield Version(file.path, file.line_at(found.start(1)), "java", f">={found[1]}", "manifest")
