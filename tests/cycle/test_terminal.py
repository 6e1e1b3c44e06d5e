"""What a person reads and types in a shell: gate prompts on a real terminal, next steps, and stale passes."""

import os
import pty
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pice_tui import wording
from pice_tui.cli.grammar import read_command
from pice_tui.cli.help import GROUPS
from pice_tui.cli.parser import build_parser
from tests.support.sandbox import PLAN, criterion, plan_text, wait_until

RIGHT = {"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"}
BROKEN = {"cart.py": "broken(\n"}
GATED = {".pice/workflow.yaml": "review: {enabled: true, trigger: always}"}
PROMPT = "[l]ater? "


class Terminal:
    def __init__(self, box, args, env):
        self.keyboard, device = pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "pice_tui", *args],
            cwd=box.root,
            env=box.env | {"TERM": "dumb", "LINES": "40"} | env,
            **dict.fromkeys(("stdin", "stdout", "stderr"), device),
        )
        os.close(device)
        self.unread = b""

    def _read(self):
        """False once the program has let go of the terminal."""
        assert select.select([self.keyboard], [], [], 60)[0], self.unread.decode()
        try:
            more = os.read(self.keyboard, 2**16)
        except OSError:
            return False
        self.unread += more.replace(b"\r", b"")
        return bool(more)

    def until(self, text=PROMPT):
        while text.encode() not in self.unread:
            assert self._read(), self.unread.decode()
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode() + text

    def type(self, text):
        os.write(self.keyboard, text.encode())

    def answer(self, line):
        self.type(f"{line}\n")
        return self.until()

    def end(self, typed=""):
        if typed:
            self.type(typed)
        while self._read():
            pass
        return self.process.wait(60), self.unread.decode()


@pytest.fixture
def terminal(shop):
    opened = []

    def start(*args, **env):
        opened.append(Terminal(shop, args, env))
        return opened[-1]

    shop.script(implement=[{"write": RIGHT}])
    yield start
    for each in opened:
        each.process.kill()
        each.process.wait()
        os.close(each.keyboard)


def test_yes_approves_a_plan_but_no_other_gate(shop, terminal):
    shop.commit(GATED)
    screen = terminal("run", PLAN)
    assert "[a]pprove, [r]eject, [p]lan, [e]dit, [l]ater" in screen.until()
    assert "`sure` is not a choice" in screen.answer("sure")
    assert not shop.calls("implement")
    assert "[s]kip, [d]iff" in screen.answer("yes")
    assert "`yes` is not a choice" in screen.answer("yes")
    assert "+    return round(" in screen.answer("d")
    code, said = screen.end("a\n")
    assert (code, "✓ PASSED" in said, "pice commit" in said) == (0, True, True)


def test_keys_typed_before_the_question_do_not_answer_it(shop, terminal):
    screen = terminal("run", PLAN)
    screen.type("a\n")
    screen.until()
    code, said = screen.end("l\n")
    assert (code, "--decision approve" in said, shop.calls()) == (3, True, [])


def test_an_edited_plan_is_checked_shown_anew_and_approved_once(shop, terminal):
    draft = shop.folder / "draft.md"
    shop.program("ed", f'cp "{draft}" "$1"')
    screen = terminal("run", PLAN, EDITOR="ed", COLUMNS="300")
    screen.until()
    draft.write_text(plan_text(criterion(threshold=11)))
    assert "less than or equal to 10" in screen.answer("e")
    assert "less than or equal to 10" in screen.answer("a")
    draft.write_text(plan_text(criterion("test -f cart.py")))
    assert "test -f cart.py" in screen.answer("e")
    assert screen.end("a\n")[0] == 0
    assert len(shop.pice("audit", "gates")["decisions"]) == 1


def test_a_plan_that_changes_behind_the_prompt_is_not_approved(shop, terminal):
    screen = terminal("run", PLAN)
    screen.until()
    shop.write({PLAN: plan_text(criterion("touch ran"))})
    said = screen.answer("a")
    assert ("The plan has changed" in said, "touch ran" in said) == (True, True)
    screen.type("r\n")
    screen.until("(nothing: stop here) ")
    assert screen.end("\x04")[0] == 3
    assert shop.pice("audit", "gates")["decisions"] == []


def test_a_missing_editor_is_named(terminal):
    code, said = terminal("auto", "--edit", EDITOR="nosuch").end()
    assert (code, said) == (1, "pice: The editor `nosuch` was not found.\nSet $VISUAL or $EDITOR to yours.\n")


def test_an_interruption_at_a_prompt_gets_a_line_of_its_own(terminal):
    screen = terminal("run", PLAN)
    screen.until()
    screen.process.send_signal(signal.SIGINT)
    code, said = screen.end()
    assert (code, said.startswith("\npice: Interrupted.")) == (130, True)


@pytest.mark.parametrize("module", ["argparse", "asyncio"])
def test_an_interruption_while_loading_has_no_traceback(box, module):
    (box.folder / f"{module}.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\n")
    env = {"PYTHONPATH": str(box.folder)}
    result = box.plain("init", env=env)
    assert (result.code, result.err) == (130, "pice: Interrupted.\n")
    assert box.pice("init", env=env)["status"] == "interrupted"


def test_a_narrow_terminal_splits_no_word_and_no_id(shop, terminal):
    name = "round-the-totals-to-whole-cents"
    shop.write({PLAN: None, f".claude/plans/{name}.md": plan_text(), **RIGHT})
    shop.script(grade=[{"score": 2, "findings": "the totals are rounded in the wrong direction " * 3}])
    code, said = terminal("evaluate", name, COLUMNS="40").end()
    verdict = said[said.index("scored") : said.index("Next:")].splitlines()
    too_long = [line for line in verdict if len(line) > 40 and len(line.split()) > 1]  # a path stays whole
    assert (code, too_long, said.count("direction")) == (2, [], 3)
    listing = terminal("status", COLUMNS="40").end()[1].splitlines()
    assert listing[-2:] == [name, "  ✗ failed"]


def test_a_near_miss_of_a_name_starts_nothing(shop):
    for typo in ("totls", "Totals", "total"):
        result = shop.pice("run", typo, "--yes")
        assert (result.code, "`pice run totals`" in result["hint"]) == (1, True)
    assert (shop.calls(), shop.pice("status")["summaries"]) == ([], [])
    assert shop.pice("evaluate", "totls")["hint"] == "Did you mean `totals`?"
    shop.pice("run", "totals")
    assert shop.pice("status", "totls")["hint"] == "Did you mean `totals`?"


def test_a_stale_pass_never_reads_as_a_pass(changed):
    changed.write(GATED)
    gate = changed.pice("evaluate", PLAN)["pending_gates"][0]
    changed.write(BROKEN)
    approved = changed.plain("review-gate", "--gate-id", gate["id"], "--decision", "approve")
    for result in (approved, changed.plain("status", "totals"), changed.plain("status", "totals", "--wait")):
        assert (result.code, "(stale)" in result.out, "pice evaluate totals" in result.out) == (0, True, True)
        assert ("PASSED" in result.out, "pice commit" in result.out) == (False, False)
    assert "! stale" in changed.plain("status").out
    assert changed.plain("status", "totals", "--follow").out == "totals: stale\n"
    assert changed.pice("status", "totals")["passed"] is True
    changed.write(RIGHT)
    assert "✓ passed" in changed.plain("status").out


@pytest.mark.parametrize("edits", [{}, BROKEN])
def test_a_decision_in_json_says_whether_the_verdict_is_stale(changed, edits):
    changed.write(GATED)
    gate = changed.pice("evaluate", PLAN)["pending_gates"][0]
    changed.write(edits)
    assert changed.decide(gate)["stale"] is bool(edits)


def test_a_commit_lists_its_files_and_leaves_nothing_to_do(changed):
    changed.write({"tax.py": "RATE = 0.2\n"})
    assert "pice commit" in changed.plain("evaluate", PLAN).out
    assert changed.pice("commit", "-m", "Round", "--dry-run")["files"] == [PLAN, "cart.py", "tax.py"]
    assert f":\n  {PLAN}\n  cart.py\n  tax.py\n\nRound" in changed.plain("commit", "-m", "Round").out
    said = changed.plain("status", "totals").out
    assert ("It is committed." in said, "Next" in said) == (True, False)
    changed.commit(BROKEN)
    assert "Next" not in changed.plain("status", "totals").out


def test_a_stale_intent_is_judged_again_with_its_command(changed):
    changed.pice("evaluate", "--intent", "Round it", "--run", "test -f cart.py")
    changed.write(BROKEN)
    assert "pice evaluate --intent 'Round it' --run 'test -f cart.py'" in changed.plain("status", "intent-round-it").out


def test_a_rejected_plan_has_a_next_step(shop):
    gate = shop.pice("run", PLAN)["pending_gates"][0]
    said = shop.plain("review-gate", "--gate-id", gate["id"], "--decision", "reject", "--reason", "Too wide").out
    assert "The gate on the plan is rejected." in said
    assert "pice run totals  # have the planner revise it" in said


def test_a_background_gate_gives_its_command_and_the_daemon_goes_on(shop):
    shop.script(implement=[{"write": RIGHT, "delay": 1}])
    try:
        waiting = shop.plain("run", PLAN, "--background", "--wait")
        command = f"review-gate --gate-id {shop.pice('review-gate', '--list')['gates'][0]['id']} --decision approve"
        assert (waiting.code, command in waiting.out) == (3, True)
        assert command in shop.plain("review-gate", "--list").out
        said = shop.plain(*command.split()).out
        assert ("pice logs totals --follow" in said, "pice run" in said) == (True, False)
        wait_until(lambda: shop.pice("status", "totals")["overall_status"] == "passed")
    finally:
        stopped = shop.plain("daemon", "stop")
    assert stopped.out.startswith("Stopped the daemon.")


def test_a_roll_back_says_how_to_go_on(shop):
    shop.script(plan=[{"say": plan_text()}], implement=[{"write": RIGHT, "say": "DONE T1\n"}])
    shop.write({"SKETCH_PICODE.md": "Round the totals.\n"})
    assert shop.pice("auto", "--yes", "--no-sandbox", "--no-critic").code == 0
    said = shop.plain("rounds", "rollback", "0").out
    assert ("pice auto  #" in said, "pice evaluate TODO_PICODE  #" in said) == (True, True)


def test_seams_counts_the_checks_that_failed(box):
    box.commit({".env.example": "PORT=1\n", "app.py": "import os\n"})
    box.write({"app.py": 'import os\nKEY = os.environ["PAY_KEY"]\n'})
    checks = [check["status"] for check in box.pice("seams")["checks"] if check["status"] != "skipped"]
    assert f"✗ failed  1 of {len(checks)} seam check" in box.plain("seams").out


def test_tool_lines_name_files_from_the_project():
    root = Path("/shop")
    assert wording.tool_line("▸ Write /shop/src/a.py", root) == "▸ Write src/a.py"
    assert wording.tool_line("▸ Read /shopping/shop/a.py", root) == "▸ Read /shopping/shop/a.py"


def test_the_help_has_every_command_once_with_the_main_ones_first(box):
    commands = read_command(build_parser()).commands
    assert sorted(name for names in GROUPS.values() for name in names) == sorted(commands)
    lines = box.plain("--help", env={"COLUMNS": "80"}).out.splitlines()
    assert [line.split()[0] for line in lines[5:8]] == ["demo", "run", "evaluate"]
    assert not [line for line in lines if line.startswith("    ")], "a summary does not fit 80 columns"
