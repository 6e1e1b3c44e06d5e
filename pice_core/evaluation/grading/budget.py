"""One contract's spending in one run. The most that a call could cost is set aside before it starts."""

from collections.abc import Sequence


class OverBudget(Exception):
    pass


class Budget:
    def __init__(self, limit: float, behavior: str):
        self._limit = limit
        self._behavior = behavior
        self._committed = 0.0
        self.warning: str | None = None

    @property
    def applies(self) -> bool:
        return self._limit > 0 and self._behavior != "continue"

    def reserve(self, prices: Sequence[float | None]) -> None:
        """For calls that start together: all of them, or none. An unknown price is never taken for zero."""
        needed = sum(filter(None, prices))
        problem = None
        if None in prices:
            problem = f"a grader cannot price its calls, so the budget of ${self._limit:g} cannot be kept"
        elif round(self._committed + needed, 9) > self._limit:
            left = max(self._limit - self._committed, 0)
            problem = f"the next calls could cost ${needed:.4g}, and ${left:.4g} of the ${self._limit:g} budget is left"
        if problem and self._behavior == "halt":
            raise OverBudget(problem)
        self.warning = self.warning or problem
        self._committed += needed

    def settle(self, reserved: float | None, cost: float | None) -> None:
        if cost is not None:
            self._committed += cost - (reserved or 0)
