"""Each command through each interface, on a small project and on a large one. These rows have no target."""

from tests.benchmarks.harness import Row
from tests.benchmarks.start_up import repeat_history
from tests.support.sandbox import PLAN, plan_text

SIZES = {
    "small": {"files": 100, "lines": 100, "layers": 3, "runs": 10},
    "large": {"files": 100_000, "lines": 50_000, "layers": 50, "runs": 10_000},
}
COMMANDS = [
    "status",
    "status totals",
    "review-gate --list",
    "evaluate totals",
    "evaluate totals --background --wait",
    "seams",
    "layers check",
    "validate",
    "logs totals",
    "report totals",
    "findings list totals",
    "audit gates",
    "metrics",
    "commit --dry-run --force -m Message",
]


def _project(bench, files, lines, layers, runs):
    box, names = bench.sandbox(), [f"part{n}" for n in range(layers)]
    box.configure(provider={"name": "stub"})
    box.commit({"seed.txt": "seed\n"})
    box.write({"seed.txt": "grown\n", PLAN: plan_text()})
    assert box.pice("evaluate", PLAN).code == 0
    repeat_history(box, features=runs // 5, runs_each=5)
    tables = "".join(f'[layers.{name}]\npaths = ["{name}/**"]\n' for name in names)
    kinds = ("py", "md", "css", "json", "txt")
    tree = {f"{names[n % layers]}/{n // 2000}/file_{n}.{kinds[n // layers % 5]}": f"{n}\n" for n in range(files)}
    box.commit(tree | {".pice/layers.toml": f"[layers]\norder = {names}\n{tables}"})
    box.write(
        {
            f"{names[n % layers]}/new_{n}.py": "".join(f"value_{i} = {n}\n" for i in range(50))
            for n in range(lines // 50)
        }
    )
    return box


def rows(bench):
    for size, measures in SIZES.items():
        box = _project(bench, **measures)

        def timed(*words, box=box, repeat=1, warm=True):
            def work():
                result = box.plain(*words)
                assert result.code == 0, result.err + result.out

            return bench.units(work, repeat, warm)

        try:
            yield Row(
                f"{size}: a first evaluation, with the stub",
                timed("evaluate", "totals", warm=False),
                None,
                "start-up units",
            )
            for command in COMMANDS:
                yield Row(f"{size}: {command} --json", timed(*command.split(), "--json"), None, "start-up units")
                yield Row(f"{size}: {command}", timed(*command.split(), warm=False), None, "start-up units")
        finally:
            box.pice("daemon", "stop")
