"""Tiling at any size, and the manual's key reference."""

import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from pice_tui.panes import tiling
from pice_tui.steering.keys import GROUPS, PANES, Keymap

MANUAL = Path(__file__).parents[2] / "docs" / "tui.md"


@given(
    width=st.integers(20, 400),
    height=st.integers(8, 120),
    wanted=st.fixed_dictionaries(dict.fromkeys(PANES, st.integers(3, 300))),
    empty=st.lists(st.sampled_from(PANES)),
    current=st.sampled_from(PANES),
)
def test_the_panes_fill_the_window_and_the_current_one_is_open(width, height, wanted, empty, current):
    edge, placed = 0, {}
    for names, left, own in tiling.columns(width):
        heights = tiling.heights(height, {name: wanted[name] for name in names}, empty, current)
        assert (left, sum(heights.values())) == (edge, height)
        edge, placed = edge + own, placed | heights
    assert (edge, sorted(placed)) == (width, sorted(PANES))
    assert placed[current] >= 3
    assert not {0, 2} & set(placed.values())  # a title alone, or a frame with a line in it


def key_reference():
    keymap, tables = Keymap({}), []
    for group, actions in GROUPS.items():
        keys = (" ".join(f"`{key}`" for key in keymap.shown(action.name)) for action in actions)
        rows = [f"| {shown} | {each.description} | `{each.name}` |" for shown, each in zip(keys, actions, strict=True)]
        tables.append("\n".join([f"### {group}\n", "| Keys | Does | Action |", "|---|---|---|", *rows]))
    return "\n\n".join(tables)


def test_the_manual_lists_the_keys_as_they_are_bound(request):
    """`--snapshot-update` writes the list anew."""
    text = MANUAL.read_text(encoding="utf-8")
    fresh = re.sub(r"(?<=<!-- keys -->\n).*(?=<!-- /keys -->)", lambda _: key_reference() + "\n", text, flags=re.S)
    if request.config.getoption("--snapshot-update"):
        MANUAL.write_text(text := fresh, encoding="utf-8")
    assert text == fresh
    assert "| `a` | Approve the gate |" in text
