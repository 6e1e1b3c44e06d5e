"""Variables that env files, shell scripts and hosting platforms' files set."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.readers.facts import (
    Address,
    Declared,
    LocalRequest,
    Origin,
    Probe,
    SharedConstant,
    Text,
    Wait,
)
from pice_core.seams.readers.values import VARIABLE_NAME, declared, masked, variables

_ENTRY = re.compile(
    r"""^[ \t]*(?P<comment>\#[# \t]*)?(?:export[ \t]+)?(?P<name>[A-Za-z_][\w.]*)[ \t]*(?:=|:[ ]|$)[ \t]*
    (?:(?(comment)(?!)|(?:"(?P<double>(?:[^"\\]|\\.)*)"|'(?P<single>[^']*)'))|(?P<bare>.*))""",
    re.M | re.X,
)
_LOCAL_URL = re.compile(r"[/@](?:localhost|127\.0\.0\.1):(\d+)")
_DEV_PROXY = re.compile(rf"""^(?![ \t]*//).*(?:target|destination|proxy|/api["']?)["']?:.*{_LOCAL_URL.pattern}""", re.M)
_ASSIGNMENT = re.compile(r"""(?<![\w$-])([A-Z][A-Z0-9_]+)(?:=|[ \t]+[:?]?=[ \t])""")
_WAITS_FOR_A_SERVER = re.compile(r"^[^#\n]{0,200}?(?:wait[-_]for|dockerize|\b(?:until|while !) ).{0,200}", re.M)
_STARTS_SERVER = re.compile(
    r"^(?![ \t]*(?:#|echo))[^\n]*\b(?:gunicorn|uvicorn|uwsgi|daphne|granian|runserver|fastapi run|rails s|puma)"
    r"(?:\\\n|.)*",
    re.M,
)
_SETS_VARIABLES = re.compile(
    r"(?:extra)?env(?:ironment|vars)?(?:_?variables)?|variables|vars|secrets?|containerenv", re.I
)
_NAMES_PROBE = re.compile(r"(?i)health_?check(?:_?path)?")
_LOCAL_REQUEST = re.compile(
    r"^(?![ \t]*(?:#|//|\*)).*?http://(?:localhost|127\.0\.0\.1)(?::(?P<port>\d+)|:\$\w+|:)?(?:[$#]?\{[^}]*\})*"
    r"(?P<path>/[\w/.-]*)(?![\w/.$#{-])",
    re.M,
)
_CONSTANT = re.compile(
    r"""^[ \t]*(?:\w+ )*(?P<name>[A-Za-z]\w*)(?:: [\w&' ]+?)? *= *(?:(?P<port>\d{2,5})"""
    r"""|["'](?:(?P<variable>[A-Z]+(?:_[A-Z0-9]+)+)|[\d.]*:(?P<address>\d{2,5}))["'])[;\s]*$""",
    re.M,
)
_SMALL_SCRIPT = 4000


def read_env_file(file: File) -> Iterator[Fact]:
    for entry in _ENTRY.finditer(file.text):
        value = entry["double"] or entry["single"] or (entry["bare"] or "").partition(" #")[0].strip()
        if not entry["comment"] or VARIABLE_NAME.fullmatch(entry["name"]):
            origin: Origin = "comment" if entry["comment"] else "env file"
            yield declared(file.path, file.line_at(entry.start()), entry["name"], origin, value=value)
        if not entry["comment"] and (local := _LOCAL_URL.search(value)):
            yield Address(
                file.path, file.line_at(entry.start()), "localhost", local[1], entry["name"], "API" in entry["name"]
            )


def read_dev_proxy(file: File) -> Iterator[Address]:
    for found in _DEV_PROXY.finditer(file.text):
        yield Address(file.path, file.line_at(found.start()), "localhost", found[1], is_routed=True)


def read_constants(file: File) -> Iterator[SharedConstant]:
    for found in _CONSTANT.finditer(file.text):
        if not found["port"] or "port" in found["name"].lower():
            value = found["variable"] or found["address"] or found["port"]
            yield SharedConstant(file.path, file.line_at(found.start("name")), found["name"], value)


def assignments(path: str, text: str, origin: Origin, first_line: int = 1) -> Iterator[Declared]:
    for number, line in enumerate(text.split("\n"), first_line):
        if "=" in line and not line.lstrip().startswith("#"):
            yield from (Declared(path, number, name, origin) for name in _ASSIGNMENT.findall(line))


def read_script(file: File) -> Iterator[Fact]:
    yield from assignments(file.path, file.text, "platform" if file.name.endswith(".toml") else "script")
    for start in _STARTS_SERVER.finditer(file.text) if file.name.endswith((".sh", "Procfile")) else ():
        yield Text(file.path, file.line_at(start.start()), masked(start[0].replace("\\\n", " ")), file.name)
    for wait in _WAITS_FOR_A_SERVER.finditer(file.text) if file.name.endswith(".sh") else ():
        yield Wait(file.path, file.line_at(wait.start()), masked(wait[0]))


def read_platform_file(file: File) -> Iterator[Fact]:
    """render.yaml, serverless.yml, an ECS task and their like."""
    for document in file.documents:
        for key, node in document.walk():
            if _SETS_VARIABLES.fullmatch(key) or key in ("clear", "envs"):
                yield from variables(file.path, node, "platform")
            elif _NAMES_PROBE.fullmatch(key):
                for path in (node, node["path"], node["http_path"]):
                    if path.text.startswith("/"):
                        yield Probe(file.path, path.line, url_path=path.text)


def read_probe_script(file: File) -> Iterator[LocalRequest]:
    for request in _LOCAL_REQUEST.finditer(file.text) if len(file.text) < _SMALL_SCRIPT else ():
        yield LocalRequest(file.path, file.line_at(request.start("path")), request["port"] or "", request["path"])
