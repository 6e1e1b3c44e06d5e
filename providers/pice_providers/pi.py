"""The pi agent in every role, on the user's own logins. It has no sandbox, and asks no permission."""

import asyncio
import os
from pathlib import Path
from typing import Any

import msgspec

from pice_core.protocol import grading, wire
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.tables import Table
from pice_providers.pi_turn import LOGIN_HINT, PiTurn
from pice_providers.pricing import Prices
from pice_providers.programs import Program, scratch, version_check
from pice_providers.server import Backend, Identity, Stream, at_host, serve

TESTED_VERSION = "1.12.0"
_PACKAGE = "@earendil-works/pi-coding-agent"
_AGENT = ("--no-approve", "--no-context-files")  # a project's extensions do not run, and AGENTS.md is in the prompt
_INERT = (*_AGENT, "--no-extensions", "--no-mcp", "--no-prompt-templates")
_PLANNER = (*_INERT, "--tools", "read,grep,find,ls")
_ISOLATED = (*_INERT, "--no-tools", "--no-skills", "--no-session", "--append-system-prompt", "")


class Pi(Backend):
    async def start(self) -> Identity:
        self._table = msgspec.convert(self.config, Table)
        self._program = Program("pi", f"Install it with `npm install -g {_PACKAGE}`, on Node 22.19 or newer.")
        self._models: dict[str | None, asyncio.Task[dict[str, Any]]] = {}
        model = self._model(None)
        self._version = await self._program.version()
        default = await model
        if default["provider"] == "unknown":
            raise RpcError(Code.AUTHENTICATION, "not logged in", hint=LOGIN_HINT)
        self._prices = Prices(self._table, default["provider"])
        return Identity(self._version, f"pi's login for {default['provider']}{at_host(default.get('baseUrl'))}")

    def _model(self, asked: str | None) -> asyncio.Task[dict[str, Any]]:
        """What pi knows of the model that it would use. No message is sent."""

        async def ask() -> dict[str, Any]:
            args = ["--mode", "rpc", *_AGENT, "--no-mcp", "--no-tools", "--no-session", *self._model_flag(asked)]
            printed = await self._program.probe(*args, stdin=b'{"type": "get_state"}\n')
            for event in printed.json_lines():
                match event:
                    case {"command": "get_state", "data": {"model": dict(model)}}:
                        return model
            raise RpcError(Code.MODEL_UNAVAILABLE, printed.complaint, hint="`pi --list-models` shows its models.")

        if asked not in self._models:
            self._models[asked] = asyncio.create_task(ask())
        return self._models[asked]

    def _model_flag(self, model: str | None) -> list[str]:
        return ["--model", name] if (name := model or self._table.model) else []

    async def diagnose(self) -> list[wire.Check]:
        detail, hint = "it has none, so its commands can do all that you can", "`pice auto` confines it."
        sandbox = wire.Check(name="sandbox", status="warn", detail=detail, hint=hint)
        return [version_check(self._version, TESTED_VERSION, _PACKAGE), sandbox]

    async def knows(self, model: str) -> wire.ModelAnswer:
        try:
            await self._model(model)
        except RpcError as error:
            return wire.ModelAnswer(known=False if error.code == Code.MODEL_UNAVAILABLE else None)
        return wire.ModelAnswer(known=True)

    async def work(self, session: wire.SessionCreate, message: str, stream: Stream) -> wire.WorkResult:
        turn = PiTurn(stream)
        args = ["--mode", "json", *(_PLANNER if session.read_only else _AGENT), *self._model_flag(session.model)]
        await self._program.run(turn, args, Path(session.working_directory), os.environ, message.encode())
        return turn.work_result(await self._usage(turn))

    async def quote(self, request: wire.EvaluateCreate) -> wire.Price:
        model, prices = await self._model(request.model), self._prices
        if not prices.are_own and (cost := model.get("cost", {})).get("output"):
            prices = Prices(Table(input_usd_per_mtok=cost["input"], output_usd_per_mtok=cost["output"]), "")
        return await prices.quote(model["id"], request, self._prices.output_limit(request))

    async def grade(self, request: wire.EvaluateCreate) -> wire.Grade:
        turn = PiTurn(None)
        args = ["--mode", "json", *_ISOLATED, "--system-prompt", grading.system_prompt()]
        args += self._model_flag(request.model)
        args += ["--thinking", request.wanted_effort] if request.wanted_effort else []
        with scratch() as empty:
            await self._program.run(turn, args, empty, os.environ, grading.user_prompt(request).encode())
        return turn.grade(await self._usage(turn))

    async def _usage(self, turn: PiTurn) -> wire.CallUsage:
        """pi reports a cost of zero for a model whose price it does not know."""
        if self._prices.are_own or not turn.cost_usd:
            return await self._prices.usage(turn.model, turn.tokens, is_sum=turn.stream is not None)
        return msgspec.structs.replace(await self._prices.usage(None, turn.tokens), cost_usd=turn.cost_usd)


if __name__ == "__main__":
    serve(Pi)
