"""The requests that HTML and templates make without a script."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import Called, hole

if TYPE_CHECKING:
    pass

_ATTRIBUTE = regex(r"""(?:hx-(get|post|put|patch|delete)|<form\b[^<>]*?\saction)=(["'])(/[^"'\n]*)\2([^<>]*)""")
_RAILS_FORM = regex(r"""<%=\s*form_(?:tag[ (]+|(?:with|for)\b[^%\n]*?\burl: )["'](/[^"'\n]*)["']""")
_TEMPLATE_TAG = regex(r"\{\{.*?\}\}|<%=?.*?%>|\{%.*?%\}|<\?.*?\?>")


def markup_calls(text: str) -> list[Called]:
    """Forms, and htmx attributes."""
    found = []
    for match in _ATTRIBUTE.finditer(text):
        is_post = re.search(r"(?i)method=.post", match[0]) and "_method" not in text and "@method" not in text
        methods = (match[1].upper(),) if match[1] else ("POST",) if is_post else ()
        found.append(Called(methods, "", (without_tags(match[3]),), text.count("\n", 0, match.start(3)) + 1))
    for match in _RAILS_FORM.finditer(text):
        url = re.sub(r"#\{.*?\}", hole(""), match[1])
        found.append(Called((), "", (url,), text.count("\n", 0, match.start(1)) + 1))
    return found


def without_tags(url: str) -> str:
    return _TEMPLATE_TAG.sub(hole(""), url)
