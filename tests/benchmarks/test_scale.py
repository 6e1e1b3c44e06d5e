"""The table of timed commands keeps up with the command line."""

from pice_tui.cli.grammar import read_command
from pice_tui.cli.parser import build_parser
from tests.benchmarks.scale import name_of
from tests.benchmarks.scale.commands import COMMANDS, NOT_TIMED


def commands_under(parser):
    inner = read_command(parser).commands.values()
    return {name for each in inner for name in commands_under(each)} or {parser.prog.removeprefix("pice ")}


def test_each_command_is_timed_or_says_why_not():
    timed = {name_of(command) for command in COMMANDS if command.words}
    assert timed | set(NOT_TIMED) == commands_under(build_parser())
    assert timed.isdisjoint(NOT_TIMED)
