"""The contract's commands and the project's checks."""

import pytest

from pice_core.evaluation.commands.test_ids import failed_tests
from tests.support.sandbox import PLAN, criterion, is_alive, plan_text


def evaluate(box, *criteria, flags=()):
    box.write({PLAN: plan_text(*criteria)})
    return box.pice("evaluate", PLAN, *flags)


def test_a1_a_failing_command_fails_it_with_no_model_call(changed):
    changed.script(grade=[{"score": 10}])
    result = evaluate(changed, criterion("echo totals are off; exit 3"))
    assert (result.code, result["overall_status"], changed.calls()) == (2, "failed", [])
    assert result["criteria"][0]["command"]["output"] == "totals are off\n"
    assert "totals are off" in changed.plain("evaluate", PLAN).out
    graded = changed.pice("evaluate", PLAN, "--all")
    assert (graded.code, graded["criteria"][0]["score"], graded["criteria"][0]["passed"]) == (2, 10, False)


def test_a_passing_command_does_not_excuse_grading(changed):
    changed.script(grade=[{"score": 2}])
    assert evaluate(changed, criterion("true")).code == 2


def test_a11_only_a_validation_that_is_all_runner_calls_is_run(changed):
    for program in ("pkill", "cargo", "npm", "make", "pytest", "ruff"):
        changed.program(program, f'echo "{program} $*" >> {changed.folder}/ran')
    texts = ["make sure it works", "pkill app", "cargo test shows >= 2", "npm publish"]
    texts.append("pytest -q tests/a.py && ruff check .")
    assert evaluate(changed, *(criterion(name=text, validation=text) for text in texts)).code == 0
    assert (changed.folder / "ran").read_text() == "pytest -q tests/a.py\nruff check .\n"


@pytest.mark.parametrize(
    ("run", "checks", "cause"),
    [
        ("no-such-runner --all", {}, "no-such-runner is not installed"),
        ("python -S -m pytest", {}, "pytest is not installed"),
        ("true", {"ready": "echo no database; false", "ready_timeout_secs": 0.3}, "no database"),
        ("true", {"setup": "exit 4"}, "`setup` command `exit 4` failed"),
    ],
)
def test_a12_a_broken_environment_is_inconclusive_and_not_repaired(shop, run, checks, cause):
    shop.configure(checks=checks)
    shop.write({PLAN: plan_text(criterion(run))})
    shop.script(implement=[{"write": {"cart.py": "new\n"}}])
    result = shop.pice("run", PLAN, "--yes")
    assert (result.code, result["cause"], len(shop.calls())) == (1, "broken-environment", 1)
    assert cause in result["error"]
    assert result["hint"]


def test_a_script_that_the_change_should_have_added_is_its_failure(changed):
    assert evaluate(changed, criterion("./scripts/check.sh")).code == 2


def test_a12_a_command_that_hangs_is_ended_with_its_children(changed):
    changed.configure(checks={"timeout_secs": 1})
    pids = changed.folder / "pids"
    run = f"trap '' TERM; setsid sleep 600 & echo $! >> {pids}; env -i sleep 600 & echo $! >> {pids}; sleep 600"
    result = evaluate(changed, criterion(run))
    assert (result.code, result.rules) == (2, ["command_timed_out"])
    assert [is_alive(pid) for pid in pids.read_text().split()] == [False, False]


def test_a_service_lives_from_setup_to_teardown(changed):
    state = changed.folder
    checks = {
        "setup": f"(sleep 0.3; touch {state}/up; exec sleep 600) & echo $! > {state}/pid",
        "ready": f"test -f {state}/up",
        "run": [f'kill -0 $(cat {state}/pid) && test "$PORT" = 5432 && test -f inner.txt'],
        "teardown": f"touch {state}/down",
        "env": {"PORT": 5432},
        "cwd": "service",
    }
    changed.configure(checks=checks)
    changed.write({"service/inner.txt": ""})
    assert evaluate(changed).code == 0
    assert (state / "down").exists()
    assert not is_alive((state / "pid").read_text())


def test_a_command_runs_once_with_no_stdin_and_no_model_keys(changed):
    run = f"cat; env >> {changed.folder}/env"
    changed.configure(checks={"run": run})
    changed.env |= {"ANTHROPIC_API_KEY": "dummy", "OPENAI_API_KEY": "dummy", "DATABASE_URL": "sqlite://"}
    assert evaluate(changed, criterion(run), criterion(run, name="Other")).code == 0
    seen = (changed.folder / "env").read_text()
    assert seen.count("DATABASE_URL") == 1
    assert "dummy" not in seen


def test_d4_a_flood_of_output_is_bounded_and_harmless(changed):
    result = evaluate(changed, criterion(r"printf '\033[2Jstart\377\n'; yes | head -c 30000000; echo the end; false"))
    output = result["criteria"][0]["command"]["output"]
    assert output.startswith("start\ufffd\n")
    assert output.endswith("the end\n")
    assert len(output) < 11_000


def test_a17_a_command_that_rewrites_source_is_followed_by_another_round(changed):
    record = f"cat cart.py > {changed.folder}/tested"
    result = evaluate(changed, criterion(record), criterion("sed -i s/round/ROUND/ cart.py", name="Tidy"))
    assert (result.code, result["stale"]) == (0, False)
    assert "cart.py changed while `sed -i s/round/ROUND/ cart.py` ran" in result["notes"][0]
    assert "ROUND" in (changed.folder / "tested").read_text()
    assert "ROUND" in changed.calls()[0]["diff"]


def test_a17_a_tree_that_never_settles_is_not_passed(changed):
    assert evaluate(changed, criterion("echo '#' >> cart.py"))["cause"] == "tree-unsettled"


def test_a17_what_commands_leave_behind_is_not_part_of_the_change(changed):
    run = "date +%N > .coverage; mkdir -p coverage; date +%N > coverage/index.html; date +%N > report.txt"
    first = evaluate(changed, criterion(f"{run}; echo >> {changed.folder}/rounds"))
    second = changed.pice("evaluate", PLAN)
    assert (first.code, first["stale"], [file["path"] for file in first["files"]]) == (0, False, ["cart.py"])
    assert (second["tree"], second["usage"]["model_calls"]) == (first["tree"], 0)
    assert (changed.folder / "rounds").read_text() == "\n\n"
    assert {"path": "report.txt", "reason": "made by a command"} in first["not_graded"]


def test_source_that_appears_while_a_command_runs_is_graded(changed):
    evaluate(changed, criterion("echo SAVED > helper.py"))
    assert "+SAVED" in changed.calls()[0]["diff"]


def test_a_by_product_that_someone_edits_is_graded(changed):
    evaluate(changed, criterion("test -f made.json || echo {} > made.json"))
    changed.write({"made.json": '{"EDITED": 1}\n'})
    changed.pice("evaluate", PLAN)
    assert "EDITED" in changed.calls()[-1]["diff"]


def with_an_old_failure(shop, edit):
    tests = "import cart\n\ndef test_old():\n    assert False\n\ndef test_total():\n    assert cart.total([1]) == 1\n"
    shop.configure(checks={"run": "pytest -q"})
    shop.commit({"test_cart.py": tests, ".pice/workflow.yaml": "phases: {execute: {retry: {max_attempts: 2}}}"})
    shop.script(implement=[{"write": {"cart.py": edit}}])
    return shop.pice("run", PLAN, "--yes")


def test_b10_a_check_that_was_already_failing_goes_to_a_gate(shop):
    result = with_an_old_failure(shop, "total = sum\n")
    assert (result.code, result.rules, len(shop.calls("implement"))) == (3, ["failing_before"], 1)
    assert "failing before the agent started" in result["pending_gates"][0]["trigger_expression"]
    assert result["commands"][0]["before"] == 1


@pytest.mark.parametrize("edit", ["total = str\n", "def broken(\n"])
def test_b10_a_new_failure_inside_it_fails_the_change(shop, edit):
    result = with_an_old_failure(shop, edit)
    assert (result.code, len(shop.calls("implement"))) == (2, 2)
    assert "Newly failing: test_cart.py" in result["findings"][0]["message"]


@pytest.mark.parametrize(
    ("line", "test"),
    [
        ("FAILED tests/a.py::test_x[a b] - assert 1 == 2", "tests/a.py::test_x[a b]"),
        ("FAIL: test_x (a.Case.test_x)\nFAILED (failures=1)", "test_x (a.Case.test_x)"),
        ("    --- FAIL: TestTotal/empty (0.00s)", "TestTotal/empty"),
        ("test cart::rounds ... FAILED", "cart::rounds"),
        ("  ● cart › rounds", "cart › rounds"),
        (" FAIL  a.test.ts > cart > rounds", "a.test.ts > cart > rounds"),
        ("not ok 3 - rounds", "rounds"),
        ("✖ rounds (1.25ms)", "rounds"),
        ("rspec ./spec/a_spec.rb:4 # Cart rounds", "Cart rounds"),
        ("1) Tests\\CartTest::testRounds", "Tests\\CartTest::testRounds"),
        ("[ERROR] shop.CartTest.rounds -- Time elapsed: 0.01 s <<< FAILURE!", "shop.CartTest.rounds"),
    ],
)
def test_failed_tests_are_told_by_id(line, test):
    assert failed_tests(f"noise\n{line}\n1 failed\n") == [test]


def test_the_plan_gate_shows_the_scripts_behind_a_command(shop):
    scripts = '{"scripts": {"pretest": "dropdb dev", "test": "make check"}}'
    shop.write({"package.json": scripts, "Makefile": "check:\n\tjest --ci\n", PLAN: plan_text(criterion("npm test"))})
    shown = shop.plain("run", PLAN).out
    for text in ("npm test", "package.json pretest: dropdb dev", "Makefile check: jest --ci"):
        assert text in shown


@pytest.mark.parametrize(
    ("run", "code"),
    [
        ("false 2>&1 | tail -5", 2),
        ("false\ntrue", 2),
        ("(echo denied; false) | grep -q denied", 0),
        ("false || true", 0),
    ],
)
def test_a_pipe_or_a_later_line_hides_no_failure(changed, run, code):
    assert evaluate(changed, criterion(run)).code == code


def test_b10_accepting_an_old_failure_holds_only_for_that_change(shop):
    shop.configure(checks={"run": "! grep BAD *.py"})
    shop.commit({"old.py": "BAD\n"})
    shop.script(implement=[{"write": {"cart.py": "fine\n"}}])
    shop.decide(shop.pice("run", PLAN, "--yes")["pending_gates"][0])
    assert shop.pice("evaluate", PLAN).code == 0
    shop.write({"cart.py": "BAD\n"})
    assert shop.pice("evaluate", PLAN).code == 3


def test_b9_config_that_appears_while_a_command_runs_is_graded(changed):
    evaluate(changed, criterion("echo SAVED > deploy.yaml; date +%N > report.md"))
    assert ("+SAVED" in changed.calls()[0]["diff"], "report.md" in changed.calls()[0]["diff"]) == (True, False)
