"""A chain of calls such as `expect(a).to.equal(b)`, taken apart into its links."""

import re
from typing import NamedTuple

from pice_core.evaluation.guards.tests.words import (
    CLOSERS,
    OPENERS,
    Words,
    is_literal,
    is_name,
    outermost,
)

ASSERTING = re.compile(
    r"_?(?:assert|refute)\w*|andExpect\w*|expect(?!First|Next\b)[A-Z_]\w*|should(?:(?!Allow|Ignore)[A-Z]\w*)?|verify(?:No\w+)"
)


class Link(NamedTuple):
    """One `.name(arguments)` of a chain."""

    name: str
    arguments: Words | None
    start: int


def links(words: Words) -> list[Link]:
    chain: list[Link] = []
    opened, previous = 0, "."
    for index, word in outermost(words):
        if word == "[" and chain and chain[-1].arguments is None and is_asserting(chain[-1].name):
            return [*chain[:-1], chain[-1]._replace(arguments=words[index:])]
        if word in OPENERS:
            opened = index
        elif word in CLOSERS and chain:
            inside = words[opened + 1 : index]
            earlier = chain[-1].arguments
            chain[-1] = chain[-1]._replace(arguments=(*earlier, ",", *inside) if earlier else inside)
        elif previous == "." and (is_name(word) or is_literal(word) or word == "!"):
            chain.append(Link(word, None, index))
        elif word == "<" and chain and ">" in words[index:]:
            chain[-1] = chain[-1]._replace(arguments=words[index + 1 : words.index(">", index)])
            previous = "<"
            continue
        elif previous == "<":
            if word != ">":
                continue
        elif word not in (".", "!", "?") and chain:
            if chain[-1].arguments is None:  # Ruby leaves out the parentheses
                chain[-1] = chain[-1]._replace(arguments=words[index:])
            break
        previous = word
    return chain


def is_asserting(name: str) -> bool:
    return bool(ASSERTING.fullmatch(name)) or name == "expect"
