"""Reads what `claude --print --output-format stream-json` writes."""

import time
from typing import Any

from pice_core.protocol.framing import Code, RpcError
from pice_providers.failures import NoAnswer, limit_reached, vendor_failure
from pice_providers.pricing import Tokens
from pice_providers.server import Stream
from pice_providers.turn import Turn

_LONG_WAIT_SECS = 60.0  # asked to wait longer than this, Claude Code gives up without saying how long
_TOKEN_KEYS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")


class ClaudeTurn(Turn):
    def __init__(self, stream: Stream | None, login_hint: str, *, login_renews: bool):
        super().__init__(stream)
        self.cost_usd: float | None = None
        self._login_hint = login_hint
        self._may_renew = login_renews
        self._resets_at: float | None = None
        self._block_was_streamed = False

    def hear(self, event: Any) -> None:
        match event:
            case {"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": str(text)}}}:
                self._block_was_streamed = True
                self.say(text)
            case {"type": "assistant", "is_api_error_message": True}:
                pass  # the result repeats it
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                for block in blocks:
                    self._hear_block(block)
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": int(at)}}:
                self._resets_at = at
            case {"type": "system", "subtype": "api_retry", "error_status": 401} if self._may_renew:
                self._may_renew = False  # its token may just have expired, and the next try has a new one
            case {"type": "system", "subtype": "api_retry"}:
                self._hear_retry(event)
            case {"type": "system", "subtype": "model_fallback", "content": str(notice)}:
                self.overhear(notice)
            case {"type": "result"}:
                self._hear_result(event)

    def _hear_retry(self, retry: dict[str, Any]) -> None:
        status, wait = retry.get("error_status"), retry.get("retry_delay_ms", 0) / 1000
        message = f"the model's server answered {status}" if status else "the connection to the model failed"
        self.retrying(self._failure(status, message, wait), retry.get("attempt", 1))

    def _hear_block(self, block: object) -> None:
        match block:
            case {"type": "text", "text": str(text)}:
                self.say("\n" if self._block_was_streamed else f"{text}\n")
                self._block_was_streamed = False
            case {"type": "tool_use", "name": str(name), "input": given}:
                self.use(name, given)

    def _hear_result(self, result: dict[str, Any]) -> None:
        models = list(result.get("modelUsage", {}).values())  # unlike `usage`, this counts subagents too
        self.tokens = Tokens.of_parts(*(sum(model.get(key, 0) for model in models) for key in _TOKEN_KEYS))
        if all(model.get("costBasis") != "unknown" for model in models):  # else its figure is another model's price
            self.cost_usd = result.get("total_cost_usd")
        for denial in result.get("permission_denials", []):
            given = denial.get("tool_input", {})
            subject = given.get("file_path") or given.get("command", "")
            self.denied.append(f"{denial.get('tool_name')} {subject}".strip())
        self.answer = result.get("structured_output") or result.get("result")
        self.end(self._failure_of(result))

    def _failure_of(self, result: dict[str, Any]) -> RpcError | None:
        if result.get("is_error") is False:  # so its text is the model's, and tells of no fault
            reason = result.get("terminal_reason", "completed")
            return None if reason == "completed" else RpcError(Code.FAILED, f"it stopped early ({reason})")
        said = result.get("result") or " ".join(result.get("errors", [])) or f"it stopped: {result.get('subtype')}"
        match result:
            case (
                {"subtype": "error_max_structured_output_retries"}
                | {"api_error": "max_output_tokens"}
                | {"stop_reason": "refusal"}
            ):
                return NoAnswer(said)
        if said.startswith("Not logged in"):
            return RpcError(Code.AUTHENTICATION, said, hint=self._login_hint)
        status = result.get("api_error_status")
        return self._failure(status, said, _LONG_WAIT_SECS if status == 429 else None)

    def _failure(self, status: int | None, message: str, wait: float | None) -> RpcError:
        if status == 429 and self._resets_at:
            return limit_reached(message, max(self._resets_at - time.time(), 0) + 1)
        if wait is not None and wait < 1:
            wait = None  # a back-off of its own, which would start anew with each run: the host's grows
        return vendor_failure(status, message, self._login_hint, wait)
