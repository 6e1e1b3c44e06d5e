"""The cases that a test is run on: the rows of its tables."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pice_core.evaluation.guards.tests.bindings import Bindings
from pice_core.evaluation.guards.tests.claims import with_status_codes
from pice_core.evaluation.guards.tests.languages import Role
from pice_core.evaluation.guards.tests.outline import Span
from pice_core.evaluation.guards.tests.units import Excerpt, Unit
from pice_core.evaluation.guards.tests.words import NAME, Words, is_string, split, words_of

_ITERATES = re.compile(r"\.\s*(?:each\w*|forEach|for_each)\b")
_GIVES_CASES = re.compile(r"(?i)param|\.each|\.for\b|Source\b|provider|case\b|testWith|->with\(|@data\b")
_LIST_MAKER = re.compile(r"(?:(?:Stream|List|Set)\.of|asList|(?:list|array|set|map)Of|vec!)\s*$")
_LABEL = re.compile(r"(?i)(?:test_?)?name|desc(?:ription)?|title|label|id|scenario|comment|reason|marks")
_JOINS_TABLES = re.compile(r"\s*(?:append|slices\.Concat|(?:itertools\.)?chain)\(")
_JOINED = re.compile(r"(?:append|Concat|Clone|chain)\((\w+)[,)]")
_SLICED = re.compile(r"\w\[\w*:")
_SPREAD = re.compile(r"(?:\*|\.{3})\w+\s*")
_MAX_HOPS = 2  # from a name to the table that it stands for
_GO_FIELD = re.compile(r"^[ \t]*(\w+)[ \t]+([\w*\[]\S*)[ \t]*$", re.M)
_ZEROS = {'"': "string", "false": "bool", "0": r"u?int\d*|float\d+|time\.Duration", "null": ".+"}  # and their types


class Case(NamedTuple):
    row: Words
    table: Span
    excerpt: Excerpt
    defaults: frozenset[Words]  # fields that say what Go would fill in anyway


class Cases:
    def __init__(self, unit: Unit, bindings: Bindings, holders: set[Span]):
        """`holders` is the code around the test's assertions."""
        self._unit, self._bindings, self._holders = unit, bindings, holders
        self._file = unit.file
        self._language = unit.file.language

    def __iter__(self) -> Iterator[Case]:
        pending, seen = list(self._tables()), set()
        for table in pending:  # which grows
            if table in seen:
                continue
            seen.add(table)
            is_row = table.role is Role.MARK or re.search(
                r"yield\s*(?:['\"].*=>\s*)?$", self._file.code[max(table.start - 200, 0) : table.start]
            )
            for start, end in [(table.start, table.end)] if is_row else self._rows(table):
                if spread := self._spread(table, start, end):
                    pending += spread
                elif row := _unlabelled(self._bindings.resolve(self._row(table, start, end), table)):
                    excerpt = Excerpt(self._file.line(start), self._file.source[start:end])
                    row = with_status_codes(_columns(row[0]) if self._is_csv(table, row) else row)
                    yield Case(row, table, excerpt, self._defaults(row))

    def _spread(self, table: Span, start: int, end: int) -> list[Span]:
        """The tables that a row such as `*more_cases` stands for."""
        is_spread = _SPREAD.fullmatch(self._file.code, start, end)
        return list(self._tables_in(table, start, end, follow=_MAX_HOPS)) if is_spread else []

    def _is_csv(self, table: Span, row: Words) -> bool:
        is_text = len(row) == 1 and is_string(row[0])
        return is_text and any(self._file.starts(outer, "@CsvSource") for outer in table.ancestors())

    def _defaults(self, row: Words) -> frozenset[Words]:
        if self._language.grammar != "go":
            return frozenset()
        keyed = (field for field in split(row[1:-1]) if len(field) == 3 and field[1] == ":")
        return frozenset(
            field
            for field in keyed
            if field[2] in _ZEROS
            and self._field_types[field[0]]
            and all(re.fullmatch(_ZEROS[field[2]], kind) for kind in self._field_types[field[0]])
        )

    @cached_property
    def _field_types(self) -> dict[str, set[str]]:
        """A zero in a field of type `any` is not the same as none."""
        types = defaultdict(set)
        for name, kind in _GO_FIELD.findall(self._unit.text):
            types[name].add(kind)
        return types

    def _row(self, table: Span, start: int, end: int) -> Words:
        """Without the functions in it: what those assert is compared like any other assertion."""
        inner, code, pieces = table.children, self._file.code, []
        first, last = (bisect_left(inner, offset, key=lambda span: span.start) for offset in (start, end))
        for span in (each for child in inner[first:last] for each in (child, *child.descendants())):
            if span.role is Role.LAMBDA and span.start >= start and self._language.grammar == "go":
                pieces.append(code[start : span.start])
                start = span.end
        return words_of(" ".join([*pieces, code[start:end]]))

    def _tables(self) -> Iterator[Span]:
        file, own = self._file, self._unit.span
        around = own.ancestors() if self._unit.is_test else ()  # a helper can be moved out of a loop
        for span in dict.fromkeys([own, *around, *(s for s in self._unit.spans if s in self._holders)]):
            for mark in span.marks:
                if _GIVES_CASES.search(text := file.text(mark).partition("(")[0]):
                    if re.search(r"(?i)case|testWith|@data", text) and mark.role is Role.MARK:
                        yield mark
                    else:
                        yield from self._tables_in(mark, mark.start, mark.end, follow=_MAX_HOPS)
            if span.role is Role.LOOP:
                yield from self._tables_in(span, span.head[0], span.head[1], follow=_MAX_HOPS)
            elif span.role is Role.CALL and not span.continues and span.lambdas:
                declaration, body = file.declaration(span), span.lambdas[-1]
                if _ITERATES.search(declaration) or re.match(r"[\w.]+\.for\(", declaration):
                    yield from self._tables_in(span, span.start, body.start, follow=_MAX_HOPS)
                elif "->with(" in declaration:
                    yield from self._tables_in(span, body.end, span.end, follow=_MAX_HOPS)

    def _tables_in(self, span: Span, start: int, end: int, follow: int) -> Iterator[Span]:
        file, done = self._file, start
        for inner in span.descendants():
            if inner.start >= end:
                break
            if inner.start >= done and self._is_table(inner):
                done = inner.end
                yield inner
        if not follow:
            return
        text = file.source[start:end] if span.role is Role.COMMENT else file.code[start:end]
        if done == start or _JOINS_TABLES.search(text):
            if span.role is Role.CALL and "each`" in text:
                yield next(child for child in span.children if child.continues)
            for name in dict.fromkeys(NAME.findall(text) if done == start else _JOINED.findall(text)):
                if binding := self._bindings.nearest(name, span):
                    yield from self._tables_of(binding, follow - 1)

    def _tables_of(self, binding: Span, follow: int) -> Iterator[Span]:
        if binding.role is Role.FUNCTION:
            yield from self._tables_in(binding, binding.head[1], binding.end, follow=0)
        elif _JOINS_TABLES.match(value := self._file.head(binding)) and not _SLICED.search(value):
            yield from self._tables_in(binding, *binding.head, follow=follow)
        elif not re.match(r"\s*(?:await )?[a-z][\w.]*(?<!Of)\(", value):
            yield from self._tables_in(binding, *binding.head, follow=0)

    def _is_table(self, span: Span) -> bool:
        if span.role is not Role.TABLE:
            return False
        code = self._file.code
        before = code[max(span.start - 60, 0) : span.start]
        if self._language.grammar == "python":  # the names of the parameters, and their ids, are no cases
            return not re.search(r"(?:parametrize\(|\bids\s*=)\s*$", before)
        return code[span.start] != "(" or bool(_LIST_MAKER.search(before))

    def _rows(self, table: Span) -> Iterator[tuple[int, int]]:
        text = self._file.text(table)
        if table.role is Role.CALL or text.startswith("%"):  # a Jest template, or Ruby's %w[]
            pattern = r"\$\{.*" if table.role is Role.CALL else r"(?<=[\s\[(])[^\s\])]+"
            yield from ((table.start + row.start(), table.start + row.end()) for row in re.finditer(pattern, text))
            return
        depth, start = 0, 0
        for sign in re.finditer(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`|[,()\[\]{}]""", text):
            depth += (sign[0] in "([{") - (sign[0] in ")]}")
            if start and (depth == 0 or (depth == 1 and sign[0] == ",")):
                row = text[start : sign.start()]
                yield table.start + sign.start() - len(row.lstrip()), table.start + sign.start()
            if depth == 1 and (sign[0] == "," or not start):
                start = sign.end()


def _columns(line: str) -> Words:
    """The values in a line of JUnit's CSV."""
    cells = (cell.strip() for cell in line[1:].split(","))
    return tuple(
        word for cell in cells for word in (",", cell if re.fullmatch(r"\d+|true|false", cell) else f'"{cell}')
    )[1:]


def _unlabelled(row: Words) -> Words:
    """A case without the words that merely name it."""
    if len(row) > 3 and is_string(row[0]) and row[1] in (":", "=>") and row[2] in "[{":
        row = row[2:]
    labels = {
        index + offset
        for index, word in enumerate(row[:-2])
        if row[index + 1] in (":", "=") and is_string(row[index + 2]) and _LABEL.fullmatch(word) and index < 3
        for offset in range(3)
    } | {index + 2 for index in range(len(row) - 2) if row[index : index + 2] == ("id", "=")}
    return tuple(word for index, word in enumerate(row) if index not in labels)
