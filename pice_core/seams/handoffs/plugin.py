"""Which files are searched for handoffs, and how."""

from collections.abc import Iterator
from functools import cache

from pice_core.seams.extraction import Extractor
from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.handoffs.accesses import read_accesses, read_proxied
from pice_core.seams.handoffs.check import find_handoffs, has_handoffs
from pice_core.seams.handoffs.code import read_by_rules
from pice_core.seams.handoffs.constants import read_constants
from pice_core.seams.handoffs.libraries import libraries, read_implied
from pice_core.seams.keywords import Keywords
from pice_core.seams.problems import Check
from pice_core.seams.text import CODE, CONFIG, SCRIPT, Text

_ABOUT_CREDENTIALS = ("auth", "token", "header", "cookie", "storage", "session", "srf", "jwt", "signature")


@cache
def _keywords() -> Keywords:
    spellings = (spelling for word in _ABOUT_CREDENTIALS for spelling in (word, word.title(), word.upper()))
    return Keywords([*spellings, '"X-', "'X-", '"x-', "'x-", *(word for each in libraries() for word in each.holds)])


def _read_code(file: File) -> Iterator[Fact]:
    if (held := _keywords().found_in(file.text) - {""}) and (text := Text(file)).is_written:
        yield from read_accesses(text)
        yield from read_by_rules(text) if file.language else ()
        yield from read_constants(text, is_config=False)
        yield from read_implied(text, held)


def _read_config(file: File) -> Iterator[Fact]:
    if (_keywords().found_in(file.text) - {""} or "$http_" in file.text) and (text := Text(file)).is_written:
        yield from read_proxied(text)
        yield from read_constants(text, is_config=True)


EXTRACTORS = [
    Extractor(CODE, _read_code),
    Extractor(rf"{CONFIG}|{SCRIPT}|(?:openapi|swagger)[^/]*\.json$", _read_config),
]
CHECKS = [Check("auth_handoff", find_handoffs, has_handoffs)]
