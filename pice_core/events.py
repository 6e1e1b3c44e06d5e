"""Everything that can happen to a feature. The journal stores these, and every view is made from them."""

from typing import Literal

import msgspec

from pice_core.results import (
    Attempt,
    CommandResult,
    Decision,
    Evaluation,
    Gate,
    Judgement,
    LayerWork,
    Obstacle,
    Phase,
    Pin,
    Round,
    Usage,
    Vote,
)
from pice_core.stamps import timestamp


class _Event(msgspec.Struct, tag=True, kw_only=True):
    at: str = msgspec.field(default_factory=timestamp)


class RunStarted(_Event):
    run_id: str
    command: str
    branch: str | None
    head: str | None = None
    worktree: str | None = None


class CancelRequested(_Event):
    pass


class RunEnded(_Event):
    obstacle: Obstacle | None = None


class Requested(_Event):
    request: str
    spec: str | None


class PlanRead(_Event):
    path: str
    title: str


class PhaseStarted(_Event):
    phase: Phase


class ProviderStarted(_Event):
    provider: str
    version: str
    billing: str


class Waiting(_Event):
    provider: str
    until: str
    reason: str


class Noted(_Event):
    """Something for the user to know, which changes nothing."""

    text: str


class Audited(_Event):
    """A person's choice that bears on a verdict, other than a gate's decision."""

    action: str
    who: str
    detail: str = ""


class MemoryUsed(_Event):
    action: Literal["read", "write", "write_rejected", "prune", "delete"]
    record_id: str | None
    party: str | None = None  # who read it, or what wrote it
    tokens: int | None = None


class Spent(_Event):
    usage: Usage


class Pinned(_Event):
    pin: Pin


class PolicyWatched(_Event):
    feature: str
    hashes: dict[str, str] | None  # of each policy file as the feature's agent finds it; None once it has stopped


class PolicyTouched(_Event):
    originals: dict[str, str]  # path to the hash of its text before an agent changed it; empty if it was absent


class WroteIgnored(_Event):
    paths: list[str]  # source that an agent wrote where git does not look, from the top of the repository


class AgentFinished(_Event):
    attempt: Attempt


class LayerWorked(_Event):
    layer: str
    work: LayerWork


class RoundStarted(_Event):
    number: int
    step: str


class RoundRecorded(_Event):
    round: Round


class Worked(_Event):
    seconds: float


class Stopped(_Event):
    """Unattended work has reached a limit."""

    obstacle: Obstacle


class Restarted(_Event):
    """The plan's file now stands for another piece of work."""


class GaveUp(_Event):
    """The cycle used all its attempts. Running it again grants as many more."""


class CommandStarted(_Event):
    run: str


class CommandFinished(_Event):
    result: CommandResult


class EvaluationUpdated(_Event):
    evaluation: Evaluation


class JudgementUpdated(_Event):
    judgement: Judgement


class VoteCast(_Event):
    layer: str
    vote: Vote


class FindingDismissed(_Event):
    finding_id: str
    reason: str
    who: str


class GateRaised(_Event):
    gate: Gate


class Held(_Event):
    """The cycle stops at a gate that belongs to no evaluation."""

    gate_id: str


class GateDecided(_Event):
    gate_id: str
    decision: Decision
    reviewer: str
    comment: str | None = None
    timed_out: bool = False

    @property
    def recorded_as(self) -> str:
        return f"timeout_{self.decision}" if self.timed_out else self.decision


Event = (
    RunStarted
    | CancelRequested
    | RunEnded
    | Requested
    | PlanRead
    | PhaseStarted
    | ProviderStarted
    | Waiting
    | Noted
    | Audited
    | MemoryUsed
    | Spent
    | Pinned
    | PolicyWatched
    | WroteIgnored
    | PolicyTouched
    | AgentFinished
    | LayerWorked
    | RoundStarted
    | RoundRecorded
    | Worked
    | Stopped
    | Restarted
    | GaveUp
    | CommandStarted
    | CommandFinished
    | EvaluationUpdated
    | JudgementUpdated
    | VoteCast
    | FindingDismissed
    | GateRaised
    | Held
    | GateDecided
)
