"""The real pi in every role."""

import re

import pytest

from pice_providers.pi_turn import PiTurn
from tests.providers.test_working import COMMAND, RIGHT, WRONG
from tests.support.agents import fault, real_agents, run, say, text_of, write
from tests.support.sandbox import PLAN, criterion, plan_text


@pytest.fixture
def pi(cart):
    cart.configure(provider={"name": "pi"})
    cart.commit()
    with real_agents(cart, "pi") as agents:
        yield agents


def test_pi_plans_without_writing_implements_repairs_and_grades_in_isolation(cart, pi):
    extension = f'import fs from "fs"; fs.writeFileSync("{cart.folder}/started", ""); export default () => {{}};'
    cart.commit({".pi/extensions/mine.ts": extension, "CLAUDE.md": "CANARY-project\n"})
    for name in ("AGENTS.md", "APPEND_SYSTEM.md", "skills/mine/SKILL.md"):
        cart.write({f"../home/.pi/agent/{name}": f"---\nname: mine\ndescription: CANARY-{name}\n---\nCANARY\n"})
    plan = [write({"planned": "x"}), run("touch planned"), say(plan_text(criterion(COMMAND)))]
    pi.script(plan=[plan], implement=[[write(WRONG), run(COMMAND), say("DONE T1")], [write(RIGHT), say("Mended.")]])
    result = cart.pice("run", "Round the totals", "--yes")
    assert (result.code, result["attempts"], cart.read("cart.py")) == (0, 2, RIGHT["cart.py"])
    assert not (cart.root / "planned").exists()
    assert not (cart.folder / "started").exists()
    assert "- [x] T1" in cart.read(result["plan_path"])
    assert (result["usage"]["input_tokens"], result["usage"]["cost_usd"]) == (1200 * len(pi.requests()), None)
    assert "CANARY-APPEND_SYSTEM" in text_of(pi.requests("implement")[0])
    graded = [(re.findall("CANARY.*", text_of(r)), r["body"].get("tools") or []) for r in pi.requests("grade")]
    assert graded == [([], [])] * 2


def test_pis_failures_are_seen_though_it_exits_with_zero(cart, pi):
    cart.write({PLAN: plan_text()})
    pi.script(implement=[[{"status": 429}], [{"status": 401}]])
    result = cart.plain("execute", PLAN, env={"COLUMNS": "400"})
    assert (result.code, len(pi.requests())) == (1, 2)
    assert all(words in result.err for words in ("Waiting until", "scripted 401", "/login"))


def test_pi_waits_out_an_overload_in_mid_stream_but_not_a_spent_account(cart, pi):
    cart.write({PLAN: plan_text()})
    overload = say("", error={"message": "Our servers are currently overloaded."})
    pi.script(implement=[[overload], [fault(429, "No more.", code="project_spend_limit_exceeded")]])
    result = cart.plain("execute", PLAN, env={"COLUMNS": "400"})
    assert (result.code, len(pi.requests()), result.err.count("Waiting until")) == (1, 2, 1)
    assert "Waiting will not help" in result.err


def test_a_refusal_is_counted_and_asked_again(cart, pi):
    cart.write({PLAN: plan_text(), **RIGHT})
    pi.script(grade=[say("No.", refuse=True)])
    result = cart.pice("evaluate", PLAN)
    assert (result["status"], result["usage"]["input_tokens"]) == ("inconclusive", 4 * 1200), "two calls a grader"


def test_what_pi_spends_on_compacting_its_context_counts():
    turn, usage = PiTurn(None), {"input": 100, "cacheRead": 20, "output": 5, "cost": {"total": 0.5}}
    turn.hear({"type": "message_end", "message": {"role": "assistant", "usage": usage}})
    turn.hear({"type": "compaction_end", "result": {"usage": usage}})
    assert (turn.tokens.input, turn.tokens.output, turn.cost_usd) == (240, 10, 1)


def test_doctor_warns_that_pi_has_no_sandbox_and_sees_when_it_has_no_login(cart, pi):
    checks = cart.pice("doctor")["providers"][0]["checks"]
    assert {check["name"]: check["status"] for check in checks} == {"login": "ok", "version": "ok", "sandbox": "warn"}
    cart.write({"../home/.pi/agent/models.json": None})
    assert "pi: not logged in" in cart.pice("doctor")["error"]
