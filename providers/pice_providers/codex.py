"""Codex in every role, on the user's own login."""

import asyncio
import os
import platform
import sys
from pathlib import Path
from typing import Any

import msgspec

from pice_core.protocol import grading, wire
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.tables import Table
from pice_providers.codex_home import CodexHome, toml_value
from pice_providers.codex_turn import LOG_FILTER, CodexTurn
from pice_providers.pricing import Prices
from pice_providers.programs import PROBE_SECS, SANDBOX_WORKS, Program, is_boxed, scratch, version_check
from pice_providers.server import Backend, Identity, Stream, at_host, serve

TESTED_VERSION = "0.182.0"
_PACKAGE = "@openai/codex"
_NATIVE = f"codex-{sys.platform}-*/vendor/{platform.machine().replace('arm64', 'aarch64')}-*/bin/codex"
_HEADLESS = ("exec", "--json", "--skip-git-repo-check")
_AGENT = {
    "approval_policy": "never",
    "project_doc_max_bytes": 0,  # AGENTS.md is in the prompt already
    "allow_login_shell": False,  # a login shell resets PATH, and the virtual environment is lost
    "shell_environment_policy.ignore_default_excludes": False,  # so that no command sees a key
    "sandbox_workspace_write.exclude_slash_tmp": True,
    "features.unbounded_connection_retries": False,
}
_SANDBOX_REMEDY = (
    "Codex confines commands with bubblewrap, which must be allowed to create user namespaces. Where it cannot be, "
    'set provider.name = "claude-code" in .pice/config.toml: Codex can still grade.'
)
_USAGE_ERROR = 2


class Codex(Backend):
    async def start(self) -> Identity:
        self._table = msgspec.convert(self.config, Table)
        self.is_sandboxed = not is_boxed()  # without its sandbox it refuses to work
        self._home = CodexHome(os.environ, is_read=not is_boxed())
        self._url = (self._home.endpoint or {}).get("base_url") or self._home.config.get("openai_base_url")
        self._prices = Prices(self._table, "openai", self._url)
        self._env = {"RUST_LOG": LOG_FILTER, **os.environ}
        millis = os.environ.get("PICE_CODEX_CLI_PROBE_TIMEOUT_MS", "")
        self._program = Program(
            os.environ.get("PICE_CODEX_CLI") or "codex",
            f"Install it with `npm install -g {_PACKAGE}`, or name its program in PICE_CODEX_CLI.",
            int(millis) / 1000 if millis.isdecimal() else PROBE_SECS,
        )
        # Only where it runs no tool: the launcher may set up what those need.
        self._direct = self._program.past_npm(f"{_PACKAGE}/bin/codex.js", _NATIVE)
        self._catalog = asyncio.create_task(self._read_catalog())
        self._version, payer = await asyncio.gather(self._direct.version(), self._payer())
        self._billing = payer + at_host(self._url)
        return Identity(self._version, self._billing)

    async def _payer(self) -> str:
        endpoint = self._home.endpoint
        if endpoint and (name := endpoint.get("env_key")):
            if not os.environ.get(name) and not (self._home.folder / ".env").exists():
                hint = f"{self._home.folder / 'config.toml'} names it as the key for {endpoint['name']}."
                raise RpcError(Code.AUTHENTICATION, f"{name} is not set", hint=hint)
            return f"the API key from {name}"
        if endpoint and not endpoint.get("requires_openai_auth"):
            return f"Codex's model provider {endpoint['name']}"
        if os.environ.get("CODEX_API_KEY"):
            return "the API key from CODEX_API_KEY"
        status = await self._direct.probe("login", "status")
        if status.code == 0:
            return "your ChatGPT plan" if "ChatGPT" in status.out + status.err else "the key that `codex login` stored"
        if key := os.environ.get("OPENAI_API_KEY"):  # which Codex itself does not read
            self._env["CODEX_API_KEY"] = key
            return "the API key from OPENAI_API_KEY"
        if is_boxed():  # its config, which may name another endpoint, is out of sight
            return "what Codex is set up with in the box"
        message = "not logged in" if "Not logged in" in status.err else f"`codex login status`: {status.complaint}"
        raise RpcError(Code.AUTHENTICATION, message, hint="Run `codex login`, or set OPENAI_API_KEY.")

    async def _read_catalog(self) -> list[dict[str, Any]]:
        """The models that this login may use, the default first."""
        try:
            printed = await self._direct.probe("debug", "models")
        except RpcError:
            return []
        match printed.json():
            case {"models": list(models)}:
                return sorted(models, key=lambda model: (model.get("visibility") != "list", model.get("priority", 0)))
        return []

    async def _model(self, asked: str | None) -> str | None:
        named = asked or self._table.model or self._home.config.get("model")
        return named or next((model["slug"] for model in await self._catalog), None)

    async def _sandbox_problem(self) -> str | None:
        """Without its sandbox, Codex would fail every command and still succeed."""
        trial = await self._program.probe("sandbox", "/bin/sh", "-c", ":")
        return None if trial.code in (0, _USAGE_ERROR) else f"its sandbox cannot start ({trial.complaint})"

    async def _sandbox_mode(self, session: wire.SessionCreate) -> str:
        if is_boxed() and (not session.read_only or await self._sandbox_problem()):
            return "danger-full-access"
        if problem := await self._sandbox_problem():
            raise RpcError(Code.FAILED, problem, hint=_SANDBOX_REMEDY)
        return "read-only" if session.read_only else "workspace-write"

    async def knows(self, model: str) -> wire.ModelAnswer:
        answer = wire.ModelAnswer.among(model, [entry["slug"] for entry in await self._catalog])
        return answer if answer.known or not self._home.endpoint else wire.ModelAnswer()

    async def diagnose(self) -> list[wire.Check]:
        sandbox = SANDBOX_WORKS
        if problem := await self._sandbox_problem():
            sandbox = wire.Check(name="sandbox", status="fail", detail=problem, hint=_SANDBOX_REMEDY)
        return [version_check(self._version, TESTED_VERSION, _PACKAGE), sandbox]

    async def work(self, session: wire.SessionCreate, message: str, stream: Stream) -> wire.WorkResult:
        args, config = [*_HEADLESS, f"--sandbox={await self._sandbox_mode(session)}"], dict(_AGENT)
        if session.read_only:  # the user's rules and MCP servers act outside the sandbox
            args.append("--ignore-rules")
            if servers := self._home.config.get("mcp_servers"):
                config["mcp_servers"] = {name: {"enabled": False} for name in servers}
        args += [f"--config={key}={toml_value(value)}" for key, value in config.items()]
        args += [f"--model={name}"] if (name := session.model or self._table.model) else []
        turn = self._turn(stream)
        with scratch() as folder:  # tests need a temporary folder, but not everyone's
            env = self._env | {"TMPDIR": str(folder)}
            await self._program.run(turn, [*args, "-"], Path(session.working_directory), env, message.encode())
        return turn.work_result(await self._prices.usage(await self._model(session.model), turn.tokens, is_sum=True))

    async def quote(self, request: wire.EvaluateCreate) -> wire.Price:
        return await self._prices.quote(await self._model(request.model), request, self._prices.output_limit(request))

    async def grade(self, request: wire.EvaluateCreate) -> wire.Grade:
        model, catalog, turn = await self._model(request.model), await self._catalog, self._turn(None)
        args = [*_HEADLESS, "--sandbox=read-only", "--ephemeral", "--ignore-rules"]
        args += [f"--model={model}"] if model else []
        if effort := request.wanted_effort:
            args.append(f"--config=model_reasoning_effort={toml_value(_supported(effort, model, catalog))}")
        with scratch() as folder:
            env = self._env | self._home.isolated(folder, catalog)
            (schema := folder / "schema.json").write_bytes(msgspec.json.encode(grading.SCHEMA))
            (empty := folder / "empty").mkdir()
            args += [f"--output-schema={schema}", "-"]
            await self._direct.run(turn, args, empty, env, grading.user_prompt(request).encode())
        return turn.grade(await self._prices.usage(model, turn.tokens))

    def _turn(self, stream: Stream | None) -> CodexTurn:
        self._prices.preload()
        hint = f"Codex used {self._billing}. Renew that, or run `codex login`."
        if not stream and self._home.config.get("cli_auth_credentials_store") in ("keyring", "auto"):
            hint = 'A grader cannot reach a login in the keyring: set cli_auth_credentials_store = "file" in '
            hint += f"{self._home.folder / 'config.toml'} and run `codex login`, or set CODEX_API_KEY."
        endpoint = self._home.endpoint
        return CodexTurn(stream, hint, on_websocket=endpoint is None or bool(endpoint.get("supports_websockets")))


def _supported(effort: str, model: str | None, catalog: list[dict[str, Any]]) -> str:
    """A model that stops short of the highest efforts gets the highest that it has."""
    known = [entry for entry in catalog if entry["slug"] == model]
    levels = [level["effort"] for entry in known for level in entry.get("supported_reasoning_levels", [])]
    return levels[-1] if levels and effort in ("xhigh", "max") and effort not in levels else effort


if __name__ == "__main__":
    serve(Codex)
