"""`execute --by-layer` and `run --worktree`."""

from pathlib import Path

import pytest

from tests.support.sandbox import PLAN, criterion, plan_text, wait_until

LAYERS = """
[layers]
order = ["db", "jobs", "api"]
[layers.db]
paths = ["db/**"]
[layers.jobs]
paths = ["jobs/**"]
[layers.api]
paths = ["api/**"]
depends_on = ["db"]
"""
TASKS = "- [ ] T1: Edit `api/a.py`.\n- [ ] T2: Edit `db/a.py`.\n- [ ] T3: Edit `jobs/a.py`.\n- [ ] T4: Tidy up."
SHARED = "".join(f"line {n}\n" for n in range(20))


@pytest.fixture
def layered(shop):
    shop.configure(worktree={"bring": ["*.local"], "setup": "touch ready.local"})
    shop.commit({".pice/layers.toml": LAYERS, "shared.txt": SHARED, ".gitignore": "*.local\n"})
    shop.write({PLAN: plan_text(tasks=TASKS), "db.local": "", "shared.txt": SHARED.replace("line 10", "MINE")})
    return shop


def agent(layer, script):
    return {f"implement__{layer}": [{"sh": f"mkdir -p {layer}; {script}"}]}


def test_layers_are_built_in_order_and_independent_ones_at_once(layered):
    arrived = layered.folder / "arrived"
    meet = f"echo >> {arrived}; until [ $(wc -l < {arrived}) = 2 ]; do sleep 0.05; done"
    ready = "test -f db.local -a -f ready.local && grep -q MINE shared.txt"
    layered.script(
        **agent("db", f"{meet}; {ready} && pwd > db/a.py; sed -i 's/line 1$/DB/' shared.txt"),
        **agent("jobs", f"{meet}; {ready} && pwd > jobs/a.py; sed -i 's/line 19/JOBS/' shared.txt"),
        **agent("api", "cp db/a.py api/a.py"),
        implement=[{"write": {"rest.txt": ""}, "say": "DONE T4"}],
    )
    result = layered.pice("run", PLAN, "--yes", "--by-layer")
    assert [file["path"] for file in result["files"]] == ["api/a.py", "db/a.py", "jobs/a.py", "rest.txt", "shared.txt"]
    assert (result.code, [call["key"] for call in layered.calls("implement")][2:]) == (
        0,
        ["implement:api", "implement"],
    )
    assert len({layered.read("db/a.py"), layered.read("jobs/a.py"), f"{layered.root}\n"}) == 3
    assert layered.read("shared.txt") == SHARED.replace("line 10", "MINE").replace("line 19", "JOBS").replace(
        "line 1\n", "DB\n"
    )
    assert (len(layered.git("worktree", "list").splitlines()), layered.git("branch")) == (1, "* main")


def test_d7_a_conflict_keeps_the_branches_and_leaves_the_users_files(layered):
    layered.write({".env": "TOKEN=private\n"})
    layered.script(**{**agent("db", "echo DB > shared.txt; touch db/a.py"), **agent("jobs", "echo JOBS > shared.txt")})
    before = layered.git("status", "--porcelain"), layered.read("shared.txt")
    result = layered.pice("execute", PLAN, "--by-layer")
    assert (result.code, result["status"], result["conflicts"]) == (1, "merge-conflict", ["shared.txt"])
    assert (layered.git("status", "--porcelain"), layered.read("shared.txt")) == before
    assert [layered.git("show", f"{branch}:shared.txt") for branch in result["branches"]] == ["DB", "JOBS"]
    assert ".env" not in layered.git("ls-tree", "-r", result["branches"][0])


def test_the_workflow_can_keep_layers_in_turn(layered):
    layered.write({".pice/workflow.yaml": "phases: {execute: {worktree_isolation: false}}"})
    assert layered.pice("execute", PLAN, "--by-layer").code == 0
    assert {call["workingDirectory"] for call in layered.calls()} == {str(layered.root)}


def test_d1_a_finished_layer_is_not_built_again_after_a_kill(layered):
    layered.script(**agent("db", "touch db/a.py"), implement__jobs=[{"hang": True}, {"write": {"jobs/a.py": ""}}])
    process = layered.start("execute", PLAN, "--by-layer", "--json")
    wait_until(lambda: b'"paths":["db/a.py"]' in layered.stored_bytes() and layered.calls("implement:jobs"))
    process.kill()
    process.communicate()
    assert layered.pice("execute", PLAN, "--by-layer")["files_changed"] == 2
    assert (len(layered.calls("implement:db")), (layered.root / "db/a.py").exists()) == (1, True)


def test_a_feature_in_a_worktree_ends_on_its_own_branch(layered):
    layered.write({".pice/workflow.yaml": "review: {enabled: true, trigger: always}"})
    plan = plan_text(criterion("test -f db.local -a -f ready.local"))
    layered.script(plan=[{"say": plan}], implement=[{"write": {"cart.py": "total = sum\n"}}])
    before = layered.git("status", "--porcelain")
    layered.decide(layered.pice("run", "Round", "--worktree")["pending_gates"][0])
    waiting = layered.pice("run", "round")
    assert (waiting.code, waiting["branch"], layered.git("status", "--porcelain")) == (3, "pice/round", before)
    layered.write({"cart.py": "the user edits on\n"})
    assert layered.decide(waiting["pending_gates"][0])["manifest_status"] == "passed"
    assert layered.pice("status", "round")["stale"] is False
    assert layered.pice("status", cwd=Path(waiting["worktree"]))["summaries"][0]["overall_status"] == "passed"
    assert layered.pice("evaluate", "round")["usage"]["model_calls"] == 0
    assert layered.git("diff", "--name-only", "main", "pice/round").split() == [".claude/plans/round.md", "cart.py"]
    assert "git merge pice/round" in layered.plain("status", "round").out


def test_ignored_source_comes_back_from_a_layers_worktree(layered):
    layered.commit({".gitignore": "*.local\nlib/\n"})
    layered.script(**agent("db", "mkdir db/lib; echo kept > db/lib/u.js"))
    assert layered.pice("execute", PLAN, "--by-layer").code == 0
    assert layered.read("db/lib/u.js") == "kept\n"
