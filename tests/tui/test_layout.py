"""Tiling at any size, and the manual's key reference."""

from hypothesis import given
from hypothesis import strategies as st

from pice_tui.panes import tiling
from pice_tui.steering.keys import PANES
from tests.manual import key_reference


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


def test_the_manual_lists_the_keys_as_they_are_bound():
    text = key_reference.PAGE.read_text(encoding="utf-8")
    assert text == key_reference.reference(), "run `python -m tests.manual.key_reference`"
    assert "| `a` | Approve the gate |" in text
