"""What graders answer, and what pice makes of it."""

import pytest

from tests.support.sandbox import PLAN, criterion, plan_text

DOWN = {"error": {"code": -32000, "message": "the server is down"}}


def answer(*scores, **more):
    return {"result": {"scores": list(scores), "passed": True, **more}}


def test_agreeing_graders_pass_it_in_two_calls(changed):
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["status"], result["passed"], result["final_confidence"]) == (0, "passed", True, 0.921)
    assert sorted(call["role"] for call in changed.calls()) == ["adversarial", "primary"]
    assert result["criteria"] == [{"name": "Totals round", "threshold": 8, "score": 9, "passed": True, "findings": ""}]
    assert (result["degraded"], result["base"]) == ([], changed.git("rev-parse", "HEAD"))


def test_a_grader_gets_the_contract_the_diff_and_agents_md_alone(changed):
    changed.git("add", "cart.py")
    changed.write({"AGENTS.md": "Be exact.\n", PLAN: plan_text(criterion("echo OUT$((6*7))"), tasks="- [ ] CANARY")})
    changed.pice("evaluate", PLAN)
    for call in changed.calls():
        assert call["claudeMd"] == "Be exact.\n"
        assert call["contract"]["criteria"][0]["command_passed"] is True
        assert "CANARY" not in str(call)
        assert "OUT42" not in str(call)


@pytest.mark.parametrize("threshold", [8, 3])
def test_a2_a_graders_own_verdict_and_threshold_are_ignored(changed, threshold):
    changed.script(grade=[answer({"name": "Totals round", "score": 5, "threshold": threshold, "passed": True})])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["status"], result["criteria"][0]["passed"]) == (2, "evaluation-failed", False)


@pytest.mark.parametrize(
    "step",
    [
        answer({"name": "Something else", "score": 9}),
        answer(),
        answer(summary="Looks great to me!"),
        {"result": {"scores": "all good"}},
        answer({"name": "Totals round", "score": 47}),
        answer({"name": "Totals round", "score": True}),
        answer({"name": "Totals round", "applicable": False}),
        {"result": None},
    ],
)
def test_a3_an_unusable_answer_is_asked_for_once_more_and_is_no_vote(changed, step):
    changed.script(grade=[step])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["overall_status"], result["cause"]) == (1, "inconclusive", "no-usable-answer")
    assert len(changed.calls()) == 4


def test_a3_a_second_answer_counts(changed):
    changed.script(grade__primary=[answer(), {}])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["degraded"], result["usage"]["model_calls"]) == (0, [], 3)


def test_a4_fractions_and_another_letter_case_are_accepted(changed):
    changed.script(grade=[answer({"name": " TOTALS  round", "score": 8.5})])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["criteria"][0]["score"]) == (0, 8.5)


def test_a5_graders_who_disagree_raise_a_gate_with_both_arguments(changed):
    changed.script(grade__primary=[{"say": "Rounds well."}], grade__adversarial=[{"score": 3, "findings": "Ties!"}])
    result = changed.pice("evaluate", PLAN)
    (gate,) = result["pending_gates"]
    assert (result.code, result["status"], len(changed.calls())) == (3, "review-gate-pending", 4)
    assert "Rounds well." in gate["detail"]
    assert "Ties!" in gate["detail"]
    assert changed.decide(gate)["manifest_status"] == "passed"
    assert changed.pice("evaluate", PLAN).code == 0


def test_a6_the_primary_decides_when_the_adversary_is_down(changed):
    changed.script(grade__adversarial=[DOWN])
    result = changed.pice("evaluate", PLAN)
    assert result.code == 0
    assert result["degraded"] == ["the adversary (beta) cast no vote: the server is down"]
    assert [call["passIndex"] for call in changed.calls() if call["role"] == "primary"] == [0, 1]


def test_a6_with_both_down_the_other_evidence_is_still_reported(changed):
    changed.write({PLAN: plan_text(criterion("true"))})
    changed.script(grade=[DOWN])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["overall_status"]) == (1, "inconclusive")
    assert "the server is down" in result["error"]
    assert result["criteria"][0]["command"]["exit_code"] == 0


def test_an_adversary_that_objects_and_goes_down_is_not_outvoted(changed):
    changed.script(grade__adversarial=[{"score": 2}, DOWN])
    assert changed.pice("evaluate", PLAN).code == 3


def test_a18_one_provider_plays_both_parts_and_says_so(changed):
    changed.configure(evaluation={"primary": {"provider": "alpha"}})
    result = changed.pice("evaluate", PLAN)
    assert (result.code, len(changed.calls())) == (0, 2)
    assert result["degraded"] == ["single vendor: every vote is from alpha"]


@pytest.mark.parametrize(("pass_threshold", "code"), [(9, 0), (9.5, 2), (80, 0)])
def test_pass_threshold_holds_the_mean_unless_it_is_over_ten(changed, pass_threshold, code):
    changed.write({PLAN: plan_text(criterion(), criterion(name="Quick"), pass_threshold=pass_threshold)})
    changed.script(grade=[{"scores": {"Totals round": 8, "Quick": 10}}])
    assert changed.pice("evaluate", PLAN).code == code


def test_a_critical_challenge_raises_a_gate_and_its_citation_is_checked(changed):
    challenges = [
        {"severity": "critical", "path": "cart.py", "line": 2, "message": "Floats lose cents."},
        {"severity": "consider", "path": "ghost.py", "line": 7, "message": "Rename it."},
    ]
    changed.script(grade__adversarial=[{"challenges": challenges}])
    result = changed.pice("evaluate", PLAN)
    assert result.code == 3
    assert [(f["path"], f["severity"], f.get("verified", True)) for f in result["findings"]] == [
        ("cart.py", "review", True),
        ("ghost.py", "warn", False),
    ]
    assert "not in the diff: unverified" in changed.plain("findings", "list").out


@pytest.mark.parametrize(("score", "code"), [(6, 0), (3, 3)])
def test_an_adversary_that_only_challenges_casts_no_vote(changed, score, code):
    changed.script(grade__adversarial=[answer({"name": "Design: floats", "score": score, "findings": "Use Decimal."})])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["findings"][0]["message"]) == (code, "Use Decimal.")
    assert len(changed.calls("grade:adversarial")) == 1


def test_tier_3_has_a_team(changed):
    changed.write({PLAN: plan_text(tier=3)})
    assert changed.pice("evaluate", PLAN).code == 0
    efforts = {call["role"]: call.get("effort") for call in changed.calls()}
    assert efforts == dict.fromkeys(["correctness", "security", "tests", "integration"]) | {"adversarial": "high"}


def test_an_intent_is_a_one_criterion_contract_at_tier_1(changed):
    result = changed.pice("evaluate", "--intent", "Round totals", "--run", "grep -q round cart.py")
    assert (result.code, result["tier"], result["criteria"][0]["command"]["exit_code"]) == (0, 1, 0)
    assert {call["role"] for call in changed.calls()} == {"primary"}
    assert changed.pice("evaluate", "--intent", "Round totals", "--run", "false").code == 2


def test_with_no_plan_a_general_contract_is_used(changed):
    result = changed.pice("evaluate")
    assert (result.code, result["feature_id"], result["criteria"][0]["name"]) == (0, "changes-on-main", "Correct")


def test_with_no_agent_the_commands_still_run(box):
    box.commit({"a.txt": "a\n"})
    box.write({"a.txt": "b\n", PLAN: plan_text(criterion("grep -q b a.txt"))})
    result = box.pice("evaluate", PLAN)
    assert (result.code, result["cause"], result["criteria"][0]["command"]["exit_code"]) == (1, "no-grader", 0)
    assert "npm install -g @anthropic-ai/claude-code" in result["hint"]
    partial = box.pice("evaluate", PLAN, "--checks-only")
    assert (partial.code, partial["passed"], partial["partial"]) == (0, True, True)
    assert box.pice("status", "totals")["overall_status"] == "pending"
    box.write({"a.txt": "c\n"})
    assert box.pice("evaluate", PLAN, "--checks-only").code == 2
    assert box.pice("run", "Anything")["status"] == "no-agent"


def test_checks_only_with_nothing_to_check_is_inconclusive(changed):
    assert changed.pice("evaluate", PLAN, "--checks-only")["cause"] == "nothing-checked"


def test_b7_a_second_look_is_free_and_a_failure_stays_one(changed):
    changed.script(grade=[{"score": 3}, {"score": 3}, {"score": 10}])
    assert changed.pice("evaluate", PLAN).code == 2
    again = changed.pice("evaluate", PLAN)
    assert (again.code, again["usage"]["model_calls"], again["usage"]["cached_grades"]) == (2, 0, 2)
    assert len(changed.calls()) == 2
    assert changed.pice("evaluate", PLAN, "--fresh").code == 0
    assert [(row["action"], row["who"]) for row in changed.pice("audit", "actions")["actions"]] == [("fresh", "tester")]


def test_b7_errors_are_not_cached(changed):
    changed.script(grade=[DOWN, DOWN, {}])
    assert [changed.pice("evaluate", PLAN).code for _ in range(2)] == [1, 0]


def test_b8_whatever_a_grader_is_given_regrades_when_it_changes(changed):
    def evaluate():
        result = changed.pice("evaluate", PLAN)
        return result.code, result["usage"]["model_calls"]

    changed.script(grade=[{"fail_on": "BUG"}])
    assert evaluate() == (0, 2)
    changed.write({"cart.py": "BUG\n"})
    assert evaluate() == (2, 2)
    changed.write({"cart.py": "mended\n"})
    assert evaluate() == (0, 2)
    changed.write({PLAN: plan_text(criterion(threshold=9))})
    assert evaluate() == (0, 2)
    changed.configure(
        evaluation={"primary": {"provider": "alpha", "model": "big"}, "adversarial": {"provider": "beta"}}
    )
    assert evaluate() == (0, 1)


def large_change(shop):
    lines = [f"entry_{n} = {'x' * 80!r}\n" for n in range(12_000)]
    shop.write({"table.py": "".join([*lines, "DEFECT = 1\n"])})


def test_b5_the_last_hunk_of_a_large_diff_reaches_a_grader(shop):
    large_change(shop)
    shop.script(grade=[{"fail_on": "DEFECT", "findings": "see table.py:12001"}])
    result = shop.pice("evaluate", PLAN)
    (finding,) = [finding for finding in result["findings"] if finding["source"] == "grader"]
    assert (result.code, finding["line"], finding.get("verified", True)) == (2, 12001, True)
    parts = [call["diff"] for call in shop.calls() if call["role"] == "primary" and "part" in call["contract"]]
    assert max(map(len, parts)) <= 300_000
    assert sum(part.count("\n+entry_") for part in parts) == 12_000


def test_b5_a_part_that_was_not_read_makes_it_inconclusive(shop):
    large_change(shop)
    shop.script(grade__primary=[DOWN, {}], grade__adversarial=[DOWN, {}])
    assert shop.pice("evaluate", PLAN)["overall_status"] == "inconclusive"
    again = shop.pice("evaluate", PLAN)
    assert (again.code, again["usage"]["model_calls"]) == (0, 4)  # the unread part and the whole, for each grader


def test_a_change_past_the_limit_is_refused_before_anything_runs(shop):
    shop.write({f"data{n}.csv": "0123456789\n" * 400_000 for n in range(2)} | {PLAN: plan_text(criterion("touch ran"))})
    assert shop.pice("evaluate", PLAN)["status"] == "change-too-large"
    assert not (shop.root / "ran").exists()
    assert not shop.calls()


def test_a_cache_folder_carries_grades_to_another_runner(changed):
    def evaluate(runner, cache="../grades"):
        return changed.pice("evaluate", PLAN, "--cache-dir", cache, env={"PICE_STATE_DIR": f"../{runner}"})

    assert [evaluate(runner)["usage"]["model_calls"] for runner in ("one", "two")] == [2, 0]
    assert evaluate("three", cache=".grades")["status"] == "unsafe-cache-dir"


def test_graders_only_runs_none_of_the_projects_code(changed):
    changed.configure(checks={"run": "touch ran"}, seams={"commands": {"own": ["touch", "ran"]}})
    changed.write({PLAN: plan_text(criterion("touch ran"))})
    result = changed.pice("evaluate", PLAN, "--graders-only")
    assert (result.code, result["partial"], len(changed.calls())) == (0, True, 2)
    assert not (changed.root / "ran").exists()


def test_a3_a_critical_challenge_outlives_an_unusable_answer(changed):
    critical = [{"severity": "critical", "message": "It loses money."}]
    changed.script(grade__adversarial=[answer({"name": "Totals round", "applicable": False}, challenges=critical)])
    assert changed.pice("evaluate", PLAN).code == 3


def test_at_tier_3_a_specialist_who_keeps_objecting_is_not_outvoted(changed):
    changed.write({PLAN: plan_text(tier=3)})
    changed.script(grade__security=[{"score": 2}] * 4 + [{}])
    assert (changed.pice("evaluate", PLAN).code, len(changed.calls())) == (3, 10)
