"""`pice logs`."""

import argparse
import asyncio
import sys
from collections.abc import Iterator

import msgspec

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.store.logs import LogLine, read_log
from pice_tui.cli.arguments import feature_id
from pice_tui.wording import clock


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if args.follow and args.json:
        raise PiceError("usage-error", "--follow cannot print one JSON object.", "Leave out --json.", exit_code=2)
    feature = await feature_id(engine, args.feature)
    path = engine.log_path(feature)
    offset = path.stat().st_size if args.include_history == "false" and path.exists() else 0

    def new_lines() -> Iterator[LogLine]:
        nonlocal offset
        for line, end in read_log(path, offset):
            offset = end
            if args.layer in (None, line.layer):
                yield line

    if args.json:
        state = await engine.journal.state(feature)
        _print_history(feature, new_lines(), state.run_id if state else None)
        return 0
    while True:
        is_running = (await engine.state(feature)).running  # asked first, so that the last lines are not missed
        sys.stdout.writelines(
            f"{clock(line.at)} {line.layer:<10} {line.source:<11} {line.text}\n" for line in new_lines()
        )
        sys.stdout.flush()
        if not (args.follow and is_running):
            return 0
        await asyncio.sleep(0.1)


def _print_history(feature: str, lines: Iterator[LogLine], run_id: str | None) -> None:
    """Written as it is read, as a log can be far larger than memory should be."""
    write, encode = sys.stdout.buffer.write, msgspec.json.encode
    write(b'{\n  "run_id": %s,\n  "history": [' % encode(run_id))
    for number, line in enumerate(lines):
        chunk = {"feature_id": feature, "run_id": line.run_id, "layer": line.layer, "source": line.source}
        chunk |= {"text": line.text, "timestamp": line.at}
        write(b"%s\n    %s" % (b"," if number else b"", encode({**chunk, "terminal": False})))
    write(b"\n  ]\n}\n")
