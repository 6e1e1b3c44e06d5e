"""Where each pane goes. A pane takes the height that it needs, and folds to its title where there is none to give."""

from collections.abc import Mapping, Sequence

_COLUMNS = (
    (170, ((("plan",), 30), (("layers", "scores"), 34), (("logs", "gates"), 36))),
    (116, ((("plan", "layers"), 45), (("scores", "logs", "gates"), 55))),
    (0, ((("plan", "layers", "scores", "logs", "gates"), 100),)),
)
_MOST_URGENT_FIRST = ("gates", "scores", "layers", "plan", "logs")
_LEAST_OPEN = 5
_TALL = 30


def columns(width: int) -> list[tuple[Sequence[str], int, int]]:
    """Each column's panes, its left edge and its width."""
    left = 0
    result: list[tuple[Sequence[str], int, int]] = []
    for names, percent in (chosen := next(each for least, each in _COLUMNS if width >= least)):
        own = width - left if names == chosen[-1][0] else width * percent // 100
        result.append((names, left, own))
        left += own
    return result


def heights(total: int, wanted: Mapping[str, int], empty: Sequence[str], current: str) -> dict[str, int]:
    """For one column. They add up to `total`, where that gives each pane a line."""
    given = dict.fromkeys(wanted, 1)

    def spare() -> int:
        return max(total - sum(given.values()), 0)

    def grow(name: str, to: int) -> None:
        given[name] += max(min(to - given[name], spare()), 0)

    if current in wanted:
        grow(current, min(wanted[current], total * 2 // 3 if total < _TALL else total * 2 // 5))
    for name in _MOST_URGENT_FIRST:
        is_worth_room = name not in empty or total >= _TALL or len(wanted) < len(_MOST_URGENT_FIRST)
        if name in wanted and is_worth_room and (least := min(wanted[name], _LEAST_OPEN)) - given[name] <= spare():
            grow(name, least)
    opened = [name for name in _MOST_URGENT_FIRST if given.get(name, 1) > 1]
    while spare() and (hungry := [name for name in opened if given[name] < wanted[name]]):
        grow(smallest := min(hungry, key=given.__getitem__), given[smallest] + 1)
    grow(current if current in wanted else max(given, key=given.__getitem__), total)
    return given
