"""Regular expressions that are compiled when first used. A run after one edit needs few of the many hundreds."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, pattern: str, flags: int):
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # so that later uses do not come this way
        return value


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but use its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Deferred(pattern, flags))
