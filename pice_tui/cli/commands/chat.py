"""`pice chat`."""

import argparse
import os

from pice_core.chat import chat_command
from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_tui.cli.output import can_prompt, print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    project = engine.project
    command = chat_command(project, "last" if args.last else "choose" if args.resume else "new")
    if args.json:
        return print_json({"status": "ok", "command": command, "cwd": project.root})
    if not can_prompt(args):
        raise PiceError("no-terminal", "`pice chat` needs a terminal.", "With --json it prints the command instead.")
    os.chdir(project.root)
    return os.execve(command[0], command, project.env)
