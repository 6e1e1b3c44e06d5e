"""Every command, the situation that it is timed in, and the keys that do the same in the app."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tests.benchmarks.scale.project import Generated as In


class Keys(NamedTuple):
    """Timed from the first key until each of `shown` has come on screen, in turn."""

    typed: str
    shown: Sequence[str]


def keys(typed, *shown):
    return Keys(typed, shown)


class Command(NamedTuple):
    """A command that takes --background is timed through the daemon too."""

    words: str  # blanks are filled from the project; empty for what only the app does
    situation: Callable[[In], None] = In.anyhow
    app: Sequence[Keys] = ()
    remark: str = ""
    is_json_only: bool = False


OPENING = keys("", "PASSED")
_JUDGE = keys("v", "RUNNING", "PASSED")
_TO_THE_GATE, _APPROVE = "WAITS FOR YOU", keys("a", "RUNNING", "PASSED")

# In an order that needs few changes of situation. `init` and `chat` do away with the settings, so they come last.
COMMANDS = [
    Command("plan '{request}'", In.requested, [keys(":plan_only\r{request}\r", "RUNNING", "The plan is ready")]),
    Command("run {feature} --yes", In.planned, [keys("x", _TO_THE_GATE), _APPROVE]),
    Command("evaluate {feature}", In.changed, [_JUDGE], "a new change"),
    Command("evaluate {feature}", In.passed, [_JUDGE], "unchanged"),
    Command("", In.passed, [OPENING], "Open the app"),
    Command("", In.passed, [keys("d", "@@")], "Open the diff"),
    Command("", In.passed, [keys("d", "@@"), keys("/absent\r", "There is no")], "Open it, and search all of it"),
    Command("", In.passed, [keys("h", "Ended after")], "Open the history"),
    Command("status", In.passed, [keys("f", "Features")]),
    Command(
        "status {feature}",
        In.passed,
        [keys("ffeature-1\r", "feature-1", "The working tree has changed")],
        "of one feature",
    ),
    Command("logs", In.passed, [keys("4+", "unzoom")]),
    Command("report", In.passed, [keys(":markdown\r", "Copied")]),
    Command("findings list", In.passed),
    Command("seams", In.passed),
    Command("review", In.passed, [keys(":as advice\r", "This is advice")]),
    Command("prime", In.passed),
    Command("handoff --output ../HANDOFF.md", In.passed),
    Command("commit --dry-run", In.passed, remark="a dry run"),
    Command("evaluate {feature}", In.edited, [_JUDGE], "after one edit"),
    Command("hook stop", In.edited, is_json_only=True),
    Command("commit -m Done", In.uncommitted, [keys("mDone\r", "Committed")]),
    Command("review-gate --list", In.gated, [keys("5+", "unzoom")], "listing"),
    Command("review-gate --gate-id {gate} --decision approve", In.gated, [keys("a", "waiting")], "deciding"),
    Command("audit gates"),
    Command("findings dismiss {finding} --reason Wrong", In.failed, [keys("iWrong\r", "Dismissed")]),
    Command("audit actions"),
    Command("self-heal {feature}", In.merged),
    Command("execute {feature}", In.planned, [keys(":execute\r", "ready to be judged")]),
    Command("cancel", In.running, [keys("\x18y", "INTERRUPTED")]),
    Command("auto --yes --no-sandbox", In.sketched, [keys(":no sandbox\ry", _TO_THE_GATE), _APPROVE]),
    Command("rounds list", In.worked_unattended),
    Command("rounds show 1", In.worked_unattended, [keys("1jd", "@@")]),
    Command("rounds rollback 0", In.at_the_last_round, [keys("1j:go back\ry", "RUNNING", "NOT JUDGED")]),
    Command("metrics", app=[keys(":metrics\r", "Mean score")]),
    Command("benchmark"),
    Command("layers detect"),
    Command("layers list"),
    Command("layers check"),
    Command("layers graph", app=[keys("2+", "unzoom")]),
    Command("layers which part0/a.py"),
    Command("memory status"),
    Command("memory list"),
    Command("memory show {memory}", In.remembered),
    Command("memory delete {memory}", In.remembered),
    Command("memory prune --before 2026-01-01", In.remembered),
    Command("validate"),
    Command("doctor"),
    Command("completions bash"),
    Command("demo"),
    Command("daemon start", In.daemon_down),
    Command("daemon status", In.daemon_up),
    Command("daemon logs", In.daemon_up),
    Command("daemon restart", In.daemon_up),
    Command("daemon stop", In.daemon_up),
    *(Command(f"box {action}", In.with_an_engine) for action in ("start", "status", "stop", "clean")),
    Command("init", In.bare),
    Command("chat", In.with_claude, [keys("t", "Claude is here")], is_json_only=True),
]

NOT_TIMED = {"box attach": "It is a shell, which lasts until its user leaves."}
