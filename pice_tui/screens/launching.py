"""Starting and stopping work on a feature, and the questions that each way of doing so asks first."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pice_core.errors import PiceError
from pice_core.evaluation.options import Options
from pice_core.jobs import Job
from pice_core.results import WHOLE_CHANGE, Round
from pice_core.state import AUTO_FEATURE, FeatureState
from pice_core.text import count
from pice_tui import wording
from pice_tui.screens.dialogs import Question
from pice_tui.steering.keys import Offer, Offers
from pice_tui.steering.runs import Work

if TYPE_CHECKING:
    from pice_tui.app import PiceApp
    from pice_tui.screens.prompt import Answer

_NEW = "What should change?"
_WAYS_ON = {"failed-interrupted": "resume", "inconclusive": "try again"}
_JUDGINGS = {
    "evaluate_checks": Options(checks_only=True),
    "evaluate_all": Options(grade_anyway=True),
    "evaluate_fresh": Options(fresh=True),
    "evaluate_prove": Options(prove=True),
}


class Launching:
    def __init__(self, app: PiceApp):
        self._app = app
        self._board = app.board
        self._engine = app.board.engine

    def start(self, job: Job | None, feature: str = "", work: Work | None = None) -> None:
        """`work` stands in for the job until its first gate."""
        self._board.report(None)
        self._app.main.follows_run = True
        if work:
            self._app.runs.start(work, job, feature)
        elif job:
            self._app.runs.start(partial(job.perform, self._engine), job, feature)

    @property
    def _plan(self) -> str | None:
        """As the engine is told of it: in the project, even for a feature that lives in a worktree."""
        return str(self._engine.project.root / path) if (path := self._board.state.plan_path) else None

    def offers(self) -> Offers:
        board, state = self._board, self._board.state
        if self._engine.project.git_root is None:
            return {}
        offers: Offers = {}
        if state.running:
            offers["stop"] = Offer(partial(self._ask_to_stop, state.feature))
        elif not self._app.runs.is_active(state.feature) and (state.feature or board.sheet):
            offers |= self._ways_on(state) | self._judgings(state)
        return offers | {
            "new": Offer(partial(self._ask_request, self.request), is_next=not state.feature),
            "new_in_worktree": Offer(partial(self._ask_request, partial(self.request, in_worktree=True))),
            "new_from_spec": Offer(self._ask_spec),
            "plan_only": Offer(partial(self._ask_request, self._plan_only)),
            "evaluate_intent": Offer(self._ask_intent),
        }

    # The feature on screen

    def _ways_on(self, state: FeatureState) -> Offers:
        outcome, plan, offers = state.outcome, self._plan, {}
        if (plan or state.request) and outcome not in ("passed", "pending-review"):
            needs_repair = not state.hold and (outcome == "failed" or wording.sent_back(state) is not None)
            label = "repair" if needs_repair else _WAYS_ON.get(outcome)
            is_next = not self._board.is_stale and (needs_repair or state.command != "evaluate")
            offers["run"] = Offer(partial(self.start, self._job_to_go_on(state), state.feature), label, is_next)
        if plan and state.feature != AUTO_FEATURE:
            ask = partial(self._app.ask, "What should the planner change?", "A copy of this plan is kept.")
            offers["comment"] = Offer(partial(ask, partial(self._revise, state, plan)), "" if state.pin else None)
            for name, options in (("execute", Options()), ("execute_by_layer", Options(by_layer=True))):
                offers[name] = Offer(partial(self.start, Job("execute", plan, options=options), state.feature))
        if state.evaluation and any(j.status == "failed" for j in state.evaluation.judgements) and outcome == "failed":
            offers["overrule"] = Offer(partial(self._ask_to_overrule, state.feature))
        return offers

    def _job_to_go_on(self, state: FeatureState) -> Job:
        if state.feature == AUTO_FEATURE:
            return Job("auto", options=Options(needs_sandbox=True))
        spec = str(self._engine.project.root / state.spec) if state.spec else None
        return Job("run", self._plan) if self._plan else Job("run", request=state.request, spec=spec)

    def _revise(self, state: FeatureState, plan: str, comment: str) -> None:
        """A plan that was at its gate comes back to it."""
        job = Job("run", plan) if state.hold and state.pin is None else None

        async def work() -> FeatureState:
            revised = await self._engine.revise(Path(plan), comment)
            return await job.perform(self._engine) if job else revised

        self.start(job, state.feature, work)

    def _judgings(self, state: FeatureState) -> Offers:
        is_due = bool(state.attempts or state.evaluation) and state.outcome == "pending" and not state.hold
        was_cut_short = state.command == "evaluate" and state.obstacle is not None
        is_next = self._board.is_stale or was_cut_short or (is_due and not wording.sent_back(state))
        label = "" if state.plan_path and not (state.pin or state.evaluation) else None
        evaluate = partial(self._evaluate, state, self._plan)
        offers = {"evaluate": Offer(partial(evaluate, Options()), label, is_next)}
        offers |= {name: Offer(partial(evaluate, options)) for name, options in _JUDGINGS.items()}
        if self._board.layer != WHOLE_CHANGE:
            offers["evaluate_layer"] = Offer(partial(evaluate, Options(layers=[self._board.layer])))
        hint = "A branch, tag or commit. The change since the merge base with it is judged."
        ask = partial(self._app.ask, "Judge against which base?", hint, lambda ref: evaluate(Options(base=ref)))
        return offers | {"evaluate_base": Offer(ask)}

    def _evaluate(self, state: FeatureState, plan: str | None, options: Options) -> None:
        job, last = Job("evaluate", plan, options=options), state.evaluation or state.previous
        if last and not plan and state.feature.startswith("intent-"):
            criterion = last.judgements[0].criteria[0]
            job = Job("evaluate", request=criterion.name, intent_command=criterion.run, options=options)
        self.start(job, state.feature)

    async def _ask_to_overrule(self, feature: str) -> None:
        layer = None if self._board.layer == WHOLE_CHANGE else self._board.layer
        title = f"Why overrule the graders{f' on {layer}' if layer else ''}?"
        await self._app.ask(title, "This goes on record.", partial(self._engine.overrule, feature, layer))

    async def ask_to_roll_back(self, done: Round) -> None:
        text = "The files go back to how that round left them. Later rounds stay on record, so this can be undone."
        start = partial(self.start, None, AUTO_FEATURE, partial(self._engine.roll_back, done.number))
        await self._app.push_screen(Question(f"Go back to round {done.number}?", text, start))

    # New work

    def request(self, text: str, spec: str | None = None, *, in_worktree: bool = False) -> None:
        job = Job("run", request=text, spec=spec, options=Options(worktree=in_worktree))
        self.start(job, work=partial(self._keeping_draft, text, partial(job.perform, self._engine)))

    def _plan_only(self, text: str) -> None:
        self.start(None, work=partial(self._keeping_draft, text, partial(self._engine.plan, text)))

    async def _keeping_draft(self, text: str, work: Work) -> object:
        try:
            return await work()
        except PiceError:
            self._app.drafts[_NEW] = text
            raise

    async def _ask_request(self, begin: Answer) -> None:
        hint = "An agent writes a plan, and nothing is changed until you approve it. ctrl+j starts a new line."
        await self._app.ask(_NEW, hint, begin)

    async def _ask_spec(self) -> None:
        async def go_on(name: str) -> None:
            await self._ask_request(partial(self.request, spec=str((self._engine.project.start / name).resolve())))

        await self._app.ask("Which spec?", "A Markdown file, or a spec-kit or OpenSpec folder.", go_on)

    async def _ask_intent(self) -> None:
        async def go_on(intent: str) -> None:
            def judge(command: str) -> None:
                self.start(Job("evaluate", request=intent, intent_command=command or None))

            await self._app.ask("Which command must pass?", "Leave it empty for none.", judge, may_be_empty=True)

        await self._app.ask("What does the change do?", "One sentence, by which it is judged.", go_on)

    # Stopping

    async def _ask_to_stop(self, feature: str) -> None:
        text = "Its agents and commands are ended, and their edits stay. It can be resumed."
        await self._app.push_screen(
            Question(f"Stop {feature}?", text, lambda: self._app.chores.start(self._engine.cancel(feature)))
        )

    async def quit(self) -> None:
        runs = self._app.runs
        if not runs.count:
            self._app.exit()
            return
        text = (
            f"Quitting stops {count(runs.count, 'run')}. No edit is lost, and pice offers to resume when it next opens."
        )
        others = {}
        if runs.can_be_handed_over and self._app.may_use_daemon:
            text += " Or the work can go on in the background, under pice's daemon."
            others["hand_over"] = self._hand_over
        await self._app.push_screen(Question("Quit?", text, self._app.exit, others))

    async def _hand_over(self) -> None:
        await self._app.runs.hand_over()
        self._app.exit("The work goes on in the background. `pice` or `pice status` shows it.")
