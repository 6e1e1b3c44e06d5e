"""`pice box`."""

import argparse
import importlib
import subprocess
import sys

from pice_core.config.policy import PolicyFiles, load_settings
from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.host.sandboxes.box import BoxKeeper
from pice_core.host.sandboxes.container import started_box
from pice_core.phases.auto.preparation import SKETCH_FILE
from pice_core.phases.auto.todo import TODO_FILE
from pice_tui.cli.output import can_prompt, print_json
from pice_tui.cli.parser import build_parser


async def main(args: argparse.Namespace, engine: Engine) -> int:
    project = engine.project
    keeper = BoxKeeper(project, load_settings(PolicyFiles(project)), lambda text: print(text, file=sys.stderr))
    if args.action == "attach":
        if not can_prompt(args) or await keeper.status() != "running":
            raise PiceError("box-failed", "This needs a terminal and a running box.", "Run `pice box start` first.")
        return subprocess.run(keeper.shell(), env=project.env, check=False).returncode
    if args.action in ("stop", "clean") and (
        busy := [s.feature for s in await engine.summaries() if s.status == "in-progress"]
    ):
        raise PiceError("feature-already-running", f"{busy[0]} is running.", "Stop it first, with `pice cancel`.")
    if args.action != "status":
        await {"start": keeper.start, "stop": keeper.stop, "clean": keeper.clean}[args.action]()
    status, box = await keeper.status(), started_box(project)
    if args.json:
        return print_json({"status": status, "container": keeper.container, "agents": box.agents if box else []})
    print(f"The box is {status}" + (f", with {', '.join(box.agents) or 'no agent'}." if box else "."))
    if args.action != "start" or not can_prompt(args):
        return 0
    name = "auto" if any((project.root / file).exists() for file in (SKETCH_FILE, TODO_FILE)) else "app"
    following = build_parser().parse_args(["auto"] if name == "auto" else [])
    return int(await importlib.import_module(f"pice_tui.cli.commands.{name}").main(following, engine))
