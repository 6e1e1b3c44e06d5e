"""Variables that env files, shell scripts and hosting platforms' files set."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.readers.facts import Declared, Origin, Probe
from pice_core.seams.readers.values import VARIABLE_NAME, declared, variables
from pice_core.seams.regexes import regex

_ENTRY = regex(
    r"""^[ \t]*(?P<comment>\#[# \t]*)?(?:export[ \t]+)?(?P<name>[A-Za-z_][\w.]*)[ \t]*(?:=|:[ ]|$)[ \t]*
    (?:(?(comment)(?!)|(?:"(?P<double>(?:[^"\\]|\\.)*)"|'(?P<single>[^']*)'))|(?P<bare>.*))""",
    re.M | re.X,
)
_ASSIGNMENT = regex(r"""(?<![\w$-])([A-Z][A-Z0-9_]+)(?:=|[ \t]+[:?]?=[ \t])""")
_SETS_VARIABLES = regex(r"(?:extra)?env(?:ironment|vars)?(?:_?variables)?|variables|vars|secrets?|containerenv", re.I)
_NAMES_PROBE = regex(r"(?i)health_?check(?:_?path)?")


def read_env_file(file: File) -> Iterator[Fact]:
    for entry in _ENTRY.finditer(file.text):
        value = entry["double"] or entry["single"] or (entry["bare"] or "").partition(" #")[0].strip()
        if not entry["comment"] or VARIABLE_NAME.fullmatch(entry["name"]):
            origin: Origin = "comment" if entry["comment"] else "env file"
            yield declared(file.path, file.line_at(entry.start()), entry["name"], origin, value=value)


def assignments(path: str, text: str, origin: Origin, first_line: int = 1) -> Iterator[Declared]:
    for number, line in enumerate(text.split("\n"), first_line):
        if "=" in line and not line.lstrip().startswith("#"):
            yield from (Declared(path, number, name, origin) for name in _ASSIGNMENT.findall(line))


def read_script(file: File) -> Iterator[Fact]:
    yield from assignments(file.path, file.text, "platform" if file.name.endswith(".toml") else "script")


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
