"""`pice hook stop`, in the JSON that both Claude Code and Codex speak.

It always exits with 0: to them, 2 means "go on", and a fault of pice's must not hold an agent in a loop.
"""

import argparse
import sys

import msgspec

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.text import printable
from pice_tui.cli.output import print_json


class _Stop(msgspec.Struct):
    session_id: str = ""
    stop_hook_active: bool = False


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if engine.project.env.get("PICE_LINEAGE"):  # pice started this agent, and judges its work itself
        return print_json({})
    try:
        stop = msgspec.json.decode(b"{}" if sys.stdin.isatty() else sys.stdin.buffer.read() or b"{}", type=_Stop)
        answer = await engine.errands().stop_hook(stop.session_id, follows_a_push=stop.stop_hook_active)
    except (PiceError, msgspec.DecodeError) as error:
        return print_json({"systemMessage": printable(f"pice did not check this change: {error}")})
    if answer.to_agent:
        return print_json({"decision": "block", "reason": printable(answer.to_agent)})
    return print_json({"systemMessage": answer.to_user} if answer.to_user else {})
