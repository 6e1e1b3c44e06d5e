"""`pice logs`."""

import argparse
import asyncio
import sys
from collections.abc import Iterator

import msgspec

from pice_core.engine import Engine
from pice_core.manifest import Json
from pice_core.store.logs import LogLine, read_log
from pice_tui.cli.arguments import feature_id
from pice_tui.cli.output import ending, print_frame
from pice_tui.wording import clock, tool_line


async def main(args: argparse.Namespace, engine: Engine) -> int:
    feature = await feature_id(engine, args.feature)
    path = engine.log_path(feature)
    offset = path.stat().st_size if args.include_history == "false" and path.exists() else 0

    def new_lines() -> Iterator[LogLine]:
        nonlocal offset
        for line, end in read_log(path, offset):
            offset = end
            if args.layer in (None, line.layer):
                yield line

    stored = await engine.journal.state(feature)
    if stored is None and not args.follow and not args.json:
        print(f"There is no log of {feature}. `pice status` lists the features.", file=sys.stderr)
        return 0
    if args.json:
        _print_history(feature, new_lines(), stored.run_id if stored else None)
        return 0

    from pice_core.daemon.waiting import is_at_rest

    while True:
        state = await engine.state(feature)  # before the lines, so that the last of them are not missed
        root = engine.project.at(state.worktree).root
        for line in new_lines():
            if args.stream_json:
                print_frame("log-chunk", chunk=_chunk(feature, line))
            else:
                sys.stdout.write(f"{clock(line.at)} {line.layer:<10} {line.source:<11} {tool_line(line.text, root)}\n")
        sys.stdout.flush()
        if not args.follow or await is_at_rest(engine, state):
            break
        await asyncio.sleep(0.1)
    if args.stream_json:
        last = _chunk(feature, LogLine(state.updated_at, state.run_id, "", "pice", ""))
        print_frame("log-chunk", chunk=last | {"terminal": True, "reason": ending(state)[0]})
        print_frame("terminal", exit_code=0, status="logs-stream-ended")
    return 0


def _chunk(feature: str, line: LogLine) -> Json:
    about = {"feature_id": feature, "run_id": line.run_id, "layer": line.layer, "source": line.source}
    return about | {"text": line.text, "timestamp": line.at, "terminal": False}


def _print_history(feature: str, lines: Iterator[LogLine], run_id: str | None) -> None:
    """Written as it is read, as a log can be far larger than memory should be."""
    write, encode = sys.stdout.buffer.write, msgspec.json.encode
    write(b'{\n  "run_id": %s,\n  "history": [' % encode(run_id))
    for number, line in enumerate(lines):
        write(b"%s\n    %s" % (b"," if number else b"", encode(_chunk(feature, line))))
    write(b"\n  ]\n}\n")
