"""Limits, refused logins and other faults of the model's server, as the real agents report them."""

import time
from datetime import datetime

import pytest

from pice_core.protocol.framing import Code
from pice_providers.claude_turn import ClaudeTurn
from pice_providers.codex_turn import CodexTurn
from tests.support.agents import ANTHROPIC_KEY, OPENAI_KEY, fault, run, say, scores, write
from tests.support.sandbox import PLAN, plan_text

RIGHT = {"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"}
BRIEF_LIMIT = {"status": 429, "headers": {"retry-after": 1}}


@pytest.fixture(autouse=True)
def plan(cart):
    cart.write({PLAN: plan_text()})


def test_a_rate_limit_is_waited_out_in_sight_and_the_step_taken_again(cart, agent):
    agent.script(implement=[[BRIEF_LIMIT], [write(RIGHT), say("Done.")]], grade=[BRIEF_LIMIT, scores()])
    result = cart.plain("run", PLAN, "--yes")
    assert result.code == 0
    assert result.err.count("answered 429. Waiting until") == 2
    for kind in ("implement", "grade"):
        refused, *_, again = agent.requests(kind)
        assert again["time"] - refused["time"] > 0.9


def test_an_agent_in_mid_work_rides_out_a_brief_limit_itself(cart, agent):
    agent.script(implement=[[run("echo once >> count"), BRIEF_LIMIT, say("Done.")]])
    result = cart.plain("execute", PLAN)
    assert (result.code, cart.read("count")) == (0, "once\n")
    assert "answered 429; trying again" in cart.plain("logs", "totals").out


def test_a_usage_limit_is_waited_for_until_its_reset(cart, agent):
    reset = (int(time.time()) // 60 + 150) * 60
    limit = {"status": 429, "body": {"error": {"type": "usage_limit_reached", "resets_at": reset}}}
    if agent.name == "claude":  # only a subscription has such limits
        cart.env["CLAUDE_CODE_OAUTH_TOKEN"] = cart.env.pop("ANTHROPIC_API_KEY")
        unified = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
        limit = {"status": 429, "headers": {f"anthropic-ratelimit-unified-{k}": v for k, v in unified.items()}}
    agent.script(implement=[[limit]])
    process = cart.start("execute", PLAN, env={"TZ": "UTC-9", "COLUMNS": "400"})
    waiting = next(line for line in process.stderr if "Waiting until" in line)
    process.terminate()
    cart.finish(process)
    assert "limit" in waiting
    assert f"Waiting until {time.strftime('%H:%M', time.gmtime(reset + 9 * 3600))}" in waiting
    assert len(agent.requests()) == 1


def test_codex_names_the_day_of_a_reset_that_is_not_today():
    turn = CodexTurn(None, "")
    message = "You’ve hit your usage limit. Try again at Jan 2nd, 2099 12:05 AM."
    turn.hear({"type": "turn.failed", "error": {"message": message}})
    assert turn.failure.code == Code.RATE_LIMITED
    assert time.time() + turn.failure.retry_after == pytest.approx(datetime(2099, 1, 2, 0, 5).timestamp(), abs=30)


def test_a_refused_key_stops_at_once_and_says_which(cart, agent):
    agent.script(implement=[[{"status": 401}]])
    result = cart.pice("execute", PLAN)
    assert (result.code, result["status"]) == (1, "authentication-failed")
    assert len(agent.requests()) <= 2  # left alone, 11 and 6; a second can be out before the first is heard of
    assert {"claude": "ANTHROPIC_API_KEY", "codex": "SCRIPTED_API_KEY"}[agent.name] in result["hint"]
    assert ANTHROPIC_KEY not in result.out
    assert OPENAI_KEY not in result.out


def test_talk_of_a_limit_is_no_limit(cart, agent):
    talk = "You’ve hit your usage limit. API Error: 429 rate_limit_error; unexpected status 401 Unauthorized"
    agent.script(implement=[[write(RIGHT), run(f"echo '{talk}' >&2; false"), say(talk)]], grade=[scores(summary=talk)])
    result = cart.plain("run", PLAN, "--yes")
    assert result.code == 0
    assert "Waiting" not in result.err


def test_a_fault_in_mid_work_names_its_cause_and_counts_the_spending(cart, agent):
    agent.script(implement=[[write(RIGHT), {"status": 400, "message": "no such thing"}]])
    result = cart.pice("execute", PLAN)
    assert (result.code, result["status"]) == (1, "provider-failed")
    assert "no such thing" in result["error"]
    usage = cart.pice("status", "totals")["usage"]
    assert usage["model_calls"] == 1
    assert usage["cost_usd"] > 0 if agent.name == "claude" else usage["cost_usd"] is None


@pytest.mark.parametrize(
    "step",
    [say("Looks good to me!"), say('{"scores": [', truncate=True), say("No.", refuse=True)],
    ids=["prose", "cut", "refused"],
)
def test_an_answer_that_is_no_grade_is_asked_for_once_more_and_is_then_no_vote(cart, agent, step):
    cart.write(RIGHT)
    agent.script(grade=[step])
    result = cart.pice("evaluate", PLAN)
    assert (result.code, result["status"]) == (1, "inconclusive")
    assert result["usage"]["model_calls"] == 4, "two for each grader"
    assert "No grader gave a usable answer" in result["error"]


def test_a_spent_account_is_not_waited_for(cart, agent):
    spent = fault(429, "spend limit reached", {"x-should-retry": "false"}, code="project_spend_limit_exceeded")
    agent.script(implement=[[spent]])
    result = cart.pice("execute", PLAN)
    assert (result["status"], len(agent.requests())) == ("provider-failed", 1)
    assert "Waiting will not help" in result["hint"]


def test_codex_passes_on_the_wait_of_a_limit_in_mid_stream(cart, codex):
    limit = {"code": "rate_limit_exceeded", "message": "Rate limit reached. Please try again in 2.5s."}
    codex.script(implement=[[say("", error=limit)], [write(RIGHT), say("Done.")]])
    result = cart.plain("execute", PLAN)
    assert (result.code, result.err.count("Waiting until")) == (0, 1)
    refused, again, *_ = codex.requests()
    assert again["time"] - refused["time"] > 2.5


def test_the_log_says_when_claude_falls_back_to_an_older_model(cart, claude):
    cart.write(RIGHT)
    claude.script(grade=[fault(404, "model: no such", type="not_found_error"), scores()])
    assert cart.pice("evaluate", PLAN).code == 0
    assert "is not available" in cart.plain("logs", "totals").out


def test_the_last_words_of_a_claude_that_a_hook_stopped_are_not_read_as_an_error():
    turn = ClaudeTurn(None, "", login_renews=False)
    turn.hear({"type": "result", "is_error": False, "terminal_reason": "hook_stopped", "result": "I add a rate limit."})
    assert (turn.failure.code, turn.failure.message) == (Code.FAILED, "it stopped early (hook_stopped)")


def test_an_agent_that_is_not_logged_in_says_how_and_the_other_takes_over(cart, both):
    del cart.env["ANTHROPIC_API_KEY"]
    both.script(implement=[[write(RIGHT), say("Done.")]])
    assert cart.pice("run", PLAN, "--yes").code == 0
    assert both.requests() == both.requests(agent="codex")
    (cart.home / ".codex/config.toml").unlink()
    for provider, remedy in {"claude-code": "claude auth login", "codex": "codex login"}.items():
        cart.configure(provider={"name": provider})
        result = cart.pice("plan", "Round")
        assert (result["status"], result["error"]) == ("authentication-failed", f"{provider}: not logged in")
        assert remedy in result["hint"]


@pytest.mark.parametrize(
    ("provider", "package"), [("claude-code", "@anthropic-ai/claude-code"), ("codex", "@openai/codex")]
)
def test_a_named_agent_that_is_absent_says_how_to_get_it(cart, provider, package):
    cart.configure(provider={"name": provider})
    result = cart.pice("execute", PLAN)
    assert result["status"] == "no-agent"
    assert f"npm install -g {package}" in result["hint"]


def test_codex_on_openais_key_outlasts_a_refused_websocket(cart, codex):
    (cart.home / ".codex/config.toml").write_text(
        f'openai_base_url = "{codex.model.url}/v1"\n[analytics]\nenabled = false\n'
    )
    cart.write(RIGHT)
    assert cart.pice("evaluate", PLAN, env={"OPENAI_API_KEY": "dummy-other"}).code == 0
    assert {request["headers"]["authorization"] for request in codex.requests()} == {"Bearer dummy-other"}
    assert any(request["headers"].get("upgrade") == "websocket" for request in codex.model.other_requests)
