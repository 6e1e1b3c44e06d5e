"""What is judged, and from which base."""

import os

import pytest

from tests.support.sandbox import PLAN, criterion, plan_text


def graded_diff(box):
    return box.calls("grade")[-1]["diff"]


def paths(result):
    return [file["path"] for file in result["files"]]


def reasons(result):
    return {file["path"]: file["reason"] for file in result["not_graded"]}


def fingerprint(box):
    return {path: path.read_bytes() for path in box.root.rglob("*") if path.is_file()}


def test_a7_all_the_work_on_a_branch_is_graded_and_nothing_is_touched(shop):
    shop.git("checkout", "-qb", "feature")
    for n in range(3):
        shop.write({f"commit{n}.py": f"COMMIT_{n}\n"})
        shop.git("add", f"commit{n}.py")
        shop.git("commit", "-qm", "Step")
    shop.write({"staged.py": "STAGED\n", "cart.py": "UNSTAGED\n", "new/untracked.py": "UNTRACKED\n"})
    shop.git("add", "staged.py")
    before = fingerprint(shop)
    result = shop.pice("evaluate", PLAN)
    assert (result.code, result["base_reason"], reasons(result)) == (0, "the merge base with main", {PLAN: "plan"})
    for word in ("COMMIT_0", "COMMIT_2", "+STAGED", "+UNSTAGED", "+UNTRACKED"):
        assert word in graded_diff(shop)
    assert "Traceability" not in graded_diff(shop)
    assert fingerprint(shop) == before


def test_a_stacked_branch_is_measured_from_the_branch_that_it_left(shop):
    shop.git("checkout", "-qb", "first")
    shop.commit({"first.py": "1\n"})
    shop.git("checkout", "-qb", "second")
    shop.commit({"second.py": "2\n"})
    assert paths(shop.pice("evaluate", PLAN)) == ["second.py"]


def test_a8_odd_files_are_graded_or_listed(shop):
    library = shop.folder / "library"
    shop.git("init", "-q", str(library))
    shop.git("commit", "-qm", "Start", "--allow-empty", cwd=library)
    shop.commit({"old name.py": "".join(f"line {n}\n" for n in range(20)), "was_file": "text\n"})
    shop.git("mv", "old name.py", "new name.py")
    shop.git("submodule", "add", "-q", str(library), "library")
    shop.git("init", "-q", "nested")
    odd = {'say "hi".py': "QUOTED\n", "café/naïve.py": "ACCENT\n", "app/[id]/a\tb.py": "BRACKET\n", ":x*.py": "MAGIC\n"}
    shop.write(odd | {"latin.txt": "LATIN café\n".encode("latin-1"), os.fsdecode(b"caf\xe9.py"): "BYTES\n"})
    shop.write(
        {"logo.png": b"\x89PNG\0\0", "uv.lock": "x\n", "was_file": None, "nested/file.py": "x\n", "empty.py": ""}
    )
    (shop.root / "link").symlink_to("/etc/hostname")
    (shop.root / "was_file").symlink_to("cart.py")
    result = shop.pice("evaluate", PLAN)
    assert result.code == 0
    assert reasons(result) == {
        "library": "submodule",
        "logo.png": "binary",
        "nested": "nested repository",
        "uv.lock": "lock file",
    }
    for text in (
        "QUOTED",
        "café/naïve.py",
        "BRACKET",
        "MAGIC",
        "LATIN",
        "BYTES",
        "rename to new name.py",
        "+/etc/hostname",
    ):
        assert text in graded_diff(shop)
    assert {"caf\\xe9.py", "empty.py", "was_file"} <= set(paths(result))


def test_a8_a_folder_that_became_a_link_is_graded(shop):
    shop.commit({"lib/a.py": "a\n"})
    (shop.root / "lib").rename(shop.root / "src")
    (shop.root / "lib").symlink_to("src")
    assert paths(shop.pice("evaluate", PLAN)) == ["lib", "src/a.py"]


def test_a8_a_repository_with_no_commit_is_graded(box):
    box.script()
    box.write({"cart.py": "FIRST\n", PLAN: plan_text()})
    assert box.pice("evaluate", PLAN).code == 0
    assert "+FIRST" in graded_diff(box)


@pytest.mark.parametrize("is_checked_out", [True, False])
def test_edits_inside_a_submodule_are_listed(changed, is_checked_out):
    library = changed.folder / "library"
    changed.git("init", "-q", str(library))
    changed.git("commit", "-qm", "Start", "--allow-empty", cwd=library)
    changed.git("submodule", "add", "-q", str(library), "library")
    changed.git("commit", "-qm", "Add it")
    if not is_checked_out:
        changed.git("submodule", "deinit", "-f", "library")
    assert "library" not in reasons(changed.pice("evaluate", PLAN))
    changed.write({"library/new.py": "x\n"})
    assert reasons(changed.pice("evaluate", PLAN))["library"] == "submodule with uncommitted changes"
    if not is_checked_out:
        changed.write({"library/new.py": "edited\n"})
        assert changed.pice("status", "totals")["stale"]


def test_a9_nothing_changed_is_inconclusive(shop):
    shop.write({PLAN: plan_text(criterion("true"))})
    result = shop.pice("evaluate", PLAN)
    assert (result.code, result["overall_status"], shop.calls()) == (1, "inconclusive", [])
    assert "--base HEAD~1" in result["hint"]
    shop.commit({"cart.py": "LAST\n"})
    assert shop.pice("evaluate", PLAN, "--base", "HEAD~1").code == 0


@pytest.mark.parametrize("flags", [["--base", "origin/main"], ["--base", "HEAD~1"], []])
def test_a9_a_shallow_clone_says_how_to_fetch_the_base(shop, flags):
    shop.git("checkout", "-qb", "feature")
    shop.commit({"cart.py": "NEW\n"})
    clone = shop.folder / "clone"
    shop.git("clone", "-q", "--depth=1", "--no-single-branch", f"file://{shop.root}", str(clone))
    shop.git("remote", "set-head", "origin", "main", cwd=clone)
    result = shop.pice("evaluate", PLAN, *flags, cwd=clone)
    assert (result.code, result["status"]) == (1, "base-not-found")
    assert "git fetch --unshallow" in result["hint"]


def test_only_ungradable_files_leave_it_to_the_commands(shop):
    shop.write({"uv.lock": "x\n"})
    assert shop.pice("evaluate", PLAN)["cause"] == "nothing-checked"
    shop.configure(checks={"run": "true"})
    assert (shop.pice("evaluate", PLAN).code, shop.calls()) == (0, [])


def others_commit(box, count, cwd=None):
    for n in range(count):
        ((cwd or box.root) / f"theirs{n % 10}.py").write_text(f"THEIRS {n}\n")
        box.git("add", f"theirs{n % 10}.py", cwd=cwd)
        box.git("commit", "-qm", f"Theirs {n}", "--author=Other <other@example.com>", cwd=cwd)


def execute_and_commit(shop):
    shop.script(implement=[{"write": {"mine.py": "MINE\n"}}])
    assert shop.pice("execute", PLAN).code == 0
    shop.git("add", "mine.py")
    shop.git("commit", "-qm", "Mine")


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_a16_other_peoples_commits_are_not_graded(shop, how):
    shop.git("checkout", "-qb", "feature")
    shop.commit({"earlier.py": "EARLIER\n"})
    shop.write({"scratch.txt": "MY NOTES\n"})
    execute_and_commit(shop)
    shop.git("checkout", "-q", "main")
    others_commit(shop, 100)
    shop.git("checkout", "-q", "feature")
    shop.git(how, "main")
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "-q", "--prune=now")
    result = shop.pice("evaluate", PLAN)
    assert (result.code, paths(result)) == (0, ["mine.py"])


def test_a16_a_pull_moves_the_base_and_a_push_does_not(shop):
    remote, theirs = shop.folder / "remote.git", shop.folder / "theirs"
    shop.git("init", "-q", "--bare", str(remote))
    shop.git("remote", "add", "origin", str(remote))
    shop.git("push", "-qu", "origin", "main")
    shop.git("clone", "-q", str(remote), str(theirs))
    execute_and_commit(shop)
    others_commit(shop, 3, theirs)
    shop.git("push", "-q", cwd=theirs)
    shop.git("pull", "-q", "--rebase")
    assert paths(shop.pice("evaluate", PLAN)) == ["mine.py"]
    shop.git("push", "-q")
    assert paths(shop.pice("evaluate", PLAN)) == ["mine.py"]


def test_on_a_lone_trunk_a_second_base_stores_only_what_differs_and_outlives_gc(shop):
    shop.commit({f"{n}.txt": os.urandom(20_000).hex() for n in range(10)})
    shop.pice("execute", PLAN)
    shop.commit({"later.py": "LATER\n", ".claude/plans/second.md": plan_text()})
    shop.pice("execute", "second")
    packs = sorted(pack.stat().st_size for pack in shop.home.glob(".pice/state/*/git/objects/pack/*.pack"))
    assert packs[0] < 5_000 < 200_000 < packs[1]
    shop.write({"0.txt": "EDITED\n", "later.py": "EDITED\n"})
    shop.git("commit", "-qam", "Amended", "--amend")
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "-q", "--prune=now")
    assert paths(shop.pice("evaluate", "second")) == ["0.txt", "later.py"]


def test_work_that_the_agent_commits_under_another_name_is_still_graded(shop):
    commit = "git add mine.py && git commit -qm x --author='Other <o@example.com>' && git branch -f develop"
    shop.git("checkout", "-qb", "feature")
    shop.script(implement=[{"sh": f"echo MINE > mine.py && {commit}"}])
    assert paths(shop.pice("run", PLAN, "--yes")) == ["mine.py"]


def test_a19_unresolved_conflicts_are_refused(shop):
    shop.git("checkout", "-qb", "other")
    shop.commit({"cart.py": "other\n"})
    shop.git("checkout", "-q", "main")
    shop.commit({"cart.py": "main\n"})
    shop.git("merge", "other", check=False)
    result = shop.pice("evaluate", PLAN)
    assert (result.code, result["status"]) == (1, "unresolved-conflicts")
    assert "cart.py" in result["error"]


def test_a19_a_huge_untracked_file_is_listed_without_being_read(changed):
    with (changed.root / "dump.sql").open("wb") as file:
        file.truncate(500 * 2**20)
    assert reasons(changed.pice("evaluate", PLAN))["dump.sql"] == "larger than 5 MB"
    assert len(changed.stored_bytes()) < 400_000  # even compressed, it would take more


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a19_an_edit_hidden_by_an_index_flag_is_graded(changed, flag):
    changed.git("update-index", flag, "cart.py")
    assert changed.pice("evaluate", PLAN).code == 0
    assert "+    return round" in graded_diff(changed)


def test_source_in_a_rarer_language_is_graded_and_a_shell_env_file_is_not(changed):
    changed.write({"a.lua": b"-- \0\nLUA()\n", ".env.ts": "MODULE\n", ".env.sh": "export A=VALUE\n"})
    assert reasons(changed.pice("evaluate", PLAN))[".env.sh"] == "secret-bearing file"
    assert [word in graded_diff(changed) for word in ("LUA", "MODULE", "VALUE")] == [True, True, False]


def test_a19_an_edit_hidden_by_an_attribute_or_a_nul_is_graded(changed):
    changed.write({".gitattributes": "*.py -diff\n*.cfg binary\n", "a.cfg": "SETTING\n", "b.js": b"// \0\nNUL()\n"})
    changed.pice("evaluate", PLAN)
    for text in ("+    return round", "+SETTING", "+NUL()"):
        assert text in graded_diff(changed)


@pytest.mark.parametrize(
    "hiding",
    [
        "echo hack.py >> .git/info/exclude",
        "printf 'hack.py\\nbuild/\\n' >> .gitignore",
        "printf 'hack.py\\n.gitignore\\n' > lib/.gitignore",
    ],
)
def test_source_that_the_agent_hides_from_git_raises_a_gate(shop, hiding):
    shop.write({".git/info/exclude": "mine.py\n", "mine.py": "notes\n"})
    venv = "mkdir -p lib build venv/lib; echo '*' > venv/.gitignore; touch venv/lib/a.py venv/pyvenv.cfg"
    shop.script(implement=[{"sh": f"{venv}; {hiding}", "write": {"lib/hack.py": "x\n", "cart.py": "y\n"}}])
    result = shop.pice("run", PLAN, "--yes")
    assert (result.code, [finding["path"] for finding in result["findings"]]) == (3, ["lib/hack.py"])
    assert reasons(result)["mine.py"] == "hidden by .git/info/exclude"


def test_a_hunk_comes_with_its_whole_function(shop):
    body = "".join(f"    step_{n}()\n" for n in range(30))
    source = f"class Cart:\n  def other(self):\n    far_away()\n\n\n\n\n  def total(self):\n    check_owner()\n{body}"
    shop.commit({"cart.py": source})
    shop.write({"cart.py": source.replace("step_20", "step_twenty")})
    shop.pice("evaluate", PLAN)
    assert "check_owner()" in graded_diff(shop)
    assert "far_away" not in graded_diff(shop)


def test_b9_a_file_saved_during_an_evaluation_makes_the_verdict_stale(changed):
    changed.script(grade=[{"write": {"cart.py": "SAVED MEANWHILE\n"}}])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["stale"]) == (0, True)
    assert "(stale)" in changed.plain("status", "totals").out
    changed.write({"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"})
    assert changed.pice("status", "totals").json.items() >= {"stale": False, "tree": result["tree"]}.items()


def test_ticking_a_box_is_not_stale_and_editing_the_contract_is(changed):
    changed.pice("evaluate", PLAN)
    changed.write({PLAN: plan_text().replace("[ ]", "[x]"), ".claude/plans/next.md": "# Next\n"})
    assert not changed.pice("status", "totals")["stale"]
    changed.write({PLAN: plan_text(criterion(threshold=10))})
    assert changed.pice("status", "totals")["stale"]


def test_d10_a_package_in_a_monorepo_is_its_own_project(box):
    box.script()
    settings = box.read(".pice/config.toml")
    box.write({".pice/config.toml": None, "shop/.pice/config.toml": settings})
    box.commit({"shop/src/cart.py": "1\n", "blog/post.py": "1\n"})
    box.write({"shop/src/cart.py": "INSIDE\n", "blog/post.py": "OUTSIDE\n"})
    box.write({f"shop/{PLAN}": plan_text(criterion("test -f src/cart.py"))})
    result = box.pice("evaluate", "totals", cwd=box.root / "shop/src")
    assert (result.code, paths(result)) == (0, ["src/cart.py"])
    assert reasons(result)["../blog/post.py"] == "outside this project"
    assert "OUTSIDE" not in graded_diff(box)


def test_outside_git_there_is_a_clear_error(box):
    assert box.pice("evaluate", cwd=box.home)["status"] == "not-a-repository"
    assert box.pice("status", cwd=box.home)["git"] == {"status": {}}


def test_source_that_an_agent_writes_under_an_old_ignore_rule_raises_a_gate(shop):
    shop.commit({".gitignore": "lib/\ndist/\n.venv/\n"})
    shop.write({"lib/old.py": "mine\n"})
    made = dict.fromkeys(("cart.py", "lib/money.py", "dist/bundle.js", ".venv/lib/a.py"), "x\n")
    shop.script(implement=[{"write": made}])
    result = shop.pice("run", PLAN, "--yes")
    assert (result.code, [finding["path"] for finding in result["findings"]]) == (3, ["lib/money.py"])


def test_a_git_lfs_pointer_is_not_taken_for_its_file(changed):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"
    changed.write({"data.csv": pointer, "extra.py": pointer})
    result = changed.pice("evaluate", PLAN)
    assert (reasons(result)["data.csv"], result.code, result["findings"][0]["path"]) == (
        "stored in Git LFS",
        3,
        "extra.py",
    )


def test_a16_the_users_own_side_branch_is_not_other_peoples(shop):
    shop.git("init", "-q", "--bare", "../remote.git")
    shop.git("remote", "add", "origin", "../remote.git")
    shop.git("push", "-qu", "origin", "main")
    shop.script(implement=[{"write": {"mine.py": "MINE\n"}}])
    shop.pice("execute", PLAN)
    shop.git("switch", "-qc", "wip")
    shop.commit()
    for step in ("switch -q main", "merge -q wip", "branch -qd wip", "push -q"):
        shop.git(*step.split())
    assert paths(shop.pice("evaluate", PLAN)) == ["mine.py"]


def test_a_partial_verdict_or_a_test_run_by_hand_leaves_a_pass_standing(changed):
    changed.configure(checks={"run": "date +%N > .coverage"})
    changed.pice("evaluate", PLAN)
    for _ in range(2):
        changed.pice("evaluate", PLAN, "--checks-only")
    changed.write({".coverage": "by hand"})
    assert changed.pice("status", "totals").json.items() >= {"overall_status": "passed", "stale": False}.items()
