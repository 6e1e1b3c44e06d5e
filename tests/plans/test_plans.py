"""Reading plans."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pice_core.documents.problems import InvalidFile
from pice_core.plans.editing import add_tasks, set_tick
from pice_core.plans.plan import parse_plan
from pice_core.plans.runnable import as_command
from tests.support.sandbox import PLAN, criterion, plan_text

SAMPLE = '```json\n{"criteria": [{"name": "Sample", "threshold": 1}]}\n```'


@pytest.mark.parametrize(
    "decoy",
    [
        f"````markdown\n## Contract\n\n{SAMPLE}\n````",
        f"## Data Contract\n\n{SAMPLE}",
        f"## Contract testing\n\n{SAMPLE}",
        f"> ## Contract\n\n{SAMPLE}",
        f"<!--\n## Contract\n{SAMPLE}\n-->",
    ],
)
def test_a13_the_real_contract_is_read(changed, decoy):
    changed.write({PLAN: plan_text().replace("## Tasks", f"{decoy}\n\n## Tasks") + f"\n## Notes\n\n{SAMPLE}\n"})
    assert [row["name"] for row in changed.pice("evaluate", PLAN)["criteria"]] == ["Totals round"]


@pytest.mark.parametrize(
    ("text", "marker", "message"),
    [
        ('# T\n\n## Contract\n\n```json\n{\n"criteria": []\n}\n```\n', '"criteria"', "at least 1 item"),
        (plan_text().replace('"tier": 2,', '"tier": 2,,'), ",,", "not valid JSON"),
        (plan_text(criterion(), criterion(name="B", threshold=11)), "11", "less than or equal to 10"),
        (plan_text(criterion(), criterion(name="TOTALS ROUND")), "TOTALS", "two criteria are named"),
        (plan_text(criterion(Run="true")), '"Run"', "Did you mean `run`"),
        (plan_text(tier=4), '"tier"', "less than or equal to 3"),
        ("# T\n\n## Contract\n\nSoon.\n", "## Contract", "no json code block"),
    ],
)
def test_a14_a_bad_contract_is_refused_with_its_line(changed, text, marker, message):
    changed.write({PLAN: text})
    line = text[: text.index(marker)].count("\n") + 1
    for command in ("execute", "evaluate"):
        result = changed.pice(command, PLAN)
        assert (result.code, result["status"], result["errors"][0]["line"]) == (1, "plan-parse-failed", line)
        assert f"{PLAN}:{line}" in result["error"]
        assert message in result["error"]
    assert not changed.calls()


def test_a14_a_plan_with_no_contract_starts_no_provider(changed):
    changed.configure(providers={name: {"command": ["touch", "started"]} for name in ("alpha", "beta")})
    changed.write({PLAN: "# Totals\n"})
    results = [changed.pice(command, PLAN) for command in ("execute", "run", "evaluate")]
    assert [(result.code, result["status"]) for result in results] == [
        (1, "plan-contract-required"),
        (1, "plan-contract-required"),
        (2, "no-contract-section"),
    ]
    assert changed.pice("run", "missing.md")["status"] == "plan-not-found"
    assert not (changed.root / "started").exists()


def test_d12_a_plan_as_people_save_it_gives_the_clean_files_result(changed):
    clean = plan_text(criterion("true"))
    changed.write({PLAN: clean})
    expected = changed.pice("evaluate", PLAN)
    saved = "\ufeff" + clean.replace("## Contract", "## contract  ").replace("```json", "```JSON").replace(
        "\n", "\r\n"
    ).replace("- [ ] ", "-\xa0[ ]\xa0")
    changed.write({PLAN: saved})
    result = changed.pice("evaluate", PLAN)
    assert (result.code, result["usage"]["model_calls"]) == (0, 0)
    assert result["traceability"][0]["tasks"] == expected["traceability"][0]["tasks"]
    assert result["plan_trace"]["contract_sha256"] == expected["plan_trace"]["contract_sha256"]


def test_ticking_changes_one_byte(tmp_path):
    path = tmp_path / "plan.md"
    path.write_bytes(b"\xef\xbb\xbf# T\r\n\r\n```\r\n- [ ] T2: sample\r\n```\r\n- [ ] T1: a\r\n- [ ] **T2** b [ ]\r\n")
    before = path.read_bytes()
    set_tick(path, "T2", ticked=True)
    assert path.read_bytes() == before.replace(b"[ ] **", b"[x] **")


def test_new_tasks_follow_the_last_one_and_its_details(tmp_path):
    path = tmp_path / "plan.md"
    path.write_bytes(b"- [ ] Open\r\n- [x] T7: b\r\n  more\r\n\r\n## Next\r\n")
    assert add_tasks(path, ["Open", "New\n## Contract"]) == ["T8"]
    assert path.read_bytes().endswith(b"  more\r\n- [ ] T8: New ## Contract\r\n\r\n## Next\r\n")


@given(
    st.lists(st.tuples(st.integers(0, len(plan_text())), st.integers(0, 8), st.text('#`{}[]"|,:\\\n -1e', max_size=5)))
)
def test_a_damaged_plan_is_read_or_refused_with_a_cause(edits):
    text = plan_text()
    for position, length, insert in edits:
        text = text[:position] + insert + text[position + length :]
    with contextlib.suppress(InvalidFile):
        assert parse_plan("plan.md", text).text == text


@pytest.mark.parametrize(
    "text",
    [
        "pytest",
        "`uv run pytest tests/a.py::test_b -k 'a or b' --maxfail 1`",
        "python -m unittest discover -v",
        "cargo test -p core parse_date -- --nocapture && cargo clippy -- -D warnings",
        "npm run test:unit && npx tsc --noEmit",
        "go test ./... -run TestTotal",
        "bundle exec rspec spec/cart_spec.rb:12",
        "test -f docs/a.md && make test",
    ],
)
def test_runner_calls_are_commands(text):
    assert as_command(text) == text.strip("`")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "pytest passes",
        "pytest tests/a.py passes.",
        "pytest -q should be green",
        "pytest tests/a.py.",
        "Run pytest",
        "npm run deploy",
        "npm run lint:fix",
        "ruff check --fix .",
        "jest -u",
        "make test deploy_prod",
        "pytest; rm -rf data",
        "pytest && rm -rf data",
        "pytest $(reboot)",
        "pytest > out.txt",
        "pytest || true",
        "pytest --basetemp=src",
        "go test -exec=./x ./...",
        "pytest 'unclosed",
    ],
)
def test_anything_else_is_text(text):
    assert as_command(text) is None
