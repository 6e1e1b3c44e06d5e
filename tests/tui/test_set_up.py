"""The first run, errors in place, and the user's own keys and themes."""

import shutil

import pytest
from textual.color import Color

from pice_tui.steering.preferences import Preferences
from tests.tui.driver import open_app


def prefer(box, name, text):
    path = box.home / ".pice" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


async def test_outside_a_repository_it_says_what_to_do(box):
    shutil.rmtree(box.root / ".git")
    async with open_app(box, (80, 24)) as ui:
        await ui.sees("Open pice again", "git init")
        assert "n new" not in ui.text


async def test_with_no_agent_it_says_how_to_get_one_and_keeps_the_request(box):
    box.commit({"a.py": ""})
    async with open_app(box, (80, 24)) as ui:
        await ui.sees("No coding agent is installed.", "npm install")
        await ui.press("n", *"Round the totals", "enter")
        await ui.sees("INCONCLUSIVE  No coding agent", "x try again")
        await ui.press("n")
        await ui.sees("│ Round the totals")


async def test_a_fault_in_the_config_is_shown_at_its_line_until_it_is_mended(shop):
    good = shop.read(".pice/config.toml")
    shop.write({".pice/config.toml": "[provider]\nnmae = 'alpha'\n"})
    async with open_app(shop) as ui:
        await ui.sees(".pice/config.toml:2", "name")
        await ui.press("x")
        await ui.sees("! ERROR")
        shop.write({".pice/config.toml": good})
        await ui.until(lambda: "needs attention" not in ui.text)
        await ui.press("x")
        await ui.sees_gate()
        assert "ERROR" not in ui.text


async def test_a_damaged_journal_is_an_error_in_place(scene):
    (journal,) = scene.home.glob(".pice/state/*/journal.db")
    journal.write_bytes(b"junk" * 500)
    async with open_app(scene) as ui:
        await ui.sees("pice cannot use its journal", "PICE_STATE_DIR")


async def test_a_missing_editor_is_an_error_in_place(scene):
    async with open_app(scene) as ui:
        await ui.press("e")
        await ui.sees("The editor `vi` was not found. Set $VISUAL or $EDITOR")
        await ui.press("escape")
        assert "ERROR" not in ui.text


async def test_a_bug_is_one_line_and_its_traceback_goes_to_a_file(scene, monkeypatch):
    async with open_app(scene) as ui:
        monkeypatch.setattr(ui.app.board.engine, "plan_cards", lambda _: 1 / 0)
        await ui.press("f")
        await ui.sees("ZeroDivisionError", "This is a bug in pice.")
        kept = ui.app.board.engine.project.state_dir / "last-error.txt"
        assert "Traceback" in kept.read_text()
        kept.unlink()


async def test_keys_can_be_rebound_and_turned_off(scene):
    prefer(scene, "tui.toml", '[keys]\nhistory = "d"\ndiff = ["ctrl+d", "!"]\nnew = []\n')
    async with open_app(scene, (200, 60)) as ui:
        assert "ctrl+d diff" in ui.lines[-1]
        await ui.press("n", "d")
        await ui.sees("History: add-invoices")
        await ui.press("escape", "!")
        await ui.sees("def invoice")
        await ui.press("?")
        await ui.sees("ctrl+d !")


async def test_the_users_own_theme_is_listed_worn_and_kept(scene):
    prefer(scene, "themes/sea.toml", '[colors]\nbackground = "#001122"\n')
    prefer(scene, "themes/broken.toml", '[colors]\nbackgrund = "red"\n')
    settings = prefer(scene, "tui.toml", "# Mine\nbell = false\n")
    async with open_app(scene) as ui:
        await ui.sees("`backgrund`", "`background`?")
        await ui.press(":", *"theme", "enter", *"sea", "enter")
        await ui.until(lambda: ui.app.main.scores.styles.background == Color.parse("#001122"))
    assert settings.read_text() == '# Mine\nbell = false\ntheme = "sea"\n'


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('theme = "ligth"', "Did you mean `light`?"),
        ('[keys]\naprove = "y"', "Did you mean `approve`?"),
        ('[keys]\napprove = "ctrl+entr"', "Did you mean `enter`?"),
        ("bell = 1", "$.bell"),
        ("\nbell", "tui.toml:2: not valid TOML"),
    ],
)
def test_a_fault_in_the_settings_is_named(box, text, problem):
    prefer(box, "tui.toml", text)
    preferences = Preferences(box.home)
    assert problem in preferences.problems[0]
    assert preferences.settings.theme == "dark"


def test_settings_saved_with_a_bom_and_crlf_are_read(box):
    prefer(box, "tui.toml", '\ufefftheme = "light"\r\n')
    assert Preferences(box.home).settings.theme == "light"


@pytest.mark.parametrize(("theme", "least"), [("dark", 4.5), ("light", 4.5), ("high-contrast", 7)])
def test_text_stands_out_from_every_ground(box, theme, least):
    def luminance(name):
        parts = (
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in Color.parse(colors[name]).normalized
        )
        return sum(part * weight for part, weight in zip(parts, (0.2126, 0.7152, 0.0722), strict=True)) + 0.05

    colors = Preferences(box.home).palettes[theme].colors
    for ink in ("text", "quiet", "accent", "good", "bad", "attention", "busy"):
        for ground in ("background", "surface", "selection", "added", "removed"):
            darker, lighter = sorted([luminance(ink), luminance(ground)])
            assert lighter / darker >= least, (ink, ground)
