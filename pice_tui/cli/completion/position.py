"""What may be typed at the end of an unfinished command line."""

import argparse
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from pice_tui.cli.grammar import may_repeat, read_command, value_name


class Position(NamedTuple):
    lead: str  # `--flag=`, where the value is typed in the same word
    typed: str
    choices: dict[str, str]  # those that the parser knows, each with a description
    value: str = ""  # the name of the value that is due, such as PLAN or FEATURE


def split_line(line: str) -> list[str]:
    """The words after the program's name. The last is the one being typed, and may be empty or in an open quote."""
    for closing in ("", "'", '"'):
        try:
            *words, last = shlex.split(f"{line}\0{closing}")
        except ValueError:
            continue
        return [*words[1:], last.removesuffix("\0")]
    return [""]


def position(parser: argparse.ArgumentParser, words: Sequence[str]) -> Position:
    command, used = read_command(parser), []
    due, takes_flags = None, True
    *finished, typed = words
    for word in finished:
        flags = {name: flag for flag in command.flags for name in flag.option_strings}
        if due:
            due = None
        elif takes_flags and word == "--":
            takes_flags = False
        elif takes_flags and word.startswith("-"):
            if flag := flags.get(word.partition("=")[0]):
                used.append(flag)
                due = flag if flag.nargs != 0 and "=" not in word else None
        elif word in command.commands:
            command = read_command(command.commands[word])
        else:
            used += [each for each in command.positionals if each not in used][:1]
    if due:
        return _value_of(due, "", typed)
    ruled_out = [each for each in used if not may_repeat(each)] + [r for each in used for r in command.rivals(each)]
    spent = {name for each in ruled_out for name in each.option_strings}
    flags = {name: flag for flag in command.flags for name in flag.option_strings if name not in spent}
    name, equals, rest = typed.partition("=")
    if equals and name in flags:
        return _value_of(flags[name], name + equals, rest)
    if not (takes_flags and typed.startswith("-")):
        if command.commands:
            return Position("", typed, {name: each.description or "" for name, each in command.commands.items()})
        if positional := next((each for each in command.positionals if each not in ruled_out), None):
            return _value_of(positional, "", typed)
    return Position("", typed, {name: flag.help or "" for name, flag in flags.items() if name.startswith("--")})


def _value_of(action: argparse.Action, lead: str, typed: str) -> Position:
    name = "GATE_ID" if action.dest == "gate_id" else value_name(action)
    return Position(lead, typed, dict.fromkeys(map(str, action.choices or ()), ""), name)
