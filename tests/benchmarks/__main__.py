"""Runs the named benchmark modules, or all of them, and exits with 1 if a row misses its target."""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.harness import Bench

found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
names = sys.argv[1:] or [name for name in found if name not in ("harness", "__main__")]
missed = 0
with tempfile.TemporaryDirectory(prefix="pice-bench-") as folder:
    bench = Bench(Path(folder).resolve())
    print(f"One start-up unit is {bench.unit() * 1000:.0f} ms.")
    for name in names:
        print(f"\n{name}")
        for row in importlib.import_module(f"tests.benchmarks.{name}").rows(bench):
            is_missed = row.most is not None and row.measured > row.most
            missed += is_missed
            target = "" if row.most is None else f"at most {row.most:,.4g}"
            mark = "" if row.most is None else "MISSED" if is_missed else "ok"
            print(f"  {row.work:<66}{row.measured:>10,.4g} {row.unit:<16}{target:<16}{mark}".rstrip(), flush=True)
sys.exit(bool(missed))
