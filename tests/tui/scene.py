"""A project caught at one moment, the same on any machine: a failed feature, a waiting plan and a passed one."""

from datetime import UTC, datetime

from msgspec.structs import replace

from pice_core import events
from pice_core.project import Project
from pice_core.protocol.wire import Score
from pice_core.results import (
    Attempt,
    Base,
    CommandResult,
    Criterion,
    Evaluation,
    FileStat,
    Finding,
    Gate,
    Judgement,
    Place,
    SeamResult,
    Usage,
    Vote,
)
from pice_core.store.journal import Journal
from pice_core.store.logs import log_path
from tests.support.sandbox import criterion, plan_text

NOW = datetime(2026, 3, 2, 12, 5, tzinfo=UTC)
LAYERS = {"database": [], "backend": [], "api": ["database", "backend"], "frontend": ["api"], "infrastructure": []}
CRITERIA = [
    Criterion("Owner only", 9, "Only the order's owner can read its invoice.", "pytest -q tests/test_access.py"),
    Criterion("Totals round half up", 8, "Money is never a float.", "npm test"),
    Criterion("Page shows the total", 7, "The order's page shows the invoice's total."),
]
TASKS = """- [x] T1: Add the `invoices` table in `db/002.sql`.
- [x] T2: Serve an order's invoice from `api/invoices.py`, to its owner alone.
- [ ] T3: Show the total in `web/order.js`."""
BEFORE = {
    "api/invoices.py": 'from shop import orders\n\n\ndef order(user, number):\n    """One order."""\n'
    "    return orders.find(number)\n",
    "web/order.js": "export async function load(id) {\n  return fetch(`/orders/${id}`);\n}\n",
    "package.json": '{"scripts": {"test": "vitest run"}}',
}
AFTER = {
    "api/invoices.py": BEFORE["api/invoices.py"]
    + "\n\ndef invoice(user, number):\n    order = orders.find(number)\n"
    + '    return {"total": round(order.net * 1.2, 2), "lines": [line.as_json() for line in order.lines]}\n',
    "web/order.js": "export async function load(id) {\n  return fetch(`/orders/${id}/bill`);\n}\n",
    "db/002.sql": "CREATE TABLE invoices (id INTEGER PRIMARY KEY, total INTEGER NOT NULL);\n",
}
LOG = [
    ("implement", "claude-code", "▸ Read api/invoices.py"),
    ("implement", "claude-code", "The route needs the order, so I will look it up as `order` does, and then add tax."),
    ("implement", "claude-code", "▸ Edit api/invoices.py"),
    ("evaluate", "pice", "$ pytest -q tests/test_access.py"),
    ("evaluate", "command", "2 passed in 0.04s"),
    ("api", "pice", "grading 1 file at tier 2"),
    ("api", "codex", "critical: api/invoices.py:10 any user can read any invoice"),
]


class FrozenClock(datetime):
    @classmethod
    def now(cls, tz=None):
        return NOW


def at(minute, second=0):
    return f"2026-03-02T12:{minute:02}:{second:02}.000Z"


def _vote(provider, role, marks, *, cached=False):
    words = "api/invoices.py:10 finds the order by number, and never checks who asks."
    scores = [Score(c.name, mark, words * (mark < c.threshold)) for c, mark in zip(CRITERIA, marks, strict=True)]
    usage = Usage(cached_grades=1) if cached else Usage(model_calls=1, known_cost_usd=0.07)
    passed = all(mark >= c.threshold for c, mark in zip(CRITERIA, marks, strict=True))
    return Vote(provider, role, 0, at(3), passed=passed, scores=scores, summary="Read the whole diff.", usage=usage)


def _evaluation(base, tree, primary, adversary):
    votes = [_vote("claude-code", "primary", primary), _vote("codex", "adversarial", adversary, cached=True)]
    whole = Judgement("contract", "failed", 2, CRITERIA, list(AFTER), votes=votes, confidence=0.921)
    about = {
        "database": ("passed", "1 file changed", ["db/002.sql"]),
        "backend": ("skipped", "not touched", []),
        "api": ("passed", "1 file changed", ["api/invoices.py"]),
        "frontend": ("passed", "1 file changed", ["web/order.js"]),
        "infrastructure": ("passed", "always runs", []),
    }
    layers = [
        Judgement(name, status, 2, files=files, depends_on=LAYERS[name], reason=reason)
        for name, (status, reason, files) in about.items()
    ]
    findings = [
        Finding(
            "a1",
            "grader",
            "criterion",
            "fail",
            f"Owner only scored 3, and needs 9. {votes[1].scores[0].findings}",
            "api/invoices.py",
            10,
            layers=["contract"],
        ),
        Finding(
            "b2",
            "seam",
            "route_mismatch",
            "fail",
            "The page calls GET /orders/{id}/bill, which nothing serves.",
            "web/order.js",
            2,
            related=[Place("api/invoices.py", 9)],
            layers=["api", "frontend"],
        ),
    ]
    return Evaluation(
        "Invoices for orders",
        Base(base, None, "the tree when the plan was first executed"),
        tree,
        at(2),
        files=[FileStat("api/invoices.py", 5, 0), FileStat("db/002.sql", 1, 0), FileStat("web/order.js", 1, 1)],
        commands=[CommandResult(c.run, exit_code=0, output="2 passed in 0.04s\n", seconds=0.4) for c in CRITERIA[:2]],
        before=[CommandResult(CRITERIA[0].run, exit_code=4)],
        seam_checks=[SeamResult("route_mismatch", 1, "failed"), SeamResult("schema_drift", 2, "passed")],
        findings=findings,
        judgements=[whole, *layers],
        gate_ids=["add-invoices:database:1"],
        finished_at=at(3),
    )


def _run(feature, title, minute, *between):
    opening = [events.RunStarted("r-1", "run", "main"), events.PlanRead(f".claude/plans/{feature}.md", title)]
    return [replace(event, at=at(minute, n)) for n, event in enumerate([*opening, *between, events.RunEnded()])]


async def set_scene(box):
    """With the clock frozen at NOW, in UTC."""
    box.script()
    plan = plan_text(*(criterion(c.run, c.name, c.threshold, validation=c.validation) for c in CRITERIA), tasks=TASKS)
    plans = {
        "add-invoices": plan.replace("# Totals", "# Invoices for orders").replace("R1: Round | T1", "R1: Private | T2"),
        "round-totals": plan_text(criterion("npm test")),
        "gift-cards": plan_text().replace("# Totals", "# Gift cards"),
    }
    box.commit(BEFORE | {".gitignore": ".pice/\n"} | {f".claude/plans/{name}.md": text for name, text in plans.items()})
    base = box.git("rev-parse", "HEAD^{tree}")
    box.commit(AFTER)
    tree = box.git("rev-parse", "HEAD^{tree}")
    plan_gate = Gate(
        "round-totals:plan:1", "plan", "plan", "Approve the plan, and the commands that it will run.", "c", at(0)
    )
    trigger = Gate(
        "add-invoices:database:1", "trigger", "database", "layer == 'database'", "d", at(3), files=["db/002.sql"]
    )
    trigger = replace(trigger, timeout_at="2026-03-03T11:05:00.000Z", on_timeout="reject")
    history = {
        "round-totals": _run("round-totals", "Totals", 0, events.GateRaised(plan_gate), events.Held(plan_gate.id)),
        "add-invoices": _run(
            "add-invoices",
            "Invoices for orders",
            3,
            events.AgentFinished(Attempt("claude-code", "Done.", 3)),
            events.EvaluationUpdated(_evaluation(base, tree, (2, 6, 9), (3, 7, 9))),
            events.PhaseStarted("repair"),
            events.AgentFinished(Attempt("claude-code", "Done.", 1)),
            events.Spent(Usage(model_calls=6, known_cost_usd=0.41)),
            events.GateRaised(trigger),
            events.EvaluationUpdated(_evaluation(base, tree, (4, 9, 8), (3, 9, 8))),
        ),
    }
    project = Project(box.root, box.env)
    journal = Journal(project.state_dir)
    for feature, past in history.items():
        await journal.append(feature, lambda _, past=past: past)
    await journal.close()
    log = log_path(project.state_dir, "add-invoices")
    log.parent.mkdir()
    log.write_text("".join("\t".join((at(2, n), "r-1", *record)) + "\n" for n, record in enumerate(LOG)))
    return box
