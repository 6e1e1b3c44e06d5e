"""A run as it happens, on stderr."""

import asyncio
import contextlib
import sys
from collections import deque
from collections.abc import AsyncIterator
from pathlib import Path

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from pice_core import events
from pice_core.engine import Engine
from pice_core.state import FeatureState
from pice_core.store.logs import LogLine, read_log
from pice_core.text import count, one_line
from pice_tui import wording
from pice_tui.cli.output import wrapped
from pice_tui.cli.views.console import err, glyph, plain

_MAX_LINES_A_TICK = 40


@contextlib.asynccontextmanager
async def show_progress(engine: Engine, *, verbose: bool) -> AsyncIterator[None]:
    progress = _Progress(engine, verbose)
    engine.observer = progress.observe
    ticking = asyncio.create_task(progress.tick())
    try:
        with progress.live if err.is_terminal else contextlib.nullcontext():
            try:
                yield
            finally:
                progress.show_log()
    finally:
        ticking.cancel()
        engine.observer = None


class _Progress:
    def __init__(self, engine: Engine, verbose: bool):
        self._engine = engine
        self._verbose = verbose
        self._log: Path | None = None
        self._offset = 0
        self._root = engine.project.root
        self._spinner = Spinner("dots", style="cyan")
        self.live = Live(self._spinner, console=err, transient=True, auto_refresh=False, redirect_stdout=False)

    async def tick(self) -> None:
        while True:
            await asyncio.sleep(0.1)
            self.show_log()
            if err.is_terminal:
                self.live.refresh()

    def observe(self, event: events.Event, state: FeatureState) -> None:
        if isinstance(event, events.RunStarted):
            self._log = self._engine.log_path(state.feature)
            self._offset = self._log.stat().st_size
            self._root = self._engine.project.at(state.worktree).root
        self.show_log()
        if line := describe(event, state):
            is_prose = isinstance(event, events.Noted | events.Waiting | events.RoundRecorded | events.GaveUp)
            err.print(Text(wrapped(line.plain, sys.stderr), line.style) if is_prose else line, soft_wrap=True)
        self._spinner.update(text=plain(one_line(_activity(state), err.width - 4), "dim"))

    def show_log(self) -> None:
        shown: deque[LogLine] = deque(maxlen=_MAX_LINES_A_TICK)
        total = 0
        for line, end in read_log(self._log, self._offset) if self._log else ():
            self._offset = end
            if self._verbose or _is_agents_work(line):
                shown.append(line)
                total += 1
        if skipped := total - len(shown):
            err.print(f"  … {count(skipped, 'more line')} in `pice logs`", style="dim")
        for line in shown:
            source = f"{line.source}: " if self._verbose else ""
            text = wording.tool_line(line.text, self._root)
            err.print(plain(f"  {source}{text}", "dim"), no_wrap=not self._verbose, overflow="ellipsis")


def _is_agents_work(line: LogLine) -> bool:
    """Of an agent that only reads, just the tool calls: its reply is shown whole afterwards."""
    is_agent = line.source not in ("pice", "command")
    return is_agent and (line.layer in ("implement", "repair") or line.text.startswith("▸"))


def _activity(state: FeatureState) -> str:
    if state.waiting:
        return f"waiting until {wording.clock(state.waiting.until)}"
    if state.running_command:
        return state.running_command
    judgements = state.evaluation.judgements if state.evaluation else []
    if grading := [judgement.name for judgement in judgements if judgement.status == "in-progress"]:
        return f"grading {', '.join(grading)}"
    return wording.DOING.get(state.phase or "", state.command).lower()


def describe(event: events.Event, state: FeatureState) -> Text | None:
    match event:
        case events.PhaseStarted(phase="implement") if state.command in ("auto", "rollback"):
            return None
        case events.RoundStarted():
            return plain(f"Round {event.number}, {one_line(event.step)}", "bold")
        case events.RoundRecorded(round=done) if done.is_criticised:
            return plain(f"  {remarks}", "yellow") if (remarks := wording.round_remarks(done)) else None
        case events.LayerWorked(work=work) if work.is_merged:
            return plain(f"  {event.layer}: {count(len(work.paths), 'file')}")
        case events.PhaseStarted():
            attempt = f" (attempt {state.attempts_used + 1})" if event.phase == "repair" else ""
            return plain(f"{wording.DOING[event.phase]} {state.feature}{attempt}", "bold")
        case events.ProviderStarted():
            billed = f", billed to {event.billing}" if event.billing else ""
            return plain(f"  {f'{event.provider} {event.version}'.strip()}{billed}", "dim")
        case events.Waiting():
            return plain(f"  {event.provider}: {event.reason}. Waiting until {wording.clock(event.until)}.", "yellow")
        case events.Noted():
            return plain(f"  {event.text}", "yellow")
        case events.CommandFinished(result=result):
            when = ", before the agent starts" if state.phase == "implement" else ""
            about = (f"({wording.duration(result.seconds)}{when})", "dim")
            return Text.assemble("  ", glyph(wording.command_mark(result)), plain(f" {result.run} "), about)
        case events.AgentFinished(attempt=attempt):
            return plain(f"  {attempt.provider} changed {count(attempt.changed, 'file')}")
        case events.VoteCast(vote=vote):
            note = " (cached)" if wording.is_cached(vote) else ""
            note = f": {one_line(vote.summary)}" if vote.passed is None else note
            return Text.assemble(
                "  ",
                glyph(wording.passed_mark(vote.passed)),
                plain(f" {event.layer}: {vote.provider} as {vote.role}"),
                plain(note, "dim"),
            )
        case events.GaveUp():
            return plain("  That was the last attempt that retry.max_attempts allows.", "yellow")
    return None
