"""Background runs."""

import json
import os
import signal
import stat
from pathlib import Path

import pytest

from pice_core.daemon.home import DaemonHome
from pice_core.daemon.waiting import is_at_rest
from pice_core.engine import Engine
from pice_core.project import Project
from tests.support.sandbox import PLAN, Sandbox, criterion, is_alive, plan_text, wait_until

EDIT = {"write": {"cart.py": "total = sum\n"}}


@pytest.fixture(autouse=True)
def no_daemon_is_left(box):
    yield
    box.pice("daemon", "stop")


def frames(result):
    return [json.loads(line) for line in result.out.splitlines()]


def held(box):
    """A step that waits until the file that is returned with it exists."""
    release = box.folder / "release"
    return {"sh": f"until [ -e {release} ]; do sleep 0.05; done"}, release


def sibling(box, name):
    """Another repository with the same home, and so the same daemon."""
    other = Sandbox(box.folder / name)
    other.env["HOME"] = box.env["HOME"]
    other.script()
    other.commit({"cart.py": "old\n"})
    other.write({"cart.py": f"{name}\n", PLAN: plan_text()})
    return other


def kill_daemon(box):
    pid = box.pice("daemon", "status")["pid"]
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_alive(pid))


def test_a_background_run_is_dispatched_followed_and_waited_for(changed):
    step, release = held(changed)
    changed.script(grade=[step])
    sent = changed.pice("evaluate", PLAN, "--background")
    assert (sent.code, sent["status"], sent["feature_id"]) == (0, "background-dispatched", "totals")
    again = changed.pice("evaluate", PLAN, "--background")
    assert (again["status"], again["run_id"]) == ("feature-already-running", sent["run_id"])
    late = changed.pice("status", "totals", "--wait", "--timeout-secs", "1")
    assert (late.code, late["status"], late["timeout_secs"]) == (4, "wait-timeout", 1)

    status = changed.start("status", "totals", "--follow", "--stream-json")
    logs = changed.start("logs", "totals", "--follow", "--stream-json")
    snapshot = json.loads(status.stdout.readline())
    assert snapshot["snapshot"]["run_ids"] == {"totals": sent["run_id"]}
    release.touch()
    *news, last = frames(changed.finish(status))
    kinds = [frame["event"]["event"]["event_type"] for frame in news]
    assert kinds == ["pass_complete", "pass_complete", "layer_complete", "feature_complete"]
    assert last == {"kind": "terminal", "exit_code": 0, "status": "passed"}
    *chunks, last = frames(changed.finish(logs))
    assert (chunks[-1]["chunk"]["reason"], last["status"]) == ("passed", "logs-stream-ended")
    assert any("primary passes it" in frame["chunk"]["text"] for frame in chunks)


def test_errors_and_verdicts_come_back_as_in_the_foreground(changed):
    assert changed.pice("execute", "missing.md", "--background")["status"] == "plan-not-found"
    changed.write({PLAN: plan_text(criterion("false"))})
    waited = changed.pice("evaluate", PLAN, "--background", "--wait")
    assert (waited.code, waited["status"], waited["feature_id"]) == (2, "failed", "totals")
    assert changed.pice("execute", PLAN, "--background", "--wait").code == 0
    inline = changed.pice("evaluate", PLAN, "--background", env={"PICE_DAEMON_INLINE": "1"})
    assert inline["status"] == "inline-mode-background-unsupported"
    unknown = changed.plain("logs", "nothing", "--follow", "--stream-json")
    assert frames(unknown) == [{"kind": "terminal", "exit_code": 1, "status": "feature-not-found"}]


def test_only_its_owner_can_use_the_socket(box):
    assert box.pice("daemon", "status")["status"] == "stopped"
    assert box.pice("daemon", "start")["status"] == "running"
    assert stat.S_IMODE(DaemonHome(box.env).socket.stat().st_mode) == 0o600
    assert "started as process" in box.plain("daemon", "logs").out


def test_a_decided_gate_resumes_its_run(shop):
    shop.script(plan=[{"say": plan_text()}], implement=[EDIT])
    waiting = shop.pice("run", "Round", "--background", "--wait")
    assert (waiting.code, waiting["status"]) == (3, "pending-review")
    shop.decide(waiting["pending_gates"][0])
    assert shop.pice("status", "round", "--wait")["status"] == "passed"
    wait_until(lambda: shop.pice("daemon", "status")["jobs"] == [])


def test_a_gates_time_out_fires_with_nobody_looking(changed):
    review = "review: {enabled: true, trigger: always, timeout_hours: 0.0003, on_timeout: approve}"
    changed.write({".pice/workflow.yaml": review})
    changed.pice("evaluate", PLAN, "--background")
    (manifest,) = wait_until(lambda: list((changed.home / ".pice/state").glob("*/totals.manifest.json")))
    wait_until(lambda: "timeout_approve" in manifest.read_text())


def test_a_cancelled_job_is_not_resumed(shop):
    shop.script(implement=[{"hang": True}])
    shop.pice("run", PLAN, "--yes", "--background")
    wait_until(shop.calls)
    shop.pice("cancel")
    assert shop.pice("status", "totals", "--wait")["status"] == "cancelled"
    shop.pice("daemon", "restart")
    assert (shop.pice("daemon", "status")["jobs"], len(shop.calls())) == ([], 1)


def test_d8_each_job_keeps_its_own_root_and_keys_even_across_a_kill(box):
    one, two = sibling(box, "one"), sibling(box, "two")
    for repo in (one, two):
        repo.env["VENDOR_API_KEY"] = f"key-of-{repo.folder.name}-0123456789"
        record = f'echo "$VENDOR_API_KEY $PWD" | sed s/-0123456789// >> {repo.folder}/seen'
        repo.script(grade__primary=[{"sh": record, "hang": True}, {"sh": record}])
        repo.pice("evaluate", PLAN, "--background")
        wait_until((repo.folder / "seen").exists)
    waiter = one.start("status", "totals", "--wait", "--json")
    kill_daemon(box)
    assert one.finish(waiter).code == 5
    one.pice("daemon", "start")
    assert one.pice("status", "totals", "--wait").code == 0
    assert "resumes from a shell with its VENDOR_API_KEY" in one.plain("daemon", "status").out
    assert two.pice("status", "totals", "--wait").code == 0
    for repo in (one, two):
        assert (repo.folder / "seen").read_text() == f"key-of-{repo.folder.name} {repo.root}\n" * 2
    assert b"key-of" not in box.stored_bytes()


async def test_a_waiter_does_not_end_on_a_state_that_the_daemon_has_left_behind(box):
    repo = sibling(box, "one")
    interrupt(repo, {})
    async with Engine(Project(repo.root, repo.env)) as engine:
        interrupted = await engine.state("totals")
        repo.pice("daemon", "start")
        assert repo.pice("status", "totals", "--wait").code == 0
        assert (interrupted.outcome, await is_at_rest(engine, interrupted)) == ("failed-interrupted", False)
        assert await is_at_rest(engine, await engine.state("totals"))


def interrupt(repo, env):
    """Leave a background job that was sent with these variables, and a daemon that was killed."""
    record = f'echo "$DB_PASS $OPENAI_BASE_URL $STARSHIP_SESSION_KEY" > {repo.folder}/seen'
    repo.script(grade__primary=[{"sh": record, "hang": True}, {"sh": record}])
    repo.pice("evaluate", PLAN, "--background", env=env)
    wait_until((repo.folder / "seen").exists)
    kill_daemon(repo)


def test_no_value_that_could_be_a_secret_is_stored_whatever_its_name(changed):
    names = ["DB_PASS", "MYSQL_PWD", "PIN", "PICE_OWN", "MODEL_LOGIN", "LC_MINE", "KITTY_PUBLIC_KEY"]
    secrets = dict.fromkeys(names, "swordfish") | {"ODD": "/swordfish", "X_BASE_URL": "http://localhost/swordfish"}
    interrupt(changed, secrets)
    assert b"MYSQL_PWD" in changed.stored_bytes()
    assert b"swordfish" not in changed.stored_bytes()
    changed.pice("cancel", "totals")


def test_a_command_that_spells_out_a_key_is_not_stored_for_the_daemon(changed):
    key = "key-of-mine-0123456789"
    changed.env["VENDOR_API_KEY"] = key
    changed.script(grade=[{"hang": True}])
    changed.pice("evaluate", "--intent", "Totals round", "--run", f"true {key}", "--background")
    wait_until(changed.calls)
    assert key.encode() not in changed.stored_bytes()


def test_a_job_resumes_from_a_new_terminal_but_only_with_its_own_values(changed):
    own = {"DB_PASS": "mine", "OPENAI_BASE_URL": "http://localhost/mine"}
    interrupt(changed, own | {"STARSHIP_SESSION_KEY": "1234", "KITTY_PUBLIC_KEY": "abc", "TMUX_PANE": "%3"})
    other = {"OPENAI_BASE_URL": "http://localhost/other"}
    assert changed.pice("daemon", "start", env=other)["jobs"][0]["needs"] == sorted(own)
    refused = changed.pice("status", "totals", "--wait", env=own | other)
    assert (refused.code, refused["status"], refused["needs"]) == (5, "job-needs-variables", ["OPENAI_BASE_URL"])
    assert changed.plain("status", "totals", "--follow").code == 5
    assert len(changed.calls("grade:primary")) == 1
    assert changed.pice("status", "totals", "--wait", env=own | {"STARSHIP_SESSION_KEY": "5678"}).code == 0
    assert (changed.folder / "seen").read_text() == "mine http://localhost/mine 5678\n"


def test_cancel_drops_an_interrupted_job_and_ends_what_it_left_at_work(changed):
    interrupt(changed, {"DB_PASS": "mine"})
    orphan = changed.calls("grade:primary")[0]["pid"]
    assert is_alive(orphan)
    assert [changed.pice("cancel")["status"] for _ in range(2)] == ["cancelled", "not-running"]
    assert not is_alive(orphan)
    assert changed.pice("daemon", "status")["jobs"] == []
    assert changed.pice("status", "totals", "--wait").code == 2


def test_one_provider_limit_holds_across_jobs(box):
    repos, busy = [sibling(box, name) for name in ("one", "two")], box.folder / "busy"
    step, release = held(box)
    for repo in repos:
        repo.write({".pice/workflow.yaml": "defaults: {max_global_provider_concurrency: 1}"})
        repo.script(grade=[{"sh": f"mkdir {busy} || touch {busy}.twice; {step['sh']}; sleep 0.1; rm -r {busy}"}])
        repo.pice("evaluate", PLAN, "--background")
    release.touch()
    assert [repo.pice("status", "totals", "--wait").code for repo in repos] == [0, 0]
    assert not Path(f"{busy}.twice").exists()


def test_a_daemon_from_another_build_is_replaced_and_not_spoken_to(changed):
    def age():
        lock = DaemonHome(changed.env).lock
        lock.write_text(json.dumps(json.loads(lock.read_text()) | {"build": "0.0.1"}))

    old = changed.pice("daemon", "start")["pid"]
    age()
    changed.script(grade=[{"hang": True}])
    assert changed.pice("evaluate", PLAN, "--background").code == 0
    assert not is_alive(old)
    age()
    assert changed.pice("evaluate", "--intent", "Other", "--background")["status"] == "daemon-outdated"


def test_twenty_jobs_in_three_repositories_survive_a_kill(box):
    repos = [sibling(box, name) for name in ("one", "two", "three")]
    step, release = held(box)
    for repo in repos:
        repo.write({".pice/workflow.yaml": "defaults: {max_global_provider_concurrency: 32}"})
        marks = {"scores": {"Bad": 2}}
        repo.script(grade__primary=[marks], grade__adversarial=[marks | step])
    jobs = [(repos[n % 3], f"job-{n}", "Bad" if n % 4 == 0 else "Good") for n in range(20)]
    for repo, name, kind in jobs:
        repo.write({f".claude/plans/{name}.md": plan_text(criterion(name=kind), feature=name)})
    for repo, name, _ in jobs:
        assert repo.pice("evaluate", name, "--background").code == 0
    for repo, name, _ in jobs:
        wait_until(lambda repo=repo, name=name: repo.pice("status", name).json.get("passes"))
    kill_daemon(box)
    release.touch()
    box.pice("daemon", "start")
    verdicts = [repo.pice("status", name, "--wait")["status"] for repo, name, _ in jobs]
    assert verdicts == ["failed" if kind == "Bad" else "passed" for _, _, kind in jobs]
    assert sum(len(repo.calls("grade:primary")) for repo in repos) == 20


def test_following_works_on_a_foreground_run(changed):
    step, release = held(changed)
    changed.script(grade=[step | {"score": 2}])
    evaluating = changed.start("evaluate", PLAN, "--json")
    wait_until(changed.calls)
    follower = changed.start("status", "totals", "--follow")
    assert follower.stdout.readline() == "totals: running\n"
    release.touch()
    assert changed.finish(evaluating).code == 2
    result = changed.finish(follower)
    assert (result.code, "✗ failed" in result.out) == (2, True)
    assert changed.pice("daemon", "status")["status"] == "stopped"
