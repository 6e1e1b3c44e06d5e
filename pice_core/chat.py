"""The command that opens the implementer's own interface. Front ends hand it the terminal."""

import shutil
from typing import Literal

import msgspec

from pice_core.config.policy import PolicyFiles, load_policy
from pice_core.config.providers import bundled_program
from pice_core.errors import PiceError
from pice_core.host import roster
from pice_core.project import Project
from pice_core.protocol.tables import AcpTable

type Which = Literal["new", "last", "choose"]

_CONVERSATIONS: dict[str, dict[Which, list[str]]] = {
    "claude-code": {"last": ["--continue"], "choose": ["--resume"]},
    "codex": {
        "last": ["resume", "--last", "--include-non-interactive"],
        "choose": ["resume", "--include-non-interactive"],
    },
    "pi": {"last": ["--continue"], "choose": ["--resume"]},
    "opencode": {"last": ["--continue"]},
}


def chat_command(project: Project, which: Which) -> list[str]:
    """To be run in the project's root."""
    policy = load_policy(PolicyFiles(project))
    if not (name := next(iter(roster.implementers(policy)), None)):
        raise PiceError("no-agent", "No coding agent is installed.", roster.GET_AN_AGENT)
    table = policy.settings.providers.get(name)
    own = (table.model_extra if table else None) or {}
    agent = bundled_program(name, policy.settings)
    if agent == "acp":
        agent = msgspec.convert(own, AcpTable).agent[0]
    if agent not in _CONVERSATIONS:
        hint = "`pice chat` opens Claude Code, Codex, pi or opencode: see provider.name in .pice/config.toml."
        raise PiceError("no-interface", f"pice knows no interface of {name}.", hint)
    if which != "new" and which not in _CONVERSATIONS[agent]:
        raise PiceError("no-interface", f"{agent} cannot start with a choice.", "Run `pice chat`, and type /sessions.")
    program = roster.program_of(agent, project.env) if agent in roster.AGENTS else agent
    if not (found := shutil.which(program, path=project.env.get("PATH"))):
        raise PiceError("no-agent", f"`{program}` is not installed.", "`pice doctor` says how to get it.")
    model = policy.settings.provider.model or own.get("model")
    return [str(project.start / found), *_CONVERSATIONS[agent].get(which, []), *(["--model", model] if model else [])]
