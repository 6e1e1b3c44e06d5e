"""`review`: an agent's reading of the change, and the project's checks. It advises, and decides nothing."""

import re
from typing import NamedTuple

from pice_core.concurrency import together
from pice_core.evaluation.change import masked, measure, refuse_if_too_large
from pice_core.evaluation.commands.findings import command_findings
from pice_core.evaluation.commands.rounds import project_checks, run_commands
from pice_core.evaluation.grading.findings import challenge_finding
from pice_core.evaluation.grading.parts import split
from pice_core.git.base import implicit_base
from pice_core.phases import briefs
from pice_core.phases.errands.asking import ask, status_section
from pice_core.protocol.wire import Challenge
from pice_core.results import Base, CommandResult, Finding, Judgement, Obstacle
from pice_core.run import Run

_FINDING = re.compile(
    r"^[-*\s`]*([^\s:`][^:`\n]*):(\d{1,7})(?:-\d+)?`?: *\**(critical|consider)\**: *(.+)\n?", re.M | re.I
)


class Review(NamedTuple):
    base: Base
    summary: str
    findings: list[Finding]
    checks: list[CommandResult]
    obstacles: list[Obstacle]


async def review(run: Run, named_base: Base | None) -> Review:
    base = named_base or await implicit_base(run.repo, None)
    change = await measure(run.repo, base, await run.snapshot(), None)
    if not change.files:
        return Review(base, f"Nothing has changed since {base.label}.", [], [], [])
    refuse_if_too_large(change)
    tested = await run_commands(run, project_checks(run), change.snapshot)
    if tested.snapshot.tree != change.snapshot.tree:
        change = await measure(run.repo, base, tested.snapshot, None)
    context = [briefs.guidance(run), await status_section(run)]
    parts = filter(None, split(masked(change.graded, run.masker), run.policy.settings.evaluation.max_part_chars))
    reply = "\n".join(await together(ask(run, "review", [*context, briefs.section("The diff", p)]) for p in parts))
    challenges = [
        Challenge("critical" if weight.lower() == "critical" else "consider", message, path, int(line))
        for path, line, weight, message in _FINDING.findall(reply)
    ]
    found = [challenge_finding(Judgement("review"), change.graded, challenge) for challenge in challenges]
    findings = command_findings(tested.results, [], {}) + found
    return Review(base, _FINDING.sub("", reply).strip(), findings, tested.results, tested.obstacles)
