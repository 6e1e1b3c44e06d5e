"""Layers built at once, and a long night of rounds."""

import time

import psutil

from tests.benchmarks.harness import LAYERS, Row, six_changed_layers
from tests.support.sandbox import PLAN, criterion, plan_text

AGENT_SECS, ROUNDS = 5, 200


def _by_layer(bench, count):
    box = bench.sandbox()
    box.script(**{f"implement__{name}": [{"write": {f"{name}/new.py": ""}, "delay": AGENT_SECS}] for name in LAYERS})
    six_changed_layers(box)
    box.write({PLAN: plan_text(tasks="\n".join(f"- [ ] Create `{name}/new.py`." for name in LAYERS[:count]))})
    changed = []
    seconds = bench.seconds(lambda: changed.append(box.pice("execute", PLAN, "--by-layer")["files_changed"]), 1, False)
    assert changed == [count]
    return seconds


def rows(bench):
    yield Row(
        "Three independent layers, with agents that take 5 s",
        _by_layer(bench, 3) / _by_layer(bench, 1),
        1.3,
        "x one layer",
    )

    box = bench.sandbox()
    box.configure(auto={"max_rounds": ROUNDS})
    box.script(implement=[{"write": {"count.txt": str(n)}, "say": f"DONE T{n}"} for n in range(1, ROUNDS + 1)])
    tasks = "\n".join(f"- [ ] T{n}: Count to {n}." for n in range(1, ROUNDS + 1))
    box.commit({"TODO_PICODE.md": plan_text(criterion(f"grep -qx {ROUNDS} count.txt"), tasks=tasks)})
    started, sizes = time.perf_counter(), []
    process = box.start("auto", "--yes", "--no-sandbox", "--no-critic", "--json")
    watched, counter = psutil.Process(process.pid), box.root / "count.txt"
    while (number := int((counter.exists() and counter.read_text()) or 0)) < ROUNDS and process.poll() is None:
        sizes += [watched.memory_info().rss] if number >= 20 else []
        time.sleep(0.2)
    result = box.finish(process)
    assert (result.code, len(result["rounds"])) == (0, ROUNDS)
    yield Row(
        f"{ROUNDS} scripted rounds: pice's own time a round",
        (time.perf_counter() - started) / ROUNDS / bench.unit(),
        None,
        "start-up units",
    )
    yield Row("  memory at the end, against round 20", sizes[-1] / sizes[0], 1.15, "x")
    left = [p for p in psutil.process_iter(["cwd"]) if (p.info["cwd"] or "").startswith(str(box.folder))]
    yield Row("  processes left", len(left), 0, "processes")
