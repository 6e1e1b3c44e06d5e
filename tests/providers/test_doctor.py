"""`pice doctor`."""

import shutil

import pytest

from tests.support.agents import ANTHROPIC_KEY, OPENAI_KEY
from tests.support.sandbox import PLAN


def statuses(checks):
    return {check["name"]: check["status"] for check in checks}


def players(result):
    return {role: seat["provider"] for role, seat in result["roles"].items()}


def provider(result, name):
    return next(each for each in result["providers"] if each["name"] == name)


def test_with_both_agents_all_is_well_and_no_model_is_called(cart, both):
    result = cart.pice("doctor")
    assert (result.code, result["status"], both.requests()) == (0, "ok", [])
    assert players(result) == {"implementer": "claude-code", "primary": "claude-code", "adversarial": "codex"}
    assert set(statuses(result["checks"]).values()) == {"ok"}
    for name, key in {"claude-code": "ANTHROPIC_API_KEY", "codex": "SCRIPTED_API_KEY"}.items():
        assert statuses(provider(result, name)["checks"]) == {"login": "ok", "version": "ok", "sandbox": "ok"}
        assert provider(result, name)["billing"] == f"the API key from {key} at {both.model.url[7:]}"
    shown = cart.plain("doctor").out
    assert shown.endswith("Ready.\n")
    assert not any(key in shown + result.out for key in (ANTHROPIC_KEY, OPENAI_KEY))
    assert not (cart.home / ".pice").exists()


def test_no_sandbox_and_one_vendor_are_warnings(cart, claude):
    (cart.bin / "socat").unlink()
    result = cart.pice("doctor")
    assert (result.code, statuses(result["checks"])["adversarial"]) == (0, "warn")
    sandbox = provider(result, "claude-code")["checks"][-1]
    assert (sandbox["status"], "without socat" in sandbox["detail"]) == ("warn", True)


def test_an_untested_version_warns_and_a_broken_sandbox_blocks_codex_from_implementing_only(cart):
    cart.program("codex", 'case "$1" in --version) echo codex-cli 9.9.9;; sandbox) echo "bwrap: no" >&2; exit 1;; esac')
    result = cart.pice("doctor")
    assert statuses(provider(result, "codex")["checks"]) == {"login": "ok", "version": "warn", "sandbox": "fail"}
    assert (result.code, players(result)) == (1, {"implementer": None, "primary": "codex", "adversarial": "codex"})
    assert "bwrap: no" in result["error"]


@pytest.mark.parametrize(
    ("name", "program", "login"),
    [
        ("claude-code", "claude", '{"loggedIn": true}'),
        ("pi", "pi", '{"command": "get_state", "data": {"model": {"provider": "x"}}}'),
    ],
)
def test_an_untested_version_of_the_other_agents_warns_and_names_the_tested_one(cart, name, program, login):
    cart.program(program, f"[ $1 = --version ] && echo 9.9.9 || echo '{login}'")
    cart.configure(provider={"name": name})
    result = cart.pice("doctor")
    (check,) = (check for check in provider(result, name)["checks"] if check["name"] == "version")
    assert (result.code, check["status"]) == (0, "warn")
    assert check["detail"].startswith("9.9.9; pice was tested with ")


def test_with_no_agent_it_says_how_to_get_one_and_a_key_is_enough_to_evaluate(cart):
    result = cart.plain("doctor")
    assert result.code == 1
    assert "npm install -g @openai/codex" in result.out
    assert "To mend: implementer, primary." in result.out
    result = cart.pice("doctor", env={"OPENAI_API_KEY": OPENAI_KEY})
    assert (result.code, players(result)) == (0, {"implementer": None, "primary": "openai", "adversarial": "openai"})


def test_outside_providers_are_started_and_a_broken_plan_only_warns(shop):
    shop.write({PLAN: "# Plan\n\n## Contract\n\n```json\n{\n```\n"})
    result = shop.pice("doctor")
    assert (result.code, players(result)) == (0, {"implementer": "alpha", "primary": "alpha", "adversarial": "beta"})
    assert statuses(result["checks"])["config"] == "warn"


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda box: box.write({".pice/config.toml": '[provider]\nnmae = "codex"\n'}), "config: .pice/config.toml:2"),
        (lambda box: box.env.update(PICE_STATE_DIR=str(box.root / "cart.py/state")), "state: cannot write in"),
        (lambda box: (box.bin / "git").unlink(), "git: git is not installed"),
        (lambda box: shutil.rmtree(box.root / ".git"), "is not in a git repository"),
    ],
    ids=["config", "state", "git", "repository"],
)
def test_what_blocks_work_is_named(shop, spoil, words):
    spoil(shop)
    result = shop.pice("doctor")
    assert (result.code, result["status"]) == (1, "blocked")
    assert words in result["error"]
