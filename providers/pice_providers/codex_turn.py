"""Reads what `codex exec --json` writes. Its errors are sentences, but they come as events of their own."""

import re
from datetime import datetime
from typing import Any

from pice_core.protocol.framing import RpcError
from pice_providers.failures import NoAnswer, limit_reached, seconds, vendor_failure
from pice_providers.pricing import Tokens
from pice_providers.server import Stream
from pice_providers.turn import Turn

LOG_FILTER = "error,codex_core::responses_retry=warn"  # only its log tells how long a server asked it to wait
_LOGGED_WAIT = re.compile(
    r"responses_retry: .* retries=(?P<attempt>\d+) .* delay=(?P<delay>[\d.]+)(?P<unit>ms|s) .* http_status_code=429"
)
_LOGGED_DENIAL = re.compile(r"codex_core::tools::router: error=(patch rejected: [^;]*)")
_RETRY = re.compile(r"Reconnecting\.\.\. (?P<attempt>\d+)\S* \((?P<cause>.*)\)$", re.S)
_STATUS = re.compile(r"(?:unexpected status|exceeded retry limit, last status:) (\d{3})")
_USAGE_LIMIT = re.compile(r"You.ve hit your usage limit")
_LOST_LOGIN = re.compile(r"Your access token could not be refreshed|Missing environment variable")
_INCOMPLETE = re.compile(r"Incomplete response returned, reason: (max_output_tokens|content_filter)")
_RESET = re.compile(r"again at (?:(?P<day>\w{3} \d+)\w\w, (?P<year>\d{4}) )?(?P<time>\d+:\d\d [AP]M)")
_RECHECK_SECS = 10.0  # a reset is given to the minute
_NOISE = ("WARNING: proceeding, even though we could not create PATH aliases",)


class CodexTurn(Turn):
    def __init__(self, stream: Stream | None, login_hint: str, *, on_websocket: bool = False):
        super().__init__(stream)
        self._login_hint = login_hint
        self._on_websocket = on_websocket

    def hear(self, event: object) -> None:
        match event:
            case {"type": "item.started", "item": item}:
                self._hear_tool(item)
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                self.answer = text
                self.say(f"{text}\n")
            case {"type": "item.completed", "item": {"status": "declined", "command": str(command)}}:
                self.denied.append(command)
            case {"type": "item.completed", "item": {"type": "error", "message": str(warning)}}:
                self._on_websocket &= not warning.startswith("Falling back from WebSockets")
                self.overhear(warning)
            case {"type": "error", "message": str(message)} if retry := _RETRY.match(message):
                self._hear_retry(retry["cause"], int(retry["attempt"]))
            case {"type": "turn.completed", "usage": dict(usage)}:
                self.tokens = _tokens(usage)
                self.end()
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                self.end(self._failure(message))

    def overhear(self, line: str) -> None:
        if wait := _LOGGED_WAIT.search(line):
            limit = limit_reached("the model's server answered 429", seconds(wait["delay"], wait["unit"]))
            self.retrying(limit, int(wait["attempt"]))
        elif not line.startswith(_NOISE):
            super().overhear(line)
        if denial := _LOGGED_DENIAL.search(line):
            self.denied.append(denial[1])

    def _hear_retry(self, cause: str, attempt: int) -> None:
        status = int(found[1]) if (found := _STATUS.match(cause)) else None
        if status == 429 and attempt == 1:
            return  # the log brings this one, with its wait
        if self._on_websocket and status not in (401, 429):
            return  # many a proxy refuses those, and after five tries Codex goes on without
        self.retrying(self._failure(cause), attempt)

    def _hear_tool(self, item: object) -> None:
        match item:
            case {"type": "command_execution", "command": command}:
                self.use("shell", {"command": command})
            case {"type": "file_change", "changes": list(changes)}:
                for change in changes:
                    self.use("edit", change)
            case {"type": "mcp_tool_call", "tool": str(tool), **call}:
                self.use(tool, call.get("arguments"))
            case {"type": "web_search", "query": query}:
                self.use("search", {"query": query})

    def _failure(self, message: str) -> RpcError:
        if _USAGE_LIMIT.match(message):
            return limit_reached(message, _seconds_to_reset(message))
        if incomplete := _INCOMPLETE.search(message):
            return NoAnswer(incomplete[0])
        if _LOST_LOGIN.match(message):
            return vendor_failure(401, message, self._login_hint)
        status = _STATUS.match(message)
        return vendor_failure(int(status[1]) if status else None, message, self._login_hint)


def _tokens(usage: dict[str, Any]) -> Tokens:
    keys = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")
    return Tokens(*(usage.get(key, 0) for key in keys))


def _seconds_to_reset(message: str) -> float | None:
    """From `… again at 2:27 PM.` or `… again at Jan 6th, 2027 5:27 PM.`, in local time."""
    if not (found := _RESET.search(message)):
        return None
    now = datetime.now()
    day = f"{found['day']}, {found['year']}" if found["day"] else f"{now:%b %d, %Y}"
    reset = datetime.strptime(f"{day} {found['time']}", "%b %d, %Y %I:%M %p")
    return max(reset.timestamp() - now.timestamp(), _RECHECK_SECS)
