"""What `pice init` writes for a person's own Claude Code or Codex: slash commands, and the Stop hook."""

import json
from typing import Any

import tomli
from pydantic import BaseModel, ConfigDict, Field

from pice_core.config.policy import GUIDANCE_FILE
from pice_core.documents.formats import parse_json
from pice_core.documents.problems import read_text
from pice_core.project import Project
from pice_core.setup.templates import template

HOOK_COMMAND = "pice hook stop"
_HOOK_SECS = 900


class _Events(BaseModel):
    model_config = ConfigDict(defer_build=True)

    Stop: list[dict[str, Any]] = Field(default_factory=list)


class _HooksFile(BaseModel):
    """As much of its shape as adding to it relies on."""

    model_config = ConfigDict(defer_build=True)

    hooks: _Events = Field(default_factory=_Events)


def command_files(agent: str | None) -> dict[str, str]:
    commands, is_codex = tomli.loads(template("commands.toml")), agent == "codex"
    files = {}
    for name, command in commands.items():
        head = [f"description: {json.dumps(command['description'])}"]
        head += [f"argument-hint: {json.dumps(command['hint'])}"] if "hint" in command else []
        head += [] if is_codex else ["disable-model-invocation: true"]  # or pice's own implementer might call pice
        text = "\n".join(["---", *head, "---", "", command["body"], ""])
        files[f"{'.codex' if is_codex else '.claude'}/commands/{name}.md"] = text
    if is_codex:  # it finds a project's skills, and not its commands
        files[".codex/skills/pice/SKILL.md"] = template("skill.md").format(names=", ".join(commands))
    return files


def guidance_file() -> dict[str, str]:
    return {GUIDANCE_FILE: template("agents.md")}


def hook_edit(project: Project, agent: str | None) -> dict[str, str]:
    """The agent's settings with the hook added, and all else as it was. Nothing if they have the hook."""
    name = ".codex/hooks.json" if agent == "codex" else ".claude/settings.json"
    document = parse_json(name, (read_text(project.root / name, name) or "").strip() or "{}")
    if HOOK_COMMAND in json.dumps(document.read_as(_HooksFile).hooks.Stop):
        return {}
    hook = {"type": "command", "command": HOOK_COMMAND, "timeout": _HOOK_SECS}
    document.data.setdefault("hooks", {}).setdefault("Stop", []).append({"hooks": [hook]})
    return {name: json.dumps(document.data, indent=2, ensure_ascii=False) + "\n"}
