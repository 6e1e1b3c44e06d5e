"""The real opencode over the Agent Client Protocol, and the rules for what an agent asks."""

import pytest

from pice_core.protocol.wire import SessionCreate
from pice_providers.acp_permissions import described, is_allowed
from tests.providers.test_working import COMMAND, RIGHT, TEST
from tests.support.agents import real_agents, run, say, text_of, write
from tests.support.sandbox import PLAN, criterion, plan_text


@pytest.fixture
def opencode(cart):
    cart.configure(provider={"name": "acp", "model": "scripted/other"})
    cart.commit()
    with real_agents(cart, "opencode", "claude") as agents:
        yield agents


def test_opencode_plans_without_writing_and_implements_and_another_grades(cart, opencode):
    plan = [write({"planned": "x"}), run("touch planned"), say(plan_text(criterion(COMMAND)))]
    opencode.script(plan=[plan], implement=[[write(RIGHT | {"test_cart.py": TEST}), run(COMMAND), say("DONE T1")]])
    result = cart.pice("run", "Round the totals", "--yes")
    assert (result.code, result["degraded"]) == (0, ["single vendor: every vote is from claude-code"])
    assert not (cart.root / "planned").exists()
    last = opencode.requests("implement")[-1]
    assert ("1 passed" in text_of(last), last["body"]["model"]) == (True, "other")
    assert f"▸ execute {COMMAND}" in cart.plain("logs", result["feature_id"]).out


def test_another_command_waits_at_a_gate_and_runs_once_approved(cart, opencode):
    cart.write({PLAN: plan_text()})
    opencode.script(implement=[[run("touch installed"), write(RIGHT), say("Done.")]])
    waiting = cart.pice("run", PLAN, "--yes")
    (gate,) = waiting["pending_gates"]
    assert (waiting.code, gate["kind"], (cart.root / "installed").exists()) == (3, "blocked", False)
    assert 'permission to execute "touch installed"' in gate["detail"]
    cart.decide(gate)
    assert cart.pice("run", PLAN, "--yes").code == 0
    assert (cart.root / "installed").exists()


def test_an_agent_that_is_not_logged_in_says_so(cart):
    refusal = '{"jsonrpc": "2.0", "id": "initialize", "error": {"code": -32000, "message": "Authentication required"}}'
    cart.program("other", f"read line; echo '{refusal}'; cat >/dev/null")
    cart.configure(provider={"name": "other"}, providers={"other": {"use": "acp", "agent": ["other"]}})
    result = cart.pice("plan", "Round")
    assert (result["status"], result["hint"]) == ("authentication-failed", "Log in to other.")


def edit(*paths):
    return {"kind": "edit", "locations": [{"path": path} for path in paths]}


def execute(command):
    return {"kind": "execute", "title": "pytest", "rawInput": {"command": command}}


@pytest.mark.parametrize(
    ("call", "allowed"),
    [
        (edit("src/new.py"), True),
        (edit("a.py", "../b.py"), False),
        (edit("out/through-a-link"), False),
        (edit(".git/hooks/pre-commit"), False),
        (edit("opencode.json"), False),
        (edit(), False),
        (execute("pytest"), True),
        (execute("pytest; rm -r data"), False),
        (execute("make " + "x" * 3000), True),
        (execute("make " + "x" * 3000 + "; rm -r data"), False),
        ({"kind": "read", "locations": [{"path": ".env"}]}, False),
    ],
)
def test_only_edits_inside_and_approved_commands_need_no_person(cart, call, allowed):
    (cart.root / "out").symlink_to(cart.home)
    granted = [f"it asks for permission to {described(execute('make ' + 'x' * 3000))}"]
    session = {"working_directory": str(cart.root), "commands": ["pytest"], "granted": granted}
    assert is_allowed(call, SessionCreate(**session)) is allowed
    assert not is_allowed(call, SessionCreate(**session, read_only=True))
