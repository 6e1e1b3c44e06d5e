"""Hides secrets from providers, logs and the journal."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pice_core.secrets.patterns import find_secrets

T = TypeVar("T")

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL", re.I)
_ASSIGNMENT = re.compile(r"^\s*(?:export\s+)?(\w+)\s*=\s*[\"']?([^\s\"']+)", re.M)


def _is_distinctive(value: str) -> bool:
    """A value such as `postgres` or a path would blank out ordinary text."""
    is_mixed = any(c.isdigit() for c in value) and any(c.isalpha() for c in value)
    return not value.startswith("/") and (len(value) >= 16 or (len(value) >= 8 and is_mixed))


def known_secrets(root: Path, *environments: Mapping[str, str]) -> set[str]:
    """The values of secret-looking variables, in the given environments and the project's .env files."""
    pairs = [pair for env in environments for pair in env.items()]
    for file in root.glob(".env*"):
        if file.is_file() and file.suffix not in (".example", ".sample", ".template"):
            pairs += _ASSIGNMENT.findall(file.read_text(encoding="utf-8-sig", errors="replace"))
    return {value for name, value in pairs if _SECRET_NAME.search(name) and _is_distinctive(value)}


class Masker:
    def __init__(self, known: Iterable[str] = ()):
        self._known = sorted(known, key=len, reverse=True)

    def text(self, text: str) -> str:
        """Line breaks stay, so line numbers do too."""
        if len(text) < 8:
            return text
        pieces, done = [], 0
        for secret in sorted(find_secrets(text), key=lambda secret: secret.start):
            if secret.end > done:
                breaks = "\n" * text.count("\n", max(secret.start, done), secret.end)
                pieces += [text[done : secret.start], f"[secret:{secret.kind}]", breaks]
                done = secret.end
        text = "".join([*pieces, text[done:]])
        for value in self._known:
            text = text.replace(value, "[secret:value]")
        return text

    def record(self, record: T) -> T:
        """A copy of a struct, with every text inside it masked."""
        return msgspec.convert(self._walk(msgspec.to_builtins(record)), type(record))

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {key: self._walk(item) for key, item in value.items()}
        return [self._walk(item) for item in value] if isinstance(value, list | tuple) else value
