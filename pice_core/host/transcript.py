"""Logs a session's notifications, and keeps the end of what the agent said."""

import contextlib
import io
from collections.abc import Callable
from typing import Any

import msgspec

from pice_core.protocol.wire import WorkResult
from pice_core.store.logs import LogStream
from pice_core.text import one_line

_MAX_REPLY_CHARS = 2 * 2**20
_MAX_TOOL_CHARS = 20_000
_TOOL_SUBJECTS = ("command", "cmd", "file_path", "path", "pattern", "url", "query")


class Transcript:
    def __init__(self, log: LogStream, mask: Callable[[str], str], on_text: Callable[[str], None]):
        self._log = log
        self._mask = mask
        self._on_text = on_text
        self._said = io.StringIO()
        self.result = WorkResult()

    @property
    def text(self) -> str:
        return self._said.getvalue()

    def hear(self, method: str, params: dict[str, Any]) -> None:
        if method == "response/chunk" and isinstance(text := params.get("text"), str):
            self._said.write(text)
            if self._said.tell() > 2 * _MAX_REPLY_CHARS:
                kept, self._said = self.text[-_MAX_REPLY_CHARS:], io.StringIO()
                self._said.write(kept)
            self._log.feed(text)
            self._on_text(text)
        elif method == "response/tool_use":
            use = f"▸ {params.get('toolName')} {_subject(params.get('toolInput')) or ''}"
            # Masked before it is shortened, or half of a secret could slip through.
            self._log.line(one_line(self._mask(use[:_MAX_TOOL_CHARS])))
        elif method == "response/complete":
            with contextlib.suppress(msgspec.ValidationError):
                self.result = msgspec.convert(params.get("result"), WorkResult)


def _subject(tool_input: object) -> object:
    if isinstance(tool_input, dict):
        return next((tool_input[key] for key in _TOOL_SUBJECTS if key in tool_input), tool_input)
    return tool_input
