"""Stack Loops: a change judged layer by layer."""

import hashlib
import json

import pytest

from tests.support.sandbox import PLAN, criterion, plan_text

LAYERS = """
[layers]
order = ["database", "api", "frontend", "deployment"]
[layers.database]
paths = ["db/**"]
[layers.api]
paths = ["api/**"]
depends_on = ["database"]
[layers.frontend]
paths = ["web/**"]
depends_on = ["api"]
[layers.deployment]
paths = ["deploy/**"]
always_run = true
"""


def contract(name):
    return f'[contract]\nlayer = "{name}"\n[[contract.criteria]]\nname = "{name.upper()}_RULE"\nthreshold = 8\n'


@pytest.fixture
def stack(shop):
    contracts = {f".pice/contracts/{name}.toml": contract(name) for name in ("database", "api", "frontend")}
    shop.commit({".pice/layers.toml": LAYERS, **contracts})
    return shop


def graded(box):
    return sorted(call["contract"].get("layer", "plan") for call in box.calls())


def statuses(result):
    return {layer["name"]: layer["status"] for layer in result["layers"]}


def workflow(box, text):
    box.write({".pice/workflow.yaml": text})


def test_c2_a_stylesheet_costs_its_layer_and_the_plan(stack):
    stack.write({"web/site.css": "a { color: red }\n"})
    result = stack.pice("evaluate", PLAN)
    assert (result.code, graded(stack)) == (0, ["frontend", "frontend", "plan", "plan"])
    assert statuses(result) == {"database": "skipped", "deployment": "passed", "api": "skipped", "frontend": "passed"}


def test_dependents_wake_and_cost_no_call(stack):
    stack.write({"db/notes.txt": "x\n"})
    result = stack.pice("evaluate", PLAN)
    assert (result.layer("frontend")["reason"], result.layer("frontend")["status"]) == ("depends on api", "passed")
    assert set(graded(stack)) == {"database", "plan"}


def test_c3_a_file_in_no_layer_is_still_graded(stack):
    stack.write({"tool.py": "BUG\n"})
    stack.script(grade=[{"fail_on": "BUG"}])
    assert stack.pice("evaluate", PLAN).code == 2


def test_c4_the_plans_criteria_are_graded_beside_the_layers(stack):
    stack.write({"api/app.py": "x\n"})
    stack.script(grade__contract=[{"score": 2}])
    result = stack.pice("evaluate", PLAN)
    assert (result.code, result.layer("api")["status"], result["criteria"][0]["passed"]) == (2, "passed", False)


def test_no_layers_grader_sees_a_siblings_contract_diff_or_findings(stack):
    stack.write({"db/a.txt": "DATABASE_DIFF\n", "api/a.txt": "API_DIFF\n", "web/a.txt": "FRONTEND_DIFF\n"})
    workflow(stack, "phases: {evaluate: {parallel: false}}")
    names = ["database", "api", "frontend"]
    stack.script(**{f"grade__{name}": [{"score": 3, "findings": f"{name.upper()}_FINDING"}] for name in names})
    stack.pice("evaluate", PLAN)
    calls = [call for call in stack.calls() if "layer" in call["contract"]]
    assert [call["contract"]["layer"] for call in calls[::2]] == names  # in dependency order
    for call in calls:
        own = call["contract"]["layer"].upper()
        assert [name for name in names if f"{name.upper()}_" in str(call)] == [own.lower()]
        assert "FINDING" not in str(call)
        assert "Totals" not in str(call)


def test_all_graders_start_at_once(stack):
    stack.write({"db/a.txt": "1\n", "api/a.txt": "2\n", "web/a.txt": "3\n"})
    arrived = stack.folder / "arrived"
    stack.script(grade=[{"sh": f"echo >> {arrived}; until [ $(wc -l < {arrived}) = 8 ]; do sleep 0.05; done"}])
    stack.configure(timeouts={"grade_secs": 60})
    result = stack.pice("evaluate", PLAN)
    assert (result.code, result["degraded"]) == (0, [])


def test_the_parallelism_limit_holds(stack):
    stack.write({"db/a.txt": "1\n", "api/a.txt": "2\n"})
    workflow(stack, "defaults: {max_parallelism: 1}")
    busy = stack.folder / "busy"
    stack.script(grade=[{"sh": f"mkdir {busy} || touch {busy}.twice; sleep 0.1; rm -r {busy}"}])
    assert stack.pice("evaluate", PLAN).code == 0
    assert not busy.with_suffix(".twice").exists()


def test_an_edit_regrades_only_its_layer_and_the_plan(stack):
    stack.write({"db/a.txt": "1\n", "api/a.txt": "2\n", "web/a.txt": "3\n"})
    stack.pice("evaluate", PLAN)
    stack.script()
    stack.write({"api/a.txt": "4\n"})
    stack.pice("evaluate", PLAN)
    assert graded(stack) == ["api", "api", "plan", "plan"]


def test_a_layers_criterion_may_not_apply(stack):
    stack.write({"api/a.txt": "1\n"})
    stack.script(grade__api=[{"result": {"scores": [{"name": "API_RULE", "applicable": False, "score": 0}]}}])
    result = stack.pice("evaluate", PLAN)
    assert (result.code, result.layer("api")["criteria"][0]["score"]) == (0, None)


def test_a_layers_own_command_runs_only_when_it_changed(stack):
    stack.commit({".pice/contracts/api.toml": contract("api") + 'run = "false"\n'})
    stack.write({"web/a.txt": "1\n"})
    assert stack.pice("evaluate", PLAN).code == 0
    stack.write({"api/a.txt": "1\n"})
    assert stack.pice("evaluate", PLAN).layer("api")["status"] == "failed"


def test_one_layer_gives_a_partial_verdict(stack):
    stack.write({"api/a.txt": "1\n", "web/a.txt": "2\n", PLAN: plan_text(criterion("false"))})
    result = stack.pice("evaluate", PLAN, "--layer", "api")
    assert (result.code, result["partial"], graded(stack)) == (0, True, ["api", "api"])
    assert stack.pice("status")["summaries"][0]["overall_status"] == "pending"
    assert stack.pice("evaluate", PLAN, "--layer", "database")["cause"] == "nothing-checked"
    assert "Did you mean `api`" in stack.pice("evaluate", PLAN, "--layer", "apis")["hint"]


def test_a_layer_has_its_own_tier_and_model(stack):
    stack.write({"api/a.txt": "1\n"})
    workflow(stack, "layer_overrides: {api: {tier: 3}}\nphases: {evaluate: {model_override: {api: large}}}")
    stack.pice("evaluate", PLAN)
    models = [call.get("model") for call in stack.calls() if "layer" in call["contract"]]
    assert (models.count("large"), len(models), len(stack.calls())) == (4, 5, 7)


@pytest.mark.parametrize(
    ("algorithm", "calls", "halted_by"),
    [
        ("bayesian_sprt", 2, "sprt_confidence_reached"),
        ("adts", 2, "sprt_confidence_reached"),
        ("vec", 4, "vec_entropy"),
        ("none", 10, "max_passes"),
    ],
)
def test_each_algorithm_stops_where_it_should(changed, algorithm, calls, halted_by):
    workflow(changed, f"phases: {{evaluate: {{adaptive_algorithm: {algorithm}}}}}")
    result = changed.pice("evaluate", PLAN)
    assert (result.code, len(changed.calls()), result["halted_by"]) == (0, calls, halted_by)


def test_adts_raises_the_effort_after_graders_diverge(changed):
    workflow(changed, "phases: {evaluate: {adaptive_algorithm: adts}}")
    changed.script(grade__adversarial=[{"score": 3}, {}])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["escalation_events"]) == (0, [{"level": "level2_elevated_effort", "at_pass": 1}])
    assert [call.get("effortOverride") for call in changed.calls()] == [None] * 2 + ["xhigh"] * 6


@pytest.mark.parametrize(("score", "code"), [(9, 3), (2, 2)])
def test_an_unreachable_confidence_is_said_and_runs_one_pass(changed, score, code):
    workflow(changed, "defaults: {min_confidence: 0.99}")
    changed.script(grade=[{"score": score}])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, len(changed.calls())) == (code, 2)
    assert "out of reach" in result["notes"][0]


@pytest.mark.parametrize("priced", [{"cost": 0.3}, {}])
def test_c8_calls_that_the_budget_would_not_cover_do_not_start(changed, priced):
    workflow(changed, "defaults: {budget_usd: 0.5}")
    changed.script(**priced)
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["cause"], result["halted_by"], changed.calls()) == (1, "budget", "budget", [])


def test_c8_a_budget_stops_a_later_pass_and_cached_votes_are_free(changed):
    workflow(changed, "defaults: {budget_usd: 0.7}")
    changed.script(cost=0.3, grade__adversarial=[{"score": 2}])
    first = changed.pice("evaluate", PLAN)
    assert (first["cause"], first["usage"]["cost_usd"]) == ("budget", 0.6)
    assert (changed.pice("evaluate", PLAN).code, len(changed.calls())) == (3, 4)


@pytest.mark.parametrize(("behavior", "warnings"), [("warn", 1), ("continue", 0)])
def test_a_budget_may_only_warn(changed, behavior, warnings):
    workflow(changed, f"defaults: {{budget_usd: 0.5, cost_cap_behavior: {behavior}}}")
    changed.script(cost=0.3)
    result = changed.pice("evaluate", PLAN)
    assert (result.code, len(result["degraded"])) == (0, warnings)


def test_c5_an_approval_holds_until_that_layer_changes(stack):
    workflow(stack, "layer_overrides: {api: {require_review: true}}")
    stack.write({"api/a.txt": "1\n"})
    (gate,) = stack.pice("evaluate", PLAN)["pending_gates"]
    stack.decide(gate)
    stack.write({"web/a.txt": "1\n"})
    assert stack.pice("evaluate", PLAN).code == 0
    stack.write({"api/a.txt": "2\n"})
    (second,) = stack.pice("evaluate", PLAN)["pending_gates"]
    assert (second["layer"], second["id"] != gate["id"]) == ("api", True)


@pytest.mark.parametrize(("step", "status"), [({"score": 2}, "failed"), ({"die": True}, "inconclusive")])
def test_c7_an_approval_does_not_pass_the_other_layers(stack, step, status):
    workflow(stack, "layer_overrides: {api: {require_review: true}}")
    stack.write({"api/a.txt": "1\n", "web/a.txt": "1\n"})
    stack.script(grade__frontend=[step])
    decided = stack.decide(stack.pice("evaluate", PLAN)["pending_gates"][0])
    assert (decided["layer_status"], decided["manifest_status"]) == ("passed", status)


def test_the_manifest_file_traces_the_plan(stack):
    stack.write({"api/a.txt": "1\n", PLAN: plan_text(criterion("true", validation="é"), pass_threshold=8)})
    stack.pice("evaluate", PLAN)
    project = hashlib.sha256(str(stack.root).encode()).hexdigest()
    stored = json.loads((stack.home / ".pice/state" / project[:12] / "totals.manifest.json").read_text())
    criteria = '[{"name":"Totals round","threshold":8,"validation":"é"}]'
    compact = f'{{"feature":"Totals","tier":2,"pass_threshold":8,"criteria":{criteria}}}'
    assert (stored["project_root_hash"], stored["overall_status"]) == (project, "passed")
    assert stored["plan_trace"]["contract_sha256"] == hashlib.sha256(compact.encode()).hexdigest()
    assert stored["plan_trace"]["plan_sha256"] == hashlib.sha256(stack.read(PLAN).encode()).hexdigest()
