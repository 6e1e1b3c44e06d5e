"""Writes the key tables of docs/tui.md from the app's own table: `python -m tests.manual.key_reference`."""

import re
from pathlib import Path

from pice_tui.steering.keys import GROUPS, Keymap

PAGE = Path(__file__).parents[2] / "docs" / "tui.md"
_BETWEEN_THE_MARKS = re.compile(r"(?<=<!-- keys -->\n).*(?=<!-- /keys -->)", re.S)


def _tables():
    keymap = Keymap({})
    for group, actions in GROUPS.items():
        keys = (" ".join(f"`{key}`" for key in keymap.shown(action.name)) for action in actions)
        rows = [f"| {shown} | {each.description} | `{each.name}` |" for shown, each in zip(keys, actions, strict=True)]
        yield "\n".join([f"### {group}\n", "| Keys | Does | Action |", "|---|---|---|", *rows])


def reference():
    return _BETWEEN_THE_MARKS.sub(lambda _: "\n\n".join(_tables()) + "\n", PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
