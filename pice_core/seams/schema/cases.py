"""The small language in which a rule says what its match means.

A rule's `data` maps conditions to effects, and the first condition that holds is used:

    VERB=add_reference polymorphic=true: add $0 ${1}_id; add $0 ${1}_type

A path names a part of the match:

    VERB            the text of a capture. VALUE alone is read as a literal
    0, name, *      an argument of the matched call (or of VALUE): by position, by keyword, or each positional one
    @Column         the call or annotation of that name within the match
    callee, first   the name that is called; the first call of a chain
    template        what follows the tag of a template
    1.0, @Column.name   paths go on through calls, lists and mappings

A condition is words that must all hold: `path` is there, `path=regex`, `path!=regex`, or `otherwise`. A named group of
a regex can be used as a capture. An effect is an action and its words; in `$a|$b` the first whose paths are all there
is used, and with none the effect is dropped. A list gives one effect for each item.
"""

import itertools
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from pice_core.seams.patterns import line_of
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import UNKNOWN
from pice_core.seams.schema.values import Values, arguments, callee, calls_in, first_call, last_word, unwrapped

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TEST = regex(r"([^=!]+)(?:(!?)=(.*))?")
_PATH = regex(r"\$\{([^}]+)\}|\$([\w@./*]+)")
_MOST_EFFECTS = 500


class Effect(NamedTuple):
    action: str
    line: int
    words: tuple[str, ...]


@cache
def _tests(condition: str) -> list[tuple[str, bool, re.Pattern[str] | None]]:
    tests = filter(None, map(_TEST.fullmatch, condition.removeprefix("otherwise").split()))
    return [(test[1], bool(test[2]), re.compile(test[3], re.S) if test[3] else None) for test in tests]


class Reading:
    """One match. `given` holds what the matches around it have said, such as the TABLE."""

    def __init__(self, node: SgNode, values: Values, given: dict[str, list[str]]):
        self._node, self._values, self._texts = node, values, dict(given)
        self._annotations: dict[str, SgNode] | None = None
        self._arguments: dict[str, dict[str, SgNode]] = {}

    def effects(self, cases: dict[str, str | None]) -> Iterator[Effect]:
        chosen = next((effects for condition, effects in cases.items() if self._holds(condition)), None)
        for action, *words in map(str.split, chosen.split(";")) if chosen else ():
            if words[:1] == ["sql"]:
                for node in self._nodes(words[1][1:]):
                    for item in self._items(node):
                        yield Effect(action, line_of(item), (self._values.sql(item),))
                continue
            for spelled in itertools.islice(itertools.product(*map(self._spell, words)), _MOST_EFFECTS):
                yield Effect(action, line_of(self._node.get_match("NAME") or self._node), spelled)

    def _items(self, node: SgNode) -> list[SgNode]:
        node = self._values.followed(node)
        return list(arguments(node).values()) if node.kind() in ("list", "tuple") else [node]

    def _holds(self, condition: str) -> bool:
        for path, is_negated, pattern in _tests(condition):
            if pattern is None:
                if not self._nodes(path):
                    return False
                continue
            found = next(filter(None, map(pattern.fullmatch, self._text(path))), None)
            if bool(found) == is_negated:
                return False
            if found:
                self._texts |= {name: [text] for name, text in found.groupdict().items() if text}
        return True

    def _spell(self, word: str) -> list[str]:
        for choice in word.split("|"):
            if not (path := _PATH.search(choice)):
                return [choice]
            if texts := self._text(path[1] or path[2]):
                before, after = choice[: path.start()], choice[path.end() :]
                return [text if text == UNKNOWN else before + text + after for text in texts]
        return []

    def _text(self, path: str) -> list[str]:
        if path not in self._texts:
            nodes = self._nodes(path)
            if path.isupper() and path.isalpha() and path != "VALUE":
                self._texts[path] = [node.text() for node in nodes]
            elif path.endswith(("callee", "word")):
                self._texts[path] = [last_word(node) for node in nodes]
            elif path.endswith("text"):
                self._texts[path] = [node.text() for node in nodes]
            else:
                self._texts[path] = [text for node in nodes for text in self._values.literals(node)]
        return self._texts[path]

    def _nodes(self, path: str) -> list[SgNode]:
        outer, _, step = path.rpartition(".")
        if not outer and step.isupper():
            return [node] if (node := self._node.get_match(step)) else []
        if step.startswith("@"):
            if self._annotations is None:
                calls = reversed(list(calls_in(self._node)))
                self._annotations = {last_word(name): call for call in calls if (name := callee(call))}
            return [self._annotations[name] for name in step[1:].split("/") if name in self._annotations]
        nodes = self._nodes(outer) if outer else [unwrapped(self._node.get_match("VALUE") or self._node)]
        if step in ("text", "word"):
            return nodes
        if step == "callee":
            return list(filter(None, map(callee, nodes)))
        if step == "template":
            return [template for node in nodes if (template := node.field("arguments"))]
        if step == "first":
            return list(map(first_call, nodes))
        if len(nodes) == 1 and outer not in self._arguments:
            self._arguments[outer] = arguments(self._values.followed(nodes[0]))
        each = [self._arguments[outer]] if len(nodes) == 1 else map(arguments, nodes)
        if step == "*":
            return [node for found in each for key, node in found.items() if key.isdigit()]
        return [found[step] for found in each if step in found]
