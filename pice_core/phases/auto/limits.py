"""When unattended work must stop. All of it is read from the journal, so a restart resets nothing."""

from collections.abc import Sequence

from pice_core.config.unattended import Auto
from pice_core.results import Obstacle, Round
from pice_core.state import FeatureState
from pice_core.text import count


def stalls(rounds: Sequence[Round]) -> float:
    """Since the last round that reached a new state: one for changing nothing, two for going back.

    A step such as "run the tests" is done with no change, so a ticked one counts a little less.
    """
    seen: set[str] = set()
    stalled = 0.0
    for previous, each in zip([None, *rounds], rounds, strict=False):
        if previous and each.state_before not in seen:  # a person has stepped in
            stalled = 0
        seen.add(each.state_before)
        if each.state_after not in seen:
            stalled = 0
        elif not each.blocked:
            stalled += 2 if each.state_after != each.state_before else 0.75 if each.is_ticked else 1
        seen.add(each.state_after)
    return stalled


def reached_limit(state: FeatureState, limits: Auto, state_now: str) -> Obstacle | None:
    rounds, cost, hours = state.rounds, state.total_usage.known_cost_usd, state.seconds_worked / 3600
    is_as_left = bool(rounds) and rounds[-1].state_after == state_now
    reached = {
        ("round-limit", "max_rounds", f"It has had {count(len(rounds), 'round')}"): len(rounds) >= limits.max_rounds,
        ("time-limit", "max_hours", f"It has worked for {hours:.2f} hours"): hours >= limits.max_hours,
        ("cost-limit", "max_cost_usd", f"It has cost ${cost:.2f}"): cost >= limits.max_cost_usd,
        ("stalled", "max_stalls", "Its last rounds changed nothing, or undid each other"): is_as_left
        and stalls(rounds) >= limits.max_stalls,
    }
    for (status, key, what), is_reached in reached.items():
        if is_reached:
            hint = f"The work so far is kept. To go on, raise auto.{key} in .pice/config.toml and run `pice auto`."
            return Obstacle(status, f"{what}, so it stops.", hint)
    return None
