"""Bundled graders start while the commands run, and are not heard of unless they grade."""

import pytest

from tests.support.sandbox import PLAN, criterion, is_alive, plan_text


@pytest.fixture
def probed(box):
    """The file in which a Codex that never answers notes its process ids."""
    box.program("codex", f"echo $$ >> {box.folder}/probed\nexec sleep 600")
    box.commit({"cart.py": "due = 1\n"})
    box.write({"cart.py": "due = 2\n"})
    return box.folder / "probed"


def test_a_grader_that_is_still_starting_is_ended_when_a_command_fails(box, probed):
    box.write({PLAN: plan_text(criterion(f"until [ -s {probed} ]; do sleep 0.05; done; exit 1"))})
    result = box.pice("evaluate", PLAN)
    assert (result.code, result.rules) == (2, ["command_failed"])
    assert not any(map(is_alive, probed.read_text().split()))
    assert "codex" not in result.out


def test_checks_alone_start_no_grader(box, probed):
    box.write({PLAN: plan_text(criterion("sleep 1"))})
    assert box.pice("evaluate", PLAN, "--checks-only").code == 0
    assert not probed.exists()


def test_a_provider_of_your_own_waits_until_the_checks_have_passed(box, probed):
    box.configure(providers={"own": {"command": ["codex"]}}, evaluation={"primary": {"provider": "own"}})
    box.write({PLAN: plan_text(criterion("sleep 1; exit 1"))})
    assert box.pice("evaluate", PLAN).code == 2
    assert not probed.exists()


def test_a_grader_that_a_command_installs_is_found(box, probed):
    box.program("codex", "exit 1")
    box.program("later", 'case "$1" in --version) echo 1.0;; login) echo "Not logged in" >&2; exit 1;; esac')
    box.write({PLAN: plan_text(criterion(f"sleep 2; cat {box.bin}/later > {box.bin}/codex"))})
    assert "not logged in" in box.pice("evaluate", PLAN).out
