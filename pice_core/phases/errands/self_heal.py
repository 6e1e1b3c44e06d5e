"""`self-heal`: lasting rules from a merged feature's failures, left as an uncommitted edit to AGENTS.md."""

import re

from pice_core import events
from pice_core.config.policy import GUIDANCE_FILE
from pice_core.errors import PiceError
from pice_core.evaluation.guards.policy import edit_of
from pice_core.git.base import parent_branches
from pice_core.git.diff import changed_entries
from pice_core.git.history import head_tree
from pice_core.phases import briefs
from pice_core.phases.errands.asking import ask
from pice_core.run import Run
from pice_core.state import FeatureState
from pice_core.text import one_line

_MOST_FAILURES, _MOST_RULES = 40, 5
_HEADING = "## Lessons"


async def self_heal(run: Run, state: FeatureState) -> str:
    """Returns the edit as a diff, which is empty where there is nothing to learn."""
    if not await _is_merged(run, state):
        hint = "Merge it, and run this on the branch that it was merged into."
        raise PiceError("not-merged", f"{state.feature} is not merged here.", hint, feature_id=state.feature)
    if not (failures := await _failures(run, state.feature)):
        return ""
    context = [briefs.guidance(run), briefs.section(f"What failed in {state.title}", "\n".join(failures))]
    rules = re.findall(r"^[-*] +(\S.*)", await ask(run, "self_heal", context), re.M)[:_MOST_RULES]
    old = run.policy.guidance
    if not (lines := "".join(f"- {rule}\n" for rule in rules if rule not in old)):
        return ""
    is_in_section = re.findall(r"^#+ .*", old, re.M)[-1:] == [_HEADING]
    opening = "" if is_in_section else f"{_HEADING}\n\n" if not old else f"\n{_HEADING}\n\n"
    addition = ("\n" if old and not old.endswith("\n") else "") + opening + lines
    with (run.project.root / GUIDANCE_FILE).open("a", encoding="utf-8") as file:
        file.write(addition)
    return edit_of(GUIDANCE_FILE, old, old + addition)


async def _is_merged(run: Run, state: FeatureState) -> bool:
    evaluation = state.evaluation or state.previous
    if evaluation is None or await parent_branches(run.repo, run.state.branch):
        return False
    landed = {entry.path for entry in await changed_entries(run.repo, evaluation.base.tree, await head_tree(run.repo))}
    return any(run.project.prefix + file.path in landed for file in evaluation.files)


async def _failures(run: Run, feature: str) -> list[str]:
    failures = []
    for _, _, event in await run.journal.events(feature, events.EvaluationUpdated, events.GateDecided):
        if isinstance(event, events.GateDecided) and event.decision == "reject" and event.comment:
            failures.append(f"- A person rejected it: {event.comment}")
        elif isinstance(event, events.EvaluationUpdated) and event.evaluation.finished_at:
            weighty = [f for f in event.evaluation.findings if f.is_weighty]
            failures += [f"- {f.source} {f.path or ''}: {f.message} {one_line(f.detail[-400:], 400)}" for f in weighty]
    return list(dict.fromkeys(failures))[:_MOST_FAILURES]
