"""Matches the name that a model implies with the names that migrations wrote. Case never matters.

A name may carry marks: `~userName` is spelled by a naming strategy, so underscores may differ; `~User+` may also be
plural; `*users` follows a prefix that is set elsewhere, and `price_*` is any column that starts so.
"""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from pice_core.seams.regexes import regex

_IRREGULAR = {"person": "people", "child": "children", "man": "men", "ium": "ia", "tum": "ta", "ion": "ia"}
_IRREGULAR |= {"is": "es", "ex": "ices", "ix": "ices", "f": "ves", "fe": "ves", "y": "ies", "us": "i", "z": "zzes"}
_WORD_START = regex(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def squeezed(name: str) -> str:
    return name.strip("~*+").replace("_", "").lower()


def find(name: str, among: Collection[str]) -> str | None:
    """`among` holds lower-case names."""
    bare = name.strip("~*+").lower()
    if name.startswith("*"):
        return min((other for other in among if other == bare or other.endswith(f"_{bare}")), key=len, default=None)
    if not name.startswith("~"):
        return bare if bare in among else None
    if (usual := shown(name).lower()) in among:
        return usual
    wanted = spellings(name)
    return next((other for other in among if other.replace("_", "") in wanted), None)


def get[T](name: str, among: Mapping[str, T]) -> T | None:
    return among.get(find(name, among) or "")


def spellings(name: str) -> set[str]:
    """Squeezed, and without any prefix."""
    word = squeezed(name)
    if not name.endswith("+"):
        return {word}
    irregular = (word.removesuffix(one) + many for one, many in _IRREGULAR.items() if word.endswith(one))
    return {word, f"{word}s", f"{word}es", *irregular}


@lru_cache(maxsize=2**14)
def shown(name: str) -> str:
    """As the usual naming strategy would spell it."""
    bare = name.strip("~*+")
    if name.startswith("~"):
        bare = _WORD_START.sub("_", bare).lower()
    if not name.endswith("+"):
        return bare
    return re.sub(r"(?<![aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", bare)) + "s"
