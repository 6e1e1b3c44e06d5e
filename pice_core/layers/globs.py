"""Globs as PICE 0.9 reads them: the whole path must match, and `*` crosses `/`."""

import fnmatch
import re
from collections.abc import Callable, Iterable


def _forms(glob: str) -> list[str]:
    """fnmatch's `*` already crosses folders. What it lacks is that `**/` may match no folder at all."""
    before, *rest = re.split(r"(?<![^/])\*\*/", glob, maxsplit=1)
    return [before + middle + after for after in _forms(rest[0]) for middle in ("", "*/")] if rest else [glob]


def matcher(globs: Iterable[str]) -> Callable[[str], object]:
    """A test that is true of each path that any of the globs matches."""
    patterns = [fnmatch.translate(form) for glob in globs for form in _forms(glob)]
    return re.compile("|".join(patterns) or "(?!)").match
