"""`pice seams`, the caches behind it, and checks of the user's own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from pice_core import seams
from pice_core.config.policy import PolicyFiles, load_policy
from pice_core.config.seam_catalog import CATEGORIES
from pice_core.git.repo import Repo
from pice_core.project import Project
from pice_core.seams import index
from pice_core.seams.files import File
from pice_core.seams.patterns import Rules
from pice_core.seams.run import check_seams
from tests.manual.test_manual import ROOT, blocks
from tests.seams.support import REGISTRY, report

SUFFIXES = {"python": "py", "javascript": "ts", "ruby": "rb", "kotlin": "kt", "rust": "rs", "hcl": "tf"}
APP = {".env.example": "A_URL=1\n", "app.py": "import os\n\nos.environ['A_URL']\n"}
BREAK = {"pay.py": "import os\n\nkey = os.environ['PAY_KEY']\n"}


async def check(box, old="HEAD~1", new="HEAD", start=""):
    project = Project(box.root / start, box.env)
    trees = (box.git("rev-parse", f"{revision}^{{tree}}") for revision in (old, new))
    return await check_seams(await Repo.open(project), load_policy(PolicyFiles(project)), *trees)


@pytest.fixture
def extracted(monkeypatch):
    paths, extract = [], index.extract
    monkeypatch.setattr(index, "extract", lambda path, *rest: paths.append(path) or extract(path, *rest))
    return paths


def test_it_needs_no_set_up_and_a_finding_can_be_dismissed(box):
    box.commit(APP)
    assert (box.pice("seams").code, box.plain("seams").out[:19]) == (0, "Nothing has changed")
    box.write(BREAK)
    result = box.pice("seams")
    [finding] = result["findings"]
    assert (result.code, result["status"], finding["path"], finding["line"]) == (2, "failed", "pay.py", 3)
    assert "pay.py:3, .env.example:1" in box.plain("seams").out
    assert box.git("status", "--short") == "?? pay.py"

    assert box.pice("findings", "dismiss", finding["id"], "--reason", "Set in the cloud").code == 0
    result = box.pice("seams")
    assert (result.code, result["findings"][0]["dismissed"]) == (0, "Set in the cloud")


def test_commits_under_review_cannot_turn_a_check_off(box):
    box.commit(APP)
    box.configure(seams={"disabled": ["config_mismatch"]})
    box.commit(BREAK)
    result = box.pice("seams", "--base", "HEAD~1")
    assert (result.code, result["policy_held_back"]) == (2, [".pice/config.toml"])


async def test_a_disabled_check_does_not_run(box):
    box.configure(seams={"disabled": ["config_mismatch"]})
    box.commit(APP)
    box.commit(BREAK)
    found = await check(box)
    assert not found.findings and "config_mismatch" not in [result.name for result in found.checks]


async def test_only_what_changed_is_read_again(box, extracted):
    box.commit(APP)
    box.commit(BREAK)
    first = await check(box)
    extracted.clear()
    assert await check(box) == first
    box.commit({"app.py": "\n"})
    assert not (await check(box)).findings
    assert await check(box, "HEAD~2") == first
    assert extracted == ["app.py"]


async def test_child_processes_find_the_same(box, extracted, monkeypatch):
    monkeypatch.setattr(index, "_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(index.os, "cpu_count", lambda: 2)
    box.commit(APP)
    box.commit(BREAK)
    [finding] = (await check(box)).findings
    assert ([str(place) for place in finding.places], extracted) == (["pay.py:3", ".env.example:1"], ["pay.py"])


async def test_a_damaged_cache_is_rebuilt(box):
    box.commit(APP)
    box.commit(BREAK)
    first = await check(box)
    [cache] = box.home.rglob("seams-*.db")
    cache.write_bytes(b"not a database" * 100)
    assert await check(box) == first


def test_a_repeated_run_imports_no_parser(box):
    box.commit(APP)
    box.write(BREAK)
    command = [sys.executable, "-P", "-X", "importtime", "-m", "pice_tui", "seams", "--json"]
    first, second = (subprocess.run(command, cwd=box.root, env=box.env, capture_output=True).stderr for _ in range(2))
    assert b"ast_grep_py" in first
    assert not [name for name in (b"ast_grep_py", b"sqlglot", b"seams.topology") if name in second]


async def test_paths_are_from_the_projects_root_and_renames_are_followed(box):
    broken = "services:\n  web:\n    image: web\n    environment: {DB_URL: 'postgres://nowhere:5432'}\n"
    box.commit({"shop/.pice/config.toml": "", "shop/.env": "A=1\n", "shop/docker-compose.yml": broken})
    box.commit({"shop/docker-compose.yml": None, "shop/compose.yaml": broken, "shop/pay.py": BREAK["pay.py"], **BREAK})
    assert [finding.path for finding in (await check(box, start="shop")).findings] == ["pay.py"]


async def test_no_value_of_a_variable_is_stored(box):
    env = "PLAIN=hunter2hunter2\nDB=postgres://app:hunter2@db/hunter2?x=hunter2\nDSN=host=db password=hunter2\n"
    compose = "services:\n  a:\n    image: a\n    command: run --password hunter2\n    environment: ['B=${B:-hunter2}']"
    box.commit()
    box.commit({".env": env, "compose.yaml": compose})
    await check(box)
    [cache] = box.home.rglob("seams-*.db")
    assert b"PLAIN" in cache.read_bytes() and b"hunter2" not in cache.read_bytes()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("compose.yaml", "services:\n  a: {image: [}"),
        ("compose.yaml", "services: " + "[" * 50_000),
        ("package.json", "{,}"),
        ("pyproject.toml", "[project"),
        ("Dockerfile", "FROM a\nRUN <<EOF\nnever closed"),
        ("app.py", "def (:\n  os.environ['HOME']"),
        (".env", "A\0=\0"),
    ],
    ids=range(7),
)
def test_a_file_that_does_not_parse_is_reported(path, text):
    [finding] = report({}, {path: text}).findings
    assert (finding.rule, finding.severity, finding.path) == ("unparsed_file", "warn", path)
    assert not report({path: text}, {path: f"{text}\n"}).findings


@pytest.mark.parametrize("rules", sorted(Path(seams.__file__).parent.glob("*/rules/*.yaml")))
def test_every_rule_is_one_that_ast_grep_accepts(rules):
    file = File(f"a.{SUFFIXES.get(rules.stem, rules.stem)}", b"")
    for rule in Rules(rules.parent).of(file.language) if rules.parent.parent.name != "routes" else ():
        assert bool(rule.call) != bool(rule.rule)
        assert re.compile(rule.call) and re.compile(rule.hint)
        if rule.rule:
            file.tree.find_all({"rule": rule.rule, "constraints": rule.constraints, "utils": rule.utils})


def test_the_catalog_lists_the_checks():
    assert {check.id for check in REGISTRY.checks} == set(CATEGORIES)


FLAGS = """
import json, os, sys
for file in json.load(sys.stdin)["files"]:
    if "FLAG" in (file["before"] or "") and "FLAG" not in (file["after"] or ""):
        said = {"path": file["path"], "line": 1, "message": f"A flag is gone. Key: {os.getenv('OPENAI_API_KEY')}"}
        print(json.dumps({"findings": [said]}))
"""


async def test_a_command_is_given_the_change_and_no_key(box):
    box.env["OPENAI_API_KEY"] = "dummy"
    box.configure(seams={"commands": {"flags": ["python", "flags.py"]}})
    box.commit({"flags.py": FLAGS, "a.txt": "FLAG"})
    box.commit({"a.txt": None})
    found = await check(box)
    assert [(f.rule, f.severity, f.path, f.message) for f in found.findings] == [
        ("flags", "fail", "a.txt", "A flag is gone. Key: None")
    ]
    assert (found.checks[-1].name, found.checks[-1].status) == ("flags", "failed")


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["absent"], "cannot start"),
        (["sh", "-c", "echo oops >&2; exit 3"], "exited with 3: oops"),
        (["sh", "-c", "echo '{}'"], "missing required field `findings`"),
        (["sleep", "60"], "more than 1 s"),
    ],
)
async def test_a_command_that_breaks_is_no_pass(box, argv, cause):
    box.configure(seams={"commands": {"mine": argv}}, checks={"timeout_secs": 1})
    box.commit()
    box.commit(APP)
    found = await check(box)
    assert found.status == "inconclusive" and cause in found.findings[0].message


async def test_an_installed_package_adds_a_check(box, monkeypatch):
    site = box.folder / "site"
    (site / "topics-1.dist-info").mkdir(parents=True)
    (site / "topics-1.dist-info/METADATA").write_text("Name: topics\nVersion: 1\n")
    (site / "topics-1.dist-info/entry_points.txt").write_text("[pice.seams]\ntopics = topic_seams\nlost = no_module\n")
    (site / "topic_seams.py").write_text(blocks(ROOT / "docs/seams/own-checks.md", "python")[0])
    monkeypatch.syspath_prepend(site)
    box.commit({"old.py": 'subscribe("old")'})
    box.commit({"new.py": 'subscribe("orders")'})
    found = {finding.rule: finding for finding in (await check(box)).findings}
    assert (found["topics"].message, found["lost"].severity) == ("Nothing publishes `orders`. Publish it.", "review")
