"""A feature's state: a pure fold over its events."""

from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from pice_core import events, verdict
from pice_core.results import (
    Attempt,
    Evaluation,
    Gate,
    LayerWork,
    Obstacle,
    Phase,
    Pin,
    Record,
    Round,
    Status,
    Usage,
)

# Starts the id under which `review`, `commit` and their like are journaled. No listing shows those.
ERRAND = "@"
AUTO_FEATURE = "TODO_PICODE"  # a feature is named after its plan, and unattended work has one plan at a time

INTERRUPTED = Obstacle(
    status="failed-interrupted",
    message="The run was interrupted.",
    hint="Run the same command again to resume it.",
)


class FeatureState(Record):
    feature: str
    title: str = ""
    request: str | None = None
    spec: str | None = None
    plan_path: str | None = None
    branch: str | None = None
    worktree: str | None = None  # the project's root there, if the feature has one of its own

    # The latest run
    run_id: str = ""
    command: str = ""
    started_at: str = ""
    ended_at: str = ""
    updated_at: str = ""
    head: str | None = None  # the commit that it started on
    running: bool = False
    cancel_requested: bool = False
    phase: Phase | None = None
    running_command: str | None = None
    running_round: events.RoundStarted | None = None
    waiting: events.Waiting | None = None
    billing: dict[str, str] = {}
    notes: list[str] = []
    obstacle: Obstacle | None = None
    usage: Usage = msgspec.field(default_factory=Usage)

    # All runs
    total_usage: Usage = msgspec.field(default_factory=Usage)
    pin: Pin | None = None
    attempts: list[Attempt] = []
    layer_work: dict[str, LayerWork] = {}  # of the attempt in progress
    rounds: list[Round] = []
    seconds_worked: float = 0.0
    has_passed: bool = False  # when the latest run started
    attempts_used: int = 0  # since the cycle last ended
    ignored_work: list[str] = []
    evaluation: Evaluation | None = None  # of the latest attempt
    previous: Evaluation | None = None
    gates: list[Gate] = []
    held_at: str | None = None
    dismissed: dict[str, str] = {}

    # Only in the entry that the project's policy has
    policy_watches: dict[str, dict[str, str]] = {}
    touched_policy: dict[str, str] = {}

    def gate(self, gate_id: str) -> Gate | None:
        return next((gate for gate in self.gates if gate.id == gate_id), None)

    @property
    def hold(self) -> Gate | None:
        return self.gate(self.held_at) if self.held_at else None

    @property
    def pending_gates(self) -> list[Gate]:
        return [gate for gate in self.gates if gate.status == "pending"]

    @property
    def evaluation_gates(self) -> list[Gate]:
        return self.gates_of(self.evaluation) if self.evaluation else []

    def gates_of(self, evaluation: Evaluation) -> list[Gate]:
        return [gate for gate in self.gates if gate.id in evaluation.gate_ids]

    @property
    def outcome(self) -> Status:
        """How the latest run came out."""
        if self.running:
            return "in-progress"
        if self.obstacle:
            stopped = self.obstacle.status in (INTERRUPTED.status, "cancelled")
            return "failed-interrupted" if stopped else "inconclusive"
        return self.standing

    @property
    def standing(self) -> Status:
        """What the evidence and the gates say so far, whether or not a run is under way."""
        if self.hold:
            return "pending" if self.hold.cleared else verdict.gate_status(self.hold)
        return verdict.outcome(self.evaluation, self.evaluation_gates) if self.evaluation else "pending"

    @property
    def status(self) -> Status:
        """Where the feature stands: as `outcome`, but a partial verdict never marks it passed, or unmarks it."""
        now, before = self.evaluation, self.previous
        if self.outcome != "passed" or now is None or not now.partial:
            return self.outcome
        if before and not before.partial and (before.tree, before.contract_digest) == (now.tree, now.contract_digest):
            whole = verdict.outcome(before, self.gates_of(before))
            return "pending" if whole == "inconclusive" else whole
        return "pending"


def can_go_on(state: FeatureState) -> bool:
    """Whether people's decisions have left a run that stopped at its gates with more to do."""
    gates = [state.hold] if state.hold else state.evaluation_gates
    if state.running or state.obstacle or state.pending_gates or state.outcome == "passed":
        return False
    decided = [gate for gate in gates if gate.decided_at and gate.decided_at >= state.ended_at]
    # Only a reason gives a repair agent something to work with, and only these commands start one.
    repairs = state.command in ("run", "auto")
    is_final_no = any(gate.status == "rejected" and not (gate.comment and repairs) for gate in decided)
    return bool(decided) and not is_final_no


def is_resumable(state: FeatureState) -> bool:
    return state.outcome == INTERRUPTED.status or can_go_on(state)


type Observer = Callable[[events.Event, FeatureState], None]


def apply(state: FeatureState, event: events.Event) -> FeatureState:
    state = replace(state, updated_at=event.at)
    if state.waiting and event.at >= state.waiting.until:
        state = replace(state, waiting=None)
    match event:
        case events.RunStarted():
            return replace(
                state,
                run_id=event.run_id,
                command=event.command,
                branch=event.branch,
                head=event.head,
                worktree=event.worktree,
                has_passed=state.standing == "passed",
                started_at=event.at,
                running=True,
                cancel_requested=False,
                phase=None,
                billing={},
                notes=[],
                obstacle=None,
                usage=Usage(),
            )
        case events.CancelRequested():
            return replace(state, cancel_requested=True)
        case events.RunEnded():
            state = replace(state, running=False, running_command=None, running_round=None, waiting=None)
            state = replace(state, ended_at=event.at, obstacle=event.obstacle or state.obstacle)
            return replace(state, attempts_used=0) if state.outcome == "passed" else state
        case events.Requested():
            return replace(state, request=event.request, spec=event.spec, title=state.title or event.request[:200])
        case events.PlanRead():
            return replace(state, plan_path=event.path, title=event.title)
        case events.PhaseStarted():
            last = state.evaluation
            is_kept = last and last.finished_at and not (last.partial and state.previous)
            previous = last if is_kept else state.previous
            state = replace(state, phase=event.phase, held_at=None, evaluation=None, previous=previous)
            # An evaluation raises again the gates that still apply, so they stay until it ends.
            return state if event.phase == "evaluate" else _withdraw_gates(state, keep=[])
        case events.ProviderStarted():
            return replace(state, billing={**state.billing, event.provider: event.billing})
        case events.Waiting():
            return replace(state, waiting=event)
        case events.Noted():
            return replace(state, notes=[*state.notes, event.text])
        case events.Spent():
            return replace(state, usage=state.usage + event.usage, total_usage=state.total_usage + event.usage)
        case events.Pinned():
            return replace(state, pin=event.pin)
        case events.PolicyWatched():
            watches = {name: hashes for name, hashes in state.policy_watches.items() if name != event.feature}
            return replace(state, policy_watches=watches | ({event.feature: event.hashes} if event.hashes else {}))
        case events.PolicyTouched():
            return replace(state, touched_policy=event.originals)
        case events.WroteIgnored():
            return replace(state, ignored_work=sorted({*state.ignored_work, *event.paths}))
        case events.AgentFinished():
            used = state.attempts_used + (event.attempt.blocked is None)
            return replace(state, attempts=[*state.attempts, event.attempt], attempts_used=used, layer_work={})
        case events.LayerWorked():
            return replace(state, layer_work={**state.layer_work, event.layer: event.work})
        case events.RoundStarted():
            return replace(state, running_round=event)
        case events.RoundRecorded():
            return replace(state, rounds=[*state.rounds[: event.round.number - 1], event.round], running_round=None)
        case events.Worked():
            return replace(state, seconds_worked=state.seconds_worked + event.seconds)
        case events.Stopped():
            return replace(state, obstacle=event.obstacle)
        case events.Restarted():
            state = replace(state, title="", plan_path=None, pin=None, attempts=[], evaluation=None, previous=None)
            state = replace(state, ignored_work=[], layer_work={})
            return replace(state, rounds=[], seconds_worked=0.0, total_usage=Usage(), has_passed=False, held_at=None)
        case events.GaveUp():
            return replace(state, attempts_used=0)
        case events.CommandStarted():
            return replace(state, running_command=event.run)
        case events.CommandFinished():
            state = replace(state, running_command=None)
            if state.evaluation is None:
                return state
            this = (event.result.run, event.result.cwd)
            others = [result for result in state.evaluation.commands if (result.run, result.cwd) != this]
            return replace(state, evaluation=replace(state.evaluation, commands=[*others, event.result]))
        case events.EvaluationUpdated(evaluation=evaluation):
            state = replace(state, evaluation=evaluation, title=state.title or evaluation.title)
            is_whole = evaluation.finished_at and not evaluation.partial
            return _withdraw_gates(state, keep=evaluation.gate_ids) if is_whole else state
        case events.JudgementUpdated(judgement=new) if state.evaluation:
            judgements = [new if old.name == new.name else old for old in state.evaluation.judgements]
            return replace(state, evaluation=replace(state.evaluation, judgements=judgements))
        case events.VoteCast() if state.evaluation and (judgement := state.evaluation.judgement(event.layer)):
            voted = replace(judgement, votes=[*judgement.votes, event.vote])
            return apply(state, events.JudgementUpdated(voted, at=event.at))
        case events.FindingDismissed():
            return replace(state, dismissed={**state.dismissed, event.finding_id: event.reason})
        case events.GateRaised(gate=gate):
            if gate.kind == "overrule" and state.evaluation:
                gate_ids = [*state.evaluation.gate_ids, gate.id]
                state = replace(state, evaluation=replace(state.evaluation, gate_ids=gate_ids))
            return replace(state, gates=[*state.gates, gate])
        case events.Held():
            return _withdraw_gates(replace(state, held_at=event.gate_id), keep=[event.gate_id])
        case events.GateDecided():
            return replace(state, gates=[_decided(g, event) if g.id == event.gate_id else g for g in state.gates])
    return state


def _withdraw_gates(state: FeatureState, keep: list[str]) -> FeatureState:
    gates = [
        replace(gate, status="withdrawn") if gate.status == "pending" and gate.id not in keep else gate
        for gate in state.gates
    ]
    return replace(state, gates=gates)


def _decided(gate: Gate, event: events.GateDecided) -> Gate:
    will_retry = event.decision == "reject" and gate.retries > 0
    return replace(
        gate,
        status={"approve": "approved", "reject": "rejected", "skip": "skipped"}[event.decision],
        decision=event.recorded_as,
        decided_at=event.at,
        reviewer=event.reviewer,
        comment=event.comment,
        will_retry=will_retry,
        retries=gate.retries - will_retry,
    )


class LayerSummary(Record):
    name: str
    status: Status
    passes_used: int
    halted_by: str | None = None
    final_confidence: float | None = None
    total_cost_usd: float | None = None


class LastEvaluation(Record):
    passed: bool
    avg_score: float | None
    timestamp: str


class Summary(Record):
    """What listings show of a feature. It is stored beside the state, so that they replay nothing."""

    feature: str
    title: str
    status: Status
    updated_at: str
    run_id: str
    phase: Phase | None = None
    request: str | None = None
    plan_path: str | None = None
    branch: str | None = None
    head: str | None = None
    worktree: str | None = None
    spec: str | None = None
    executed: bool = False
    is_blank: bool = False  # nothing came of it: no plan and no evaluation
    cost_usd: float | None = None
    last_eval: LastEvaluation | None = None
    layers: list[LayerSummary] = []
    pending_gates: list[Gate] = []


def summarize(state: FeatureState) -> Summary:
    summary = Summary(
        feature=state.feature,
        title=state.title[:200],
        status=state.status,
        updated_at=state.updated_at,
        run_id=state.run_id,
        phase=state.phase,
        request=state.request,
        plan_path=state.plan_path,
        branch=state.branch,
        head=state.head,
        worktree=state.worktree,
        spec=state.spec,
        executed=state.pin is not None,
        is_blank=not (state.running or state.plan_path or state.evaluation or state.previous),
        cost_usd=state.total_usage.cost_usd,
        pending_gates=[replace(gate, detail="") for gate in state.pending_gates],
    )
    if (evaluation := state.evaluation) is None or not evaluation.judgements:
        return summary
    whole, *layers = evaluation.judgements
    gates = state.evaluation_gates
    summary.layers = [
        LayerSummary(
            name=layer.name,
            status=verdict.layer_status(layer, evaluation, gates),
            passes_used=layer.passes,
            halted_by=layer.halted_by,
            final_confidence=layer.confidence,
            total_cost_usd=layer.usage.cost_usd,
        )
        for layer in layers
    ]
    if evaluation.finished_at:
        scores = [row.score for row in verdict.criterion_results(whole, evaluation) if row.score is not None]
        summary.last_eval = LastEvaluation(
            passed=summary.status == "passed",
            avg_score=round(sum(scores) / len(scores), 1) if scores else None,
            timestamp=evaluation.finished_at,
        )
    return summary
