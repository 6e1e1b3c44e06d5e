import pytest

from tests.support.agents import real_agents


@pytest.fixture
def cart(box):
    """A repository with one commit and no config."""
    box.commit({"cart.py": "def total(prices):\n    return sum(prices)\n", ".gitignore": "__pycache__/\n"})
    return box


@pytest.fixture(params=["claude", "codex"])
def agent(request, cart):
    """Each real agent in turn, as the only one installed."""
    with real_agents(cart, request.param) as agents:
        agents.name = request.param
        agents.provider = {"claude": "claude-code", "codex": "codex"}[request.param]
        yield agents


@pytest.fixture
def claude(cart):
    with real_agents(cart, "claude") as agents:
        yield agents


@pytest.fixture
def codex(cart):
    with real_agents(cart, "codex") as agents:
        yield agents


@pytest.fixture
def both(cart):
    with real_agents(cart, "claude", "codex") as agents:
        yield agents
