"""metrics.db, its reports, and telemetry."""

import contextlib
import csv
import json
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import pice_core.metrics
from tests.support.sandbox import PLAN, criterion, plan_text

TABLES = "evaluations criteria_scores loop_events telemetry_queue seam_findings pass_events gate_decisions layer_runs"


def query(box, sql):
    with contextlib.closing(sqlite3.connect(box.root / ".pice/metrics.db")) as db:
        return db.execute(sql).fetchall()


@pytest.fixture
def collector():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(self.rfile.read(int(self.headers["content-length"])).decode())
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.status, server.url = [], 204, f"http://127.0.0.1:{server.server_port}/events"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def test_real_runs_fill_every_table(shop, collector):
    layers = '[layers]\norder = ["backend"]\n[layers.backend]\npaths = ["*.py"]\n'
    shop.configure(memory={"enabled": True}, telemetry={"enabled": True, "endpoint": collector.url})
    shop.commit({".pice/layers.toml": layers, ".env.example": "PORT=1\n", "Dockerfile": "FROM python\nENV PORT=1\n"})
    shop.write({".pice/metrics.db": "", ".pice/workflow.yaml": "review: {enabled: true, trigger: always}"})
    attempts = [{"write": {"cart.py": f'import os\nport = os.environ["PORT"]  # {word}\n'}} for word in ("BUG", "fine")]
    shop.script(cost=0.25, implement=attempts, grade=[{"fail_on": "BUG"}])
    shop.decide(shop.pice("run", PLAN, "--yes")["pending_gates"][0])
    for table in [*TABLES.split(), "memory_events"]:
        assert query(shop, f"SELECT count(*) FROM {table}") != [(0,)], table
    assert query(shop, "SELECT passed, primary_provider, final_total_cost_usd FROM evaluations") == [
        (0, "alpha", 1.0),
        (1, "alpha", 1.0),
    ]
    metrics = shop.pice("metrics").json
    assert metrics.items() >= {"total_evaluations": 2, "total_loops": 1, "pass_rate": 50, "avg_score": 5.5}.items()
    assert (metrics["first_try"], metrics["grader_agreement"]) == ({"rate": 0, "of": 1}, {"rate": 100, "of": 4})
    assert metrics["cost"] == {"model_calls": 10, "known_usd": 2, "unpriced_calls": 2}
    assert "at least $2.00" in shop.plain("metrics").out


def test_without_the_file_nothing_is_written_into_the_project(changed):
    assert changed.pice("metrics")["total_evaluations"] == 0
    changed.write({PLAN: plan_text(criterion("false"), feature='=CMD("x"), y')})
    changed.pice("evaluate", PLAN)
    assert changed.pice("metrics")["top_failing_criteria"] == [
        {"name": "Totals round", "fail_count": 1, "total_count": 1}
    ]
    (row,) = csv.DictReader(changed.plain("metrics", "--csv", "--json").out.splitlines())
    assert (row["feature_name"], row["passed"], row["avg_score"]) == ('\'=CMD("x"), y', "false", "0.0")
    assert not (changed.root / ".pice/metrics.db").exists()


def test_a_version_6_database_opens_with_its_rows(changed):
    theirs = Path(pice_core.metrics.__file__).with_name("schema.sql").read_text().split("-- How far")[0]
    with contextlib.closing(sqlite3.connect(changed.root / ".pice/metrics.db")) as db:
        db.executescript(f"""{theirs}
            INSERT INTO evaluations (plan_path, feature_name, tier, passed, primary_provider, primary_model, timestamp)
                VALUES ('old.md', 'Old', 3, 0, 'claude-code', 'm', '2026-03-01T09:00:00+00:00');
            INSERT INTO criteria_scores VALUES (1, 1, 'Old rule', 4, 8, 0, NULL);
            INSERT INTO gate_decisions VALUES (1, 'old:api:1', 'old', 'api', 'true', 'skip', NULL, NULL,
                '2026-03-01T09:00:00Z', '2026-03-01T10:00:00Z', 3600);
            COMMIT;""")
    before = query(changed, "SELECT * FROM evaluations")
    assert changed.pice("evaluate", PLAN)["stale"] is False
    assert query(changed, "SELECT * FROM evaluations")[:1] == before
    assert query(changed, "SELECT max(version), count(*) FROM schema_version") == [(6, 6)]
    metrics = changed.pice("metrics")
    assert (metrics["tier_distribution"], metrics["weeks"][0]["week"]) == (
        {"tier1": 0, "tier2": 1, "tier3": 1},
        "2026-02-23",
    )
    assert changed.pice("audit", "gates")["decisions"][0]["gate_id"] == "old:api:1"


def test_a_damaged_database_costs_no_verdict(changed):
    changed.write({".pice/metrics.db": "not a database " * 100})
    result = changed.pice("evaluate", PLAN)
    assert (result.code, "metrics.db was not updated" in result["notes"][0]) == (0, True)
    assert changed.pice("metrics")["status"] == "metrics-unavailable"


def test_benchmark_compares_what_became_of_each_commit(shop):
    shop.commit({"a.py": "1\n"}, f"Add a\n\nPice-Tree: {'a' * 40}")
    shop.commit({"b.py": "1\n"}, "Add b")
    shop.commit({"b.py": "2\n"}, "Fix b")
    shop.commit({"c.py": "1\n"}, "Add c")
    shop.git("revert", "--no-edit", "HEAD")
    shop.commit({"README.md": "Hi\n"}, "Fix the docs")
    shop.write({"coverage/lcov.info": "DA:1,4\nDA:2,0\n"})
    result = shop.pice("benchmark")
    assert (result["total_commits"], result["coverage_pct"]) == (7, 50)
    assert result["with_pice"] == {"commits": 1, "reverted": 0, "fixed_soon": 0}
    assert result["without_pice"] == {"commits": 4, "reverted": 1, "fixed_soon": 1}
    assert "may well be chance" in shop.plain("benchmark").out


def test_telemetry_holds_only_the_allow_list_and_is_logged_first(changed, collector):
    changed.configure(telemetry={"enabled": True, "endpoint": collector.url})
    collector.status = 503
    assert "stays queued" in changed.pice("evaluate", PLAN)["notes"][0]
    collector.status = 204
    changed.pice("evaluate", PLAN)
    logged = [json.loads(line) for line in changed.read(".pice/telemetry-log.jsonl").splitlines()]
    assert json.loads(collector.bodies[-1]) == logged
    expected = {"event_type": "evaluation", "tier": 2, "passed": True, "score_avg": 9, "provider_type": "other"}
    assert [report | {"timestamp": report["timestamp"][13:]} for report in logged] == [
        expected | {"timestamp": ":00:00Z"}
    ] * 2


@pytest.mark.parametrize(("settings", "env"), [({}, {}), ({"enabled": True}, {"DO_NOT_TRACK": "1"})])
def test_telemetry_is_off_by_default_and_do_not_track_wins(changed, collector, settings, env):
    changed.configure(telemetry={"endpoint": collector.url, **settings})
    changed.pice("evaluate", PLAN, env=env)
    assert (collector.bodies, (changed.root / ".pice/telemetry-log.jsonl").exists()) == ([], False)


def test_with_no_endpoint_telemetry_is_only_logged(changed):
    changed.configure(telemetry={"enabled": True})
    assert changed.pice("evaluate", PLAN)["notes"] == []
    assert len(changed.read(".pice/telemetry-log.jsonl").splitlines()) == 1
    assert not list((changed.home / ".pice").rglob("metrics.db"))
