"""A background job on disk, so that it outlives the daemon. Its keys are never written there."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from pice_core.daemon.home import DaemonHome
from pice_core.daemon.variables import can_be_stored, is_of_a_terminal
from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.jobs import Job
from pice_core.project import Project
from pice_core.stamps import digest
from pice_core.store.formats import FileRecord


class Ticket(FileRecord):
    root: str
    feature: str
    run_id: str
    job: Job
    env: dict[str, str]  # the variables that hold no secret
    salt: str
    needed: dict[str, str]  # name to fingerprint: the job resumes only with these very values
    lacking: list[str] = []  # those of them that the last shell to try did not have

    def missing_from(self, offered: Mapping[str, str]) -> list[str]:
        """Another job's keys or endpoint never stand in for this one's."""
        held = {name: _fingerprint(self.salt, offered[name]) for name in self.needed if name in offered}
        return sorted(name for name, fingerprint in self.needed.items() if held.get(name) != fingerprint)

    def environment(self, offered: Mapping[str, str]) -> dict[str, str]:
        """The job's own, on the terminal of a shell from which nothing is missing."""
        return self.env | {
            name: value for name, value in offered.items() if name in self.needed or is_of_a_terminal(name)
        }


def _fingerprint(salt: str, value: str) -> str:
    return digest(salt, value)[:6]  # enough to recognise a key, too little to recover one


def _path(home: DaemonHome, root: str, feature: str) -> Path:
    return home.jobs / f"{digest(root, feature)[:24]}.json"


def issue(project: Project, feature: str, run_id: str, job: Job) -> Ticket:
    ticket = Ticket(str(project.root), feature, run_id, job, {}, os.urandom(16).hex(), {})
    for name, value in project.env.items():
        if is_of_a_terminal(name):
            continue
        if can_be_stored(name, value):
            ticket.env[name] = value
        else:
            ticket.needed[name] = _fingerprint(ticket.salt, value)
    return ticket


def save(home: DaemonHome, ticket: Ticket) -> None:
    home.jobs.mkdir(mode=0o700, parents=True, exist_ok=True)
    ticket.write(_path(home, ticket.root, ticket.feature))


def find(home: DaemonHome, project: Project, feature: str) -> Ticket | None:
    return Ticket.read(_path(home, str(project.root), feature))


def all_tickets(home: DaemonHome) -> list[Ticket]:
    """One that is damaged, or a newer pice's, is left as it is: it must not hold up other projects' jobs."""
    found = []
    for path in sorted(home.jobs.glob("*.json")):
        with contextlib.suppress(PiceError):
            found.append(Ticket.read(path))
    return list(filter(None, found))


async def open_tickets(home: DaemonHome) -> list[Ticket]:
    """On the way, this discards those of runs that were cancelled or that another run has followed."""
    for ticket in all_tickets(home):
        async with Engine(Project(Path(ticket.root), ticket.env)) as engine:
            state = await engine.journal.state(ticket.feature)
        if state is None or state.run_id != ticket.run_id or state.cancel_requested:
            discard(home, ticket.root, ticket.feature, ticket.run_id)
    return all_tickets(home)


def discard(home: DaemonHome, root: str, feature: str, run_id: str) -> None:
    """A later run's ticket stays."""
    path = _path(home, root, feature)
    if (ticket := Ticket.read(path)) and ticket.run_id == run_id:
        path.unlink(missing_ok=True)
