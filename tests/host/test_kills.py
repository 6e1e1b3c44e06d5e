"""`kill -9` at seeded random moments. `KILLS=200 make test ARGS=tests/host/test_kills.py` is the long form."""

import os
import random
import time

import psutil
import pytest

from tests.support.sandbox import PLAN, criterion, is_alive, plan_text, wait_until

KILLS = int(os.environ.get("KILLS", "16"))
# The first attempt is wrong and the second right, however many were cut short.
ATTEMPT = "if grep -q 'WRONG\\|RIGHT' cart.py; then w=RIGHT; else w=WRONG; fi; echo $w > ../next && mv ../next cart.py"
TESTED = plan_text(criterion("sleep 0.05; grep -q RIGHT cart.py"))


def prepare(shop, kind):
    """Returns the command to kill, and the feature that it works on."""
    shop.script(plan=[{"say": TESTED}], implement=[{"sh": ATTEMPT, "say": "DONE T1, T2, T3", "delay": 0.05}])
    shop.write({"mine.txt": "the user's own\n"})
    if kind == "run":
        return ["run", "Round", "--yes"], "round"
    if kind == "auto":
        shop.write({"SKETCH_PICODE.md": "Round."})
        return ["auto", "--yes", "--no-sandbox"], "TODO_PICODE"
    shop.write({"cart.py": "RIGHT\n", PLAN: TESTED})
    if kind == "evaluate":
        return ["evaluate", PLAN], "totals"
    shop.write({".pice/workflow.yaml": "review: {enabled: true, trigger: always}"})
    gate = shop.pice("evaluate", PLAN)["pending_gates"][0]
    return ["review-gate", "--gate-id", gate["id"], "--decision", "approve"], "totals"


def kill_after(process, cpu_seconds):
    """By the processor time that it has had, which the machine's load does not stretch."""
    watched = psutil.Process(process.pid)
    while process.poll() is None and sum(watched.cpu_times()[:4]) < cpu_seconds:
        time.sleep(0.002)
    process.kill()
    process.communicate()


def leftovers(shop):
    inside = (p for p in psutil.process_iter(["cwd"]) if (p.info["cwd"] or "").startswith(str(shop.folder)))
    return [process for process in inside if is_alive(process.pid)]


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_loses_nothing_and_passes_nothing_wrong(shop, seed):
    kind, longest = [("run", 0.9), ("evaluate", 0.5), ("auto", 1.1), ("gate", 0.15)][seed % 4]
    command, feature = prepare(shop, kind)
    process = shop.start(*command, "--json")
    kill_after(process, random.Random(seed).uniform(0.35, 1) * longest)

    assert shop.pice("status").code == 0
    status = shop.pice("status", feature)
    assert status.code == 0 or status["status"] == "feature-not-found"
    assert status.json.get("overall_status") != "in-progress"
    if status.json.get("passed"):
        assert shop.read("cart.py") == "RIGHT\n"

    again = shop.pice(*command)
    if kind == "gate":
        assert again["status"] == ("review-gate-conflict" if status["passed"] else "ok")
        assert process.returncode != 0 or status["passed"]
        assert len(shop.pice("audit", "gates")["decisions"]) == 1
    assert shop.pice("status", feature)["passed"], again.out
    assert (shop.read("cart.py"), shop.read("mine.txt")) == ("RIGHT\n", "the user's own\n")
    assert shop.git("diff", "--cached") == ""
    wait_until(lambda: not leftovers(shop), seconds=10)
