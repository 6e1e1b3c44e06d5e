"""`pice status --follow`: the journal's events as they come, from whichever process."""

import asyncio
import sys
from collections.abc import Iterator

from pice_core import events
from pice_core.daemon.waiting import is_at_rest
from pice_core.engine import Engine
from pice_core.manifest import Json, manifest
from pice_core.state import ERRAND, FeatureState
from pice_tui import wording
from pice_tui.cli.output import ending, print_frame
from pice_tui.standing import is_stale

_POLL_SECS = 0.1


async def follow_status(engine: Engine, feature: str | None, as_frames: bool) -> int:
    """Ends with the feature's run. With no feature it never ends."""
    position = await engine.journal.position()
    names = [feature] if feature else [summary.feature for summary in await engine.summaries()]
    states = [await engine.state(name) for name in names]
    if as_frames:
        snapshots = [manifest(state, engine.project.root_hash) for state in states]
        run_ids = {state.feature: state.run_id for state in states if state.running}
        print_frame("snapshot", snapshot={"snapshots": snapshots, "run_ids": run_ids})
    else:
        for state in states if feature else filter(lambda state: state.running or state.pending_gates, states):
            mark = wording.status_mark(state.outcome, stale=state.outcome == "passed" and await is_stale(engine, state))
            print(f"{state.feature}: {mark.word}", flush=True)
    while True:
        followed = await engine.state(feature) if feature else None  # before the events, so that none is missed
        for number, name, event in await engine.journal.events(feature, after=position):
            position = number
            if not name.startswith(ERRAND):
                _show(event, await engine.state(name), as_frames=as_frames, names_feature=feature is None)
        if followed and await is_at_rest(engine, followed):
            status, exit_code = ending(followed)
            if as_frames:
                print_frame("terminal", exit_code=exit_code, status=status)
            return exit_code
        await asyncio.sleep(_POLL_SECS)


def _show(event: events.Event, state: FeatureState, *, as_frames: bool, names_feature: bool) -> None:
    if as_frames:
        for kind, layer, data in _frames(event, state):
            about = {"feature_id": state.feature, "run_id": state.run_id, "event": {"event_type": kind}}
            print_frame(
                "event", event=about | ({"layer": layer} if layer else {}) | {"data": data, "timestamp": event.at}
            )
        return

    from pice_tui.cli.views.console import out, plain
    from pice_tui.cli.views.progress import describe

    line = describe(event, state)
    if isinstance(event, events.RunEnded):
        mark = wording.STATUS_MARKS[state.outcome]
        line = plain(f"{mark.glyph} {mark.word}. {wording.why(state)}", "bold")
        if sys.stdout.isatty():
            out.bell()
    if line:
        out.print(plain(f"{state.feature}  " if names_feature else "", "dim") + line, soft_wrap=True)


def _frames(event: events.Event, state: FeatureState) -> Iterator[tuple[str, str | None, Json | None]]:
    """(event_type, layer, data)."""
    match event:
        case events.PhaseStarted():
            yield "phase_started", None, {"phase": event.phase}
        case events.JudgementUpdated(judgement=layer) if layer.status == "in-progress":
            yield "layer_started", layer.name, None
        case events.JudgementUpdated(judgement=layer):
            yield "layer_complete", layer.name, {"status": layer.status, "halted_by": layer.halted_by}
        case events.VoteCast():
            yield "pass_complete", event.layer, {"pass_index": event.vote.pass_index + 1, "role": event.vote.role}
        case events.EvaluationUpdated(evaluation=evaluation) if evaluation.finished_at:
            for finding in (finding for finding in evaluation.findings if finding.source == "seam"):
                boundary = "↔".join(sorted(finding.layers))
                data = {"boundary": boundary, "check_id": finding.rule, "severity": finding.severity}
                yield "seam_finding", None, data
        case events.GateRaised(gate=gate):
            yield "gate_requested", gate.layer, {"gate_id": gate.id, "trigger_expression": gate.reason}
        case events.GateDecided():
            where = next(gate.layer for gate in state.gates if gate.id == event.gate_id)
            yield "gate_decided", where, {"gate_id": event.gate_id, "decision": event.recorded_as}
        case events.RunEnded(obstacle=obstacle) if obstacle and obstacle.status == "cancelled":
            yield "cancelled", None, {"reason": obstacle.message}
        case events.RunEnded():
            status = ending(state)[0]
            yield "feature_complete", None, {"overall_status": state.outcome, "status": status, "exit_status": status}
