"""The real opencode over the Agent Client Protocol, and the rules for what an agent asks."""

import json

import pytest

from pice_core.protocol.wire import SessionCreate
from pice_providers.acp_permissions import described, is_allowed
from tests.providers.test_working import COMMAND, RIGHT, TEST
from tests.support.agents import real_agents, run, say, text_of, write
from tests.support.sandbox import PLAN, criterion, plan_text

CACHED = {"cachedReadTokens": 20, "thoughtTokens": 5, "totalTokens": 135}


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


def stand_in(box, *replies, **table):
    """An agent that answers each request with the next list of frames."""
    frames = ([json.dumps({"jsonrpc": "2.0", **frame}) for frame in reply] for reply in replies)
    lines = ["read line; " + "; ".join(f"echo '{frame}'" for frame in reply) for reply in frames]
    box.program("other", "\n".join([*lines, "cat >/dev/null"]))
    box.configure(provider={"name": "other"}, providers={"other": {"use": "acp", "agent": ["other"], **table}})


def test_an_agent_that_is_not_logged_in_says_so(cart):
    stand_in(cart, [{"id": "initialize", "error": {"code": -32000, "message": "Authentication required"}}])
    result = cart.pice("plan", "Round")
    assert (result["status"], result["hint"]) == ("authentication-failed", "Log in to other.")


def test_an_agent_of_another_protocol_version_is_refused(cart):
    stand_in(cart, [{"id": "initialize", "result": {"protocolVersion": 2}}])
    assert "speaks version 2" in cart.pice("plan", "Round")["error"]


@pytest.mark.parametrize(
    ("update", "ending"),
    [
        ({"cumulativeUsage": {"inputTokens": 120, "outputTokens": 15} | CACHED}, {}),
        ({}, {"usage": {"inputTokens": 120, "outputTokens": 15} | CACHED}),
        ({}, {"usage": {"inputTokens": 100, "outputTokens": 10} | CACHED}),
    ],
    ids=["running total", "as specified", "as opencode counts"],
)
def test_cached_and_thought_tokens_count_once(cart, update, ending):
    used = {"method": "session/update", "params": {"update": {"sessionUpdate": "usage_update", **update}}}
    stand_in(
        cart,
        [{"id": "initialize", "result": {"protocolVersion": 1}}],
        [{"id": "session/new", "result": {"sessionId": "s", "configOptions": None}}],
        [{"id": "session/set_config_option", "result": {}}],
        [used, {"id": "session/prompt", "result": {"stopReason": "end_turn", **ending}}],
        model="m",
    )
    cart.write({PLAN: plan_text()})
    cart.pice("execute", PLAN)
    usage = cart.pice("status", "totals")["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (120, 15)


def test_doctor_knows_the_tested_opencode_and_no_other_agent(cart, opencode):
    def version_status():
        checks = cart.pice("doctor")["providers"][0]["checks"]
        return next(check["status"] for check in checks if check["name"] == "version")

    assert version_status() == "ok"
    cart.program("opencode", "echo 9.9.9")
    assert version_status() == "warn"
    stand_in(cart)
    assert version_status() == "warn"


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
        (edit() | {"content": [{"type": "diff", "path": "a.py"}]}, True),
        (edit("a.py") | {"content": [{"type": "diff", "path": "../b.py"}]}, False),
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
