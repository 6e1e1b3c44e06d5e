"""The queue of gates, and deciding them."""

import asyncio

import pytest

from pice_tui.steering import board
from tests.benchmarks.harness import six_changed_layers
from tests.support.sandbox import PLAN
from tests.tui.driver import open_app


@pytest.fixture
def gated(changed):
    changed.write({".pice/workflow.yaml": "review: {enabled: true, trigger: always}"})
    changed.git("add", ".pice")
    changed.git("commit", "-qm", "Review everything")
    return changed


async def statuses(ui, feature):
    return [gate.status for gate in (await ui.app.board.engine.state(feature)).gates]


async def test_two_keys_see_a_gates_diff_and_approve_it(gated):
    assert gated.pice("evaluate", PLAN).code == 3
    async with open_app(gated, (80, 24)) as ui:
        await ui.sees_gate("It always needs a review.", "24 h left", "+1 −1 in cart.py")
        await ui.press("d")
        await ui.sees("+     return round(sum(prices), 2)", "a approve")
        await ui.press("a")
        await ui.sees("✓ PASSED")


async def test_three_keys_do_so_for_a_gate_of_another_feature(scene):
    async with open_app(scene, (80, 24)) as ui:
        await ui.press("f", *"gift", "enter")
        await ui.sees("pice  gift-cards")
        await ui.press("a")
        assert await statuses(ui, "round-totals") == ["pending"]
        await ui.press("5", "d")
        await ui.sees_gate("Gate on the plan: round-totals", "vitest run")
        await ui.press("a")
        await ui.sees("1 waiting", "The plan is ready")
        assert await statuses(ui, "round-totals") == ["approved"]
        assert await statuses(ui, "add-invoices") == ["pending"]
        assert not ui.app.runs.count  # another process began it, so it waits for the user to say go on
    assert not scene.calls()


async def test_a_decision_typed_straight_after_a_move_goes_to_the_gate_moved_to(scene):
    async with open_app(scene) as ui:
        await ui.press("5", "up")
        await ui.sees_gate("pice  round-totals")
        await ui.press("down", "a")
        await ui.sees("1 waiting")
        assert await statuses(ui, "round-totals") == ["pending"]
        assert await statuses(ui, "add-invoices") == ["approved"]
        await ui.press("5")
        await ui.sees("pice  round-totals")


async def test_a_gate_that_is_folded_away_cannot_be_decided(scene):
    async with open_app(scene, (80, 24)) as ui:
        await ui.sees("2 waiting: database")
        await ui.until(lambda: ui.app.board.has_stood_still)
        await ui.press("a")
        assert await statuses(ui, "add-invoices") == ["pending"]
        await ui.press("5", "s")
        assert await statuses(ui, "add-invoices") == ["skipped"]


async def test_a_guards_finding_is_not_repeated_and_shows_who_approved_it(shop):
    shop.commit({"test_cart.py": "def test_total():\n    assert total([1]) == 1\n    assert total([]) == 0\n"})
    shop.write({"test_cart.py": "def test_total():\n    assert total([1]) == 1\n"})
    async with open_app(shop, (100, 60)) as ui:
        await ui.press("v")
        await ui.sees_gate("WAITS FOR YOU")
        sentence = ui.app.board.gate.reason.replace("`", "")
        assert ui.text[ui.text.index("[5] Gates") :].count(sentence) == 1
        await ui.press("d")
        await ui.sees("@@")
        assert ui.text.count(sentence) == 2  # over the diff, and at its line
        await ui.press("a")
        await ui.sees("✓ PASSED", "Approved by tester.")
        assert "‖" not in ui.text


async def test_a_reason_for_rejecting_goes_to_the_repair_agent(gated):
    gated.script(implement=[{"write": {"cart.py": "total = sum\n"}}, {"write": {"cart.py": "total = max\n"}}])
    async with open_app(gated) as ui:
        await ui.press("x")
        await ui.sees_gate("the plan")
        await ui.press("a")
        await ui.sees_gate("It always needs a review.")
        await ui.press("r", *"Use cents", "enter")
        await ui.until(lambda: len(gated.calls("implement")) == 2)
    assert "Use cents" in gated.calls("implement")[1]["message"]


async def test_a_gate_that_arrives_under_a_finger_takes_no_key_and_rings(gated, monkeypatch):
    monkeypatch.setattr(board, "SETTLE_SECS", 3)
    async with open_app(gated) as ui:
        rung, written = [], []
        monkeypatch.setattr(ui.app, "bell", lambda: rung.append(True))
        monkeypatch.setattr(ui.app, "notify_desktop", written.append)
        await ui.press("v")
        while "only just appeared" not in ui.text:
            await ui.press("a")
        for _ in range(3):
            monkeypatch.setattr(board, "SETTLE_SECS", 600)
            await ui.press("j", "a", "s")
        assert ui.app.board._settles_at > asyncio.get_running_loop().time() + 500  # each key put the moment off
        assert await statuses(ui, "totals") == ["pending"]
        assert rung == [True]
        assert written == ["pice: totals waits for you on the whole change"]


async def test_a_second_press_does_not_approve_the_gate_that_comes_next(gated, monkeypatch):
    gated.commit({"cart.py": "total = min\n"})
    six_changed_layers(gated)
    assert gated.pice("evaluate", PLAN).code == 3
    async with open_app(gated) as ui:
        await ui.sees_gate("6 waiting")
        monkeypatch.setattr(board, "SETTLE_SECS", 600)
        await ui.press("a", "a")
        await ui.sees("5 waiting", "only just appeared")
        assert (await statuses(ui, "totals")).count("approved") == 1


async def test_a_gate_that_arrives_while_the_user_types_leaves_the_text_alone(gated):
    async with open_app(gated) as ui:
        await ui.press("v", "n", *"Add")
        await ui.until(lambda: ui.app.board.gate and ui.app.board.has_stood_still)
        await ui.press(*" a rats", "backspace", "e", "escape", "n")
        await ui.sees("Add a rate")
        assert await statuses(ui, "totals") == ["pending"]


async def test_a_run_goes_on_when_another_process_decides_its_gate(shop):
    shop.script(implement=[{"write": {"cart.py": "total = sum\n"}}])
    async with open_app(shop) as ui:
        await ui.press("x")
        await ui.sees_gate()
        await asyncio.to_thread(shop.decide, {"id": ui.app.board.gate.id})
        await ui.sees("✓ PASSED")


async def test_a_gate_decided_elsewhere_cannot_be_decided_from_its_open_diff(scene):
    async with open_app(scene) as ui:
        await ui.press("5", "d")
        await ui.sees_gate("CREATE TABLE")
        await ui.app.board.engine.decide("add-invoices:database:1", "reject")
        await ui.sees("rejected by tester")
        assert "approve" not in ui.lines[-1]
