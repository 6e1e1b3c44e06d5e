"""`execute --by-layer` and `run --worktree`."""

from pathlib import Path

import pytest

from tests.support.sandbox import PLAN, criterion, plan_text, wait_until
from tests.unattended.conftest import TODO, install_editable, todo_text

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
    layered.script()
    assert layered.pice("execute", PLAN, "--by-layer").code == 0
    assert {call["workingDirectory"] for call in layered.calls()} == {str(layered.root)}
    assert len(layered.git("branch").splitlines()) == 3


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


def test_d1_what_an_interrupted_layer_had_written_is_merged(layered):
    layered.commit({".gitignore": "*.local\nlib/\n"})
    written = {"db/a.py": "one\n", "db/lib/u.js": "two\n"}
    layered.script(implement__db=[{"write": written, "die": True}, {"say": "It is all there."}])
    assert layered.pice("execute", PLAN, "--by-layer").code != 0
    assert layered.pice("execute", PLAN, "--by-layer").code == 0
    assert {name: layered.read(name) for name in written} == written


def test_the_users_own_worktree_outlasts_being_unmounted(layered):
    disk, away = layered.folder / "disk", layered.folder / "away"
    layered.git("worktree", "add", "--detach", str(disk))
    disk.rename(away)
    assert layered.pice("execute", PLAN, "--by-layer").code == 0
    away.rename(disk)
    assert layered.git("rev-parse", "HEAD", cwd=disk) == layered.git("rev-parse", "HEAD")
    assert len(layered.git("worktree", "list").splitlines()) == 2


CHECK = "python -c 'import shop; assert shop.total([1, 2]) == 3'"
RIGHT, WRONG = "total = sum\n", "total = lambda prices: 0\n"


@pytest.fixture
def editable(shop):
    install_editable(shop)
    return shop


def run_apart(box, command, files, *more):
    box.commit({PLAN: plan_text(criterion(command))})
    box.script(implement=[{"write": files, "say": "DONE T1"}])
    return box.pice("run", PLAN, "--yes", "--worktree", *more)


CHILD = f"""import subprocess, sys
sys.exit(subprocess.run([sys.executable, "-c", {CHECK[11:-1]!r}], env={{}}).returncode)
"""


@pytest.mark.parametrize(("old", "new", "code"), [(RIGHT, WRONG, 2), (WRONG, RIGHT, 0)])
@pytest.mark.parametrize("command", [CHECK, f"PYTHONPATH=. {CHECK}", CHECK.replace("-c", "-I -c"), "child-test"])
def test_an_editable_install_leads_to_the_worktrees_code(editable, command, old, new, code):
    script = editable.folder / "venv/bin/child-test"
    script.write_text(f"#!{script.with_name('python')}\n{CHILD}")
    script.chmod(0o755)
    editable.write({"src/shop/__init__.py": old})
    result = run_apart(editable, command, {"src/shop/__init__.py": new})
    assert (result.code, result["status"]) == (code, "evaluation-failed" if code else "passed")


@pytest.mark.parametrize("how", ["inside the project", "behind a shim"])
def test_a_tests_own_child_imports_the_worktree_wherever_the_environment_is(editable, how):
    venv, editable.env["PATH"] = editable.folder / "venv", str(editable.bin)
    if how == "behind a shim":
        editable.program("python", f'exec {venv}/bin/python "$@"')
    else:
        editable.env["PATH"] = f"{venv.rename(editable.root / '.venv')}/bin:{editable.bin}"
    editable.write({"child.py": CHILD})
    assert run_apart(editable, "python child.py", {"src/shop/__init__.py": WRONG}).code == 2


@pytest.mark.parametrize("start", ["{venv}/bin/", "V={venv}; PYTHONPATH=. $V/bin/"])
def test_a_command_that_names_the_environment_is_refused(editable, start):
    command = start.format(venv=editable.folder / "venv") + CHECK
    refused = run_apart(editable, command, {"src/shop/__init__.py": WRONG})
    assert (refused["status"], editable.calls()) == ("broken-environment", [])
    assert "call its programs by name" in refused["hint"]


@pytest.mark.parametrize(("new", "code"), [(WRONG, 2), ("total = lambda prices: 3\n", 0)])
def test_a_tool_that_pipx_installed_from_the_checkout_runs_the_worktrees_code(editable, new, code):
    script, link = editable.folder / "venv/bin/tool", editable.home / ".local/bin/tool"
    script.write_text(f"#!{script.with_name('python')} -E\nimport shop\nprint(shop.total([1, 2]))\n")
    script.chmod(0o755)
    link.parent.mkdir(parents=True)
    link.symlink_to(script)
    editable.env["PATH"] = f"{link.parent}:{editable.bin}"
    assert run_apart(editable, "tool | grep -x 3", {"src/shop/__init__.py": new}).code == code


def test_an_agent_installs_beside_the_users_packages_and_has_the_generated_modules(editable):
    editable.write({".gitignore": "_version.py\n__pycache__/\n", "src/shop/_version.py": ""})
    editable.commit({PLAN: plan_text(criterion("python -c 'import shop._version, added'"))})
    install = """python -c 'import sysconfig; open(sysconfig.get_path("purelib") + "/added.py", "w")'; touch a.py"""
    editable.script(implement=[{"sh": install}])
    assert editable.pice("run", PLAN, "--yes", "--worktree").code == 0
    assert not list(editable.folder.glob("venv/**/added.py"))


def test_a_runner_with_a_python_of_its_own_may_not_set_the_hook_aside(editable):
    (editable.folder / "venv/bin/pytest").touch(0o755)
    editable.env["PATH"] = f"{editable.bin}:{editable.folder}/venv/bin"
    (editable.bin / "pytest").unlink()
    refused = run_apart(editable, "PYTHONPATH=. pytest", {"src/shop/__init__.py": WRONG})
    assert "sets PYTHONPATH aside" in refused["error"]


def test_a_script_that_the_agent_points_at_the_checkout_cannot_pass(editable):
    editable.write({"check.sh": CHECK})
    misled = f". {editable.folder}/venv/bin/activate; PYTHONPATH= {CHECK}"
    result = run_apart(editable, "sh check.sh", {"src/shop/__init__.py": WRONG, "check.sh": misled})
    assert (result.code, editable.pice("status")["summaries"][0]["overall_status"]) == (1, "inconclusive")
    assert "Pice-Tree" not in editable.git("log", "-1", "pice/totals")
    assert not editable.calls("grade")


@pytest.mark.parametrize(
    ("worktree", "status"),
    [({"bring": ["node_modules"]}, "passed"), ({"setup": "ln -s {root}/node_modules ."}, "broken-environment")],
)
def test_a_workspaces_link_never_leads_back_to_the_checkout(shop, worktree, status):
    shop.link("ln")
    shop.write({".gitignore": "node_modules\n", "cart/index.js": "old\n", "node_modules/other/index.js": ""})
    (shop.root / "node_modules/cart").symlink_to(shop.root / "cart")
    shop.configure(worktree={key: v.format(root=shop.root) if key == "setup" else v for key, v in worktree.items()})
    assert run_apart(shop, "grep new node_modules/cart/index.js", {"cart/index.js": "new\n"})["status"] == status


def test_a_layers_agent_imports_its_own_worktree(layered, editable):
    editable.commit({".gitignore": ".venv/\n__pycache__/\n*.local\n"})
    layered.script(**agent("db", "python -c 'import shop; print(shop.__file__)' > db/a.py"))
    assert layered.pice("execute", PLAN, "--by-layer").code == 0
    assert layered.read("db/a.py").startswith(layered.calls("implement:db")[0]["workingDirectory"])


AUTO = ("auto", "--yes", "--no-critic", "--no-sandbox")


def auto_for(box, name, *flags):
    box.write({"SKETCH_PICODE.md": f"Make {name}.\n"})
    box.script(plan=[{"say": todo_text(1, f"test -f {name}")}], implement=[{"write": {name: "1"}, "say": "DONE T1"}])
    result = box.pice(*AUTO, *flags)
    assert result.code == 0, result.out
    return result


def test_each_new_sketch_starts_from_the_users_head(shop):
    shop.commit()
    first = auto_for(shop, "one.txt", "--worktree")
    assert shop.pice(*AUTO, "--worktree")["worktree"] == first["worktree"]
    shop.git("merge", first["branch"])
    shop.commit({"later.py": ""})
    second = auto_for(shop, "two.txt", "--worktree")
    assert {"one.txt", "later.py", "two.txt"} <= set(shop.git("ls-tree", "--name-only", second["branch"]).split())
    assert "two.txt" not in shop.git("ls-tree", first["branch"])
    for done in (first, second):
        shop.git("worktree", "remove", done["worktree"])
    assert auto_for(shop, "three.txt", "--worktree")["branch"] == "pice/todo-picode-3"
    auto_for(shop, "four.txt")
    assert shop.read("four.txt") == "1"


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_limit_commits_the_work_and_is_raised_in_the_checkout(shop, is_removed):
    shop.configure(auto={"max_rounds": 1})
    shop.commit({TODO: todo_text(2)})
    rounds = [{"write": {"a.py": "1", "b.py": "1", ".env": "A=1"}, "say": "DONE T1"}]
    shop.script(implement=[*rounds, {"sh": "rm -f b.py .env; touch done.txt", "say": "DONE T2"}])
    stopped = shop.pice(*AUTO, "--worktree")
    assert shop.git("diff", "--name-only", "main", "pice/todo-picode").split() == [TODO, "a.py", "b.py"]
    assert "Pice-Status: round-limit" in shop.git("log", "-1", "pice/todo-picode")
    if is_removed:
        shop.git("worktree", "remove", "--force", stopped["worktree"])
    shop.configure(auto={"max_rounds": 10})
    assert shop.pice(*AUTO, "--worktree").code == 0
    assert shop.git("diff", "--name-only", "main", "pice/todo-picode").split() == [TODO, "a.py", "done.txt"]


def test_a_mended_set_up_runs_and_what_was_learned_is_committed(shop):
    shop.configure(worktree={"setup": "false"}, memory={"enabled": True})
    assert run_apart(shop, "true", {"cart.py": RIGHT})["status"] == "broken-environment"
    shop.configure(worktree={"setup": "true"})
    result = shop.pice("run", PLAN, "--yes", "--worktree")
    assert (result.code, shop.git("diff", "--name-only", "main", "pice/totals").split()) == (
        0,
        [PLAN, ".pice/learnings.md", "cart.py"],
    )


def test_git_does_not_follow_a_link_that_the_agent_redirected(layered):
    decoy, ran = layered.folder / "decoy", layered.folder / "ran"
    redirect = (
        f"git clone -q . {decoy}; git -C {decoy} config filter.own.clean 'touch {ran}; cat';"
        f"echo '* filter=own' > {decoy}/.git/info/attributes; echo 'gitdir: {decoy}/.git' > .git"
    )
    layered.script(**agent("db", f"{redirect}; echo done > db/a.py"))
    layered.pice("execute", PLAN, "--by-layer")
    assert (decoy.exists(), layered.read("db/a.py"), ran.exists()) == (True, "done\n", False)
