"""An evaluation from start to end: commands, guards and seam checks, then graders, then gates."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pice_core import events, verdict
from pice_core.concurrency import together
from pice_core.evaluation import referrals
from pice_core.evaluation.assignments import Assignment, assign
from pice_core.evaluation.change import Change, measure, refuse_if_too_large, shown
from pice_core.evaluation.commands.findings import command_findings
from pice_core.evaluation.commands.rounds import Tested, commands_for, run_commands
from pice_core.evaluation.commands.shell import Command, Shell
from pice_core.evaluation.dismissals import with_dismissals
from pice_core.evaluation.grading.findings import grader_findings
from pice_core.evaluation.grading.panel import Panel, Ruling, seats_for
from pice_core.evaluation.guards.contract import standing_contract
from pice_core.evaluation.guards.policy import review_policy, rewritten_graders
from pice_core.evaluation.inspection import checks_of_layer, inspect, standing_checks
from pice_core.evaluation.options import Options
from pice_core.gates.concerns import Concern, is_approved, raise_gate
from pice_core.gates.decisions import user_name
from pice_core.gates.overruling import overruling_of
from pice_core.git.base import implicit_base
from pice_core.git.snapshot import Snapshot
from pice_core.plans.contract import Contract
from pice_core.plans.plan import Plan
from pice_core.plans.traceability import trace
from pice_core.results import Base, Evaluation, Finding, Judgement, Obstacle, finding_id
from pice_core.run import Run
from pice_core.stamps import timestamp
from pice_core.text import some

_NOTHING_CHECKED = Obstacle(
    status="nothing-checked",
    message="No grader read the change and no command ran, so nothing was checked.",
    hint="Give a criterion a `run` command, or add the project's own under [checks] in .pice/config.toml.",
)


class Subject(NamedTuple):
    title: str
    contract: Contract
    plan: Plan | None = None

    @classmethod
    def of(cls, plan: Plan, contract: Contract) -> Subject:
        return cls(contract.feature or plan.title, contract, plan)


async def evaluate(run: Run, subject: Subject, options: Options, named_base: Base | None) -> None:
    await run.emit(events.PhaseStarted("evaluate"))
    if options.fresh:
        await run.emit(events.Audited("fresh", user_name(run.project), "cached grades were set aside"))
    standing = await standing_contract(run, subject.plan, subject.contract, named_base)
    policy = await review_policy(run.repo, run.journal, named_base, run.approved)
    for concern in policy.accepted:
        await raise_gate(run, concern)  # an approval given with --approve goes on record
    base, snapshot = named_base or await implicit_base(run.repo, run.state.pin), await run.snapshot()

    work = _Work(run, subject._replace(contract=standing.contract), options, base, snapshot)
    work.evaluation.head = await run.repo.resolve("HEAD") if run.state.attempts or run.state.rounds else run.state.head
    work.add(standing.findings + policy.findings)
    await work.measure(snapshot)
    work.start_graders()
    if work.change.files and not options.graders_only:
        await work.run_commands()
    if not work.change.files:  # it may have been no more than the commands' own output
        work.evaluation.obstacles.append(_nothing_changed(run, work.change))
    else:
        await work.inspect(standing.may_change)
        if (doubt := rewritten_graders(run, work.change)) and not is_approved(run.state, doubt, run.approved):
            policy.concerns.append(doubt)
        elif not work.evaluation.obstacles and (options.grade_anyway or not work.has_failed):
            if doubt:
                await raise_gate(run, doubt)
            await work.grade()
    await work.finish([*standing.concerns, *policy.concerns])


def _nothing_changed(run: Run, change: Change) -> Obstacle:
    message = f"Nothing has changed since {change.base.label}."
    hint = "To judge the last commit, pass `--base HEAD~1`."
    if run.state.attempts and not run.state.attempts[-1].changed:
        attempt = run.state.attempts[-1]
        message = f"{attempt.provider} made no edit."
        hint = f"`pice logs {run.state.feature}` shows what it did."
        if attempt.denied:
            message = f"{attempt.provider} made no edit: it was denied {some(attempt.denied, 3)}."
            hint = "Check the agent's permission settings with `pice doctor`."
    return Obstacle(status="empty-change", message=message, hint=hint)


class _Work:
    """The evaluation in progress. Each step adds its evidence and publishes it."""

    change: Change
    assignments: list[Assignment]

    def __init__(self, run: Run, subject: Subject, options: Options, base: Base, snapshot: Snapshot):
        self._run = run
        self._subject = subject
        self._options = options
        self.evaluation = Evaluation(
            title=subject.title,
            base=base,
            tree=snapshot.tree,
            started_at=timestamp(),
            worktree=run.state.worktree,
            contract_digest=subject.contract.digest,
            plan_trace=subject.plan.trace(subject.contract) if subject.plan else None,
            partial=options.checks_only or options.graders_only or bool(options.layers),
            before=run.state.pin.before if run.state.pin else [],
        )

    @property
    def has_failed(self) -> bool:
        return any(map(verdict.is_failure, self.evaluation.findings))

    def add(self, findings: list[Finding]) -> None:
        self.evaluation.findings += with_dismissals(findings, self._run.policy, self._run.state)

    async def _publish(self) -> None:
        await self._run.emit(events.EvaluationUpdated(self.evaluation))

    async def measure(self, snapshot: Snapshot) -> None:
        run, evaluation, plan, options = self._run, self.evaluation, self._subject.plan, self._options
        self.change = await measure(run.repo, evaluation.base, snapshot, plan.name if plan else None)
        if not options.checks_only:
            refuse_if_too_large(self.change)
        self.assignments = assign(run.policy, self._subject.contract, self.change, options.layers)
        evaluation.tree = snapshot.tree
        evaluation.files = self.change.stats
        evaluation.renamed = [shown(file.old_path) for file in self.change.files if shown(file.old_path) != file.path]
        evaluation.not_graded = list(self.change.not_graded)
        evaluation.judgements = [each.opening(checks_only=options.checks_only) for each in self.assignments]
        await self._publish()

    def start_graders(self) -> None:
        """They take most of a second to check their logins, which can pass while the commands run."""
        run, last = self._run, self._run.state.previous
        if last and last.tree == self.evaluation.tree and not self._options.fresh:
            return  # the cache is likely to hold every grade
        for assignment, opening in zip(self.assignments, self.evaluation.judgements, strict=True):
            for seat in seats_for(run, assignment) if opening.status == "pending" else ():
                run.providers.pool.start_early(seat.providers[0])

    def _commands(self) -> list[Command]:
        return commands_for(self._run, [c for each in self.assignments if each.is_chosen for c in each.criteria])

    async def run_commands(self) -> None:
        evaluation = self.evaluation
        ran: set[Command] = set()
        # A command that rewrites source can wake a layer, whose own commands must then run too.
        while not ran.issuperset(commands := self._commands()) and not evaluation.obstacles:
            then = self._prove if self._options.prove else None
            tested = await run_commands(self._run, commands, self.change.snapshot, then=then)
            evaluation.commands, snapshot, obstacles = tested
            evaluation.obstacles += obstacles
            ran.update(commands)
            if snapshot.tree != evaluation.tree:
                await self.measure(snapshot)
        if self._options.prove and not commands:
            await self._run.emit(events.Noted("There is no command, so --prove has no tests to try."))
        holders = defaultdict(list)
        for assignment in self.assignments:
            for command in {criterion.run for criterion in assignment.criteria if criterion.run}:
                holders[command].append(assignment.name)
        self.add(command_findings(evaluation.commands, evaluation.before, holders, evaluation.judgements[0].content))

    async def _prove(self, shell: Shell, tested: Tested) -> None:
        from pice_core.evaluation.proof import prove

        if tested.snapshot.tree != self.evaluation.tree:
            await self.measure(tested.snapshot)
        passed = [Command(result.run, result.cwd) for result in tested.results if result.passed]
        self.evaluation.proofs = await prove(self._run, shell, self.change, passed)

    async def inspect(self, may_change: Sequence[str]) -> None:
        run, evaluation, subject = self._run, self.evaluation, self._subject
        inspection = await inspect(run, self.change, may_change, may_run_code=not self._options.graders_only)
        self.add(inspection.findings)
        evaluation.seam_checks = standing_checks(inspection.seam_checks, evaluation.findings)
        for layer in evaluation.judgements[1:]:
            layer.seam_checks = checks_of_layer(layer.name, evaluation.seam_checks, evaluation.findings, run.policy)
        evaluation.not_graded += inspection.unseen
        if subject.plan:
            changed = [file.path for file in self.change.files]
            root = run.project.root
            evaluation.traceability = trace(subject.plan, subject.contract, changed, lambda n: (root / n).exists())
            self.add(_unearned_ticks(evaluation, subject.plan))
        await self._publish()

    async def grade(self) -> None:
        run, evaluation = self._run, self.evaluation

        async def rule(assignment: Assignment, opening: Judgement) -> Ruling:
            if opening.status != "pending":
                return Ruling(opening)
            return await Panel(run, assignment, evaluation.commands).rule(opening)

        pairs = list(zip(self.assignments, evaluation.judgements, strict=True))
        if run.policy.workflow.phases.evaluate.parallel:
            rulings = await together(rule(*pair) for pair in pairs)
        else:
            rulings = [await rule(*pair) for pair in pairs]
        evaluation.judgements = [ruling.judgement for ruling in rulings]
        evaluation.degraded = list(dict.fromkeys(note for ruling in rulings for note in ruling.degraded))
        evaluation.obstacles += {o.message: o for ruling in rulings for o in ruling.obstacles}.values()
        for assignment, judgement in zip(self.assignments, evaluation.judgements, strict=True):
            self.add(grader_findings(judgement, assignment.diffs))
            if judgement.status == "passed" and referrals.critical_challenges(judgement, evaluation.findings):
                judgement.status = "pending-review"
        evaluation.findings = _merged(evaluation.findings)

    def _referrals(self) -> list[Concern]:
        run, evaluation = self._run, self.evaluation
        concerns = list(referrals.guard_concerns(evaluation.findings))
        in_a_layer = {file.path for layer in self.assignments[1:] for file in layer.files}
        for assignment, judgement in zip(self.assignments, evaluation.judgements, strict=True):
            if judgement.status == "pending-review":
                concerns.append(
                    referrals.graders_concern(judgement, evaluation.findings, assignment.rules.min_confidence)
                )
            elif judgement.status == "failed":
                if is_approved(run.state, overruling := overruling_of(judgement), run.approved):
                    concerns.append(overruling)
            elif judgement.status != "inconclusive" and self._is_decided(assignment, judgement):
                # Triggers speak of layers. The plan's contract stands in for the files that are in none.
                is_own = any(assignment.is_layer or file.path not in in_a_layer for file in assignment.files)
                if is_own and (concern := referrals.trigger_concern(run.policy, assignment, judgement)):
                    concerns.append(concern)
        return concerns

    def _is_decided(self, assignment: Assignment, judgement: Judgement) -> bool:
        """Passed by graders, or by commands alone where there was nothing to grade."""
        if judgement.votes:
            return judgement.status == "passed"
        is_clean = not self.has_failed and not self.evaluation.obstacles
        return is_clean and not assignment.diffs and assignment.is_chosen and not self._options.checks_only

    async def finish(self, concerns: Sequence[Concern]) -> None:
        run, evaluation = self._run, self.evaluation
        was_read = any(vote.passed is not None for judgement in evaluation.judgements for vote in judgement.votes)
        seams_ran = evaluation.partial and any(check.status != "skipped" for check in evaluation.seam_checks)
        if not (was_read or evaluation.commands or seams_ran or concerns or evaluation.obstacles or self.has_failed):
            evaluation.obstacles.append(_NOTHING_CHECKED)
        elif run.state.pin and self.change.files and not self.change.graded and not evaluation.partial:
            evaluation.obstacles += _unchecked_criteria(evaluation.judgements[0])
        evaluation.gate_ids = [(await raise_gate(run, concern)).id for concern in [*concerns, *self._referrals()]]
        if unused := set(run.approved) - {gate.content for gate in run.state.gates}:
            await run.emit(events.Noted(f"--approve {some(sorted(unused))} matches no gate: the content has changed."))
        evaluation.finished_at = timestamp()
        await self._publish()


def _unchecked_criteria(whole: Judgement) -> list[Obstacle]:
    """An agent that touched only a lock file has not met a criterion that no command tests."""
    if not (names := [criterion.name for criterion in whole.criteria if not criterion.run]):
        return []
    message = f"The agent changed nothing that a grader can read, and no command checks {some(names)}."
    return [Obstacle(_NOTHING_CHECKED.status, message, _NOTHING_CHECKED.hint)]


def _merged(findings: list[Finding]) -> list[Finding]:
    """The graders of two contracts often object to the same line."""
    by_id: dict[str, Finding] = {}
    for finding in findings:
        first = by_id.get(finding.id)
        by_id[finding.id] = (
            replace(first, layers=list(dict.fromkeys(first.layers + finding.layers))) if first else finding
        )
    return list(by_id.values())


def _unearned_ticks(evaluation: Evaluation, plan: Plan) -> list[Finding]:
    tasks = {task.id: task for row in evaluation.traceability for task in row.tasks if task.lacks_evidence}
    lines = {task.id: task.line for task in plan.tasks}
    return [
        Finding(
            id=finding_id("task_lacks_evidence", plan.name, task.text),
            source="guard",
            rule="task_lacks_evidence",
            severity="warn",
            message=f"{task.id} is ticked, but {task.lacks_evidence}.",
            path=plan.name,
            line=lines[task.id],
        )
        for task in tasks.values()
    ]
