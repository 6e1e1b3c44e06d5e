"""`pice init --hooks`, `pice hook stop`, and the commands for a person's own agent."""

import json
import subprocess
import sys

import pytest

from pice_core.phases.errands.stop_hook import MAX_PUSHES
from tests.support.agents import real_agents, run, say, text_of
from tests.support.sandbox import PLAN

SETTINGS = ".claude/settings.json"
TEST = "from cart import total\n\n\ndef test_sum():\n    assert total([1, 2]) == 3\n"


@pytest.fixture
def hooked(shop):
    shop.program("pice", f'exec "{sys.executable}" -Pm pice_tui "$@"')
    shop.configure(checks={"run": ["! grep BUG cart.py"]})
    shop.commit({"test_cart.py": TEST})
    return shop


def stop(box, *, again=False, **env):
    said = json.dumps({"session_id": "s1", "stop_hook_active": again, "hook_event_name": "Stop"})
    done = subprocess.run(
        ["pice", "hook", "stop"], input=said, cwd=box.root, env=box.env | env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_hook_is_added_once_beside_what_is_there(box):
    mine = {"model": "é", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    box.write({SETTINGS: "{,}"})
    assert box.pice("init", "--hooks")["errors"][0]["file"] == SETTINGS
    assert not (box.root / ".pice").exists()
    box.write({SETTINGS: json.dumps(mine)})
    first = box.pice("init", "--hooks")
    assert (first["updated"], json.loads(box.read(first["backups"][0]))) == ([SETTINGS], mine)
    assert box.pice("init", "--hooks", "--force")["updated"] == []
    settings = json.loads(box.read(SETTINGS))
    assert settings["hooks"]["Stop"].pop()["hooks"][0]["command"] == "pice hook stop"
    assert settings == mine


def test_it_pushes_back_until_the_change_is_mended_and_leaves_no_verdict(hooked):
    assert stop(hooked) == {}
    hooked.write({"cart.py": "BUG = 1\n"})
    assert stop(hooked, PICE_LINEAGE="r-1") == {}
    answer = stop(hooked)
    assert (answer["decision"], "BUG = 1" in answer["reason"]) == ("block", True)
    hooked.write({"cart.py": "FIXED = 1\n"})
    assert stop(hooked, again=True) == {}
    assert (hooked.pice("status")["summaries"], hooked.pice("review-gate", "--list")["gates"]) == ([], [])
    assert not hooked.calls()


def test_an_agent_that_changes_nothing_is_let_go_and_the_user_told_once(hooked):
    hooked.write({"cart.py": "BUG = 1\n"})
    assert stop(hooked)["decision"] == "block"
    assert "grep BUG" in stop(hooked, again=True)["systemMessage"]
    assert stop(hooked) == {}


def test_a_weakened_test_is_questioned_once(hooked):
    hooked.write({"test_cart.py": TEST.replace("assert total([1, 2]) == 3", "pass")})
    assert "test_cart.py" in stop(hooked)["reason"]
    hooked.write({"notes.py": "A = 1\n"})
    assert list(stop(hooked, again=True)) == ["systemMessage"]


def test_broken_config_is_the_users_to_mend(hooked):
    hooked.write({".pice/config.toml": "[checks]\nrnu = []\n"})
    assert "config.toml:2" in stop(hooked)["systemMessage"]


def in_their_window(box, agent, prompt):
    """The real program, started as its user would and not by pice."""
    box.pice("init", "--hooks", "--developer", {"claude": "claude-code", "codex": "codex"}[agent])
    box.commit()
    if agent == "claude":
        argv = ["claude", "-p", prompt, "--allowedTools", "Bash"]
    else:  # the hook is this test's own, and nobody is there to trust it by hand
        with (box.home / ".codex/config.toml").open("a") as config:
            config.write(f'\n[projects."{box.root}"]\ntrust_level = "trusted"\n')
        argv = ["codex", "exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", prompt]
    done = subprocess.run(argv, cwd=box.root, env=box.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=240)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_real_agent_is_pushed_back_and_cannot_loop(hooked, agent):
    never_mends = [step for n in range(9) for step in (run(f"echo BUG{n} = 1 > cart.py"), say("Done."))]
    with real_agents(hooked, agent) as agents:
        agents.script(other=[never_mends])
        in_their_window(hooked, agent, "Round the totals")
        last = text_of(agents.requests()[-1])
    assert all(f"BUG{n} = 1\n\nMend the cause" in last.replace("\n\n\n", "\n\n") for n in range(MAX_PUSHES))
    assert hooked.read("cart.py") == f"BUG{MAX_PUSHES} = 1\n"


@pytest.mark.parametrize(
    ("agent", "prompt", "shown"),
    [
        ("claude", f"/evaluate {PLAN}", f"Run `pice evaluate {PLAN}`"),
        ("codex", "$pice evaluate", ".codex/commands/NAME.md"),
    ],
)
def test_a_real_agent_finds_the_commands(hooked, agent, prompt, shown):
    with real_agents(hooked, agent) as agents:
        in_their_window(hooked, agent, prompt)
        assert shown in text_of(agents.requests()[-1])
