"""Runs the named benchmark topics, or all of them, and exits with 1 if a row misses its target.

A topic is a module whose `rows` yields each figure as a `Row`, and any other line as text.
"""

import importlib
import pkgutil
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.harness import Bench, Row


def topics():
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    return [name for name in names if name not in ("harness", "__main__") and not name.startswith("test_")]


def main(names):
    if unknown := [name for name in names if name not in topics()]:
        return f"There is no topic {unknown[0]}. The topics are {', '.join(topics())}."
    missed = 0
    with tempfile.TemporaryDirectory(prefix="pice-bench-") as folder:
        bench = Bench(Path(folder).resolve())
        print(f"One start-up unit is {bench.unit() * 1000:.0f} ms.")
        for name in names or topics():
            print(f"\n{name}")
            started = time.monotonic()
            for row in importlib.import_module(f"tests.benchmarks.{name}").rows(bench):
                missed += isinstance(row, Row) and row.is_missed
                print(f"  {row}", flush=True)
            print(f"  ({time.monotonic() - started:.0f} s)")
    return bool(missed)


sys.exit(main(sys.argv[1:]))
