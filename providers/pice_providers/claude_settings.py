"""The part of a user's Claude Code settings that each role is given."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pice_providers.programs import parsed

# How to reach and pay for a model, and nothing that could add to a prompt or start a program of the user's.
_CONNECTION = (
    "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh forceLoginMethod forceLoginOrgUUID "
    "env model modelOverrides effortLevel"
)
_SIMPLE_COMMAND = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|>&|[^&|;\n])+""")
_FROM_ROOT = re.compile(r"^(Read|Edit|Write)\(/(?!/)")
_SANDBOX = {
    "enabled": True,
    "autoAllowBashIfSandboxed": True,
    "allowUnsandboxedCommands": False,
    "failIfUnavailable": True,
}


def _read(path: Path) -> dict[str, Any]:
    """Claude Code ignores a file that it cannot read, too."""
    try:
        settings = parsed(path.read_text(encoding="utf-8-sig"))
    except OSError, UnicodeDecodeError:
        return {}
    return settings if isinstance(settings, dict) else {}


def connection() -> dict[str, Any]:
    settings = _read(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json")
    return {key: settings[key] for key in _CONNECTION.split() if key in settings}


def for_agent(root: Path, commands: Sequence[str], *, sandboxed: bool) -> dict[str, Any]:
    """Claude Code wants a rule for each part of a compound command. A `*` in a rule cannot be escaped."""
    simple = [part.replace("2>&1", "") for command in commands for part in _SIMPLE_COMMAND.findall(command)]
    parts = [part.strip() for part in (*commands, *simple)]
    exact = [re.sub(r"[\\()]", r"\\\g<0>", part) for part in dict.fromkeys(parts) if part[:1] not in ("", "*")]
    permissions = {"allow": [f"Bash({command})" for command in exact], "deny": list(_forbidden(root))}
    return {"permissions": permissions, "sandbox": _SANDBOX if sandboxed else {"enabled": False}}


def _forbidden(root: Path) -> Iterator[str]:
    """The project's settings are not loaded, as they can start programs. What they forbid stays forbidden."""
    for name in ("settings.json", "settings.local.json"):
        if isinstance(permissions := _read(root / ".claude" / name).get("permissions"), dict):
            for rule in [*(permissions.get("deny") or []), *(permissions.get("ask") or [])]:  # nobody can be asked
                # There, one leading slash means the project's root. Two mean the file system's, anywhere.
                yield _FROM_ROOT.sub(lambda found: f"{found[1]}(/{root}/", str(rule))
