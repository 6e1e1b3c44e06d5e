"""Starting unattended work: the sketch is written, shown, and only then acted on."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pice_core.documents.problems import read_text
from pice_core.evaluation.options import Options
from pice_core.jobs import Job
from pice_core.state import AUTO_FEATURE
from pice_core.text import count, one_line
from pice_tui.editor import editor_words
from pice_tui.screens.dialogs import Question
from pice_tui.steering.background import imported
from pice_tui.steering.keys import Offer, Offers

if TYPE_CHECKING:
    from pice_tui.app import PiceApp

_WAYS = {
    "auto": Options(needs_sandbox=True),
    "auto_in_worktree": Options(needs_sandbox=True, worktree=True),
    "auto_unconfined": Options(),
}
_LINES_SHOWN = 6


class Sketching:
    def __init__(self, app: PiceApp):
        self._app = app
        self._project = app.board.engine.project

    def offers(self) -> Offers:
        is_running = any(s.feature == AUTO_FEATURE and s.status == "in-progress" for s in self._app.board.summaries)
        if is_running or self._project.git_root is None:
            return {}
        return {name: Offer(partial(self._begin, options)) for name, options in _WAYS.items()}

    async def _begin(self, options: Options) -> None:
        preparation = await imported("pice_core.phases.auto.preparation")
        sketch = self._project.root / preparation.SKETCH_FILE
        if sketch.exists():
            await self._confirm(sketch, options)
        elif (self._project.root / preparation.TODO_FILE).exists():
            await self._ask(f"Go on with {preparation.TODO_FILE}?", "There is no sketch.", sketch, options)
        else:
            self._edit(sketch, options)

    def _edit(self, sketch: Path, options: Options) -> None:
        command = [*editor_words(self._project.env), str(sketch)]
        self._app.lend_terminal(command, then=partial(self._confirm, sketch, options))

    async def _confirm(self, sketch: Path, options: Options) -> None:
        lines = [line for line in (read_text(sketch, sketch.name) or "").splitlines() if line.strip()]
        if not lines:
            self._app.say(f"There is nothing in {sketch.name}, so nothing was started.")
            return
        shown = [f"│ {one_line(line, 64)}" for line in lines[:_LINES_SHOWN]]
        if rest := len(lines[_LINES_SHOWN:]):
            shown.append(f"│ … {count(rest, 'more line')}")
        await self._ask(f"Work unattended from {sketch.name}?", "\n".join(shown), sketch, options)

    async def _ask(self, title: str, about: str, sketch: Path, options: Options) -> None:
        branch = ", on a branch of its own" if options.worktree else ""
        where = "in a sandbox" if options.needs_sandbox else "unconfined on this machine, WITH NO SANDBOX"
        text = f"{about}\n\nYou approve the plan. Then it goes on round by round{branch}.\nCommands run {where}."
        start = partial(self._app.launching.start, Job("auto", options=options), AUTO_FEATURE)
        await self._app.push_screen(Question(title, text, start, {"edit": partial(self._edit, sketch, options)}))
