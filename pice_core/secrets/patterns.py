"""Credentials that can be told by their form."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Each starts with a literal, which lets `re` skip ahead. Where there is a group, it is the secret.
_FORMS = [
    (kind, re.compile(pattern))
    for kind, pattern in [
        ("private key", r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?s:.){40,16000}?)(?:-----END |\Z)"),
        ("AWS key", r"A[KS]IA[0-9A-Z]{16}\b"),
        ("GitHub token", r"gh[pousr]_[A-Za-z0-9]{36,255}"),
        ("GitHub token", r"github_pat_[A-Za-z0-9_]{22,255}"),
        ("GitLab token", r"glpat-[\w-]{20,}"),
        ("Anthropic key", r"sk-ant-[\w-]{20,}"),
        ("OpenAI key", r"sk-(?:proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}"),
        ("Google key", r"AIza[\w-]{35}"),
        ("Slack token", r"xox[abposr]-\d+-[A-Za-z0-9-]{10,}"),
        ("Stripe key", r"sk_live_[0-9A-Za-z]{20,}"),
        ("npm token", r"npm_[A-Za-z0-9]{36}"),
        ("password in a URL", r"://[^\s:/@'\"]{0,100}:([^\s/@'\"]{3,200})@"),
    ]
]


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find_secrets(text: str) -> Iterator[Secret]:
    for kind, form in _FORMS:
        for match in form.finditer(text):
            inside_word = match[0][0].isalnum() and text[match.start() - 1 : match.start()].isalnum()
            if not inside_word:
                yield Secret(kind, *match.span(form.groups))
