"""A memory, and what may not become one."""

import math
import os
import re
from typing import Literal

import msgspec

from pice_core.secrets.patterns import find_secrets

type Store = Literal["project_learnings", "private_state"]

MAX_CHARS = 8000
_ASSIGNED_SECRET = re.compile(
    r"(?:api_?key|(?:access|refresh)_token|password|secret)=|\[secret:|PRIVATE KEY-----", re.I
)
_DIFF = re.compile(r"^(?:diff --git |@@ -\d)", re.M)
_SHELL_LINE = re.compile(r"^\s*\$ ", re.M)
_TRACE_LINE = re.compile(r'^\s*(?:at \S|File ".*", line \d)', re.M)


class Memory(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    id: str
    created_at: str
    source: Literal["execute_summary", "handoff_summary", "operator_note"]
    store: Store
    project_hash: str
    redaction_status: Literal["clean", "rejected"]
    title: str
    body: str
    tags: list[str]
    feature_id: str | None = None
    plan_path: str | None = None
    plan_hash: str | None = None
    contract_hash: str | None = None
    run_id: str | None = None
    source_commit: str | None = None
    redaction_reason: str | None = None

    @property
    def tokens(self) -> int:
        return math.ceil((len(self.title) + len(self.body)) / 4)


def new_id() -> str:
    return f"mem_{os.urandom(12).hex()}"


def refusal(memory: Memory, max_tokens: int) -> str | None:
    """Why this is no summary that can be kept."""
    text = f"{memory.title}\n{memory.body}"
    faults = {
        "it is empty": not memory.title.strip() or not memory.body.strip(),
        "its title has several lines": "\n" in memory.title,
        "it holds a block marker": "pice-memory" in text,
        "it is too long": len(text) > MAX_CHARS or 0 < max_tokens < memory.tokens,
        "it holds a secret": _ASSIGNED_SECRET.search(text) or any(find_secrets(text)),
        "it holds a diff": _DIFF.search(text),
        "it holds a shell transcript": len(_SHELL_LINE.findall(text)) >= 5,
        "it holds a stack trace": len(_TRACE_LINE.findall(text)) >= 8,
    }
    return next((fault for fault, is_so in faults.items() if is_so), None)
