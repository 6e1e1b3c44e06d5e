"""Each pane and screen at three sizes, as text, and each theme as a picture. `--snapshot-update` writes them anew."""

from pathlib import Path

import pytest

from pice_core import events
from pice_core.store.locks import feature_lock
from tests.tui.driver import open_app
from tests.tui.picture import picture
from tests.tui.scene import at

SNAPSHOTS = Path(__file__).parents[2] / "snapshots"
SIZES = [(80, 24), (100, 60), (200, 60)]
# The name, the keys that lead there from the last one, and text that shows once it has loaded.
TOUR = [
    ("scores", [], "Findings"),
    ("evidence", ["home", "enter"], "Graders"),
    ("diff", ["escape", "down", "down", "down", "down", "d"], "def invoice"),
    ("plan", ["escape", "1"], "Tasks"),
    ("plan-document", ["]"], "Tasks"),
    ("layers", ["]", "2", "down", "down"], "api: failed"),
    ("logs", ["escape", "4"], "critical:"),
    ("zoom", ["+"], "▸ Read"),
    ("gates", ["+", "5"], "23 h left"),
    ("gate-diff", ["d"], "CREATE TABLE"),
    ("reject", ["r", *"Add an index"], "Add an index"),
    ("history", ["escape", "escape", "h"], "History"),
    ("help", ["escape", "?"], "Decide"),
    ("palette", ["escape", "ctrl+p"], "Commands"),
    ("features", ["escape", "f"], "gift-cards"),
    ("plan-gate", [*"round", "enter"], "vitest run"),
    ("plan-review", ["d"], "Gate on the plan"),
    ("new", ["escape", "n"], "What should change?"),
]


@pytest.fixture
def differing(request):
    names = []

    def compare(name, text):
        path = SNAPSHOTS / name
        if request.config.getoption("--snapshot-update"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            names.append(name)
            print(f"{name} is now:\n{text}")
        return names

    return compare


@pytest.mark.parametrize("size", SIZES, ids="{0[0]}x{0[1]}".format)
async def test_each_pane_and_screen(scene, size, differing):
    async with open_app(scene, size) as ui:
        for name, keys, loaded in TOUR:
            for key in keys:
                await ui.press(key)
            await ui.sees(loaded)
            await ui.until(lambda: ui.app.board.has_stood_still and not ui.app.main.logs.is_reading)
            await ui.settle()
            changed = differing(f"{size[0]}x{size[1]}/{name}.txt", ui.text + "\n")
    assert not changed


@pytest.mark.parametrize("size", SIZES, ids="{0[0]}x{0[1]}".format)
async def test_the_first_run(box, size, differing):
    async with open_app(box, size) as ui:
        assert not differing(f"{size[0]}x{size[1]}/first-run.txt", ui.text + "\n")


@pytest.mark.parametrize("size", SIZES, ids="{0[0]}x{0[1]}".format)
async def test_a_run_at_work(scene, size, differing):
    news = [
        events.RunStarted("r-2", "run", "main", at=at(4, 22)),
        events.PhaseStarted("repair"),
        events.ProviderStarted("claude-code", "2.1", "your Claude subscription"),
    ]
    async with open_app(scene, size) as ui, feature_lock(ui.app.board.engine.project.state_dir, "add-invoices", "r-2"):
        await ui.app.board.engine.journal.append("add-invoices", lambda _: news)
        await ui.sees("Repairing", "critical:")
        await ui.until(lambda: not ui.app.main.logs.is_reading)
        await ui.settle()
        differing(f"{size[0]}x{size[1]}/running.txt", ui.text + "\n")
        await ui.press("ctrl+x")
        await ui.sees("y yes")
        assert not differing(f"{size[0]}x{size[1]}/question.txt", ui.text + "\n")


@pytest.mark.parametrize("theme", ["dark", "light", "high-contrast"])
async def test_each_theme(scene, theme, differing):
    (scene.home / ".pice/tui.toml").write_text(f'theme = "{theme}"')
    async with open_app(scene, (80, 24)) as ui:
        assert not differing(f"themes/{theme}.svg", picture(ui.app))
