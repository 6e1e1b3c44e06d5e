"""`pice init`, the checks that it proposes, and its presets."""

import json
import os
import pty
import re
import subprocess
import sys

import pytest

from pice_core.config.policy import PolicyFiles, load_policy
from pice_core.project import Project
from pice_core.setup.checks import propose_checks
from pice_core.setup.files import write_files
from pice_core.setup.validation import validate
from pice_tui.cli.parser import PRESETS
from tests.support.sandbox import PLAN

CONFIG, WORKFLOW = ".pice/config.toml", ".pice/workflow.yaml"


def package(scripts, **more):
    return json.dumps({"scripts": scripts, **more})


APP = {
    "backend/pyproject.toml": '[project]\nname = "shop"\ndependencies = ["fastapi", "pytest"]\n',
    "backend/app/api/routes/items.py": "from fastapi import APIRouter\n\nrouter = APIRouter()\n",
    "frontend/package.json": package({"test": "touch ran", "lint": "eslint --fix ."}, dependencies={"react": "19"}),
    "frontend/src/App.tsx": "export const App = () => <p>Shop</p>;\n",
    "Dockerfile": "FROM python:3.12\n",
}


def policy(box):
    return load_policy(PolicyFiles(Project(box.root, box.env)))


def test_it_writes_valid_files_and_enables_no_check_unasked(box):
    box.commit(APP)
    result = box.pice("init", cwd=box.root / "frontend")
    assert {CONFIG, WORKFLOW, ".pice/.gitignore", ".pice/layers.toml"} <= set(result["created"])
    assert (result["totalCreated"], result["totalSkipped"], result["checks"]) == (len(result["created"]), 0, [])
    assert [(check["run"], check["behind"], check["caution"]) for check in result["proposed_checks"]] == [
        ("cd backend && pytest", [], ""),
        ("cd frontend && npm test", ["package.json test: touch ran"], ""),
        ("cd frontend && npm run lint", ["package.json lint: eslint --fix ."], "it rewrites files"),
    ]
    report = box.pice("validate")
    assert (report["errors"], report["warnings"], report["commands"]) == ([], [], [])
    assert box.pice("layers", "check", "--strict").code == 0
    again = box.pice("init")
    assert (again["created"], again["skipped"]) == ([], result["created"])

    box.write({CONFIG: box.read(CONFIG).replace('    # "', '    "')})
    assert policy(box).settings.checks.run == [check["run"] for check in result["proposed_checks"]]


def test_at_a_terminal_it_enables_what_is_confirmed(box):
    box.commit(APP)
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([sys.executable, "-Pm", "pice_tui", "init"], cwd=box.root, env=box.env, **streams)
    os.write(ours, b"\ny\nno\n")
    assert process.wait(60) == 0
    assert "package.json test: touch ran" in os.read(ours, 2**16).decode()
    for end in (ours, theirs):
        os.close(end)
    assert policy(box).settings.checks.run == ["cd frontend && npm test"]


def test_named_checks_and_the_developer_go_into_a_new_config_and_an_existing_one(box):
    odd = 'grep -q "a\\b {é}" x'
    box.pice("init", "--check", odd, "--developer", "claude-code")
    box.write({CONFIG: f"# Ours.\n{box.read(CONFIG)}"})
    before = box.read(CONFIG)
    result = box.pice("init", "--check", "make test", "--check", odd, "--developer", "codex")
    settings = policy(box).settings
    assert (settings.provider.name, settings.checks.run) == ("codex", [odd, "make test"])
    assert box.read(CONFIG).startswith("# Ours.\n")
    assert (result["updated"], list(map(box.read, result["backups"]))) == ([CONFIG], [before])


@pytest.mark.parametrize(
    "text", ["", '\ufeff[checks]\r\nrun = "a"\r\n', "checks = {run = []}\nprovider.model = 'm'", "[checks.env]\nA = 1"]
)
def test_any_form_of_config_can_be_added_to(box, text):
    box.write({CONFIG: text})
    assert box.pice("init", "--check", "b", "--developer", "codex").code == 0
    assert (policy(box).settings.checks.run[-1], policy(box).settings.provider.name) == ("b", "codex")


def test_d14_force_keeps_a_backup_of_whatever_differs(box):
    box.commit(APP)
    box.pice("init")
    mine = {CONFIG: b"broken \xff", WORKFLOW: b"# mine\r\n", ".pice/contracts/frontend.toml": b"Be kind."}
    mine[".claude/commands/evaluate.md"] = b"My way."
    box.write(mine | {"AGENTS.md": "Our rules."})
    assert box.pice("init")["errors"][0]["file"] == CONFIG
    backups = box.pice("init", "--force")["backups"]
    assert sorted((box.root / name).read_bytes() for name in backups) == sorted(mine.values())
    assert box.pice("validate")["ok"]
    assert box.read("AGENTS.md") == "Our rules."
    assert not re.search("backups|metrics", box.git("status", "--porcelain", "-uall"))


def test_what_was_recorded_before_init_stays_in_the_metrics(changed):
    changed.pice("evaluate", PLAN)
    assert ".pice/metrics.db" in changed.pice("init")["created"]
    assert changed.pice("metrics")["total_evaluations"] == 1


def test_a_link_is_replaced_and_its_target_left_alone(box):
    box.write({"shared.toml": "# shared", ".pice/x": ""})
    (box.root / CONFIG).symlink_to("../shared.toml")
    written = write_files(Project(box.root, box.env), {CONFIG: "new"}, force=True)
    assert list(map(box.read, [CONFIG, "shared.toml", *written.backups])) == ["new", "# shared", "# shared"]


def test_upgrade_adds_only_layers_and_contracts(box):
    box.commit(APP)
    assert (box.pice("init", "--upgrade").code, (box.root / ".pice").exists()) == (1, False)
    box.write({CONFIG: ""})
    result = box.pice("init", "--upgrade")
    assert (result["upgraded"], result["created"][0]) == (True, "layers.toml")
    assert all(name.startswith("contracts/") for name in result["created"][1:])
    assert not (box.root / WORKFLOW).exists()


def test_it_works_before_git_init_and_never_in_the_home_folder(box):
    (box.folder / "new").mkdir()
    assert CONFIG in box.pice("init", cwd=box.folder / "new")["created"]
    assert box.pice("init", cwd=box.home)["status"] == "not-a-project"


@pytest.mark.parametrize("layered", [True, False], ids=["layers", "library"])
@pytest.mark.parametrize("preset", [None, *PRESETS])
def test_c1_each_preset_passes_good_scores_and_fails_bad_ones(shop, preset, layered):
    shop.commit(APP if layered else {})
    shop.pice("init", *(["--preset", preset] if preset else []))
    report = validate(Project(shop.root, shop.env), None)
    assert (report.errors, report.warnings, bool(policy(shop).layers)) == ([], [], layered)
    shop.commit()
    edited = ["frontend/src/App.tsx", "Dockerfile"] if layered else ["cart.py"]
    shop.write({name: shop.read(name) + "\n" for name in edited})

    good = shop.pice("evaluate", PLAN)
    if preset == "strict":
        assert (good.code, {gate["kind"] for gate in good["pending_gates"]}) == (3, {"trigger"})
        for gate in good["pending_gates"]:
            shop.decide(gate)
        good = shop.pice("evaluate", PLAN)
    assert (good.code, good["overall_status"]) == (0, "passed")
    shop.script(grade=[{"score": 3}])
    assert shop.pice("evaluate", PLAN, "--fresh").code == 2


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"pyproject.toml": '[tool.ruff]\n[tool.mypy]\nfiles = ["src"]\n', "uv.lock": "", "tests/test_a.py": ""},
            ["uv run pytest", "uv run ruff check .", "uv run mypy"],
        ),
        ({"site/manage.py": "", ".venv/bin/python": ""}, ["cd site && ../.venv/bin/python manage.py test"]),
        ({"package.json": package({"test": 'echo "Error: no test specified" && exit 1'})}, []),
        ({"package.json": package({"test": "jest --watch", "test:unit": "jest"})}, ["npm run test:unit"]),
        (
            {"package.json": package({"lint": "pnpm --filter web lint"}), "web/package.json": package({"lint": "xo"})},
            ["cd web && npm run lint"],
        ),
        ({"package.json": package({"test": "bun test"}), "bun.lock": ""}, ["bun run test"]),
        (
            {
                "package.json": package({"test": "turbo test"}),
                "pnpm-lock.yaml": "",
                "apps/my web/package.json": package({"test": "vitest"}, devDependencies={"typescript": "5"}),
                "apps/my web/tsconfig.json": "{}",
                "examples/a/package.json": package({"lint": "eslint"}),
            },
            ["pnpm test", "cd 'apps/my web' && pnpm exec tsc --noEmit"],
        ),
        ({"go.mod": "", "Makefile": "test: gen\n\tgo test -race ./...\n"}, ["make test", "go vet ./..."]),
        (
            {"Cargo.toml": "[workspace]", "crates/a/Cargo.toml": ""},
            ["cargo test --workspace", "cargo clippy --all-targets -- -D warnings"],
        ),
        ({"Gemfile": "gem 'rspec-rails'", ".rubocop.yml": ""}, ["bundle exec rspec", "bundle exec rubocop"]),
        ({"composer.json": "{", "phpunit.xml.dist": ""}, ["vendor/bin/phpunit"]),
        ({"pom.xml": "", "mvnw": "", "core/pom.xml": ""}, ["./mvnw -B test"]),
        ({"Shop.sln": "", "Shop.Tests/Shop.Tests.csproj": ""}, ["dotnet test"]),
    ],
)
def test_proposals(box, files, expected):
    box.write(files)
    assert [proposal.run for proposal in propose_checks(Project(box.root, box.env), files)] == expected
