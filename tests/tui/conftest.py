import time

import pytest

from pice_core import stamps
from pice_tui.steering import board
from tests.tui.scene import FrozenClock, set_scene


@pytest.fixture(autouse=True)
def _quick_and_coloured(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(board, "SETTLE_SECS", 0.05)


@pytest.fixture
async def scene(box):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stamps, "datetime", FrozenClock)
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield await set_scene(box)
    time.tzset()


@pytest.fixture
def editor(box):
    """An editor that notes its arguments, then runs `$HOME/edit.sh` on the file if there is one."""
    notes = box.folder / "edited"
    box.program("ed-it", f'echo "$@" >> {notes}\nif test -f ~/edit.sh; then sh ~/edit.sh "$@"; fi')
    box.env["EDITOR"] = "ed-it"
    return lambda: notes.read_text().replace(f"{box.root.resolve()}/", "").splitlines() if notes.exists() else []
