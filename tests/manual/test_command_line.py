"""Every command and flag that PICE 0.9 had, with its exit code and its JSON fields."""

import json
import shlex

import pytest

from tests.support.sandbox import PLAN

MANIFEST = "schema_version feature_id project_root_hash layers gates overall_status plan_trace"
VERDICT = f"{MANIFEST} passed tier feature criteria adversarial"
DECIDED = "status decision layer_status manifest_status reject_attempts_remaining pending_gates audit_id"
METRICS = "total_evaluations total_loops pass_rate avg_score last_30_days tier_distribution top_failing_criteria"
GATED = {".pice/workflow.yaml": "review: {enabled: true, trigger: always}"}
APP = {"package.json": '{"dependencies": {"express": "4", "react": "19"}}', "Dockerfile": "FROM node\n"}
APP |= {"src/components/App.jsx": "export default () => <p />\n", "src/server/routes/a.js": "app.get('/a', a)\n"}

# Each story is a list of files to write and of (command, exit code, fields or `status=…`, or text that is printed).
STORIES = {
    "set-up": [
        APP,
        ("--help", 0, "usage: pice"),
        ("-V", 0, "pice "),
        ("--version", 0, "pice "),
        ("nonsense", 2, ""),
        ("layers list", 1, ""),
        ("layers check", 1, ""),
        ("layers graph", 1, ""),
        ("layers --json detect", 0, "layers written toml"),
        ("layers detect --write --json", 0, "layers written path contracts_created contracts_skipped"),
        ("layers detect --write", 1, ""),
        ("layers detect --write --force --json", 0, "layers written"),
        ("layers list --json", 0, "layers.name layers.paths layers.always_run layers.depends_on"),
        ("layers check --json", 0, "total_files matched_files unmatched_files unmatched"),
        ("layers graph --json", 0, "cohorts edges"),
        ("validate --json", 0, "ok errors warnings using_framework_defaults"),
        ("validate --check-models --json", 0, "ok errors warnings"),
        ("init --json", 0, "created skipped totalCreated totalSkipped"),
        ("init --upgrade --json", 0, "upgraded created skipped"),
        ("init --force --developer codex --json", 0, "created skipped"),
        ("init --developer claude-code --verbose --json", 0, "created skipped"),
        {".pice/workflow.yaml": "defaults: {tier: 9}"},
        ("validate --json", 1, "ok errors.field errors.message errors.line"),
        (f"evaluate {PLAN} --json", 1, "status=workflow-validation-failed errors.field errors.message hint"),
        {".pice/config.toml": None},
        ("init --upgrade", 1, ""),
        *((f"completions {shell}", 0, "pice") for shell in ("bash", "zsh", "fish", "powershell", "elvish")),
    ],
    "cycle": [
        ("prime --json", 0, "status=complete"),
        ("plan Round --json", 0, "status=complete"),
        (f"execute {PLAN} --json", 0, "status=complete plan"),
        ("review --json", 0, "status=complete"),
        (f"evaluate {PLAN} --json", 0, f"{VERDICT} criteria.name criteria.score criteria.threshold criteria.findings"),
        ("status --json", 0, "git plans.title plans.path plans.has_contract plans.tier summaries.feature_id"),
        ("status --json", 0, "summaries.overall_status summaries.layers_total summaries.layers_complete"),
        ("status --json", 0, "summaries.layers_failed summaries.pending_gates"),
        ("status totals --json", 0, MANIFEST),
        ("status totals --wait --timeout-secs 5 --json", 0, "status=passed feature_id"),
        ("status totals --follow", 0, "totals: passed"),
        ("status totals --follow --stream-json", 0, '{"kind":"terminal","exit_code":0,"status":"passed"}'),
        ("status totals --follow --json", 2, "status=usage-error"),
        ("status totals --follow --wait", 2, ""),
        ("status totals --stream-json", 2, ""),
        ("status nothing --json", 1, "status=feature-not-found feature_id"),
        ("logs totals --json", 0, "run_id history.feature_id history.layer history.text history.terminal"),
        ("logs totals --layer contract --include-history true", 0, "passes it"),
        ("logs totals --include-history false --json", 0, "history"),
        ("logs nothing --json", 0, "history run_id"),
        ("logs nothing", 0, ""),
        ("logs nothing --follow", 1, ""),
        ("logs totals --follow --stream-json", 0, "logs-stream-ended"),
        ("commit --dry-run --json", 0, "status=dry_run message"),
        ("commit --message Round --json", 0, "status=complete message"),
        ("commit -m Again", 1, ""),
        ("handoff --json", 0, "status=complete path"),
        ("handoff -o notes/next.md --json", 0, "status=complete path"),
        ("metrics --json", 0, METRICS),
        ("metrics --csv --json", 0, "id,plan_path,feature_name,tier,passed,avg_score,timestamp\n1,"),
        ("benchmark --json", 0, "total_commits coverage_pct total_evaluations pass_rate avg_score"),
        ("memory --json status", 0, "warnings enabled store project_hash record_count retention_days last_write_at"),
        ("memory list --limit 1 --feature totals --json", 0, "status=complete records.id records.tags records.title"),
        ("memory show nothing --json", 1, "status=not_found record_id message"),
        ("memory delete nothing --json", 0, "record_id removed"),
        ("memory prune --json", 0, "before removed"),
        ("memory prune --before 2999-01-01 --json", 0, "before removed"),
    ],
    "faults and gates": [
        {"cart.py": "new\n", "none.md": "# None\n", "bad.md": "## Contract\n```json\n{\n```\n", **GATED},
        ("execute gone.md --json", 1, "status=plan-not-found plan_path"),
        ("evaluate bad.md --json", 1, "status=plan-parse-failed plan_path error"),
        ("execute none.md --json", 1, "status=plan-contract-required plan_path hint"),
        ("evaluate none.md --json", 2, "status=no-contract-section plan_path"),
        (f"evaluate {PLAN} --json", 3, f"status=review-gate-pending {MANIFEST} pending_gates.timeout_at"),
        (
            "review-gate --list --feature-id totals --json",
            0,
            "gates.id gates.feature_id gates.layer gates.requested_at",
        ),
        ("review-gate --gate-id GATE --json", 1, "status=missing-decision error"),
        (
            "review-gate --gate-id GATE --decision reject --reason No --json",
            2,
            f"status=review-gate-rejected {DECIDED}",
        ),
        ("review-gate --gate-id GATE --decision skip --json", 1, "status=review-gate-conflict error"),
        (f"evaluate {PLAN} --json", 2, f"status=evaluation-failed {MANIFEST}"),
        ("status totals --json", 0, MANIFEST),
        {"cart.py": "newer\n"},
        (f"evaluate {PLAN}", 3, "WAITS FOR YOU"),
        ("review-gate --gate-id GATE --decision approve --json", 0, f"status=ok {DECIDED}"),
        ("audit --json gates --feature totals --since 2020-01-01T00:00:00Z", 0, "decisions.elapsed_seconds"),
        ("audit gates --csv --json", 0, "id,gate_id,feature_id,layer,trigger_expression,decision,reviewer,reason,"),
    ],
    "daemon": [
        ("daemon status", 0, "not running"),
        ("daemon stop", 0, "not running"),
        ("daemon start", 0, "is running"),
        (f"execute {PLAN} --background --wait --timeout-secs 200 --json", 0, "status feature_id run_id"),
        ("daemon restart", 0, "is running"),
        (f"evaluate {PLAN} --background --json", 0, "status=background-dispatched feature_id run_id"),
        ("status totals --wait --json", 0, "status=passed"),
        (f"evaluate {PLAN} --background --wait --json", 0, "status=passed feature_id run_id"),
        ("daemon logs", 0, "totals"),
    ],
}


def holds(document, field):
    if "=" in field:
        return document[field.partition("=")[0]] == field.partition("=")[2]
    name, _, inner = field.partition(".")
    return name in document and (not inner or inner in document[name][0])


@pytest.mark.parametrize("story", STORIES)
def test_each_command_answers_as_it_did(shop, story):
    shop.configure(memory={"enabled": True})
    shop.git("commit", "-qam", "Remember")
    shop.script(plan=[{"say": shop.read(PLAN)}], implement=[{"write": {"cart.py": "total = sum\n"}}])
    try:
        for step in STORIES[story]:
            if isinstance(step, dict):
                shop.write(step)
                continue
            command, code, expected = step
            gate = shop.pice("status", "totals")["gates"][-1]["id"] if "GATE" in command else ""
            result = shop.plain(*shlex.split(command.replace("GATE", gate)))
            assert result.code == code, (command, result.out, result.err)
            if "--json" in command and "--csv" not in command:
                assert [field for field in expected.split() if not holds(json.loads(result.out), field)] == [], command
            else:
                assert expected in result.out if expected or not code else result.err, command
    finally:
        shop.pice("daemon", "stop")
