"""What the user can do to a feature, a gate or a line, and the questions that each deed asks first."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pice_core.errors import PiceError
from pice_core.evaluation.options import Options
from pice_core.results import WHOLE_CHANGE, Decision, Finding, Gate
from pice_core.state import FeatureState
from pice_core.text import count, one_line
from pice_tui import wording
from pice_tui.steering.editor import editor_command, place_in
from pice_tui.steering.keys import Offer, Offers
from pice_tui.steering.runs import Work
from pice_tui.views.rows import Target

if TYPE_CHECKING:
    from pice_tui.app import PiceApp

_NEW = "What should change?"
_WAYS_ON = {"failed-interrupted": "resume", "inconclusive": "try again"}
_FLAVOURS = {
    "evaluate_checks": Options(checks_only=True),
    "evaluate_all": Options(grade_anyway=True),
    "evaluate_fresh": Options(fresh=True),
    "evaluate_prove": Options(prove=True),
}


class Deeds:
    def __init__(self, app: "PiceApp"):
        self._app = app
        self._board = app.board
        self._engine = app.board.engine

    def _start(self, work: Work, feature: str = "") -> None:
        self._board.report(None)
        self._app.main.follows_run = True
        self._app.runs.start(work, feature)

    # Features

    def on_feature(self) -> Offers:
        board, state = self._board, self._board.state
        if self._engine.project.git_root is None:
            return {}
        offers: Offers = {}
        if state.running:
            offers["stop"] = Offer(partial(self._stop, state.feature))
        elif not self._app.runs.is_active(state.feature) and (state.feature or board.sheet):
            offers |= self._ways_on(state, board.plan_file) | self._judgings(state)
        offers["new"] = Offer(partial(self._ask_request, self._engine.run), is_next=not state.feature)
        offers["plan_only"] = Offer(partial(self._ask_request, self._engine.plan))
        offers["new_from_spec"] = Offer(self._ask_spec)
        offers["evaluate_intent"] = Offer(self._ask_intent)
        return offers

    def _ways_on(self, state: FeatureState, plan: Path | None) -> Offers:
        engine, outcome, offers = self._engine, state.outcome, {}

        def start(work: Work) -> None:
            self._start(work, state.feature)

        what = plan or state.request
        if what and outcome not in ("passed", "pending-review"):
            needs_repair = not state.hold and (outcome == "failed" or wording.sent_back(state) is not None)
            label = "repair" if needs_repair else _WAYS_ON.get(outcome)
            is_next = not self._board.is_stale and (needs_repair or state.command != "evaluate")
            spec = engine.project.root / state.spec if state.spec and not plan else None
            offers["run"] = Offer(partial(start, partial(engine.run, what, spec)), label, is_next)
        if plan:
            ask = partial(self._app.ask, "What should the planner change?", "A copy of this plan is kept.")
            label = None if state.pin is None else ""
            offers["comment"] = Offer(partial(ask, lambda text: start(partial(self._revise, plan, text))), label)
            offers["execute"] = Offer(partial(start, partial(engine.execute, plan)))
        if state.evaluation and any(j.status == "failed" for j in state.evaluation.judgements) and outcome == "failed":
            offers["overrule"] = Offer(partial(self._ask_to_overrule, state.feature))
        return offers

    async def _revise(self, plan: Path, comment: str) -> FeatureState:
        """A plan that was at its gate comes back to it."""
        was_at_gate = self._board.state.hold is not None and self._board.state.pin is None
        state = await self._engine.revise(plan, comment)
        return await self._engine.run(plan) if was_at_gate else state

    def _judgings(self, state: FeatureState) -> Offers:
        is_due = bool(state.attempts or state.evaluation) and state.outcome == "pending" and not state.hold
        is_due = is_due and not wording.sent_back(state)
        is_next = self._board.is_stale or is_due or (state.command == "evaluate" and state.obstacle is not None)
        label = "" if state.plan_path and not (state.pin or state.evaluation) else None
        offers = {"evaluate": Offer(partial(self._evaluate, Options()), label, is_next)}
        offers |= {name: Offer(partial(self._evaluate, options)) for name, options in _FLAVOURS.items()}
        if self._board.layer != WHOLE_CHANGE:
            offers["evaluate_layer"] = Offer(partial(self._evaluate, Options(layers=[self._board.layer])))
        hint = "A branch, tag or commit. The change since the merge base with it is judged."
        ask = partial(self._app.ask, "Judge against which base?", hint, lambda ref: self._evaluate(Options(base=ref)))
        return offers | {"evaluate_base": Offer(ask)}

    def _evaluate(self, options: Options) -> None:
        state, evaluation = self._board.state, self._board.evaluation
        work: Work = partial(self._engine.evaluate, self._board.plan_file, options)
        if evaluation and not state.plan_path and state.feature.startswith("intent-"):
            (criterion,) = evaluation.judgements[0].criteria
            work = partial(self._engine.evaluate_intent, criterion.name, criterion.run, options)
        self._start(work, state.feature)

    def request(self, text: str, begin: Callable[[str], Awaitable[FeatureState]]) -> None:
        async def work() -> FeatureState:
            try:
                return await begin(text)
            except PiceError:
                self._app.drafts[_NEW] = text
                raise

        self._start(work)

    async def _ask_request(self, begin: Callable[[str], Awaitable[FeatureState]]) -> None:
        hint = "An agent writes a plan, and nothing is changed until you approve it. ctrl+j starts a new line."
        await self._app.ask(_NEW, hint, partial(self.request, begin=begin))

    async def _ask_spec(self) -> None:
        async def go_on(name: str) -> None:
            spec = (self._engine.project.start / name).resolve()
            await self._ask_request(lambda text: self._engine.run(text, spec))

        await self._app.ask("Which spec?", "A Markdown file, or a spec-kit or OpenSpec folder.", go_on)

    async def _ask_intent(self) -> None:
        async def go_on(intent: str) -> None:
            def judge(command: str) -> None:
                self._start(partial(self._engine.evaluate_intent, intent, command or None))

            await self._app.ask("Which command must pass?", "Leave it empty for none.", judge, may_be_empty=True)

        await self._app.ask("What does the change do?", "One sentence, by which it is judged.", go_on)

    async def _ask_to_overrule(self, feature: str) -> None:
        layer = None if self._board.layer == WHOLE_CHANGE else self._board.layer
        title = f"Why overrule the graders{f' on {layer}' if layer else ''}?"
        await self._app.ask(title, "This goes on record.", partial(self._engine.overrule, feature, layer))

    async def _stop(self, feature: str) -> None:
        text = "Its agents and commands are ended, and their edits stay. It can be resumed."
        await self._app.confirm(f"Stop {feature}?", text, lambda: self._app.spawn(self._engine.cancel(feature)))

    async def quit(self) -> None:
        if not (running := self._app.runs.count):
            self._app.exit()
            return
        text = f"Quitting stops {count(running, 'run')}. No edit is lost, and pice offers to resume when it next opens."
        await self._app.confirm("Quit?", text, self._app.exit)

    # Gates

    def on_gate(self, gate: Gate, done: Callable[[], None] = lambda: None, *, is_next: bool = True) -> Offers:
        def offer(decision: Decision, label: str | None = None) -> Offer:
            return Offer(partial(self._consider, gate, decision, done), label, is_next and decision == "approve")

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
        if target and target.finding and not target.finding.dismissed and target.finding.source != "command":
            offers["dismiss"] = Offer(partial(self._ask_to_dismiss, self._board.state.feature, target.finding))
        if target and target.copy:
            offers["copy"] = Offer(partial(self._copy, target.copy))
        return offers

    def located(self, target: Target) -> Target:
        """With the place that its command's output names, if it has none of its own."""
        changed = [file.path for file in self._board.evaluation.files] if self._board.evaluation else []
        return target._replace(place=target.place or place_in(target.output, self._engine.project, changed))

    def _copy(self, text: str) -> None:
        self._app.copy_to_clipboard(text)
        self._app.say(f"Copied: {one_line(text, 60)}")

    def _edit(self, target: Target) -> None:
        if place := self.located(target).place:
            self._app.spawn(self._run_editor(editor_command(self._engine.project, place)))
        else:
            self._app.say("This names no line in the project.")

    async def _run_editor(self, command: list[str]) -> None:
        """Runs go on meanwhile."""
        project = self._engine.project
        interrupt = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the editor's
        try:
            with self._app.stand_aside():
                editor = await asyncio.create_subprocess_exec(*command, cwd=project.root, env=project.env)
                await editor.wait()
        finally:
            signal.signal(signal.SIGINT, interrupt)

    async def _ask_to_dismiss(self, feature: str, finding: Finding) -> None:
        async def dismiss(reason: str) -> None:
            file = await self._engine.dismiss(feature, finding.id, reason)
            await self._board.refresh()
            commit = f" Commit {file}." if file else ""
            self._app.say(f"Dismissed: {self._app.keymap.first('evaluate')} judges again without it.{commit}")

        hint = f"{one_line(finding.message)}\nIt stays dismissed until the code that it cites changes."
        await self._app.ask("Why dismiss this finding?", hint, dismiss)
