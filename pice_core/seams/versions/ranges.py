"""Version ranges as npm, Python, Bundler, Composer and Cargo write them."""

import re

from pice_core.seams.regexes import regex

type Numbers = tuple[int, ...]
_CLAUSE = regex(r"(>=|<=|~>|~=|==|!=|[<>=^~])?\s*v?(\d+(?:\.\d+)*)(?:\.[xX*])*[\w.+-]*")


def numbers(text: str) -> Numbers:
    found = re.search(r"\d+(?:\.\d+)*", text)
    return tuple(map(int, found[0].split("."))) if found else ()


def allows(wanted: str, version: Numbers) -> bool | None:
    """None if `wanted` is no range. A short version stands for its newest release, as a tag such as 3.12 does."""
    verdicts = []
    for choice in re.split(r"\|\|?", re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", wanted)):
        if _CLAUSE.sub("", choice).strip(" ,") or not (clauses := _CLAUSE.findall(choice)):
            return None
        verdicts.append(all(_meets(version, operator, numbers(bound)) for operator, bound in clauses))
    return any(verdicts)


def _meets(version: Numbers, operator: str, bound: Numbers) -> bool:
    shared = min(len(version), len(bound))
    mine, theirs = version[:shared], bound[:shared]
    if operator in ("^", "~", "~>", "~="):
        first_nonzero = next((index for index, part in enumerate(bound) if part), len(bound) - 1)
        fixed = first_nonzero + 1 if operator == "^" else 2 if operator == "~" else max(len(bound) - 1, 1)
        return mine >= theirs and mine[:fixed] == theirs[:fixed]
    return {
        ">=": mine >= theirs,
        ">": mine >= theirs,
        "<=": mine <= theirs,
        "<": mine < theirs or (mine == theirs and any(bound[shared:])),
        "!=": mine != theirs or len(version) < len(bound),
    }.get(operator, mine == theirs)
