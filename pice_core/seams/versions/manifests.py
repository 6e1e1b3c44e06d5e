"""The versions that manifests and version files ask for."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from pice_core.seams.facts import Fact
from pice_core.seams.files import File, ParseError
from pice_core.seams.regexes import regex
from pice_core.seams.versions.facts import PinnedByFile, Role, Version, Workspace
from pice_core.seams.versions.images import SUBJECTS, named_images

_EDITIONS = {"2024": "1.85", "2021": "1.56"}  # the first Rust that has each
_PIN_FILES = {".nvmrc": "node", "runtime.txt": "python", "rust-toolchain": "rust", "rust-toolchain.toml": "rust"}
_PIN = regex(r"""^(?:channel\s*=\s*["']|v|python-|ruby-)?(\d+(?:\.\d+)*)""", re.M)
_TOOL = regex(r"""^(\w+)(?:\.runtime\.version)?[ \t=]+["']?(?:[a-z]+-)?(\d+(?:\.\d+)*)""", re.M)
_REQUIREMENT = regex(r"([A-Za-z][\w.-]*)(?:\[[^]]*\])?\s*([=<>~!][^;#\\]*)")
_GO_LINE = regex(
    r"^(?:go[ \t]+(?P<least>\d[\d.]*)|toolchain go(?P<pin>\d[\d.]*)|(?:require|\t)[ \t]*(\S+) v(\d\S*)$)", re.M
)
_GEMFILE_RUBY = regex(
    r"""^ruby[ (]+(?:["']([^"']+)["'](?:,\s*["']([^"']+)["'])?|.*(?P<file>ruby-version|tool-versions))""", re.M
)
_PYTHON_REQUIRES = regex(r"""^[ \t]*(python_requires|python_version)[ \t]*=[ \t]*["']?([\d<>~][^"'\n]*)""", re.M)
_GRADLE_JAVA = regex(
    r"""^[^/\n]*?(?:(?:(?:source|target)Compatibility|jvmTarget|options\.release"""
    r"""|\b(?:java|jdk|jvm)[_-]?(?:[vV]ersion)?(?= *= *"\d\d?"$|(?<=ersion)))\s*(?:=|\.set\()?\s*"""
    r"""(?:JavaVersion\.(?:VERSION_|toVersion\()|JvmTarget\.JVM_)?["']?(?:1[._])?|JavaLanguageVersion\.of\(["']?|jvmToolchain\()(\d+)""",
    re.M,
)
_GRADLE_PLUGIN = regex(r"""^[ \t]*id[ (]+["']([\w.]+)["']\)? version ["'](\d[^"']*)""", re.M)
_XML_COMMENT = regex(r"<!--.*?-->", re.S)
_MAVEN_JAVA = regex(
    r"<(?:(?:java|jdk)\.version|maven\.compiler\.(?:release|target|source)|release|target)>(?:1\.)?(\d+)<"
)
_MAVEN_PACKAGE = regex(r"<artifactId>([\w.-]+)</artifactId>\s*<version>(\d[^<]*)<|<([\w.-]+)\.version>(\d[^<]*)<")


def read_version_file(file: File) -> Iterator[Version]:
    if file.name.endswith((".tool-versions", "mise.toml", ".sdkmanrc", "system.properties")):
        for tool in _TOOL.finditer(file.text):
            if tool[1] in SUBJECTS:
                yield Version(file.path, file.line_at(tool.start()), SUBJECTS[tool[1]], tool[2], "pin")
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
        for runtime in ("node", "bun", "pnpm", "yarn"):
            if isinstance(wanted := _table(data, section).get(runtime), str):
                line = _line_of(file, runtime, wanted)
                yield Version(file.path, line, SUBJECTS[runtime], wanted, "pin" if section == "volta" else "manifest")
    yield from _dependencies(file, "npm", _table(data, "dependencies"))
    yield from (replace(tool, role="tool") for tool in _dependencies(file, "npm", _table(data, "devDependencies")))
    if "workspaces" in data:
        yield Workspace(file.path, 1)
    if isinstance(name := data.get("name"), str) and isinstance(version := data.get("version"), str):
        yield Version(file.path, _line_of(file, "version", version), f"npm:{name}", version, "release")
    if manager := re.match(r"(\w+)@([\d.]+)", str(data.get("packageManager"))):
        subject = SUBJECTS.get(manager[1], f"npm:{manager[1]}")
        yield Version(file.path, _line_of(file, "packageManager"), subject, manager[2], "pin")


def read_composer_json(file: File) -> Iterator[Version]:
    data = _json(file)
    required = _table(data, "require")
    if isinstance(least := _table(data, "config", "platform").get("php"), str):  # which dependencies are chosen for
        line = file.line_at(file.text.find('"php"', file.text.find('"platform"')))
        yield Version(file.path, line, "php", f">={'.'.join(least.split('.')[:2])}", "manifest")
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


def read_python_requires(file: File) -> Iterator[Version]:
    """Of setup.py, setup.cfg or a Pipfile."""
    if found := _PYTHON_REQUIRES.search(file.text):
        role: Role = "manifest" if found[1] == "python_requires" else "pin"
        yield Version(file.path, file.line_at(found.start()), "python", found[2], role)


def read_requirements(file: File) -> Iterator[Version]:
    for number, line in enumerate(file.text.split("\n"), 1):
        yield from _requirement(file.path, number, line)


def _requirement(path: str, line: int, text: str) -> Iterator[Version]:
    if found := _REQUIREMENT.match(text):
        yield Version(path, line, f"pypi:{found[1].lower().replace('_', '-')}", found[2].strip(), "dependency")


def read_cargo_toml(file: File) -> Iterator[Fact]:
    data = _toml(file)
    package = _table(data, "package") or _table(data, "workspace", "package")
    if isinstance(least := package.get("rust-version"), str):
        yield Version(file.path, _line_of(file, "rust-version"), "rust", f">={least}", "manifest")
    elif isinstance(edition := package.get("edition"), str) and (first := _EDITIONS.get(edition)):
        yield Version(file.path, _line_of(file, "edition"), "rust", f">={first}", "manifest", note=f"edition {edition}")
    yield from _dependencies(file, "crates", _table(data, "workspace", "dependencies") | _table(data, "dependencies"))
    if "workspace" in data:
        yield Workspace(file.path, 1)


def read_go_mod(file: File) -> Iterator[Version]:
    for found in _GO_LINE.finditer(file.text):
        line = file.line_at(found.start())
        if least := found["least"] or found["pin"]:  # an older toolchain than either fetches it, or fails
            least = least if found["least"] else least.rpartition(".")[0]
            yield Version(file.path, line, "go", f">={least}", "manifest")
        else:
            module = re.sub(r"/v\d+$", "", found[3])
            yield Version(file.path, line, f"go:{module}", found[4], "dependency")


def read_gemfile(file: File) -> Iterator[Fact]:
    if found := _GEMFILE_RUBY.search(file.text):
        line, wanted = file.line_at(found.start()), ", ".join(filter(None, (found[1], found[2])))
        yield PinnedByFile(file.path, line) if found["file"] else Version(file.path, line, "ruby", wanted, "manifest")


def read_pom(file: File) -> Iterator[Version]:
    text = _XML_COMMENT.sub(lambda comment: " " * len(comment[0]), file.text)
    for found in _MAVEN_JAVA.finditer(text):
        yield Version(file.path, file.line_at(found.start()), "java", f">={found[1]}", "manifest")
    for found in _MAVEN_PACKAGE.finditer(text):
        if (name := found[1] or found[3]) not in ("java", "jdk", "node") and not name.endswith("plugin"):
            yield Version(file.path, file.line_at(found.end()), f"maven:{name}", found[2] or found[4], "dependency")
    for found in re.finditer(r"<node[.V]\w*ersion>v?([\d.]+)<", text):  # with which it builds its pages
        yield Version(file.path, file.line_at(found.start()), "node", found[1], "pin")
    yield from named_images(file, "image") if "image>" in text else ()


def read_gradle(file: File) -> Iterator[Version]:
    for found in _GRADLE_JAVA.finditer(file.text):
        yield Version(file.path, file.line_at(found.start(1)), "java", f">={found[1]}", "manifest")
    for found in _GRADLE_PLUGIN.finditer(file.text):
        yield Version(file.path, file.line_at(found.start(2)), f"maven:{found[1]}", found[2], "dependency")
    yield from named_images(file, "image") if "jib" in file.text else ()
