"""YAML and JSON as a tree that knows its lines, and in which a missing key is no error."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

_MERGE = "<<"
_NULL = "tag:yaml.org,2002:null"


class Node:
    """False where it is missing or null, so `spec["ports"]` can be indexed or looped over whatever `spec` is."""

    def __init__(self, raw: Any = None, line: int | None = None):
        self._raw: Any = None if raw is None or raw.tag == _NULL else raw
        self.line: int = line or (raw.start_mark.line + 1 if raw else 0)  # of its key, if it has one

    def __bool__(self) -> bool:
        return self._raw is not None

    @property
    def is_mapping(self) -> bool:
        return bool(self) and self._raw.id == "mapping"

    @property
    def tag(self) -> str:
        return str(self._raw.tag) if self else ""

    @property
    def is_list(self) -> bool:
        return bool(self) and self._raw.id == "sequence"

    @property
    def text(self) -> str:
        """A scalar as it was written: 3.10 stays 3.10. Empty for anything else."""
        return str(self._raw.value) if self and self._raw.id == "scalar" else ""

    @property
    def first_line(self) -> int:
        """Where the text starts, which for a block scalar is below its key."""
        return self._raw.start_mark.line + 1 + (self._raw.style in ("|", ">")) if self.text else self.line

    @cached_property
    def entries(self) -> dict[str, Node]:
        merged, own = {}, {}
        for key, value in self._raw.value if self.is_mapping else ():
            if key.value == _MERGE:
                source = Node(value)
                for mapping in reversed(list(source) or [source]):
                    merged.update(mapping.entries)
            elif key.id == "scalar":
                own[key.value] = Node(value, key.start_mark.line + 1)
        return merged | own

    def __getitem__(self, key: str) -> Node:
        return self.entries.get(key, _MISSING)

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def __iter__(self) -> Iterator[Node]:
        """A list's items."""
        return map(Node, self._raw.value if self.is_list else ())

    def walk(self) -> Iterator[tuple[str, Node]]:
        """Every node below, with the nearest key. What aliases repeat is visited once."""
        seen, waiting = set(), [("", self)]
        while waiting:
            key, node = waiting.pop()
            yield key, node
            if (node.is_mapping or node.is_list) and id(node._raw) not in seen:
                seen.add(id(node._raw))
                waiting += reversed([*node.entries.items(), *((key, item) for item in node)])

    def flattened(self, prefix: str = "") -> Iterator[tuple[str, Node]]:
        """Each value that is no mapping, under its dotted name."""
        seen, waiting = set(), [(prefix, self)]
        while waiting:
            name, node = waiting.pop()
            if not node.is_mapping:
                yield name, node
            elif id(node._raw) not in seen:
                seen.add(id(node._raw))
                waiting += reversed([(f"{name}.{key}".lstrip("."), value) for key, value in node.entries.items()])


_MISSING = Node()


def parse_documents(text: str) -> list[Node]:
    """Raises ValueError, with the line as its second argument."""
    import yaml

    try:
        return [Node(raw) for raw in yaml.compose_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))]
    except yaml.MarkedYAMLError as error:
        raise ValueError(error.problem, error.problem_mark.line + 1 if error.problem_mark else 1) from error
    except yaml.YAMLError as error:
        raise ValueError(str(error).splitlines()[0], 1) from error
