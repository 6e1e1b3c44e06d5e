"""The many names that frameworks give to a few relations."""

import re
from http import HTTPStatus
from typing import NamedTuple

from pice_core.evaluation.guards.tests.words import Words


class Matcher(NamedTuple):
    relation: str
    negated: bool = False
    implied: Words = ()  # the expected value, where the name gives it


_NAMES = {
    Matcher("=="): "eq eql equal equals equalto same sameas be is strictequal deepequal deepstrictequal strictsame"
    " exactly equalvalues dictequal listequal tupleequal setequal multilineequal sequenceequal arrayequals"
    " iterableequals contentequals sameinstanceas",
    Matcher("==", True): "ne",
    Matcher("==", implied=("null",)): "null none nil noerror nilerror iferror succeed",
    Matcher("==", True, ("null",)): "error haveoccurred some",
    Matcher("==", implied=("0",)): "zero",
    Matcher("==", implied=("undefined",)): "undefined",
    Matcher("==", True, ("undefined",)): "defined",
    Matcher("true"): "true truthy ok assert that inthedocument",
    Matcher("true", True): "false falsy falsey",
    Matcher("in"): "in contain contains containing include includes stringcontainsstring",
    Matcher("raises"): "raises throws throw throwerror raiseerror failswith thrownby exception raisesregex rejects"
    " raisesregexp",
    Matcher("length"): "len length lengthof size count",
    Matcher("length", implied=("0",)): "empty",
    Matcher("items"): "sameelementsas containsexactly containsexactlyinanyorder containexactly elementsmatch countequal"
    " matcharray containsexactlyelementsof containsexactlyelementsin containsexactlyinanyorderelementsof",
    Matcher("instance"): "instance instanceof a an aninstanceof kindof",
    Matcher("startswith"): "startswith startwith stringstartswith",
    Matcher("endswith"): "endswith endwith stringendswith",
    Matcher("key"): "key containskey arrayhaskey",
    Matcher("nan"): "nan",
    Matcher("extend"): "matchtypeof",
    Matcher("text"): "text content",
    Matcher("status"): "status httpstatus",
    Matcher("regex"): "regex regexp regexpmatches matchesregularexpression matchregularexpression",
    Matcher("calledoncewith"): "calledexactlyoncewith",
    Matcher("oneof"): "oneof anyof",
    Matcher("returned"): "return",
    Matcher("returnedtimes"): "returntimes",
    Matcher("returnedwith"): "returnwith",
    Matcher(">"): "greater greaterthan",
    Matcher(">="): "greaterequal greaterorequal greaterthanorequal greaterthanorequalto atleast",
    Matcher("<"): "less lessthan",
    Matcher("<="): "lessequal lessorequal lessthanorequal lessthanorequalto atmost",
    Matcher(">", implied=("0",)): "positive",
    Matcher("<", implied=("0",)): "negative",
    Matcher("size>"): "sizegreaterthan",
    Matcher("size>="): "sizegreaterthanorequalto",
    Matcher("size<"): "sizelessthan",
    Matcher("size<="): "sizelessthanorequalto",
}
_MATCHERS = {name: matcher for matcher, names in _NAMES.items() for name in names.split()}
_FILLER = frozenset(
    ("assert", "expect", "should", "to", "be", "been", "is", "have", "has", "does", "debug", "prop", "must")
)
_NEGATIONS = frozenset(("not", "refute", "wont"))
_PART = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")

# Each pair states one relation, the second less strictly.
LOOSER = frozenset(
    {
        ("strictEqual", "equal"),
        ("deepStrictEqual", "deepEqual"),
        ("toStrictEqual", "toEqual"),
        ("assertSame", "assertEquals"),
        ("eql", "eq"),
        ("containsExactly", "containsExactlyInAnyOrder"),
        ("containsExactlyElementsOf", "containsExactlyInAnyOrderElementsOf"),
    }
)
STRICT_IN_NODE = {"equal": "strictEqual", "deepEqual": "deepStrictEqual"}
# Relations that allow for more items than they name.
PARTIAL = frozenset(("matchobject", "containsall", "containskeys", "attributes", "databasehas", "json", "jsonfragment"))
# Those that take the value of what they look for as one more argument.
PINNABLE = frozenset("attribute property key header cookie sessionhas viewhas redirect responseredirects".split())  # noqa: SIM905
OF_AN_ERROR = {"equalerror": "==", "errorcontains": "in"}  # testify's, which look at its text
WILDCARDS = re.compile(
    r"approx|ANY|[aA]ny(?:thing|[A-Z]\w*|_args)?|\w+Containing|stringMatching|\w+_including|be_within|closeTo"
)
# Relations that hold only where the one before them does.
NARROWER = {
    "called": ("calledwith", "calledonce", "calledoncewith", "calledtimes", "lastcalledwith", "anycall"),
    "calledonce": ("calledoncewith",),
    "calledwith": ("calledoncewith",),
    "awaited": ("awaitedwith", "awaitedonce", "awaitedoncewith"),
    "awaitedonce": ("awaitedoncewith",),
    "matchobject": ("==",),
    "verifynomoreinteractions": ("verifynointeractions",),
    "attached": ("visible",),
    "items": ("==",),
    ">=": (">",),
    "<=": ("<",),
}
# Those that hold between a value and itself, so that equality implies them.
REFLEXIVE = frozenset("startswith endswith closeto almostequal equaltoignoringcase equalscanonicalizing".split())  # noqa: SIM905
# Those that search a text, and never a list, for another.
SEARCHING = re.compile(
    r"raises|warns|assert(?:Raises|Warns)?Regex|toThrow(?:Error)?|toMatch|toContainText|ErrorContains"
    r"|assertStringContainsString|expectExceptionMessage"
)
# Those that look at a part of an exception: the part's getter, and the matcher for it where the name gives one.
OF_A_PART = {
    "hasCauseThat": ("getCause", ""),
    "hasMessageThat": ("getMessage", ""),
    "hasMessage": ("getMessage", "isEqualTo"),
    "hasMessageContaining": ("getMessage", "contains"),
    "hasMessageStartingWith": ("getMessage", "startsWith"),
}
# Playwright's, which poll a page. Their last argument may say for how long.
POLLING = re.compile(
    r"toBe(?:Attached|Checked|Disabled|Editable|Empty|Enabled|Focused|Hidden|InViewport|Visible)|toContainText|toPass"
    r"|toHave(?:Attribute|Class|Count|CSS|Id|Text|Title|URL|Values?)"
)

STATUS_CODES = {name.replace("_", "").lower(): str(status.value) for name, status in HTTPStatus.__members__.items()}


def is_known(name: str) -> bool:
    return matcher_named(name).relation in {matcher.relation for matcher in _NAMES}


def matcher_named(name: str) -> Matcher:
    """A name that is not known stands for a relation of its own."""
    parts = [part.lower() for part in _PART.findall(name.replace("have_no_", "have_not_"))]
    negated = not _NEGATIONS.isdisjoint(parts)
    parts = [part for part in parts if part not in _NEGATIONS]
    while len(parts) > 1 and parts[0] in _FILLER:
        parts.pop(0)
    key = "".join(parts) or "true"
    matcher = _MATCHERS.get(key) or _MATCHERS.get(key.removesuffix("f")) or Matcher(key)  # testify's Equalf
    return matcher._replace(negated=matcher.negated != negated)
