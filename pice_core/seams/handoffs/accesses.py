"""Calls and subscripts on headers, cookies and stores. Libraries word these alike, so the words tell the role."""

import re
from collections.abc import Iterator

from pice_core.seams.handoffs.facts import Channel, Role
from pice_core.seams.handoffs.literals import cookies_near, header_entries
from pice_core.seams.handoffs.uses import KEY, Use, resolved, use_of
from pice_core.seams.handoffs.vocabulary import NAME, is_credential_like, is_standard_header
from pice_core.seams.identifiers import words_of
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text

_HOLDERS: dict[str, Channel] = {
    "header": "header",
    "cookie": "cookie",
    "storage": "storage key",
    "session": "session key",
}
_VERBS: dict[str, Role] = {
    **dict.fromkeys(("get", "has", "read", "contains", "include", "fetch", "find", "extract", "pop", "load"), "read"),
    **dict.fromkeys(("set", "add", "append", "put", "insert", "with", "write", "save", "create", "make"), "sent"),
    **dict.fromkeys(("new", "build", "queue", "forever", "serialize", "setcookie", "setdefault"), "sent"),
    **dict.fromkeys(("delete", "del", "remove", "clear", "forget", "expire", "unset", "destroy", "use"), "named"),
}

# What follows a holder: `s.get(`, then perhaps `request, ` or `{name: `, then the key.
_CHAIN = r"\w{0,40}(?:<[\w<>| ]{1,40}>|\(\)\)?|[?!]?\s{0,40}(?:\.|->|::)\w+\??){0,5}"
_CONTEXT = r"[&$]?(?:c|ctx|context|e|event|[rw]|req|request|res|resp|response|headers|cookies|null)(?:\.\w+)?,\s*"
_LEAD_IN = r"[({\[]?\s*(?:(?:name|key|value|alias)\s*[:=]\s*)?(?:[\w:]+::from\w*\()?"
_ACCESS = regex(
    rf"(?P<chain>{_CHAIN})(?:(?:\?\.)?(?P<bracket>[(\[]|\ (?=[:\"']))\s*(?:{_CONTEXT}){{0,2}}{_LEAD_IN}{KEY})?", re.X
)
_RECEIVER = regex(r"(?:new )?(?:[\w$.>:?@-]|\(\)\)?)*$")
# With any other holder, such as `tableHeader` or `fileStorage`, only a credential's name counts.
_SURE_HOLDER = regex(
    r"(?:\b|_|[gs]et|add|with|has|Request|Response)[hH]eaders?(?![A-Za-z])|HeaderParam|(?i:cookie)"
    r"|(?i:(?:local|session|async|use|with)_?storage)|\bstorage\.[gs]et"
    r"|(?:\b|_)(?i:session)(?:\(\))?(?:$|\W+(?:get|set|put|pop|has)(?:Attribute)?$)"
)
_PROPERTY = regex(r"(?:[cC]ookies|headers(?:\.common)?|(?:local|session)Storage|req\.session)\??\.(\w+)$")
_IS_ASSIGNED = regex(r"\]?\s*(?:\|\|)?=(?![=>~])")
_ONLY_READS = regex(
    r"@\w+$|^(?:APIKey|Cookie$|Header$)|^[$@]?(?:this->)?(?i:req(?:uest)?(?:\(\))?\W*(?:header|cookie))$"
)
_TESTED_FOR = regex(rf"""["']({NAME})["'] (?:not )?in [\w.]*$""")
_UNPACKED = regex(r"\{([^{}]*)\} = [\w.]*$")
_UNPACKED_KEY = regex(r"""(?:^|,)\s*["']?([\w-]+)""")
_ALIAS = regex(r"(\w+)(?: :?= (?:await |new )?(?:\w+\.)?|: &?(?:mut )?\w*)$")
_MAKES_A_HOLDER = regex(r"(?:[hH]eaders|cookies)\((?:\)(?!\.)|\w)|CookieJar|HeaderMap")


def read_accesses(text: Text) -> Iterator[Use]:
    for word, channel in _HOLDERS.items():
        aliases = set()
        for start in text.offsets_of(word):
            yield from _at_holder(text, channel, start, start + len(word))
            if _MAKES_A_HOLDER.match(text.whole, start) and (alias := _ALIAS.search(text.before(start))):
                aliases |= {alias[1]} if word not in alias[1].lower() else set()
        for found in (found for alias in aliases for found in re.finditer(rf"\b{alias}(?=\s*\.)", text.whole)):
            if (access := _ACCESS.match(text.whole, found.end())) and access["bracket"]:
                yield use_of(access, channel, _role(text, access["chain"], access))


def _at_holder(text: Text, channel: Channel, start: int, end: int) -> Iterator[Use]:
    access = _ACCESS.match(text.whole, end)
    assert access is not None  # every part of it is optional
    uses = list(_accessed(text, channel, start, access)) if access["chain"] or access["bracket"] else []
    yield from uses
    if channel == "header":
        yield from header_entries(text, start, end)
    elif channel == "cookie" and all(is_standard_header(use.name) or use.reference for use in uses):
        yield from cookies_near(text, start)


def _accessed(text: Text, channel: Channel, start: int, access: re.Match[str]) -> Iterator[Use]:
    before, callee = text.before(start), text.whole[start : access.end("chain")]
    if access["bracket"] or "." in callee:
        callee = next(_RECEIVER.finditer(before[-50:]))[0] + callee
    if channel == "session key" and re.search("(?i)storage|cookie|header", callee):
        return
    if access["bracket"]:
        use = use_of(access, channel, _role(text, callee, access))
        is_sure = _SURE_HOLDER.search(callee[-len(access["chain"]) - 20 :])
        if is_sure or (channel != "session key" and is_credential_like(resolved(text, use).name or use.reference)):
            yield use
    elif (entry := _PROPERTY.search(callee)) and not text.whole.startswith(("(", "<"), access.end()):
        if not entry[1].isupper() or channel != "header":  # else it is a constant, in a module of that name
            yield Use(start, channel, "sent" if _IS_ASSIGNED.match(text.whole, access.end()) else "read", entry[1])
    elif " in " in before and (tested := _TESTED_FOR.search(before)):
        yield Use(start, channel, "read", tested[1])
    elif "} = " in before and access["chain"] == "s" and (unpacked := _UNPACKED.search(before)):
        yield from (Use(start, channel, "read", name) for name in _UNPACKED_KEY.findall(unpacked[1]))


def _role(text: Text, callee: str, access: re.Match[str]) -> Role:
    if access["bracket"] == "[":
        return "sent" if _IS_ASSIGNED.match(text.whole, access.end()) else "read"
    if verbs := [_VERBS[word] for word in words_of(callee)[-5:] if word in _VERBS]:
        return verbs[-1]
    has_value = text.whole.startswith(",", access.end()) and not _ONLY_READS.search(callee)
    return "sent" if has_value or callee.endswith("ResponseCookie.from") else "read"
