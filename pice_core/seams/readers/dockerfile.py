"""Dockerfiles: stages, with continued lines, heredocs and build arguments resolved."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from pice_core.seams.facts import Fact
from pice_core.seams.files import File, ParseError
from pice_core.seams.readers.env_files import assignments
from pice_core.seams.readers.facts import Probe, Stage, Text
from pice_core.seams.readers.values import declared, interpolate, masked
from pice_core.seams.regexes import regex

_COPIES = regex(r"\b(?:cp|mv) (?:-\w+ )?([\w./-]+) ([\w./-]+)")
_FROM_A_STAGE = regex(r"""(?:--|,|--mount=)from=["']?([^\s,"']+)""")
_HEREDOC = regex(r"""(?<!<)<<-?(["']?)([A-Za-z_]\w*)\1""")


class Copy(Fact, frozen=True):
    """A file that goes by another name in the image."""

    source: str
    name: str


class Instruction(NamedTuple):
    line: int
    word: str
    rest: str


def instructions(text: str) -> Iterator[Instruction]:
    escape = "`" if re.match(r"(?:#.*\n)*?#\s*escape\s*=\s*`", text) else "\\"
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        if not (whole := line.strip()) or whole.startswith("#"):
            continue
        while whole.endswith(escape):
            following = next((more.strip() for _, more in lines if more.strip()[:1] not in ("", "#")), "")
            whole = f"{whole[:-1]} {following}"
        word, rest, *_ = (*whole.split(None, 1), "", "")
        for _, marker in _HEREDOC.findall(rest) if word.upper() in ("RUN", "COPY", "ADD") else ():
            for _, body in lines:
                if body.strip() == marker:
                    break
                rest += f"\n{body}" if word.upper() == "RUN" else ""
            else:
                raise ParseError(f"the heredoc {marker} never ends", number)
        yield Instruction(number, word.upper(), rest)


def _command(rest: str) -> str:
    try:
        return " ".join(json.loads(rest)) if rest.startswith("[") else rest
    except ValueError, TypeError:  # Docker too then takes it for a shell command
        return rest


def _pairs(rest: str) -> list[tuple[str, str]]:
    try:
        words = shlex.split(rest)
    except ValueError:
        words = rest.split()
    if words and "=" not in words[0]:
        return [(words[0], " ".join(words[1:]))]
    return [(name, value) for name, equals, value in (word.partition("=") for word in words) if equals]


def read_dockerfile(file: File) -> Iterator[Fact]:
    path = file.path
    stages: list[Stage] = []
    values: dict[str, Text] = {}
    for line, word, rest in instructions(file.text):
        filled = interpolate(rest, {name: value.text for name, value in values.items()})
        for source in _FROM_A_STAGE.findall(rest) if stages else ():
            copied = dict.fromkeys((*stages[-1].copied, *_copied_by(source, stages)))
            stages[-1] = replace(stages[-1], copied=tuple(copied))
        if word in ("ARG", "ENV"):
            for name, value in _pairs(filled):
                values |= {name: Text(path, line, value)} if value else {}
                owner = stages[-1].name if stages and word == "ENV" else ""
                yield declared(path, line, name, "image", owner, value)
                if name == "HEALTHCHECK_PATH" and value.startswith("/"):  # for the base image's own probe
                    yield Probe(path, line, url_path=value)
        elif word == "FROM":
            stages.append(_stage(path, line, filled, stages))
        elif word == "RUN":
            yield from assignments(path, rest, "script", line)
            yield from (Copy(path, line, source, posixpath.basename(to)) for source, to in _COPIES.findall(filled))
        elif stages:
            stages[-1] = _with(stages[-1], Instruction(line, word, rest), filled)
            if word == "COPY":
                *sources, target = _paths(filled) or [""]
                if len(sources) == 1 and (name := posixpath.basename(target)) not in ("", ".", *sources):
                    yield Copy(path, line, sources[0], name)
    yield from stages


def _stage(path: str, line: int, rest: str, earlier: list[Stage]) -> Stage:
    words = [word for word in rest.split() if not word.startswith("--")]
    if not words:
        raise ParseError("FROM names no image", line)
    name = words[2] if len(words) > 2 else str(len(earlier))
    copied = _copied_by(words[0], earlier)
    if parent := next((stage for stage in earlier if stage.name.lower() == words[0].lower()), None):
        return replace(parent, line=line, name=name, lineage=(*parent.lineage, name), copied=copied)
    return Stage(path, line, name, words[0], (name,), None, None, (), None, copied)


def _copied_by(source: str, stages: list[Stage]) -> tuple[str, ...]:
    """`source` is a stage's name or number, or an image. A variable may name any stage."""
    meant = (s for at, s in enumerate(stages) if "$" in source or source.lower() in (s.name.lower(), str(at)))
    return tuple(dict.fromkeys(path for stage in meant for path in stage.copied))


def _with(stage: Stage, instruction: Instruction, filled: str) -> Stage:
    line, word, rest = instruction
    if word == "CMD":
        return replace(stage, command=Text(stage.path, line, masked(_command(rest))))
    if word == "ENTRYPOINT":
        return replace(stage, entrypoint=Text(stage.path, line, masked(_command(rest))))
    if word == "EXPOSE":
        ports = (Text(stage.path, line, port.partition("/")[0]) for port in filled.split() if "/udp" not in port)
        return replace(stage, exposed=(*stage.exposed, *ports))
    if word == "HEALTHCHECK":
        command = _command(rest.partition("CMD")[2].strip())
        return replace(stage, probe=Probe(stage.path, line, masked(command)) if command else None)
    if word in ("COPY", "ADD") and "--from" not in rest:
        return replace(stage, copied=(*stage.copied, *_paths(filled)[:-1]))
    return stage


def _paths(copy: str) -> list[str]:
    return [path for path in _command(re.sub(r"--\S+\s+", "", copy)).split() if not path.startswith("<<")]
