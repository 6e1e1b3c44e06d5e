"""The user's workflow over the project's, and what either may refer to."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pice_core.config.floors import tighten
from pice_core.config.triggers import fires, parse
from pice_core.config.workflow import Workflow
from tests.config import strategies
from tests.support.sandbox import PLAN

REVIEWED = "review: {enabled: true, trigger: tier >= 2}"
CAPS = ["continue", "warn", "halt"]


def reviews(rules, values):
    return bool(rules.trigger) and fires(parse(rules.trigger), values)


def cap(rules):
    return rules.budget_usd or float("inf")


@settings(max_examples=400)
@given(strategies.workflows, strategies.workflows, st.lists(strategies.values, min_size=3, max_size=3))
def test_no_users_file_loosens_anything(project, user, tried):
    project = Workflow.model_validate(project)
    merged = tighten(project, Workflow.model_validate(user)).workflow
    assert merged.phases.evaluate.seam_checks >= project.phases.evaluate.seam_checks
    for layer in (None, *strategies.LAYER_NAMES):
        floor, now = project.rules(layer), merged.rules(layer)
        assert now.tier >= floor.tier
        assert now.min_confidence >= floor.min_confidence
        assert now.retry_on_reject >= floor.retry_on_reject
        assert cap(now) <= cap(floor)
        if floor.budget_usd:
            assert CAPS.index(merged.defaults.cost_cap_behavior) >= CAPS.index(project.defaults.cost_cap_behavior)
        for values in (values | {"layer": layer or "contract"} for values in tried):
            assert reviews(now, values) >= reviews(floor, values)
        if floor.trigger and merged.review.on_timeout != "reject":
            assert project.review.on_timeout != "reject"
            assert merged.review.timeout_hours >= project.review.timeout_hours


@given(strategies.workflows, strategies.workflows)
def test_a_tightened_default_reaches_every_layer_that_the_user_does_not_override(project, user):
    project = Workflow.model_validate(project)
    merged = tighten(project, Workflow.model_validate(user | {"layer_overrides": {}})).workflow
    before, after = project.rules(None), merged.rules(None)
    for rules in map(merged.rules, strategies.LAYER_NAMES):
        assert after.tier == before.tier or rules.tier >= after.tier
        assert after.min_confidence == before.min_confidence or rules.min_confidence >= after.min_confidence
        assert cap(after) == cap(before) or cap(rules) <= cap(after)


@given(strategies.workflows)
def test_an_empty_file_changes_nothing_and_restating_the_project_is_allowed(data):
    project = Workflow.model_validate(data)
    assert tighten(project, Workflow()).workflow.model_dump() == project.model_dump()
    restated = tighten(project, project)
    assert (restated.workflow.model_dump(), restated.violations) == (project.model_dump(), [])


@pytest.mark.parametrize(
    ("project", "user", "field"),
    [
        (None, "defaults: {tier: 1}", "defaults.tier"),
        ("", "defaults: {min_confidence: 0.5}", "defaults.min_confidence"),
        ("defaults: {budget_usd: 2}", "defaults: {budget_usd: 3}", "defaults.budget_usd"),
        ("defaults: {budget_usd: 2}", "layer_overrides: {api: {budget_usd: 3}}", "layer_overrides.api.budget_usd"),
        ("defaults: {budget_usd: 2}", "defaults: {cost_cap_behavior: warn}", "defaults.cost_cap_behavior"),
        ("layer_overrides: {api: {tier: 3}}", "layer_overrides: {api: {tier: 2}}", "layer_overrides.api.tier"),
        ("", "phases: {evaluate: {seam_checks: false}}", "phases.evaluate.seam_checks"),
        (REVIEWED, "review: {enabled: false}", "review.enabled"),
        (REVIEWED, "review: {trigger: tier >= 3}", "review.trigger"),
        (REVIEWED, "review: {on_timeout: skip}", "review.on_timeout"),
        (REVIEWED, "layer_overrides: {api: {trigger: false}}", "layer_overrides.api.trigger"),
        (REVIEWED, "layer_overrides: {api: {require_review: false}}", "layer_overrides.api.require_review"),
        ("layer_overrides: {api: {require_review: true}}", "review: {on_timeout: approve}", "review.on_timeout"),
        (REVIEWED[:-1] + ", on_timeout: approve}", "review: {timeout_hours: 0.001}", "review.timeout_hours"),
        ("review: {retry_on_reject: 2}", "review: {retry_on_reject: 1}", "review.retry_on_reject"),
    ],
)
def test_each_way_of_loosening_is_refused(files, project, user, field):
    error = files.refusal(project, user)
    assert error.status == "workflow-validation-failed"
    assert [problem[:3] for problem in error.problems] == [("~/.pice/workflow.yaml", 1, field)]


def test_a_trigger_may_be_widened_and_a_narrower_one_is_shown_what_it_misses(files):
    assert files.policy(REVIEWED, "review: {trigger: cost > 1 or tier > 1}").workflow.review.enabled
    assert "fires when tier is 2, and yours does not" in files.refusal(user="review: {trigger: tier == 3}").message


def test_a_budget_of_zero_lifts_no_cap_and_no_cap_forbids_none(files):
    assert files.policy("defaults: {budget_usd: 2}", "defaults: {budget_usd: 0}").workflow.rules("api").budget_usd == 2
    assert "the project's $2 stands" in files.validation().warnings[0].message
    own = files.policy("defaults: {budget_usd: 0}", "defaults: {budget_usd: 1, cost_cap_behavior: warn}").workflow
    assert (own.rules("api").budget_usd, own.defaults.cost_cap_behavior) == (1, "warn")


def test_what_the_user_leaves_out_stands(files):
    project = "defaults: {cost_cap_behavior: warn}\nphases: {execute: {retry: {max_attempts: 7}}}\n" + REVIEWED
    user = "defaults: {max_passes: 9}\nphases: {evaluate: {parallel: false}}\nreview: {timeout_hours: 2}"
    workflow = files.policy(project, user).workflow
    assert (workflow.phases.execute.retry.max_attempts, workflow.defaults.cost_cap_behavior) == (7, "warn")
    assert (workflow.rules("api").trigger, workflow.rules("api").max_passes) == ("tier >= 2", 9)
    assert (workflow.phases.evaluate.parallel, workflow.review.timeout_hours) == (False, 2)


def test_a_layer_that_the_project_exempts_still_gets_the_users_stricter_defaults_but_not_restated_ones(files):
    project = "layer_overrides: {web: {tier: 1, budget_usd: 0, trigger: false}}"
    assert files.policy(project, "defaults: {tier: 2}").workflow.rules("web").tier == 1
    user = "defaults: {tier: 3, budget_usd: 1}\nreview: {enabled: true, trigger: always}"
    rules = files.policy(project, user).workflow.rules("web")
    assert (rules.tier, rules.budget_usd, reviews(rules, {})) == (3, 1, True)


def test_the_user_cannot_swap_the_projects_graders(files):
    user = "defaults: {model: haiku}\nphases: {evaluate: {model_override: {api: haiku}}}"
    workflow = files.policy("defaults: {model: opus}", user).workflow
    assert (workflow.defaults.model, workflow.phases.evaluate.model_override) == ("opus", {})
    assert [warning.line for warning in files.validation().warnings] == [1, 2]


def test_an_unknown_layer_is_an_error_for_the_project_and_a_warning_for_the_user(files):
    text = "layer_overrides:\n  apo: {tier: 3}\nphases:\n  evaluate:\n    model_override:\n      db: opus\n"
    assert not files.policy(None, text).workflow.layer_overrides
    assert [warning.line for warning in files.validation().warnings] == [2, 6]
    error = files.refusal(text)
    assert [problem.line for problem in error.problems] == [2, 6]
    assert "Did you mean `api`?" in error.message


def test_seams_are_canonical_the_project_replaces_and_the_user_adds(files):
    assert files.policy(seams='" web <-> api" = ["retry_storm"]').seams == {("api", "web"): ["retry_storm"]}
    project, user = "seams: {api↔web: [version_skew]}", "seams: {web↔api: [mine]}"
    policy = files.policy(project, user, config='[seams.commands]\nmine = ["./check"]')
    assert policy.seams == {("api", "web"): ["version_skew", "mine"]}


@pytest.mark.parametrize(
    ("texts", "status", "said"),
    [
        ({"seams": '"api↔db" = []'}, "merged-seam-validation-failed", "layers.toml:9: seams.api↔db: `db` is not a"),
        ({"seams": '"api↔web" = ["retry_strom"]'}, "merged-seam-validation-failed", "Did you mean `retry_storm`"),
        ({"project": "seams: {api-web: []}"}, "workflow-validation-failed", "two different layers"),
        ({"project": "seams: {api↔api: []}"}, "workflow-validation-failed", "two different layers"),
        ({"project": "seams: {api↔web: [], web<->api: []}"}, "workflow-validation-failed", "the same boundary"),
        ({"user": "seams: {api↔web: [retry_storm, retry_storm]}"}, "workflow-validation-failed", "listed twice"),
        ({"seams": '"api↔web" = ["retry_storm"]', "project": "seams: {web↔api: []}"}, "seam-floor-violation", "drop"),
        ({"project": "seams: {api↔web: [retry_storm]}", "user": "seams: {api↔web: []}"}, "seam-floor-violation", "~"),
        ({"config": '[seams]\ndisabled = ["retry"]'}, "invalid-config", "config.toml:2: seams.disabled[0]"),
    ],
)
def test_wrong_seams(files, texts, status, said):
    error = files.refusal(**texts)
    assert error.status == status
    assert said in error.message


def test_evaluate_reports_every_violation_and_asks_no_grader(changed):
    user = "defaults:\n  tier: 1\n  min_confidence: 0.5\n  max_pases: 3\n"
    changed.write({"../home/.pice/workflow.yaml": user})
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["status"]) == (1, "workflow-validation-failed")
    assert sorted(error["line"] for error in result["errors"]) == [2, 3, 4]
    assert [(v["field"], v["project"], v["user"]) for v in result["violations"]] == [
        ("defaults.tier", 2, 1),
        ("defaults.min_confidence", 0.9, 0.5),
    ]
    assert not changed.calls()
