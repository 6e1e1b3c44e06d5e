"""What benchmarks share: sandboxes, a stopwatch, and the start-up unit that their targets are given in."""

import asyncio
import itertools
import statistics
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import psutil
from msgspec.structs import replace

from pice_core.events import PlanRead
from pice_core.project import Project
from pice_core.store.journal import Journal
from tests.support.sandbox import PLAN, Sandbox, plan_text

IDLE_SECS = 10
LAYERS = ("backend", "database", "api", "frontend", "infrastructure", "deployment")


class Row(NamedTuple):
    work: str
    measured: float
    most: float | None  # the target, or None for a figure that has none
    unit: str

    @property
    def is_missed(self):
        return self.most is not None and self.measured > self.most

    def __str__(self):
        target = "" if self.most is None else f"at most {self.most:<8,.4g}{'MISSED' if self.is_missed else 'ok'}"
        return f"{self.work:<66}{self.measured:>10,.4g} {self.unit:<16}{target}".rstrip()


class Bench:
    def __init__(self, folder: Path):
        self._folder = folder
        self._numbers = itertools.count()

    def sandbox(self) -> Sandbox:
        return Sandbox(self._folder / str(next(self._numbers)))

    @staticmethod
    def seconds(work, repeat=5, warm=True):
        """The median wall time, after one run that is not counted unless `warm` is off."""
        times = []
        for _ in range(repeat + warm):
            started = time.perf_counter()
            work()
            times.append(time.perf_counter() - started)
        return statistics.median(times[warm:])

    @cached_property
    def _box(self):
        return self.sandbox()

    def unit(self, repeat=7):
        """Seconds for `python -c "import asyncio"`, taken anew each time as the machine's load moves."""
        return self.seconds(lambda: subprocess.run([sys.executable, "-c", "import asyncio"], env=self._box.env), repeat)

    def units(self, work, repeat=5, warm=True):
        return self.seconds(work, repeat, warm) / self.unit()


def idle_percent(pid, wait):
    """The share of a core that a process and its children use while `wait` lasts."""
    process = psutil.Process(pid)
    before, started = sum(process.cpu_times()[:4]), time.monotonic()
    wait()
    return 100 * (sum(process.cpu_times()[:4]) - before) / (time.monotonic() - started)


def repeat_history(box, features, runs_each):
    """Journal the one real run again, as the runs of other plans."""

    async def write():
        journal = Journal(Project(box.root, box.env).state_dir)
        run = [event for _, _, event in await journal.events("totals")]
        for feature in (f"feature-{number}" for number in range(features)):
            own = [replace(e, path=f".claude/plans/{feature}.md") if isinstance(e, PlanRead) else e for e in run]
            await journal.append(feature, lambda _, own=own: own * runs_each)
        await journal.close()

    asyncio.run(write())


def six_changed_layers(box):
    """Commit a project of six layers, then change one file in each."""
    tables = "".join(f'[layers.{name}]\npaths = ["{name}/**"]\n' for name in LAYERS)
    box.commit({".pice/layers.toml": f"[layers]\norder = {list(LAYERS)}\n{tables}"})
    box.commit({f"{name}/main.py": "VALUE = 1\n" for name in LAYERS})
    box.write({f"{name}/main.py": "VALUE = 2\n" for name in LAYERS})


def six_gated_layers(box):
    """Each raises a gate when it is judged."""
    box.script()
    box.commit({".pice/workflow.yaml": "review: {enabled: true, trigger: always}"})
    six_changed_layers(box)
    box.write({PLAN: plan_text()})
    return box
