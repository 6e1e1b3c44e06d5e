"""What the text around a path says of it: what it is for, and with which method."""

import re

from pice_core.seams.files import File
from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import SERVER_LANGUAGE, Methods, Role
from pice_core.seams.routes.paths import verb_of

_VERB = "(?:get|post|put|patch|delete)"

# Each is searched for in the text before the path, and the first that is found decides. None is for no request.
_ROLES: dict[Role | None, str] = {
    "route": rf"^\s* (?: @ | \#?\[ ) [\w.:\\]*? (?: {_VERB} | route | mapping | path | controller ) \w* \s* \(",
    None: r"""(?: [=!]= | \b(?:case|in|when) ) \s* [\[(]? $
        | (?: starts?_?with | ends?_?with | has(?:pre|suf)fix | includes | contains | indexof | equals | match\w*
            | split | trim\w* | replace_?all | \b(?:log|debug|info|warn|error|print\w*|describe|require|import|t)
            | (?<!url)(?<!url[_.])join | resolve | file(?:sync)? | dir\w* | render\w* | template | \bview
            | \bmock\w* | dispatch | commit | thunk | invalidate\w* | revalidate\w* | \bmutate ) \s* \( [^()]* $
        | (?: \bto | routerlink\]? | navigate\w* | goto | (?:router|history)\.(?:push|replace) ) [\s:=({\["'`]* $
        | \b(?: key | querykey | placeholder | example | label | title | type | name | id | class | partial )
            ["']? \s* [:=] \s* [\[{]? $""",
    "link": r"""(?: href | \bsrc | link\w* | redirect\w* | visit
        | location(?:\.assign|\.replace)? | window\.open | pathname ) ["'\]]? [\s:=({\["'`@]* $
        | link_to\b | (?:href|\bsrc)=["'{]+ \s* [\w.$]+ [(\s] $""",
    "page": r"""(?: \bpath["']? \s* [:=] \s* \{? | create\w*Route\( | \.when\( ) \s* $""",
    "base": r"""(?: base | prefix | root | (?:api|backend|server)_?(?:url|uri|path|endpoint) )
        \w* ["']? (?::\ \w+)? \s* [:=] [^,]* $""",
    "call": rf"""fetch | axios | http | request | ajax | curl | wget | upload | download | socket | eventsource | swr
        | api | client | endpoint | action | ur[li] | (?:\b|_){_VERB}""",
}
_PATTERNS = {role: regex(pattern, re.I | re.X) for role, pattern in _ROLES.items()}
_DECLARED_CLIENT = ("retrofit", "FeignClient", "RegisterRestClient", "Refit", "@Client")
_IN_A_BROWSER = regex(r"\.(?:[jt]sx|vue|svelte|html)$")
_ON_A_ROUTER = regex(rf"(?i)^\s*(?:this\.|\$)?(?:app|\w*router|routes?|fastify|server)(?:\.|->){_VERB}\(")
_ROUTING_FILE = regex(r"(?i)(?:rout(?:e|er|ing)|controller|endpoint|handler|resource|server|url|view)s?\b")
_ASKS = regex(r"(?i)client|request|http\.(?!Method)|curl|fetch|url")
_THEN_A_HANDLER = regex(r"""["'`]\s*(?:,\s*[\w\[&$(]|\)\s*(?:\{|\.\w)|:|=>| do\b)""")

_OVERRIDES_METHOD = ("_method", "@method", "method_field")
_NAMED_METHOD = regex(rf"""(?i)(?:["'`]|-X ?|--request |method[.:]*|router\.|^\s*(?=\w+: $))({_VERB})\b(?!\()""")
_METHOD_OPTION = regex(rf"""(?i)\b(?:method|type)["']?\s*[:=]\s*["'`:]?({_VERB})\b""")
_METHOD_ARGUMENT = regex(rf"""["'`],\s*["']({_VERB.upper()})["']""")
_CALLEE = regex(r"([\w-]+)(?:<[^()]*>)?\s*[(=]\s*(?:[\w.]+\(|\w+ ?[=:] ?|\w+, ?)?[fr$]?$")
_END_OF_REQUEST = regex(r"""[;>]\s*\n|\n\s*\n|["'`]/|\n\s*[})]""")


def role_of(file: File, before: str, after: str, *, has_verb: bool) -> Role | None:
    """`has_verb`: the string itself starts with a method, as the keys of a table of routes do."""
    role: Role | None = next((role for role, pattern in _PATTERNS.items() if pattern.search(before)), "")
    if role == "route":
        return "call" if any(map(file.holds, _DECLARED_CLIENT)) else role
    if role == "call" and (
        file.name.endswith(".proto") or (_ON_A_ROUTER.search(before) and not _IN_A_BROWSER.search(file.path))
    ):
        return "route"
    is_server = SERVER_LANGUAGE.search(file.path)
    if role not in ("call", "page", "") or not (is_server or has_verb):
        return role
    is_declared = role == "page" or (_THEN_A_HANDLER.match(after) and not _ASKS.search(before))
    return "route" if is_declared and _ROUTING_FILE.search(file.path) else "" if role == "page" else role


def methods_around(text: str, before: str, after: str) -> Methods:
    """Those that a call names, by its function, an argument or an option. A form's POST may stand for another."""
    named = _named_methods(before, after)
    return () if named == ("POST",) and any(word in text for word in _OVERRIDES_METHOD) else named


def _named_methods(before: str, after: str) -> Methods:
    if named := _NAMED_METHOD.findall(before):
        return (named[-1].upper(),)
    if (callee := _CALLEE.search(before)) and (verb := verb_of(callee[1])):
        return verb
    option = _METHOD_ARGUMENT.match(after) or _METHOD_OPTION.search(_END_OF_REQUEST.split(after, maxsplit=1)[0])
    return (option[1].upper(),) if option else ()
