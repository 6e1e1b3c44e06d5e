"""`pice chat`."""

import pty
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("provider", "flags", "program", "args"),
    [
        ({}, [], "claude", []),
        ({"model": "opus"}, ["-c"], "claude", ["--continue", "--model", "opus"]),
        ({"name": "codex"}, ["-c"], "codex", ["resume", "--last", "--include-non-interactive"]),
        ({"name": "pi"}, ["-r"], "pi", ["--resume"]),
        ({"name": "acp"}, ["-c"], "opencode", ["--continue"]),
    ],
)
def test_the_implementers_interface_is_chosen(cart, provider, flags, program, args):
    cart.program(program, "")
    cart.configure(provider=provider)
    assert cart.pice("chat", *flags)["command"] == [str(cart.bin / program), *args]


def test_the_agent_gets_the_terminal_in_the_projects_root_and_its_exit_code_is_kept(cart):
    cart.program("claude", '[ -t 0 ] && [ -t 1 ] && echo "$PWD $*" > ../opened; exit 7')
    (inside := cart.root / "src").mkdir()
    master, terminal = pty.openpty()
    with open(master), open(terminal):  # noqa: PTH123
        command = [sys.executable, "-P", "-m", "pice_tui", "chat", "-r"]
        assert subprocess.run(command, cwd=inside, env=cart.env, stdin=terminal, stdout=terminal).returncode == 7
    assert (cart.folder / "opened").read_text() == f"{cart.root} --resume\n"
    assert "needs a terminal" in cart.plain("chat").err


def test_with_no_agent_or_no_interface_it_says_so(cart):
    assert cart.pice("chat")["status"] == "no-agent"
    cart.configure(provider={"name": "stub"})
    assert cart.pice("chat")["status"] == "no-interface"
