"""Runs a project's commands: no stdin, no model keys, a time limit and bounded output."""

import asyncio
import codecs
import contextlib
import os
import re
import shutil
import time
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pice_core.evaluation.commands.test_ids import failed_tests
from pice_core.host.sandboxes.sandbox import Launch
from pice_core.processes import Child, end_marked, marked
from pice_core.results import CommandResult
from pice_core.run import Run
from pice_core.text import one_line, printable

_WITHHELD = re.compile(
    r"(?:ANTHROPIC|OPENAI|AZURE_OPENAI|CODEX|CLAUDE_CODE|GEMINI|OPENROUTER|MISTRAL|GROQ|DEEPSEEK|XAI|AWS_BEARER)"
    r"_\w*(?:KEY|TOKEN|HEADERS)\w*|GIT_(?:DIR|WORK_TREE|INDEX_FILE)"
)
# For a run that an edit follows at once: Python tells fresh bytecode by size and whole seconds, which an edit can keep.
NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}
_HEAD_CHARS, _TAIL_CHARS = 2**16, 2**20  # read for test ids
_KEPT_HEAD_CHARS, _KEPT_TAIL_CHARS = 2_000, 8_000  # stored, and shown to a repair agent
_VIEWERS = {"tail", "head", "tee", "cat"}
_DRAIN_SECS = 0.2
_NOT_FOUND = re.compile(
    r"^(?:\S*(?:sh|env|make(?:\[\d+\])?)): (?:line \d+: |\d+: )?[‘']?([^\s:‘’']+)[’']?: "
    r"(?:(?:command )?not found|No such file or directory)$",
    re.M,
)
_NO_RUNNER = re.compile(r"^\S*python[\d.]*: No module named (pytest|mypy|ruff|flake8|pylint|black|tox|coverage)$", re.M)


class Command(NamedTuple):
    run: str
    cwd: str = ""  # relative to the project's root


class BrokenEnvironment(Exception):
    pass


class Shell:
    def __init__(self, run: Run, mark: str, env: Mapping[str, str] = {}):
        self._run = run
        self._checks = run.policy.settings.checks
        tables = run.policy.settings.providers.values()
        named_keys = {value for table in tables for key, value in table if key.endswith(("_env", "env_key"))}
        inherited = {k: v for k, v in run.project.env.items() if k not in named_keys and not _WITHHELD.fullmatch(k)}
        self._env = marked({**inherited, **self._checks.env, **env}, mark)
        self._program = shutil.which("bash", path=self._env.get("PATH")) or "/bin/sh"

    async def run(
        self,
        command: Command,
        *,
        seconds: float | None = None,
        root: Path | None = None,
        env: dict[str, str] | None = None,
        is_service: bool = False,
    ) -> CommandResult:
        """`root` stands in for the project's root, and `env` adds to the environment."""
        result = CommandResult(run=command.run, cwd=command.cwd)
        folder = (root or self._run.project.root) / command.cwd
        self._run.say(f"$ {command.run}")
        launch, sandbox = (
            Launch([self._program, "-c", self._strict(command.run)], self._env | (env or {})),
            self._run.sandbox,
        )
        if sandbox and not (is_service and self._run.policy.settings.sandbox.setup_on_host):
            launch = sandbox.command(launch, folder, root or self._run.project.root, lasting=is_service)
        started = time.monotonic()
        try:
            child = await Child.start(launch.argv, folder, launch.env, merge=True)
        except (OSError, ValueError) as error:
            result.broken = f"it cannot start in {folder}: {error}"
            return result
        output = _Output()
        reading = asyncio.create_task(self._read(child, output))
        try:
            result.exit_code = await asyncio.wait_for(child.wait(), seconds or self._checks.timeout_secs)
        except TimeoutError:
            result.timed_out = True
        finally:
            if child.exit_code is None:
                await child.end()
        result.seconds = round(time.monotonic() - started, 2)
        # What it left running, such as a database, may hold the pipe; that is read on into the log.
        await asyncio.wait([reading], timeout=_DRAIN_SECS)
        text = self._run.masker.text(printable(output.text()))
        result.output = _shortened(text)
        if not result.passed:
            result.failed_tests = failed_tests(text)
            result.broken = "" if result.failed_tests else _missing_program(result.exit_code, text)
        return result

    def _strict(self, command: str) -> str:
        """Neither a pipe into `tail` nor a later line may hide a failure. A pipe into `grep` means what it says."""
        stages = re.findall(r"(?<!\|)\|&?(?!\|)\s*(\S*)", command)
        is_only_viewed = stages and set(stages) <= _VIEWERS and self._program.endswith("bash")
        return "set -o pipefail; " * bool(is_only_viewed) + "set -e; " * ("\n" in command) + command

    async def _read(self, child: Child, output: _Output) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        with self._run.log.stream(self._run.state.phase or "run", "command") as log:
            while chunk := await child.stdout.read(2**16):
                text = decoder.decode(chunk)
                output.add(text)
                log.feed(text)
                await asyncio.sleep(0)


class _Output:
    def __init__(self) -> None:
        self._head = ""
        self._tail: list[str] = []
        self._tail_chars = 0

    def add(self, text: str) -> None:
        if len(self._head) < _HEAD_CHARS:
            self._head += text
            return
        self._tail.append(text)
        self._tail_chars += len(text)
        if self._tail_chars > 2 * _TAIL_CHARS:
            self._tail, self._tail_chars = ["\n", "".join(self._tail)[-_TAIL_CHARS:]], _TAIL_CHARS

    def text(self) -> str:
        return "".join([self._head, *self._tail])


def _shortened(text: str) -> str:
    if len(text) <= _KEPT_HEAD_CHARS + _KEPT_TAIL_CHARS:
        return text
    return f"{text[:_KEPT_HEAD_CHARS]}\n[… the rest is in `pice logs` …]\n{text[-_KEPT_TAIL_CHARS:]}"


def _missing_program(exit_code: int | None, output: str) -> str:
    if runner := _NO_RUNNER.search(output):
        return f"{runner[1]} is not installed"
    missing = _NOT_FOUND.search(output) if exit_code == 127 or "] Error 127" in output else None
    if missing is None:
        return ""
    # A script of the project's own is the change's to supply.
    is_own = "/" in missing[1] and not re.search(r"^/|venv/|node_modules/|vendor/", missing[1])
    return "" if is_own else f"{missing[1]} is not installed, or not on PATH"


@contextlib.asynccontextmanager
async def prepared_shell(run: Run, env: Mapping[str, str] = {}) -> AsyncIterator[Shell]:
    """Runs `setup` and `ready` before, and `teardown` after. Then nothing that a command started is left."""
    checks, mark = run.policy.settings.checks, os.urandom(8).hex()
    shell = Shell(run, mark, env)
    try:
        for step in checks.setup:
            _require("setup", await shell.run(Command(step, checks.cwd), is_service=True))
        deadline = time.monotonic() + checks.ready_timeout_secs
        for step in checks.ready:
            pause = 0.1
            while True:
                result = await shell.run(Command(step, checks.cwd), seconds=checks.ready_timeout_secs, is_service=True)
                if result.passed or result.broken or time.monotonic() + pause > deadline:
                    break
                await asyncio.sleep(pause)
                pause = min(pause * 2, 1)
            _require("ready", result)
        yield shell
    finally:
        try:
            for step in checks.teardown:
                if not (await shell.run(Command(step, checks.cwd), is_service=True)).passed:
                    run.say(f"the teardown command `{step}` failed")
        finally:
            await end_marked(mark)
            if run.sandbox:
                await run.sandbox.sweep()


def _require(key: str, result: CommandResult) -> None:
    if not result.passed:
        why = result.broken or ("it timed out" if result.timed_out else one_line(result.output[-300:], 300))
        raise BrokenEnvironment(f"The `{key}` command `{result.run}` failed: {why or f'exit {result.exit_code}'}.")
