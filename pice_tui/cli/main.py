"""The entry point. It imports only what the chosen command needs."""

import gc
import os
import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    import argparse

_INTERRUPTED = 130


def main() -> NoReturn:
    gc.set_threshold(50_000)  # the default has the collector walk every module many times while they load
    try:
        code = _parse_and_dispatch()
    except KeyboardInterrupt:  # while modules were loading, so none of them can be relied on
        if "--json" in sys.argv:
            print('{"status": "interrupted", "error": "Interrupted.", "hint": ""}')
        else:
            _leave_echo()
            print("pice: Interrupted.", file=sys.stderr)
        code = _INTERRUPTED
    gc.freeze()  # nothing is gained by collecting on the way out
    sys.exit(code)


def _leave_echo() -> None:
    """The terminal has put ^C on the line."""
    if sys.stderr.isatty():
        print(file=sys.stderr)


def _parse_and_dispatch() -> int:
    from pice_tui.cli.parser import UsageError, parse_arguments

    try:
        args = parse_arguments()
    except UsageError as error:
        from pice_tui.cli.output import print_json, wrapped

        if "--json" in sys.argv:
            print_json({"status": "usage-error", "error": str(error), "hint": f"See `{error.parser.prog} --help`."})
        else:
            message = wrapped(f"{error.parser.prog}: error: {error}", sys.stderr)
            print(error.parser.format_usage() + message, file=sys.stderr)
        return 2
    try:
        code = _dispatch(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 1
    return code


def _dispatch(args: argparse.Namespace) -> int:
    import asyncio

    from pice_core.errors import PiceError
    from pice_tui.cli.output import print_error

    try:
        return asyncio.run(_run(args))
    except PiceError as error:
        return print_error(error, args)
    except KeyboardInterrupt, asyncio.CancelledError:
        _leave_echo()
        hint = "Run the same command again to resume."
        return print_error(PiceError("interrupted", "Interrupted.", hint, exit_code=_INTERRUPTED), args)
    except BrokenPipeError:
        raise
    except OSError as error:
        from pice_tui.wording import system_error

        return print_error(system_error(error), args)
    except Exception as error:
        import traceback

        traceback.print_exc()
        hint = "This is a bug in pice. Please report it with the traceback on stderr."
        return print_error(PiceError("internal-error", f"{type(error).__name__}: {error}", hint), args)


async def _run(args: argparse.Namespace) -> int:
    import importlib
    from pathlib import Path

    from pice_core.engine import Engine
    from pice_core.errors import PiceError
    from pice_core.processes import cancel_on_termination
    from pice_core.project import Project
    from pice_tui.cli.output import can_prompt

    cancel_on_termination()

    name = args.command or ("app" if can_prompt(args) else "status")
    command = importlib.import_module(f"pice_tui.cli.commands.{name.replace('-', '_')}")
    project = Project(Path.cwd(), dict(os.environ))
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # looking for them reads every installed package's metadata
    async with Engine(project) as engine:
        try:
            return int(await command.main(args, engine))
        except PiceError as error:
            from pice_tui.cli.arguments import suggest

            await suggest(engine, error)
            raise
