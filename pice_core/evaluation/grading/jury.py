"""How sure a tally of votes is, and when more votes would not help. docs/verdicts.md explains the model."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

from pice_core.config.workflow import Algorithm

# A beta distribution of accuracy with mean 0.88, under which graders' errors correlate by 0.35.
ALPHA, BETA = 1.6343, 0.2229
_CEILINGS = (
    (0, 0.5),
    (1, 0.880),
    (2, 0.921),
    (3, 0.940),
    (4, 0.949),
    (5, 0.954),
    (7, 0.959),
    (10, 0.962),
    (20, 0.965),
)
_HIGHEST = 0.966


def _ceiling(votes: int) -> float:
    index = min(bisect_right(_CEILINGS, (votes, 1.0)), len(_CEILINGS) - 1)
    (left, low), (right, high) = _CEILINGS[index - 1], _CEILINGS[index]
    return min(low + (high - low) * (votes - left) / (right - left), _HIGHEST)


def confidence(agreeing: int, dissenting: int) -> float:
    """The chance that the agreeing side is right."""
    log_odds_against = (
        math.lgamma(ALPHA + dissenting)
        + math.lgamma(BETA + agreeing)
        - math.lgamma(ALPHA + agreeing)
        - math.lgamma(BETA + dissenting)
    )
    return round(min(1 / (1 + math.exp(log_odds_against)), _ceiling(agreeing + dissenting)), 3)


@dataclass(frozen=True)
class Tally:
    passing: int = 0
    failing: int = 0

    @property
    def votes(self) -> int:
        return self.passing + self.failing

    @property
    def confidence(self) -> float:
        return confidence(max(self.passing, self.failing), min(self.passing, self.failing))

    def reinforced(self, votes: int) -> Tally:
        """With more votes, all on the side that leads."""
        if self.passing >= self.failing:
            return Tally(self.passing + votes, self.failing)
        return Tally(self.passing, self.failing + votes)


@dataclass(frozen=True)
class Jury:
    algorithm: Algorithm
    min_confidence: float
    max_passes: int
    seats: int  # votes in a full pass
    entropy_floor: float

    @property
    def capacity(self) -> int:
        return self.max_passes * self.seats

    @property
    def is_reachable(self) -> bool:
        return confidence(self.capacity, 0) >= self.min_confidence

    def verdict(self, tally: Tally) -> Literal["passed", "failed"] | None:
        """None leaves it to a person."""
        if tally.passing == tally.failing:
            return None
        if tally.confidence >= self.min_confidence:
            return "passed" if tally.passing > tally.failing else "failed"
        return "failed" if not self.is_reachable and tally.passing == 0 else None

    def votes_wanted(self, tally: Tally) -> int:
        """How many more votes to ask for at once: at first the fewest that could decide, then one pass."""
        if not self.is_reachable:
            fewest = self.seats
        elif self.algorithm == "none":
            fewest = self.capacity
        else:
            fewest = next(n for n in range(self.seats, self.capacity + 1) if self.verdict(Tally(n)))
        return max(fewest - tally.votes, 1)

    def halt(self, tally: Tally, seats_left: int) -> str | None:
        """Why to stop here, if at all. Graders that are down cast no more votes, and the rest cast theirs."""
        room = self.capacity - tally.votes
        if tally.votes < self.seats and seats_left:
            return None
        verdict = self.verdict(tally)
        if not self.is_reachable:
            return "unreachable_confidence"
        if verdict and self.algorithm in ("bayesian_sprt", "adts"):
            return "sprt_confidence_reached" if verdict == "passed" else "sprt_rejected"
        if not seats_left:
            return "graders_down"
        if room <= 0:
            return "max_passes"
        if self.algorithm == "vec":
            gain = tally.reinforced(seats_left).confidence - tally.confidence
            return "vec_entropy" if gain < self.entropy_floor else None
        return None if self.algorithm == "none" or self.verdict(tally.reinforced(room)) else "undecidable"
