"""From one file to its facts."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pice_core.seams.facts import Fact, Packed, Unreadable, pack
from pice_core.seams.files import File, ParseError, is_foreign, is_test
from pice_core.text import one_line

_START_OF_A_NAME = "(?:^|/)"
_MAX_SOURCE_CHARS = 2**20
_MINIFIED_LINE_CHARS = 500  # on average


@dataclass(frozen=True)
class Extractor:
    """`extract` may depend on nothing but the file's path and text, since its answer is cached by those."""

    paths: str  # a regular expression, searched for in the path
    extract: Callable[[File], Iterable[Fact]]
    keywords: tuple[str, ...] = ()  # if any are given, the text must hold one
    in_tests: bool = False

    @cached_property
    def takes(self) -> Callable[[str], object]:
        """Whether it reads the file at a path."""
        rest = self.paths.removeprefix(_START_OF_A_NAME)
        if rest == self.paths or "^" in rest.replace("[^", ""):
            return re.compile(self.paths).search
        search = re.compile(f"/{rest}").search  # several times as fast, since it starts with a literal
        return lambda path: search(f"/{path}")


def named(*names: str) -> str:
    """The `paths` of files with one of these names, each a regular expression."""
    return rf"{_START_OF_A_NAME}(?:{'|'.join(names)})$"


def wanting(path: str, extractors: Sequence[Extractor]) -> list[Extractor]:
    found = [extractor for extractor in extractors if extractor.takes(path)]
    if not found or is_foreign(path):
        return []
    return [extractor for extractor in found if extractor.in_tests] if is_test(path) else found


def extract(path: str, content: bytes | None, extractors: Sequence[Extractor]) -> Packed:
    """Never raises for what a file holds: it gives an `Unreadable` fact. `content` is None if it cannot be had."""
    if content is None or b"\0" in content[:8000]:  # a snapshot's note in place of a huge file holds a NUL too
        return pack([Unreadable(path, 1, "it is binary, too large or missing", wholly=True)])
    file = File(path, content)
    if file.language and len(file.text) > _MINIFIED_LINE_CHARS * (file.text.count("\n") + 20):
        return {}
    if file.language and len(file.text) > _MAX_SOURCE_CHARS:
        return pack([Unreadable(path, 1, "it is over 1 MB of source", wholly=True)])
    facts: list[Fact] = []
    fault = None
    for extractor in extractors:
        if extractor.keywords and not any(map(file.holds, extractor.keywords)):
            continue
        try:
            facts += list(extractor.extract(file))
        except ParseError as error:
            fault = Unreadable(path, error.line, one_line(str(error)), wholly=True)
        except RecursionError:
            fault = Unreadable(path, 1, "it is nested too deeply", wholly=True)
        except KeyboardInterrupt, SystemExit:
            raise
        except BaseException as error:  # a panic in a parser is no Exception
            fault = Unreadable(path, 1, one_line(f"{type(error).__name__}: {error}"), wholly=True)
    if fault is None and (line := file.syntax_error_line()):
        fault = Unreadable(path, line, "it has a syntax error", wholly=False)
    return pack([*facts, fault] if fault else facts)
