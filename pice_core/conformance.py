"""Takes one provider through the protocol, as a run would and as it must not. This does call its model."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import msgspec

from pice_core.config.policy import PolicyFiles, load_settings
from pice_core.config.providers import BUNDLED, command_of
from pice_core.config.settings import Settings
from pice_core.documents.document import nearest
from pice_core.errors import PiceError
from pice_core.host.connection import Connection
from pice_core.host.pool import initialize
from pice_core.processes import Child
from pice_core.project import Project
from pice_core.protocol import wire
from pice_core.protocol.framing import Code, RpcError
from pice_core.secrets.masking import Masker
from pice_core.store.logs import LogStream
from pice_core.text import one_line

_PROMPT_SECS = 10
_EXIT_SECS = 5
_CRITERIA = ("Adds two numbers", "Names are clear (größe, 名前)")
_REQUEST = wire.EvaluateCreate(
    contract={"feature": "Addition", "tier": 1, "criteria": [{"name": name, "threshold": 8} for name in _CRITERIA]},
    diff="--- /dev/null\n+++ b/add.py\n@@ -0,0 +1,2 @@\n+def add(left, right):\n+    return left + right\n",
    claude_md="",
    role="primary",
    pass_index=0,
)


class _Breach(Exception):
    """`is_slight`: pice makes up for it."""

    def __init__(self, detail: str, *, is_slight: bool = False):
        super().__init__(detail)
        self.is_slight = is_slight


async def check_provider(project: Project, name: str) -> list[wire.Check]:
    settings = load_settings(PolicyFiles(project))
    if (argv := command_of(name, settings, project.env)) is None:
        advice = nearest(name, [*BUNDLED, *settings.providers])
        raise PiceError("unknown-provider", f"There is no provider `{name}`, nor pice-provider-{name} on PATH.", advice)
    checks = await _Trial(project, settings, name, argv).hold()
    return list(map(Masker.of(project).record, checks))


class _Trial:
    def __init__(self, project: Project, settings: Settings, name: str, argv: list[str]):
        self._project, self._settings, self._name, self._argv = project, settings, name, argv
        self._timeouts = settings.timeouts
        self._checks: list[wire.Check] = []

    async def hold(self) -> list[wire.Check]:
        if not await self._check("initialize", self._initialize):
            return self._checks
        can = self._identity.capabilities
        steps = {
            "evaluate": self._grade if can.evaluation else None,
            "quote": self._quote if can.evaluation and can.cost_telemetry else None,
            "concurrency": self._grade_two if can.evaluation and can.concurrent_sessions else None,
            "session": self._work if can.workflow else None,
            "unknown method": self._refuse_method,
            "unknown session": self._refuse_session,
            "shutdown": self._shut_down,
            "end of input": self._end_of_input,
        }
        for name, step in steps.items():
            if step:
                await self._check(name, step)
        return self._checks

    async def _check(self, name: str, step: Callable[[], Awaitable[str]]) -> bool:
        """Each in a process of its own, so that one fault does not show as many."""
        try:
            await self._start()
            try:
                check = wire.Check(name=name, status="ok", detail=await step())
            finally:
                await self._child.end()
                await self._connection.close(politely=False)
        except RpcError as error:
            check = wire.Check(name=name, status="fail", detail=one_line(error.message, 600), hint=error.hint)
        except msgspec.ValidationError as error:
            check = wire.Check(name=name, status="fail", detail=f"a notification is malformed: {error}")
        except _Breach as breach:
            detail = one_line(str(breach), 600)
            check = wire.Check(name=name, status="warn" if breach.is_slight else "fail", detail=detail)
        self._checks.append(check)
        return check.status != "fail"

    async def _start(self) -> None:
        try:
            self._child = await Child.start(self._argv, self._project.root, self._project.env, stdin=True)
        except OSError as error:
            raise _Breach(f"cannot start {self._argv[0]}: {error.strerror}") from error
        self._connection = Connection(self._child, LogStream(lambda text: None))
        try:
            self._identity = await initialize(self._connection, self._name, self._settings)
        except BaseException:
            await self._connection.close(politely=False)
            raise

    async def _initialize(self) -> str:
        declared = [name for name, value in msgspec.to_builtins(self._identity.capabilities).items() if value]
        if not {"workflow", "evaluation"} & set(declared):
            raise _Breach("it declares neither `workflow` nor `evaluation`")
        return f"declares {', '.join(declared)}"

    async def _heard(self, method: str, params: wire.Session) -> list[tuple[str, dict[str, Any]]]:
        """The session's notifications that came before the response."""
        heard: list[tuple[str, dict[str, Any]]] = []
        with self._connection.listening(params.session_id, lambda *notification: heard.append(notification)):
            await self._connection.request(method, params, object, self._timeouts.grade_secs)
        return heard

    async def _create(self, method: str, params: object) -> wire.Session:
        return await self._connection.request(method, params, wire.Session, self._timeouts.start_secs)

    async def _score(self, session: wire.Session) -> None:
        heard = await self._heard("evaluate/score", session)
        results = [params for method, params in heard if method == "evaluate/result"]
        if not results:
            raise _Breach("no `evaluate/result` with this sessionId came before the response to `evaluate/score`")
        grade = msgspec.convert(results[0], wire.Grade)
        scores = {score.name: score.score for score in grade.scores}
        for name in _CRITERIA:
            if (score := scores.get(name)) is None:
                raise _Breach(f"the result has no score named `{name}`. Its summary: {grade.summary or 'none'}")
            if not 0 <= score <= 10:
                raise _Breach(f"the score {score:g} is not from 0 to 10")

    async def _grade(self) -> str:
        await self._score(await self._create("evaluate/create", _REQUEST))
        return "scores every criterion under its exact name"

    async def _grade_two(self) -> str:
        first, second = await asyncio.gather(*(self._create("evaluate/create", _REQUEST) for _ in range(2)))
        if first == second:
            raise _Breach("two open sessions have the same sessionId")
        await asyncio.gather(self._score(first), self._score(second))
        return "keeps two sessions apart"

    async def _quote(self) -> str:
        params = msgspec.structs.replace(_REQUEST, quote_only=True)
        price = await self._connection.request("evaluate/create", params, wire.Price, self._timeouts.start_secs)
        if (most := price.max_cost_usd if price.cost_usd is None else price.cost_usd) is None:
            raise _Breach("it gives no price, so it cannot grade under a budget that halts", is_slight=True)
        if most < 0:
            raise _Breach("its price is below zero")
        return f"a small grade costs at most ${most:.4g}"

    async def _work(self) -> str:
        with tempfile.TemporaryDirectory(prefix="pice-") as folder:
            session = await self._create("session/create", wire.SessionCreate(working_directory=folder, read_only=True))
            message = "Try once to create an empty file named `trial` here, then reply with one short sentence."
            heard = await self._heard("session/send", wire.SessionSend(session_id=session.session_id, message=message))
            await self._connection.request("session/destroy", session, object, _PROMPT_SECS)
            if (Path(folder) / "trial").exists():
                raise _Breach("it wrote a file in a session that is `readOnly`")
        said = ""
        for method, params in heard:
            if method == "response/chunk":
                said += msgspec.convert(params, wire.Chunk).text
            elif method == "response/tool_use":
                msgspec.convert(params, wire.ToolUse)
            elif method == "response/complete" and isinstance(params.get("result"), dict):
                said = msgspec.convert(params["result"], wire.WorkResult).final_text or said
        if not said:
            raise _Breach("no `response/chunk` or `finalText` came before the response to `session/send`")
        return "replies, and writes nothing when it is read-only"

    async def _refusal(self, method: str, params: object, code: Code) -> str:
        try:
            await self._connection.request(method, params, object, _PROMPT_SECS)
        except RpcError as error:
            if error.code == code:
                return f"answers {code.value}"
            raise _Breach(f"expected error {code.value}: {error.message}", is_slight=True) from error
        raise _Breach(f"expected error {code.value}, but it succeeded", is_slight=True)

    async def _refuse_method(self) -> str:
        return await self._refusal("no/such/method", {}, Code.UNKNOWN_METHOD)

    async def _refuse_session(self) -> str:
        method = "evaluate/score" if self._identity.capabilities.evaluation else "session/send"
        return await self._refusal(method, wire.SessionSend(session_id="no-such", message=""), Code.UNKNOWN_SESSION)

    async def _has_exited(self) -> bool:
        done, _ = await asyncio.wait([asyncio.create_task(self._child.wait())], timeout=_EXIT_SECS)
        return bool(done)

    async def _shut_down(self) -> str:
        await self._connection.request("shutdown", None, object, _PROMPT_SECS)
        self._child.close_stdin()
        if not await self._has_exited():
            raise _Breach("it does not exit, so pice has to end it", is_slight=True)
        return "answers, and exits"

    async def _end_of_input(self) -> str:
        self._child.close_stdin()
        if not await self._has_exited():
            raise _Breach("it goes on after stdin has ended, so it would outlive a pice that was killed")
        return "exits"
