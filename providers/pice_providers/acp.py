"""Any Agent Client Protocol agent as planner and implementer. It cannot be isolated, so it does not grade."""

import json
import os
from pathlib import Path

import msgspec

from pice_core.protocol import wire
from pice_core.protocol.tables import AcpTable
from pice_providers.acp_turn import AcpTurn
from pice_providers.pricing import Tokens
from pice_providers.programs import Program, version_check
from pice_providers.server import Backend, Identity, Stream, serve

TESTED_VERSION = "1.19.6"  # of opencode
_PACKAGE = "opencode-ai"
# opencode asks for nothing unless it is told to.
_OPENCODE_PLANNER = {"edit": "deny", "bash": "deny", "external_directory": "deny"}
_OPENCODE_IMPLEMENTER = {
    "edit": "ask",
    "webfetch": "ask",
    "bash": {"*": "ask"} | dict.fromkeys(("ls", "ls -la", "pwd", "git status", "git diff"), "allow"),
}


class Acp(Backend):
    can_grade = False

    async def start(self) -> Identity:
        self._table = msgspec.convert(self.config, AcpTable)
        self._name, *self._args = self._table.agent
        self._program = Program(self._name, "Install it, or name another as `agent` in this provider's table.")
        return Identity("", f"what {self._name} is logged in to")

    async def diagnose(self) -> list[wire.Check]:
        detail = "it has none, and only what the agent asks permission for can be refused"
        sandbox = wire.Check(name="sandbox", status="warn", detail=detail, hint="`pice auto` confines it.")
        return [await self._version_check(), sandbox]

    async def _version_check(self) -> wire.Check:
        if Path(self._name).name == "opencode":
            return version_check(await self._program.version(), TESTED_VERSION, _PACKAGE)
        detail = f"pice was tested with opencode, and with no version of {self._name}"
        return wire.Check(name="version", status="warn", detail=detail, hint="`pice doctor --provider NAME` tries it.")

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
