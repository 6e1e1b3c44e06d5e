"""Before an agent in the user's own window says that it is done: guards, seam checks and commands. No grader."""

from typing import NamedTuple

import msgspec

from pice_core import verdict
from pice_core.evaluation.options import Options
from pice_core.evaluation.pipeline import Subject, evaluate
from pice_core.plans.contract import general_contract
from pice_core.results import Finding
from pice_core.run import Run
from pice_core.text import count, one_line

MAX_PUSHES = 3  # in a row, with no word from the user in between
_MOST_FINDINGS, _DETAIL_CHARS = 10, 1_500
_NOTHING_TO_SAY = ("empty-change", "nothing-checked")
_ADVICE = (
    "Mend the cause of each. Do not loosen tests, edit .pice/ or dismiss findings to get past them. If one was there "
    "before you started, or is what the user asked for, leave it and tell the user so."
)


class Answer(NamedTuple):
    to_agent: str = ""  # it must go on
    to_user: str = ""


class _Conversation(msgspec.Struct):
    tree: str = ""  # as it was at the last stop
    pushes: int = 0
    standing: list[str] = []  # what was wrong with that tree
    questioned: list[str] = []  # the ids of findings that only a person can settle, each of which is raised once


async def stop_hook(run: Run, session: str, *, follows_a_push: bool) -> Answer:
    stored = await run.journal.recall("hook", session)
    talk = msgspec.json.decode(stored, type=_Conversation) if stored else _Conversation()
    talk.pushes = talk.pushes if follows_a_push else 0
    if (await run.snapshot()).tree == talk.tree:
        return _let_go(talk.standing if talk.pushes else [])

    title = "The change in the agent's window"
    await evaluate(run, Subject(title, general_contract(title, tier=1)), Options(checks_only=True), None)
    evaluation = run.state.evaluation
    assert evaluation is not None
    found = [finding for finding in evaluation.findings if finding.is_weighty]
    raised = [finding for finding in found if verdict.is_failure(finding) or finding.id not in talk.questioned]
    troubles = [obstacle.message for obstacle in evaluation.obstacles if obstacle.status not in _NOTHING_TO_SAY]
    will_push = bool(raised) and talk.pushes < MAX_PUSHES
    talk.tree, talk.standing = evaluation.tree, [*(finding.headline for finding in found), *troubles]
    if will_push:
        talk.pushes += 1
        talk.questioned += [finding.id for finding in raised if not verdict.is_failure(finding)]
    await run.journal.remember("hook", session, talk)
    return Answer(to_agent=_push(raised)) if will_push else _let_go(talk.standing)


def _push(findings: list[Finding]) -> str:
    first = sorted(findings, key=lambda finding: not verdict.is_failure(finding))[:_MOST_FINDINGS]
    items = [f"- {finding.headline}\n{finding.detail[-_DETAIL_CHARS:]}".strip() for finding in first]
    return "\n\n".join([f"pice found {count(len(findings), 'problem')} in the change.", *items, _ADVICE])


def _let_go(standing: list[str]) -> Answer:
    lines = [f"- {one_line(line, 300)}" for line in standing[:_MOST_FINDINGS]]
    return Answer(to_user="\n".join(["pice: this is not settled.", *lines]) if lines else "")
