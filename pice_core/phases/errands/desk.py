"""Starts each errand in a run of its own."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path

from pice_core.evaluation.options import Options
from pice_core.phases.errands.commit import Committed, commit
from pice_core.phases.errands.orientation import HANDOFF_FILE, handoff, prime
from pice_core.phases.errands.review import Review, review
from pice_core.phases.errands.self_heal import self_heal
from pice_core.phases.errands.stop_hook import Answer, stop_hook
from pice_core.phases.running import open_run
from pice_core.project import Project
from pice_core.results import Base
from pice_core.run import Run
from pice_core.setup.files import Written
from pice_core.state import ERRAND, FeatureState, Observer
from pice_core.store.journal import Journal


class Errands:
    def __init__(self, project: Project, journal: Journal, observer: Observer | None):
        self._project = project
        self._journal = journal
        self._observer = observer

    def _open(self, name: str, base: str | None = None) -> AbstractAsyncContextManager[tuple[Run, Base | None]]:
        return open_run(self._project, self._journal, ERRAND + name, name, Options(base=base), self._observer)

    async def prime(self) -> str:
        async with self._open("prime") as (run, _):
            return await prime(run)

    async def review(self, base: str | None) -> Review:
        async with self._open("review", base) as (run, named_base):
            return await review(run, named_base)

    async def commit(self, message: str | None, *, dry_run: bool, force: bool) -> Committed:
        async with self._open("commit") as (run, _):
            return await commit(run, message, dry_run=dry_run, force=force)

    async def handoff(self, path: Path | None) -> Written:
        async with self._open("handoff") as (run, _):
            return await handoff(run, path or self._project.root / HANDOFF_FILE)

    async def self_heal(self, state: FeatureState) -> str:
        async with self._open("self-heal") as (run, _):
            return await self_heal(run, state)

    async def stop_hook(self, session: str, *, follows_a_push: bool) -> Answer:
        async with self._open("hook") as (run, _):
            return await stop_hook(run, session, follows_a_push=follows_a_push)
