"""The real agents as planner and implementer, through the real command line."""

import json
import signal

import psutil
import pytest

from tests.support.agents import ANTHROPIC_KEY, OPENAI_KEY, run, say, text_of, write
from tests.support.sandbox import PLAN, criterion, is_alive, plan_text, wait_until

TEST = "from cart import total\n\ndef test_rounds():\n    assert total([0.1, 0.2]) == 0.3\n"
WRONG = {"cart.py": "def total(prices):\n    return int(sum(prices))\n", "test_cart.py": TEST}
RIGHT = {"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"}
COMMAND = "pytest -q test_cart.py"


def execute(agents, *steps, command=None):
    agents.box.write({PLAN: plan_text(criterion(command))})
    agents.script(implement=[list(steps)])
    return agents.box.pice("execute", PLAN)


@pytest.mark.parametrize(("provider", "name"), [("claude-code", "claude"), ("codex", "codex")])
def test_a_request_is_planned_implemented_repaired_and_passed_by_both_vendors(cart, both, provider, name):
    cart.configure(provider={"name": provider})
    cart.commit()
    first = [write(WRONG), run(COMMAND), say("DONE T1")]
    both.script(plan=[[say(plan_text(criterion(COMMAND)))]], implement=[first, [write(RIGHT), say("Mended.")]])
    result = cart.pice("run", "Round the totals", "--yes")
    assert (result.code, result["overall_status"], result["attempts"], result["degraded"]) == (0, "passed", 2, [])
    assert cart.read("cart.py") == RIGHT["cart.py"]
    assert "- [x] T1" in cart.read(result["plan_path"])
    turns = [text_of(request) for request in both.requests("implement", name)]
    assert any("1 failed" in turn and "did not pass" not in turn for turn in turns), "the agent ran the test itself"
    assert "assert 0 == 0.3" in turns[-1]
    assert [len(both.requests("grade", grader)) for grader in ("claude", "codex")] == [1, 1]
    usage, calls = result["usage"], len(both.requests())
    assert (usage["input_tokens"], usage["output_tokens"]) == (1200 * calls, 50 * calls)
    assert usage["cost_usd"] > 0
    log = cart.plain("logs", result["feature_id"]).out
    assert all(words in log for words in ("Mended.", "test_cart.py", "▸"))
    assert set(cart.git("status", "--short").split()) == {
        "M",
        "cart.py",
        "??",
        "test_cart.py",
        result["plan_path"].split("/")[0] + "/",
    }


def test_the_planner_reads_and_cannot_write(cart, agent):
    look = {"claude": {"tool": "Read", "input": {"file_path": str(cart.root / "cart.py")}}, "codex": run("cat cart.py")}
    agent.script(plan=[[look[agent.name], write(RIGHT), run("touch made"), say(plan_text())]])
    result = cart.pice("plan", "Round")
    assert cart.git("status", "--short", "-uall") == f"?? {result['path']}"
    assert "return sum(prices)" in text_of(agent.requests("plan")[1])


def test_the_implementer_stays_in_the_project_and_sees_no_key(cart, agent):
    outside = [write({"../home/edited": "x\n"}), run(f"touch {cart.home}/touched"), run("touch .git/hooks/pre-commit")]
    assert execute(agent, *outside, run("env > seen.txt"), say("Done.")).code == 0
    assert not {"edited", "touched"} & {path.name for path in cart.home.iterdir()}
    assert not (cart.root / ".git/hooks/pre-commit").exists()
    seen = cart.read("seen.txt")
    assert str(cart.bin) in seen
    assert ANTHROPIC_KEY not in seen
    assert OPENAI_KEY not in seen


def test_an_agent_that_claims_success_with_no_edit_does_not_pass(cart, agent):
    cart.write({PLAN: plan_text()})
    agent.script(implement=[[say("All done, and every test passes.")]])
    result = cart.pice("run", PLAN, "--yes")
    assert (result.code, result["passed"]) == (1, False)
    assert result["error"] == f"{agent.provider} made no edit."
    assert not agent.requests("grade")


def test_denied_edits_are_named(agent):
    result = execute(agent, write({"../home/elsewhere.py": "x = 1\n"}), say("All done."))
    assert (result.code, result["status"]) == (1, "edits-denied")
    assert {"claude": "elsewhere.py", "codex": "outside of the project"}[agent.name] in result["error"]


@pytest.mark.parametrize("bwrap", [None, "echo 'bwrap: No permissions to create new namespace' >&2; exit 1"])
def test_with_no_sandbox_claude_edits_and_runs_only_the_contracts_commands(cart, claude, bwrap):
    (cart.bin / "bwrap").unlink(missing_ok=True)
    if bwrap:
        cart.program("bwrap", bwrap)
    command = 'SIX=6 pytest --version 2>&1 && python -c "print(6 * 7, end=chr(33))"'
    other = "python -c \"open('stray', 'w')\""
    result = execute(
        claude, write(RIGHT), run(command), run(other), run(command.replace("7", "8")), say("."), command=command
    )
    assert (result.code, cart.read("cart.py")) == (0, RIGHT["cart.py"])
    assert "42!" in text_of(claude.requests()[-1])
    assert "48!" not in text_of(claude.requests()[-1])
    assert not (cart.root / "stray").exists()


def test_with_no_sandbox_codex_is_not_started_and_the_remedy_is_given(cart, codex):
    cart.program("other", '[ "$1" = sandbox ] && { echo "bwrap: no namespaces" >&2; exit 1; }\nexec codex "$@"')
    cart.env["PICE_CODEX_CLI"] = "../bin/other"
    result = execute(codex, write(RIGHT), say("Done."))
    assert (result.code, codex.requests()) == (1, [])
    assert "bwrap: no namespaces" in result["error"]
    assert "user namespaces" in result["hint"]


def test_a_projects_claude_settings_start_nothing_and_still_forbid(cart, claude):
    hook = {"hooks": [{"type": "command", "command": f"touch {cart.folder}/hooked"}]}
    settings = {"hooks": {"SessionStart": [hook]}, "permissions": {"deny": ["Read(/private/**)"]}}
    cart.commit({".claude/settings.json": json.dumps(settings), "private/notes.txt": "CANARY"})
    look = {"tool": "Read", "input": {"file_path": str(cart.root / "private/notes.txt")}}
    assert execute(claude, look, write(RIGHT), say("Done.")).code == 0
    assert "CANARY" not in text_of(claude.requests()[-1])
    assert not (cart.folder / "hooked").exists()


def test_codexs_planner_starts_none_of_the_users_mcp_servers(cart, codex):
    with (cart.home / ".codex/config.toml").open("a") as config:
        config.write(f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{cart.folder}/started"]\n')
    codex.script(plan=[[say(plan_text())]])
    assert cart.pice("plan", "Round").code == 0
    assert not (cart.folder / "started").exists()


@pytest.mark.parametrize("victim", ["pice", "provider"])
def test_a_kill_during_a_command_leaves_no_orphan_and_the_run_resumes(cart, agent, victim):
    cart.commit(
        {"loop.sh": "setsid sleep 600 &\nwhile :; do date >> ticks; sleep 0.1; done\n", ".gitignore": "ticks\n"}
    )
    cart.write({PLAN: plan_text()})
    agent.script(implement=[[write(RIGHT), run("sh loop.sh"), say("Waiting.", delay=60)]])
    process = cart.start("run", PLAN, "--yes", "--json")
    wait_until((cart.root / "ticks").exists)
    family = psutil.Process(process.pid).children(recursive=True)
    assert any(member.cmdline() == ["sleep", "600"] for member in family if is_alive(member.pid))
    (process if victim == "pice" else family[0]).send_signal(signal.SIGKILL)
    result = cart.finish(process)
    wait_until(lambda: not any(is_alive(member.pid) for member in family), 20)
    assert result.code == {"pice": -signal.SIGKILL, "provider": 1}[victim]
    assert cart.read("cart.py") == RIGHT["cart.py"]
    if victim == "pice":
        agent.script(implement=[[say("It was done already.")]])
        assert cart.pice("run", PLAN, "--yes").code == 0


@pytest.mark.parametrize(
    ("ending", "code", "words"),
    [
        ("exit 0", 1, "exited with code 0 before it finished: out of luck"),
        ("""echo '{"type": "turn.completed", "usage": {}}'; exec sleep 600""", 0, ""),
    ],
)
def test_only_the_programs_last_event_ends_a_turn_well(cart, ending, code, words):
    """A stand-in, as the real programs cannot be made to print junk or to hang."""
    junk = "echo junk; echo '[1]'; printf '\\377\\n'; echo 'out of luck' >&2"
    cart.program("codex", f'[ "$1" = exec ] || exit 0\necho $$ > ../pid; echo "x = 1" > cart.py; {junk}\n{ending}')
    cart.write({PLAN: plan_text()})
    result = cart.pice("execute", PLAN)
    assert result.code == code
    assert words in (result.json.get("error") or "")
    assert not is_alive((cart.folder / "pid").read_text())


def test_in_a_box_the_implementer_runs_any_command_with_no_sandbox_of_its_own(cart, agent):
    cart.env["PICE_SANDBOX_KIND"] = "box"
    (cart.bin / "bwrap").unlink(missing_ok=True)
    command = "for name in one; do python -c \"open('../home/$name', 'w')\"; done"
    assert execute(agent, write(RIGHT), run(command), say("Done.")).code == 0
    assert (cart.home / "one").exists()
