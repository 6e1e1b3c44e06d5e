"""Beside the cycle: the daemon, worktrees, unattended rounds, commits, reports and the agent's own interface."""

import asyncio

from pice_core import events
from pice_core.results import Pin, Round
from pice_core.state import AUTO_FEATURE
from tests.support.sandbox import plan_text
from tests.tui.driver import open_app

RIGHT = {"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"}


async def test_on_quitting_a_run_can_go_on_in_the_background(shop):
    shop.script(implement=[{"hang": True}, {"write": RIGHT}])
    try:
        async with open_app(shop) as ui:
            await ui.press("x")
            await ui.sees_gate()
            await ui.press("a")
            await ui.until(lambda: shop.calls("implement"))
            await ui.press("q")
            await ui.sees("b background")
            await ui.press("b")
            await ui.until(lambda: ui.app.return_code == 0)
        async with open_app(shop) as ui:
            await ui.sees("✓ PASSED")
    finally:
        await asyncio.to_thread(shop.pice, "daemon", "stop")


async def test_a_pass_is_reported_counted_and_committed(changed, monkeypatch):
    async with open_app(changed) as ui:
        rung = []
        monkeypatch.setattr(ui.app, "bell", lambda: rung.append(True))
        await ui.press("m")
        assert "There is nothing to commit here now." in ui.text
        await ui.press("v")
        await ui.sees("✓ PASSED", "m commit")
        assert rung == [True]
        await ui.press(":", *"markdown", "enter")
        assert ui.app.clipboard.startswith("## ✓ Totals: passed")
        await ui.press(":", *"metrics", "enter")
        await ui.sees("100%", "of 1 evaluation")
        await ui.press("escape", "m", *"Round totals", "enter")
        await ui.until(lambda: "Pice-Tree" in changed.git("log", "-1"))
        await ui.sees("It is committed.", "n new")
        assert "m commit" not in ui.text
    assert changed.git("log", "-1", "--format=%s") == "Round totals"


async def test_the_projects_config_can_silence_a_notification(changed, monkeypatch):
    changed.configure(notifications={"on_complete": False})
    async with open_app(changed) as ui:
        rung = []
        monkeypatch.setattr(ui.app, "bell", lambda: rung.append(True))
        await ui.press("v")
        await ui.sees("✓ PASSED")
        assert not rung


async def test_a_feature_in_a_worktree_is_read_and_edited_there(shop, editor):
    shop.script(plan=[{"say": plan_text()}], implement=[{"write": RIGHT, "say": "DONE T1\n"}])
    async with open_app(shop) as ui:
        await ui.press(":", *"worktree", "enter", *"Round", "enter")
        await ui.sees_gate("[ ] T1")
        await ui.press("a")
        await ui.sees("✓ PASSED", "[x] T1")
        await ui.press("d")
        await ui.sees("round(sum")
        await ui.press("/", *"round(sum", "enter", "e")
        await ui.until(editor)
        assert editor() == [f"+2 {ui.app.board.state.worktree}/cart.py"]
    assert "round" not in shop.read("cart.py")


async def test_rounds_of_unattended_work_appear_live_each_with_its_diff(shop):
    shop.commit({"TODO_PICODE.md": plan_text()})
    before = shop.git("rev-parse", "HEAD^{tree}")
    shop.commit(RIGHT)
    done = Round(1, "T1", "Round totals", before, shop.git("rev-parse", "HEAD^{tree}"), "a", "b", 1)
    done.reopened = {"T1": "no test"}
    news = [events.RunStarted("r-1", "auto", "main"), events.PlanRead("TODO_PICODE.md", "Totals")]
    news.append(events.Pinned(Pin("{}", before, None, None, "main")))
    async with open_app(shop) as ui:
        await ui.app.board.engine.journal.append(AUTO_FEATURE, lambda _: [*news, events.RoundRecorded(done)])
        await ui.sees("Rounds  1", "T1 Round totals  1 file", "reopened")
        await ui.press("1", "down", "d")
        await ui.sees("+     return round(sum(prices), 2)")
        await ui.press("escape", ":", *"go back", "enter", "y")
        await ui.sees("Rounds  2")


async def test_a_review_opens_when_it_is_done_but_not_over_what_is_being_typed(changed):
    changed.script(plan=[{"say": "It reads well."}], grade=[{"say": "It reads well."}])
    async with open_app(changed) as ui:
        await ui.press(":", *"as advice", "enter", "n")
        await ui.until(changed.calls)
        await ui.sees("What should change?", "◐ review")
        await ui.press("escape")
        await ui.sees("It reads well.", "This is advice")


async def test_a_key_lends_the_terminal_to_the_agent(box):
    box.commit()
    box.program("claude", "pwd > ~/chatted")
    async with open_app(box) as ui:
        await ui.press("t")
        await ui.until((box.home / "chatted").exists)


async def test_a_sketch_is_written_shown_and_taken_to_a_pass(shop, editor):
    shop.script(plan=[{"say": plan_text()}, {}], implement=[{"write": RIGHT, "say": "DONE T1\n"}])
    async with open_app(shop, (80, 24)) as ui:
        await ui.press("u")
        await ui.sees("There is nothing in SKETCH_PICODE.md")
        (shop.home / "edit.sh").write_text('echo "Round [/x] totals" >> "$1"')
        await ui.press("u")
        await ui.sees("│ Round [/x] totals", "in a sandbox")
        await ui.press("y")
        await ui.sees("needs a sandbox")
        assert not shop.calls()
        await ui.press(":", *"no sandbox", "enter")
        await ui.sees("WITH NO SANDBOX")
        await ui.press("e")
        await ui.until(lambda: ui.text.count("│ Round [/x] totals") == 2)
        await ui.press("y")
        await ui.sees_gate("[ ] T1")
        await ui.press("a")
        await ui.sees("✓ PASSED", "implement ✓")
        assert [done.task for done in ui.app.board.state.rounds] == ["T1"]
    assert editor() == ["SKETCH_PICODE.md"] * 3
    assert "Round [/x] totals" in shop.calls("plan")[0]["message"]
