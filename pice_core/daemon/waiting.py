"""Waiting for a feature's run to end, in whichever process it is."""

import asyncio

from pice_core.daemon import tickets
from pice_core.daemon.home import DaemonHome
from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.state import FeatureState, is_resumable


def _due_ticket(engine: Engine, state: FeatureState) -> tickets.Ticket | None:
    """The ticket of a run that the daemon should take further."""
    is_due = not state.cancel_requested and is_resumable(state)
    ticket = tickets.find(DaemonHome(engine.project.env), engine.project, state.feature) if is_due else None
    return ticket if ticket and ticket.run_id == state.run_id else None


async def is_at_rest(engine: Engine, state: FeatureState) -> bool:
    """Not running, and not about to be resumed. Raises if the daemon that should resume it is gone, or cannot."""
    if (ticket := _due_ticket(engine, state)) is None:
        # The ticket may be gone, or another run's, because the daemon has gone on since `state` was read.
        return not state.running and (await engine.state(state.feature)).run_id == state.run_id
    if DaemonHome(engine.project.env).running() is None:
        message, hint = f"The daemon stopped while it had {state.feature}.", "`pice daemon start` resumes it."
        raise PiceError(
            "daemon-disconnected", message, hint, exit_code=5, feature_id=state.feature, run_id=state.run_id
        )
    if ticket.lacking:
        raise PiceError(
            "job-needs-variables",
            f"{state.feature} resumes only with the values that it had for {', '.join(ticket.lacking)}.",
            "Set them and run `pice daemon start`, or run its command again to go on with this shell's. "
            f"`pice cancel {state.feature}` drops it.",
            exit_code=5,
            feature_id=state.feature,
            run_id=state.run_id,
            needs=ticket.lacking,
        )
    return False


async def wait_for_rest(engine: Engine, feature: str, seconds: float | None) -> FeatureState:
    from pice_core.daemon.client import start

    state = await engine.state(feature)
    try:
        async with asyncio.timeout(seconds):
            if _due_ticket(engine, state) and DaemonHome(engine.project.env).running():
                await start(engine.project.env)  # it may be waiting for this environment's keys
            while not await is_at_rest(engine, state):
                await asyncio.sleep(0.1)
                state = await engine.state(feature)
    except TimeoutError as error:
        raise PiceError(
            "wait-timeout",
            f"{feature} has not ended after {seconds:g} s, and goes on.",
            f"Wait again with `pice status {feature} --wait`.",
            exit_code=4,
            feature_id=feature,
            run_id=state.run_id,
            timeout_secs=seconds,
        ) from error
    return state
