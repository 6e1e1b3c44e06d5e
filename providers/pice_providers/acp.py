"""Any Agent Client Protocol agent as planner and implementer. It cannot be isolated, so it does not grade."""

import asyncio
import json
import os
from pathlib import Path
from typing import Any

import msgspec

from pice_core.processes import Child
from pice_core.protocol import framing, wire
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.tables import AcpTable
from pice_providers import acp_permissions
from pice_providers.pricing import Tokens
from pice_providers.programs import Program, Turn
from pice_providers.server import Backend, Identity, Stream, serve

_PROTOCOL_VERSION = 1
_AUTH_REQUIRED = -32000
# opencode asks for nothing unless it is told to.
_OPENCODE_PLANNER = {"edit": "deny", "bash": "deny", "external_directory": "deny"}
_OPENCODE_IMPLEMENTER = {
    "edit": "ask",
    "webfetch": "ask",
    "bash": {"*": "ask"} | dict.fromkeys(("ls", "ls -la", "pwd", "git status", "git diff"), "allow"),
}


class AcpTurn(Turn):
    """One prompt to one new session. Each of pice's requests has its method as its id."""

    def __init__(self, stream: Stream, session: wire.SessionCreate, login_hint: str):
        super().__init__(stream)
        self.cost_usd: float | None = None
        self._session = session
        self._login_hint = login_hint
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._calls: dict[str, dict[str, Any]] = {}
        self._said: list[str] = []  # since its last tool call

    async def begin(self, child: Child, prompt: bytes) -> None:
        self._prompt = [{"type": "text", "text": prompt.decode()}]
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
                is_login = code == _AUTH_REQUIRED
                hint = self._login_hint if is_login else ""
                self.end(RpcError(Code.AUTHENTICATION if is_login else Code.FAILED, f"{method}: {said}", hint=hint))
            case {"id": str(method), "result": result}:
                self._go_on(method, result or {})

    def _go_on(self, answered: str, result: Any) -> None:
        if answered == "initialize":
            self._ask("session/new", cwd=self._session.working_directory, mcpServers=[])
        elif answered == "session/prompt":
            self._finish(result)
        elif answered == "session/new" and self._session.model:
            self._id = result.get("sessionId")
            options = (option["id"] for option in result.get("configOptions", []) if option.get("category") == "model")
            choice = {"configId": next(options, "model"), "value": self._session.model}
            self._ask("session/set_config_option", sessionId=self._id, **choice)
        else:
            self._ask("session/prompt", sessionId=result.get("sessionId") or self._id, prompt=self._prompt)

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
            case {"sessionUpdate": "usage_update", "cost": {"amount": int(cost) | float(cost), "currency": "USD"}}:
                self.cost_usd = cost or None  # zero is what agents report for a model whose price they do not know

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
        if usage := result.get("usage"):
            keys = ("inputTokens", "cachedReadTokens", "cachedWriteTokens", "outputTokens")
            fresh, read, written, output = (usage.get(key) or 0 for key in keys)
            self.tokens = Tokens(fresh + read + written, read, written, output)
        self.answer = "".join(self._said)
        if self.denied and not self._session.read_only:
            self.answer += f"\nBLOCKED: it asks for permission to {'; '.join(dict.fromkeys(self.denied))}"
        elif result.get("stopReason") != "end_turn":
            self.end(RpcError(Code.FAILED, f"it stopped early ({result.get('stopReason')})"))
        self.end()


class Acp(Backend):
    can_grade = False

    async def start(self) -> Identity:
        self._table = msgspec.convert(self.config, AcpTable)
        self._name, *self._args = self._table.agent
        self._program = Program(self._name, "Install it, or name another as `agent` in this provider's table.")
        return Identity("", f"what {self._name} is logged in to")

    async def diagnose(self) -> list[wire.Check]:
        detail = "it has none, and only what the agent asks permission for can be refused"
        return [wire.Check(name="sandbox", status="warn", detail=detail, hint="`pice auto` confines it.")]

    async def work(self, session: wire.SessionCreate, message: str, stream: Stream) -> wire.WorkResult:
        session = msgspec.structs.replace(session, model=session.model or self._table.model)
        turn = AcpTurn(stream, session, f"Log in to {self._name}.")
        env = {"OPENCODE_PERMISSION": json.dumps(_OPENCODE_IMPLEMENTER), **os.environ}
        if session.read_only:
            env["OPENCODE_PERMISSION"] = json.dumps(_OPENCODE_PLANNER)
        await self._program.run(turn, self._args, Path(session.working_directory), env, message.encode())
        tokens = turn.tokens or Tokens()
        return turn.work_result(wire.CallUsage(tokens.input, tokens.output, turn.cost_usd))


if __name__ == "__main__":
    serve(Acp)
