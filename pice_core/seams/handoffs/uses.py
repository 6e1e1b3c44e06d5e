"""One use of a name, from the way that it is written."""

import re
from typing import NamedTuple

from pice_core.seams.handoffs.facts import Channel, Handoff, Role
from pice_core.seams.handoffs.vocabulary import NAME, is_standard_header
from pice_core.seams.identifiers import last_name
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text

# A string, a Ruby symbol, a key of the settings, or anything that may be a constant. For patterns in verbose mode.
KEY = rf"""(?:b?["'`](?P<literal>{NAME})["'`]|:(?P<symbol>\w+)
    |(?:config|settings)[\w.]*[(\[]["'](?P<setting>[\w.]+)["']
    |(?P<constant>[$@&]?[A-Za-z_]\w*(?:\(\))?(?:(?:\.|::|->)\$?\w+(?:\(\))?)*)(?=\s*[,)\]]|\ as\ ))"""
_VALUE = regex(rf"""(?:.*(?:\|\||\?\?| or) )?["'`]({NAME})["'`](?: as const|\.freeze)?,?""")
_OUTSIDE_API = r"https://(?:[\w-]+\.){0,3}\w*api"


class Use(NamedTuple):
    offset: int
    channel: Channel
    role: Role
    name: str
    reference: str = ""  # in place of the name


def use_of(found: re.Match[str], channel: Channel, role: Role) -> Use:
    """For a pattern that ends in `KEY`."""
    name, reference = found["literal"] or found["symbol"], found["setting"] or found["constant"]
    return Use(found.end() - 1, channel, role, name or "", reference or "")


def resolved(text: Text, use: Use) -> Use:
    """With the value of its constant, if this file has it."""
    constant = "" if use.name else last_name(use.reference)
    value = len(constant) > 2 and _VALUE.fullmatch(text.assigned(constant))
    return use._replace(name=value[1]) if value else use


def handoff(text: Text, use: Use) -> Handoff | None:
    use, constant = resolved(text, use), last_name(use.reference)
    if constant.isalpha() and use.reference == constant.lower():  # a parameter, and no constant from elsewhere
        constant = ""
    if not (use.name or constant) or is_standard_header(use.name) or not text.is_code(use.offset):
        return None
    is_outward = use.role == "sent" and text.file.mentions(_OUTSIDE_API)
    return Handoff(*text.place(use.offset), use.channel, use.role, use.name, constant, is_outward)
