"""Limits among the flags of commands. Which command takes what is in commands.yaml."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from pice_core.seams.files import File
from pice_core.seams.limits.expressions import parse
from pice_core.seams.limits.facts import ZERO, Limit, Meaning, Retry, Value
from pice_core.seams.patterns import load_data
from pice_core.seams.regexes import regex

NUMBER = r"""(?P<value>\d\w*|\$?\$\{[^}]*\}|\$\(?\w+\)?|\{\{.*?\}\})"""
_REST_OF_A_COMMAND = regex(r"""(?:.*(?:[\\,] *\n|\n(?=[ \t]*["']?-(?! \w+:))))*.*""")
_QUEUE_TRIES = regex(r"queue:(?:work|listen).*--tries[= ](\d+).*")
_LONGEST_COMMAND = 1500  # characters


class _Default(msgspec.Struct, forbid_unknown_fields=True):
    meaning: Meaning
    value: float
    when: str
    unless: str


class _Command(msgspec.Struct, forbid_unknown_fields=True):
    tool: str
    starts: str
    flags: dict[str, Meaning]
    language: str = ""
    default: _Default | None = None


@cache
def _commands() -> list[_Command]:
    return load_data(Path(__file__).with_name("commands.yaml"), list[_Command])


def read_flags(file: File, text: str) -> Iterator[Limit]:
    for command in _commands():
        for start in re.finditer(command.starts, text):
            rest = _REST_OF_A_COMMAND.match(text, start.end(), start.end() + _LONGEST_COMMAND)
            if rest is None:
                continue
            for flag, meaning in command.flags.items():
                pattern = re.compile(rf"""(?<![\w])(?<![^-]-)(?P<label>{flag})(?:["',=\s\\]|- )*{NUMBER}""")
                if found := pattern.search(text, rest.start(), rest.end()):
                    line, value = file.line_at(found.start("value")), parse(found["value"])
                    yield Limit(file.path, line, meaning, found["label"], value, 1, command.language, command.tool)
            default = command.default
            if default and re.search(default.when, rest[0]) and not re.search(default.unless, rest[0]):
                label, line = f"{command.tool}'s default timeout", file.line_at(start.start())
                value = Value(default.value)
                yield Limit(
                    file.path, line, default.meaning, label, value, 1, command.language, command.tool, is_default=True
                )


def read_queue_retries(file: File, text: str) -> Iterator[Retry]:
    """Laravel's worker tries a failed job again at once unless it is told a backoff."""
    for found in _QUEUE_TRIES.finditer(text) if "--tries" in text else ():
        line, backoff = file.line_at(found.start(1)), re.search(r"--(?:backoff|delay)[= ](\d+)", found[0])
        pause = parse(backoff[1]) if backoff else ZERO
        yield Retry(file.path, line, "--tries", parse(found[1]), pause, "client", other_line=line - 1)
