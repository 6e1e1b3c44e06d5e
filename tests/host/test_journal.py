"""The journal, and what is read from it."""

import subprocess
import sys
from functools import reduce

from pice_core.project import Project
from pice_core.state import FeatureState, apply
from pice_core.store.journal import Journal
from tests.support.sandbox import PLAN, criterion, plan_text


async def test_the_stored_state_is_the_fold_of_the_events(shop):
    shop.write({PLAN: plan_text(criterion("grep -q right cart.py"))})
    shop.script(implement=[{"write": {"cart.py": text}} for text in ("wrong", "right")], grade__primary=[{"score": 1}])
    shop.decide(shop.pice("run", PLAN, "--yes")["pending_gates"][0])
    journal = Journal(Project(shop.root, shop.env).state_dir)
    events, stored = [event for _, _, event in await journal.events("totals")], await journal.state("totals")
    await journal.close()
    assert stored.status == "passed"
    assert reduce(apply, events, FeatureState("totals")) == stored


def test_first_runs_can_race(changed):
    racers = [changed.start("evaluate", "--intent", f"Intent {n}", "--json") for n in range(4)]
    assert [changed.finish(racer).code for racer in racers] == [0] * 4


def test_status_lists_plans_as_they_are(changed):
    changed.write({".codex/plans/idea.md": "# Idea\n", ".claude/plans/bad.md": "## Contract\n```json\n{\n```\n"})
    changed.pice("evaluate", PLAN)
    status = changed.pice()
    bad, totals, idea = status["plans"]
    assert "bad.md:4" in bad["parse_error"]
    assert (totals["tier"], totals["overall_status"], totals["last_eval"]["avg_score"]) == (2, "passed", 9)
    assert idea == {"title": "Idea", "path": ".codex/plans/idea.md", "has_contract": False, "tier": 1}
    assert status["git"] == {"branch": "main", "status": {"staged": 0, "unstaged": 1, "untracked": 2}}
    assert changed.pice("status", "nothing")["status"] == "feature-not-found"


def test_a_usage_error_is_one_json_object_too(box):
    result = box.plain("--json", "evaluate", "--nonsense")
    assert (result.code, result["status"]) == (2, "usage-error")
    assert "Did you mean `evaluate`?" in box.plain("evalute").err


def test_status_loads_no_heavy_library(changed):
    changed.pice("evaluate", PLAN)
    changed.pice("status")
    command = [sys.executable, "-X", "importtime", "-m", "pice_tui", "status", "--json"]
    report = subprocess.run(command, cwd=changed.root, env=changed.env, capture_output=True, text=True).stderr
    loaded = {line.split("|")[-1].strip() for line in report.splitlines()}
    assert "msgspec" in loaded
    assert not loaded & {"pydantic", "rich", "textual", "yaml", "markdown_it", "psutil"}
