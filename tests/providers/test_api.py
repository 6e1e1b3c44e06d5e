"""The `anthropic` and `openai` graders, against a scripted server that speaks both APIs."""

import json
import os
import socket
import time
from email.utils import formatdate

import pytest

from pice_core.protocol import grading, wire
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.tables import Table
from pice_providers import api_client
from pice_providers.anthropic import Anthropic
from pice_providers.openai import OpenAI
from pice_providers.pricing import Prices, Tokens
from tests.support.agents import fault, real_agents, say, scores
from tests.support.sandbox import PLAN, plan_text

KEY = "dummy-vendor-key"
REQUEST = {"contract": {"criteria": [{"name": "Rounds"}]}, "diff": "+x = 1\n", "claude_md": ""}
GOOD = json.dumps({"scores": [{"name": "Rounds", "score": 10}]})
each_vendor = pytest.mark.parametrize("vendor", [Anthropic, OpenAI])


@pytest.fixture
def server(cart, monkeypatch):
    """The scripted model, which both vendors' variables name, in this process and in the sandbox."""
    with real_agents(cart) as agents:
        url = agents.model.url
        cart.env |= {"ANTHROPIC_BASE_URL": url, "OPENAI_BASE_URL": f"{url}/v1"}
        monkeypatch.setattr(os, "environ", cart.env | {"ANTHROPIC_API_KEY": KEY, "OPENAI_API_KEY": KEY})
        monkeypatch.setattr(api_client, "_RETRY_SECS", (0, 0))
        yield agents


async def grade(vendor, table=None, **request):
    backend = vendor(table or {})
    await backend.start()
    return await backend.grade(wire.EvaluateCreate(**REQUEST | request))


def completion(finish_reason="stop", content=None, refusal=None, **more):
    choice = {"message": {"content": content, "refusal": refusal}, "finish_reason": finish_reason}
    return {"body": {"choices": [choice], "usage": {"prompt_tokens": 500, "completion_tokens": 9}, **more}}


def message(stop_reason, **more):
    usage = {"input_tokens": 5, "output_tokens": 9}
    return {"body": {"content": [{"text": GOOD}], "stop_reason": stop_reason, "usage": usage, **more}}


def evaluate(box, **env):
    box.write({PLAN: plan_text(), "cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"})
    return box.pice("evaluate", PLAN, env=env)


def test_with_no_agent_installed_the_vendors_keys_grade(cart, server):
    cart.configure(providers={"codex": {"max_output_tokens": 900}})  # a table is not an installation
    cart.commit()
    result = evaluate(cart, ANTHROPIC_API_KEY=KEY, OPENAI_API_KEY=KEY)
    assert (result.code, result["degraded"], result["usage"]["input_tokens"]) == (0, [], 2400)
    assert result["usage"]["cost_usd"] > 0
    first, second = sorted(server.requests(), key=lambda request: request["path"], reverse=True)
    assert (first["path"], first["headers"]["x-api-key"]) == ("/v1/messages", KEY)
    assert first["body"]["output_config"]["format"] == {"type": "json_schema", "schema": grading.SCHEMA}
    assert (second["path"], second["headers"]["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert second["body"]["response_format"]["json_schema"]["schema"] == grading.SCHEMA
    assert "max_completion_tokens" in second["body"]


def test_a_grader_named_as_an_absent_agent_uses_its_vendors_key_and_no_other(cart, server):
    cart.configure(
        evaluation={"primary": {"provider": "claude-code", "model": "sonnet"}, "adversarial": {"enabled": False}}
    )
    cart.commit()
    assert (evaluate(cart, OPENAI_API_KEY=KEY).code, server.requests()) == (1, [])
    assert evaluate(cart, ANTHROPIC_API_KEY=KEY).code == 0
    assert {request["body"]["model"] for request in server.requests()} == {"claude-sonnet-5-6"}


def test_a_local_server_grades_with_no_key_and_is_not_sent_openais(cart, server):
    local = {"use": "openai", "base_url": f"{server.model.url}/v1/", "model": "qwen"}
    cart.configure(providers={"local": local}, evaluation={"primary": {"provider": "local"}})
    cart.commit()
    result = evaluate(cart, OPENAI_API_KEY=KEY, ANTHROPIC_API_KEY=KEY)
    assert (result.code, result["usage"]["cost_usd"]) == (0, None)
    assert [(r["path"], r["body"]["model"], r["body"]["max_tokens"]) for r in server.requests()] == 2 * [
        ("/v1/chat/completions", "qwen", 8000)
    ]
    assert KEY not in json.dumps(server.requests())
    listed = server.requests()[0]["body"]["response_format"]["json_schema"]["schema"]["properties"]["scores"]
    assert (listed["maxItems"], listed["items"]["properties"]["name"]) == (1, {"enum": ["Totals round"]})


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"base_ur": "http://localhost:1"}, "providers.local.base_ur: unknown key. Did you mean `base_url`?"),
        ({"base_url": "localhost:1"}, "must start with http://"),
        ({"input_usd_per_mtok": 1}, "needs both"),
        ({"api_key_env": "sk-the-key-itself"}, "the name of a variable"),
    ],
)
def test_a_wrong_table_is_refused_with_its_line(cart, server, table, words):
    cart.configure(providers={"local": {"use": "openai", **table}}, evaluation={"primary": {"provider": "local"}})
    result = evaluate(cart, OPENAI_API_KEY=KEY)
    assert (result.code, result["status"], server.requests()) == (1, "invalid-config", [])
    assert words in result["error"]
    assert result["errors"][0]["line"]


async def test_a_key_goes_to_another_server_when_the_table_names_it(server):
    await grade(OpenAI, {"base_url": f"{server.model.url}/v1", "api_key_env": "OPENAI_API_KEY"})
    assert server.requests()[0]["headers"]["authorization"] == f"Bearer {KEY}"
    with pytest.raises(RpcError, match="OTHER_KEY is not set"):
        await grade(OpenAI, {"base_url": server.model.url, "api_key_env": "OTHER_KEY"})


@each_vendor
@pytest.mark.parametrize(
    ("step", "code", "wait", "calls"),
    [
        ({"status": 401, "message": f"Incorrect key: {KEY}"}, Code.AUTHENTICATION, None, 1),
        ({"status": 404}, Code.MODEL_UNAVAILABLE, None, 1),
        ({"status": 400, "message": "prompt is too long"}, Code.FAILED, None, 1),
        ({"status": 429, "headers": {"retry-after": 120}}, Code.RATE_LIMITED, 120, 1),
        ({"status": 429, "headers": {"retry-after": 1, "retry-after-ms": 250}}, Code.RATE_LIMITED, 0.25, 1),
        ({"status": 429, "headers": {"retry-after": "soon"}}, Code.RATE_LIMITED, None, 1),
        ({"status": 429, "error_type": "insufficient_quota"}, Code.FAILED, None, 1),
        (fault(429, "Spent.", type="rate_limit_error", code="project_spend_limit_exceeded"), Code.FAILED, None, 1),
        (fault(429, "Paused.", details={"error_code": "enforced_spend_limit_reached"}), Code.FAILED, None, 1),
        (fault(429, "Request too large for gpt on tokens per min", code="rate_limit_exceeded"), Code.FAILED, None, 1),
        (fault(429, "Over the rate limit: lower max_tokens, or wait."), Code.RATE_LIMITED, None, 1),
        (fault(429, "Rate limit reached. Please try again in 11.5s."), Code.RATE_LIMITED, 11.5, 1),
        (fault(429, "No.", {"x-should-retry": "false"}), Code.FAILED, None, 1),
        (fault(500, "No.", {"x-should-retry": "false"}), Code.FAILED, None, 1),
        (fault(503, "Busy.", {"retry-after": 20}, code="server_is_overloaded"), Code.RATE_LIMITED, 20, 1),
        ({"status": 520}, Code.FAILED, None, 3),
        ({"status": 529}, Code.RATE_LIMITED, None, 1),
        ({"status": 500}, Code.FAILED, None, 3),
        ({"status": 307, "headers": {"location": "/elsewhere/messages"}}, Code.FAILED, None, 1),
        ({"text": "{", "cut": True}, Code.FAILED, None, 3),
        ({"body": {"choices": [], "hello": 1}}, Code.FAILED, None, 1),
    ],
)
async def test_each_fault_has_its_code(server, vendor, step, code, wait, calls):
    server.script(grade=[step])
    with pytest.raises(RpcError) as raised:
        await grade(vendor)
    assert (raised.value.code, raised.value.retry_after, len(server.requests())) == (code, wait, calls)
    assert KEY not in raised.value.message


async def test_a_key_is_hidden_before_a_long_complaint_is_cut(server):
    server.script(grade=[fault(400, "x" * 565 + KEY)])
    with pytest.raises(RpcError) as raised:
        await grade(OpenAI)
    assert raised.value.message.endswith("x[key]")


async def test_openais_key_bills_the_organization_and_project_that_the_user_set(server):
    os.environ.update(OPENAI_ORG_ID="org-1", OPENAI_PROJECT_ID="proj-1", OTHER_KEY="other")
    await grade(OpenAI)
    await grade(OpenAI, {"base_url": f"{server.model.url}/v1", "api_key_env": "OTHER_KEY"})
    sent = [(r["headers"].get("openai-organization"), r["headers"].get("openai-project")) for r in server.requests()]
    assert sent == [("org-1", "proj-1"), (None, None)]


async def test_a_silent_connection_is_kept_alive(server):
    response = await api_client.ApiClient(server.model.url, {}, None, "").call("/models")
    opened = response.extensions["network_stream"].get_extra_info("socket")
    assert opened.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
    assert opened.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL) == 60


async def test_a_wait_may_be_given_as_a_date(server):
    server.script(grade=[{"status": 429, "headers": {"retry-after": formatdate(time.time() + 3600, usegmt=True)}}])
    with pytest.raises(RpcError) as raised:
        await grade(OpenAI)
    assert raised.value.retry_after == pytest.approx(3600, abs=60)


@each_vendor
async def test_a_passing_fault_and_an_unknown_effort_are_got_over(server, vendor):
    server.script(grade=[{"status": 502}, {"status": 400, "message": "This model has no effort"}, scores(7)])
    assert (await grade(vendor, effort="low", effort_override="xhigh")).scores[0].score == 7
    assert ['"xhigh"' in json.dumps(request["body"]) for request in server.requests()] == [True, True, False]


@pytest.mark.parametrize(
    ("vendor", "step", "words"),
    [
        (Anthropic, say(GOOD, truncate=True), "cut short at 16,000"),
        (OpenAI, say(GOOD, truncate=True), "cut short at 16,000"),
        (Anthropic, say(GOOD, refuse=True), "refused"),
        (Anthropic, message("refusal", stop_details={"explanation": "It looks like malware."}), "like malware"),
        (Anthropic, message("schema_enforcement_failed"), "stopped early"),
        (Anthropic, say(""), "empty"),
        (OpenAI, completion(), "empty"),
        (OpenAI, completion(refusal="I cannot help."), "I cannot help."),
        (OpenAI, completion("content_filter", GOOD), "refused"),
        (OpenAI, completion(content=GOOD, system_fingerprint="fp_ollama"), "Ollama read only 500 tokens"),
        (
            OpenAI,
            completion(
                content=GOOD, system_fingerprint="fp_ollama", usage={"prompt_tokens": 4096, "completion_tokens": 9}
            ),
            "only 4,096",
        ),
        (OpenAI, say("Looks fine."), "not the JSON asked for"),
    ],
)
async def test_a_flawed_answer_is_no_grade_but_is_paid_for(server, vendor, step, words):
    server.script(grade=[step])
    result = await grade(vendor, diff="+x = 1\n" * 3000)
    assert (result.scores, result.usage.cost_usd > 0) == ([], True)
    assert words in result.summary


async def test_a_severity_in_capitals_does_not_void_the_grade(server):
    server.script(grade=[scores(2, challenges=[{"severity": "Critical", "message": "It loses data."}])])
    result = await grade(Anthropic)
    assert (result.scores[0].score, result.challenges[0].severity) == (2, "critical")


async def test_what_openai_writes_to_its_cache_costs_more(server):
    usage = {"prompt_tokens": 100_000, "completion_tokens": 0, "prompt_tokens_details": {"cache_write_tokens": 100_000}}
    server.script(grade=[completion(content=GOOD, usage=usage)])
    assert (await grade(OpenAI, model="gpt-6.2-sol")).usage.cost_usd == pytest.approx(0.25)


async def test_a_local_models_thinking_is_passed_over(server):
    server.script(grade=[say(f"<think>Hm. {{}}</think>\n{GOOD}")])
    assert (await grade(OpenAI)).scores[0].score == 10


@each_vendor
async def test_the_quote_covers_the_input_and_the_largest_answer(server, vendor):
    backend = vendor({"input_usd_per_mtok": 1, "output_usd_per_mtok": 10, "max_output_tokens": 1000})
    await backend.start()
    price = await backend.price(wire.EvaluateCreate(**REQUEST | {"diff": "+x = 1\n" * 100_000}, quote_only=True))
    assert 0.01 + 0.7 / 3 < price.max_cost_usd < 0.01 + 0.7
    assert server.requests() == []


async def test_list_prices_count_cached_tokens_and_do_not_take_a_long_session_for_a_long_context():
    prices = Prices(Table(), "openai")
    assert await prices.cost("gpt-5.5", Tokens(input=100_000, cache_read=50_000, output=1000)) == pytest.approx(0.305)
    assert (await prices.usage("gpt-5.5", Tokens(input=2_000_000), is_sum=True)).cost_usd == pytest.approx(10)
    assert await prices.cost("gpt-5.5", Tokens(input=2_000_000)) > 10
    assert await prices.cost("my-own", Tokens(input=1)) is None
    assert await Prices(Table(input_usd_per_mtok=0, output_usd_per_mtok=0), "openai").cost("my-own", Tokens(1)) == 0
