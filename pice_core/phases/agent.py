"""One turn of a fresh agent, with the project's policy watched around it."""

from collections.abc import Callable, Sequence

from pice_core.errors import PiceError
from pice_core.evaluation.guards.policy import note_policy, policy_touched
from pice_core.host.roster import GET_AN_AGENT, implementers
from pice_core.host.sessions import Reply
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.wire import SessionCreate
from pice_core.run import Run
from pice_core.state import ERRAND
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


async def choose_agent(run: Run) -> str:
    """The one that the config names, else the first that is installed and logged in."""
    failures = []
    for name in implementers(run.policy):
        try:
            await run.providers.pool.introduce(name)
        except RpcError as error:
            failures.append(_failure(run, name, error))
        else:
            return name
    hint = f"{GET_AN_AGENT} `pice demo` shows the whole cycle without one."
    raise failures[0] if failures else PiceError("no-agent", "No coding agent is installed.", hint)


async def ask_agent(
    run: Run,
    name: str,
    message: str,
    *,
    read_only: bool,
    commands: Sequence[str] = (),
    on_text: Callable[[str], None] = lambda text: None,
) -> Reply:
    session = SessionCreate(
        working_directory=str(run.project.root),
        model=run.policy.settings.provider.model,
        read_only=read_only,
        commands=list(commands),
    )
    if not run.state.feature.startswith(ERRAND):  # an errand is judged by nobody, so no gate could clear an edit
        await note_policy(run)
    try:
        return await run.providers.work(name, run.state.phase or run.state.command, session, message, on_text)
    except RpcError as error:
        raise _failure(run, name, error) from error
    finally:
        await run.decide(lambda state: policy_touched(run.repo, state))
