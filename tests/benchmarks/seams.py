"""Seam checks on a generated repository of several languages, whose files each hold something for a rule to find."""

import itertools
from collections.abc import Iterator

from tests.benchmarks.harness import Row

_PYTHON = """def step_{n}_{k}(order, rate={k}):
    total = sum(line.price * line.count for line in order.lines if line.count > {k})
    if total > rate:
        order.notes.append(f"step {k}: {{total}}")
    return round(total * rate, 2)

"""
_TYPESCRIPT = """export function step{n}x{k}(order: Order, rate = {k}): number {{
  const total = order.lines.filter((line) => line.count > {k}).reduce((sum, line) => sum + line.price, 0)
  if (total > rate) order.notes.push(`step {k}: ${{total}}`)
  return Math.round(total * rate)
}}
"""
_GO = """func step{n}x{k}(order *Order, rate float64) (total float64) {{
\tfor _, line := range order.Lines {{
\t\ttotal += line.Price * rate * {k}
\t}}
\treturn total
}}
"""
_FUNCTIONS_PER_FILE = 16  # about 4 KB
_FILES_PER_SERVICE = 250


def _source(n):
    """One file in four takes part in a seam, which is more than in the real repositories measured."""
    service = f"services/s{n // _FILES_PER_SERVICE}"
    if n % 3 == 0:
        path, head, body = f"{service}/app/m{n}.py", "import os\n", _PYTHON
        seam = f'from fastapi import FastAPI\napp = FastAPI()\nURL = os.environ["URL_{n % 40}"]\n'
        seam += f'@app.get("/items{n}")\ndef items():\n    return []\n'
    elif n % 3 == 1:
        path, head, body = f"{service}/web/m{n}.ts", "import { Order } from './order'\n", _TYPESCRIPT
        seam = f"export const load = () => fetch('/items{n - 4}', {{ headers: {{ 'X-Key': process.env.URL_1 }} }})\n"
    else:
        path, head, body = f"{service}/worker/m{n}.go", "package worker\n", _GO
        seam = f'var url{n} = os.Getenv("URL_{n % 40}")\n'
    functions = "".join(body.format(n=n, k=k) for k in range(_FUNCTIONS_PER_FILE))
    return path, head + (seam if n % 4 == 0 else "") + functions


def _repository(bench, size):
    box, services = bench.sandbox(), [f"s{n}" for n in range(size // _FILES_PER_SERVICE)]
    files = dict(map(_source, range(size)))
    files[".env.example"] = "".join(f"URL_{n}=http://db:5432\n" for n in range(40))
    files["compose.yaml"] = "services:\n  db: {image: postgres}\n" + "".join(
        f"  {name}: {{build: services/{name}, env_file: .env, depends_on: [db], ports: ['8000']}}\n"
        for name in services
    )
    for name in services:
        files[f"services/{name}/Dockerfile"] = "FROM python:3.12\nCOPY . .\nCMD uvicorn app:app\n"
        files[f"services/{name}/requirements.txt"] = "fastapi==0.115.0\n"
    box.commit(files)
    return box


def _timings(bench, size):
    box, edits = _repository(bench, size), itertools.count()

    def check():
        assert box.pice("seams").rules == ["config_mismatch"]

    def edit_and_check():
        box.write({"services/s0/app/new.py": f'import os\nos.environ["UNSET_{next(edits)}"]\n'})
        check()

    return bench.units(edit_and_check, repeat=1, warm=False), bench.units(edit_and_check), bench.units(check)


def rows(bench) -> Iterator[Row]:
    small, (first, edited, unchanged) = _timings(bench, 500), _timings(bench, 5_000)
    yield Row("pice seams on 5,000 files, the first run", first, 70, "start-up units")
    yield Row("the next, after an edit", edited, 10, "start-up units")
    yield Row("the next, with no edit", unchanged, 10, "start-up units")
    yield Row("the first run on 5,000 files against 500", first / small[0], 12, "times")
    yield Row("a run after an edit on 5,000 files against 500", edited / small[1], 12, "times")
