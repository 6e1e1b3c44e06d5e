"""The real command in real terminals: tmux, and a bare pseudo-terminal."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest

from pice_tui.steering.board import SETTLE_SECS
from tests.support.sandbox import PLAN, criterion, is_alive, plan_text, wait_until
from tests.tui.terminal import PICE, Terminal


class Tmux:
    def __init__(self, box):
        self._box = box
        self._env = {name: value for name, value in box.env.items() if name != "COLUMNS"} | {"SHELL": "/bin/sh"}

    def run(self, *args):
        # A relative path, as a socket's may not be long.
        command = [shutil.which("tmux"), "-u", "-f", os.devnull, "-S", "tmux.socket", *args]
        return subprocess.run(command, cwd=self._box.folder, env=self._env, capture_output=True, text=True).stdout

    def keys(self, *keys):
        self.run("send-keys", *keys)

    def sees(self, *texts):
        try:
            wait_until(lambda: all(text in self.run("capture-pane", "-p") for text in texts))
        except AssertionError:
            pytest.fail(f"{texts} never showed:\n{self.run('capture-pane', '-p')}")

    def approve(self):
        time.sleep(SETTLE_SECS + 0.2)  # as long as a gate must have been on screen
        self.keys("a")


@pytest.fixture
def tmux(box):
    if not shutil.which("tmux"):
        assert not os.environ.get("CI"), "CI needs tmux"
        pytest.skip("tmux is not installed")
    yield (tmux := Tmux(box))
    tmux.run("kill-server")


def test_the_whole_cycle_by_keyboard_in_tmux(shop, tmux):
    wrong, right = ({"cart.py": f"def total(prices):\n    return {how}(sum(prices))\n"} for how in ("int", "round"))
    plan = plan_text(criterion("grep -q round cart.py"))
    shop.script(plan=[{"say": plan}], implement=[{"write": wrong, "say": "DONE T1\n"}, {"write": right}])
    shop.program("ed-it", 'echo "editing $1"; read line; echo "# $line" >> "$2"')
    shop.commit({PLAN: None, ".pice/workflow.yaml": "review: {enabled: true, trigger: always}"})
    command = f"cd {shlex.quote(str(shop.root))}; EDITOR=ed-it {shlex.join(PICE)}; echo exit $?; read line"
    tmux.run("new-session", "-d", "-x", "80", "-y", "24", command)

    tmux.sees("type a request")
    tmux.keys("n", "Round all the totals", "Enter")
    tmux.sees("WAITS FOR YOU", "$ grep -q round cart.py")
    tmux.approve()
    tmux.sees("WAITS FOR YOU", "It always needs a review.", "fixed")
    tmux.keys("d")
    tmux.sees("+     return round(sum(prices))")
    tmux.approve()
    tmux.sees("✓ PASSED")
    tmux.keys("d")
    tmux.sees("@@")
    tmux.keys("Down", "Down", "Down", "e")
    tmux.sees("editing +2")
    tmux.keys("typed in the editor", "Enter")
    tmux.sees("Diff")
    tmux.keys("q")
    tmux.sees("PASSED, STALE")
    tmux.keys("q")
    tmux.sees("exit 0")
    assert shop.read("cart.py").endswith("# typed in the editor\n")


def test_no_color_sends_no_colour(changed):
    changed.pice("evaluate", PLAN)
    with Terminal(changed, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("PASSED")
        seen = terminal.output
        for keys, text in (("d", "round(sum"), ("/abc", "abc")):
            terminal.send(keys)
            terminal.wait_for(text)
            seen += terminal.output
    codes = {int(code) for codes in re.findall(rb"\x1b\[([\d;]+)m", seen) for code in codes.split(b";")}
    assert codes <= {0, 1, 2, 3, 4, 7, 39, 49}


def test_closing_the_terminal_ends_the_agent_and_leaves_the_run_resumable(shop):
    shop.script(plan=[{"hang": True}])
    with Terminal(shop) as terminal:
        terminal.wait_for("Totals")
        terminal.send("nRound\r")
        (call,) = wait_until(lambda: terminal.read(0.05) or shop.calls())
        terminal.process.send_signal(signal.SIGHUP)
        wait_until(lambda: terminal.read(0.05) or terminal.process.poll() is not None)
        assert b"Traceback" not in terminal.output
    assert not is_alive(call["pid"])
    assert shop.pice("status", "round")["overall_status"] == "failed-interrupted"


def test_a_verdict_rings_and_sends_a_desktop_notice(changed):
    with Terminal(changed) as terminal:
        terminal.wait_for("Tasks")
        terminal.send("v")
        terminal.wait_for("\x1b]9;pice: totals: passed\x1b\\")
        terminal.wait_for("\a")


def test_a_crash_is_named_and_shows_no_local_variable(shop):
    crashing = (
        "import os; from pice_tui.cli.main import main; from pice_tui.panes.bars import Bar\n"
        "def render_line(self, y): key = os.environ['KEY']; 1 / 0\n"
        "Bar.render_line = render_line; main()"
    )
    with Terminal(shop, [sys.executable, "-c", crashing], env={"KEY": "hunter2"}) as terminal:
        terminal.wait_for("pice: ZeroDivisionError", "last-error.txt")
        wait_until(lambda: terminal.read(0.05) or terminal.process.poll() is not None)
        assert b"hunter2" not in terminal.output
    assert terminal.process.returncode == 1
    assert "in render_line" in next(shop.home.rglob("last-error.txt")).read_text()


def test_what_is_slow_to_import_waits_until_after_the_first_paint():
    slow = {"pydantic", "markdown_it", "pygments", "watchfiles", "yaml", "rustworkx"}
    code = f"import sys, pice_tui.app; print(sorted({slow} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
