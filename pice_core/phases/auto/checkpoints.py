"""Going back to how a round left the working tree. No branch and no commit is touched."""

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import from_root
from pice_core.git.diff import changed_entries
from pice_core.git.snapshot import is_stand_in
from pice_core.git.worktrees import write_entries
from pice_core.phases.auto.rounds import state_of
from pice_core.results import Round
from pice_core.run import Run
from pice_core.state import FeatureState


def trees_of(state: FeatureState, number: int) -> tuple[str, str]:
    """Before and after a round. Round 0 is the start."""
    if not state.rounds or not 0 <= number <= len(state.rounds):
        hint = "`pice rounds list` shows them."
        raise PiceError("round-not-found", f"There is no round {number} of {len(state.rounds)}.", hint)
    chosen = state.rounds[max(number - 1, 0)]
    return chosen.tree_before, chosen.tree if number else chosen.tree_before


async def roll_back(run: Run, number: int) -> None:
    """It is a round itself, and so is what stood before it if the user had edited since: nothing is lost."""
    target, now = trees_of(run.state, number)[1], await run.snapshot()
    if now.tree != run.state.rounds[-1].tree:
        await _record(run, "Edits since the last round", run.state.rounds[-1].tree, now.tree)
    entries = await changed_entries(run.repo, now.tree, target)
    contents = await run.repo.read_blobs([entry.blob for entry in entries])
    # A file that is now ignored, or that the checkpoints hold only a note of, could never be brought back.
    restorable = [
        entry
        for entry, content in zip(entries, contents, strict=True)
        if entry.path not in now.stand_ins
        and not entry.path.startswith(tuple(now.ignored))
        and not is_stand_in(content or b"")
        and not file_kinds.is_pices_own(from_root(run.repo, entry.path))
    ]
    await run.emit(events.PhaseStarted("implement"))
    await write_entries(run.repo, restorable)
    await _record(run, f"Rolled back to round {number}", now.tree, (await run.snapshot()).tree)


async def _record(run: Run, text: str, before: str, after: str) -> None:
    changed = len(await changed_entries(run.repo, before, after))
    states = await state_of(run, before), await state_of(run, after)
    done = Round(len(run.state.rounds) + 1, "", text, before, after, *states, changed=changed, is_criticised=True)
    await run.emit(events.RoundRecorded(done))
