"""The variables that a shell script takes from outside."""

import re
from collections.abc import Iterator

from pice_core.seams.files import File
from pice_core.seams.readers.facts import Need
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text
from pice_core.seams.variables.facts import ScriptRead
from pice_core.seams.variables.templates import REFERENCE

_SETS = regex(r"""(?<![\w${-])(\w+)\+?=(?!["']?\$\{?\1\b)|\b(?:for|read(?: -\w+| "[^"]*")*|getopts \S+) ([\w ]+)""")
_IS_STRICT = regex(r"^(?:set|#!\S+) (?:-\w*u|.*nounset)", re.M)
_TESTS = regex(r"\[|\btest |\bcase ")
_STOPS = r"\b(?:exit [1-9]|die |fail |fatal )"
_SAME_BRANCH = r"(?:\n(?!\s*(?:fi|else|elif)\b).*?){0,5}?"
_STOPS_IF_EMPTY = regex(rf"(?:(?!&& *\[|\bfi\b).)*?{_SAME_BRANCH}{_STOPS}")
_STOPS_UNLESS_SET = regex(rf".*\|\|.*{_STOPS}")
_DEMANDS_EACH = regex(rf"for (\w+) in ([A-Z][A-Z0-9_ ]+);? *\n?\s*do\s.*\$\{{!\1(?:.*\n){{0,4}}?.*(?:{_STOPS}|:\?)")
_SHELL_OWN = regex(r"BASH\w*|E?UID|PPID|RANDOM|SECONDS|LINENO|OPT(?:ARG|IND)|REPLY|IFS|OSTYPE|PIPESTATUS|FUNCNAME")


def read_script(file: File) -> Iterator[ScriptRead]:
    """One read for each variable: a default or a test anywhere in the script covers its other uses."""
    text = Text(file)
    own = {name for found in text.find(_SETS) for name in (found[1] or found[2]).split()}
    uses: dict[str, list[re.Match[str]]] = {}
    for found in text.find(REFERENCE):
        if not (found[0].startswith("$(") or _SHELL_OWN.fullmatch(found["name"])):
            uses.setdefault(found["name"], []).append(found)
    for loop in text.find(_DEMANDS_EACH):
        yield from (ScriptRead(*text.place(loop.start()), name, "required") for name in loop[2].split())
    for name, same in uses.items():
        need = _need(text, same)
        if name not in own or need in ("tested", "defaulted"):
            yield ScriptRead(*text.place(same[0].start()), name, "defaulted" if name in own else need)


def _need(text: Text, uses: list[re.Match[str]]) -> Need:
    operators = {use["operator"][-1] for use in uses if use["operator"] and use[0].startswith("${")}
    tests = [use for use in uses if _TESTS.search(text.before(use.start()))]
    if "?" in operators or any(_stops_without(text, test) for test in tests):
        return "required"
    if operators & {"-", "=", "+"}:
        return "defaulted"
    return "tested" if tests else "required" if _IS_STRICT.search(text.whole) else "plain"


def _stops_without(text: Text, use: re.Match[str]) -> bool:
    before = text.before(use.start()).rstrip("\"' ")
    stops = _STOPS_IF_EMPTY if before.endswith("-z") else _STOPS_UNLESS_SET if before.endswith("-n") else None
    return bool(stops and "&&" not in before and stops.match(text.whole, use.end()))
