"""Reads what `pi --mode json` writes."""

import re
from typing import Any

from pice_core.protocol.framing import RpcError
from pice_providers.failures import NoAnswer, limit_reached, vendor_failure
from pice_providers.pricing import Tokens
from pice_providers.server import Stream
from pice_providers.turn import Turn

LOGIN_HINT = "Run `pi` and type /login, or set a model vendor's API key."
_STATUS = re.compile(r"(?:[\w ]+ error \()?(\d{3})\b")
_USAGE_LIMIT = re.compile(r"You have hit your .*usage limit(?:.* in ~(?P<minutes>\d+) min)?")
_REFUSALS = ("refusal", "content_filter", "incomplete.content_filter")  # by the API that pi spoke


class PiTurn(Turn):
    def __init__(self, stream: Stream | None):
        super().__init__(stream)
        self.cost_usd = 0.0
        self._last: dict[str, Any] = {}

    @property
    def model(self) -> str | None:
        return self._last.get("model")

    def hear(self, event: object) -> None:
        match event:
            case {"type": "message_update", "assistantMessageEvent": {"type": "text_delta", "delta": str(text)}}:
                self.say(text)
            case {"type": "message_update", "assistantMessageEvent": {"type": "text_end"}}:
                self.say("\n")
            case {"type": "tool_execution_start", "toolName": str(name), "args": given}:
                self.use(name, given)
            case {"type": "message_end", "message": dict(message)} if message.get("role") == "assistant":
                self._last = message
                self._count(message.get("usage", {}))
            case {"type": "compaction_end", "result": {"usage": dict(usage)}}:
                self._count(usage)
            case {"type": "auto_retry_start", "errorMessage": str(said), "attempt": int(attempt)}:
                self.retrying(_failure(said), attempt)
            case {"type": "agent_settled"}:
                self._settle()

    def _count(self, usage: dict[str, Any]) -> None:
        more = Tokens.of_parts(*(usage.get(key, 0) for key in ("input", "cacheRead", "cacheWrite", "output")))
        self.tokens = Tokens.total([self.tokens or Tokens(), more])
        self.cost_usd += usage.get("cost", {}).get("total", 0)

    def _settle(self) -> None:
        """pi exits with 0 whatever happened, so the last message's stop reason alone tells."""
        reason = self._last.get("stopReason")
        said = self._last.get("errorMessage") or f"it stopped early ({reason})"
        if reason == "stop":
            self.answer = "".join(block.get("text", "") for block in self._last.get("content", []))
            self.end()
        elif reason == "length":
            self.end(NoAnswer("the answer was cut short at the model's limit, or at the end of its context"))
        elif self._last.get("rawStopReason") in _REFUSALS:
            self.end(NoAnswer(f"the model refused: {said}"))
        else:
            self.end(_failure(said))


def _failure(said: str) -> RpcError:
    if limit := _USAGE_LIMIT.match(said):
        return limit_reached(said, max(int(limit["minutes"]), 1) * 60 if limit["minutes"] else None)
    status = _STATUS.match(said)
    return vendor_failure(int(status[1]) if status else None, said, LOGIN_HINT)
