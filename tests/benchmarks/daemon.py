"""The daemon, while its one job waits for a person."""

import time

from tests.benchmarks.harness import IDLE_SECS, Row, idle_percent, six_gated_layers
from tests.support.sandbox import PLAN, wait_until


def rows(bench):
    box = six_gated_layers(bench.sandbox())
    try:
        box.pice("evaluate", PLAN, "--background")
        wait_until(lambda: box.pice("review-gate", "--list")["gates"])
        time.sleep(1)
        pid = box.pice("daemon", "status")["pid"]
        yield Row("idle, with a job at its gates", idle_percent(pid, lambda: time.sleep(IDLE_SECS)), 1, "% of a core")
    finally:
        box.pice("daemon", "stop")
