"""Memory: opt-in, summaries only, and never for a judge."""

import pytest

from tests.support.sandbox import PLAN, plan_text


def block(number, body, *, created="2999-01-01T00:00:00Z", tags="handoff,summary"):
    attributes = f'created_at="{created}" id="mem_{number:024x}" project_hash="000000000000" redaction_status="clean"'
    more = f'source="operator_note" store="project_learnings" tags="{tags}"'
    return f"<!-- pice-memory {attributes} {more} -->\n### Note {number}\n\n{body}\n<!-- /pice-memory -->\n\n"


def test_memory_is_off_until_it_is_asked_for(shop):
    shop.write({".pice/learnings.md": block(1, "CANARY")})
    shop.script(implement=[{"write": {"cart.py": "x\n"}}])
    shop.pice("run", PLAN, "--yes")
    assert "CANARY" not in str(shop.calls())
    assert shop.pice("memory", "status").json.items() >= {"enabled": False, "record_count": 1}.items()


def test_memory_reaches_prime_plan_and_execute_and_nothing_else(shop):
    shop.configure(memory={"enabled": True})
    shop.commit({".pice/learnings.md": "# Ours\n"})
    shop.write({".pice/learnings.md": block(1, "CANARY")})

    def recalls(*command):
        shop.script(plan=[{"say": plan_text()}], implement=[{"write": {"cart.py": "x\n"}}])
        assert shop.pice(*command).code == 0
        return ["CANARY" in str(call) for call in shop.calls()]

    assert recalls("prime") == recalls("plan", "More") == recalls("execute", PLAN) == [True]
    assert recalls("evaluate", PLAN) == [False, False]
    assert recalls("review") == recalls("commit") == recalls("handoff") == [False]


def test_recall_ranks_and_keeps_to_its_limits(shop):
    shop.configure(memory={"enabled": True, "max_recalled_items": 2, "max_tokens": 50})
    notes = [
        block(1, "LESSON", tags="lesson", created="2998-01-01T00:00:00Z"),
        block(2, "EXPIRED", tags="lesson", created="2001-01-01T00:00:00Z"),
        block(3, "THIRD"),
        block(4, "NEWER", created="2999-02-01T00:00:00Z"),
        block(5, "LONG " * 60, created="2999-03-01T00:00:00Z"),
    ]
    shop.write({".pice/learnings.md": "".join(notes)})
    shop.pice("prime")
    message = shop.calls()[0]["message"]
    assert [word for word in ("LESSON", "EXPIRED", "THIRD", "NEWER", "LONG") if word in message] == ["LESSON", "NEWER"]


def test_both_stores_are_written_listed_and_emptied(shop):
    shop.configure(memory={"enabled": True, "store": "both"})
    shop.write({".pice/learnings.md": "# Ours\n\nKeep this.\n"})
    shop.script(implement=[{"write": {"cart.py": "x\n"}}], plan=[{"say": '# Title\nTotals "round" <now> & task-list.'}])
    shop.pice("execute", PLAN)
    shop.pice("handoff")
    records = shop.pice("memory", "list")["records"]
    assert [record["source"] for record in records] == ["handoff_summary"] * 2 + ["execute_summary"] * 2
    assert {record["store"] for record in shop.pice("memory", "list", "--feature", "totals")["records"]} == {
        "project_learnings",
        "private_state",
    }
    assert shop.pice("memory", "show", records[0]["id"])["record"]["body"] == 'Totals "round" <now> & task-list.'
    assert [shop.pice("memory", "delete", records[0]["id"])["removed"] for _ in range(2)] == [1, 0]
    assert shop.pice("memory", "show", records[0]["id"])["status"] == "not_found"
    assert shop.pice("memory", "prune")["removed"] == 0
    assert shop.pice("memory", "prune", "--before", "2999-01-01")["removed"] == 3
    assert shop.read(".pice/learnings.md").strip() == "# Ours\n\nKeep this."


@pytest.mark.parametrize(
    "text",
    [
        "The token is ghp_" + "a1B2" * 9,
        "Log in with password=swordfish",
        "Use hunter2hunter2",
        "diff --git a b",
        "$ ls\n" * 5,
    ],
)
def test_no_secret_diff_or_transcript_is_remembered(shop, text):
    shop.configure(memory={"enabled": True, "store": "both"})
    shop.script(plan=[{"say": text}])
    assert "Not remembered" in shop.plain("handoff", env={"SHOP_SECRET": "hunter2hunter2"}).err
    assert shop.pice("memory", "list")["records"] == []


def test_a_damaged_block_is_named_and_stops_no_run(shop):
    shop.configure(memory={"enabled": True})
    shop.write({".pice/learnings.md": block(1, "Fine") + block(2, "Cut").replace("<!-- /pice-memory -->", "")})
    assert ".pice/learnings.md:7" in shop.pice("memory", "list")["error"]
    assert shop.pice("prime").code == 0
