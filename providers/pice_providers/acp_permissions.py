"""Which of an ACP agent's requests need no person, and how the others are put to one."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pice_core.protocol import wire

# Whoever edits one of these can run commands, or change the rules.
_GUARDED = {
    ".git",
    ".pice",
    ".claude",
    ".codex",
    ".gemini",
    ".opencode",
    ".mcp.json",
    "opencode.json",
    "opencode.jsonc",
}
_MOST_CHARS = 2000


def is_allowed(call: dict[str, Any], session: wire.SessionCreate) -> bool:
    """Edits inside the project, the contract's own commands, and what a person has approved."""
    if session.read_only:
        return False
    if call.get("kind") == "edit" and (paths := _paths(call)):
        root = Path(session.working_directory).resolve()
        real = [(root / path).resolve() for path in paths]
        if all(path.is_relative_to(root) and _GUARDED.isdisjoint(path.relative_to(root).parts) for path in real):
            return True
    if call.get("kind") == "execute" and _subject(call) in session.commands:
        return True
    return any(described(call) in line for line in session.granted)


def described(call: dict[str, Any]) -> str:
    """On one line, ending in a hash of the whole, so that an approval covers exactly this even if it is cut."""
    return f"{call.get('kind', 'use')} {json.dumps(_subject(call), ensure_ascii=False)[:_MOST_CHARS]} {_key(call)}"


def _paths(call: dict[str, Any]) -> list[str]:
    """An agent may name a file as a location, in a diff, or both."""
    diffs = [part for part in call.get("content") or [] if part.get("type") == "diff"]
    return list(dict.fromkeys(str(place.get("path")) for place in [*(call.get("locations") or []), *diffs]))


def _subject(call: dict[str, Any]) -> object:
    match call:
        case {"kind": "execute", "rawInput": {"command": command}}:
            return command
        case {"kind": "execute"}:
            return call.get("rawInput") or call.get("title")
    return _paths(call) or call.get("rawInput") or call.get("title")


def _key(call: dict[str, Any]) -> str:
    asked = json.dumps([call.get("kind"), _subject(call)], sort_keys=True)
    return f"[{hashlib.sha256(asked.encode()).hexdigest()[:16]}]"
