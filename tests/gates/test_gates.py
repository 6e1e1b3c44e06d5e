"""Deciding gates, and the record of it."""

import csv
import time

import pytest

from tests.support.sandbox import PLAN


def gated(box, review=""):
    box.write({".pice/workflow.yaml": f"review: {{enabled: true, trigger: 'tier >= 2', {review}}}"})
    result = box.pice("evaluate", PLAN)
    assert result.code == 3
    return result["pending_gates"][0]


def test_a_gate_is_listed_once_and_can_be_skipped(changed):
    gate = gated(changed)
    assert gated(changed)["id"] == gate["id"]
    (listed,) = changed.pice("review-gate", "--list")["gates"]
    assert (listed["id"], listed["feature_id"], listed["trigger_expression"]) == (gate["id"], "totals", "tier >= 2")
    assert gate["id"] in changed.plain("review-gate", "--list").out
    assert changed.pice("review-gate", "--gate-id", gate["id"])["status"] == "missing-decision"
    assert changed.decide(gate, "skip")["manifest_status"] == "passed"
    assert changed.pice("review-gate", "--list")["gates"] == []


def test_a_rejection_with_a_retry_left_is_asked_again_and_then_final(changed):
    first = changed.decide(gated(changed, "retry_on_reject: 1"), "reject")
    assert (first.code, first["layer_status"], first["reject_attempts_remaining"]) == (0, "pending", 0)
    second = changed.decide(gated(changed, "retry_on_reject: 1"), "reject")
    assert (second.code, second["status"], second["manifest_status"]) == (2, "review-gate-rejected", "failed")
    again = changed.pice("evaluate", PLAN)
    assert (again.code, again["halted_by"]) == (2, "gate_rejected")


@pytest.mark.parametrize(("action", "code"), [("reject", 2), ("approve", 0), ("skip", 0)])
def test_a_time_out_beats_a_late_decision(changed, action, code):
    gate = gated(changed, f"timeout_hours: 0.00001, on_timeout: {action}")
    time.sleep(0.05)
    assert changed.decide(gate, "approve" if code else "reject")["decision"] == f"timeout_{action}"
    assert changed.pice("evaluate", PLAN).code == code
    assert changed.pice("audit", "gates")["decisions"][0]["reviewer"] == "system/timeout"


def test_only_triggers_time_out_and_yes_approves_only_the_plan(shop):
    shop.write({".pice/workflow.yaml": "review: {timeout_hours: 0.00001, on_timeout: approve}"})
    shop.script(implement=[{"write": {"cart.py": "x\n"}}], grade__adversarial=[{"score": 2}])
    assert [shop.pice("run", PLAN, "--yes").code for _ in range(2)] == [3, 3]


def test_c6_of_racing_decisions_one_counts(changed):
    gate = gated(changed)
    flags = ("review-gate", "--json", "--gate-id", gate["id"], "--decision")
    racers = [changed.start(*flags, decision) for decision in ("approve", "skip") * 2]
    statuses = sorted(changed.finish(racer)["status"] for racer in racers)
    assert statuses == ["ok"] + ["review-gate-conflict"] * 3
    assert len(changed.pice("audit", "gates")["decisions"]) == 1


def test_a_gate_whose_content_has_gone_cannot_be_decided(changed):
    old = gated(changed)
    changed.write({"cart.py": "newer\n"})
    assert gated(changed)["id"] != old["id"]
    assert "withdrawn" in changed.decide(old)["error"]
    assert changed.decide({"id": "nonsense"})["status"] == "review-gate-conflict"


def test_approve_by_hash_holds_for_that_content_on_any_machine(changed):
    flags = ("evaluate", PLAN, "--approve", gated(changed)["hash"])
    assert changed.pice(*flags, env={"PICE_STATE_DIR": str(changed.folder / "one")}).code == 0
    changed.write({"cart.py": "slipped in\n"})
    result = changed.pice(*flags, env={"PICE_STATE_DIR": str(changed.folder / "two")})
    assert result.code == 3
    assert "matches no gate" in result["notes"][0]


@pytest.mark.parametrize(("priced", "code"), [({"cost": 0.1}, 0), ({"cost": 0.3}, 3), ({}, 3)])
def test_a_cost_trigger_fires_on_unknown_and_on_cached_cost(changed, priced, code):
    changed.write({".pice/workflow.yaml": "review: {enabled: true, trigger: cost > 0.4}"})
    changed.script(**priced)
    assert [changed.pice("evaluate", PLAN).code for _ in range(2)] == [code, code]


def test_overruling_needs_a_reason_and_holds_for_that_code(changed):
    changed.script(grade=[{"score": 2}])
    assert changed.pice("evaluate", PLAN).code == 2
    assert changed.pice("review-gate", "--overrule", "totals")["status"] == "missing-reason"
    assert changed.pice("review-gate", "--overrule", "totals", "--reason", "Misread")["manifest_status"] == "passed"
    assert changed.pice("evaluate", PLAN).code == 0
    assert changed.pice("audit", "gates")["decisions"][0]["reason"] == "Misread"
    changed.write({"cart.py": "other\n"})
    assert changed.pice("evaluate", PLAN).code == 2


def test_d13_the_audit_keeps_text_as_text(changed):
    changed.decide(gated(changed), "approve", "--reason", '=CMD("x"), [/x]')
    (row,) = csv.DictReader(changed.plain("audit", "gates", "--csv").out.splitlines())
    assert (row["reason"], row["reviewer"], row["decision"]) == ('\'=CMD("x"), [/x]', "tester", "approve")
    assert "[/x]" in changed.plain("audit", "gates").out
    assert changed.pice("audit", "gates", "--since", "2999-01-01")["decisions"] == []
    assert changed.pice("audit", "gates", "--feature", "other")["decisions"] == []
