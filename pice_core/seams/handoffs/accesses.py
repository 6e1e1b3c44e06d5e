"""Uses of headers, cookies and stores. Libraries name these alike in every language, so the words tell the role."""

import re
from collections.abc import Iterator

from pice_core.seams.handoffs.facts import Channel, Handoff, Role
from pice_core.seams.handoffs.vocabulary import is_credential_like, is_standard_header
from pice_core.seams.syntax import assigned
from pice_core.seams.text import Text, last_name, words_of

NAME = r"[A-Za-z_@][\w.:@/-]{1,63}"
_HOLDERS: dict[str, Channel] = {
    "header": "header",
    "cookie": "cookie",
    "storage": "storage key",
    "session": "session key",
}
_CHAIN = r"\w{0,40}(?:<[\w<>| ]{1,40}>|\(\)\)?|[?!]?\s{0,40}(?:\.|->|::)\w+\??){0,5}"
_CONTEXT = r"[&$]?(?:c|ctx|context|e|event|[rw]|req|request|res|resp|response|headers|cookies|null)(?:\.\w+)?,\s*"
_LEAD_IN = r"[({]?\s*(?:(?:name|key|value|alias)\s*[:=]\s*)?(?:[\w:]+::from\w*\()?"
_KEY = rf"""b?["'`](?P<literal>{NAME})["'`]|:(?P<symbol>\w+)
    |(?:config|settings)[\w.]*[(\[]["'](?P<setting>[\w.]+)["']
    |(?P<constant>[$@&]?[A-Za-z_]\w*(?:\(\))?(?:(?:\.|::|->)\$?\w+(?:\(\))?)*)(?=\s*[,)\]]|\ as\ )"""
_ACCESS = re.compile(
    rf"(?P<chain>{_CHAIN})(?:(?:\?\.)?(?P<bracket>[(\[]|\ (?=[:\"']))\s*(?:{_CONTEXT}){{0,2}}{_LEAD_IN}(?:{_KEY}))?",
    re.X,
)
_RECEIVER = re.compile(r"(?:new )?[\w$.>:?@()-]*$")
_HAS_PROPERTIES = re.compile(r"(?:[cC]ookies|headers(?:\.common)?|(?:local|session)Storage|req\.session)\??\.(\w+)$")
_LAST_CALL = re.compile(r"(?<!\()\)")
_IS_ASSIGNED = re.compile(r"\]?\s*(?:\|\|)?=(?![=>~])")
# With any other holder, such as `tableHeader` or `fileStorage`, only a credential's name counts.
_SURE_HOLDER = re.compile(
    r"(?:\b|_|[gs]et|add|with|has|Request|Response)[hH]eaders?(?![A-Za-z])|(?i:cookie)"
    r"|(?i:(?:local|session|async)_?storage)|(?:\b|_)(?i:session)(?:\(\))?(?:$|\W+(?:get|set|put|pop|has)(?:Attribute)?$)"
)
_VERBS: dict[str, Role] = {
    **dict.fromkeys(("get", "has", "read", "contains", "include", "fetch", "find", "extract", "pop", "load"), "read"),
    **dict.fromkeys(("set", "add", "append", "put", "insert", "with", "write", "save", "create", "make"), "sent"),
    **dict.fromkeys(("new", "build", "queue", "forever", "serialize", "setcookie", "setdefault"), "sent"),
    **dict.fromkeys(("delete", "del", "remove", "clear", "forget", "expire", "unset", "destroy", "use"), "named"),
}
_OF_A_REQUEST = re.compile(r"[$@]?(?:this->)?req(?:uest)?(?:\(\))?\W*(?:header|cookie)$", re.I)
_TESTED_FOR = re.compile(rf"""["']({NAME})["'] (?:not )?in [\w.]*$""")
_UNPACKED = re.compile(r"\{([^{}]*)\} = [\w.]*$")
_COOKIE_TEXT = re.compile(
    r"""["'`/](?:\(\?:[^()]*\)|\([^()]*\)|; ?|\\s\*)*(?:([A-Za-z_][\w.-]+)|\$\{([\w.]+)\})=(.?)"""
)
_COOKIE_ATTRIBUTES = frozenset(("path", "expires", "max-age", "domain", "samesite"))
_PROXIED = re.compile(r"\$(?:(?:upstream_)?http_(\w+)|cookie_(\w+))|(?:_set_header|add_header|header_up)\s+([\w-]+)")
_SCHEME = re.compile(
    r"""["'`^](Bearer|bearer|Token|JWT|Api-?Key)(?:["'`]|\\s| (?=["'`$#{%(]))(?P<sent>[$#{%]|["'] ?[+.] ?[\w$(])?"""
)
_LITERAL = re.compile(rf"""["'`]({NAME})["'`](?: as const|\.freeze)?,?""")
_OUTSIDE_API = re.compile(r"https://(?:[\w-]+\.){0,3}\w*api")


def read_accesses(text: Text) -> Iterator[Handoff]:
    for word, channel in _HOLDERS.items():
        start = text.lowered.find(word)
        while start >= 0:
            yield from _at_holder(text, channel, start, start + len(word))
            start = text.lowered.find(word, start + 1)
    if "authorization" in text.lowered or "bearer" in text.lowered:
        for found in text.find(_SCHEME):
            yield handoff(text, found.start(), "scheme", "sent" if found["sent"] else "read", found[1])


def read_proxied(text: Text) -> Iterator[Handoff]:
    """In the config of nginx or Caddy."""
    for found in text.find(_PROXIED):
        if found[2] or not is_standard_header(found[1] or found[3]):
            channel: Channel = "cookie" if found[2] else "header"
            yield handoff(text, found.start(), channel, "sent" if found[3] else "read", found[found.lastindex or 1])


def handoff(text: Text, offset: int, channel: Channel, role: Role, name: str, constant: str = "") -> Handoff:
    """With the value of its constant, if this file has it."""
    constant = last_name(constant)
    is_defined = len(constant) > 2 and not name and (constant[0].isupper() or len(words_of(constant)) > 1)
    if is_defined and (value := _LITERAL.fullmatch(assigned(text.file, constant) or "")):
        name = value[1]
    is_outward = role == "sent" and text.file.holds("https://") and bool(_OUTSIDE_API.search(text.whole))
    return Handoff(*text.place(offset), channel, role, name, constant, is_outward)


def _at_holder(text: Text, channel: Channel, start: int, end: int) -> Iterator[Handoff]:
    access = _ACCESS.match(text.whole, end)
    if access is None or (channel != "cookie" and not access["chain"] and not access["bracket"]):
        return
    before = text.before(start)
    found: list[tuple[int, Role, str, str]] = []
    callee = text.whole[start : access.end("chain")]
    if access["bracket"] or "." in callee:
        callee = next(_RECEIVER.finditer(before[-60:]))[0] + callee
    if access["bracket"]:
        name, constant = access["literal"] or access["symbol"] or "", access["setting"] or access["constant"] or ""
        is_sure = _SURE_HOLDER.search(callee[-len(access["chain"]) - 20 :])
        if is_sure or (channel != "session key" and is_credential_like(name or constant)):
            found.append((access.end() - 1, _role(text, callee, access), name, constant))
    elif (entry := _HAS_PROPERTIES.search(callee)) and not text.whole.startswith("(", access.end()):
        found.append((start, "sent" if _IS_ASSIGNED.match(text.whole, access.end()) else "read", entry[1], ""))
    elif " in " in before and (tested := _TESTED_FOR.search(before)):
        found.append((start, "read", tested[1], ""))
    elif "} = " in before and access["chain"] == "s" and (unpacked := _UNPACKED.search(before)):
        found += [(start, "read", name, "") for name in re.findall(r"""(?:^|,)\s*["']?([\w-]+)""", unpacked[1])]
    if channel == "cookie" and not any(name for _, _, name, _ in found if not is_standard_header(name)):
        found += _in_cookie_text(start, before + text.after(start))
    for offset, role, name, constant in found:
        is_other_holder = channel == "session key" and re.search("storage|cookie|header", callee, re.I)
        if not (is_other_holder or is_standard_header(name)) and text.is_code(offset):
            yield handoff(text, offset, channel, role, name, constant)


def _role(text: Text, callee: str, access: re.Match[str]) -> Role:
    if access["bracket"] == "[":
        return "sent" if _IS_ASSIGNED.match(text.whole, access.end()) else "read"
    if verbs := [_VERBS[word] for word in words_of(_LAST_CALL.split(callee)[-1])[-5:] if word in _VERBS]:
        return verbs[-1]
    if callee.endswith("ResponseCookie.from"):
        return "sent"
    has_value = text.whole.startswith(",", access.end())
    is_annotation = re.match(r"@|(?:APIKey|Cookie$|Header$)", callee)
    return "sent" if has_value and not (is_annotation or _OF_A_REQUEST.match(callee)) else "read"


def _in_cookie_text(offset: int, line: str) -> Iterator[tuple[int, Role, str, str]]:
    """`document.cookie = "sid=" + id`, and code that takes such a string apart."""
    for found in _COOKIE_TEXT.finditer(line) if "=" in line else ():
        if (found[1] or "").lower() not in _COOKIE_ATTRIBUTES and (found[3] not in "\"'" or found[0][0] == found[3]):
            is_set = re.search(r"(?i)cookie = |set-cookie", line)
            yield offset, "sent" if is_set else "named", found[1] or "", found[2] or ""
