"""Writes docs/cli.md from the parser: `python -m tests.manual.cli_reference`."""

import argparse
from pathlib import Path

from pice_tui.cli.grammar import may_repeat, read_command, value_name
from pice_tui.cli.parser import build_parser

PAGE = Path(__file__).parents[2] / "docs" / "cli.md"

_TOP = """\
# Command line

<!-- Generated from pice_tui/cli/parser.py. To update: .venv/bin/python -m tests.manual.cli_reference -->

{description}

{epilog}

These flags may stand before or after a command's name:

{global_flags}

## Shell completion

Tab completes commands, flags, plans, feature ids, layers and gate ids. The scripts ask pice each time, so they need
no update when pice changes.

| Shell | Set-up |
|---|---|
| bash | Add `eval "$(pice completions bash)"` to `~/.bashrc` |
| zsh | Add `source <(pice completions zsh)` to `~/.zshrc`, after `compinit` |
| fish | Run `pice completions fish > ~/.config/fish/completions/pice.fish` |
| PowerShell | Add `pice completions powershell \\| Out-String \\| Invoke-Expression` to `$PROFILE` |
| elvish | Add `eval (pice completions elvish \\| slurp)` to `~/.config/elvish/rc.elv` |

## Commands

{index}
"""


def _sentence(text):
    return f"{text[0].upper()}{text[1:]}." if text else ""


def _table(headings, rows):
    cells = [[cell.replace("|", "\\|") for cell in row] for row in [headings, *rows]]
    lines = [f"| {' | '.join(row)} |" for row in cells]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def _value(action):
    return "|".join(action.choices) if action.choices else value_name(action)


def _written(action):
    return " ".join(filter(None, [", ".join(action.option_strings), _value(action) if action.nargs != 0 else ""]))


def _row(command, action):
    rivals = [
        f"`{other.option_strings[-1] if other.option_strings else _value(other)}`" for other in command.rivals(action)
    ]
    notes = [
        _sentence(action.help),
        f"Default: `{action.default}`."
        if isinstance(action.default, str) and action.default != argparse.SUPPRESS
        else "",
        "Required." if action.required and action.option_strings else "",
        "May repeat." if may_repeat(action) else "",
        f"Not with {' or '.join(rivals)}." if rivals else "",
    ]
    return [f"`{_written(action)}`", " ".join(filter(None, notes))]


def _sections(parser, global_flags, level):
    command = read_command(parser)
    flags = [flag for flag in command.flags if flag.dest not in global_flags]
    shapes = {"?": "[{}]", "+": "{}..."}
    usage = [parser.prog, *(shapes.get(each.nargs, "{}").format(_value(each)) for each in command.positionals)]
    usage += ["COMMAND"] * bool(command.commands) + ["[FLAGS]"] * bool(flags)
    yield f"{'#' * level} {parser.prog}\n\n`{' '.join(usage)}`\n\n{_sentence(parser.description)}"
    if rows := [row for each in command.positionals if (row := _row(command, each))[1]] + [
        _row(command, f) for f in flags
    ]:
        yield _table(["Argument", "Meaning"], rows)
    for inner in command.commands.values():
        yield from _sections(inner, global_flags, level + 1)


def reference():
    parser = build_parser()
    top = read_command(parser)
    index = [[f"[`{name}`](#pice-{name})", _sentence(each.description)] for name, each in top.commands.items()]
    opening = _TOP.format(
        description=parser.description,
        epilog=parser.epilog,
        global_flags=_table(
            ["Flag", "Meaning"], [_row(top, flag) for flag in top.flags if flag.dest in ("json", "verbose")]
        ),
        index=_table(["Command", "Does"], index),
    )
    global_flags = {flag.dest for flag in top.flags}
    sections = [section for each in top.commands.values() for section in _sections(each, global_flags, 3)]
    return opening + "\n" + "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
