"""From a request to a verdict by keys, on the real engine with scripted providers."""

import asyncio
import os
import signal

from tests.support.sandbox import PLAN, criterion, is_alive, plan_text
from tests.tui.driver import open_app

TEST = "from cart import total\n\ndef test_rounds():\n    assert total([0.1, 0.2]) == 0.3\n"
WRONG = {"cart.py": "def total(prices):\n    return int(sum(prices))\n", "test_cart.py": TEST}
RIGHT = {"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"}


def wait_for(path):
    return f"while ! test -f {path}; do sleep 0.05; done"


async def test_a_request_is_planned_approved_repaired_and_passed(shop):
    plan = plan_text(criterion("grep -q round cart.py"))
    shop.script(plan=[{"say": plan}], implement=[{"write": WRONG, "say": "DONE T1\n"}, {"write": RIGHT}])
    async with open_app(shop) as ui:
        await ui.press("n", *"Round all the totals", "enter")  # its a, r and q are text, however fast they come
        await ui.sees_gate("$ grep -q round cart.py", "[ ] T1", "R1: Round")
        assert not shop.calls("implement")
        await ui.press("a")
        await ui.sees("✓ PASSED", "[x] T1", "✗→✓", "fixed", "confidence 0.921")
    assert "Round all the totals" in shop.calls("plan")[0]["message"]
    assert len(shop.calls("implement")) == 2


async def test_a_request_and_a_notice_can_be_given_at_the_start(shop):
    shop.script(plan=[{"say": plan_text()}])
    async with open_app(shop, request="Round", notice="Demo: [b]scripted") as ui:
        await ui.sees("Demo: [b]scripted", "WAITS FOR YOU")


async def test_a_plan_goes_back_by_rejection_or_by_comment(shop):
    shop.script(plan=[{"say": plan_text(criterion(name=name))} for name in ("First", "Second", "Third")])
    async with open_app(shop, request="Round") as ui:
        await ui.sees_gate("First")
        await ui.press("r", *"Half up", "enter")
        await ui.sees_gate("Second", "WAITS FOR YOU")
        await ui.press("c", *"In cents", "enter")
        await ui.sees_gate("Third", "WAITS FOR YOU")
    _, second, third = (call["message"] for call in shop.calls("plan"))
    assert "Half up" in second
    assert "In cents" in third


async def test_a_rejection_with_no_reason_stops_the_run(shop):
    async with open_app(shop) as ui:
        await ui.press("x")
        await ui.sees_gate()
        await ui.press("r", "enter")
        await ui.sees("tester rejected the plan.")
        await ui.comes_to_rest()
    assert not shop.calls()


async def test_a_plan_edited_at_its_gate_is_shown_anew_and_needs_one_approval(shop, editor):
    shop.script(implement=[{"write": RIGHT}])
    (shop.home / "new.md").write_text(plan_text(criterion("touch ran")))
    (shop.home / "edit.sh").write_text('cp ~/new.md "$1"')
    async with open_app(shop) as ui:
        await ui.press("x")
        await ui.sees_gate("No command")
        old = ui.app.board.gate
        await ui.press("e")
        await ui.until(lambda: ui.app.board.gate not in (None, old))
        await ui.sees_gate("$ touch ran")
        await ui.press("a")
        await ui.sees("✓ PASSED")
    assert editor() == [PLAN]


async def test_a_broken_plan_is_explained_at_its_line_and_reloads_when_mended(shop, editor):
    async with open_app(shop) as ui:
        await ui.sees("Totals round")
        shop.write({PLAN: plan_text(criterion(threshold=11))})
        await ui.sees(f"{PLAN}:22", "needs attention")
        await ui.press("e")
        await ui.until(editor)
        shop.write({PLAN: plan_text(criterion(name="Mended"))})
        await ui.sees("Mended")
    assert editor() == [f"+22 {PLAN}"]


async def test_a_blocked_agent_gets_the_answer(shop):
    shop.script(implement=[{"say": "BLOCKED: which currency?"}, {"write": RIGHT}])
    async with open_app(shop) as ui:
        await ui.press("x")
        await ui.sees_gate()
        await ui.press("a")
        await ui.sees_gate("which currency?", "a answer")
        await ui.press("a", *"Euros", "enter")
        await ui.sees("✓ PASSED")
    assert "Euros" in shop.calls("implement")[1]["message"]


async def test_quitting_asks_first_ends_the_agent_and_the_run_resumes(shop):
    shop.script(implement=[{"write": {"half.py": "x = 1\n"}, "hang": True}, {"write": RIGHT}])
    async with open_app(shop) as ui:
        await ui.press("x")
        await ui.sees_gate()
        await ui.press("a")
        await ui.until((shop.root / "half.py").exists)
        await ui.press("q")
        await ui.sees("Quitting stops 1 run")
        await ui.press("n")
        assert "Quit?" not in ui.text
        assert is_alive(shop.calls("implement")[0]["pid"])
        await ui.press("q", "y")
        await ui.until(lambda: ui.app.return_code == 0)
    assert not is_alive(shop.calls("implement")[0]["pid"])
    async with open_app(shop) as ui:
        await ui.sees("INTERRUPTED", "x resume")
        await ui.press("x")
        await ui.sees("✓ PASSED")
    assert shop.read("half.py") == "x = 1\n"


async def test_two_runs_go_at_once_and_one_can_be_stopped(shop):
    shop.script(plan=[{"hang": True}, {"sh": wait_for(shop.folder / "go"), "say": plan_text()}])
    async with open_app(shop, request="First") as ui:
        await ui.until(shop.calls)
        await ui.press("n", *"Second", "enter")
        await ui.sees("pice  second", "◐ 1 more")
        await ui.press("f", *"first", "enter")
        await ui.sees("pice  first")
        await ui.press("ctrl+x", "y")
        await ui.sees("The run was cancelled.")
        (shop.folder / "go").touch()
        await ui.sees("1 waiting")
        assert "pice  first" in ui.text


async def test_another_processes_run_appears_live_and_its_death_is_seen(shop):
    shop.script(plan=[{"hang": True}])
    async with open_app(shop) as ui:
        other = shop.start("plan", "Elsewhere", "--json")
        try:
            await ui.sees("pice  elsewhere", "RUNNING")
            await ui.until(shop.calls)
        finally:
            other.kill()
        await ui.sees("INTERRUPTED")
    os.kill(shop.calls()[0]["pid"], signal.SIGKILL)
    await asyncio.to_thread(other.communicate)


async def test_a_verdict_goes_stale_when_the_tree_moves_and_one_key_judges_again(changed):
    async with open_app(changed) as ui:
        await ui.press("v")
        await ui.sees("✓ PASSED")
        changed.write({"lib/deep/tax.py": "RATE = 20\n"})
        await ui.sees("PASSED, STALE")
        changed.write({"lib/deep/tax.py": None})
        await ui.sees("✓ PASSED ", "1 file")
        await ui.press("v")
        await ui.sees("0 model calls", "9*")
        changed.write({"cart.py": "def total(prices):\n    return 0\n"})
        await ui.sees("PASSED, STALE")
        await ui.press("v")
        await ui.sees("✓ PASSED ", "2 model calls")


async def test_one_key_goes_from_a_failed_test_to_its_line(shop, editor):
    shop.write(WRONG | {PLAN: plan_text(criterion("pytest -q test_cart.py"))})
    async with open_app(shop, (80, 24)) as ui:
        await ui.press("v")
        await ui.sees("✗ FAILED")
        await ui.press("e")
        await ui.until(editor)
        await ui.press("enter")
        await ui.sees("Evidence", "assert 0 == 0.3")
    assert editor() == ["+4 test_cart.py"]


async def test_the_palette_reaches_the_other_ways_to_judge(changed):
    changed.write({PLAN: plan_text(criterion("true"))})
    async with open_app(changed) as ui:
        await ui.press(":", *"checks alone", "enter")
        await ui.sees("PASSED, PARTIAL")
        assert not changed.calls()
        await ui.comes_to_rest()
        await ui.press(":", *"small fix", "enter")
        await ui.answer("Totals are rounded")
        await ui.answer("false")
        await ui.sees("intent-totals-are-rounded", "false exited with 1")
        await ui.comes_to_rest()
        await ui.press(":", *"another base", "enter")
        await ui.answer("nowhere")
        await ui.sees("ERROR", "nowhere")


async def test_the_graders_can_be_overruled_with_a_reason(changed):
    changed.script(grade=[{"score": 3}])
    async with open_app(changed) as ui:
        await ui.press("v")
        await ui.sees("✗ FAILED", "3✗", "x repair")
        await ui.press("o", *"It is right", "enter")
        await ui.sees("✓ PASSED")
        await ui.press("h")
        await ui.sees("tester approved the whole change: It is right")
