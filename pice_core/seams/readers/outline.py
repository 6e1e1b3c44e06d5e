"""The lines of a file of any kind that could hold a setting, and the keys that they are nested under.

This knows no grammar, so that it reads a template, a config format and a language that pice has never met alike.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from pice_core.seams.files import File
from pice_core.seams.identifiers import words_of
from pice_core.seams.keywords import Keywords
from pice_core.seams.regexes import regex

_LONGEST_LINE = 300
_MOST_CONTINUED = 6  # lines
_FARTHEST_PARENT = 200  # lines
_COMMENT_MARKS = ("#", "//", "*", "/*", ";", "<!--", "{#", "<%#")
_RUSTS_TESTS = "\n#[cfg(test)]\nmod "
_TRAILING_COMMENT = regex(r"\s+(?:#(?![\[{])|//|/\*).*")
_PROSE = regex(
    r"(?:echo|printf?|println|puts|raise|throw|assert\w*|(?:self\.|this\.|app\.)?(?:console|_?log\w*|fmt\.Print\w*))\b"
    r"(?![\"']?\s*[:=])|[\"']?(?:description|desc|doc|help|usage|examples?|placeholder|hint|message)[\"']?\s*[:=]",
    re.I,
)
_KEY = regex(
    r"""(?:(?:-|export|public|private|static|final|pub|const|let|var|val|class|struct|type|String|int)\s+)*["'$<]?"""
    r"(?!(?:if|else|elif|try|except|for|while|with|return|def|fn|func|function|async|await|case|switch)\b)([A-Za-z_][\w.-]*)"
)
_OPENS_SETTINGS = regex(r"[^(]*(?:[:={\[]|= \S+\(\{?|\(\{)$|class |[\w.]+\($")
_SECTION = regex(r"\[+([\w.:-]+)\]+$")
_NAMES_ITS_BLOCK = regex(r"""(?:- )?["']?(?:[nN]ame|key)["']?\s*[:=]""")
_OPENS = ("{", "(", "[", "=", "||", "??", "?", "=>")
_RUN_TOGETHER = regex(r"(?<=[A-Z]{2})(?<!SUP|ANS)(?<!RE|IM|EX)(?=(?:PORT|HOST)(?![A-Z]))")


class Statement(NamedTuple):
    line: int
    text: str  # with the lines that continue it, one a line and with no comments


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """Of `db.hostName`, `DB_HOST_NAME`, `PGHOST` or `--db-host-name`, in lower case."""
    return tuple(words_of(_RUN_TOGETHER.sub("_", name)))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


class Cues:
    """Regular expressions, each searched for only in a text that holds one of its keywords."""

    def __init__(self, keywords: dict[str, list[str]]):
        self._patterns = {word: pattern for pattern, each in keywords.items() for word in each}

    @cached_property
    def _keywords(self) -> Keywords:
        return Keywords(self._patterns)

    def offsets(self, text: str) -> Iterator[int]:
        for pattern in {self._patterns[word] for word in self._keywords.found_in(f"\n{text}") if word}:
            yield from (found.start() for found in re.finditer(pattern, text))


class Outline:
    def __init__(self, file: File):
        self._file = file

    @cached_property
    def _lines(self) -> list[str]:
        return self._file.text.split("\n")

    def statements(self, cues: Cues) -> Iterator[Statement]:
        """Those in which a cue is found, but for comments, docstrings and messages to people."""
        text = self._file.text.partition(_RUSTS_TESTS)[0] if self._file.language == "rust" else self._file.text
        index = counted = 0
        for start in sorted({text.rfind("\n", 0, offset) + 1 for offset in cues.offsets(text)}):
            index += text.count("\n", counted, start)
            counted = start
            is_docstring = self._file.language == "python" and text.count('"""', 0, start) % 2
            if not is_docstring and self._code(index):
                yield self._statement(index)

    def _code(self, index: int) -> str:
        line = self._lines[index].strip() if 0 <= index < len(self._lines) else ""
        is_comment = line.startswith((*_COMMENT_MARKS, '"""')) and not line.startswith("#[")
        return "" if is_comment or len(line) > _LONGEST_LINE or _PROSE.match(line) else _TRAILING_COMMENT.sub("", line)

    def _statement(self, index: int) -> Statement:
        parts = [self._code(index)]
        depth, is_open = _depth(self._lines[index]), parts[0].endswith(_OPENS)
        is_block = bool(_NAMES_ITS_BLOCK.match(parts[0]))  # as a flag's or a variable's name is, with its value below
        for below in range(index + 1, min(index + 1 + _MOST_CONTINUED, len(self._lines))):
            code, step = self._code(below), _depth(self._lines[below]) - depth
            is_continued = step > 0 and (is_open or code.startswith((".", "?", "|")))
            belongs = (step >= 0 and not code.startswith("- ")) if is_block else is_continued
            if not belongs:
                break
            parts.append(code)
        if self._file.language == "rust" and (above := self._code(index - 1)).startswith("#["):
            return Statement(index, f"{parts[0]} {above}")  # a field's default stands above its name
        return Statement(index + 1, "\n".join(parts))

    def setting(self, line: int, text: str) -> tuple[str, str]:
        """Of a config file's statement: the words of its whole key, and its value."""
        key, value, *_ = (*re.split(r"\s*[=:]\s*", text.partition("\n")[0], maxsplit=1), "")
        return " ".join(words(".".join([*self.parents(line), key]))), value.strip("\"'")

    def parents(self, line: int) -> list[str]:
        """The outermost first. In code, only the nearest."""
        found: list[str] = []
        depth = _depth(self._lines[line - 1])
        for index in range(line - 2, max(line - _FARTHEST_PARENT, -1), -1):
            if not self._file.language and (section := _SECTION.match(self._lines[index].strip())):
                return [section[1], *found]
            if _depth(self._lines[index]) < depth and (code := self._code(index)):
                depth = _depth(self._lines[index])
                if (key := key_of(code)) and (_OPENS_SETTINGS.match(code) or not self._file.language):
                    found.insert(0, key)
                if self._file.language:
                    break
        return found


def key_of(text: str) -> str:
    """The name that a statement starts with."""
    return key[1] if (key := _KEY.match(text)) else ""
