"""A generated project of any size, and the situations that commands are timed in. None of this is timed."""

import itertools
import shutil
import subprocess
from typing import NamedTuple

from msgspec.structs import replace

from pice_core.memory.records import Memory
from pice_core.memory.stores import Stores
from pice_core.project import Project
from tests.benchmarks.harness import repeat_history
from tests.support.sandbox import PLAN, plan_text, wait_until

_RUNS_PER_FEATURE = 5
_FILES_PER_FOLDER = 100
_SOURCES = {  # five lines each
    "py": "def total_{n}(order):\n    net = sum(line.price for line in order.lines)\n    return net * {n}\n\n\n",
    "ts": "function total{n}(order: Order) {{\n  const net = sum(order.lines)\n  return net * {n}\n}}\n\n",
    "go": "func total{n}(order *Order) int {{\n\tnet := sum(order.Lines)\n\treturn net * {n}\n}}\n\n",
    "css": ".total-{n} {{\n  width: {n}px;\n  color: gray;\n}}\n\n",
    "md": "## Total {n}\n\nThe sum of an order's lines,\ntimes {n}.\n\n",
}
_FIXTURES = {".env.example": "PORT=1\n", "Dockerfile": "FROM scratch\n", "db/migrations/1.sql": "", "web/Page.tsx": ""}
_MEMORY = Memory(
    id="",
    created_at="2026-03-02T12:00:00Z",
    source="operator_note",
    store="private_state",
    project_hash="",
    redaction_status="clean",
    title="Totals",
    body="They are rounded half up.",
    tags=[],
)
_REVIEWS = ".pice/workflow.yaml"


class Size(NamedTuple):
    files: int
    lines: int  # of each change
    layers: int
    runs: int


class Generated:
    """It goes through one feature after another, each with a change that no grader has seen."""

    def __init__(self, box, size):
        self.box, self._size = box, size
        self.feature = self.request = self.gate = self.finding = self.memory = ""  # for the commands' blanks
        self._situation = self._head = ""
        self._last_number = size.files
        self._layers = [f"part{n}" for n in range(size.layers)]
        self._paths = [self._path(n, f"file_{n}") for n in range(size.files)]
        self._change = {}
        self._clone()
        self._set_up()

    def _number(self):
        self._last_number += 1
        return self._last_number

    def _path(self, n, name):
        row, layer = divmod(n, len(self._layers))
        return f"{self._layers[layer]}/folder_{row // _FILES_PER_FOLDER}/{name}.{list(_SOURCES)[row % len(_SOURCES)]}"

    def _source(self, path, number):
        return _SOURCES[path.rpartition(".")[2]].format(n=number)

    def _clone(self):
        """Packed, as a clone is, with a commit for each past feature."""
        commits, stream = self._size.runs // _RUNS_PER_FEATURE, []
        for commit in range(commits):
            stream.append(f"commit refs/heads/main\ncommitter <tester@example.com> {commit} +0000\ndata 4\nWork\n")
            for n in range(len(self._paths) * commit // commits, len(self._paths) * (commit + 1) // commits):
                text = self._source(self._paths[n], n)
                stream.append(f"M 644 inline {self._paths[n]}\ndata {len(text)}\n{text}\n")
        run = {"cwd": self.box.root, "env": self.box.env, "check": True}
        subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream).encode(), **run)
        self.box.git("config", "gc.auto", "0")
        self.box.git("reset", "--hard")

    def _set_up(self):
        box, layers = self.box, self._layers
        tables = (
            f'[layers.{name}]\npaths = ["{name}/**"]\ndepends_on = {layers[n // 3 : n][:2]}\n'
            for n, name in enumerate(layers)
        )
        box.script()
        box.configure(evaluation={role: {"provider": "stub"} for role in ("primary", "adversarial")})
        box.write({".pice/layers.toml": f"[layers]\norder = {layers}\n{''.join(tables)}"} | _FIXTURES)
        box.write({f".claude/plans/feature-{n}.md": plan_text() for n in range(self._size.runs // _RUNS_PER_FEATURE)})
        self._pice("init")
        box.commit({PLAN: plan_text()})
        box.write({self._paths[-1]: self._source(self._paths[-1], self._number())})

    def add_history(self):
        """The one evaluation so far, repeated, and a memory for each feature."""
        features = self._size.runs // _RUNS_PER_FEATURE
        repeat_history(self.box, features, _RUNS_PER_FEATURE)
        for _ in range(features):
            self.remembered()
        self._pice("status")  # what is derived from the history has long since caught up with it
        self._pice("metrics")

    def _pice(self, *words, code=0):
        result = self.box.pice(*words)
        assert result.code == code, result.out
        return result

    def _gates(self):
        return self._pice("review-gate", "--list", "--feature-id", self.feature)["gates"]

    def _script(self, **agent):
        self.box.script(plan=[{"say": plan_text()}, {}], implement=[{"write": self._change, "say": "DONE T1"} | agent])

    # Situations. One that is left as it was found is set up only once.

    def anyhow(self):
        self._script()

    def requested(self, files=None):
        """All is committed, and the agent has its next change ready: half of it in old files, and half in new ones."""
        self.box.write({_REVIEWS: ""})
        self.box.commit(files)
        number, touched = self._number(), max(self._size.lines // 50, len(self._layers))
        self.request, self.feature, self._situation = f"Change {number}", f"change-{number}", ""
        self._change = {}
        for n in range(touched):
            path = self._path(n, f"new_{number}_{n}") if n % 2 else self._paths[n]
            added = (self._source(path, self._number()) for _ in range(round(self._size.lines / touched / 5)))
            self._change[path] = "".join(itertools.chain([] if n % 2 else [self.box.read(path)], added))
        self._script()

    def planned(self, files=None):
        self.requested(files)
        self._pice("plan", self.request)

    def running(self):
        if self._situation != "running":
            self.planned()
            self._situation = "running"
        self._script(write={}, hang=True)
        self._pice("execute", self.feature, "--background")
        wait_until(lambda: self.box.calls("implement"))

    def changed(self, files=None):
        self.planned(files)
        self.box.write(self._change)

    def passed(self):
        if self._situation != "passed":
            self.changed()
            self._pice("evaluate", self.feature)
            self._situation = "passed"
        self._script()

    def edited(self):
        """Since it passed."""
        if self._situation != "edited":
            self.passed()
        path, self._situation = self._paths[0], "edited"
        self.box.write({path: self.box.read(path) + self._source(path, self._number())})

    def uncommitted(self):
        """It has passed. A commit of it is taken back."""
        if self._situation == "uncommitted":
            self.box.git("reset", self._head)
        else:
            self.passed()
            self._situation, self._head = "uncommitted", self.box.git("rev-parse", "HEAD")

    def gated(self):
        """With a gate on each layer."""
        if self._situation != "gated" or len(self._gates()) < 2:
            self.changed({_REVIEWS: "review: {enabled: true, trigger: always}"})
            self._pice("evaluate", self.feature, code=3)
            self._situation = "gated"
        self.gate = self._gates()[0]["id"]

    def failed(self):
        if self._situation != "failed":
            self.changed()
            self._situation = "failed"
        self.box.write({f"{self._layers[0]}/keys.py": f'import os\n\nKEY = os.environ["KEY_{self._number()}"]\n'})
        self.finding = self._pice("evaluate", self.feature, code=2)["findings"][0]["id"]

    def merged(self):
        """After a failure, from which there is something to learn."""
        if self._situation != "merged":
            self.failed()
            self.box.commit()
            self._situation = "merged"

    def sketched(self):
        self.requested()
        self.box.commit({"SKETCH_PICODE.md": self.request})

    def worked_unattended(self):
        if self._situation != "worked":
            self.sketched()
            self._pice("auto", "--yes", "--no-sandbox")
            self._situation = "worked"

    def at_the_last_round(self):
        self.worked_unattended()
        self._pice("rounds", "rollback", 1)

    def remembered(self):
        self.memory = f"mem_{self._number():024x}"
        memory = replace(_MEMORY, id=self.memory)
        Stores(Project(self.box.root, self.box.env)).add(memory)

    def daemon_up(self):
        self._pice("daemon", "start")

    def daemon_down(self):
        self._pice("daemon", "stop")

    def with_an_engine(self):
        """One that does nothing, so that no time goes to a container."""
        self.box.program("docker", "true")

    def bare(self):
        """With no settings, and so fit for nothing else afterwards."""
        shutil.rmtree(self.box.root / ".pice", ignore_errors=True)

    def with_claude(self):
        self.bare()
        self.box.program("claude", "echo Claude is here; sleep 1")
