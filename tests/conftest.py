import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.sandbox import PLAN, Sandbox, plan_text

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell starts its background jobs with Ctrl-C ignored, and every process under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--snapshot-update", action="store_true", help="write the app's snapshots anew")


@pytest.fixture
def box(tmp_path):
    """An empty repository, with no commit."""
    return Sandbox(tmp_path)


@pytest.fixture
def shop(box):
    """A repository with one commit, scripted providers that approve, and an untracked plan."""
    box.script()
    box.commit({"cart.py": "def total(prices):\n    return sum(prices)\n", ".gitignore": "__pycache__/\n"})
    box.write({PLAN: plan_text()})
    return box


@pytest.fixture
def changed(shop):
    """The same, with an uncommitted change to judge."""
    shop.write({"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"})
    return shop
