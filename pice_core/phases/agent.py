"""Choosing an agent, asking it, and watching the project's policy meanwhile."""

import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

from pice_core.errors import PiceError
from pice_core.evaluation.guards.policy_watch import PolicyWatch
from pice_core.host.roster import GET_AN_AGENT, implementers
from pice_core.host.sessions import Reply
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.wire import SessionCreate
from pice_core.run import Run
from pice_core.text import one_line

_STATUSES: dict[int, str] = {
    Code.AUTHENTICATION: "authentication-failed",
    Code.RATE_LIMITED: "rate-limited",
    Code.NOT_INSTALLED: "no-agent",
}


def _failure(run: Run, name: str, error: RpcError) -> PiceError:
    message = one_line(run.masker.text(f"{name}: {error.message}"), 1000)
    hint = error.hint or f"`pice logs {run.state.feature}` shows what it printed."
    return PiceError(_STATUSES.get(error.code, "provider-failed"), message, hint, feature_id=run.state.feature)


async def choose_agent(run: Run, among: Sequence[str] = ()) -> str:
    """The one that the config names, else the first that is installed and logged in."""
    failures = []
    for name in among or implementers(run.policy):
        try:
            await run.providers.agents.introduce(name)
        except RpcError as error:
            failures.append(_failure(run, name, error))
        else:
            return name
    hint = f"{GET_AN_AGENT} `pice demo` shows the whole cycle without one."
    raise failures[0] if failures else PiceError("no-agent", "No coding agent is installed.", hint)


@contextlib.asynccontextmanager
async def watching_policy(run: Run) -> AsyncIterator[None]:
    """Around agents' turns: whatever changes in the project's policy meanwhile is held for a person."""
    watch = PolicyWatch(run.project, run.journal)
    await watch.begin(run.state.feature, run.policy)
    try:
        yield
    finally:
        await watch.catch_up(ended=run.state.feature)


async def ask_agent(
    run: Run,
    name: str,
    message: str,
    *,
    read_only: bool,
    commands: Sequence[str] = (),
    on_text: Callable[[str], None] = lambda text: None,
    root: Path | None = None,
    model: str | None = None,
    layer: str = "",
) -> Reply:
    """`layer` is what its lines are logged under, if not the phase."""
    own = run.policy.settings.provider
    session = SessionCreate(
        working_directory=str(root or run.project.root),
        model=model or (own.model if own.name in (None, name) else None),
        read_only=read_only,
        commands=list(commands),
        granted=[gate.reason for gate in run.state.gates if gate.kind == "blocked" and gate.status == "approved"],
    )
    try:
        return await run.providers.work(name, layer or run.state.phase or run.state.command, session, message, on_text)
    except RpcError as error:
        raise _failure(run, name, error) from error
