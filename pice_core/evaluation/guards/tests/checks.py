"""What a test checks: its assertions, and the cases that it runs them on."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from pice_core.evaluation.guards.tests.claims import (
    ASSERTING,
    CASE,
    EXPECTED_NAME,
    NAMED,
    UNREACHED,
    Claim,
    ClaimReader,
    links,
    with_status_codes,
)
from pice_core.evaluation.guards.tests.languages import Role
from pice_core.evaluation.guards.tests.outline import Span
from pice_core.evaluation.guards.tests.units import Excerpt, Unit
from pice_core.evaluation.guards.tests.words import (
    FUNCTION,
    NAME,
    Words,
    is_name,
    is_string,
    literals,
    names,
    split,
    unwrapped,
    words_of,
)

_MAY_ASSERT = re.compile(r"(?i)assert|expect|should|refute|verify")
_CHECKING_NAME = re.compile(r"(?i)_?(?:assert|expect|verify|check|test|should|validate|ensure|compare)")
_NEVER_TRUE = (("false",), ("0",), ("!", "true"), ("null",))
_WRAPS_FAILURE = (Role.BRANCH, Role.HANDLER)  # the one is the assertion, and the other adds nothing
_ITERATES = re.compile(r"\.\s*(?:each\w*|forEach|for_each)\b")
_GIVES_CASES = re.compile(r"(?i)param|\.each|\.for\b|Source\b|provider|case\b|testWith|->with\(|@data\b")
_LIST_MAKER = re.compile(r"(?:(?:Stream|List|Set)\.of|asList|(?:list|array|set|map)Of|vec!)\s*$")
_LABEL = re.compile(r"(?i)(?:test_?)?name|desc(?:ription)?|title|label|id|scenario|comment|reason|marks")
_RETHROWS = re.compile(r"\b(?:raise|throw|reject|fail|done\(\w)")
_HEREDOC = re.compile(r"<<[<~-]['\"]?([A-Z_]+)\b['\"]?")
_GO_FIELD = re.compile(r"^[ \t]*(\w+)[ \t]+([\w*\[]\S*)[ \t]*$", re.M)
_ZEROS = {'"': "string", "false": "bool", "0": r"u?int\d*|float\d+|time\.Duration", "null": ".+"}  # and their types
_EXAMPLE_OUTPUT = re.compile(r"//\s*(?:Unordered o|O)utput:(.*)", re.S)


class Check(NamedTuple):
    claim: Claim
    excerpt: Excerpt
    idle: str = ""  # why it can no longer fail the test
    conditions: int = 0  # how many branches it lies in
    inlined: Words = ()  # the subject, with what its variables were bound to in their place
    attempt: Words = ()  # the calls of the try that it belongs to
    defaults: frozenset[Words] = frozenset()  # fields of a case that say what Go would fill in anyway


class Checks:
    def __init__(self, unit: Unit):
        self._unit = unit
        self._file = unit.file
        self._language = unit.file.language
        self._local: dict[str, list[Span]] = defaultdict(list)
        for span in unit.spans:
            if span.role is Role.BINDING and span.name:
                self._local[span.name].append(span)
        self._resolved: set[Span] = set()
        self._steps = cache(self._read_steps)

    @cached_property
    def assertions(self) -> dict[Span, list[Claim]]:
        found: dict[Span, list[Claim]] = {}
        holders: set[Span] = set()
        for span in reversed(self._unit.spans):  # inner ones first
            if claims := list(self._claims(span, holders)):
                found[span] = claims
                holders.update(span.ancestors())
        for span, helper in self.helper_calls:
            if span not in found and (_CHECKING_NAME.match(helper.name) or not holders):
                found[span] = [self._reader(span).helper(self._words(span, holders))]
        return dict(sorted(found.items(), key=lambda item: item[0].start))

    @cached_property
    def helper_calls(self) -> list[tuple[Span, Unit]]:
        """Its calls of the file's own functions that assert."""
        file, calls = self._file, []
        for span in self._unit.spans:
            if span.role is Role.CALL and (callee := re.match(r"(?:[\w$]+(?:\.|->|::))?(\w+)", file.text(span))):
                helper = file.helpers.get(callee[1])
                is_whole = not span.continues and not any(child.continues for child in span.children)
                if helper and helper is not self._unit and is_whole and self._asserts(helper):
                    calls.append((span, helper))
        return calls

    def _asserts(self, helper: Unit) -> bool:
        body = self._file.code[max(helper.span.head[1], helper.span.start) : helper.span.end] or helper.text
        return bool(_MAY_ASSERT.search(body) or re.search(f"{self._language.failure}|require\\.", body))

    def all(self) -> list[Check]:
        checks = [
            Check(
                claim,
                self._excerpt(span),
                self._why_idle(span, claim),
                self._conditions(span),
                self._inlined(claim, span),
                self._attempt(span),
            )
            for span, claims in self.assertions.items()
            for claim in claims
        ]
        return [*checks, *self._cases(), *self._named_expectations()]

    def _excerpt(self, span: Span) -> Excerpt:
        """With the values that it names, which may be what changed."""
        line, text = self._file.excerpt(span)
        if span.role is Role.BRANCH:
            text = text[: span.head[1] - span.start] or text
        bound = (self._value_of(name, span) for name in dict.fromkeys(NAME.findall(text)))
        return Excerpt(line, "\n".join([*(self._file.excerpt(each).text for each in bound if each), text]))

    def _reader(self, span: Span) -> ClaimReader:
        return ClaimReader(self._language.expected_first, lambda words: self._resolve(words, span))

    def _claims(self, span: Span, holders: set[Span]) -> Iterator[Claim]:
        file, language = self._file, self._language
        if span.role is Role.ASSERT:
            words = self._words(span, holders)
            if words[0] == "assert":
                condition = split(words[1:], (",", ":") if language.grammar == "java" else (",",))
                yield from self._reader(span).condition(condition[0] if condition else ())
            elif infix := next((word for word in words if word.startswith("should")), None):
                at = words.index(infix)
                fluent = ("expect", "(", *words[:at], ")", ".", infix, "(", *words[at + 1 :], ")")
                yield from self._reader(span).call(fluent, True)
        elif span.role is Role.BRANCH:
            calls = (child for child in span.children if child.role is Role.CALL)
            if any(file.starts(call, language.failure) for call in calls):
                yield from self._reader(span).condition(words_of(file.head(span)), negated=True)
        elif span.role is Role.CALL and not span.continues:
            is_known = file.starts(span, language.assertion)
            if is_known or _MAY_ASSERT.search(file.declaration(span)):
                words = self._words(span, holders)
                if language.grammar == "rust" and not any(ASSERTING.fullmatch(link.name) for link in links(words)):
                    words = words if is_known else ()  # there, `expect` unwraps
                yield from self._reader(span).call(words, is_known)
            elif file.starts(span, language.failure) and span.parent and span.parent.role is Role.TRY:
                handlers = [child for child in span.parent.children if child.role is Role.HANDLER]
                caught = [name for each in handlers for name in names(file.words(each))[:3] if name[0].isupper()]
                yield Claim("raises", False, (), tuple(caught))
            elif file.starts(span, language.failure) and span.parent and span.parent.role not in _WRAPS_FAILURE:
                yield Claim(UNREACHED, False, (), ())

    def _words(self, span: Span, holders: set[Span]) -> Words:
        """Functions that are passed along are bracketed, and emptied if they hold assertions of their own."""
        code, pieces, done = self._file.code, [], span.start
        for body in span.lambdas:
            inside = "" if body in holders else code[body.start : body.end]
            pieces += [code[done : body.start], f"{{{FUNCTION} {inside}}}"]
            done = body.end
        return self._with_heredocs("".join([*pieces, code[done : span.end]]), span)

    def _with_heredocs(self, text: str, span: Span) -> Words:
        if not (opening := _HEREDOC.search(text)):
            return words_of(text)
        name, source = opening[1], self._file.source
        body = re.compile(rf"{name}\b[^\n]*\n(.*?)^\s*{name}\b", re.S | re.M).search(source, span.start)
        rest = text[opening.end() :].rpartition(name)[2]
        return (*words_of(text[: opening.start()]), '"' + " ".join(body[1].split() if body else ""), *words_of(rest))

    def _binding(self, name: str, user: Span) -> Span | None:
        local = self._local.get(name, ())
        earlier = bisect_right(local, user.start, key=lambda span: span.end)
        return local[earlier - 1] if earlier else next(self._file.bindings(name, self._unit), None)

    def _value_of(self, name: str, user: Span) -> Span | None:
        """The binding of a name that stands for a value, and not for something that the test works out."""
        binding = self._binding(name, user)
        if binding is None or binding.role is Role.FUNCTION or (binding.role is Role.BINDING and binding.lambdas):
            return None
        if EXPECTED_NAME.search(name):
            return binding
        value = words_of(self._file.head(binding))
        is_blank = not literals(value) or value in (("0",), ("false",), ("null",), ('"',))  # to be filled in later
        keys = sum(word == ":" for word in value)
        is_plain = len(names(value)) <= keys and "(" not in value[1:]
        return binding if is_plain and (not is_blank or name.isupper()) else None

    def _resolve(self, words: Words, user: Span, depth: int = 2) -> Words:
        resolved: list[str] = []
        for index, word in enumerate(words):
            is_own = words[index - 2 : index] in (("self", "."), ("this", "."))
            is_free = is_own or words[index - 1 : index] != (".",)
            is_whole = words[index + 1 : index + 2] not in ((":",), ("=",), ("(",))
            is_whole &= words[index + 1 : index + 2] not in (("[",), (".",)) or bool(EXPECTED_NAME.search(word))
            if is_name(word) and is_free and is_whole and (binding := self._value_of(word, user)):
                self._resolved.add(binding)
                value = self._with_heredocs(self._file.head(binding), binding)
                del resolved[len(resolved) - 2 * is_own :]
                resolved += self._resolve(value, binding, depth - 1) if depth else value
            else:
                resolved.append(word)
        return tuple(resolved)

    def _inlined(self, claim: Claim, user: Span) -> Words:
        words: list[str] = []
        for index, word in enumerate(claim.subject):
            is_variable = word in self._local and claim.subject[index - 1 : index] != (".",)
            binding = self._binding(word, user) if is_variable else None
            words += words_of(self._file.head(binding)) if binding else [word]
        return tuple(words)

    def _attempt(self, span: Span) -> Words:
        owner = span.parent.parent if span.parent and span.parent.role is Role.HANDLER else span.parent
        return self._steps(owner) if owner and owner in self._handlers else ()

    def _read_steps(self, attempt: Span) -> Words:
        steps = (step for step in attempt.children if step.role in (Role.CALL, Role.BINDING))
        return tuple(word for step in steps if step not in self.assertions for word in self._file.words(step))

    def _around(self, span: Span) -> Iterator[Span]:
        for outer in span.ancestors():
            yield outer
            if outer is self._unit.span:
                return

    def _conditions(self, span: Span) -> int:
        return sum(outer.role is Role.BRANCH and outer not in self.assertions for outer in self._around(span))

    def _why_idle(self, span: Span, claim: Claim) -> str:
        file = self._file
        if claim.is_trivial:
            return "can no longer fail"
        for outer in self._around(span):
            if outer.role is Role.BRANCH and unwrapped(words_of(file.head(outer))) in _NEVER_TRUE:
                return "is never reached"
            if outer.role is Role.FUNCTION and outer is not self._unit.span and self._is_unused(outer):
                return "is never reached"
            if outer.role in (Role.CALL, Role.TRY) and file.starts(outer, self._language.swallower):
                return "has its failure swallowed"
            if any(handler.start > span.start and self._swallows(handler) for handler in self._handlers.get(outer, ())):
                return "has its failure swallowed"
        return ""

    def _is_unused(self, function: Span) -> bool:
        is_local = function.parent is self._unit.span and not function.marks and self._language.grammar != "java"
        return is_local and self._unit.words.count(function.name) == 1

    @cached_property
    def _handlers(self) -> dict[Span | None, list[Span]]:
        handlers = defaultdict(list)
        for span in self._unit.spans:
            if span.role is Role.HANDLER:
                handlers[span.parent].append(span)
        return handlers

    def _swallows(self, handler: Span) -> bool:
        text = self._file.text(handler)
        is_passed_on = _RETHROWS.search(text) or any(span in self.assertions for span in handler.descendants())
        return self._file.starts(handler, self._language.catches_failure) and not is_passed_on

    def _named_expectations(self) -> Iterator[Check]:
        """Values that are called expected, and that reach an assertion by a way that was not followed."""
        file = self._file
        for name, bindings in self._local.items():
            for binding in bindings if EXPECTED_NAME.search(name) else ():
                if binding not in self._resolved and literals(value := words_of(file.head(binding))):
                    yield Check(Claim("==", False, (name,), value, NAMED), file.excerpt(binding))
        span = self._unit.span
        if self._unit.name.startswith("Example") and (out := _EXAMPLE_OUTPUT.search(file.source, span.start, span.end)):
            printed = '"' + " ".join(out[1].split())
            yield Check(Claim("==", False, ("output",), (printed,)), Excerpt(file.line(out.start()), out[0]))
        if self._file.is_macro_test(span) and "|" not in self._unit.words:
            yield Check(Claim(CASE, False, (), self._unit.words), file.excerpt(span))
        for mark in span.marks:
            if thrown := re.search(r"\bexpected\s*=(.*)\)", file.text(mark)):
                yield Check(Claim("raises", False, (), words_of(thrown[1])), file.excerpt(mark))

    def _cases(self) -> Iterator[Check]:
        for table in dict.fromkeys(self._tables()):
            is_row = table.role is Role.MARK or re.search(
                r"yield\s*(?:['\"].*=>\s*)?$", self._file.code[max(table.start - 200, 0) : table.start]
            )
            for start, end in [(table.start, table.end)] if is_row else self._rows(table):
                if row := _unlabelled(self._resolve(self._row(table, start, end), table)):
                    excerpt = Excerpt(self._file.line(start), self._file.source[start:end])
                    row = with_status_codes(row)
                    yield Check(Claim(CASE, False, (), row), excerpt, defaults=self._defaults(row))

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
        holders = {outer for span in self.assertions for outer in self._around(span)}
        for span in dict.fromkeys([own, *own.ancestors(), *(s for s in self._unit.spans if s in holders)]):
            for mark in span.marks:
                if _GIVES_CASES.search(text := file.text(mark).partition("(")[0]):
                    if re.search(r"(?i)case|testWith|@data", text) and mark.role is Role.MARK:
                        yield mark
                    else:
                        yield from self._tables_in(mark, mark.start, mark.end, follow=True)
            if span.role is Role.LOOP:
                yield from self._tables_in(span, *span.head, follow=True)
            elif span.role is Role.CALL and not span.continues and span.lambdas:
                declaration, body = file.declaration(span), span.lambdas[-1]
                if _ITERATES.search(declaration) or re.match(r"[\w.]+\.for\(", declaration):
                    yield from self._tables_in(span, span.start, body.start, follow=True)
                elif "->with(" in declaration:
                    yield from self._tables_in(span, body.end, span.end, follow=True)

    def _tables_in(self, span: Span, start: int, end: int, follow: bool) -> Iterator[Span]:
        file, done = self._file, start
        for inner in span.descendants():
            if inner.start >= end:
                break
            if inner.start >= done and self._is_table(inner):
                done = inner.end
                yield inner
        if follow and done == start:
            text = file.source[start:end] if span.role is Role.COMMENT else file.code[start:end]
            if span.role is Role.CALL and "each`" in text:
                yield next(child for child in span.children if child.continues)
            for name in dict.fromkeys(NAME.findall(text)):
                if binding := self._binding(name, span):
                    is_function = binding.role is Role.FUNCTION
                    value = (binding.head[1], binding.end) if is_function else binding.head
                    if is_function or not re.match(r"\s*(?:await )?[a-z][\w.]*(?<!Of)\(", file.head(binding)):
                        yield from self._tables_in(binding, *value, follow=False)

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
