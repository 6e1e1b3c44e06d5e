"""Whether a new check holds the code to all that an old one did."""

import operator
import re
from collections import Counter

from pice_core.evaluation.guards.tests.claims import CASE, HELPER, Claim, measured
from pice_core.evaluation.guards.tests.matchers import LOOSER, NARROWER, SEARCHING, WILDCARDS
from pice_core.evaluation.guards.tests.words import (
    ABSENT,
    Words,
    is_literal,
    is_name,
    is_string,
    is_within,
    literals,
    names,
    outermost,
    words_of,
)

_SIGNS = frozenset("-+*/%!<>")
_ANY_ERROR = frozenset(("Exception", "BaseException", "Throwable", "Error", "StandardError"))
_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TEXT_NAME = re.compile(r"(?i)(?:\w*_|get|to)?(?:text|message|string|html|output|stdout|stderr)|Error")
_MAKES_AN_EMPTY = re.compile(r"new|of|vec|tuple|dict|array|(?i:\w*(?:list|set|map|empty)\w*)|[A-Z]\w*")
_GETTER = re.compile(r"^(?:[gG]et|[iI]s)(?=[A-Z_])")
_PATTERN_SIGNS = frozenset("|?*+()[]{}\\$#")  # with which a longer pattern may match more


def upholds(old: Claim, new: Claim) -> bool:
    is_turned_round = old.swaps_sides_of(new) and old.relation == "==" and old.predicate == new.predicate
    if is_turned_round and (old.spelling, new.spelling) not in LOOSER:
        return True
    if not _has_subject_of(old, new):
        return False
    if old.predicate != new.predicate:
        return _is_stronger(old, new) or _is_narrower(old, new) or _pins_a_bound(old, new)
    if (old.spelling, new.spelling) in LOOSER or _swaps_the_predicate(old, new):
        return False
    if _is_tighter_bound(old, new) or _only_fixes_the_type(old, new) or _seeks_more_text(old, new):
        return True
    if old.relation in (CASE, HELPER):  # which may gain a column or a parameter
        is_kept = is_within(values(old.expected[: _marks_at(old.expected)]), values(new.expected))
        return is_kept and not raises_a_flag(old, new) and not _swaps_a_name(old, new)
    if old.predicate == ("raises", False):
        return _keeps_the_error(old, new)
    is_same_request = old.spelling == "expect" == new.spelling and old.subject == new.subject
    if is_same_request and _adds_a_body(old.expected, new.expected):
        return True
    if old.expected[:1] == ("/",) and new.expected != old.expected:  # a pattern, whose words are no names
        return _extends_a_pattern(old, new)
    return _expects_the_same_values(old.expected, new.expected) and not _swaps_a_name(old, new)


def _keeps_the_error(old: Claim, new: Claim) -> bool:
    """It may be narrowed from any error to one, and a message may be added."""
    was, now = ({name for name in _unqualified(claim.expected) if name[0].isupper()} for claim in (old, new))
    is_narrowed = was <= _ANY_ERROR and len(now) == 1 and now.isdisjoint(_ANY_ERROR)
    return (was == now or not was or is_narrowed) and is_within(literals(old.expected), literals(new.expected))


def _expects_the_same_values(old: Words, new: Words) -> bool:
    """Only a map may be reordered."""
    was, now = values(old), values(new)
    is_same = Counter(was) == Counter(now) if ":" in old or "=>" in old else was == now
    is_emptied = bool(old) and not new
    is_filled = old in (("[", "]"), ("{", "}")) and not all(map(_MAKES_AN_EMPTY.fullmatch, names(new)))
    return is_same and _entries(old) == _entries(new) and not is_emptied and not is_filled


def expects_the_same_error(caught: Claim, new: Claim) -> bool:
    """Whether `new` demands of an exception all that `caught` did, which was part of a try and its handler."""
    if caught.negated or new.predicate != ("raises", False) or new.spelling in ("assertThrows", "throws"):
        return False  # what follows the function in those two may be a mere label
    if caught.relation == "instance":
        return len(caught.subject) == 1 and new.expected[: len(caught.expected) + 1] in (
            caught.expected,
            (*caught.expected, ","),
        )
    if caught.relation != "in" or caught.subject[1:] != (".", "message") or not SEARCHING.fullmatch(new.spelling):
        return caught.relation == "fail"
    if len(caught.expected) != 1 or not is_string(text := caught.expected[0]):
        return False
    if len(new.expected) == 1:
        return text[1:] in new.expected[0] and is_string(new.expected[0])
    is_plain = new.expected[:1] == new.expected[-1:] == ("/",) and _PATTERN_SIGNS.isdisjoint("".join(new.expected))
    return is_plain and " ".join(words_of(text[1:])) in " ".join(new.expected)


def values(words: Words) -> Words:
    """The words that make a value what it is: not the types and helpers through which it is built."""
    kept = []
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else ""
        is_constant = word.isupper() and len(word) > 1 and following not in (".", "(", "{")
        is_sign = word == "-" and following[:1].isdigit()
        if is_name(word) and following == ":":
            kept.append(f'"{word}')
        elif is_literal(word) or is_constant or is_sign or WILDCARDS.fullmatch(word):
            kept.append(word)
    return tuple(kept)


def _is_tighter_bound(old: Claim, new: Claim) -> bool:
    is_a_count = old.spelling == "assertions"  # Jest's, of those that must have run
    if not (old.relation[0] in "<>" or is_a_count) or old.expected[1:] != new.expected[1:]:
        return False
    try:
        was, now = float(old.expected[0]), float(new.expected[0])
    except ValueError, IndexError:
        return False
    return now < was if old.relation[0] == "<" else now > was


def _seeks_more_text(old: Claim, new: Claim) -> bool:
    """As from `match="empty"` to `match="cart is empty"`."""
    is_in_text = old.relation == "in" and any(map(_TEXT_NAME.fullmatch, names(old.subject)[-1:]))
    if old.negated or old.spelling != new.spelling or not (is_in_text or SEARCHING.fullmatch(old.spelling)):
        return False
    if not old.expected or not new.expected or old.expected[:-1] != new.expected[:-1]:
        return False
    if literals(old.expected[:-1]) or (old.spelling in ("raises", "warns") and "match" not in old.expected):
        return False  # the text is an argument for the function under test
    was, now = old.expected[-1], new.expected[-1]
    if not (is_string(was) and is_string(now) and was[1:] and was[1:] in now[1:]):
        return False
    return is_in_text or _PATTERN_SIGNS.isdisjoint(now[1:].replace(was[1:], "", 1))


def _extends_a_pattern(old: Claim, new: Claim) -> bool:
    if new.expected[:3] == ("%", "r", "{"):  # Ruby's other quotes
        new = new._replace(expected=("/", *new.expected[3:-1], "/"))
    was, now = (" ".join(claim.expected).strip("/") for claim in (old, new))
    if old.negated or not new.expected[:1] == new.expected[-1:] == ("/",):
        return False
    if _PATTERN_SIGNS & set(was) == {"|"} and {*map(str.strip, now.split("|"))} < {*map(str.strip, was.split("|"))}:
        return True  # fewer alternatives
    return was in now and _PATTERN_SIGNS.isdisjoint(now.replace(was, "", 1))


def _adds_a_body(old: Words, new: Words) -> bool:
    """As from SuperTest's `.expect(404)` to `.expect(404, 'Not found')`."""
    return len(old) == 1 and old[0].isdigit() and new[:2] == (old[0], ",")


def _is_narrower(old: Claim, new: Claim) -> bool:
    if old.negated or new.negated or old.subject != new.subject or new.relation not in NARROWER.get(old.relation, ()):
        return False
    if new.relation == "calledtimes":
        return (_number(new) or 0) > 0
    return old.expected == new.expected or (not old.expected and old.relation.startswith(("called", "awaited")))


def _pins_a_bound(old: Claim, new: Claim) -> bool:
    """As from `> 0`, or from not empty, to exactly 3."""
    was, now = _number(old), _number(new)
    if was is None or now is None or new.negated or new.relation not in ("==", "length"):
        return False
    if old.relation in _BOUNDS:
        subject = measured(old.subject) if new.relation == "length" else old.subject
        return subject == new.subject and _BOUNDS[old.relation](now, was)
    return old.negated and (old.relation, old.subject) == (new.relation, new.subject) and was == 0 != now


def _number(claim: Claim) -> float | None:
    is_number = len(claim.expected) == 1 and re.fullmatch(r"\d+(?:\.\d+)?", claim.expected[0])
    return float(claim.expected[0]) if is_number else None


def _only_fixes_the_type(old: Claim, new: Claim) -> bool:
    """PHPUnit's assertEquals and Node's assert.equal take '1' and 1 alike."""
    was, now = ([word.removeprefix('"') for word in claim.expected] for claim in (old, new))
    is_stricter = (old.spelling, new.spelling) in (("assertEquals", "assertSame"), ("equal", "strictEqual"))
    return is_stricter and was == now and "".join(was).isdigit()


def _entries(words: Words) -> Counter[tuple[str, str]]:
    """Each key with its value, so that a map may be reordered and its values not swapped."""
    return Counter(
        (words[index - 1].lstrip('"'), words[index + 1])
        for index in range(1, len(words) - 1)
        if words[index] in (":", "=>") and is_literal(words[index + 1])
    )


def raises_a_flag(old: Claim, new: Claim) -> bool:
    return old.relation == CASE and bool(_flags(new.expected) - _flags(old.expected))


def _flags(row: Words) -> set[str]:
    """Fields of a case that turn it round or off by being there."""
    marks = {" ".join(row[_marks_at(row) :])} - {""}
    keys = (word for word, following in zip(row, row[2:], strict=False) if following == "true")
    return {key for key in keys if re.search(r"(?i)err|fail|skip", key)} | ({"skip", "xfail"} & set(row)) | marks


def unmarked(row: Words) -> Words:
    """A pytest case's own values, however it is wrapped."""
    own = row[3 * (row[:3] == ("pytest", ".", "param")) : _marks_at(row)]
    return tuple(word for word in own if word not in "(),")


def _marks_at(row: Words) -> int:
    """Where pytest's marks for one case begin."""
    return row.index("marks") if row[:3] == ("pytest", ".", "param") and "marks" in row else len(row)


def _unqualified(words: Words) -> Words:
    """The names in a value, less its keys and the modules and classes that qualify them."""
    words = tuple(
        word
        for index, word in enumerate(words)
        if (".", "class") not in (words[index : index + 2], words[index - 1 : index + 1])
    )
    return tuple(
        word
        for word, following in zip(words, (*words[1:], ""), strict=False)
        if is_name(word) and following not in (".", ":")
    )


def _swaps_a_name(old: Claim, new: Claim) -> bool:
    """As from `Status.Paid` to `Status.Open`, with all else as it was."""
    if len(old.expected) != len(new.expected) or old.subject != new.subject:
        return False
    was, now = (
        (Counter(map(_folded, _unqualified(words))), [word for word in words if word in _SIGNS])
        for words in (old.expected, new.expected)
    )
    return was != now


def _swaps_the_predicate(old: Claim, new: Claim) -> bool:
    """As from `user.is_admin` to `user.is_active`: with no expected value, the last name is all that is claimed."""
    was, now = (_outer_names(claim.subject)[-1:] for claim in (old, new))
    if new.subject[-1:] == (")",):  # a getter may be renamed, as long as it is called
        was, now = list(map(_folded, was)), list(map(_folded, now))
    return old.relation == "true" and len(old.subject) > 1 and was != now


def _outer_names(words: Words) -> list[str]:
    return [word for _, word in outermost(words) if is_name(word)]


def _has_subject_of(old: Claim, new: Claim) -> bool:
    """The way to the result may be rewritten, as long as the inputs stay."""
    if old.subject == new.subject:
        return True
    was, now = ({_folded(name) for name in names(claim.subject)} for claim in (old, new))
    lost = Counter(_inputs(old.subject)) - Counter(literals(new.subject))
    if any(not is_string(word) or _folded(word[1:]) not in now for word in lost):  # "paid" may become Status.Paid
        return False
    is_telling = bool(set(values(old.expected)) - {"null", "0", "1"}) or not old.subject or not new.subject
    return is_telling or not was.isdisjoint(now)


def _inputs(subject: Words) -> list[str]:
    """Its literals, less the keys of maps."""
    pairs = zip(("", *subject), subject, (*subject[1:], ""), strict=False)
    return [
        word for before, word, after in pairs if is_literal(word) and not (before in "[{," and after in (":", "=>"))
    ]


def _folded(name: str) -> str:
    """The same for a field and its getter, in any case."""
    return _GETTER.sub("", name).lower().replace("_", "")


def _is_stronger(old: Claim, new: Claim) -> bool:
    if old.relation == HELPER or new.relation == HELPER:
        return False
    wants_anything = old.predicate == ("true", False) or (old.negated and old.expected in ABSENT)
    wants_nothing = old.predicate == ("true", True)
    if new.negated:
        return False
    if wants_nothing:
        return new.expected in (*ABSENT, ("0",), ("[", "]")) and new.relation in ("==", "length")
    if wants_anything:
        asked = _outer_names(old.subject)
        is_about_it = {*asked[:1], *asked[-1:]} <= {*new.subject, *new.expected}
        return new.expected not in (*ABSENT, ("0",)) and is_about_it
    return old.relation == "in" and not old.negated and new.relation == "==" and _holds(new.expected, old.expected)


def _holds(whole: Words, part: Words) -> bool:
    text = " ".join(literals(whole))
    return bool(literals(part)) and all(word.lstrip('"') in text for word in literals(part))
