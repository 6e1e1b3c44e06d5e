"""Gets votes on one contract: from the cache where it can, else from a model, within the budget."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from pice_core import events
from pice_core.concurrency import together
from pice_core.evaluation.assignments import Assignment
from pice_core.evaluation.change import masked
from pice_core.evaluation.grading import parts, votes
from pice_core.evaluation.grading.budget import Budget
from pice_core.evaluation.grading.findings import CITATION
from pice_core.host.roster import Seat
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.grading import prompt_version
from pice_core.protocol.wire import CallUsage, EvaluateCreate, Grade, Score
from pice_core.results import CommandResult, Usage, Vote
from pice_core.run import Run
from pice_core.stamps import digest, timestamp
from pice_core.text import count, one_line


@dataclass
class Ballot:
    """One vote in the making."""

    seat: Seat
    pass_index: int
    effort_override: str | None = None
    provider: str = ""
    usage: Usage = field(default_factory=Usage)
    costs: list[float | None] = field(default_factory=list)  # of each grade used, cached or not
    error: RpcError | None = None
    reserved: dict[str, float | None] = field(default_factory=dict)  # by cache key


class Examiner:
    def __init__(self, run: Run, assignment: Assignment, commands: Sequence[CommandResult]):
        self._run = run
        self._assignment = assignment
        self._contract = assignment.as_sent(commands)
        self._as_named = [run.masker.record(criterion) for criterion in assignment.criteria]  # as graders see them
        files = masked(assignment.diffs, run.masker)
        self._parts = parts.split(files, run.policy.settings.evaluation.max_part_chars)
        self.budget = Budget(assignment.rules.budget_usd, run.policy.workflow.defaults.cost_cap_behavior)

    async def cast(self, ballots: Sequence[Ballot]) -> list[Vote]:
        """Raises OverBudget, with none of them started, if the budget would not cover them all."""
        await together(map(self._choose_provider, ballots))
        if self.budget.applies:
            await self._reserve([(b, request) for b in ballots if not b.error for request in self._requests(b)])
        return await together(map(self._vote, ballots))

    def _request(self, ballot: Ballot, diff: str, **about: object) -> EvaluateCreate:
        return EvaluateCreate(
            contract=self._contract | about,
            diff=diff,
            claude_md=self._run.policy.guidance,
            role=ballot.seat.role,
            model=ballot.seat.model,
            effort=ballot.seat.effort,
            effort_override=ballot.effort_override,
            fresh_context=True if ballot.effort_override else None,
            pass_index=ballot.pass_index,
        )

    def _requests(self, ballot: Ballot) -> list[EvaluateCreate]:
        if len(self._parts) == 1:
            return [self._request(ballot, self._parts[0])]
        return [self._request(ballot, text, part=f"{n} of {len(self._parts)}") for n, text in enumerate(self._parts, 1)]

    def _key(self, provider: str, request: EvaluateCreate) -> str:
        table = self._run.policy.settings.providers.get(provider)
        given = msgspec.json.encode(request).decode()
        return digest(provider, table.model_dump_json() if table else "", prompt_version(), given)

    async def _choose_provider(self, ballot: Ballot) -> None:
        """No provider is started for a vote that the cache holds."""
        request = self._requests(ballot)[0]
        for ballot.provider in ballot.seat.providers:  # noqa: B020
            try:
                if not await self._run.grades.get(self._key(ballot.provider, request)):
                    await self._run.providers.pool.introduce(ballot.provider)
            except RpcError as error:
                ballot.error = error
                if error.code in (Code.AUTHENTICATION, Code.NOT_INSTALLED):
                    continue
            else:
                ballot.error = None
            return

    async def _reserve(self, calls: Sequence[tuple[Ballot, EvaluateCreate]]) -> None:
        async def price(ballot: Ballot, request: EvaluateCreate) -> list[float | None]:
            if await self._run.grades.get(key := self._key(ballot.provider, request)):
                return []
            try:
                ballot.reserved[key] = await self._run.providers.quote(ballot.provider, request)
            except RpcError as error:
                ballot.error = error
                return []
            return [ballot.reserved[key]]

        self.budget.reserve([each for prices in await together(price(*call) for call in calls) for each in prices])

    async def _vote(self, ballot: Ballot) -> Vote:
        assignment = self._assignment
        grade, passed = Grade(), None
        try:
            if ballot.error:
                raise ballot.error
            grade = await self._read_all(ballot)
            if grade.scores:
                passed = votes.passes(grade.scores, assignment.criteria, assignment.contract.pass_threshold)
        except RpcError as error:
            ballot.error = error
            grade.summary = one_line(self._run.masker.text(error.message), 600)
        except votes.Unusable as error:
            grade = Grade(challenges=list(error.challenges), summary=f"no usable answer, twice: {error}")
        vote = Vote(
            provider=ballot.provider,
            role=ballot.seat.role,
            model=ballot.seat.model,
            pass_index=ballot.pass_index,
            at=timestamp(),
            passed=passed,
            scores=grade.scores,
            challenges=grade.challenges,
            summary=grade.summary or "",
            usage=ballot.usage,
            first_cost_usd=None if None in ballot.costs else sum(filter(None, ballot.costs)),
        )
        await self._run.emit(events.VoteCast(assignment.name, vote))
        self._log(vote)
        return vote

    def _log(self, vote: Vote) -> None:
        word = {True: "passes it", False: "fails it", None: "casts no vote"}[vote.passed]
        lines = [f"{vote.role} {word}{'' if vote.usage.model_calls else ' (no call)'}: {vote.summary}"]
        lines += [
            f"  {score.name}: {score.score:g} {score.findings}" for score in vote.scores if score.score is not None
        ]
        lines += [f"  {c.severity}: {f'{c.path}:{c.line} ' if c.path else ''}{c.message}" for c in vote.challenges]
        self._run.log.write(self._assignment.name, vote.provider, "\n".join(lines))

    async def _read_all(self, ballot: Ballot) -> Grade:
        # Every part runs to its end, so that those which were read are cached even if one is not.
        answers = await asyncio.gather(*(self._ask(ballot, r) for r in self._requests(ballot)), return_exceptions=True)
        grades = []
        for answer in answers:
            if isinstance(answer, BaseException):
                raise answer
            grades.append(answer)
        if len(grades) == 1:
            return grades[0]
        challenges = [challenge for grade in grades for challenge in grade.challenges]
        if not all(grade.scores for grade in grades):
            return Grade(challenges=challenges, summary=f"challenged {count(len(grades), 'part')}")
        whole = await self._ask(ballot, self._request(ballot, parts.notes_on(grades), parts=len(grades)))
        scores = [self._with_violations(index, whole, grades) for index in range(len(whole.scores))]
        known = {challenge.message for challenge in challenges}
        return replace(
            whole,
            scores=scores,
            challenges=challenges + [c for c in whole.challenges if c.message not in known],
        )

    def _with_violations(self, index: int, whole: Grade, grades: Sequence[Grade]) -> Score:
        """A defect that a grader saw at a line stands, whatever is made of its notes afterwards."""
        criterion = self._assignment.criteria[index]
        seen = [
            score
            for grade in grades
            if votes.falls_short(score := grade.scores[index], criterion) and CITATION.search(score.findings or "")
        ]
        return min([whole.scores[index], *seen], key=lambda score: 10 if score.score is None else score.score)

    async def _ask(self, ballot: Ballot, request: EvaluateCreate) -> Grade:
        run, key = self._run, self._key(ballot.provider, request)
        if grade := await run.grades.get(key):
            ballot.usage += Usage(cached_grades=1)
            await run.emit(events.Spent(Usage(cached_grades=1)))
        else:
            try:
                grade = await self._call(ballot, request, key)
            except votes.Unusable as error:
                run.say(f"asking {ballot.provider} once more: {error}", self._assignment.name)
                grade = await self._call(ballot, request, key)
            await run.grades.put(key, grade)
        ballot.costs.append(grade.usage.cost_usd if grade.usage else None)
        return grade

    async def _call(self, ballot: Ballot, request: EvaluateCreate, key: str) -> Grade:
        if self.budget.applies and key not in ballot.reserved:
            await self._reserve([(ballot, request)])
            if ballot.error:
                raise ballot.error
        reserved = ballot.reserved.pop(key, None)
        grade, usage = await self._run.providers.grade(ballot.provider, request)
        self.budget.settle(reserved, usage.cost_usd)
        ballot.usage += usage
        # Of one part it is fair to say that a criterion does not apply.
        may_not_apply = self._assignment.is_layer or "part" in request.contract
        grade = votes.read_grade(grade, self._as_named, may_not_apply=may_not_apply)
        return replace(grade, usage=CallUsage(cost_usd=usage.cost_usd))
