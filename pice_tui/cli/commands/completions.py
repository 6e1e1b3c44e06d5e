"""`pice completions`: a shell's script, or the answer to that script's question."""

import argparse
from pathlib import Path

import tomli

from pice_core.engine import Engine
from pice_tui.cli import completion
from pice_tui.cli.completion.position import position, split_line
from pice_tui.cli.completion.values import candidates
from pice_tui.cli.output import print_json
from pice_tui.cli.parser import build_parser


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if line := engine.project.env.get("PICE_COMPLETE"):
        for value, about in (await candidates(engine, position(build_parser(), split_line(line)))).items():
            print(value, about, sep="\t")
        return 0
    script = tomli.loads(Path(completion.__file__).with_name("scripts.toml").read_text(encoding="utf-8"))[args.shell]
    if args.json:
        return print_json({"shell": args.shell, "script": script})
    print(script, end="")
    return 0
