"""JSON, errors and exit codes, for every command. With `--json`, stdout holds one object and nothing else."""

import argparse
import sys

import msgspec

from pice_core.errors import PiceError
from pice_core.text import printable

EXIT_CODES = {"passed": 0, "failed": 2, "pending-review": 3}  # anything else is no verdict, and exits with 1


def print_json(document: object, exit_code: int = 0) -> int:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(document, enc_hook=str)) + b"\n")
    return exit_code


def print_error(error: PiceError, *, as_json: bool) -> int:
    message, hint = printable(error.message), printable(error.hint)
    if as_json:
        return print_json({"status": error.status, "error": message, "hint": hint, **error.details}, error.exit_code)
    print(f"pice: {message}" + (f"\n{hint}" if hint else ""), file=sys.stderr)
    return error.exit_code


def can_prompt(args: argparse.Namespace) -> bool:
    return not args.json and sys.stdin.isatty() and sys.stdout.isatty()
