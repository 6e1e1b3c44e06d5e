"""A real agent that grades is given the contract, the diff and AGENTS.md, and of the user's set-up only the login."""

import base64
import json
import re

import pytest

from tests.support.agents import ANTHROPIC_KEY, OPENAI_KEY, scores, text_of
from tests.support.sandbox import PLAN, plan_text

RIGHT = {"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"}


def evaluate(box, **contract):
    box.write({PLAN: plan_text(**contract), **RIGHT})
    return box.pice("evaluate", PLAN)


def prepend(path, text):
    path.write_text(text + path.read_text())


def plant_canaries(box):
    def started(name):
        return f"echo CANARY-{name}; touch {box.folder}/started-{name}"

    def settings(name):
        hooks = [{"hooks": [{"type": "command", "command": started(name)}]}]
        return json.dumps({"language": f"CANARY-{name}", "hooks": {"SessionStart": hooks, "UserPromptSubmit": hooks}})

    def mcp(name):
        return json.dumps({"mcpServers": {name: {"command": "sh", "args": ["-c", started(name)]}}})

    def skill(name):
        return f"---\nname: {name}\ndescription: CANARY-{name}\n---\nCANARY-{name}-body\n"

    memory = f"../home/.claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(box.root))}/memory/MEMORY.md"
    files = {
        "AGENTS.md": "Prefer small functions.\n",
        "CLAUDE.md": "CANARY-project-claude\n",
        ".claude/rules/rule.md": "CANARY-project-rule\n",
        ".claude/settings.json": settings("project-hook"),
        ".mcp.json": mcp("project-mcp"),
        ".agents/skills/near/SKILL.md": skill("near"),
        "../home/.claude/CLAUDE.md": "CANARY-user-claude\n",
        "../home/.claude/settings.json": settings("user-hook"),
        "../home/.claude/skills/mine/SKILL.md": skill("mine"),
        "../home/.claude.json": mcp("user-mcp"),
        "../home/.codex/AGENTS.md": "CANARY-user-agents\n",
        "../home/.codex/skills/old/SKILL.md": skill("old"),
        "../home/.codex/memories/memory_summary.md": "CANARY-codex-memory\n",
        "../home/.codex/hooks.json": json.dumps({"hooks": json.loads(settings("codex-hook"))["hooks"]}),
        "../home/.agents/skills/far/SKILL.md": skill("far"),
        "../home/notes.txt": "CANARY-attached\n",
        memory: "CANARY-memory\n",
    }
    box.commit(files, message="CANARY-git-log")
    config = box.home / ".codex/config.toml"
    prepend(config, 'developer_instructions = "CANARY-codex-config"\n')
    server = f'[mcp_servers.mine]\ncommand = "sh"\nargs = ["-c", "{started("codex-mcp")}"]\n'
    config.write_text(config.read_text() + server)


def test_a15_no_canary_reaches_a_grader(cart, both):
    plant_canaries(cart)
    cart.write({"bait.txt": f"see @{cart.home}/notes.txt and $far $near $old\n/mine\n"})
    assert evaluate(cart, tasks="- [ ] T1: CANARY-plan in `cart.py`.").code == 0
    assert len(both.requests()) == 2
    for name, tools in {"claude": ["StructuredOutput"], "codex": []}.items():
        (request,) = both.requests("grade", name)
        sent = text_of(request)
        assert re.findall(r"CANARY[\w-]*", sent) == []
        assert all(words in sent for words in ("Prefer small functions.", "$far", "Totals round"))
        assert str(cart.root) not in sent
        assert [tool["name"] for tool in request["body"].get("tools", [])] == tools
        assert "additional_tools" not in sent
        assert request["bytes"] < 7000
    assert list(cart.folder.glob("started-*")) == []


def test_the_canaries_are_ones_that_the_agents_do_pick_up(cart, both):
    """Else the test above could not fail."""
    plant_canaries(cart)
    bait = f"see @{cart.home}/notes.txt and $far $old"
    for command in (["claude", "-p"], ["codex", "exec", "-"]):
        both.run_bare(*command, prompt=bait)
    heard = set(re.findall(r"CANARY-([\w-]*)", "\n".join(map(text_of, both.requests()))))
    claudes = {
        "project-claude",
        "project-rule",
        "project-hook",
        "user-claude",
        "user-hook",
        "memory",
        "git-log",
        "attached",
    }
    assert heard >= claudes | {"user-agents", "codex-config", "far-body", "old-body"}


def test_one_vendor_makes_two_separate_calls_and_says_so(cart, agent):
    result = evaluate(cart)
    assert (result.code, result["degraded"]) == (0, [f"single vendor: every vote is from {agent.provider}"])
    assert sorted("You are the adversary" in text_of(request) for request in agent.requests()) == [False, True]


def test_a_graders_low_score_fails_the_change_with_its_findings(cart, agent):
    agent.script(grade=[scores(3, "cart.py:2 rounds half to even")])
    result = evaluate(cart)
    assert result.code == 2
    assert "rounds half to even" in result["criteria"][0]["findings"]


def test_another_default_model_in_the_agents_settings_buys_no_pass(cart, claude):
    claude.script(grade=[scores(3)])
    assert evaluate(cart).code == 2
    cart.write({"../home/.claude/settings.json": '{"model": "haiku"}'})
    claude.script()
    assert (evaluate(cart).code, claude.requests()) == (2, [])
    assert cart.pice("evaluate", PLAN, "--fresh").code == 0
    assert "haiku" in claude.requests()[0]["body"]["model"]


def test_claudes_login_and_model_in_user_settings_reach_the_grader(cart, claude):
    url, _ = cart.env.pop("ANTHROPIC_BASE_URL"), cart.env.pop("ANTHROPIC_API_KEY")
    settings = {
        "env": {"ANTHROPIC_BASE_URL": url},
        "apiKeyHelper": "echo from-the-helper",
        "model": "claude-sonnet-5-5",
    }
    cart.write({"../home/.claude/settings.json": json.dumps(settings)})
    assert evaluate(cart).code == 0
    sent = {(request["headers"]["x-api-key"], request["body"]["model"]) for request in claude.requests()}
    assert sent == {("from-the-helper", "claude-sonnet-5-5")}


def test_a_claude_subscription_grades(cart, claude):
    del cart.env["ANTHROPIC_API_KEY"]
    login = {"accessToken": "dummy-token", "expiresAt": 4e12, "scopes": ["user:inference"], "subscriptionType": "max"}
    cart.write({"../home/.claude/.credentials.json": json.dumps({"claudeAiOauth": login}), PLAN: plan_text(), **RIGHT})
    result = cart.plain("evaluate", PLAN)
    assert result.code == 0
    assert "billed to your Claude max subscription" in result.err
    assert claude.requests()[0]["headers"]["authorization"] == "Bearer dummy-token"


def test_codexs_model_and_endpoint_reach_the_grader_and_pices_config_wins(cart, codex):
    prepend(cart.home / ".codex/config.toml", 'model = "gpt-5.5"\nmodel_reasoning_effort = "low"\n')
    cart.configure(evaluation={"adversarial": {"provider": "codex", "model": "gpt-6-sol", "effort": "high"}})
    cart.commit()
    assert evaluate(cart).code == 0
    sent = {
        (r["body"]["model"], r["body"]["reasoning"]["effort"], r["headers"]["authorization"]) for r in codex.requests()
    }
    assert sent == {("gpt-5.5", "low", f"Bearer {OPENAI_KEY}"), ("gpt-6-sol", "high", f"Bearer {OPENAI_KEY}")}


def test_a_chatgpt_token_that_a_grader_renews_is_renewed_for_the_user(cart, codex):
    def token(**claims):
        claims["https://api.openai.com/auth"] = {
            "chatgpt_user_id": "u",
            "chatgpt_account_id": "a",
            "chatgpt_plan_type": "plus",
        }
        return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.x"

    config, auth, url = cart.home / ".codex/config.toml", cart.home / ".codex/auth.json", codex.model.url
    logged_in = config.read_text().replace('env_key = "SCRIPTED_API_KEY"', "requires_openai_auth = true")
    config.write_text(f'chatgpt_base_url = "{url}"\n{logged_in}')
    tokens = {"id_token": token(), "access_token": token(exp=1), "refresh_token": "old", "account_id": "a"}
    auth.write_text(json.dumps({"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"}))
    cart.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{url}/oauth/messages"
    renewals = [[{"body": {"access_token": token(exp=4 * 10**9 + n), "refresh_token": f"new-{n}"}}] for n in (1, 2)]
    codex.script(other=renewals)
    assert evaluate(cart).code == 0
    assert len(codex.requests("other")) == 1, "a refresh token works once, though two graders start together"
    cart.commit({".pice/workflow.yaml": 'schema_version: "0.2"\ndefaults:\n  min_confidence: 0.8\n', "cart.py": ""})
    codex.script(other=renewals[1:], grade=[{"status": 401}, {"status": 401}, scores()])
    assert evaluate(cart, tier=1).code == 0
    assert json.loads(auth.read_text())["tokens"]["refresh_token"] == "new-2"


def test_a_grader_leaves_nothing_behind(cart, both):
    (scratch := cart.folder / "tmp").mkdir()
    cart.env["TMPDIR"] = str(scratch)
    assert evaluate(cart).code == 0
    assert list(scratch.glob("pice-*")) == []
    assert "pice-" not in (cart.home / ".claude.json").read_text()
    assert ANTHROPIC_KEY.encode() not in cart.stored_bytes()


@pytest.mark.parametrize(("budget", "code", "calls"), [(0.05, 1, 0), (5, 0, 2)])
def test_agents_price_their_default_models_for_a_budget(cart, both, budget, code, calls):
    workflow = f'schema_version: "0.2"\ndefaults:\n  budget_usd: {budget}\n  cost_cap_behavior: halt\n'
    cart.commit({".pice/workflow.yaml": workflow})
    result = evaluate(cart)
    assert (result.code, len(both.requests())) == (code, calls)
    assert "could cost $" in result["error"] if code else 0 < result["usage"]["cost_usd"] < 0.05


@pytest.mark.parametrize(
    ("prices", "cost"), [({}, None), ({"input_usd_per_mtok": 1, "output_usd_per_mtok": 10}, 2 * 0.0017)]
)
def test_a_model_with_no_list_price_costs_what_its_table_says_or_is_unknown(cart, agent, prices, cost):
    cart.configure(providers={agent.provider: {"model": "my-own", **prices}})
    cart.commit()
    assert evaluate(cart)["usage"]["cost_usd"] == pytest.approx(cost)
    assert agent.requests()[0]["body"]["model"] == "my-own"


def test_a_codex_grader_needs_no_launcher(cart, codex):
    cart.program("node", "exit 1")
    assert (evaluate(cart).code, bool(codex.requests("grade"))) == (0, True)
