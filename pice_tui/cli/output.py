"""JSON, errors and exit codes, for every command. With `--json`, stdout holds one object and nothing else."""

import argparse
import re
import sys
from typing import TextIO

import msgspec

from pice_core.errors import PiceError
from pice_core.state import FeatureState
from pice_core.text import printable

EXIT_CODES = {"passed": 0, "failed": 2, "pending-review": 3}  # anything else is no verdict, and exits with 1


def ending(state: FeatureState) -> tuple[str, int]:
    """How a run ended, for whoever waited on it: a status, and the exit code."""
    if state.outcome == "failed-interrupted":
        return "cancelled" if state.cancel_requested else state.outcome, 2
    if state.outcome == "pending" and state.command in ("plan", "execute"):
        return "complete", 0
    return state.outcome, EXIT_CODES.get(state.outcome, 1)


def print_json(document: object, exit_code: int = 0) -> int:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(document, enc_hook=str)) + b"\n")
    return exit_code


def csv_text(text: str | None) -> str:
    """A quoted cell. A spreadsheet would run text that starts like a formula, so that gets a leading quote mark."""
    text = printable(text or "")
    inert = f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return '"' + inert.replace('"', '""') + '"'


def print_frame(kind: str, **body: object) -> None:
    """One line of --stream-json."""
    sys.stdout.buffer.write(msgspec.json.encode({"kind": kind, **body}) + b"\n")
    sys.stdout.buffer.flush()


def wrapped(text: str, stream: TextIO) -> str:
    """For a terminal, broken between words, under each line's own indent. A path or a `command` stays whole."""
    if not stream.isatty():
        return text
    import shutil
    import textwrap

    width, lines = shutil.get_terminal_size().columns, []
    for line in re.sub(r"`[^`\n]*`", lambda span: span[0].replace(" ", "\0"), text).split("\n"):
        indent = line[: len(line) - len(line.lstrip())]
        lines.append(
            textwrap.fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
        )
    return "\n".join(lines).replace("\0", " ")


def print_error(error: PiceError, args: argparse.Namespace) -> int:
    message, hint = printable(error.message), printable(error.hint)
    if getattr(args, "stream_json", False):
        is_named = error.status not in ("daemon-disconnected", "interrupted")
        print_frame("terminal", exit_code=error.exit_code, **({"status": error.status} if is_named else {}))
    if args.json:
        return print_json({"status": error.status, "error": message, "hint": hint, **error.details}, error.exit_code)
    print(wrapped(f"pice: {message}" + (f"\n{hint}" if hint else ""), sys.stderr), file=sys.stderr)
    return error.exit_code


def can_prompt(args: argparse.Namespace) -> bool:
    return not args.json and sys.stdin.isatty() and sys.stdout.isatty()
