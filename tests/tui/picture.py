"""Writes docs/screenshot.svg from the demo, in the real app: `python -m tests.tui.picture`."""

import asyncio
import re
import tempfile
from pathlib import Path

from pice_tui.demo.sample import NOTICE, REQUEST, make_sample
from tests.support.sandbox import Sandbox
from tests.tui.driver import open_app

PICTURE = Path(__file__).parents[2] / "docs" / "screenshot.svg"


def picture(app):
    """The screen as an SVG that is the same each time, and that fetches no font."""
    svg = re.sub(r"terminal-\d+", "terminal", app.export_screenshot(simplify=True))
    # At this size these fonts fill the cell exactly, even in a viewer that ignores textLength.
    svg = svg.replace("Fira Code, monospace", "DejaVu Sans Mono, Menlo, monospace").replace("20px", "20.264px")
    return re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.S)


async def main():
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder))
        project = await make_sample(box.folder / "shop", box.env, paced=False)
        async with open_app(box, (132, 38), project, request=REQUEST, notice=NOTICE) as ui:
            await ui.sees_gate("the plan")
            await ui.press("a")
            await ui.sees_gate("evaluate ‖")
            await ui.settle()
            PICTURE.parent.mkdir(exist_ok=True)
            PICTURE.write_text(picture(ui.app), encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
