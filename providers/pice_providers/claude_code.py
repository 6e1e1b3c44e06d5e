"""Claude Code in every role, on the user's own login."""

import asyncio
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import msgspec

from pice_core.protocol import grading, wire
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.tables import Table
from pice_providers import claude_settings
from pice_providers.claude_turn import ClaudeTurn
from pice_providers.pricing import Prices, Tokens
from pice_providers.programs import SANDBOX_WORKS, Program, is_boxed, scratch, version_check
from pice_providers.server import Backend, Identity, Stream, at_host, serve

TESTED_VERSION = "2.1.361"
_PACKAGE = "@anthropic-ai/claude-code"
_HEADLESS = ("--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--strict-mcp-config")
_AGENT = ("--include-partial-messages", "--permission-prompts=none", "--setting-sources=user")
_PLANNER = ("--permission-mode=dontAsk", "--tools=Read,Glob,Grep", "--disable-slash-commands")
_IMPLEMENTER = ("--permission-mode=acceptEdits", "--tools=Read,Glob,Grep,Edit,Write,NotebookEdit,Bash,Task,Skill")
_ISOLATED = ("--safe-mode", "--tools=", "--setting-sources=", "--disable-slash-commands", "--no-session-persistence")
_SANDBOXED_NOTE = "Commands run in a sandbox. One with a shell loop may be refused: then put it in plainer form."
_UNSANDBOXED_NOTE = "Apart from simple file commands, you can run only these, exactly as they are written:"
_SANDBOX_REMEDY = "Install bubblewrap and socat, and let bubblewrap create user namespaces."
_MODEL_KEY = re.compile(r"(ANTHROPIC|CLAUDE|OPENAI|CODEX|AWS_BEARER)_\w*(KEY|TOKEN|HEADERS)(_BEDROCK)?")
_OUTER_SESSION = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT")


class ClaudeCode(Backend):
    async def start(self) -> Identity:
        self._table = msgspec.convert(self.config, Table)
        self._prices = Prices(self._table, "anthropic")
        self._program = Program("claude", f"Install it with `npm install -g {_PACKAGE}`.")
        self._connection = {} if is_boxed() else claude_settings.connection()
        self._env = {name: value for name, value in os.environ.items() if name not in _OUTER_SESSION}
        self._variables = self._env | self._connection.get("env", {})
        self._models: dict[str | None, asyncio.Task[str | None]] = {}
        self._version, status, self._sandbox_problem = await asyncio.gather(
            self._program.version(), self._program.probe("--setting-sources=user", "auth", "status"), _try_sandbox()
        )
        self.is_sandboxed = not (self._sandbox_problem or is_boxed())
        login = status.json()
        if not isinstance(login, dict):
            hint = f"pice was tested with {TESTED_VERSION}; `claude update` gets the newest."
            raise RpcError(Code.FAILED, f"`claude auth status` failed: {status.complaint}", hint=hint)
        if not login.get("loggedIn"):
            hint = "Run `claude auth login`, or set ANTHROPIC_API_KEY."
            raise RpcError(Code.AUTHENTICATION, "not logged in", hint=hint)
        self._login_renews = login.get("authMethod") in ("claude.ai", "api_key_helper")
        self._billing = self._payer(login) + at_host(self._variables.get("ANTHROPIC_BASE_URL"))
        return Identity(self._version, self._billing)

    def _payer(self, login: dict[str, Any]) -> str:
        match login:
            case {"authMethod": "third_party", "apiProvider": cloud}:
                return f"your {cloud} account"
            case {"authMethod": "claude.ai"}:
                who = f" ({login['email']})" if login.get("email") else ""
                return " ".join(filter(None, ("your Claude", login.get("subscriptionType"), "subscription"))) + who
            case {"apiKeySource": source}:
                return f"the API key from {source}"
        tokens = (name for name in ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN") if self._variables.get(name))
        return next((f"the token in {name}" for name in tokens), "your Claude Code login")

    async def diagnose(self) -> list[wire.Check]:
        sandbox = SANDBOX_WORKS
        if problem := self._sandbox_problem:
            detail = f"{problem}, so the implementer can edit, but run only the contract's commands"
            sandbox = wire.Check(name="sandbox", status="warn", detail=detail, hint=_SANDBOX_REMEDY)
        return [version_check(self._version, TESTED_VERSION, _PACKAGE), sandbox]

    async def work(self, session: wire.SessionCreate, message: str, stream: Stream) -> wire.WorkResult:
        root, turn = Path(session.working_directory), self._turn(stream)
        args = [*_HEADLESS, *_AGENT, *self._model_flag(session.model)]
        if session.read_only:
            args += _PLANNER
        elif is_boxed():
            args += [*_IMPLEMENTER, "--allowed-tools=Bash"]
        elif problem := self._sandbox_problem:
            stream.text(f"[{problem}, so only the contract's commands may run. {_SANDBOX_REMEDY}]\n")
            args += [*_IMPLEMENTER, "--append-system-prompt", "\n".join([_UNSANDBOXED_NOTE, *session.commands])]
        else:
            args += [*_IMPLEMENTER, "--append-system-prompt", _SANDBOXED_NOTE]
        settings = claude_settings.for_agent(root, session.commands, sandboxed=self.is_sandboxed)
        with scratch() as folder:
            args += _settings_flag(folder, settings)
            # With tasks in the background, a result would not be the end of the turn.
            env = self._env | {
                "CLAUDE_ENV_FILE": self._key_remover(folder),
                "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            }
            await self._program.run(turn, args, root, env, _user_message(message))
        return turn.work_result(await self._usage(turn))

    async def quote(self, request: wire.EvaluateCreate) -> wire.Price:
        if request.model not in self._models:
            self._models[request.model] = asyncio.create_task(self._full_name(request.model))
        return await self._prices.quote(await self._models[request.model], request, self._prices.output_limit(request))

    async def knows(self, model: str) -> wire.ModelAnswer:
        """Claude Code takes any name, so one that has no list price may be a mistake or merely new."""
        is_listed = await Prices(Table(), "anthropic").cost(await self._full_name(model), Tokens()) is not None
        return wire.ModelAnswer(known=is_listed or None)

    async def grade(self, request: wire.EvaluateCreate) -> wire.Grade:
        turn = self._turn(None)
        args = [*_HEADLESS, *_ISOLATED, *self._model_flag(request.model)]
        args += ["--system-prompt", grading.system_prompt()]
        args += ["--json-schema", msgspec.json.encode(grading.SCHEMA).decode()]
        args += ["--effort", request.wanted_effort] if request.wanted_effort else []
        own = {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(self._prices.output_limit(request)),
        }
        with scratch() as folder:
            args += _settings_flag(folder, self._connection | {"env": self._connection.get("env", {}) | own})
            (empty := folder / "empty").mkdir()
            await self._program.run(turn, args, empty, self._env | own, _user_message(grading.user_prompt(request)))
        return turn.grade(await self._usage(turn))

    def _turn(self, stream: Stream | None) -> ClaudeTurn:
        hint = f"Claude Code used {self._billing}. Renew that, or run `claude auth login`."
        return ClaudeTurn(stream, hint, login_renews=self._login_renews)

    def _model_flag(self, model: str | None) -> list[str]:
        return [f"--model={name}"] if (name := model or self._table.model) else []

    async def _usage(self, turn: ClaudeTurn) -> wire.CallUsage:
        usage = await self._prices.usage(None, turn.tokens)
        return usage if self._prices.are_own else msgspec.structs.replace(usage, cost_usd=turn.cost_usd)

    async def _full_name(self, model: str | None) -> str | None:
        """What an alias, or the default, stands for. The program is sent no message, so it calls no model."""
        question = {"type": "control_request", "request_id": "1", "request": {"subtype": "get_settings"}}
        with scratch() as folder:
            args = [*_HEADLESS, *_ISOLATED, *self._model_flag(model), *_settings_flag(folder, self._connection)]
            printed = await self._program.probe(*args, stdin=msgspec.json.encode(question) + b"\n", env=self._env)
        for event in printed.json_lines():
            match event:
                case {"response": {"response": {"applied": {"model": str(name)}}}}:
                    return name.removesuffix("[1m]")
        return model

    def _key_remover(self, folder: Path) -> str:
        """A script that Claude Code sources before each command, so that no command sees a model's key."""
        users_own = self._env.get("CLAUDE_ENV_FILE")
        lines = [f". {shlex.quote(users_own)}"] if users_own else []
        lines += [f"unset {name}" for name in self._variables if _MODEL_KEY.fullmatch(name)]
        (script := folder / "env.sh").write_text("\n".join(lines))
        return str(script)


def _settings_flag(folder: Path, settings: dict[str, Any]) -> list[str]:
    """As a file: settings can hold keys, and any user can read a command line."""
    (file := folder / "settings.json").write_bytes(msgspec.json.encode(settings))
    return [f"--settings={file}"]


def _user_message(text: str) -> bytes:
    """`client_composed` keeps `@path` and `/command` in it mere text."""
    message = {"type": "user", "client_composed": True, "message": {"role": "user", "content": text}}
    return msgspec.json.encode(message) + b"\n"


async def _try_sandbox() -> str | None:
    """Where bubblewrap is installed but cannot start, Claude Code would fail every command and still succeed."""
    if sys.platform != "darwin" and not is_boxed():
        if missing := [name for name in ("bwrap", "socat") if not shutil.which(name)]:
            return f"there is no sandbox without {' and '.join(missing)}"
        namespaces = ("--unshare-user", "--unshare-net", "--unshare-pid", "--proc", "/proc")
        trial = await Program("bwrap", _SANDBOX_REMEDY).probe("--ro-bind", "/", "/", *namespaces, "/bin/sh", "-c", ":")
        if trial.code:
            return f"the sandbox cannot start ({trial.complaint})"
    return None


if __name__ == "__main__":
    serve(ClaudeCode)
