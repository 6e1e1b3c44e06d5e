"""Moving about, reading the diff, the editor, the mouse, and text that must stay text."""

import pytest

from pice_core.errors import PiceError
from pice_core.git.diff import FileDiff
from pice_core.project import Project
from pice_core.results import Place
from pice_tui.editor import editor_command, place_in
from pice_tui.views.diff import diff_rows, painter
from tests.support.sandbox import PLAN, criterion, plan_text
from tests.tui.driver import open_app

HOSTILE = "[/x] <b>=CMD() $(x) [@click=app.quit]y"


async def test_the_diff_opens_at_the_finding_and_its_line_can_be_edited_copied_and_dismissed(scene, editor):
    async with open_app(scene) as ui:
        await ui.press("d")
        await ui.sees("▌     ✗ web/order.js:2")
        await ui.press("up", "y", "e")
        await ui.until(editor)
        assert ui.app.clipboard == "  return fetch(`/orders/${id}/bill`);"
        await ui.press(".", "i", *"The proxy serves it", "enter")
        await ui.sees("Dismissed: The proxy serves it", "Commit .pice/dismissed/b2.toml")
        await ui.press("]")
        await ui.sees("api/invoices.py · file 1 of 3")
        await ui.press("/", *"create table", "enter", "y")
        assert ui.app.clipboard.startswith("CREATE TABLE")
    assert editor() == ["+2 web/order.js"]
    assert "The proxy serves it" in scene.read(".pice/dismissed/b2.toml")


async def test_the_diff_has_syntax_colour(scene):
    async with open_app(scene) as ui:
        await ui.press("d")
        await ui.sees("def invoice")
        strip = next(s for s in ui.app.screen._compositor.render_strips() if "def invoice" in s.text)
        colours = {segment.text.strip(): segment.style.color for segment in strip}
        assert colours["def"] != colours["invoice"]


@pytest.mark.parametrize("code", ["", "x" * 34, "x" * 35, "x" * 68, "\ta = '\t' " * 9, "é", "注文の合計" * 9])
def test_a_line_of_the_diff_wraps_with_nothing_lost(code):
    patch = f"diff --git a/a.py b/a.py\n@@ -7 +7,2 @@\n-old\n+{code}\n+new\n"
    rows = diff_rows([FileDiff("a.py", "a.py", "1", "2", "100644", patch)], [], painter("monokai"), 40)
    *_, last, _ = rows
    pieces = [row.text for row in rows if row.target and row.target.key == "+7 a.py"]
    assert "".join(piece.plain[6:] for piece in pieces) == code.expandtabs(4)
    assert [piece.plain[:6] for piece in pieces] == ["  7 + ", *["  ↳ + "] * len(pieces[1:])]
    assert max(piece.cell_len for piece in pieces) <= 40
    assert (last.text.plain, last.target.place) == ("  8 + new", Place("a.py", 8))


async def test_the_chosen_layer_drives_scores_logs_and_the_diff(scene):
    async with open_app(scene, (200, 60)) as ui:
        await ui.press("2", "down", "down")
        await ui.sees("Scores  api", "Logs  api", "any user can read")
        assert "▸ Read" not in ui.text
        await ui.press("d")
        await ui.sees("def invoice")
        assert "CREATE TABLE" not in ui.text
        await ui.press("escape", "escape")
        await ui.sees("Scores  the whole change", "▸ Read")


async def test_each_of_thirty_layers_can_be_reached_and_read(changed):
    names = [f"service-{n:02}" for n in range(30)]
    tables = (
        f'[layers.{name}]\npaths = ["{name}/**"]\ndepends_on = {names[n // 3 : n][:2]}\n'
        for n, name in enumerate(names)
    )
    changed.write({".pice/layers.toml": f"[layers]\norder = {names}\n{''.join(tables)}"})
    async with open_app(changed, (80, 24)) as ui:
        await ui.sees("○ 30")
        await ui.press("2")
        seen = set()
        for _ in names:
            await ui.press("down")
            assert f"○ {ui.app.board.layer}" in ui.text
            seen.add(ui.app.board.layer)
        assert seen == set(names)


async def test_the_mouse_picks_panes_layers_rows_and_keys(scene):
    async with open_app(scene, (200, 60)) as ui:

        async def click(text, times=1):
            y, line = next((y, line) for y, line in enumerate(ui.lines) if text in line)
            await ui.pilot.click(offset=(line.index(text), y), times=times)
            await ui.settle()

        await click("frontend")
        await ui.sees("┏━ [2] Layers", "Scores  frontend")
        await click("esc all layers")
        await click("Totals round half up  ✓", times=2)
        await ui.sees("Evidence", "Money is never a float.")


async def test_it_follows_the_window_down_to_a_tiny_one(scene):
    async with open_app(scene, (200, 60)) as ui:
        for size in ((20, 6), (1, 1), (80, 24)):
            await ui.pilot.resize_terminal(*size)
            await ui.press("1", "2", "4", "5", "?", "escape", "3")
        await ui.sees("┏━ [3] Scores", "── [4] Logs", "Owner only")


async def test_words_from_a_model_stay_text_on_every_screen(changed):
    escape = "\x1b]0;owned\x07\x1b[2J"
    challenge = {"severity": "critical", "message": HOSTILE + escape, "path": "app/[id]/x.py", "line": 1}
    changed.script(grade=[{"findings": HOSTILE + escape, "say": HOSTILE, "challenges": [challenge]}])
    plan = plan_text(criterion(name=HOSTILE), tasks=f"- [ ] T1: {HOSTILE}{escape}").replace(
        "# Totals", f"# {HOSTILE}", 1
    )
    changed.write({PLAN: plan, "app/[id]/x.py": f"# {HOSTILE}{escape}\n"})
    async with open_app(changed, (200, 60)) as ui:
        await ui.press("v")
        await ui.sees_gate("app/[id]/x.py")
        for keys in (
            ["1", "+"],
            ["]"],
            ["3"],
            ["enter"],
            ["escape", "4"],
            ["5"],
            ["d"],
            ["escape", "h"],
            ["escape", "f"],
        ):
            await ui.press(*keys)
            await ui.sees(HOSTILE)
            assert "\x1b" not in ui.text
            assert "\x07" not in ui.text


@pytest.mark.parametrize(
    ("chosen", "words"),
    [("vim", "+3 FILE"), ("code --wait", "--wait --goto FILE:3"), ("hx", "FILE:3"), ("idea", "--line 3 FILE")],
)
def test_each_editor_is_told_the_line_in_its_own_way(shop, chosen, words):
    shop.program(chosen.split()[0], "true")
    command = editor_command(Project(shop.root, shop.env | {"VISUAL": chosen}), Place("cart.py", 3))
    assert " ".join(command[1:]) == words.replace("FILE", str(shop.root.resolve() / "cart.py"))


@pytest.mark.parametrize("path", ["../home/.gitconfig", "+!touch x", "missing.py", "a\0b"])
def test_the_editor_opens_only_the_projects_files(shop, editor, path):
    with pytest.raises(PiceError, match="There is no file"):
        editor_command(Project(shop.root, shop.env), Place(path, 1))


@pytest.mark.parametrize(
    "output",
    [
        'File "ROOT/web/a.ts", line 7, in f\n  File "ROOT/cart.py", line 1\n  File "/usr/lib/x.py", line 9',
        "    at total (file://ROOT/web/a.ts:7:11)",
        "a.ts(7,3): error TS2322",
    ],
)
def test_a_commands_output_leads_to_the_changed_file(shop, output):
    shop.write({"web/a.ts": ""})
    project = Project(shop.root, shop.env)
    assert place_in(output.replace("ROOT", str(project.root)), project, ["web/a.ts"]) == Place("web/a.ts", 7)
