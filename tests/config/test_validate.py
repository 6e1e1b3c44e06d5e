"""`pice validate`, and the errors that every command gives for a faulty file."""

import json
import re
import shutil
from pathlib import Path

import pytest

from pice_core.config.policy import PolicyFiles, load_policy
from pice_core.config.workflow import Workflow
from pice_core.project import Project
from tests.support.sandbox import PLAN, criterion, plan_text

OLD = Path(__file__).with_name("pice_0_9")


def places(problems):
    return [(problem["file"], problem.get("line"), problem["field"]) for problem in problems]


def test_with_no_files_the_defaults_apply(box):
    result = box.pice("validate")
    assert (result.code, result["ok"], result["using_framework_defaults"]) == (0, True, True)
    assert result["errors"] == result["warnings"] == result["commands"] == []


def test_every_error_of_every_file_is_reported_at_once(box):
    box.write(
        {
            ".pice/config.toml": '[provider]\nname = "codx"\n[checks]\nrun = [" "]\ntimout_secs = 5\n',
            ".pice/layers.toml": '[layers]\norder = ["api"]\n[layers.api]\npaths = []\ndepends_on = ["db"]\n',
            ".pice/workflow.yaml": "defaults:\n  tier: yes\nlayer_overrides:\n  apo:\n    trigger: tier >\n",
            "../home/.pice/workflow.yaml": "defaults:\n  min_confidence: 0.1\n  model: [a]\n",
            ".pice/contracts/api.toml": '[[contract.criteria]]\nname = "A"\nthreshold = 11\n',
            ".pice/dismissed/0123456789.toml": 'rule = "x"\nreson = "y"\n',
            PLAN: plan_text(criterion(threshold="high")),
            ".codex/plans/other.md": "## Contract\n\n```json\n{,}\n```\n",
        }
    )
    result = box.pice("validate")
    assert (result.code, result["ok"], result["commands"]) == (1, False, [])
    assert places(result["errors"]) == [
        (".pice/config.toml", 2, "provider.name"),
        (".pice/config.toml", 4, "checks.run[0]"),
        (".pice/config.toml", 5, "checks.timout_secs"),
        (".pice/layers.toml", 5, "layers.api.depends_on"),
        (".pice/workflow.yaml", 2, "defaults.tier"),
        (".pice/workflow.yaml", 4, "layer_overrides.apo"),
        (".pice/workflow.yaml", 5, "layer_overrides.apo.trigger"),
        ("~/.pice/workflow.yaml", 2, "defaults.min_confidence"),
        ("~/.pice/workflow.yaml", 3, "defaults.model"),
        (".pice/contracts/api.toml", 3, "criteria[0].threshold"),
        (".pice/dismissed/0123456789.toml", None, "reason"),
        (".pice/dismissed/0123456789.toml", 2, "reson"),
        (PLAN, 22, "criteria[0].threshold"),
        (".codex/plans/other.md", 4, ""),
    ]
    assert result["errors"][6]["column"] == 7
    assert "✗ .pice/config.toml:5: checks.timout_secs: unknown key. Did you mean `timeout_secs`?" in (
        box.plain("validate").out
    )


@pytest.mark.parametrize(
    ("name", "text", "line", "said"),
    [
        ("config.toml", '[evaluation.primary]\nprovidr = "alpha"\n', 2, "Did you mean `provider`?"),
        ("config.toml", '[evaluation.primary]\n\nprovider = "claude"\n', 3, "Did you mean `claude-code`?"),
        ("config.toml", '[providers.local]\nuse = "openai"\nbase_ulr = "x"\n', 3, "Did you mean `base_url`?"),
        ("config.toml", "[providers.codex]\nmodel = 5\n", 2, "Expected `str"),
        ("config.toml", '[provider]\nname =\xa0"codex"\n', 2, "no-break space"),
        ("config.toml", "[provider]\nname = codex\n", 2, "not valid TOML"),
        ("workflow.yaml", "defaults:\n  tier: 2\n  min_confidense: 0.9\n", 3, "Did you mean `min_confidence`?"),
        ("workflow.yaml", "defaults:\n  tier: 2\n\tmax_passes: 1\n", 3, "not valid YAML"),
        ("layers.toml", '[layers]\norder = ["a"]\n[layers.a]\npaths = []\nalways = true\n', 5, "`always_run`?"),
    ],
)
def test_d11_a_faulty_file_stops_an_evaluation_at_its_line(changed, name, text, line, said):
    changed.program("claude", f"touch {changed.folder}/started")
    changed.write({f".pice/{name}": text})
    result = changed.pice("evaluate", PLAN)
    (error,) = result["errors"]
    assert (result.code, error["file"], error["line"]) == (1, f".pice/{name}", line)
    assert said in error["message"]
    assert not changed.calls()
    assert not (changed.folder / "started").exists()


def test_d12_files_as_people_save_them_give_the_clean_files_result(changed):
    clean = {name.relative_to(OLD).as_posix(): name.read_text() for name in OLD.rglob("*.*")}
    clean = {f".pice/{name}": text for name, text in clean.items()} | {PLAN: plan_text(criterion("test -f cart.py"))}
    clean[".pice/config.toml"] = changed.read(".pice/config.toml")

    def results():
        verdict = changed.pice("evaluate", PLAN)
        return changed.pice("validate", PLAN).json, verdict.code, verdict["criteria"][0]["command"]["run"]

    def untidy(text):
        text = text.replace("## Contract", "## contract").replace("```json", "```JSON").replace('"0.2"', "0.2")
        return "\ufeff" + text.replace("\n", "\r\n")

    changed.write(clean)
    expected = results()
    assert (expected[0]["ok"], *expected[1:]) == (True, 0, "test -f cart.py")
    changed.write({name: untidy(text) for name, text in clean.items()})
    assert results() == expected


def test_complete_0_9_files_load_and_their_idle_keys_are_named(box):
    shutil.copytree(OLD, box.root / ".pice")
    box.write({"../home/.pice/workflow.yaml": (OLD / "workflow.yaml").read_text()})
    policy = load_policy(PolicyFiles(Project(box.root, box.env)))
    assert policy.workflow.rules("infrastructure").budget_usd == 4.5
    assert list(policy.seams) == [("api", "worker"), ("api", "infrastructure")]
    result = box.pice("validate")
    assert (result.code, result["using_framework_defaults"]) == (0, False)
    idle = {warning["field"] for warning in result["warnings"] if "no effect" in warning["message"]}
    assert idle >= {"init.project_type", "phases.evaluate.sprt.prior_beta", "layers.infrastructure.type"}
    assert idle >= {"stacks.shop.root", "external_contracts.payments.spec", "defaults.model"}
    assert not idle & {"defaults.tier", "provider.name", "review.trigger", "phases.evaluate.vec.entropy_floor"}
    assert all(warning["line"] for warning in result["warnings"])


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        ({"project": "review: {trigger: always}"}, "review.enabled is not true"),
        ({"project": "review: {enabled: true}"}, "there is no review.trigger"),
        ({"project": "review: {enabled: true, trigger: layer == apo}"}, "Did you mean `api`?"),
        ({"project": "layer_overrides: {api: {trigger: change_scope == big}}"}, "is never `big`"),
        ({"project": "defaults: {min_confidence: 0.99, max_passes: 2}"}, "the best is 0.949"),
        ({"project": "layer_overrides: {api: {tier: 1, max_passes: 1}}"}, "the best is 0.88"),
        ({"user": "defaults: {max_parallelism: 64}"}, "at most 16"),
        ({"config": '[checks]\ncwd = "server"'}, "there is no folder server"),
        ({"config": '[evaluation.tiers]\ntier1_models = ["a", "b"]'}, "no effect for b"),
    ],
)
def test_a_setting_that_would_surprise_gets_one_warning(files, texts, said):
    result = files.validation(**texts)
    (warning,) = result.warnings
    assert said in warning.message
    assert warning.line
    assert not result.errors


def test_a_misnamed_file_is_pointed_out(files):
    files.box.write({".pice/workflow.yml": "defaults: {tier: 3}"})
    assert list(map(str, files.validation().warnings)) == [
        ".pice/workflow.yml: has no effect: pice reads .pice/workflow.yaml"
    ]


def test_a_section_whose_keys_are_commented_out_is_empty(files):
    assert files.policy("---\ndefaults:\n  # tier: 3\nlayer_overrides:\n").workflow == Workflow()


def test_it_shows_what_will_run_and_what_will_not_and_runs_nothing(files):
    box = files.box
    criteria = [
        criterion("touch ran"),
        criterion(name="Tested", validation="`npm test`"),
        criterion(name="Clean", validation="pkill app [/x]"),
    ]
    plan = plan_text(*criteria).replace("\n\n## Contract", "\n| R2: Fast | T1 | |\n\n## Contract")
    box.write(
        {
            PLAN: plan,
            "package.json": json.dumps({"scripts": {"pretest": "dropdb shop", "test": "jest"}}),
            ".pice/config.toml": '[checks]\nsetup = "touch set-up"\nrun = "ruff check ."\n',
            ".pice/contracts/api.toml": '[[criteria]]\nname = "Typed"\nthreshold = 8\nvalidation = "mypy ."\n',
        }
    )
    result = box.pice("validate", "totals")
    assert [step["run"] for step in result["commands"]] == [
        *("touch set-up", "touch ran", "npm test", "ruff check .", "mypy .")
    ]
    assert result["commands"][2]["behind"] == ["package.json pretest: dropdb shop", "package.json test: jest"]
    assert result["not_run"] == [{"file": PLAN, "criterion": "Clean", "validation": "pkill app [/x]"}]
    assert places(result["warnings"]) == [(PLAN, 12, "")]
    assert re.search(r"will not run.*\n +Clean +pkill app \[/x\]", box.plain("validate", PLAN).out)
    assert not [*box.root.glob("ran"), *box.root.glob("set-up")]


def test_notes_in_the_plan_folder_are_an_error_only_when_named(box):
    box.write({PLAN: "# Notes\n"})
    assert places(box.pice("validate")["warnings"]) == [(PLAN, None, "")]
    assert box.pice("validate", PLAN)["status"] == "plan-contract-required"
    assert box.pice("validate", "absent.md")["status"] == "plan-not-found"
