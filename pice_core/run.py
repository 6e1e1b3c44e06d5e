"""One run of one feature: what every phase works with."""

import asyncio
from collections.abc import Callable, Collection, Sequence

from pice_core import events
from pice_core.config.policy import Policy
from pice_core.git.repo import Repo
from pice_core.git.snapshot import Snapshot, take_snapshot
from pice_core.host.sandboxes.sandbox import Sandbox
from pice_core.host.sessions import Providers
from pice_core.secrets.masking import Masker
from pice_core.state import FeatureState, Observer
from pice_core.store.by_products import by_products
from pice_core.store.grades import GradeCache
from pice_core.store.journal import Journal
from pice_core.store.logs import Log, log_path


class Run:
    def __init__(
        self,
        run_id: str,
        state: FeatureState,
        repo: Repo,
        journal: Journal,
        policy: Policy,
        approved: Collection[str],
        grades: GradeCache,
        sandbox: Sandbox | None,
        observer: Observer | None,
    ):
        self.state = state
        self.project = project = repo.project
        self.repo = repo
        self.journal = journal
        self.policy = policy
        self.grades = grades
        self.sandbox = sandbox
        self.approved = approved  # the hashes given with --approve
        self.masker = Masker.of(project, policy.settings.checks.env)
        self.log = Log(log_path(project.state_dir, state.feature), run_id, self.masker.text)
        self.providers = Providers(project, policy, self.log, self.masker, self.emit, sandbox)
        self._observer = observer
        self._unwritten: list[events.Event] = []
        self._writing = asyncio.Lock()

    async def emit(self, *news: events.Event) -> None:
        """What many graders report at once is written in one transaction."""
        self._unwritten += news
        async with self._writing:
            batch, self._unwritten = self._unwritten, []
            if batch:
                await self.decide(lambda _: batch)

    async def decide(self, make: Callable[[FeatureState], Sequence[events.Event]]) -> None:
        """Journal the events that `make` derives from the state, which another process may have moved on."""
        news: list[events.Event] = []

        def masked(state: FeatureState) -> list[events.Event]:
            # A pinned contract must keep its commands whole; what they printed was masked as it was captured.
            news[:] = [e if isinstance(e, events.Pinned) else self.masker.record(e) for e in make(state)]
            return news

        self.state = await self.journal.append(self.state.feature, masked)
        for event in news:
            if isinstance(event, events.Noted):
                self.say(event.text)
            elif isinstance(event, events.Waiting):
                self.say(f"{event.provider}: {event.reason}; waiting until {event.until}")
            if self._observer:
                self._observer(event, self.state)

    def say(self, text: str, layer: str | None = None) -> None:
        self.log.write(layer or self.state.phase or "run", "pice", text)

    async def snapshot(self) -> Snapshot:
        return await take_snapshot(self.repo, await by_products(self.journal))
