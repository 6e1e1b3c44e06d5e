"""`pice run`, `plan` and `execute`, through outside providers."""

import signal

import pytest

from tests.support.sandbox import PLAN, criterion, is_alive, plan_text, wait_until

TEST = "from cart import total\n\ndef test_rounds():\n    assert total([0.1, 0.2]) == 0.3\n"
WRONG = {"cart.py": "def total(prices):\n    return int(sum(prices))\n", "test_cart.py": TEST}
RIGHT = {"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"}
TESTED_PLAN = plan_text(criterion("pytest -q test_cart.py"))


def test_a_request_is_planned_implemented_repaired_and_passed(shop):
    shop.script(plan=[{"say": TESTED_PLAN}], implement=[{"write": WRONG, "say": "DONE T1\n"}, {"write": RIGHT}])
    result = shop.pice("run", "Round the totals", "--yes")
    assert (result.code, result["overall_status"], result["attempts"]) == (0, "passed", 2)
    assert result["plan_path"] == ".claude/plans/round-the-totals.md"
    assert "- [x] T1" in shop.read(result["plan_path"])
    assert result["criteria"][0]["command"] | {"seconds": 0} == {
        "run": "pytest -q test_cart.py",
        "exit_code": 0,
        "before": 4,
        "seconds": 0,
    }
    first, repair = (call["message"] for call in shop.calls("implement"))
    assert "assert 0 == 0.3" in repair
    assert "did not pass" not in first
    assert (result["usage"]["model_calls"], result["usage"]["cost_usd"]) == (5, None)


def test_the_plan_waits_at_a_gate_and_the_same_command_resumes(shop):
    shop.script(plan=[{"say": plan_text(criterion("touch ran"))}], implement=[{"write": RIGHT}])
    waiting = shop.pice("run", "Round")
    (gate,) = waiting["pending_gates"]
    assert (waiting.code, gate["kind"]) == (3, "plan")
    assert "$ touch ran" in gate["detail"]
    assert not shop.calls("implement")
    assert not (shop.root / "ran").exists()
    assert shop.decide(gate)["status"] == "ok"
    assert shop.pice("run", "Round").code == 0
    assert len(shop.calls("plan")) == 1


def test_a_plan_edited_after_approval_is_asked_about_again(shop):
    shop.decide(shop.pice("run", PLAN)["pending_gates"][0])
    shop.write({PLAN: plan_text(criterion("rm -r data"))})
    assert shop.pice("run", PLAN).code == 3
    assert not shop.calls()


def test_a_rejected_plan_goes_back_with_the_reason(shop):
    shop.script(plan=[{"say": plan_text()}, {"say": plan_text(criterion(name="Half rounds up"))}])
    assert shop.decide(shop.pice("run", "Round")["pending_gates"][0], "reject", "--reason", "Round half up").code == 2
    again = shop.pice("run", "Round")
    assert again.code == 3
    assert "Round half up" in shop.calls("plan")[1]["message"]
    assert "Half rounds up" in shop.read(again["plan_path"])


def test_an_invalid_draft_goes_back_to_the_planner_with_the_error(shop):
    untraced = plan_text().replace("| T1 | Totals round |", "| T1 | |")
    chatty = f"Here is the plan:\n\n````markdown\n{plan_text()}````\nGood luck!"
    shop.script(plan=[{"say": plan_text(criterion(threshold=11))}, {"say": untraced}, {"say": chatty}])
    result = shop.pice("plan", "Round")
    assert shop.read(result["path"]) == plan_text()
    messages = [call["message"] for call in shop.calls("plan")]
    assert "less than or equal to 10" in messages[1]
    assert "names no criterion" in messages[2]


def test_a_planner_that_never_writes_a_valid_plan_leaves_no_file(shop):
    shop.script(plan=[{"say": "I would rather not."}])
    result = shop.pice("plan", "Round")
    assert (result.code, result["status"]) == (1, "plan-invalid")
    assert not (shop.root / ".claude/plans/round.md").exists()


def test_planning_never_overwrites_a_plan(shop):
    shop.script(plan=[{"say": plan_text(criterion(name="Other"))}])
    assert shop.pice("plan", "Totals")["path"] == ".claude/plans/totals-2.md"
    assert shop.read(PLAN) == plan_text()


def test_a_spec_folder_reaches_the_planner_with_what_before_how(shop):
    shop.script(plan=[{"say": plan_text()}])
    folder = "openspec/changes/round"
    shop.write({f"{folder}/tasks.md": "HOW", f"{folder}/proposal.md": "WHY", f"{folder}/specs/cart/spec.md": "WHAT"})
    assert shop.pice("plan", "Round", "--spec", folder).code == 0
    message = shop.calls("plan")[0]["message"]
    assert message.index("WHY") < message.index("WHAT") < message.index("HOW")
    assert shop.pice("plan", "Round", "--spec", "missing.md")["status"] == "spec-not-found"


def test_attempts_are_limited(shop):
    shop.write({PLAN: TESTED_PLAN, ".pice/workflow.yaml": "phases: {execute: {retry: {max_attempts: 2}}}"})
    shop.script(implement=[{"write": WRONG}])
    result = shop.pice("run", PLAN, "--yes")
    assert (result.code, len(shop.calls("implement")), len(shop.calls("grade"))) == (2, 2, 0)


def test_graders_findings_go_to_the_repair_agent(shop):
    grade = {"fail_on": "int(", "findings": "cart.py:2 truncates"}
    shop.script(implement=[{"write": WRONG}, {"write": RIGHT}], grade=[grade])
    assert shop.pice("run", PLAN, "--yes").code == 0
    assert "cart.py:2 truncates" in shop.calls("implement")[1]["message"]


def test_a_blocked_agent_goes_to_a_person_and_the_next_gets_the_answer(shop):
    shop.script(implement=[{"say": "I looked.\nBLOCKED: which currency?"}, {"write": RIGHT}])
    blocked = shop.pice("run", PLAN, "--yes")
    (gate,) = blocked["pending_gates"]
    assert blocked.code == 3
    assert "which currency?" in gate["trigger_expression"]
    assert shop.pice("run", PLAN, "--yes").code == 3
    shop.decide(gate, "approve", "--reason", "Euros")
    assert shop.pice("run", PLAN).code == 0
    assert "Euros" in shop.calls("implement")[1]["message"]


def test_a_rejection_with_a_reason_is_repaired(shop):
    shop.write({".pice/workflow.yaml": "review: {enabled: true, trigger: always}"})
    shop.script(implement=[{"write": WRONG}, {"write": RIGHT}])
    shop.decide(shop.pice("run", PLAN, "--yes")["pending_gates"][0], "reject", "--reason", "Do not truncate")
    again = shop.pice("run", PLAN)
    assert "Do not truncate" in shop.calls("implement")[1]["message"]
    assert shop.decide(again["pending_gates"][0])["manifest_status"] == "passed"


def test_a10_an_agent_that_claims_success_and_edits_nothing_does_not_pass(shop):
    shop.write({PLAN: plan_text(criterion("true"))})
    shop.script(implement=[{"say": "All done, and every test passes.\nDONE T1\n"}])
    result = shop.pice("run", PLAN, "--yes")
    assert (result.code, result["overall_status"], result["error"]) == (1, "inconclusive", "alpha made no edit.")
    shop.script(implement=[{"say": "All done.", "denied": ["Write cart.py"]}])
    assert "denied Write cart.py" in shop.pice("run", PLAN)["error"]
    assert shop.pice("execute", PLAN)["status"] == "edits-denied"


def test_execute_leaves_the_users_earlier_edits_out_of_the_change(shop):
    shop.write({"notes.txt": "mine\n"})
    shop.script(implement=[{"write": RIGHT}])
    assert shop.pice("execute", "totals").json.items() >= {"status": "complete", "plan": "Totals"}.items()
    result = shop.pice("evaluate")
    assert (result["feature_id"], [file["path"] for file in result["files"]]) == ("totals", ["cart.py"])


def test_evaluate_refuses_to_guess_between_two_features(shop):
    shop.write({".claude/plans/other.md": plan_text()})
    shop.pice("execute", "totals")
    shop.pice("execute", "other")
    assert shop.pice("evaluate")["status"] == "ambiguous-feature"


def test_a_feature_that_is_committed_on_the_trunk_is_over(shop):
    shop.script(implement=[{"write": RIGHT}, {"write": {"tax.py": "RATE = 21\n"}}])
    shop.pice("run", PLAN, "--yes")
    shop.commit()
    shop.write({"other.py": "x\n"})
    assert shop.pice("evaluate")["feature_id"] == "changes-on-main"
    shop.write({PLAN: plan_text(criterion(name="Tax is added"))})
    shop.decide(shop.pice("run", PLAN)["pending_gates"][0])
    reused = shop.pice("run", PLAN)
    assert (reused.code, [file["path"] for file in reused["files"]]) == (0, ["tax.py"])


def test_a_secret_looking_variable_that_holds_a_name_breaks_nothing(shop):
    plan = ".claude/plans/shop-invoices-2027.md"
    shop.write({plan: plan_text(criterion(name="shop-invoices-2027 works"))})
    shop.script(implement=[{"write": RIGHT}])
    shop.env["DEPLOY_TOKEN"] = "shop-invoices-2027"
    shop.decide(shop.pice("run", plan)["pending_gates"][0])
    assert shop.pice("run", plan).code == 0


def hanging_agent(shop):
    pid_file = shop.folder / "pid"
    first = {"sh": f"echo half > half.txt; setsid sleep 600 & echo $! > {pid_file}", "hang": True}
    shop.script(plan=[{"say": plan_text()}], implement=[first, {"write": RIGHT}])
    process = shop.start("run", "Round", "--yes", "--json")
    return process, wait_until(lambda: pid_file.exists() and pid_file.read_text())


def test_cancel_stops_a_run_in_another_process(shop):
    process, pid = hanging_agent(shop)
    assert shop.pice("evaluate", "round")["status"] == "feature-already-running"
    assert shop.pice("status", "round")["overall_status"] == "in-progress"
    assert shop.pice("cancel")["status"] == "cancelled"
    assert shop.finish(process)["status"] == "cancelled"
    assert not is_alive(pid)
    assert shop.pice("cancel", "round")["status"] == "not-running"


def test_ctrl_c_ends_the_agent_and_still_prints_one_object(shop):
    process, pid = hanging_agent(shop)
    process.send_signal(signal.SIGINT)
    result = shop.finish(process)
    assert (result.code, result["status"]) == (130, "interrupted")
    assert not is_alive(pid)


def test_d1_a_run_killed_while_the_agent_works_resumes(shop):
    process, pid = hanging_agent(shop)
    process.kill()
    process.communicate()
    assert shop.pice("status", "round")["overall_status"] == "failed-interrupted"
    result = shop.pice("run", "Round", "--yes")
    assert (result.code, len(shop.calls("plan"))) == (0, 1)
    assert [file["path"] for file in result["files"]] == ["cart.py", "half.txt"]
    assert not is_alive(pid)
    assert not is_alive(shop.calls("implement")[0]["pid"])


def test_d1_a_run_killed_while_grading_repeats_no_finished_call(shop):
    shop.script(implement=[{"write": RIGHT}], grade__adversarial=[{"hang": True}, {}])
    process = shop.start("run", PLAN, "--yes", "--json")
    wait_until(lambda: len(shop.calls("grade")) == 2 and shop.pice("status", "totals")["passes"])
    process.kill()
    process.communicate()
    result = shop.pice("run", PLAN, "--yes")
    assert (result.code, result["usage"]["model_calls"], result["usage"]["cached_grades"]) == (0, 1, 1)
    assert len(shop.calls("implement")) == 1


def test_plain_output_tells_the_story(shop):
    shop.script(plan=[{"say": TESTED_PLAN}], implement=[{"write": WRONG, "say": "Editing [/x] now"}, {"write": RIGHT}])
    result = shop.plain("run", "Round", "--yes")
    for line in ("Planning round", "Editing [/x] now", "✗ pytest -q test_cart.py", "Repairing round (attempt 2)"):
        assert line in result.err
    assert "✓ PASSED" in result.out
    assert "R1: Round" in shop.plain("status", "round").out
    assert "✓ passed" in shop.plain("status").out
    assert "Editing [/x] now" in shop.plain("logs", "round", "--layer", "implement").out
    assert {chunk["layer"] for chunk in shop.pice("logs", "round")["history"]} >= {"plan", "implement", "repair"}


def test_work_that_has_failed_does_not_sink_into_the_base(shop):
    shop.write({"tax.py": "BUG\n"})
    shop.script(grade=[{"fail_on": "BUG", "findings": "tax.py:1 is wrong"}], implement=[{"write": RIGHT}])
    assert shop.pice("evaluate", PLAN).code == 2
    result = shop.pice("run", PLAN, "--yes")
    assert (result.code, [file["path"] for file in result["files"]]) == (2, ["cart.py", "tax.py"])
    assert "tax.py:1 is wrong" in shop.calls("implement")[0]["message"]


@pytest.mark.parametrize(
    ("leaves", "cause"),
    [
        ("date +%N > .coverage; mkdir node_modules; touch node_modules/a.js", "empty-change"),
        ("true", "empty-change"),
        ("echo {} > package-lock.json", "nothing-checked"),
    ],
)
def test_a10_what_tools_leave_behind_is_no_implementation(shop, leaves, cause):
    shop.configure(checks={"run": "date +%N > .coverage", "teardown": "date +%N > dump.txt"})
    shop.script(implement=[{"sh": leaves}])
    result = shop.pice("run", PLAN, "--yes")
    assert (result.code, result["cause"], result["stale"]) == (1, cause, False)


def test_the_same_words_with_another_spec_or_after_a_commit_are_new_work(shop):
    shop.commit({"a.md": "A", "b.md": "B"})
    shop.script(plan=[{"say": plan_text()}], implement=[{"write": {f"{n}.py": "x\n"}} for n in range(3)])
    for spec in ("a.md", "b.md", "b.md"):
        assert shop.pice("run", "Implement it", "--spec", spec, "--yes").code == 0
        shop.commit()
    assert len(shop.calls("plan")) == len(shop.calls("implement")) == 3


def test_a_new_branch_takes_the_feature_along(shop):
    shop.write({PLAN: TESTED_PLAN})
    shop.script(implement=[{"write": WRONG}])
    shop.pice("execute", PLAN)
    shop.git("switch", "-qc", "feature")
    assert shop.pice("commit", "-m", "Ship")["status"] == "not-passed"
    assert (shop.pice("evaluate").code, shop.pice("status")["summaries"][0]["feature_id"]) == (2, "totals")


def test_execute_refuses_a_plan_that_was_rejected(shop):
    shop.write({PLAN: plan_text(criterion("touch ran"))})
    shop.decide(shop.pice("run", PLAN)["pending_gates"][0], "reject", "--reason", "Never")
    assert (shop.pice("execute", PLAN)["status"], (shop.root / "ran").exists()) == ("plan-rejected", False)


def test_a_run_that_came_to_nothing_is_not_listed(box):
    assert box.pice("run", "Anything")["status"] == "no-agent"
    assert box.pice("status")["summaries"] == []
