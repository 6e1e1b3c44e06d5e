"""`pice`, with no command."""

import argparse
import gc

from pice_core.engine import Engine
from pice_tui.app import PiceApp


async def main(args: argparse.Namespace, engine: Engine) -> int:
    app = PiceApp(engine)
    gc.freeze()  # or a full collection, over all that was just imported, would now and then hold up a key
    await app.run_async()
    return app.return_code or 0
