"""What the names in a test stand for."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

from pice_core.evaluation.guards.tests.claims import EXPECTED_NAME
from pice_core.evaluation.guards.tests.languages import Role
from pice_core.evaluation.guards.tests.outline import Span
from pice_core.evaluation.guards.tests.units import Unit
from pice_core.evaluation.guards.tests.words import NAME, Words, is_name, literals, names, words_of

_SEVERAL_NAMES = re.compile(r"\w+(?:, *\w+)+(?= *:?=)")
_HEREDOC = re.compile(r"<<[<~-]['\"]?([A-Z_]+)\b['\"]?")


class Bindings:
    """In each method, `user` is the code in which the name is used."""

    def __init__(self, unit: Unit):
        self._unit = unit
        self._file = unit.file
        self.local: dict[str, list[Span]] = defaultdict(list)
        for span in unit.spans:
            if span.role is Role.BINDING and span.name:
                self.local[span.name].append(span)
        self.resolved: set[Span] = set()

    @cached_property
    def assigned(self) -> set[str]:
        """The test's own variables, with those of `a, b = f()`."""
        bindings = (self._file.text(span) for span in self._unit.spans if span.role is Role.BINDING)
        several = (match[0] for text in bindings if (match := _SEVERAL_NAMES.match(text)))
        return {*self.local, *NAME.findall(" ".join(several))}

    def nearest(self, name: str, user: Span) -> Span | None:
        local = self.local.get(name, ())
        used_at = user.head[0] if user.role is Role.BRANCH else user.start  # as in Go's `if a := f(); a != 3`
        earlier = bisect_right(local, used_at, key=lambda span: span.end)
        return local[earlier - 1] if earlier else next(self._file.bindings(name, self._unit), None)

    def variable(self, name: str, user: Span) -> Span | None:
        """The binding of a name that is no function."""
        binding = self.nearest(name, user)
        if binding is None or binding.role is Role.FUNCTION or (binding.role is Role.BINDING and binding.lambdas):
            return None
        return binding

    def constant(self, name: str, user: Span) -> Span | None:
        """The binding of a name that stands for a value, and not for something that the test works out."""
        binding = self.variable(name, user)
        if binding is None or EXPECTED_NAME.search(name):
            return binding
        value = words_of(self._file.head(binding))
        is_blank = not literals(value) or value in (("0",), ("false",), ("null",), ('"',))  # to be filled in later
        keys = sum(word == ":" for word in value)
        is_plain = len(names(value)) <= keys and "(" not in value[1:]
        return binding if is_plain and (not is_blank or name.isupper()) else None

    def value(self, binding: Span) -> Words:
        return self.with_heredocs(self._file.head(binding), binding)

    def resolve(self, words: Words, user: Span, depth: int = 2) -> Words:
        """With each constant's value in place of its name."""
        resolved: list[str] = []
        for index, word in enumerate(words):
            is_own = words[index - 2 : index] in (("self", "."), ("this", "."))
            is_free = is_own or words[index - 1 : index] != (".",)
            is_whole = words[index + 1 : index + 2] not in ((":",), ("=",), ("(",))
            is_whole &= words[index + 1 : index + 2] not in (("[",), (".",)) or bool(EXPECTED_NAME.search(word))
            if is_name(word) and is_free and is_whole and (binding := self.constant(word, user)):
                self.resolved.add(binding)
                del resolved[len(resolved) - 2 * is_own :]
                resolved += self.resolve(self.value(binding), binding, depth - 1) if depth else self.value(binding)
            else:
                resolved.append(word)
        return tuple(resolved)

    def inline(self, words: Words, user: Span) -> Words:
        """With what each of the test's own variables was bound to in its place."""
        inlined: list[str] = []
        for index, word in enumerate(words):
            is_variable = word in self.local and words[index - 1 : index] != (".",)
            binding = self.nearest(word, user) if is_variable else None
            inlined += words_of(self._file.head(binding)) if binding else [word]
        return tuple(inlined)

    def with_heredocs(self, text: str, span: Span) -> Words:
        if not (opening := _HEREDOC.search(text)):
            return words_of(text)
        name, source = opening[1], self._file.source
        body = re.compile(rf"{name}\b[^\n]*\n(.*?)^\s*{name}\b", re.S | re.M).search(source, span.start)
        rest = text[opening.end() :].rpartition(name)[2]
        return (*words_of(text[: opening.start()]), '"' + " ".join(body[1].split() if body else ""), *words_of(rest))
