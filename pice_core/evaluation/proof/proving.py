"""`--prove`: the change's tests on the old source, and then with each hunk reverted in turn."""

import asyncio
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pice_core import events
from pice_core.evaluation.change import Change, shown
from pice_core.evaluation.commands.scripts import scripts_behind
from pice_core.evaluation.commands.shell import Command, Shell
from pice_core.evaluation.proof import reach
from pice_core.evaluation.proof.runners import Outcome, Runner, environment_question, lacks_a_name, runner_of
from pice_core.evaluation.proof.scratch import Edits, Scratch, scratch_copy
from pice_core.evaluation.proof.syntax import language_of
from pice_core.evaluation.proof.undoing import Hunk, Parts, Source, all_hunks, parts_of
from pice_core.git.diff import changed_entries
from pice_core.results import CommandResult, Proof
from pice_core.run import Run
from pice_core.text import count, one_line, some

_OUT_OF_TIME = "The time ran out; checks.prove_timeout_secs sets it."
_SLOWDOWN, _GRACE_SECS = 5, 5  # a run that takes this much longer than it did with the change has hung


class _OutOfTime(Exception):
    pass


@dataclass
class _Subject:
    """One command, and what is known of it so far."""

    command: Command
    runner: Runner
    proof: Proof
    seconds: float | None = None  # how long it took in the scratch tree, once it has passed there
    env: dict[str, str] = field(default_factory=dict)
    reaches: dict[tuple[str, str], bool] = field(default_factory=dict)

    def conclude(self, reason: str, status: Literal["proven", "vacuous", "unknown"] = "unknown") -> None:
        self.proof.status, self.proof.reason = status, reason


async def prove(run: Run, shell: Shell, change: Change, commands: Sequence[Command]) -> list[Proof]:
    """One proof for each of `commands`, which have passed on the working tree."""
    deadline = time.monotonic() + run.policy.settings.checks.prove_timeout_secs
    subjects = [_subject(command, run.project.root) for command in commands]
    if candidates := [subject for subject in subjects if not subject.runner.refusal]:
        reason = await _prove(run, shell, change, candidates, deadline)
        for subject in candidates:
            subject.proof.reason = subject.proof.reason or reason
    return [subject.proof for subject in subjects]


def _subject(command: Command, root: Path) -> _Subject:
    behind = scripts_behind(command.run, root / command.cwd)
    runner = runner_of(command.run, [script.partition(": ")[2] for script in behind])
    reason = f"{runner.refusal.capitalize()}." if runner.refusal else ""
    return _Subject(command, runner, Proof(run=command.run, status="unknown", reason=reason))


async def _prove(run: Run, shell: Shell, change: Change, subjects: list[_Subject], deadline: float) -> str:
    """Returns why any of them is left without a conclusion."""
    parts = await parts_of(run.repo, change)
    # A script that a command calls by name is its test, wherever it lives.
    called = {
        (Path(subject.command.cwd) / name).as_posix()
        for subject in subjects
        for name in re.findall(r"(?:^|&& *|(?:sh|python[\d.]*|node|ruby) +)([\w./-]+)", subject.runner.run)
    }
    parts = parts._replace(sources=[source for source in parts.sources if source.path not in called])
    if not any(source.hunks or source.diff.is_binary for source in parts.sources):
        return "The change has no source to take back: it is tests, docs, comments or settings."
    await run.emit(events.Noted("Proving that the tests notice the change, in a scratch copy."))
    try:
        async with asyncio.timeout(deadline - time.monotonic()) as limit:
            async with scratch_copy(run, [source.path for source in parts.sources]) as scratch:
                limit.reschedule(None)  # from here each command has a limit of its own
                if await changed_entries(run.repo, change.snapshot.tree, (await run.snapshot()).tree):
                    return "The working tree changed after the commands ran."
                await _Prover(run, shell, scratch, parts, deadline).prove(subjects)
    except TimeoutError:
        pass
    except OSError as error:
        return f"The scratch copy failed: {error}."
    return _OUT_OF_TIME


class _Prover:
    def __init__(self, run: Run, shell: Shell, scratch: Scratch, parts: Parts, deadline: float):
        self._run = run
        self._shell = shell
        self._scratch = scratch
        self._parts = parts
        self._deadline = deadline
        self._known: dict[tuple[Command, frozenset[tuple[str, bytes | None]]], CommandResult] = {}

    async def prove(self, subjects: list[_Subject]) -> None:
        waiting = list(all_hunks(self._parts.sources))
        unloaded: list[str] = []
        try:
            for subject in subjects:
                await self._judge(subject)
            while waiting and (working := [subject for subject in subjects if subject.seconds is not None]):
                if not await self._try_hunk(working, *waiting[0]):
                    unloaded.append(shown(waiting[0][0].path))
                waiting.pop(0)
        except _OutOfTime:
            pass
        for subject in subjects:
            if subject.seconds is None:
                continue
            proof, notes = subject.proof, [subject.proof.reason or _OUT_OF_TIME]
            proof.untried += [source.place(hunk) for source, hunk in waiting]
            if unloaded and proof.status != "unknown":
                notes.append(f"No test was seen to load {some(list(dict.fromkeys(unloaded)))}.")
            if waiting and proof.reason:
                notes.append(f"{count(len(waiting), 'hunk')} went untried. {_OUT_OF_TIME}")
            proof.reason = " ".join(notes)

    async def _result(self, subject: _Subject, edits: Edits, what: str, share: float = 1) -> CommandResult:
        """`share` is the most that it may take of the time that is left."""
        if (key := (subject.command, frozenset(edits.items()))) in self._known:
            return self._known[key]
        left = self._deadline - time.monotonic()
        usual = self._run.policy.settings.checks.timeout_secs
        limit = min(left * share, usual if subject.seconds is None else subject.seconds * _SLOWDOWN + _GRACE_SECS)
        if left <= 0:
            raise _OutOfTime
        self._run.say(f"proof: {what}")
        scratch = self._scratch
        command = Command(scratch.relocated(subject.runner.run), scratch.relocated(subject.command.cwd))
        await asyncio.to_thread(scratch.apply, edits)
        result = await self._shell.run(command, seconds=limit, root=scratch.root, env=scratch.env | subject.env)
        await asyncio.to_thread(scratch.reset)
        if result.timed_out and limit == left:
            raise _OutOfTime
        self._known[key] = result
        return result

    async def _outcome(self, subject: _Subject, edits: Edits, what: str) -> Outcome:
        return subject.runner.outcome(await self._result(subject, edits, what))

    async def _judge(self, subject: _Subject) -> None:
        if question := environment_question(subject.runner.run):
            answer = await self._shell.run(Command(question, subject.command.cwd))
            subject.env["VIRTUAL_ENV"] = self._scratch.relocated(answer.output.strip().rpartition("\n")[2])
        undone = [edit for source in self._parts.sources for edit in source.undone().items()]
        # Removals first, as one file may have moved to where another was.
        old_source = dict(sorted(undone, key=lambda edit: edit[1] is not None))
        # The old source goes first: tests that only pass once, on a fresh database, then fail with the change too.
        before = await self._result(subject, old_source, "on the old source", share=2 / 3)
        after = await self._result(subject, {}, "with the change")
        if not after.passed:
            last_words = after.broken or some(after.failed_tests, 3) or one_line(after.output[-200:])
            return subject.conclude(f"It fails in the scratch copy even with the change: {last_words}")
        if before.passed and not subject.runner.has_tests and not await self._loaded(subject):
            return subject.conclude("It was not seen to run any test of the changed source.")
        subject.seconds = after.seconds
        match subject.runner.outcome(before):
            case "passed":
                await self._judge_passing(subject)
            case "tests failed":
                await self._judge_failing(subject, before)
            case "hung":
                subject.conclude(f"On the old source it had not ended after {before.seconds:.0f} s.")
            case "something failed":
                subject.conclude("It fails on the old source, but not in a test that pice can see.")
        return None

    async def _judge_failing(self, subject: _Subject, before: CommandResult) -> None:
        sources = self._parts.sources
        hollowed = [source.hollowed() for source in sources if source.new and source.hunks]
        edits = {path: content for own, _ in hollowed for path, content in own.items()}
        is_whole = all(whole for _, whole in hollowed) and all(s.new and not s.diff.is_binary for s in sources)
        # Any test that imports a new function fails without it, whether or not it checks anything.
        is_doubtful = edits and (is_whole or lacks_a_name(before))
        if is_doubtful and await self._outcome(subject, edits, "with new functions left empty") == "passed":
            reason = "Its tests need the new names to exist, but pass with the functions' changes taken out."
            return subject.conclude(reason, "vacuous" if is_whole else "unknown")
        which = f": {some(before.failed_tests, 3)}" if before.failed_tests else ""
        return subject.conclude(f"Its tests fail on the old source{which}.", "proven")

    async def _judge_passing(self, subject: _Subject) -> None:
        parts, passes = self._parts, "It passes on the old source too"
        loaded = await self._loaded(subject)
        languages = {language_of(source.path) for source in loaded}
        # A command that tests one language has nothing to say of the files of another.
        missed = [s for s in parts.sources if s.hunks and s not in loaded and language_of(s.path) in languages]
        is_trivial = parts.tests and all(reach.is_self_contained(p, self._scratch.read(p)) for p in parts.tests)
        if mixed := [shown(source.path) for source in parts.sources if source.holds_tests]:
            subject.conclude(f"{passes}, but the new tests inside {some(mixed)} were taken back with it.")
        elif parts.fixed:
            subject.conclude(f"{passes}, but the change to {some(parts.fixed)} cannot be taken back.")
        elif is_trivial and not loaded:
            subject.conclude(f"{passes}: the change's tests use none of the project's code.", "vacuous")
        elif missed or not loaded:
            names = some([shown(source.path) for source in missed or parts.sources])
            subject.conclude(
                f"{passes}, but does not load {names} from the scratch copy. Either no test reaches that code, or "
                "they use an installed, built or running copy of it."
            )
        else:
            subject.conclude(passes + ("." if parts.tests else ", and no test file has changed."), "vacuous")

    async def _loaded(self, subject: _Subject) -> list[Source]:
        return [source for source in self._parts.sources if source.hunks and await self._reaches(subject, source)]

    async def _reaches(self, subject: _Subject, source: Source) -> bool:
        package = reach.package_of(self._scratch, source.path)
        if package not in subject.reaches:
            edits = await asyncio.to_thread(reach.tripwires, self._scratch, package)
            what = f"with the source around {shown(source.path)} broken, to see that it is loaded"
            subject.reaches[package] = await self._outcome(subject, edits, what) == "tests failed"
        return subject.reaches[package]

    async def _try_hunk(self, subjects: list[_Subject], source: Source, hunk: Hunk) -> bool:
        """Note the hunk if no command notices that it is gone. False if none of them loads its file."""
        place = source.place(hunk)
        able = [s for s in subjects if s.reaches.get(reach.package_of(self._scratch, source.path), True)]
        outcomes = []
        for subject in able:
            outcomes.append(await self._outcome(subject, source.without([hunk]), f"without the hunk at {place}"))
            if outcomes[-1] in ("tests failed", "hung"):
                return True
        # Where a build or a linter stopped first, the tests have not been asked.
        is_open = "something failed" in outcomes
        loading = [] if is_open else [subject for subject in able if await self._reaches(subject, source)]
        for subject in loading or subjects:
            (subject.proof.unnoticed if loading else subject.proof.untried).append(place)
        return is_open or bool(loading)
