"""Which files are searched for handoffs, and how."""

from collections.abc import Iterator
from functools import cache, partial

from pice_core.seams.extraction import Extractor
from pice_core.seams.facts import Fact
from pice_core.seams.files import SOURCE, File
from pice_core.seams.handoffs.accesses import read_accesses
from pice_core.seams.handoffs.check import find_handoffs, has_handoffs
from pice_core.seams.handoffs.code import read_by_rules
from pice_core.seams.handoffs.constants import read_constants
from pice_core.seams.handoffs.examples import read_examples
from pice_core.seams.handoffs.libraries import libraries, read_implied
from pice_core.seams.handoffs.literals import read_schemes, read_spellings
from pice_core.seams.handoffs.secrets import read_secrets
from pice_core.seams.handoffs.uses import handoff
from pice_core.seams.keywords import Keywords
from pice_core.seams.places import CODE, CONFIG, SCRIPT
from pice_core.seams.problems import Check
from pice_core.seams.text import Text

_ABOUT_CREDENTIALS = ("auth", "token", "header", "cookie", "storage", "session", "srf", "jwt", "signature")
_STARTS_A_HEADER = ('"X-', "'X-", '"x-', "'x-", " X-", ":X-", "HTTP_", "$http_", "SecureStore")
_HANDS_A_FILE = ("secrets:", "/run/secrets/")


@cache
def _keywords() -> Keywords:
    spellings = (spelling for word in _ABOUT_CREDENTIALS for spelling in (word, word.title(), word.upper()))
    return Keywords(
        [*spellings, *_STARTS_A_HEADER, *_HANDS_A_FILE, *(word for library in libraries() for word in library.holds)]
    )


def _read(file: File, *, is_config: bool) -> Iterator[Fact]:
    if not ((held := _keywords().found_in(file.text) - {""}) and (text := Text(file)).is_written):
        return
    uses = [*read_spellings(text), *(() if held.isdisjoint(_HANDS_A_FILE) else read_secrets(text))]
    if not is_config:
        uses += (*read_accesses(text), *read_schemes(text), *(read_by_rules(file) if file.language else ()))
        yield from read_implied(text, held)
    yield from dict.fromkeys(filter(None, (handoff(text, use) for use in uses)))
    yield from read_constants(text, is_config=is_config)


EXTRACTORS = [
    Extractor(CODE, partial(_read, is_config=False)),
    Extractor(rf"{CONFIG}|{SCRIPT}|(?:openapi|swagger)[^/]*\.json$", partial(_read, is_config=True)),
    Extractor(
        rf"{SOURCE}|\.(?:http|rest|bru|hurl)$|(?i:(?:readme|api|auth)[^/]*\.(?:mdx?|rst)|(?:openapi|swagger)[^/]*\.(?:json|ya?ml))$",
        read_examples,
        in_tests=True,
    ),
]
CHECKS = [Check("auth_handoff", find_handoffs, has_handoffs)]
