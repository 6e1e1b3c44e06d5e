"""The workflow of `pice init --ci github`. Its own scripts run here, with GitHub's API played by files."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import yaml

from pice_core.setup import ci
from tests.support.sandbox import PLAN, criterion, plan_text

FILE = ".github/workflows/pice.yml"
TOOLS = ("jq", "tee", "unzip", "openssl", "sha256sum", "cmp")
GH = """case "$*" in
*/comments) cat "$API/comments" ;;
*/collaborators/maintainer/*) echo '{"permission": "write"}' ;;
*/collaborators/*) echo '{"permission": "read"}' ;;
*/zip) cat "$API/grades.zip" ;;
*) test -f "$API/grades.zip" && echo '{"artifacts": [{"id": 1, "expired": false}]}' || echo '{"artifacts": []}' ;;
esac"""


class PullRequest:
    def __init__(self, box):
        self.box, self.api, self.runs = box, box.folder / "api", 0
        self.api.mkdir()
        self.comment()
        self.workflow = yaml.safe_load(box.read(FILE))

    def comment(self, **bodies):
        comments = [{"user": {"login": user}, "body": body} for user, body in bodies.items()]
        (self.api / "comments").write_text(json.dumps(comments))

    def job(self, name, key="dummy-key"):
        """Whether it is green, on a runner that has never seen this repository."""
        box, job = self.box, self.workflow["jobs"][name]
        self.runs += 1
        (temp := box.folder / f"runner-{self.runs}").mkdir()
        env = box.env | job["env"] | {"RUNNER_TEMP": str(temp), "PICE_STATE_DIR": str(temp / "state")}
        env |= {"API": str(self.api), "BASE": "main", "HEAD_SHA": box.git("rev-parse", "HEAD"), "NUMBER": "1"}
        is_green = True
        for step in job["steps"]:
            if "run" in step and "pipx" not in step["run"] and (is_green or step.get("if") == "always()"):
                secrets = dict.fromkeys(step.get("env", ()), key)
                argv = ["bash", "-eo", "pipefail", "-c", step["run"]]
                is_green &= subprocess.run(argv, cwd=box.root, env=env | secrets).returncode == 0
        if grades := list(temp.glob("grades/*")):
            with zipfile.ZipFile(self.api / "grades.zip", "w") as archive:
                for file in grades:
                    archive.write(file, file.name)
        self.verdict = json.loads((temp / "verdict.json").read_text())
        return is_green


@pytest.fixture
def pull(shop):
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        pytest.skip(f"{missing[0]} is not installed")
    shop.link(*TOOLS)
    shop.program("gh", GH)
    shop.program("pice", f'exec "{sys.executable}" -Pm pice_tui "$@"')
    shop.pice("init", "--ci", "github", "--check", f"echo ran >> {shop.folder}/ran")
    shop.commit({PLAN: None, "test_cart.py": "def test_a():\n    assert 1 + 1 == 2\n"})
    shop.git("switch", "-qc", "feature")
    return PullRequest(shop)


def test_code_runs_only_where_there_are_no_keys_and_only_sealed_grades_are_reused(pull):
    box = pull.box
    assert "secrets." not in json.dumps([pull.workflow["jobs"]["checks"], pull.workflow["env"]])
    box.commit(
        {"cart.py": "A = 1\n", PLAN: plan_text(criterion("test -f cart.py")), ".claude/plans/notes.md": "# Notes"}
    )
    assert pull.job("graders")
    assert (pull.verdict["plan_path"], len(box.calls()), (box.folder / "ran").exists()) == (PLAN, 2, False)
    assert pull.job("checks")
    assert ((box.folder / "ran").exists(), pull.job("graders"), len(box.calls())) == (True, True, 2)

    box.script(grade=[{"score": 2}])
    assert not pull.job("graders", key="not the key that sealed them")


def test_only_a_maintainers_comment_clears_a_gate(pull):
    pull.box.commit({"test_cart.py": None})
    assert not pull.job("checks")
    approval = f"Fine.\r\n/pice approve {pull.verdict['pending_gates'][0]['hash']}\r\n"
    pull.comment(stranger=approval)
    assert not pull.job("checks")
    pull.comment(stranger="Please", maintainer=approval)
    assert pull.job("checks")


def test_with_no_keys_a_lock_file_is_green_and_code_needs_a_maintainer(pull):
    box = pull.box
    box.script(grade=[{"error": {"code": -32000, "message": "no key"}}])
    box.commit({"uv.lock": "version = 2\n"})
    assert pull.job("graders", key="")
    pull.comment(maintainer=f"/pice approve {box.commit({'cart.py': 'A = 1'})}")
    assert pull.job("graders", key="")
    box.commit({"cart.py": "A = 2"})
    assert not pull.job("graders", key="")


def test_a_project_in_a_folder_gets_a_workflow_of_its_own_that_actionlint_accepts(box):
    box.write({"apps/shop/.pice/config.toml": ""})
    name = "../../.github/workflows/pice-apps-shop.yml"
    assert name in box.pice("init", "--ci", "github", cwd=box.root / "apps/shop")["created"]
    path = box.root / "apps/shop" / name
    assert yaml.safe_load(path.read_text())["defaults"]["run"]["working-directory"] == "apps/shop/"
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    subprocess.run(["actionlint", path], env=os.environ, check=True)


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (
            {"url": "https://me:token@example.com/a/pice", "vcs_info": {"commit_id": "abc"}},
            "git+https://example.com/a/pice@abc",
        ),
        ({"url": "file:///home/me/pice", "dir_info": {}}, ""),
    ],
)
def test_the_source_is_pinned_and_holds_no_login_or_local_path(tmp_path, monkeypatch, origin, source):
    (about := tmp_path / "pice-1.dist-info").mkdir()
    (about / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert ci.own_source() == source
