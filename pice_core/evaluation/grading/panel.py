"""Holds passes on one contract until the jury says stop."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from pice_core import events
from pice_core.evaluation.assignments import Assignment
from pice_core.evaluation.grading.budget import OverBudget
from pice_core.evaluation.grading.examiner import Ballot, Examiner
from pice_core.evaluation.grading.jury import Jury, Tally, confidence
from pice_core.host.roster import GET_AN_AGENT, Seat, seats, vendor_of
from pice_core.results import CommandResult, Escalation, Judgement, Obstacle, Status, Vote
from pice_core.run import Run
from pice_core.text import count

_NO_GRADER = Obstacle(
    status="no-grader",
    message="No grader is installed, so nobody has read the change.",
    hint=f"{GET_AN_AGENT} Or set ANTHROPIC_API_KEY or OPENAI_API_KEY. `--checks-only` gives a verdict without one.",
)
_TITLES = {"adversarial": "adversary", "primary": "primary"}
_BUDGET_HINT = "Raise budget_usd in .pice/workflow.yaml. A grader can price its calls only if its model is named."


@dataclass
class Ruling:
    judgement: Judgement
    degraded: list[str] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)


def seats_for(run: Run, assignment: Assignment) -> list[Seat]:
    return seats(run.policy, assignment.tier, assignment.name if assignment.is_layer else None)


class Panel:
    def __init__(self, run: Run, assignment: Assignment, commands: Sequence[CommandResult]):
        rules, phase = assignment.rules, run.policy.workflow.phases.evaluate
        self._run = run
        self._assignment = assignment
        self._examiner = Examiner(run, assignment, commands)
        self._seats = seats_for(run, assignment)
        self._jury = Jury(
            rules.adaptive_algorithm,
            rules.min_confidence,
            rules.max_passes,
            len(self._seats),
            phase.vec.entropy_floor,
        )
        self._votes: list[Vote] = []
        self._down: dict[Seat, Vote] = {}
        self._hints: list[str] = []
        self._escalations: list[Escalation] = []

    @property
    def _tally(self) -> Tally:
        cast = [vote.passed for vote in self._votes]
        return Tally(cast.count(True), cast.count(False))

    async def rule(self, judgement: Judgement) -> Ruling:
        run, jury, name = self._run, self._jury, judgement.name
        if not self._seats:
            return Ruling(replace(judgement, status="inconclusive"), obstacles=[_NO_GRADER])
        await run.emit(events.JudgementUpdated(replace(judgement, status="in-progress")))
        run.say(f"grading {count(len(self._assignment.diffs), 'file')} at tier {judgement.tier}", name)
        if not jury.is_reachable:
            best = confidence(jury.capacity, 0)
            text = f"{name}: min_confidence {jury.min_confidence:g} is out of reach ({best:g} at best)"
            await run.emit(events.Noted(f"{text}, so one pass runs, and a person decides unless all fail it."))
        ruling = Ruling(judgement)
        try:
            halted_by = await self._hold_passes()
            status = self._status(ruling)
        except OverBudget as error:
            halted_by, status = "budget", "inconclusive"
            ruling.obstacles.append(Obstacle(status="budget", message=f"{name}: {error}.", hint=_BUDGET_HINT))
        ruling.degraded = self._shortcomings()
        ruling.judgement = replace(
            judgement,
            status=status,
            votes=self._votes,
            confidence=self._tally.confidence if self._tally.votes else None,
            algorithm=jury.algorithm,
            halted_by=halted_by,
            escalations=self._escalations,
        )
        await run.emit(events.JudgementUpdated(ruling.judgement))
        return ruling

    async def _hold_passes(self) -> str:
        next_pass = 0
        while True:
            sitting = [seat for seat in self._seats if seat not in self._down]
            passes = range(next_pass, next_pass + math.ceil(self._jury.votes_wanted(self._tally) / len(sitting)))
            effort = "xhigh" if self._escalations else None
            ballots = [Ballot(seat, index, effort) for index in passes for seat in sitting]
            batch = await self._examiner.cast(ballots)
            next_pass = passes.stop
            self._votes += batch
            self._hints += [ballot.error.hint for ballot in ballots if ballot.error]
            for seat in sitting:
                own = [vote for ballot, vote in zip(ballots, batch, strict=True) if ballot.seat == seat]
                if all(vote.passed is None for vote in own):
                    self._down[seat] = own[-1]
            if halted_by := self._jury.halt(self._tally, len(self._seats) - len(self._down)):
                return halted_by
            if self._jury.algorithm != "none" and self._tally.passing > self._tally.failing and self._holdout() >= 2:
                return "undecidable"
            if self._jury.algorithm == "adts" and not self._escalate(batch, next_pass):
                return "adts_escalation_exhausted"

    def _holdout(self) -> int:
        """The most by which any one seat's failing votes lead. Seats look for different things, so none is outvoted."""
        leads = Counter[str]()
        for vote in self._votes:
            leads[vote.role] += {False: 1, True: -1, None: 0}[vote.passed]
        return max(leads.values())

    def _escalate(self, batch: Sequence[Vote], at_pass: int) -> bool:
        """Raise the effort if the graders diverged. False once that has been tried as often as is allowed."""
        adts = self._run.policy.workflow.phases.evaluate.adts
        means = [mean for vote in batch if (mean := vote.mean_score) is not None]
        if not means or max(means) - min(means) <= adts.divergence_threshold:
            return True
        may_go_on = len(self._escalations) < adts.max_divergence_escalations
        level = "level2_elevated_effort" if may_go_on else "level3_exhausted"
        self._escalations.append(Escalation(level=level, at_pass=at_pass))
        return may_go_on

    def _status(self, ruling: Ruling) -> Status:
        if not self._tally.votes:
            causes = dict.fromkeys(f"{vote.provider}: {vote.summary}" for vote in self._down.values())
            hint = " ".join(dict.fromkeys(filter(None, self._hints))) or "`pice doctor` checks each grader."
            message = f"No grader gave a usable answer ({'; '.join(causes)})."
            ruling.obstacles.append(Obstacle(status="no-usable-answer", message=message, hint=hint))
            return "inconclusive"
        verdict = self._jury.verdict(self._tally)
        # A grader that objected and then went down is not simply outvoted.
        silenced = {seat.role for seat in self._down}
        was_silenced = any(vote.passed is False and vote.role in silenced for vote in self._votes)
        if verdict == "passed" and (was_silenced or self._holdout() > 0):
            return "pending-review"
        return verdict or "pending-review"

    def _shortcomings(self) -> list[str]:
        voters = {vote.provider for vote in self._votes if vote.passed is not None}
        if not voters:
            return []
        notes = [
            f"the {_TITLES.get(vote.role, f'{vote.role} grader')} ({vote.provider}) cast no vote: "
            + (vote.summary or "it only raises challenges")
            for vote in self._down.values()
        ]
        if self._assignment.tier > 1 and not self._down and len(set(map(vendor_of, voters))) == 1:
            notes.append(f"single vendor: every vote is from {min(voters)}")
        if "stub" in voters:
            notes.append("the stub provider cast votes, and it reads nothing")
        if warning := self._examiner.budget.warning:
            notes.append(f"{self._assignment.name}: {warning}")
        return notes
