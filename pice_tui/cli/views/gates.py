"""Gates at the terminal."""

from collections.abc import Sequence

from rich.text import Text

from pice_core.engine import Engine, WaitingGate
from pice_core.results import Decision, Gate
from pice_core.state import FeatureState
from pice_tui import wording
from pice_tui.cli.prompts import ask
from pice_tui.cli.views.console import out, plain
from pice_tui.cli.views.plan import show_plan

_DECISIONS: dict[str, Decision] = {"a": "approve", "r": "reject", "s": "skip"}
_FOLLOW_UPS = {
    ("plan", "reject"): "What should the planner change? (nothing: stop here) ",
    ("blocked", "approve"): "Your answer to the agent: ",
}


def show_waiting(waiting: Sequence[WaitingGate]) -> None:
    if not waiting:
        out.print("No gate is waiting.")
    for feature, gate in waiting:
        _show_heading(feature, gate)
        out.print(plain(f"  {gate.id}", "dim"), soft_wrap=True)


def _show_heading(feature: str, gate: Gate) -> None:
    title = plain(f"‖ {feature}: {wording.gate_title(gate)}", "bold yellow")
    out.print(Text.assemble(title, (f"  {wording.time_left(gate)}", "dim")))
    out.print(plain(f"  {wording.gate_reason(gate)}"), soft_wrap=True)


async def put_gates(engine: Engine, state: FeatureState, gates: Sequence[Gate]) -> list[Gate]:
    """Ask about each in turn, and return those that were decided."""
    decided = []
    for gate in gates:
        if gate.kind == "plan":
            show_plan(engine, state)
        out.print()
        _show_heading(state.feature, gate)
        detail = "" if gate.kind == "plan" else gate.detail
        out.print(plain("".join(f"  {line}\n" for line in detail.splitlines())), soft_wrap=True)
        if decision := await _choose(engine, state, gate):
            default = "Why? (this goes to the agent that repairs it) " if decision == "reject" else None
            question = _FOLLOW_UPS.get((gate.kind, decision), default)
            after = await engine.decide(gate.id, decision, (await ask(question) if question else None) or None)
            decided += [each for each in after.gates if each.id == gate.id]
    return decided


async def _choose(engine: Engine, state: FeatureState, gate: Gate) -> Decision | None:
    shown = "[p]lan" if gate.kind == "plan" else "[d]iff" if state.evaluation else ""
    choices = ", ".join(filter(None, ["[a]pprove", "[r]eject", "[s]kip" * (gate.kind == "trigger"), shown, "[l]ater"]))
    while (answer := await ask(f"{choices}? ")) is not None:
        answer = answer.lower()
        if answer in ("l", "later"):
            break
        for letter, decision in _DECISIONS.items():
            if answer in (letter, decision) and f"[{letter}]" in choices:
                return decision
        if answer in ("p", "plan") and gate.kind == "plan":
            out.print(plain(engine.read_plan(engine.plan_file(state) or engine.project.root).text))
        elif answer in ("d", "diff") and state.evaluation:
            for file in await engine.diff(state.evaluation):
                if not gate.files or file.path in gate.files:
                    lines = file.patch.splitlines()
                    out.print(
                        Text("\n").join(plain(line, {"+": "green", "-": "red"}.get(line[:1], "")) for line in lines)
                    )
    return None
