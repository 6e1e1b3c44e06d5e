"""`pice --help`: the commands in groups, with a newcomer's first."""

import argparse

from pice_tui.cli.grammar import read_command

GROUPS = {
    "start here": ("demo", "run", "evaluate", "status", "commit", "doctor"),
    "step by step": ("plan", "execute", "review-gate", "findings", "logs", "cancel"),
    "with nobody watching": ("auto", "rounds", "box", "daemon"),
    "look into a change": ("seams", "layers", "review", "report"),
    "with an agent": ("chat", "prime", "handoff", "self-heal"),
    "records": ("audit", "metrics", "benchmark", "memory"),
    "set-up": ("init", "validate", "completions", "hook"),
}


def grouped_help(parser: argparse.ArgumentParser) -> str:
    """argparse cannot group commands, so they are laid out as the arguments of a parser that parses nothing."""
    top = read_command(parser)
    page = argparse.ArgumentParser(
        parser.prog,
        parser.usage,
        parser.description,
        f"`pice COMMAND --help` shows a command's flags. {parser.epilog}",
        add_help=False,
    )
    for title, names in GROUPS.items():
        group = page.add_argument_group(title)
        for name in names:
            group.add_argument(name, help=top.commands[name].description)
    flags = page.add_argument_group("flags")
    for flag in top.flags:
        flags.add_argument(flag.option_strings[-1], action="store_true", help=flag.help)
    return page.format_help()
