"""Reads the commands and flags back out of a parser. argparse has no public way, so its private names stay here."""

import argparse
from typing import NamedTuple


class Command(NamedTuple):
    parser: argparse.ArgumentParser
    flags: list[argparse.Action]
    positionals: list[argparse.Action]
    commands: dict[str, argparse.ArgumentParser]

    def rivals(self, action: argparse.Action) -> list[argparse.Action]:
        """What cannot be given together with this."""
        groups = (group._group_actions for group in self.parser._mutually_exclusive_groups)
        return [other for group in groups if action in group for other in group if other is not action]


def read_command(parser: argparse.ArgumentParser) -> Command:
    command = Command(parser, [], [], {})
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            command.commands.update(action.choices)
        elif action.help != argparse.SUPPRESS:
            (command.flags if action.option_strings else command.positionals).append(action)
    return command


def may_repeat(action: argparse.Action) -> bool:
    return isinstance(action, argparse._AppendAction) or action.nargs in ("+", "*")


def value_name(action: argparse.Action) -> str:
    return str(action.metavar or action.dest.upper())
