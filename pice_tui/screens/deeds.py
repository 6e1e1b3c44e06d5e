"""What the user can do to a gate or a line, and the questions that each deed asks first."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pice_core.results import Decision, Finding, Gate
from pice_core.text import one_line
from pice_tui import wording
from pice_tui.editor import editor_command, place_in
from pice_tui.steering.keys import Offer, Offers
from pice_tui.views.rows import Target

if TYPE_CHECKING:
    from pice_tui.app import PiceApp


class Deeds:
    def __init__(self, app: PiceApp):
        self._app = app
        self._board = app.board
        self._engine = app.board.engine

    # Gates

    def on_gate(self, gate: Gate, done: Callable[[], None] = lambda: None, *, is_next: bool = True) -> Offers:
        is_stale = self._board.is_stale

        def offer(decision: Decision, label: str | None = None) -> Offer:
            return Offer(
                partial(self._consider, gate, decision, done), label, is_next and decision == "approve" and not is_stale
            )

        offers = {"approve": offer("approve", "answer" if gate.kind == "blocked" else None), "reject": offer("reject")}
        return offers | ({"skip": offer("skip")} if gate.kind == "trigger" else {})

    async def _consider(self, gate: Gate, decision: Decision, done: Callable[[], None]) -> None:
        if not self._board.has_stood_still:
            self._board.note_key()
            self._app.say("That gate has only just appeared. Read it, then press the key again.")
            return
        decide = partial(self._decide, gate, decision, done)
        if decision == "reject":
            reader = "the planner" if gate.kind == "plan" else "the agent that repairs it"
            hint = f"This goes to {reader}. With no reason, the run stops here."
            await self._app.ask(f"Why reject {wording.gate_title(gate)}?", hint, decide, may_be_empty=True)
        elif gate.kind == "blocked":
            await self._app.ask("Your answer to the agent", gate.reason, decide, may_be_empty=True)
        else:
            await decide("")

    async def _decide(self, gate: Gate, decision: Decision, done: Callable[[], None], comment: str) -> None:
        done()
        state = await self._engine.decide(gate.id, decision, comment or None)
        self._app.main.follows_run = True
        self._board.report(None)
        await self._board.refresh()
        if (decided := state.gate(gate.id)) and decided.reviewer == "system/timeout":
            self._app.say(f"Its time had run out, so the gate is {decided.status}.")

    # What the cursor is on

    def on_target(self, target: Target | None) -> Offers:
        offers: Offers = {}
        if target and (target.place or target.output):
            offers["edit"] = Offer(partial(self._edit, target))
        state, finding = self._board.state, target.finding if target else None
        standing = {each.id for each in state.evaluation.findings} - state.dismissed.keys() if state.evaluation else ()
        if finding and finding.id in standing and not finding.dismissed and finding.source != "command":
            offers["dismiss"] = Offer(partial(self._ask_to_dismiss, state.feature, finding))
        if target and target.copy:
            offers["copy"] = Offer(partial(self._app.copy, target.copy))
        return offers

    def located(self, target: Target) -> Target:
        """With the place that its command's output names, if it has none of its own."""
        changed = [file.path for file in self._board.evaluation.files] if self._board.evaluation else []
        return target._replace(place=target.place or place_in(target.output, self._board.project, changed))

    def _edit(self, target: Target) -> None:
        if place := self.located(target).place:
            self._app.lend_terminal(editor_command(self._board.project, place))
        else:
            self._app.say("This names no line in the project.")

    async def _ask_to_dismiss(self, feature: str, finding: Finding) -> None:
        async def dismiss(reason: str) -> None:
            file = await self._engine.dismiss(feature, finding.id, reason)
            await self._board.refresh()
            commit = f" Commit {file}." if file else ""
            self._app.say(f"Dismissed: {self._app.keymap.first('evaluate')} judges again without it.{commit}")

        hint = f"{one_line(finding.message)}\nIt stays dismissed until the code that it cites changes."
        await self._app.ask("Why dismiss this finding?", hint, dismiss)
