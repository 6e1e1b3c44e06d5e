"""A background job on disk, so that it outlives the daemon. Its keys are never written there."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from pice_core.daemon.home import DaemonHome
from pice_core.jobs import Job
from pice_core.project import Project
from pice_core.secrets.patterns import find_secrets
from pice_core.stamps import digest

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|HEADERS", re.I)
_OPAQUE = re.compile(r"(?=.*\d)[\w+=.:-]{20,}")


class Ticket(msgspec.Struct):
    root: str
    feature: str
    run_id: str
    job: Job
    env: dict[str, str]  # the variables that hold no secret
    salt: str
    needed: dict[str, str]  # name to fingerprint: the job resumes only with these very values
    wanted: dict[str, str]  # likewise for values that may be secrets, which it can do without

    def environment(self, offered: Mapping[str, str]) -> dict[str, str] | None:
        """The job's own environment, if `offered` holds its keys. Another job's keys never stand in for them."""
        withheld = self.needed | self.wanted
        found = {k: offered[k] for k in withheld if k in offered and _fingerprint(self.salt, offered[k]) == withheld[k]}
        return self.env | found if found.keys() >= self.needed.keys() else None


def _fingerprint(salt: str, value: str) -> str:
    return digest(salt, value)[:6]  # enough to recognise a value, too little to recover one


def _path(home: DaemonHome, project: Project, feature: str) -> Path:
    return home.jobs / f"{project.root_hash[:12]}-{digest(feature)[:12]}.json"


def save(home: DaemonHome, project: Project, feature: str, run_id: str, job: Job) -> Ticket:
    ticket = Ticket(str(project.root), feature, run_id, job, {}, os.urandom(16).hex(), {}, {})
    for name, value in project.env.items():
        if value and (_SECRET_NAME.search(name) or any(find_secrets(value))):
            ticket.needed[name] = _fingerprint(ticket.salt, value)
        elif _OPAQUE.fullmatch(value) and "MODEL" not in name:
            ticket.wanted[name] = _fingerprint(ticket.salt, value)
        else:
            ticket.env[name] = value
    home.jobs.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = _path(home, project, feature)
    draft = path.with_suffix(".tmp")
    draft.write_bytes(msgspec.json.encode(ticket))
    draft.replace(path)
    return ticket


def _read(path: Path) -> Ticket | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Ticket)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def find(home: DaemonHome, project: Project, feature: str) -> Ticket | None:
    return _read(_path(home, project, feature))


def all_tickets(home: DaemonHome) -> list[Ticket]:
    return list(filter(None, map(_read, sorted(home.jobs.glob("*.json")))))


def discard(home: DaemonHome, project: Project, feature: str) -> None:
    _path(home, project, feature).unlink(missing_ok=True)
