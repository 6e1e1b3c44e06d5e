"""Gates at the terminal."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from rich.text import Text

from pice_core.engine import Engine, WaitingGate
from pice_core.errors import PiceError
from pice_core.processes import forget_typing
from pice_core.results import Decision, Evaluation, Gate
from pice_core.state import FeatureState
from pice_core.text import one_line
from pice_tui import wording
from pice_tui.cli.next_commands import decide_command
from pice_tui.cli.prompts import ask
from pice_tui.cli.views.console import out, plain, print_command, say
from pice_tui.cli.views.plan import show_plan
from pice_tui.editor import edit

_DECISIONS: dict[str, Decision] = {"approve": "approve", "reject": "reject", "skip": "skip"}
_FOLLOW_UPS = {
    ("plan", "reject"): "What should the planner change? (nothing: stop here) ",
    ("blocked", "approve"): "Your answer to the agent: ",
}


class Answers(NamedTuple):
    decided: list[Gate]
    plan_changed: bool = False  # its gate is for a text that is gone, and a new run must raise another


def show_waiting(waiting: Sequence[WaitingGate]) -> None:
    for feature, gate in waiting:
        _show_heading(feature, gate)
        print_command(decide_command(gate), "approve or reject")
        out.print()
    say("At a terminal, `pice review-gate` shows each in full and asks." if waiting else "No gate is waiting.")


def _show_heading(feature: str, gate: Gate) -> None:
    title = plain(f"‖ {feature}: {wording.gate_title(gate)}", "bold yellow")
    out.print(Text.assemble(title, (f"  {wording.time_left(gate)}".rstrip(), "dim")))
    say(f"  {wording.gate_reason(gate)}")


def _show_gate(engine: Engine, state: FeatureState, gate: Gate) -> None:
    if gate.kind == "plan":
        show_plan(engine, state)
    out.print()
    _show_heading(state.feature, gate)
    if gate.kind != "plan":
        out.print(plain("".join(f"  {line}\n" for line in gate.detail.splitlines())), soft_wrap=True)
        return
    earlier = [each for each in state.gates if each.kind == "plan" and each.id != gate.id]
    if earlier and earlier[-1].cleared:
        say("  The plan or its commands have changed since you approved it.", "yellow")
    out.print()


async def put_gates(engine: Engine, state: FeatureState, gates: Sequence[Gate]) -> Answers:
    """Ask about each in turn."""
    decided: list[Gate] = []
    for gate in gates:
        plan = engine.plan_file(state) if gate.kind == "plan" else None
        shown = _read(plan)
        _show_gate(engine, state, gate)
        forget_typing()
        choice = await _choose(engine, state, gate, plan, shown)
        if choice == "changed":
            say("The plan has changed since it was shown, so nothing is decided yet.", "yellow")
            return Answers(decided, plan_changed=True)
        if choice is None:
            continue
        default = "Why? (this goes to the agent that repairs it) " if choice == "reject" else None
        question = _FOLLOW_UPS.get((gate.kind, choice), default)
        if (comment := await ask(question) if question else "") is not None:
            after = await engine.decide(gate.id, choice, comment or None)
            decided += [each for each in after.gates if each.id == gate.id]
    return Answers(decided)


def _read(plan: Path | None) -> bytes | None:
    return plan.read_bytes() if plan and plan.is_file() else None


async def _choose(
    engine: Engine, state: FeatureState, gate: Gate, plan: Path | None, shown: bytes | None
) -> Decision | Literal["changed"] | None:
    looks = ["plan", "edit"] if plan else ["diff"] if state.evaluation else []
    words = ["approve", "reject", *["skip"] * (gate.kind == "trigger"), *looks, "later"]
    meanings = {typed: word for word in words for typed in (word, word[0])}
    # As with --yes: only the plan's gate asks a question to which yes is a clear answer.
    meanings |= dict.fromkeys(("y", "yes"), "approve") if plan else {}
    while (answer := await ask(", ".join(f"[{word[0]}]{word[1:]}" for word in words) + "? ")) is not None:
        word = meanings.get(answer.lower())
        if word == "later":
            break
        try:
            if plan and word == "edit":
                edit(engine.project.env, plan)
            if plan and word in ("approve", "edit") and _read(plan) != shown:
                _check(engine, plan)
                return "changed"
            if plan and word == "plan":
                out.print(plain((_read(plan) or b"").decode(errors="replace")))
        except PiceError as error:
            say(f"{error.message} {error.hint}", "red")
            continue
        if word in _DECISIONS:
            return _DECISIONS[word]
        if word == "diff" and state.evaluation:
            await _show_diff(engine, state.evaluation, gate)
        elif word is None and answer:
            say(f"`{one_line(answer, 30)}` is not a choice here. Type one of the letters in brackets.", "yellow")
    return None


def _check(engine: Engine, plan: Path) -> None:
    from pice_core.plans.plan import require_contract

    require_contract(engine.read_plan(plan))


async def _show_diff(engine: Engine, evaluation: Evaluation, gate: Gate) -> None:
    for file in await engine.diff(evaluation):
        if not gate.files or file.path in gate.files:
            lines = file.patch.splitlines()
            out.print(Text("\n").join(plain(line, {"+": "green", "-": "red"}.get(line[:1], "")) for line in lines))
