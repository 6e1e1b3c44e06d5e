"""`pice doctor --provider` and `pice validate --check-models`."""

from pathlib import Path

import pytest

from pice_core import conformance
from pice_core.project import Project
from pice_providers.anthropic import Anthropic
from pice_providers.openai import OpenAI
from tests.support.agents import real_agents, require, say
from tests.support.sandbox import PLAN, plan_text

SOURCE = Path(__file__).with_name("node_provider.mjs").read_text()


def install(box, source=SOURCE, **graders):
    (script := box.folder / "provider.mjs").write_text(source)
    table = {"command": [require("node"), str(script)]}
    box.configure(providers={"mine": table}, evaluation={"primary": {"provider": "mine", **graders}})
    box.commit()


def test_a_provider_in_node_keeps_to_the_protocol_and_grades(cart):
    install(cart)
    result = cart.pice("doctor", "--provider", "mine")
    assert (result.code, [check["status"] for check in result["checks"]]) == (0, ["ok"] * 9)
    for line, code in {"x = 1": 0, "x = 1  # TODO": 2}.items():
        cart.write({PLAN: plan_text(), "cart.py": f"{line}\n"})
        assert cart.pice("evaluate", PLAN).code == code


@pytest.mark.parametrize(
    ("right", "wrong", "faults"),
    [
        ("evaluation: true, ", "", {"initialize": "fail"}),
        ("({ name, score", "({ name: name.slice(0, 20), score", {"evaluate": "fail", "concurrency": "fail"}),
        ("? 2 : 9", "? 20 : 90", {"evaluate": "fail", "concurrency": "fail"}),
        ("{ sessionId, scores }", "{ scores }", {"evaluate": "fail", "concurrency": "fail"}),
        ("${++opened}", "${opened}", {"concurrency": "fail"}),
        (", costUsd: 0", "", {"quote": "warn"}),
        ("text: `", "words: `", {"session": "fail"}),
        (
            "    find(sessionId);",
            "process.getBuiltinModule('fs').writeFileSync(find(sessionId).workingDirectory + '/trial', '');",
            {"session": "fail"},
        ),
        ("-32601", "-32603", {"unknown method": "warn"}),
        ("let opened", "setInterval(() => {}, 1000); let opened", {"shutdown": "warn", "end of input": "fail"}),
    ],
)
async def test_each_breach_is_found_and_nothing_else(cart, monkeypatch, right, wrong, faults):
    assert right in SOURCE
    install(cart, SOURCE.replace(right, wrong))
    if "shutdown" in faults:
        monkeypatch.setattr(conformance, "_EXIT_SECS", 0.5)
    checks = await conformance.check_provider(Project(cart.root, cart.env), "mine")
    assert {check.name: check.status for check in checks if check.status != "ok"} == faults


def test_the_bundled_agents_keep_to_the_protocol(cart, agent):
    agent.script(other=[[say("I cannot write here.")]])
    result = cart.plain("doctor", "--provider", agent.provider)
    assert (result.code, result.out.count("✓")) == (0, 9), result.out


def test_an_unknown_provider_gets_the_nearest_name(cart):
    result = cart.pice("doctor", "--provider", "codx")
    assert (result.code, result["hint"]) == (1, "Did you mean `codex`?")


def test_models_are_checked_against_an_outside_providers_list(cart):
    install(cart, model="grepp")
    assert cart.pice("validate").code == 0
    result = cart.pice("validate", "--check-models")
    (error,) = result["errors"]
    assert (result.code, error["message"]) == (1, "mine knows no model `grepp`. Did you mean `grep`?")
    assert "grepp" in cart.read(error["file"]).splitlines()[error["line"] - 1]


def test_the_agents_vouch_for_the_models_they_know_with_no_model_call(cart, both):
    tiers = {"tier3_models": ["claude-nonesuch", "gpt-5.5"]}
    cart.configure(evaluation={"primary": {"model": "sonnet"}, "adversarial": {"model": "gpt-5.55"}, "tiers": tiers})
    config = cart.home / ".codex/config.toml"  # OpenAI's own provider, whose catalog is the whole truth
    config.write_text(f'openai_base_url = "{both.model.url}/v1"\n[analytics]\nenabled = false\n')
    result = cart.pice("validate", "--check-models", env={"CODEX_API_KEY": "dummy"})
    assert [error["message"] for error in result["errors"]] == [
        "codex knows no model `gpt-5.55`. Did you mean `gpt-5.5`?"
    ]
    assert [warning["message"] for warning in result["warnings"]] == [
        "claude-code cannot tell whether there is a model `claude-nonesuch`"
    ]
    assert both.requests() == []


@pytest.mark.parametrize(("vendor", "model"), [(Anthropic, "claude-haiku-4-5"), (OpenAI, "qwen")])
async def test_an_api_is_asked_for_its_models(cart, vendor, model):
    with real_agents(cart) as server:
        backend = vendor({"base_url": server.model.url})
        await backend.start()
        assert (await backend.knows(model)).known is None
        server.model.models = ["claude-haiku-4-5-20251001", "qwen:latest"]
        assert [(await backend.knows(name)).known for name in (model, "nonesuch")] == [True, False]
