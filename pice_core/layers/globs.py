"""Globs as PICE 0.9 reads them: the whole path must match, and `*` crosses `/`."""

import fnmatch
import re
from collections.abc import Callable, Iterable

MAX_GLOB_LENGTH = 1000

_CLASS = r"\[!?+\]?+[^\]]*+\]"
_STEP = re.compile(rf"(?P<stars>(?:(?<![^/])\*\*/)*+\**)(?P<fixed>(?:{_CLASS}|[^*])*+)")
_MISTAKES = {
    r"^\s*$": "is empty",
    r"^!": "starts with `!`, which does not negate; list it under `exclude`",
    r"(?:^|/)\.\.?(?:/|$)|^/|//": "should be a plain path from the project's root, with no `./`, `../` or leading `/`",
    r"/$": "ends in `/`, as no file does; add `**`",
    r"\\": "has a backslash; separate folders with `/`, and write a literal `[` as `[[]`",
    r"\{[^{}]*,[^{}]*\}": "has braces, which are not expanded; write one glob for each choice",
    r"\[": "has a `[` that is never closed; write a literal one as `[[]`",
    r"[^/]\*\*|\*\*[^/]": "has `**` inside a name; `*` alone already crosses folders",
}
_SETTINGS_OR_OUTPUT = re.compile(r"(?:^|/)(?:\.|(?:node_modules|target|dist|build|__pycache__)/)")
_ORDINARY = re.compile(r"[\w./-]*")
_ROUTE_FOLDER = re.compile(r"(?<![^/])(?:\[[A-Za-z_]\w+\]|\[\[?\.\.\.\w+\]\]?|\[\[\w+\]\])(?![^/])")


def _pattern(glob: str) -> str:
    """What follows a star has a fixed length, so its earliest match is the best and nothing need backtrack."""
    steps = [step for step in _STEP.findall(glob) if any(step)]
    pattern = ""
    for number, (stars, fixed) in enumerate(steps, 1):
        text = fnmatch.translate(fixed)[: -len(r"\Z")]
        whole_folders = stars.endswith("/")
        if not stars:
            pattern += text
        elif number == len(steps):
            pattern += ("(?:.*/)?" if whole_folders else ".*") + text
        else:
            pattern += f"(?>{'(?:[^/]*+/)*?' if whole_folders else '.*?'}{text})"
    return pattern


def matcher(globs: Iterable[str]) -> Callable[[str], object]:
    """A test that is true of each path that any of the globs matches."""
    return re.compile("|".join(map(_pattern, globs)) or "(?!)", re.DOTALL).fullmatch


def literal(path: str) -> str:
    """A glob for this very path. `?` stands in for a character that a glob cannot hold."""
    if _ORDINARY.fullmatch(path):
        return path
    escaped = re.sub(r"[\[*?{]", r"[\g<0>]", path)
    return "".join(c if c.isprintable() and c != "\\" else "?" for c in re.sub(r"^[! ]", "?", escaped))


def mistake(glob: str) -> str | None:
    """Why this glob cannot mean what its author meant."""
    if len(glob) > MAX_GLOB_LENGTH:
        return f"a glob is over the limit of {MAX_GLOB_LENGTH:,} characters"
    if folder := _ROUTE_FOLDER.search(glob):
        return (
            f"`{folder[0]}` in `{glob}` matches one character; for a folder of that name write `{literal(folder[0])}`"
        )
    bare = re.sub(_CLASS, "?", glob)
    return next((f"`{glob}` {why}" for sign, why in _MISTAKES.items() if re.search(sign, bare)), None)


def is_passed_over(path: str) -> bool:
    """Tools' settings and output need no glob to cover them, in any project."""
    return bool(_SETTINGS_OR_OUTPUT.search(path))
