"""Retries that a config file sets up: a count, and a pause among the keys beside it."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pice_core.seams.limits.expressions import phrase_of
from pice_core.seams.limits.facts import UNKNOWN, ZERO, Retry, Setting
from pice_core.seams.regexes import regex

_COUNT = regex(r"(.*?) ?\b(?:(?:max|num|error) )?(?:auto )?(attempts|retries|retry(?: count)?|(?<=retry )max|tries)$")
_PAUSE = regex(r"\b(?:wait duration|delay|interval|backoff|back off|wait)(?: ms| millis| seconds| base)?$")
_NO_REQUEST = regex(r"health|probe|test|login|startretries|gradle|circuit|lock|limiter|\bjobs\b|\bsteps\b|\btasks\b")
_PASSES_REQUESTS = regex(r"gateway|filters|middlewares|retry policy|\bhttp\b.* retries|zuul|ribbon")
_CLOSE_BY = 3  # lines


def retries_among(settings: Sequence[Setting]) -> Iterator[Retry]:
    pauses = [(words, setting) for setting in settings if _PAUSE.search(words := phrase_of(setting))]
    for setting in settings:
        words = phrase_of(setting)
        count = _COUNT.fullmatch(words)
        if not count or "retr" not in words or _NO_REQUEST.search(words) or setting.name.isupper():
            continue
        beside = [
            pause
            for name, pause in pauses
            if name.startswith(count[1]) and not re.search(r"\bmax\b", name[len(count[1]) :])
        ]
        pause = min(beside, key=lambda pause: abs(pause.line - setting.line), default=None)
        is_proxy = bool(_PASSES_REQUESTS.search(words))
        has_no_default = "filters" in words or "middlewares" in words
        name = count[1].partition(" instances ")[2].replace(" ", "") if "resilience" in words else ""
        yield Retry(
            setting.path,
            setting.line,
            setting.name,
            setting.value,
            pause.value if pause else ZERO if has_no_default else UNKNOWN,
            "proxy" if is_proxy else "client",
            counts_first=count[2] == "attempts",
            function=count[1],
            other_line=pause.line if pause else setting.line - 1,
            known_as=(name or "default",) if "resilience" in words else (),
            is_guess=not (is_proxy or pause or "resilience" in words),
        )


def unpaced_options(settings: Sequence[Setting]) -> Iterator[Retry]:
    """In code, the options of a library that no rule knows: a count, and close by it a pause of zero."""
    for retry in retries_among(settings) if any(setting.value == ZERO for setting in settings) else ():
        if retry.pause == ZERO and abs(retry.other_line - retry.line) <= _CLOSE_BY and retry.attempts.number:
            yield replace(
                retry,
                layer="client",
                function="",
                other_line=retry.line - 1 if retry.other_line == retry.line else retry.other_line,
            )
