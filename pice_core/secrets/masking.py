"""Hides secrets from providers, logs and the journal."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Self

import msgspec

from pice_core.project import Project
from pice_core.secrets.known import known_secrets
from pice_core.secrets.patterns import ASSIGNED, Secret, find_secrets

# What pice finds things by. A variable such as SONAR_PROJECT_KEY often holds a folder's or a branch's name.
_IDENTIFIERS = frozenset(
    (
        "id",
        "gate_id",
        "gate_ids",
        "layer",
        "layers",
        "path",
        "plan_path",
        "worktree",
        "branch",
        "head",
        "commit",
        "tree",
    )
)


def _is_mask(text: str, secret: Secret) -> bool:
    mask = f"[secret:{ASSIGNED}]"
    start = text.find(mask, max(secret.start - len(mask), 0), secret.end + len(mask))
    return 0 <= start <= secret.start and secret.end <= start + len(mask)


class Masker:
    def __init__(self, known: Iterable[str] = ()):
        self._known = [line for value in known for line in value.splitlines() if line]
        self._field = lru_cache(maxsize=256)(self.text)  # records repeat themselves, and each grader gets the same diff

    @classmethod
    def of(cls, project: Project, *more_variables: Mapping[str, str]) -> Self:
        """One that also knows the secrets in the project's environment and its .env files."""
        return cls(known_secrets(project.root, project.env, *more_variables))

    def text(self, text: str) -> str:
        """No secret spans a line break, so line numbers stay."""
        if len(text) < 8:
            return text
        pieces, done = [], 0
        found = [*find_secrets(text), *self._known_in(text)]
        for secret in sorted(found, key=lambda secret: (secret.start, secret.kind == ASSIGNED)):
            if secret.kind == ASSIGNED and _is_mask(text, secret):
                continue  # masked already, on an earlier way out
            if secret.start >= done:
                pieces += [text[done : secret.start], f"[secret:{secret.kind}]"]
            done = max(done, secret.end)
        return "".join([*pieces, text[done:]])

    def _known_in(self, text: str) -> Iterator[Secret]:
        for value in self._known:
            end = 0
            while (start := text.find(value, end)) >= 0:
                end = start + len(value)
                yield Secret(ASSIGNED, start, end, False)

    def record[T](self, record: T) -> T:
        """A copy of a struct, with every text inside it masked but its identifiers."""
        return msgspec.convert(self._walk(msgspec.to_builtins(record)), type(record))

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._field(value)
        if isinstance(value, dict):
            return {key: item if key in _IDENTIFIERS else self._walk(item) for key, item in value.items()}
        return [self._walk(item) for item in value] if isinstance(value, list | tuple) else value
