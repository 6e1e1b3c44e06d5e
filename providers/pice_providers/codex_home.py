"""The user's Codex folder, and the bare copy of it in which a grader runs.

No flag keeps Codex from reading AGENTS.md and skills from the home folder, so a grader is given another.
"""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pice_core.protocol import grading
from pice_core.protocol.framing import Code, RpcError

# How to reach and pay for a model, and the user's wish not to be tracked.
_CONNECTION = (
    "model model_provider model_providers model_reasoning_effort model_context_window service_tier openai_base_url "
    "chatgpt_base_url forced_login_method forced_chatgpt_workspace_id cli_auth_credentials_store analytics"
)
_LOGIN_FILES = ("auth.json", ".env")
_AGENT_FOLDERS = (".agents", ".codex", ".claude")
_FEATURES_OFF = (
    "shell_tool shell_snapshot view_image image_generation sleep_tool goals apps plugins hooks memories "
    "unbounded_connection_retries"
)
# In a file, a key that some version does not know is a warning. As a flag it would be fatal.
_ISOLATION = {
    "approval_policy": "never",
    "project_doc_max_bytes": 0,
    "web_search": "disabled",
    "check_for_update_on_startup": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "skills": {"include_instructions": False, "bundled": {"enabled": False}},
    "agents": {"enabled": False},
    "tools": {"experimental_request_user_input": {"enabled": False}},
    "features": dict.fromkeys(_FEATURES_OFF.split(), False),
}
_NO_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "model_messages": None,
    "base_instructions": "",
}


def toml_value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml_value(key)} = {toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


class CodexHome:
    def __init__(self, env: Mapping[str, str], *, is_read: bool = True):
        self._users_home = Path(env.get("HOME") or Path.home())
        self.folder = Path(env.get("CODEX_HOME") or self._users_home / ".codex").absolute()
        file = self.folder / "config.toml"
        try:
            text = file.read_text(encoding="utf-8-sig") if is_read and file.exists() else ""
            self.config: dict[str, Any] = tomllib.loads(text)
        except (OSError, ValueError) as error:
            raise RpcError(Code.FAILED, f"cannot read {file}: {error}", hint="Codex needs it too.") from error

    @property
    def endpoint(self) -> dict[str, Any] | None:
        """None for OpenAI's own."""
        name = self.config.get("model_provider", "openai")
        return None if name == "openai" else {"name": name, **self.config.get("model_providers", {}).get(name, {})}

    def isolated(self, folder: Path, catalog: list[dict[str, Any]]) -> dict[str, str]:
        """Fill the folder, and return the variables that make it a grader's home."""
        home, codex_home = folder / "home", folder / "home" / ".codex"
        codex_home.mkdir(parents=True)
        # Version managers and cloud logins look in the home folder, so all the rest of it stays in reach.
        for entry in self._users_home.glob(".*"):
            if entry.name not in _AGENT_FOLDERS:
                (home / entry.name).symlink_to(entry)
        for name in _LOGIN_FILES:  # linked, so that a token which Codex renews is renewed for the user too
            if (self.folder / name).exists():
                (codex_home / name).symlink_to(self.folder / name)
        # Codex sends these instructions twice to some models, so the real ones go in as the developer's.
        (instructions := folder / "instructions.md").write_text("Do as the developer says.")
        config = {key: self.config[key] for key in _CONNECTION.split() if key in self.config} | _ISOLATION
        config |= {"model_instructions_file": instructions, "developer_instructions": grading.system_prompt()}
        if catalog:  # without it a few tools remain, though none that can read or write
            config["model_catalog_json"] = models = folder / "models.json"
            models.write_text(json.dumps({"models": [model | _NO_TOOLS for model in catalog]}))
        lines = (f"{key} = {toml_value(value)}\n" for key, value in config.items())
        (codex_home / "config.toml").write_text("".join(lines), encoding="utf-8")
        return {"HOME": str(home), "CODEX_HOME": str(codex_home)}
