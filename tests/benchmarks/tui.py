"""The full-screen app, in a real pseudo-terminal."""

import asyncio
import random
import statistics
import sys
import time

import psutil

from pice_core.engine import Engine
from pice_core.project import Project
from tests.benchmarks.harness import IDLE_SECS, Row, idle_percent, six_gated_layers
from tests.support.sandbox import PLAN
from tests.tui.terminal import PICE, Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("ready")

Empty().run()
"""

# An agent that streams 50,000 lines a second until told to stop. Or a gigabyte, with a 50 MB line, as fast as it can.
AGENT = r"""
import json, os, sys, time

def send(**fields):
    sys.stdout.write(json.dumps({"jsonrpc": "2.0", **fields}) + "\n")
    sys.stdout.flush()

def say(text):
    send(method="response/chunk", params={"sessionId": "s", "text": text})

def stream():
    started, sent = time.monotonic(), 0
    while not os.path.exists(sys.argv[2]):
        say("".join(f"compiled module {sent + n} in 12 ms\n" for n in range(100)))
        sent += 100
        time.sleep(max(started + sent / 50_000 - time.monotonic(), 0))
    with open(sys.argv[2], "w") as file:
        file.write(str(sent / (time.monotonic() - started)))

def gigabyte():
    for _ in range(500):
        say("x" * 100_000)
    block = "\n" + "\x1b[31mwarning\x1b[0m: a line of the kind that a chatty build prints, again and again\n" * 1250
    for _ in range(950_000_000 // len(block) + 1):
        say(block)
    open(sys.argv[2], "w").close()

for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "session/send":
        {"stream": stream, "gigabyte": gigabyte}[sys.argv[1]]()
        send(id=request["id"], error={"code": -32000, "message": "that is all"})
    else:
        send(id=request["id"], result={"capabilities": {"workflow": True, "evaluation": False}, "sessionId": "s"})
"""


def rows(bench):
    box = six_gated_layers(bench.sandbox())
    assert box.pice("evaluate", PLAN).code == 3
    yield from _first_paint(box)
    yield from _idle_and_gates(box)
    yield from _keys_under_a_flood(bench)
    yield from _a_gigabyte(bench)


def _first_paint(box):
    def seconds(command, text):
        with Terminal(box, command) as terminal:
            return terminal.wait_for(text) - terminal.started

    # In pairs, so that both meet the same load. "confidence" is in the Scores pane.
    pairs = [(seconds(PICE, "confidence"), seconds([sys.executable, "-c", EMPTY_APP], "ready")) for _ in range(8)][1:]
    yield Row("first paint of a verdict", statistics.median(ours / empty for ours, empty in pairs), 2, "x an empty app")


def _idle_and_gates(box):
    with Terminal(box) as terminal:
        terminal.wait_for("6 waiting")
        terminal.read(4)
        yield Row("idle", idle_percent(terminal.process.pid, lambda: terminal.read(IDLE_SECS)), 1, "% of a core")

        async def decide_one():
            async with Engine(Project(box.root, box.env)) as engine:
                await engine.decide((await engine.waiting_gates())[0].gate.id, "approve")
                return time.perf_counter()

        delays = []
        for left in range(5, 0, -1):
            terminal.read(0.33)
            terminal.output = b""
            decided = asyncio.run(decide_one())
            delays.append(terminal.wait_for(f"{left} waiting") - decided)
        yield Row("a gate decided in another process, worst of five", 1000 * max(delays), 250, "ms")


def _with_agent(bench, mode):
    box = bench.sandbox()
    (box.folder / "agent.py").write_text(AGENT)
    command = [sys.executable, "-S", str(box.folder / "agent.py"), mode, str(box.folder / "stop")]
    box.configure(provider={"name": "chatty"}, providers={"chatty": {"command": command}})
    box.commit()
    return box


def _key_delays(terminal, presses=30):
    """From `p` in the Logs pane, while it follows, to the key bar's new label. Uneven gaps keep out of step with it."""
    gaps, delays = random.Random(0), []
    for _ in range(presses):
        sent = terminal.send("p")
        delays.append(terminal.wait_for(" follow ") - sent)
        terminal.send("p")
        terminal.wait_for(" pause ")
        terminal.read(gaps.uniform(0.05, 0.8))
    return delays


def _keys_under_a_flood(bench):
    box = _with_agent(bench, "stream")
    with Terminal(box) as terminal:
        terminal.wait_for("type a request")
        terminal.read(2)
        terminal.send("nGo\r")
        terminal.wait_for("compiled module")
        terminal.send("4")
        terminal.read(0.3)
        busy = _key_delays(terminal)
        (box.folder / "stop").touch()
        terminal.wait_for("that is all")
        terminal.read(1)
        idle = _key_delays(terminal)
    yield Row("lines a second that the agent got through", float((box.folder / "stop").read_text()), None, "lines")
    yield Row("key to repaint when idle, median", 1000 * statistics.median(idle), None, "ms")
    yield Row(
        "key to repaint under that flood, median", statistics.median(busy) / statistics.median(idle), 1.5, "x idle"
    )
    yield Row("key to repaint under that flood, worst", 1000 * max(busy), 100, "ms")


def _a_gigabyte(bench):
    box = _with_agent(bench, "gigabyte")
    with Terminal(box, size=(200, 60)) as terminal:
        terminal.wait_for("type a request")
        terminal.send("nGo\r")
        terminal.wait_for("Planning")
        terminal.send("4")
        process, peak, delays = psutil.Process(terminal.process.pid), 0, []
        while not (box.folder / "stop").exists():
            for label in (" unzoom ", " zoom "):
                assert b"\x1b[31mwarning" not in terminal.output
                sent = terminal.send("+")
                delays.append(terminal.wait_for(label) - sent)
                peak = max(peak, process.memory_info().rss)
                terminal.read(0.1)
    yield Row("peak memory over 1 GB of provider output", peak / 1e6, 150, "MB")
    yield Row("zooming a pane meanwhile, median", 1000 * statistics.median(delays), None, "ms")
