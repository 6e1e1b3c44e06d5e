"""The project's own functions that read the variable which they are given, and the calls of them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.patterns import Match, line_of, string_of
from pice_core.seams.readers.facts import Read
from pice_core.seams.readers.values import VARIABLE_NAME
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import function_around, name_of, positional
from pice_core.seams.variables.facts import Helper, HelperCall
from pice_core.seams.variables.mentions import LONG_NAME, SAYS_IT_IS_MISSING
from pice_core.seams.variables.usage import STOPS, need_of, refuses_nothing

if TYPE_CHECKING:
    from ast_grep_py import SgNode

IDENTIFIER = regex(r"[A-Za-z_]\w*")
CONSTANT = regex(r"(?:\w+(?:\.|::))*([A-Z]\w+)(?:\.value|\.\w+\(\))?")
_BUILT_NAME = regex(
    r"""[&$]?(?P<alone>\w+)(?:\.\w+(?:\(\))?|\ as\ .+)?  # name, name.upper()
    |(?:&?format!\(|f)?["'`](?P<prefix>[A-Z_]+)
    (?:[$#]?\{(?P<inside>\w+)\}["'`]  # f"APP_{name}"
    |(?:\{\})?["']\ ?[+.,]\ ?\$?(?P<added>\w+))\)?  # "APP_" + name""",
    re.X,
)
_HOLDS_A_NAME = regex(r"(?i)key|name|var|env|^&?k$")
_ABOUT_VARIABLES = regex(r"(?i)env|requir|must|^get_?(?:str|int|bool|num)")
_DEMANDS_VARIABLES = regex(r"(?i)(?:requir|must|ensure|assert)\w*env|env\w*(?:requir|or_?(?:throw|fail|die|panic))")
_IS_OPT_IN = regex(r"(?i)(?:required|throw\w*|strict|raise\w*)\b[^,]*= ?false")
_DEFAULTS_TO_NOTHING = regex(r"= ?(?:None|nil|null)\b|\w\?:")
_GIVES_A_DEFAULT_FIRST = regex(r"(?i)\bif\b.*(?:default|fallback).*\s*return \$?(?:default|fallback)\w*[\s;}]*$")


def helper_around(file: File, match: Match, key: SgNode, through: str = "") -> Helper | None:
    """The function around a read, if the variable's name is its parameter."""
    built = _BUILT_NAME.fullmatch(key.text())
    function = function_around(match.node) if built else None
    parameters = function and (function.field("parameters") or function.field("parameter"))
    if not (built and function and parameters and name_of(function)):
        return None
    names = re.findall(r"\w+", parameters.text())
    if (built["inside"] or built["added"] or built["alone"]) not in names:
        return None
    need, body = need_of(match), function.text()
    if need != "required" and _IS_OPT_IN.search(parameters.text()):
        need = "tested"
    elif refuses_nothing(match.node) or (need in ("tested", "defaulted") and _stops_if_missing(body)):
        need = "required"  # unless its caller gives the default
    elif need == "defaulted" and _DEFAULTS_TO_NOTHING.search(parameters.text()):
        is_passed_on = any(argument.text().lstrip("$") in names for argument in positional(match.arguments)[1:])
        need = "plain" if is_passed_on else need
    elif need in ("plain", "sometimes"):
        need = "required" if _stops_if_missing(body) else match.rule.data.get("library", need)
    return Helper(file.path, match.line, name_of(function), need, through, built["prefix"] or "")


def _stops_if_missing(body: str) -> bool:
    return any(
        SAYS_IT_IS_MISSING.search(body, stop.end(), stop.end() + 200)
        or _GIVES_A_DEFAULT_FIRST.search(body[: stop.start()])
        for stop in STOPS.finditer(body)
    )


def helper_call(file: File, match: Match) -> Iterator[Fact]:
    library = match.rule.data.get("library")
    callee = re.split(r"[^\w!]+", match.callee.partition("<")[0].rstrip(":"))[-1]
    arguments = positional(match.arguments)
    if _DEMANDS_VARIABLES.search(callee):  # perhaps a library's, and perhaps of several
        library, names = "required", [string_of(argument) or "" for argument in arguments]
        if len(names) > 1 and all(map(LONG_NAME.fullmatch, names)):
            yield from (
                Read(file.path, line_of(at), name, "required") for at, name in zip(arguments, names, strict=True)
            )
            return
    for position, argument in enumerate(arguments[:2]):
        key = string_of(argument) or ""
        name = key.upper() if match.rule.data.get("any_case") else key
        if (IDENTIFIER if "Env" in callee and not position else VARIABLE_NAME).fullmatch(name):
            # A key in lower case may as well come from a flag or a config file.
            need = need_of(match, position + 1) if key == name else "defaulted"
            yield HelperCall(file.path, line_of(argument), callee, name, need, library)
            return
        if position or key:
            continue
        if constant := CONSTANT.fullmatch(argument.text()):
            if library or _ABOUT_VARIABLES.search(callee):
                yield HelperCall(file.path, line_of(argument), callee, "", need_of(match), library, constant[1])
        elif _HOLDS_A_NAME.search(argument.text()):
            yield from filter(None, [helper_around(file, match, argument, "" if library else callee)])
