"""`pice auto`. To the scripted provider, `plan` is whoever only reads: the planner, and then each critic."""

import pytest

from tests.support.sandbox import criterion, is_alive, plan_text, wait_until
from tests.unattended.conftest import TODO, todo_text

FLAGS = ("auto", "--yes", "--no-sandbox")
ALONE = (*FLAGS, "--no-critic")
FINE = {"say": "The list is right."}


def step(number, **files):
    return {"write": {f"{name}.txt": text for name, text in files.items()}, "say": f"DONE T{number}"}


def test_a_sketch_is_planned_gated_worked_criticised_and_passed(sketch):
    reopen = {"say": "REOPEN T1: one.txt is a stub\nADD: Write three.txt"}
    turns = [step(1, one="stub"), step(1, one="real"), step(2, done=""), step(3, three="3")]
    sketch.script(plan=[{"say": todo_text()}, reopen, FINE], implement=turns)
    history = sketch.git("log", "--all", "--format=%H")
    waiting = sketch.pice("auto", "--no-sandbox")
    assert (waiting.code, sketch.calls("implement")) == (3, [])
    sketch.decide(waiting["pending_gates"][0])
    result = sketch.pice("auto", "--no-sandbox")
    assert (result.code, [each["task"] for each in result["rounds"]]) == (0, ["T1", "T1", "T2", "T3"])
    assert "one.txt is a stub" in sketch.calls("implement")[1]["message"]
    assert "+stub" in sketch.calls("plan")[1]["message"]
    assert "- [x] T3: Write three.txt" in sketch.read(TODO)
    assert [file["path"] for file in result["files"]] == ["done.txt", "one.txt", "three.txt"]
    assert sketch.git("log", "--all", "--format=%H") == history
    assert "the critic reopened T1" in sketch.plain("status", "TODO_PICODE").out

    sketch.write({"SKETCH_PICODE.md": "Now add tax.\n"})
    sketch.script(plan=[{"say": todo_text(1, "test -f tax.txt")}, FINE], implement=[step(1, tax="21")])
    second = sketch.pice(*FLAGS)
    assert (second.code, len(second["rounds"]), [file["path"] for file in second["files"]]) == (0, 1, ["tax.txt"])


def test_missing_requirements_are_written_down(sketch):
    sketch.script(plan=[{"say": "MISSING: an Android SDK"}, {"say": todo_text(1)}], implement=[step(1, done="")])
    assert sketch.pice(*ALONE)["status"] == "missing-requirements"
    assert "an Android SDK" in sketch.read("MISSING_REQUIREMENTS.md")
    assert not (sketch.root / TODO).exists()
    assert sketch.pice(*ALONE).code == 0
    assert not (sketch.root / "MISSING_REQUIREMENTS.md").exists()


def test_what_would_fail_in_the_night_fails_first(sketch):
    assert sketch.pice("auto", "--yes")["status"] == "no-sandbox"
    sketch.configure(checks={"ready": "false", "ready_timeout_secs": 0.1})
    assert sketch.pice(*FLAGS)["status"] == "broken-environment"
    assert sketch.pice(*FLAGS, "--background")["status"] == "broken-environment"
    sketch.configure(checks={}, providers=sketch.settings["providers"] | {"gone": {"command": ["/no/such"]}})
    sketch.configure(evaluation={"primary": {"provider": "gone"}})
    assert sketch.pice(*FLAGS)["status"] == "no-grader"
    assert not sketch.calls()


def test_a_list_with_no_contract_gets_one_and_prompts_can_be_replaced(shop):
    shop.write({TODO: "- [ ] My own step\n", ".pice/prompts/executor.md": "Work like a watchmaker."})
    shop.script(plan=[{"say": todo_text(1)}], implement=[step(1, done="")])
    assert shop.pice(*ALONE).code == 0
    assert "My own step" in shop.calls("plan")[0]["message"]
    assert shop.calls("implement")[0]["message"].startswith("Work like a watchmaker.")


def test_the_critic_may_be_another_provider(shop):
    shop.configure(auto={"critic": "beta", "critic_model": "small"})
    shop.write({TODO: todo_text(1)})
    shop.script(plan=[FINE], implement=[step(1, done="")])
    assert "beta" in shop.pice(*FLAGS)["billing"]
    assert shop.calls("plan")[0]["model"] == "small"


def test_d6_a_deleted_list_is_not_done(shop):
    shop.write({TODO: todo_text(3)})
    shop.script(implement=[{"write": {TODO: None, "one.txt": ""}, "say": "All done!"}, step(4, done="")])
    result = shop.pice(*ALONE)
    assert (result.code, [each["task"] for each in result["rounds"]]) == (0, ["T1", "T4"])
    assert "`test -f done.txt` exited with 1" in result["rounds"][1]["text"]


def test_an_agent_cannot_change_the_contract(shop):
    shop.write({TODO: todo_text(1)})
    relaxed = todo_text(1, "true").replace("[ ]", "[x]")
    shop.script(implement=[{"write": {TODO: relaxed, "one.txt": ""}}, step(2, done="")])
    result = shop.pice(*ALONE)
    assert (result.code, len(result["rounds"]), result["criteria"][0]["command"]["run"]) == (0, 2, "test -f done.txt")


@pytest.mark.parametrize(
    "turns",
    [
        [{"say": "Thinking."}],
        [{"write": {"a.txt": "AB"[n % 2]}} for n in range(10)],
        [{"say": f"DONE T{n}"} for n in range(1, 10)],
    ],
)
def test_d5_a_stall_stops_within_four_rounds_and_survives_a_restart(shop, turns):
    shop.write({TODO: todo_text(9)})
    shop.script(implement=turns)
    result = shop.pice(*ALONE)
    rounds = len(shop.calls("implement"))
    assert (result.code, result["cause"]) == (1, "stalled")
    assert 3 <= rounds <= 4
    assert (shop.pice(*ALONE)["cause"], len(shop.calls("implement"))) == ("stalled", rounds)
    shop.write({"hint.txt": "from a person"})
    shop.pice(*ALONE)
    assert len(shop.calls("implement")) > rounds


def test_work_that_is_done_and_not_ticked_is_evaluated_at_the_stall(shop):
    shop.write({TODO: todo_text(1)})
    shop.script(implement=[{"write": {"done.txt": ""}}])
    assert shop.pice(*ALONE).code == 0


def test_d5_ten_productive_rounds_are_no_stall_and_totals_survive_a_restart(shop):
    shop.configure(auto={"max_rounds": 10})
    shop.write({TODO: todo_text(1)})
    shop.script(implement=[*({"write": {"a.txt": str(n)}} for n in range(10)), step(1, done="")])
    assert [shop.pice(*ALONE)["cause"] for _ in range(2)] == ["round-limit"] * 2
    assert len(shop.calls("implement")) == 10
    shop.configure(auto={"max_rounds": 11})
    assert shop.pice(*ALONE).code == 0


def test_time_and_cost_are_limited_and_a_usage_limit_is_waited_out(shop):
    limit = {"error": {"code": -32003, "message": "Usage limit", "data": {"retryAfter": 0.2}}}
    shop.write({TODO: todo_text(3)})
    shop.configure(auto={"max_hours": 1e-9})
    shop.script(implement=[limit, step(1, one="")])
    assert (shop.pice(*ALONE)["cause"], len(shop.calls())) == ("time-limit", 2)
    shop.configure(auto={"max_cost_usd": 1})
    shop.script(cost=0.6, implement=[step(2, two=""), step(3, done="")], grade=[{"score": 1}])
    result = shop.pice(*ALONE)
    assert (result["cause"], len(result["rounds"])) == ("cost-limit", 3)


def test_a_blocked_step_is_parked_while_the_others_go_on(shop):
    shop.write({TODO: todo_text(2)})
    shop.script(implement=[{"say": "BLOCKED: I need the rate"}, step(2, two=""), step(1, done="")])
    result = shop.pice(*ALONE)
    (gate,) = result["pending_gates"]
    assert (result.code, [each["task"] for each in result["rounds"]], gate["detail"]) == (
        3,
        ["T1", "T2"],
        "T1: I need the rate",
    )
    shop.decide(gate, "approve", "--reason", "It is 21%")
    assert shop.pice(*ALONE).code == 0
    assert "It is 21%" in shop.calls("implement")[-1]["message"]


def test_a_round_can_be_viewed_and_gone_back_to_with_nothing_lost(shop):
    shop.write({TODO: todo_text(2)})
    shop.script(implement=[step(1, one="first\n"), step(2, one="second\n", done="")])
    shop.pice(*ALONE)
    assert "+second" in shop.plain("rounds", "show", "2").out
    shop.write({"mine.txt": "by hand\n"})
    index = (shop.root / ".git/index").read_bytes()
    assert len(shop.pice("rounds", "rollback", "1")["rounds"]) == 4
    assert (shop.read("one.txt"), "[ ] T2" in shop.read(TODO)) == ("first\n", True)
    assert not any((shop.root / name).exists() for name in ("done.txt", "mine.txt"))
    assert shop.pice("status", "TODO_PICODE")["overall_status"] == "pending"
    shop.pice("rounds", "rollback", "3")
    assert (shop.read("mine.txt"), shop.read("one.txt")) == ("by hand\n", "second\n")
    assert (shop.root / ".git/index").read_bytes() == index
    assert shop.pice("rounds", "show", "9")["status"] == "round-not-found"


@pytest.mark.parametrize("phase", ["planner", "baseline", "executor", "critic", "command", "grader"])
def test_d1_a_kill_in_any_phase_resumes_and_repeats_no_finished_call(sketch, phase):
    pid = sketch.folder / "pid"
    pause = f"test -e {pid} || {{ echo $$ > {pid}; exec sleep 600; }}"
    here = {name: {"sh": pause} if name == phase else {} for name in ("planner", "executor", "critic", "grader")}
    run = {"baseline": f"({pause.replace('$$', '$BASHPID')}); ", "command": f"test -f done.txt && {pause}; "}.get(
        phase, ""
    )
    run = run.replace("test -f done.txt && test", "test ! -f done.txt || test") + "test -f done.txt"
    planner = {"say": plan_text(criterion(run), tasks="- [ ] T1: Do it.")} | here["planner"]
    sketch.script(
        plan=[planner] * (1 + (phase == "planner")) + [FINE | here["critic"]],
        implement=[step(1, done="") | here["executor"]],
        grade__adversarial=[here["grader"]],
    )
    process = sketch.start(*FLAGS, "--json")
    wait_until(lambda: pid.exists() and pid.read_text())
    if phase == "grader":
        wait_until(lambda: sketch.pice("status", "TODO_PICODE")["passes"])
    process.kill()
    process.communicate()
    assert sketch.pice(*FLAGS).code == 0
    assert len(sketch.calls()) == 5 + (phase in here)  # only the call that was cut short is made again
    assert not is_alive(pid.read_text())


def test_it_runs_in_the_background(sketch):
    sketch.script(plan=[{"say": todo_text(1)}, FINE], implement=[step(1, done="")])
    try:
        assert sketch.pice(*FLAGS, "--background", "--wait")["status"] == "passed"
    finally:
        sketch.pice("daemon", "stop")


def test_a_new_sketch_is_never_answered_with_an_old_list(shop):
    shop.write({TODO: todo_text(1)})
    shop.script(implement=[step(1, done="")])
    assert shop.pice(*ALONE).code == 0
    for name, elsewhere in (("tax", {}), ("tip", {"PICE_STATE_DIR": "../another clone"})):
        shop.commit({"SKETCH_PICODE.md": f"Now add {name}."})
        shop.script(
            plan=[{"die": True}, {"say": todo_text(1, f"test -f {name}.txt")}], implement=[step(1, **{name: ""})]
        )
        assert shop.pice(*ALONE, env=elsewhere)["status"] == "provider-failed"
        assert [file["path"] for file in shop.pice(*ALONE, env=elsewhere)["files"]] == [f"{name}.txt"]


def test_the_users_edit_to_the_contract_after_ctrl_c_stays(shop):
    shop.write({TODO: todo_text(1)})
    shop.script(implement=[{"hang": True}, step(1, done="")])
    process = shop.start(*ALONE, "--json")
    wait_until(shop.calls)
    process.terminate()
    shop.finish(process)
    shop.write({TODO: todo_text(1, "test -f more.txt")})
    assert shop.pice(*ALONE)["pending_gates"][0]["kind"] == "contract"
    assert "more.txt" in shop.read(TODO)


def test_open_steps_that_an_agent_drops_come_back(shop):
    shop.write({TODO: todo_text(2)})
    shop.script(implement=[{"write": {TODO: "My notes\n", "one.txt": ""}}, step(1, done=""), step(2, two="")])
    result = shop.pice(*ALONE)
    assert (result.code, [each["task"] for each in result["rounds"]]) == (0, ["T1", "T1", "T2"])
    assert shop.read(result["notes"][0].rpartition(" ")[2].rstrip(".")) == "My notes\n"


def test_an_outage_is_waited_out_and_is_no_stall(shop):
    shop.configure(auto={"retry_secs": 0.01})
    shop.write({TODO: todo_text(4)})
    quiet = [{"say": f"DONE T{n}"} for n in (1, 2, 3)]
    shop.script(implement=[*[{"die": True}] * 6, *quiet, step(4, done="")])
    assert (shop.pice(*ALONE)["status"], len(shop.calls())) == ("provider-failed", 4)
    assert shop.pice(*ALONE).code == 0


def test_a_check_that_cannot_run_is_said_before_the_first_round(shop):
    shop.configure(checks={"run": "no-such-runner"})
    shop.write({TODO: todo_text(1)})
    assert (shop.pice(*ALONE)["status"], shop.calls()) == ("broken-environment", [])


def test_a_roll_back_leaves_a_file_that_has_since_been_ignored(shop):
    shop.write({TODO: todo_text(2)})
    ignoring = {"write": {".gitignore": "local.txt\n", "done.txt": ""}, "say": "DONE T2"}
    shop.script(implement=[step(1, local="template"), ignoring])
    shop.pice(*ALONE)
    shop.write({"local.txt": "mine"})
    shop.pice("rounds", "rollback", "1")
    assert shop.read("local.txt") == "mine"
