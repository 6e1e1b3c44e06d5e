"""Providers and storage that misbehave."""

import re
import sqlite3
import subprocess

import pytest

from tests.support.sandbox import PLAN, is_alive, plan_text

EDIT = {"write": {"cart.py": "total = sum\n"}}


def test_d2_junk_is_logged_and_the_run_goes_on(shop):
    junk = (
        'Welcome!\x1b[2J\n{"half": \n[1]\n{"jsonrpc": "2.0", "id": 99, "result": 1}\n{"jsonrpc": "2.0", "method": "x"}'
    )
    shop.script(implement=[EDIT | {"junk": junk}], grade=[{"junk": junk}])
    assert shop.pice("run", PLAN, "--yes").code == 0
    assert "Welcome!\n" in shop.plain("logs", "totals").out


@pytest.mark.parametrize(("fault", "cause"), [("die", "the provider fell over"), ("hang", "went silent for 2 s")])
def test_d2_an_agent_that_dies_or_goes_silent_ends_the_run_with_the_cause(shop, fault, cause):
    shop.configure(timeouts={"silence_secs": 2})
    shop.script(implement=[{"sh": f"setsid sleep 600 & echo $! > {shop.folder}/pid", fault: True}])
    result = shop.pice("run", PLAN, "--yes")
    assert (result.code, result["status"]) == (1, "provider-failed")
    assert cause in result["error"]
    assert not is_alive((shop.folder / "pid").read_text())
    assert not is_alive(shop.calls()[0]["pid"])


@pytest.mark.parametrize("fault", ["die", "hang"])
def test_d2_a_grader_that_dies_or_goes_silent_is_down(changed, fault):
    changed.configure(timeouts={"grade_secs": 3})
    changed.script(grade__adversarial=[{fault: True}])
    result = changed.pice("evaluate", PLAN)
    assert (result.code, len(result["degraded"])) == (0, 1)
    assert not any(is_alive(call["pid"]) for call in changed.calls())


def test_d2_a_provider_that_answers_and_never_exits_is_ended(changed):
    changed.script(linger=True)
    assert changed.pice("evaluate", PLAN).code == 0
    assert not any(is_alive(call["pid"]) for call in changed.calls())


def test_what_an_agent_leaves_running_is_ended_before_the_evaluation(shop):
    pid = shop.folder / "pid"
    shop.configure(checks={"run": f"! grep -qs 'State:.[RS]' /proc/$(cat {pid})/status"})
    shop.script(implement=[EDIT | {"sh": f"setsid sleep 600 & echo $! > {pid}"}])
    assert shop.pice("run", PLAN, "--yes").code == 0


def test_a_provider_that_cannot_start_is_named(changed):
    changed.configure(providers={name: {"command": ["/no/such/program"]} for name in ("alpha", "beta")})
    result = changed.pice("evaluate", PLAN)
    assert result.code == 1
    assert "cannot start /no/such/program" in result["error"]


def test_a_provider_is_found_on_path_by_its_name(changed):
    changed.program("pice-provider-mine", "exec " + " ".join(changed.settings["providers"]["alpha"]["command"]))
    changed.configure(providers={}, provider={"name": "mine"}, evaluation={})
    assert {vote["model"] for vote in changed.pice("evaluate", PLAN)["passes"]} == {"mine"}


def test_the_repository_cannot_shadow_a_bundled_providers_imports(changed):
    changed.configure(provider={"name": "stub"}, evaluation={})
    changed.write({"json.py": "raise SystemExit('shadowed')\n", "asyncio.py": "raise SystemExit('shadowed')\n"})
    assert changed.pice("evaluate", PLAN).code == 0
    assert changed.pice("evaluate", PLAN, "--fresh", env={"PICE_STUB_SCORES": "4,0.02"})["usage"]["cost_usd"] == 0.04


def test_d3_a_usage_limit_is_waited_out_in_plain_sight(shop):
    limit = {"error": {"code": -32003, "message": "Usage limit reached", "data": {"retryAfter": 1}}}
    shop.script(implement=[limit, EDIT], grade__primary=[limit, {}])
    result = shop.plain("run", PLAN, "--yes")
    assert (result.code, result.err.count("alpha: Usage limit reached. Waiting until")) == (0, 2)
    first, second = shop.calls("implement")
    assert first["message"] == second["message"]
    assert second["time"] - first["time"] >= 0.99


def test_d3_a_limit_that_lasts_too_long_ends_the_run(shop):
    shop.script(implement=[{"error": {"code": -32003, "message": "Weekly limit", "data": {"retryAfter": 500_000}}}])
    assert shop.pice("execute", PLAN)["status"] == "rate-limited"


def test_d3_a_401_stops_at_once(shop):
    shop.script(implement=[{"error": {"code": -32002, "message": "401 invalid key"}}])
    assert (shop.pice("run", PLAN, "--yes")["status"], len(shop.calls())) == ("authentication-failed", 1)


def test_d3_talk_of_limits_is_no_limit(shop):
    talk = {"say": "I handle 429: usage limit reached, retry after 3600."}
    shop.script(implement=[EDIT | talk], grade=[talk])
    result = shop.plain("run", PLAN, "--yes")
    assert (result.code, "Waiting" in result.err, len(shop.calls())) == (0, False, 3)


def test_d13_model_text_stays_text_in_plain_output(changed):
    hostile = "[/x] [bold]<b> :smile: $(x) \x1b]0;title\x07\x1b[31m"
    changed.write({PLAN: plan_text({"name": hostile, "threshold": 8})})
    changed.script(grade=[{"score": 2, "findings": hostile, "say": hostile}])
    for command in (["evaluate", PLAN], ["status", "totals"], ["findings", "list"], ["logs"]):
        result = changed.plain(*command)
        assert "[/x] [bold]<b> :smile: $(x)" in result.out
        assert "\x1b" not in result.out + result.err


def journal_of(box):
    return next((box.home / ".pice/state").glob("*/journal.db"))


def test_d9_a_damaged_journal_is_a_clear_error_and_is_left_alone(changed):
    changed.pice("evaluate", PLAN)
    journal_of(changed).write_bytes(b"not a database" * 100)
    for command in (["evaluate", PLAN], ["status"]):
        result = changed.pice(*command)
        assert (result.code, result["status"]) == (1, "state-unavailable")
    assert journal_of(changed).read_bytes() == b"not a database" * 100


def test_d9_a_state_folder_that_cannot_be_made_is_a_clear_error(changed):
    result = changed.pice("evaluate", PLAN, env={"PICE_STATE_DIR": str(changed.root / "cart.py/state")})
    assert (result.code, changed.calls()) == (1, [])
    assert "cart.py/state" in result["error"]


@pytest.mark.parametrize("options", ["size=16k", "size=120k", "ro"])
def test_d9_a_full_or_read_only_disk_is_a_clear_error_and_no_pass(changed, options):
    disk, before = changed.folder / "disk", changed.read("cart.py")
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", options, "none", disk], capture_output=True).returncode:
        pytest.skip("this user cannot mount a small file system")
    try:
        env = {"PICE_STATE_DIR": str(disk)}
        result = changed.pice("evaluate", PLAN, env=env)
        assert (result.code, changed.read("cart.py")) == (1, before)
        assert re.search("space|full|Read-only|disk", result["error"])
        subprocess.run(["mount", "-o", "remount,rw,size=50m", disk], check=True)
        assert not changed.pice("status", "totals", env=env).json.get("passed")
        assert changed.pice("evaluate", PLAN, env=env).code == 0
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_newer_journal_is_refused_untouched(changed):
    changed.pice("evaluate", PLAN)
    with sqlite3.connect(journal_of(changed)) as db:
        db.execute("PRAGMA user_version = 99")
    db.close()
    before = journal_of(changed).read_bytes()
    assert changed.pice("evaluate", PLAN)["status"] == "state-too-new"
    assert journal_of(changed).read_bytes() == before


@pytest.mark.parametrize(
    ("stored", "status"), [('{"format": 99, "engine": 7}', "state-too-new"), ('{"format": 1, "e', "state-unavailable")]
)
def test_a_newer_or_damaged_record_is_refused_untouched(changed, stored, status):
    changed.pice("evaluate", PLAN)
    record, ticket = journal_of(changed).parent / "box/started.json", changed.home / ".pice/daemon.jobs/a.json"
    for file in (record, ticket):
        file.parent.mkdir()
        file.write_text(stored)
    result = changed.pice("evaluate", PLAN)
    assert (result["status"], record.name in result["error"], record.read_text()) == (status, True, stored)
    assert (changed.pice("daemon", "stop").code, ticket.read_text()) == (0, stored)


def test_state_kept_inside_the_repository_is_not_part_of_the_change(changed):
    result = changed.pice("evaluate", PLAN, env={"PICE_STATE_DIR": ".state"})
    assert ([file["path"] for file in result["files"]], result["stale"]) == (["cart.py"], False)
