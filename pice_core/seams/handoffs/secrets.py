"""Secrets that Compose or Kubernetes hands to a container as files."""

import re
from collections.abc import Iterator

from pice_core.seams.handoffs.facts import Role
from pice_core.seams.handoffs.uses import Use
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text

_MOUNTED = regex(r"/run/secrets/([\w.-]+)(?![\w${/.-])|secretName: [\"']?([\w.-]+)(?![\w${.-])")
_COMPOSE_BLOCK = regex(r"^(?P<indent> *)secrets:(?P<body>.*(?:\n(?:(?P=indent)(?: |- ).*|$))*)", re.M)
_DEFINED = regex(r"(?<=\n)(?P<indent> +)([\w.-]+):")
_GRANTED = regex(r"""(?:- (?:source: )?|target: (?:/run/secrets/)?|[\[,] ?)["']?([\w.-]+)["']?(?=[,\]]|\s*$)""", re.M)
_KUBERNETES_SECRET = regex(
    r"^kind: Secret\n(?:(?!---).*\n){0,8}?metadata:\n(?: .*\n){0,8}?  name: [\"']?([\w.-]+)", re.M
)


def _role(grant: re.Match[str]) -> Role:
    """A `target` gives the file another name than the secret's."""
    return "sent" if grant[0].startswith("target") else "named"


def read_secrets(text: Text) -> Iterator[Use]:
    for found in _MOUNTED.finditer(text.whole):
        yield Use(found.start(), "secret", "read", found[1] or found[2])
    for found in _KUBERNETES_SECRET.finditer(text.whole) if text.file.holds("kind: Secret") else ():
        yield Use(found.start(1), "secret", "sent", found[1])
    for block in _COMPOSE_BLOCK.finditer(text.whole) if text.file.holds("services:") else ():
        if block["indent"]:
            granted = _GRANTED.finditer(text.whole, *block.span("body"))
            yield from (Use(found.start(1), "secret", _role(found), found[1]) for found in granted)
        elif keys := list(_DEFINED.finditer(text.whole, *block.span("body"))):
            outermost = (key for key in keys if key["indent"] == keys[0]["indent"])
            yield from (Use(key.start(2), "secret", "sent", key[2]) for key in outermost)
