"""Compose's secrets: one is defined, granted to a service under a file's name, and read from that file."""

import re
from collections.abc import Iterator

from pice_core.seams.handoffs.uses import Use
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text

_FILE = regex(r"/run/secrets/([\w.-]+)(?![\w${/.-])")
_BLOCK = regex(r"^(?P<indent> *)secrets:(?P<body>.*(?:\n(?:(?P=indent)(?: |- ).*|$))*)", re.M)
_DEFINED = regex(r"(?<=\n)(?P<indent> +)(?P<name>[\w.-]+):")
_GRANTED = regex(
    r"""(?:-\ (?:source:\ )?|[\[,]\ ?)["']?(?P<name>[\w.-]+)["']?(?=[,\]]|\ *$)
    (?:\s+target:\ ["']?(?:/run/secrets/)?(?P<target>[\w./-]+))?""",
    re.M | re.X,
)


def read_secrets(text: Text) -> Iterator[Use]:
    yield from (Use(found.start(), "secret file", "read", found[1]) for found in _FILE.finditer(text.whole))
    for block in _BLOCK.finditer(text.whole) if text.file.holds("services:") else ():
        if block["indent"]:
            for grant in _GRANTED.finditer(text.whole, *block.span("body")):
                yield Use(grant.start("name"), "secret", "read", grant["name"])
                yield Use(grant.end() - 1, "secret file", "sent", grant["target"] or grant["name"])
        elif keys := list(_DEFINED.finditer(text.whole, *block.span("body"))):
            outermost = (key for key in keys if key["indent"] == keys[0]["indent"])
            yield from (Use(key.start("name"), "secret", "sent", key["name"]) for key in outermost)
