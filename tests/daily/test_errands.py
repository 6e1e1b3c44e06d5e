"""prime, review, commit, handoff and self-heal. The scripted provider takes each for a planner: it only reads."""

import pytest

from tests.support.sandbox import PLAN, criterion, plan_text

WORK = {"cart.py": "total = sum\n", "tax.py": "RATE = 21\n"}


def said(box):
    return box.calls("plan")[-1]["message"]


def test_prime_is_given_the_lie_of_the_land(changed):
    changed.write({"HANDOFF.md": "Was rounding.", "CLAUDE.md": "Use tabs.", "a/b/c/d/deep.py": ""})
    changed.script(plan=[{"say": "A shop."}])
    assert changed.pice("prime").json == {"status": "complete", "summary": "A shop."}
    for text in ("Was rounding.", "Use tabs.", "a/b/c", " M cart.py", "Work"):
        assert text in said(changed)
    assert changed.pice("status")["summaries"] == []


def test_review_gives_findings_at_their_lines_and_runs_the_checks(changed):
    changed.configure(checks={"run": "echo regressed; false"})
    changed.write({".env": "DB_PASSWORD=hunter2hunter2\n"})
    changed.script(plan=[{"say": "- cart.py:2: critical: floats lose cents\nghost.py:9: consider: rename\nRisky."}])
    result = changed.pice("review")
    found = [(f["source"], f["path"], f["line"], f.get("verified", True)) for f in result["findings"]]
    assert found == [("command", None, None, True), ("grader", "cart.py", 2, True), ("grader", "ghost.py", 9, False)]
    assert (result.code, result["summary"], result["checks"][0]["output"]) == (0, "Risky.", "regressed\n")
    assert "+    return round" in said(changed)
    assert "hunter2" not in said(changed)


@pytest.fixture
def passed(shop):
    shop.write({"notes.txt": "mine\n"})
    shop.script(implement=[{"write": WORK}], plan=[{"say": "```\nRound totals $(touch x) `y`\n\n# Why\n```"}])
    assert shop.pice("run", PLAN, "--yes").code == 0
    return shop


def test_commit_takes_the_features_files_and_names_the_tree_that_passed(passed):
    tree = passed.pice("status", "totals")["tree"]
    dry = passed.pice("commit", "--dry-run")
    assert (dry["status"], passed.git("diff", "--cached"), passed.git("rev-list", "--count", "HEAD")) == (
        "dry_run",
        "",
        "1",
    )
    assert passed.pice("commit")["status"] == "complete"
    assert passed.git("log", "-1", "--format=%B") == (
        f"Round totals $(touch x) `y`\n\n# Why\n\nPice-Plan: {PLAN}\nPice-Tree: {tree}"
    )
    assert passed.git("status", "--porcelain") == "?? notes.txt"
    assert "+RATE = 21" in said(passed)
    passed.write({"cart.py": "later\n"})
    assert passed.pice("commit", "-m", "Later")["trailers"] == []
    assert passed.pice("commit", "-m", "Again")["status"] == "nothing-to-commit"


@pytest.mark.parametrize("how", ["failed", "pending-review", "partial", "stale", "as staged"])
def test_commit_refuses_what_has_not_passed_unless_forced(passed, how):
    if how == "failed":
        passed.script(grade=[{"score": 1}])
        passed.pice("evaluate", "--fresh")
    elif how == "pending-review":
        passed.write({".pice/workflow.yaml": "review: {enabled: true, trigger: always}"})
        passed.pice("evaluate")
    elif how == "partial":
        passed.configure(checks={"run": "true"})
        passed.write({"tax.py": "RATE = 0\n"})
        passed.pice("evaluate", "--checks-only")
    elif how == "stale":
        passed.write({"tax.py": "RATE = 0\n"})
    else:
        passed.git("add", "cart.py")
    refused = passed.pice("commit", "-m", "Ship")
    assert (refused.code, refused["status"], passed.git("rev-list", "--count", "HEAD")) == (1, "not-passed", "1")
    assert how in refused["error"]
    assert passed.pice("commit", "-m", "Ship", "--force").code == 0
    message = passed.git("log", "-1", "--format=%B")
    assert ("Pice-Forced" in message, "Pice-Tree" in message) == (True, False)
    assert passed.pice("audit", "actions")["actions"][-1]["action"] == "forced commit"


def test_commit_runs_the_users_hooks_and_unstages_when_one_refuses(passed):
    passed.program("refuse", "echo not today; exit 1")
    (passed.root / ".git/hooks/pre-commit").symlink_to(passed.bin / "refuse")
    before = passed.git("status", "--porcelain")
    assert "not today" in passed.pice("commit", "-m", "Ship")["error"]
    assert passed.git("status", "--porcelain") == before


def test_d14_handoff_keeps_the_last_one(shop):
    shop.write({"HANDOFF.md": "My own notes.\n"})
    shop.script(plan=[{"say": "# Handoff\n\nAll well."}, {"say": " "}])
    result = shop.pice("handoff")
    assert (result["path"], shop.read(result["backup"])) == ("HANDOFF.md", "My own notes.\n")
    assert shop.pice("handoff")["status"] == "empty-reply"
    assert shop.read("HANDOFF.md") == "# Handoff\n\nAll well.\n"


def test_self_heal_proposes_rules_from_a_merged_features_failures(shop):
    shop.commit(
        {"AGENTS.md": "# Rules\n\nBe exact.\n", PLAN: plan_text(criterion("grep RATE tax.py || ! echo no rate"))}
    )
    shop.git("checkout", "-qb", "feature")
    attempts = [{"write": {"cart.py": "x\n"}}, {"write": WORK}]
    shop.script(implement=attempts, plan=[{"say": "Here:\n- Tax rates live in tax.py.\n- Be exact."}])
    shop.pice("run", PLAN, "--yes")
    shop.commit()
    assert shop.pice("self-heal", "totals")["status"] == "not-merged"
    shop.git("checkout", "-q", "main")
    assert shop.pice("self-heal", "totals")["status"] == "not-merged"
    shop.git("merge", "-q", "feature")
    assert "+- Tax rates live in tax.py." in shop.pice("self-heal", "totals")["diff"]
    assert "no rate" in said(shop)
    assert shop.read("AGENTS.md") == "# Rules\n\nBe exact.\n\n## Lessons\n\n- Tax rates live in tax.py.\n"
    assert shop.git("status", "--porcelain") == "M AGENTS.md"


def test_commit_leaves_out_edits_that_nobody_judged(shop):
    shop.commit({"other.py": "1\n"})
    shop.write({"other.py": "WIP\n"})
    shop.script(implement=[{"write": WORK}])
    shop.pice("run", PLAN, "--yes")
    assert shop.pice("commit", "-m", "Ship").code == 0
    assert shop.git("status", "--porcelain") == "M other.py"


def test_a_commit_that_a_hook_rewrites_is_undone(passed):
    passed.program("rewrite", "echo 1/0 >> cart.py; git add cart.py")
    (passed.root / ".git/hooks/pre-commit").symlink_to(passed.bin / "rewrite")
    assert "hook rewrote cart.py" in passed.pice("commit", "-m", "Ship")["error"]
    assert (passed.git("rev-list", "--count", "HEAD"), passed.read("cart.py")) == ("1", "total = sum\n1/0\n")


def test_commit_refuses_a_failed_feature_that_is_partly_committed(shop):
    shop.write({PLAN: plan_text(criterion("false"))})
    shop.script(implement=[{"write": WORK}])
    shop.pice("run", PLAN, "--yes")
    shop.git("commit", "-qm", "Half", "cart.py")
    assert shop.pice("commit", "-m", "Ship")["status"] == "not-passed"


@pytest.mark.parametrize(("abandoned_edit", "status"), [({}, "complete"), ({"new.py": "unjudged\n"}, "not-passed")])
def test_an_abandoned_feature_holds_back_only_its_own_edits(shop, abandoned_edit, status):
    shop.write({".claude/plans/abandoned.md": plan_text()})
    shop.script(implement=[{"write": abandoned_edit}, {"sh": "echo judged >> new.py"}])
    shop.pice("execute", "abandoned")
    assert shop.pice("run", PLAN, "--yes").code == 0
    shop.git("add", "new.py")
    assert shop.pice("commit", "-m", "Round")["status"] == status


def test_a_small_fixs_verdict_does_not_carry_a_feature_that_was_never_judged(shop):
    shop.script(implement=[{"write": {"cart.py": "unjudged\n"}}])
    shop.pice("execute", PLAN)
    assert shop.pice("evaluate", "--intent", "A typo is mended").code == 0
    shop.git("add", "-u")
    assert shop.pice("commit", "-m", "Typo")["status"] == "not-passed"
