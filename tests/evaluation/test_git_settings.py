"""However git is set up, the same change is judged."""

import os
import shutil

import pytest

from tests.evaluation.test_change import graded_diff, others_commit, paths, reasons
from tests.support.agents import require
from tests.support.sandbox import PLAN, Sandbox, plan_text

UNUSUAL = """
    color.ui=always column.ui=always commit.cleanup=strip commit.verbose=true core.abbrev=4 core.autocrlf=input
    core.commentChar=R core.compression=0 core.fsmonitor=false core.pager=false core.splitIndex=true
    core.untrackedCache=true diff.algorithm=patience diff.context=0 diff.external=false diff.ignoreSubmodules=all
    diff.mnemonicPrefix=true diff.noprefix=true diff.orderFile=~/order diff.relative=true diff.renameLimit=1
    diff.renames=copies diff.suppressBlankEmpty=true format.pretty=fuller
    i18n.logOutputEncoding=UTF-16 index.version=4 log.date=relative log.decorate=full log.follow=true
    log.showRoot=false log.showSignature=true merge.conflictStyle=diff3 status.branch=true status.relativePaths=true
    status.renames=copies status.short=true status.showStash=true status.showUntrackedFiles=no submodule.recurse=true
"""
LONG = "".join(f"{name} {n}\n\n" for name in ("first", "second") for n in range(20))


def whole_cycle(box):
    """What graders see after a colleague's commit has come in, and what is then committed."""
    moves = "mv a.py moved_a.py; mv b.py moved_b.py; echo 1 >> moved_a.py; echo 2 >> moved_b.py"
    box.script(implement=[{"sh": f"{moves}; sed -i 's/first 9/NINE/' c.py; echo NEW > café.py"}])
    box.commit({"a.py": LONG.upper(), "b.py": LONG.title(), "c.py": LONG, PLAN: plan_text()})
    box.git("switch", "-qc", "theirs")
    others_commit(box, 1)
    box.git("switch", "-q", "main")
    box.git("switch", "-qc", "feature")
    assert box.pice("execute", PLAN).code == 0
    box.git("add", "café.py")
    box.git("commit", "-qm", "Café")
    box.git("branch", "-f", "main", "theirs")
    box.git("merge", "-q", "--no-edit", "main")
    verdict = box.pice("evaluate", PLAN)
    committed = box.pice("commit", "--message", "Round the totals")
    assert (verdict.code, committed.code) == (0, 0), committed.out
    message = box.git("log", "-1", "--encoding=UTF-8", "--format=%s")
    return graded_diff(box), paths(verdict), message, box.pice("status")["git"], box.pice("status", "totals")["stale"]


@pytest.fixture(scope="module")
def as_usual(tmp_path_factory):
    outcome = whole_cycle(Sandbox(tmp_path_factory.mktemp("usual")))
    assert outcome[1] == ["c.py", "café.py", "moved_a.py", "moved_b.py"]
    return outcome


def test_unusual_settings_change_nothing(box, as_usual):
    (box.home / "order").write_text("moved_b.py\n")
    for setting in UNUSUAL.split():
        box.git("config", "--global", *setting.split("="))
    assert whole_cycle(box) == as_usual


def test_sha256_objects_change_nothing(box, as_usual):
    shutil.rmtree(box.root / ".git")
    box.git("init", "-q", "--object-format=sha256")
    assert whole_cycle(box) == as_usual


def test_no_hook_runs_and_a_hooks_variables_mislead_nothing(changed):
    changed.program("hook", f"touch {changed.folder}/hooked")
    (changed.root / ".git/hooks/post-index-change").symlink_to(changed.bin / "hook")
    result = changed.pice("evaluate", PLAN, env={"GIT_INDEX_FILE": "/nowhere", "GIT_DIR": "/nowhere"})
    assert (result.code, paths(result), (changed.folder / "hooked").exists()) == (0, ["cart.py"], False)


def test_with_autocrlf_a_line_ending_is_no_edit(shop):
    shop.commit({"a.py": "one\ntwo\n", "b.py": "one\n"})
    shop.git("config", "core.autocrlf", "true")
    shop.git("config", "core.safecrlf", "true")
    shop.write({"a.py": "one\r\nTWO\r\n", "b.py": "one\r\n"})
    assert paths(shop.pice("evaluate", PLAN)) == ["a.py"]
    assert " one\n-two\n+TWO\n" in graded_diff(shop)


def test_a_replacement_object_hides_no_edit(changed):
    changed.write({"other.py": "x\n"})
    old, new = changed.git("rev-parse", "HEAD:cart.py"), changed.git("hash-object", "-w", "cart.py")
    changed.git("replace", new, old)
    changed.pice("evaluate", PLAN)
    assert "+    return round" in graded_diff(changed)


@pytest.mark.parametrize("setting", ["core.trustctime=false", "core.checkStat=minimal", "core.ignoreStat=true"])
def test_an_edit_that_keeps_size_and_time_is_graded(shop, setting):
    shop.git("config", *setting.split("="))
    shop.write({"rate.py": "RATE = 1\n"})
    os.utime(shop.root / "rate.py", (1e9, 1e9))
    shop.commit()
    shop.write({"copy": "RATE = 2\n"})
    os.utime((shop.root / "copy").replace(shop.root / "rate.py"), (1e9, 1e9))
    assert paths(shop.pice("evaluate", PLAN)) == ["rate.py"]


@pytest.mark.parametrize("index", ["--no-sparse-index", "--sparse-index"])
def test_a_linked_worktree_with_a_sparse_checkout_is_graded(shop, index):
    shop.commit({"web/page.js": "page\n", "api/app.py": "app\n"})
    linked = shop.folder / "linked"
    shop.git("worktree", "add", "-q", str(linked))
    shop.git("sparse-checkout", "set", index, "api", ".pice", ".claude", cwd=linked)
    (linked / "api/app.py").write_text("edited\n")
    (linked / "outside.py").write_text("new\n")
    assert paths(shop.pice("evaluate", PLAN, cwd=linked)) == ["api/app.py", "outside.py"]


def test_a_partial_clone_fetches_what_the_base_needs(shop):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.commit()
    shop.commit({"cart.py": "NEW\n"})
    clone = shop.folder / "clone"
    shop.git("clone", "-q", "--filter=blob:none", f"file://{shop.root}", str(clone))
    assert shop.pice("evaluate", PLAN, "--base", "HEAD~1", cwd=clone).code == 0
    assert "-    return sum(prices)\n+NEW" in graded_diff(shop)


def test_git_lfs_files_are_listed_and_its_store_is_left_alone(changed):
    changed.link(require("git-lfs"))
    changed.git("lfs", "install", "--local")
    changed.write({".gitattributes": "*.csv filter=lfs diff=lfs merge=lfs -text\n", "data.csv": "a,b\n"})
    result = changed.pice("evaluate", PLAN)
    assert (result.code, reasons(result)["data.csv"]) == (0, "stored in Git LFS")
    assert not [path for path in (changed.root / ".git/lfs").rglob("*") if path.is_file()]
