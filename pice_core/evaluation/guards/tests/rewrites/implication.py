"""What else is bound to hold where a claim does. All claims here are in their plain spelling."""

import math
import re
from collections.abc import Iterator

from pice_core.evaluation.guards.tests.chains import links
from pice_core.evaluation.guards.tests.claims import Claim, measured
from pice_core.evaluation.guards.tests.matchers import (
    LOOSER,
    OF_AN_ERROR,
    PARTIAL,
    PINNABLE,
    REFLEXIVE,
    is_known,
    matcher_named,
)
from pice_core.evaluation.guards.tests.rewrites.shapes import Item, includes, items, narrows, part_of
from pice_core.evaluation.guards.tests.words import (
    ABSENT,
    Words,
    is_literal,
    is_name,
    is_string,
    names,
    split,
    words_of,
)

# Predicates that are functions, and take the subject first.
_FUNCTIONS = {
    "isinstance": "instance",
    "contains": "in",
    "strings.Contains": "in",
    "slices.Contains": "in",
    "bytes.Contains": "in",
    "str_contains": "in",
    "strings.HasPrefix": "startswith",
    "strings.HasSuffix": "endswith",
    "errors.Is": "erroris",
    "errors.As": "erroras",
    "Double.isNaN": "nan",
    "Float.isNaN": "nan",
}
_IN_A_TEXT = ("strings.Contains", "str_contains")
_TIMES_CALLED = {("calledonce", False): "1", ("called", True): "0"}
_CALL_COUNTS: dict[str, list[Words]] = {
    "==": [(".", "call_count"), (".", "callCount"), (".", "mock", ".", "callCount", "(", ")")],
    "length": [(".", "mock", ".", "calls")],
}
_STATUS = [words_of(f".{getter}") for getter in ("status", "status_code", "statusCode", "status()", "getStatusCode()")]
_VARIANTS = {"is_ok": "Ok", "is_err": "Err", "is_some": "Some"}
_PREDICATE = re.compile(
    r"is(?:a|empty|null|none|some|nan|zero|positive|negative)|empty|nil|kindof|include|(?:start|end)s?with|\w+key"
)
_EMPTY = (('"',), ("[", "]"), ("{", "}"))
_FALSY = ("assertEmpty", "toBeEmpty")  # in PHP these take null, 0 and false too
_SIZE_BOUND = re.compile(r"(size)?([<>]=?)")
_MAX_STEPS = 10


def restatements(claim: Claim) -> Iterator[Claim]:
    """The claim, then as a matcher would put it: `assert s.startswith("a")` as `assertThat(s).startsWith("a")`."""
    yield claim
    relation, negated, subject, expected, _ = claim
    if relation in OF_AN_ERROR:
        yield claim._replace(relation=OF_AN_ERROR[relation], subject=(*subject, ".", "Error", "(", ")"))
    elif (relation, negated) in _TIMES_CALLED:
        yield Claim("calledtimes", False, subject, (_TIMES_CALLED[relation, negated],))
    elif counter := next((each for each in _CALL_COUNTS.get(relation, ()) if subject[-len(each) :] == each), None):
        yield claim._replace(relation="calledtimes", subject=subject[: -len(counter)])
    elif subject[:4] == ("cmp", ".", "Diff", "(") and (relation, expected) == ("==", ('"',)):
        if len(sides := split(subject[4:-1])) == 2:
            yield from (Claim("==", negated, one, other) for one, other in (sides, sides[::-1]))
    elif relation == "matchinlinesnapshot" and (value := _printed_value(expected)):
        yield claim._replace(relation="==", expected=value)
    elif relation == "property" and not negated and (field := _about_a_field(claim)):
        yield field
    elif relation == "==" and (status := next((each for each in _STATUS if subject[-len(each) :] == each), None)):
        yield claim._replace(relation="status", subject=subject[: -len(status)])
    elif relation == "true" and (matched := _as_a_matcher(subject, negated)):
        yield matched


def _printed_value(snapshot: Words) -> Words:
    """What an inline snapshot shows, where that is plain data."""
    if len(snapshot) != 1 or not is_string(snapshot[0]):
        return ()
    value = tuple(word for word in words_of(snapshot[0][1:]) if word not in ("Array", "Object"))
    return () if names(value) else value


def _about_a_field(claim: Claim) -> Claim | None:
    """`toHaveProperty("id", 7)` as `.id == 7`. With no value, the field is only said to be there."""
    key, *value = split(claim.expected) or [()]
    if len(key) != 1 or not is_string(key[0]):
        return None
    field = (*claim.subject, ".", *words_of(key[0][1:]))
    return Claim("==", False, field, value[0]) if value else Claim("==", True, field, ("undefined",))


def _as_a_matcher(condition: Words, negated: bool) -> Claim | None:
    if len(sides := split(condition, ["instanceof"])) == 2:
        return Claim("instance", negated, sides[0], sides[1])
    if not (chain := links(condition)):
        return None
    name, given, start = chain[-1]
    if condition[start + 1 :] not in ((), ("(", *(given or ()), ")")):
        return None  # the call is only a part of the condition
    callee, arguments = "".join(condition[: start + 1]), split(given or ())
    if callee in _FUNCTIONS and len(arguments) in (1, 2):
        return Claim(_FUNCTIONS[callee], negated, arguments[0], (*arguments, ())[1], callee)
    if start < 2 or not _is_a_predicate(name):
        return None
    relation, is_opposite, implied = matcher_named(name)
    return Claim(relation, is_opposite != negated, condition[: start - 1], (*implied, *(given or ())))


def _is_a_predicate(name: str) -> bool:
    """Whether a matcher of this name asks the same. `response.ok` is not `assert.ok(response)`."""
    return not is_known(name) or bool(_PREDICATE.fullmatch(name.lower().replace("_", "")))


def implies(new: Claim, old: Claim) -> bool:
    if (old.spelling, new.spelling) in LOOSER:
        return False
    if _narrows_the_size(old, new) or _names_the_variant(old, new):
        return True
    if old.subject != new.subject:
        if old.swaps_sides_of(new) and old.relation == "==":
            return old.predicate == new.predicate
        if _equates_the_wholes(new, old):
            return True
        return (part := _about_a_part(new, old.subject)) is not None and implies(part, old)
    if old.negated or new.negated:
        is_there = old.relation == "==" and old.expected in ABSENT and not new.negated and _pins_a_value(new)
        return old.meaning == new.meaning or is_there
    if old.relation in REFLEXIVE and new.relation == "==":
        return old.expected == new.expected
    if old.relation in PARTIAL and new.relation in (old.relation, "=="):
        return _asks_for_more(old, new)
    if new.relation == "calledoncewith" and old.relation in ("calledwith", "calledtimes"):
        return old.expected == (("1",) if old.relation == "calledtimes" else new.expected)
    if old.spelling == new.spelling in _IN_A_TEXT and _is_a_longer_text(old.expected, new.expected):
        return True
    if (old.spelling, new.spelling) == ("Empty", "Nil"):  # testify's
        return True
    if old.relation == new.relation and old.relation in PINNABLE and split(new.expected)[:-1] == split(old.expected):
        return True
    if old.relation == new.relation:
        return narrows(("[", *old.expected, "]"), ("[", *new.expected, "]"))
    if old.relation == "in" and new.relation in ("==", "items"):
        return any(item.value == old.expected and not item.key for item in _listed(new) or ())
    is_emptiness = (new.relation, new.expected) == ("length", ("0",)) and new.spelling not in _FALSY
    return old.relation == "==" and old.expected in _EMPTY and is_emptiness


def _is_a_longer_text(old: Words, new: Words) -> bool:
    return len(old) == len(new) == 1 and is_string(old[0]) and is_string(new[0]) and old[0][1:] in new[0][1:]


def _equates_the_wholes(new: Claim, old: Claim) -> bool:
    """As `a == b` does for `a.total == b.total`."""
    field = old.subject[len(new.subject) :]
    is_a_field = field[:1] == (".",) and all(word == "." or is_name(word) for word in field)
    is_of_both = (old.subject, old.expected) == ((*new.subject, *field), (*new.expected, *field))
    return is_a_field and is_of_both and old.predicate == new.predicate == ("==", False)


def _names_the_variant(old: Claim, new: Claim) -> bool:
    """As from Rust's `x.is_err()` to `x == Err(Gone)`."""
    if (old.predicate, new.predicate) != (("true", False), ("==", False)):
        return False
    questions = ((".", name, "(", ")") for name, variant in _VARIANTS.items() if new.expected[:2] == (variant, "("))
    return any(old.subject == (*new.subject, *question) for question in questions)


def _pins_a_value(claim: Claim) -> bool:
    is_written_out = bool(claim.expected) and (is_literal(claim.expected[0]) or items(claim.expected) is not None)
    return claim.relation == "==" and is_written_out and claim.expected not in ABSENT


def _asks_for_more(old: Claim, new: Claim) -> bool:
    """Of a matcher that allows for more items than it names."""
    was, now = split(old.expected), split(new.expected)
    if not any(argument[0] in ("[", "{") for argument in was):  # the arguments are the items
        return old.relation == new.relation and includes(("[", *old.expected, "]"), ("[", *new.expected, "]"))
    at_any_depth = old.relation == "matchobject"
    if at_any_depth and old.expected[0] == "[":  # there, a list is matched in full
        return narrows(old.expected, new.expected)
    return len(was) == len(now) and all(includes(a, b, at_any_depth) for a, b in zip(was, now, strict=True))


def _about_a_part(whole: Claim, subject: Words) -> Claim | None:
    """What `cart == {total: 3}` says of `cart.total`."""
    if whole.relation == "attributes":  # RSpec's, whose keywords are the fields
        whole = whole._replace(relation="matchobject", expected=("{", *whole.expected, "}"))
    if whole.negated or whole.relation not in ("==", "matchobject") or subject[: len(whole.subject)] != whole.subject:
        return None
    path, value = subject[len(whole.subject) :], whole.expected
    for _ in range(_MAX_STEPS):
        if not path:
            is_exact = whole.relation == "==" or value[0] not in ("[", "{")
            return whole._replace(relation="==" if is_exact else whole.relation, subject=subject, expected=value)
        is_field = path[0] == "." and bool(path[1:]) and is_name(path[1])
        is_index = path[0] == "[" and path[2:3] == ("]",) and is_literal(path[1])
        if not (is_field or is_index) or not (part := part_of(value, path[1].removeprefix('"'))):
            break
        path, value = path[2 + is_index :], part
    return None


def _listed(claim: Claim) -> list[Item] | None:
    is_bare = claim.relation == "items" and "," in claim.expected and claim.expected[0] != "["
    return items(("[", *claim.expected, "]") if is_bare else claim.expected)


def _narrows_the_size(old: Claim, new: Claim) -> bool:
    was, now = _sizes(old), _sizes(new)
    if not was or not now or was[0] != now[0] or old.relation in ("==", "items"):
        return False
    return was[1] <= now[1] <= now[2] <= was[2]


def _sizes(claim: Claim) -> tuple[Words, float, float] | None:
    """A collection, with the fewest and the most items that the claim lets it hold."""
    if claim.relation in ("==", "items"):
        listed = None if claim.negated else _listed(claim)
        return None if listed is None else (claim.subject, len(listed), len(listed))
    if len(claim.expected) != 1 or not claim.expected[0].isdecimal():
        return None
    size = float(claim.expected[0])
    if claim.relation == "length" and claim.negated:
        return (claim.subject, 1, math.inf) if size == 0 else None
    if claim.relation == "length":
        return claim.subject, size, size
    bound = _SIZE_BOUND.fullmatch(claim.relation)
    if not bound or claim.negated or not (whole := claim.subject if bound[1] else measured(claim.subject)):
        return None
    limits = {"<": (0, size - 1), "<=": (0, size), ">": (size + 1, math.inf), ">=": (size, math.inf)}
    return whole, *limits[bound[2]]
