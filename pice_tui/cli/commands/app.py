"""`pice`, with no command."""

import argparse

from pice_core.engine import Engine
from pice_tui.app import PiceApp


async def main(args: argparse.Namespace, engine: Engine) -> int:
    return await PiceApp(engine).take_terminal()
