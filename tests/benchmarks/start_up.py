"""Commands that should feel instant."""

from tests.benchmarks.harness import Row, repeat_history, six_changed_layers
from tests.support.sandbox import PLAN, plan_text


def _with_history(bench, features, runs_each):
    box = bench.sandbox()
    box.configure(provider={"name": "stub"})
    six_changed_layers(box)
    box.write({PLAN: plan_text()} | {f".claude/plans/feature-{n}.md": plan_text() for n in range(features)})
    assert box.pice("evaluate", PLAN).code == 0
    repeat_history(box, features, runs_each)
    return box


def rows(bench):
    box = _with_history(bench, features=200, runs_each=5)
    for flag in ("--help", "--version"):
        yield Row(f"pice {flag}", bench.units(lambda flag=flag: box.plain(flag), 11), 1.2, "start-up units")
    for command in ("status --json", "review-gate --list --json"):
        units = bench.units(lambda command=command: box.plain(*command.split()), 11)
        yield Row(f"pice {command}, 1,000 runs of 200 features", units, 2.5, "start-up units")
    yield Row("pice status, for a person", bench.units(lambda: box.plain("status")), None, "start-up units")
    small, large = bench.seconds(lambda: box.pice("status")), _with_history(bench, features=2000, runs_each=5)
    yield Row("pice status --json, ten times the history", bench.seconds(lambda: large.pice("status")) / small, 12, "x")
