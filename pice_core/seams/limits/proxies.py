"""The time-outs and retries of nginx, Caddy, HAProxy and Apache, and the waiting loops of shell scripts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pice_core.seams.files import File
from pice_core.seams.limits.expressions import parse
from pice_core.seams.limits.facts import UNKNOWN, ZERO, Limit, Retry, Value
from pice_core.seams.regexes import regex

_NGINX_TOKEN = regex(
    r"(?P<opens>(?:\blocation\s[^{;]*)?(?<![${])\{(?![{%]))|(?P<closes>(?<![\w}%])\})"
    r"|\b(?P<label>(?P<kind>proxy|uwsgi|fastcgi|grpc)_(?P<what>pass|read_timeout|next_upstream_tries))\s+(?P<value>[^;\n]+)"
)
_LANGUAGES = {"uwsgi": "python", "fastcgi": "php"}
_NGINX_DEFAULT = 60
_NO_ORDINARY_REQUEST = regex(r"health|ping|static|assets|\bws\b|socket|cable|metrics")
_OTHERS = [
    ("Caddyfile", regex(r"(?P<label>response_header_timeout|read_timeout)\s+(?P<value>\w+)"), 1),
    ("haproxy", regex(r"(?P<label>timeout\s+server)\s+(?P<value>\w+)"), 0.001),
    (".conf", regex(r"(?P<label>ProxyTimeout |ProxyPass .* timeout=)\s*(?P<value>\d+)"), 1),
]
_OTHER_RETRIES = regex(r"^\s*(?P<label>lb_retries|retries)\s+(?P<value>\d+)", re.M)
_SHELL_LOOP = regex(
    r"^[ \t]*(?:until|while|for \w+ in (?=.*seq|\{1|1 2)) ?(?P<test>.*?)\bdo\b(?P<body>.{0,600}?)\bdone\b", re.M | re.S
)


@dataclass
class _Block:
    name: str
    parent: _Block | None = None
    directives: dict[str, re.Match[str]] = field(default_factory=dict)

    def inherited(self, label: str) -> re.Match[str] | None:
        return self.directives.get(label) or (self.parent.inherited(label) if self.parent else None)


def read_proxy(file: File, text: str) -> Iterator[Limit | Retry]:
    if "_pass" in text or "_read_timeout " in text or "_upstream_tries" in text:
        yield from _nginx(file, text)
    for name, pattern, unit in _OTHERS:
        if name in file.path:
            for found in pattern.finditer(text):
                label = " ".join(found["label"].split()[:2]).strip("=")
                yield Limit(file.path, file.line_at(found.start("value")), "proxy", label, parse(found["value"]), unit)
    for found in _OTHER_RETRIES.finditer(text) if "Caddyfile" in file.name or "haproxy" in file.path else ():
        line = file.line_at(found.start("value"))
        yield Retry(file.path, line, found["label"], parse(found["value"]), UNKNOWN, "proxy", counts_first=False)


def _nginx(file: File, text: str) -> Iterator[Limit | Retry]:
    block = _Block("")
    passes: list[tuple[_Block, re.Match[str]]] = []
    unused: dict[int, re.Match[str]] = {}
    for token in _NGINX_TOKEN.finditer(text):
        if token["opens"]:
            block = _Block(token["opens"].rstrip("{ \n") or block.name, block)
        elif token["closes"]:
            block = block.parent or block
        elif token["what"] == "pass":
            passes.append((block, token))
        elif token["what"] == "read_timeout":
            block.directives[token["label"]] = unused[token.start()] = token
        else:
            line = file.line_at(token.start())
            target = text.find(f"{token['kind']}_pass")
            other_line = file.line_at(target) if target >= 0 else 0
            yield Retry(file.path, line, token["label"], parse(token["value"]), ZERO, "proxy", other_line=other_line)
    for block, sent in passes:
        label, language = f"{sent['kind']}_read_timeout", _LANGUAGES.get(sent["kind"], "")
        host = re.sub(r"^\w+://|[:/].*", "", sent["value"])
        given = block.inherited(label)
        unused.pop(given.start() if given else -1, None)
        if not _NO_ORDINARY_REQUEST.search(block.name):
            yield Limit(
                file.path,
                file.line_at((given or sent).start()),
                "proxy",
                label if given else f"the default {label}",
                parse(given["value"]) if given else Value(_NGINX_DEFAULT),
                language=language,
                scope=block.name,
                host=host,
                is_default=not given,
            )
    for given in unused.values():  # they apply in another file, which includes this one or is included
        language = _LANGUAGES.get(given["kind"], "")
        yield Limit(file.path, file.line_at(given.start()), "proxy", given["label"], parse(given["value"]), 1, language)


def read_shell_loops(file: File, text: str) -> Iterator[Retry]:
    for loop in _SHELL_LOOP.finditer(text) if "done" in text else ():
        sleep = re.search(r"""\bsleep +["']?([^\s;"']+)""", loop[0])
        yield Retry(
            file.path,
            file.line_at(loop.start()),
            "a retry loop",
            UNKNOWN,
            parse(sleep[1]) if sleep else ZERO,
            function=next(iter(re.findall(r"[a-z][\w-]+", loop["test"])), ""),
            other_line=file.line_at(loop.start() + sleep.start() if sleep else loop.end() - 1),
            is_guess=True,
        )
