"""The client's side of one conversation in the Agent Client Protocol."""

import asyncio
import os
from typing import Any

from pice_core.processes import Child
from pice_core.protocol import framing, wire
from pice_core.protocol.framing import Code, RpcError
from pice_providers import acp_permissions
from pice_providers.failures import vendor_failure
from pice_providers.pricing import Tokens
from pice_providers.server import Stream
from pice_providers.turn import Turn

_PROTOCOL_VERSION = 1
_AUTH_REQUIRED = -32000


class AcpTurn(Turn):
    """One prompt to one new session. Each of pice's requests has its method as its id."""

    def __init__(self, stream: Stream, session: wire.SessionCreate, login_hint: str):
        super().__init__(stream)
        self.cost_usd: float | None = None
        self._session = session
        self._login_hint = login_hint
        self._prompt = ""
        self._id: str | None = None  # the agent's name for the session
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._calls: dict[str, dict[str, Any]] = {}
        self._said: list[str] = []  # since its last tool call

    async def begin(self, child: Child, prompt: bytes) -> None:
        self._prompt = prompt.decode()
        self._ask("initialize", protocolVersion=_PROTOCOL_VERSION, clientCapabilities={})
        exited = asyncio.create_task(child.wait())
        exited.add_done_callback(lambda _: self._outbox.put_nowait(None))
        while frame := await self._outbox.get():
            await child.write(frame)
        child.close_stdin()

    def end(self, failure: RpcError | None = None) -> None:
        super().end(failure)
        self._outbox.put_nowait(None)

    def _ask(self, method: str, **params: object) -> None:
        self._outbox.put_nowait(framing.encode(id=method, method=method, params=params))

    def hear(self, event: object) -> None:
        match event:
            case {"method": "session/update", "params": {"update": update}}:
                self._hear_update(update)
            case {"method": "session/request_permission", "id": asker, "params": dict(params)}:
                self._outbox.put_nowait(framing.encode(id=asker, result={"outcome": self._decide(params)}))
            case {"method": str(method), "id": asker}:
                refusal = RpcError(Code.UNKNOWN_METHOD, f"unknown method {method}")
                self._outbox.put_nowait(framing.encode(id=asker, error=refusal.to_wire()))
            case {"id": str(method), "error": {"code": code, "message": said}}:
                status = 401 if code == _AUTH_REQUIRED else None
                self.end(vendor_failure(status, f"{method}: {said}", self._login_hint))
            case {"id": str(method), "result": result}:
                self._go_on(method, result or {})

    def _go_on(self, answered: str, result: Any) -> None:
        match answered:
            case "initialize" if (version := result.get("protocolVersion")) != _PROTOCOL_VERSION:
                message = f"it speaks version {version} of the Agent Client Protocol, and pice {_PROTOCOL_VERSION}"
                self.end(RpcError(Code.FAILED, message))
            case "initialize":
                self._ask("session/new", cwd=self._session.working_directory, mcpServers=[])
            case "session/new":
                self._id = result.get("sessionId")
                if self._session.model:
                    self._choose_model(result.get("configOptions") or [])
                else:
                    self._send_prompt()
            case "session/set_config_option":
                self._send_prompt()
            case "session/prompt":
                self._finish(result)

    def _choose_model(self, options: list[dict[str, Any]]) -> None:
        option = next((option["id"] for option in options if option.get("category") == "model"), "model")
        self._ask("session/set_config_option", sessionId=self._id, configId=option, value=self._session.model)

    def _send_prompt(self) -> None:
        self._ask("session/prompt", sessionId=self._id, prompt=[{"type": "text", "text": self._prompt}])

    def _hear_update(self, update: Any) -> None:
        match update:
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
                self._said.append(text)
                self.say(text)
            case {"sessionUpdate": "tool_call" | "tool_call_update"}:
                self._said.clear()
                if update.get("status") in ("completed", "failed"):
                    call = self._calls.pop(update["toolCallId"], {}) | update
                    self.use(call.get("kind") or "tool", call.get("rawInput") or call.get("title"))
                else:
                    self._known(update)
            case {"sessionUpdate": "usage_update"}:
                if usage := update.get("cumulativeUsage"):
                    self.tokens = _tokens(usage)
                if (cost := update.get("cost") or {}).get("currency") == "USD":
                    self.cost_usd = cost["amount"] or None  # agents report zero where they know no price

    def _known(self, update: dict[str, Any]) -> dict[str, Any]:
        """A call is told of in pieces."""
        call = self._calls.setdefault(update["toolCallId"], {})
        call |= {key: value for key, value in update.items() if value}
        return call

    def _decide(self, request: dict[str, Any]) -> dict[str, str]:
        call = self._known(request["toolCall"])
        is_confined = "PICE_SANDBOX_KIND" in os.environ and not self._session.read_only
        is_allowed = is_confined or acp_permissions.is_allowed(call, self._session)
        if not is_allowed:
            self.denied.append(acp_permissions.described(call))
        wanted = "allow_once" if is_allowed else "reject_once"  # never "always", which would outlast this session
        options = (option["optionId"] for option in request["options"] if option["kind"] == wanted)
        return next(({"outcome": "selected", "optionId": option} for option in options), {"outcome": "cancelled"})

    def _finish(self, result: dict[str, Any]) -> None:
        if not self.tokens and (usage := result.get("usage")):
            self.tokens = _tokens(usage)
        self.answer = "".join(self._said)
        if self.denied and not self._session.read_only:
            self.answer += f"\nBLOCKED: it asks for permission to {'; '.join(dict.fromkeys(self.denied))}"
        elif result.get("stopReason") != "end_turn":
            self.end(RpcError(Code.FAILED, f"it stopped early ({result.get('stopReason')})"))
        self.end()


def _tokens(usage: dict[str, Any]) -> Tokens:
    """The protocol counts cached and thought tokens within input and output, and opencode beside them."""
    keys = ("inputTokens", "cachedReadTokens", "cachedWriteTokens", "outputTokens", "thoughtTokens")
    given, read, written, output, thought = (usage.get(key) or 0 for key in keys)
    if usage.get("totalTokens") == given + output:
        return Tokens(given, read, written, output)
    return Tokens.of_parts(given, read, written, output + thought)
