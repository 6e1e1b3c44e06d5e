"""Matches a path to the patterns that take it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pice_core.seams.routes.paths import REST, Segments, is_literal


@dataclass(slots=True)
class _Node[T]:
    literals: dict[str, _Node[T]] = field(default_factory=dict)
    patterns: dict[str, _Node[T]] = field(default_factory=dict)
    values: list[T] = field(default_factory=list)


class PathIndex[T]:
    """A trie, so that a look-up costs the length of a path and not the number of routes."""

    def __init__(self) -> None:
        self._root: _Node[T] = _Node()

    def add(self, segments: Segments, value: T) -> None:
        node = self._root
        for segment in segments:
            if is_literal(segment):
                node = node.literals.setdefault(segment.lower(), _Node())
            else:
                kind = REST if segment == REST else "int" if segment.endswith(":int}") else "any"
                node = node.patterns.setdefault(kind, _Node())
        node.values.append(value)

    def find(self, segments: Segments, *, deeper: bool = False) -> Iterator[tuple[int, T]]:
        """What the path reaches, each with its fit: the number of segments where like met like."""
        pending = [(self._root, 0, 0)]
        seen = set()
        while pending:
            node, at, fit = pending.pop()
            if (id(node), at) in seen:
                continue
            seen.add((id(node), at))
            if rest := node.patterns.get(REST):
                pending += [(rest, end, fit) for end in range(at, len(segments) + 1)]
            if at == len(segments):
                yield from ((fit, value) for value in node.values)
                if deeper:
                    below = (*node.literals.values(), *node.patterns.values())
                    pending += [(child, at, min(fit, len(segments) - 1)) for child in below]
                continue
            segment = segments[at]
            value_like = not is_literal(segment) or segment.isdigit()
            if not is_literal(segment):
                pending += [(child, at + 1, fit) for child in node.literals.values()]
            elif exact := node.literals.get(segment.lower()):
                pending.append((exact, at + 1, fit + 1))
            if value_like and (number := node.patterns.get("int")):
                pending.append((number, at + 1, fit + 1))
            if anything := node.patterns.get("any"):
                pending.append((anything, at + 1, fit + value_like))
