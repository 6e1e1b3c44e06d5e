"""Sees one job through: its run, the wait at its gates, and the runs that follow their decisions."""

import asyncio
import logging
import traceback
from collections.abc import Callable

from msgspec.structs import replace

from pice_core import events
from pice_core.daemon import tickets
from pice_core.daemon.home import DaemonHome
from pice_core.daemon.messages import Dispatched
from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.gates.decisions import is_overdue
from pice_core.jobs import Job
from pice_core.project import Project
from pice_core.secrets.masking import Masker
from pice_core.state import FeatureState, is_resumable

_POLL_SECS = 0.25
log = logging.getLogger("pice.daemon")


class HostedJob:
    def __init__(self, home: DaemonHome, project: Project, job: Job, on_start: Callable[[Dispatched], None]):
        self._home = home
        self._project = project
        self._job = job
        self._on_start = on_start
        self.latest: Dispatched | None = None

    async def start(self) -> None:
        """An error that comes before the run has started is raised, for the client to hear."""
        await self._see_through(is_due=True)

    async def resume(self) -> None:
        """Take up `latest`, a run that an earlier daemon started."""
        await self._see_through(is_due=False)

    async def _see_through(self, *, is_due: bool) -> None:
        # If the daemon stops, this is cancelled and the ticket stays for the next one.
        try:
            async with Engine(self._project, self._observe) as engine:
                while is_due or await self._wait_until_due(engine):
                    state, is_due = await self._job.perform(engine), False
                    log.info("%s in %s: %s", state.feature, self._project.root, state.outcome)
        except Exception as error:
            if self.latest is None:
                raise
            told = str(error) if isinstance(error, PiceError) else traceback.format_exc()
            log.error("%s in %s: %s", self.latest.feature, self._project.root, self._mask(told))
        if self.latest:
            tickets.discard(self._home, str(self._project.root), self.latest.feature, self.latest.run_id)

    def _mask(self, text: str) -> str:
        return Masker.of(self._project).text(text)

    def _observe(self, event: events.Event, state: FeatureState) -> None:
        if isinstance(event, events.RunStarted | events.PlanRead):
            self._job = self._job.resumed(self._project.root, state)
            stored = replace(self._job, request=self._job.request and self._mask(self._job.request))
            # A command that spells out a secret can be neither stored nor run masked, so its job is not resumed.
            if not stored.intent_command or self._mask(stored.intent_command) == stored.intent_command:
                tickets.save(self._home, tickets.issue(self._project, state.feature, state.run_id, stored))
        if isinstance(event, events.RunStarted):
            self.latest = Dispatched(state.feature, state.run_id)
            log.info("%s in %s: %s started", state.feature, self._project.root, event.command)
            self._on_start(self.latest)

    async def _wait_until_due(self, engine: Engine) -> bool:
        """False once the job is over, or somebody else has taken the feature on."""
        assert self.latest is not None
        feature, state, seen = self.latest.feature, None, None
        while True:
            position = await engine.journal.position()
            if state is None or position != seen:
                state, seen = await engine.state(feature), position
            if state.run_id != self.latest.run_id or state.cancel_requested:
                return False
            if is_resumable(state):
                return True
            if not state.pending_gates:
                return False
            if any(map(is_overdue, state.pending_gates)):
                await engine.summaries()  # applies the time-outs
            await asyncio.sleep(_POLL_SECS)
