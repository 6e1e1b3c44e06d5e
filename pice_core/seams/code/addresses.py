"""Hosts that code calls, and paths that it probes."""

import re
from collections.abc import Iterator

from pice_core.seams.files import File
from pice_core.seams.patterns import Match
from pice_core.seams.readers.facts import Address, Probe
from pice_core.seams.readers.values import addresses_of

_KEY_BEFORE = re.compile(r"""([A-Za-z_]\w*)["']?\]?\)?\s*(?::\s*\w+\s*)?(?:=>|:?=|:|,|\|\||\?\?|\?:|or|\()\s*$""")
_OVERRIDE = re.compile(r"""(?:env|ENV|Env).*?\b([A-Z][A-Z0-9_]{2,})\b""")
_TAKES_A_HOST = re.compile(r"(?:Redis|[cC]onnect|createClient|Dial\w*|Jedis\w*)\($")
_PORT_NEARBY = re.compile(r"""\bport["']?\s*(?:=>|[:=])\s*["']?(\d{2,5})\b""", re.I)


def address(file: File, match: Match) -> Iterator[Address]:
    parent, start = match.node.parent(), match.node.range().start
    if parent is None or parent.kind() == "expression_statement" or "\n" in match.node.text():  # a docstring
        return
    before = file.code[start.index - start.column : start.index]
    key = "HOST_ADDR" if _TAKES_A_HOST.search(before) else found[1] if (found := _KEY_BEFORE.search(before)) else ""
    override = _OVERRIDE.search(before)
    key = "" if before.rstrip().endswith(",") and not override else key  # the item before it in a list is no key
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key)
    for host, port in addresses_of(f"_{name}", re.sub(r"""^\w?["'`]|["'`]$""", "", match.node.text())):
        siblings = holder.text() if (holder := parent.parent()) and len(holder.text()) < 600 else ""
        nearby = None if port else _PORT_NEARBY.search(siblings)
        yield Address(file.path, match.line, host, nearby[1] if nearby else port, override[1] if override else "")


def probe(file: File, match: Match) -> Iterator[Probe]:
    if (path := match.text("VALUE").strip('"')).startswith("/"):
        yield Probe(file.path, match.line, url_path=path)
