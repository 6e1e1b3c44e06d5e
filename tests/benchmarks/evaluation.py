"""Model calls and waiting, with the stub as both graders."""

from tests.benchmarks.harness import Row, six_changed_layers
from tests.support.sandbox import PLAN, criterion, plan_text

ANSWER_SECS = 5


def _project(bench):
    box = bench.sandbox()
    box.configure(provider={"name": "stub"})
    six_changed_layers(box)
    box.write({PLAN: plan_text()})
    return box


def _evaluate(box, expected=0, **env):
    result = box.pice("evaluate", PLAN, env=env)
    assert result.code == expected, result.out
    return result["usage"]["model_calls"]


def rows(bench):
    box, calls = _project(bench), []
    slow = {"PICE_STUB_LATENCY_MS": str(ANSWER_SECS * 1000)}
    wall = bench.seconds(lambda: calls.append(_evaluate(box, **slow)), repeat=1, warm=False)
    yield Row("Six changed layers at tier 2", calls[0], 14, "model calls")
    yield Row("  wall time, with answers that take 5 s", wall / ANSWER_SECS, 1.2, "x one answer")
    yield Row("The same again, unchanged", _evaluate(box), 0, "model calls")
    yield Row("  wall time", bench.units(lambda: _evaluate(box), 9), 7, "start-up units")
    yield Row("  wall time, for a person", bench.units(lambda: box.plain("evaluate", PLAN)), None, "start-up units")
    box.write({"api/main.py": "VALUE = 3\n"})
    yield Row("The same after an edit in one layer", _evaluate(box), 4, "model calls")
    box.write({PLAN: plan_text(criterion("false"))})
    yield Row("A command fails", _evaluate(box, expected=2), 0, "model calls")
    box.commit({".env.example": "PORT=1\n"})
    box.write({PLAN: plan_text(), "api/main.py": 'import os\n\nKEY = os.environ["UNDECLARED"]\n'})
    yield Row("A seam check fails", _evaluate(box, expected=2), 0, "model calls")
    yield from _growth(bench)


def _growth(bench):
    def seconds(files, lines):
        box = _project(bench)
        box.commit({f"backend/{n // 100}/module_{n}.txt": f"{n}\n" for n in range(files)})
        box.write({f"api/new_{n}.py": "".join(f"value_{i} = {n}\n" for i in range(100)) for n in range(lines // 100)})
        return bench.seconds(lambda: _evaluate(box), 3)

    usual = seconds(files=5_000, lines=5_000)
    yield Row("Evaluating 5,000 lines in 5,000 files, cached", usual / bench.unit(), None, "start-up units")
    yield Row("  ten times the diff", seconds(files=5_000, lines=50_000) / usual, 12, "x")
    yield Row("  ten times the files", seconds(files=50_000, lines=5_000) / usual, 12, "x")
