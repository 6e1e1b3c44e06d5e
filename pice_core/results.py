"""The records that a run produces. They are stored, so a new field needs a default."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from pice_core.protocol.wire import Challenge, Score
from pice_core.stamps import digest

Outcome = Literal["passed", "failed", "pending-review", "inconclusive"]
Status = Outcome | Literal["pending", "in-progress", "skipped", "failed-interrupted"]
type Phase = Literal["plan", "implement", "evaluate", "repair"]
Decision = Literal["approve", "reject", "skip"]
type Severity = Literal["fail", "review", "warn"]
type Source = Literal["command", "guard", "seam", "grader"]
type GateKind = Literal["plan", "blocked", "graders", "guard", "contract", "policy", "trigger", "overrule"]

# The name under which the plan's own contract stands beside the layers.
WHOLE_CHANGE = "contract"


class Record(msgspec.Struct, omit_defaults=True):
    pass


class Obstacle(Record):
    """Why something could not be done or decided, and what would help."""

    status: str
    message: str
    hint: str = ""


class Usage(Record):
    model_calls: int = 0
    cached_grades: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    known_cost_usd: float = 0.0
    unpriced_calls: int = 0

    @property
    def cost_usd(self) -> float | None:
        """None when any call's cost is unknown: that is never zero."""
        return None if self.unpriced_calls else round(self.known_cost_usd, 6)

    def __add__(self, other: Usage) -> Usage:
        return Usage(**{name: getattr(self, name) + getattr(other, name) for name in self.__struct_fields__})


class Place(Record):
    path: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Finding(Record):
    id: str
    source: Source
    rule: str
    severity: Severity
    message: str
    path: str | None = None
    line: int | None = None
    detail: str = ""  # the output or the edit behind it
    related: list[Place] = []
    layers: list[str] = []
    verified: bool = True  # false for a grader's citation that is not in the diff
    dismissed: str | None = None  # the reason given

    @property
    def is_weighty(self) -> bool:
        """It fails the change, or a person must look at it."""
        return self.severity != "warn" and not self.dismissed

    @property
    def places(self) -> list[Place]:
        return [*([Place(self.path, self.line)] if self.path else []), *self.related]

    @property
    def headline(self) -> str:
        where = ", ".join(map(str, self.places))
        return f"{where}: {self.message}" if where else self.message


def finding_id(rule: str, path: str | None, cited: str) -> str:
    """Made from the cited text and not its line, so that it survives a shift and not an edit."""
    return digest(rule, path or "", " ".join(cited.split()))[:10]


class CommandResult(Record):
    run: str
    cwd: str = ""
    exit_code: int | None = None  # None if it was ended at its time limit, or never started
    output: str = ""
    seconds: float = 0.0
    timed_out: bool = False
    broken: str = ""  # why it could not start: the environment's fault, not the change's
    failed_tests: list[str] = []

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


class Criterion(Record):
    name: str
    threshold: float
    validation: str = ""
    run: str | None = None


def mean_score(scores: Sequence[Score]) -> float | None:
    marks = [score.score for score in scores if score.score is not None]
    return round(sum(marks) / len(marks), 6) if marks else None


class Vote(Record):
    """One grader's answer on one contract."""

    provider: str
    role: str
    pass_index: int
    at: str
    model: str | None = None
    passed: bool | None = None  # None: the answer counts as no vote, and `summary` says why
    scores: list[Score] = []  # in the contract's order, under its names
    challenges: list[Challenge] = []
    summary: str = ""
    usage: Usage = msgspec.field(default_factory=Usage)  # in this run
    first_cost_usd: float | None = None  # when it was cast, even if it now comes from the cache

    @property
    def mean_score(self) -> float | None:
        return mean_score(self.scores)


class Escalation(Record):
    level: str
    at_pass: int


class SeamResult(Record):
    name: str
    category: int
    status: Literal["passed", "warning", "failed", "skipped"]
    boundary: str = ""
    details: str = ""


class Judgement(Record):
    """The graders' work on one contract: the plan's, or a layer's."""

    name: str
    status: Status = "pending"
    tier: int = 1
    criteria: list[Criterion] = []
    files: list[str] = []
    depends_on: list[str] = []
    reason: str = ""  # why the layer is active, or why nothing was graded
    content: str = ""  # the hash of what is judged, to which gates are bound
    votes: list[Vote] = []
    confidence: float | None = None
    algorithm: str | None = None
    halted_by: str | None = None
    escalations: list[Escalation] = []
    seam_checks: list[SeamResult] = []

    @property
    def usage(self) -> Usage:
        return sum((vote.usage for vote in self.votes), Usage())

    @property
    def passes(self) -> int:
        return len({vote.pass_index for vote in self.votes})


class Base(Record):
    tree: str
    commit: str | None
    label: str  # how it was chosen, in words


class FileStat(Record):
    path: str
    added: int
    removed: int


class NotGraded(Record):
    path: str
    reason: str


class PlanTrace(Record):
    plan_path: str
    plan_sha256: str
    contract_sha256: str
    contract_feature: str
    contract_tier: int
    has_spec_traceability: bool


class TaskTrace(Record):
    id: str
    text: str
    ticked: bool
    files: list[str] = []  # the changed files that it names
    lacks_evidence: str = ""


class RequirementTrace(Record):
    requirement: str
    tasks: list[TaskTrace] = []
    criteria: list[str] = []


class Proof(Record):
    """Whether the change's tests notice the change, under one command."""

    run: str
    status: Literal["proven", "vacuous", "unknown"]
    reason: str = ""
    unnoticed: list[Place] = []  # source hunks that can be reverted with no test failing
    untried: list[Place] = []  # source hunks that no test was seen to run against


class Evaluation(Record):
    title: str
    base: Base
    tree: str
    started_at: str
    contract_digest: str = ""
    plan_trace: PlanTrace | None = None
    partial: bool = False
    head: str | None = None
    worktree: str | None = None
    files: list[FileStat] = []
    renamed: list[str] = []  # the paths that files have moved from
    not_graded: list[NotGraded] = []
    commands: list[CommandResult] = []
    before: list[CommandResult] = []  # the same commands, before the agent started
    seam_checks: list[SeamResult] = []
    findings: list[Finding] = []
    judgements: list[Judgement] = []  # the plan's contract first, then the layers
    traceability: list[RequirementTrace] = []
    proofs: list[Proof] = []
    obstacles: list[Obstacle] = []
    degraded: list[str] = []
    gate_ids: list[str] = []
    finished_at: str | None = None

    def judgement(self, name: str) -> Judgement | None:
        return next((judgement for judgement in self.judgements if judgement.name == name), None)


class Gate(Record):
    id: str
    kind: GateKind
    layer: str
    reason: str
    content: str  # the hash of what is shown; a decision holds for this content alone
    requested_at: str
    detail: str = ""
    files: list[str] = []
    finding_ids: list[str] = []
    timeout_at: str | None = None
    on_timeout: Decision | None = None
    retries: int = 0  # rejections that it may still take before one is final
    status: Literal["pending", "approved", "rejected", "skipped", "withdrawn"] = "pending"
    will_retry: bool = False
    decision: str | None = None
    decided_at: str | None = None
    reviewer: str | None = None
    comment: str | None = None

    @property
    def cleared(self) -> bool:
        return self.status in ("approved", "skipped")


class Pin(Record):
    """What stood when a plan was first executed."""

    contract: str  # as JSON
    tree: str
    head: str | None
    fork: str | None  # where the branch left its trunk; it outlives `head` after a rebase
    branch: str | None
    hidden: list[str] = []  # source that git already ignored
    before: list[CommandResult] = []


class Attempt(Record):
    """One implementer's turn. Nothing that it says of its own work decides anything."""

    provider: str
    summary: str
    changed: int  # files
    denied: list[str] = []
    blocked: str | None = None


class LayerWork(Record):
    """One layer's share of `execute --by-layer`."""

    seed: str | None = None  # the tree in its worktree when the agent started
    tree: str | None = None  # and when it had finished
    attempt: Attempt | None = None
    paths: list[str] = []
    is_merged: bool = False


class Round(Record):
    """One step of unattended work. Its trees are checkpoints in pice's private store."""

    number: int
    task: str  # empty for a roll-back, or the user's own edits
    text: str
    tree_before: str
    tree: str
    state_before: str  # equal where two trees hold the same work
    state_after: str
    changed: int = 0
    is_ticked: bool = False
    blocked: str | None = None
    summary: str = ""
    is_criticised: bool = False
    reopened: dict[str, str] = {}  # task to the critic's reason
    added: list[str] = []
