"""Code as a flat run of words, the same whichever way it is laid out or quoted.

A string becomes `"` and its content, so a word's first character tells its kind.
"""

import re
from collections.abc import Collection, Iterator

type Words = tuple[str, ...]

OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")
FUNCTION = "λ"  # stands where a function is passed as a value
ESCAPED_BREAK = "␤"  # stands for a \n, which unlike a line break is never there for layout
ABSENT = (("null",), ("undefined",))
NAME = re.compile(r"[^\W\d]\w*")

_WORD = re.compile(
    r'''(?:[rbfuRBFU]{1,2})?(?:"""(?P<a>.*?)"""(?!")|\'\'\'(?P<b>.*?)\'\'\'|"(?P<c>(?:[^"\\]|\\.)*+)")'''
    r"|(?<![&<])(?:[rbfuRBFU]{1,2})?'(?P<d>(?:[^'\\\n]|\\.)*+)'|`(?P<e>[^`]*+)`|b?r(?P<fence>#+)\"(?P<f>.*?)\"(?P=fence)"
    r"|(?<![\w:)\]\"']):@?(?P<symbol>[a-z_]\w*+[?!]?)(?!:)|(?P<number>\d\w*+(?:\.\d\w*+)?)"
    r"|[^\W\d]\w*+|[=!]==?|[<>:]=|&&|\|\||=>|->\s|\??->|::|(?<=\w)\\(?=\w)|[?!]\.|[^\s;$\\@]",
    re.S,
)
_SAME = {
    **dict.fromkeys(("None", "nil", "null", "NULL"), "null"),
    **dict.fromkeys(("-> ", "->\n"), "=>"),
    **dict.fromkeys(("->", "?->", "::", "\\", "?.", "!."), "."),
    "True": "true",
    "TRUE": "true",
    "False": "false",
    "FALSE": "false",
    "and": "&&",
    "or": "||",
    "not": "!",
}
_KEYWORD_LITERALS = frozenset(("true", "false", "null", "undefined"))
_ESCAPE = re.compile(r"""\\(?:([\\"'n])|\n\s*)""")
_CODE_POINT = re.compile(r"\\(?:x\w{2}|u\w{4})")
_FIELD = re.compile(r"(?<!\{)\{[^{}\":]*+(?=[:}])")
_INDENT = re.compile(r"\n\s*")
_DECIMAL = re.compile(r"(\d+)(?:(\.\d*?[1-9])0*|\.0+)?(?:[lfd]|[iuf]\d+|[iu]size)?")


def words_of(code: str) -> Words:
    words: list[str] = []
    for match in _WORD.finditer(code):
        if match.lastgroup is None:
            word = "and" if match[0] == "and" and words[-1:] == ["."] else _SAME.get(match[0], match[0])
            if word in CLOSERS and words and words[-1] == ",":
                words.pop()
            elif word == ")" and _ends_in_a_grouped_literal(words) and not code.startswith(".", match.end()):
                del words[-2]
                continue
        elif match.lastgroup == "number":
            word = match[0].replace("_", "").lower().replace("0o", "0")
            word = number[1] + (number[2] or "") if (number := _DECIMAL.fullmatch(word)) else word
        else:
            word = '"' + _text(match)
            if match[0][0] in "fF":  # a formatter goes over the quotes and spaces in an f-string's fields too
                word = _FIELD.sub(lambda field: field[0].replace(" ", ""), word.replace("'", '"'))
            if words[-1:] == ["+"] and words[-2:-1] and is_string(words[-2]):
                words.pop()
            if words and is_string(words[-1]):  # one string, wrapped over lines
                word = words.pop() + word[1:]
        words.append(word)
    return tuple(words)


def _ends_in_a_grouped_literal(words: list[str]) -> bool:
    """In parentheses that are no call's."""
    return len(words) > 2 and words[-3] in ("(", "[", ",", ":", "=") and words[-2] == "(" and is_literal(words[-1])


def _text(string: re.Match[str]) -> str:
    """Without indentation, and without the escapes that its kind of quotes calls for."""
    text = string[string.lastgroup or 0]
    is_raw = string.lastgroup in ("e", "f") or "r" in string[0][:2].partition('"')[0].partition("'")[0].lower()
    if "\\" in text and not is_raw:
        text = _ESCAPE.sub(lambda escape: ESCAPED_BREAK if escape[1] == "n" else escape[1] or "", text)
        text = _CODE_POINT.sub(lambda escape: escape[0].lower(), text)
    return _INDENT.sub("\n", text).strip("\n")


def is_string(word: str) -> bool:
    return word[0] == '"'


def is_literal(word: str) -> bool:
    return word[0] == '"' or word[0].isdigit() or word in _KEYWORD_LITERALS


def is_name(word: str) -> bool:
    return (word[0].isalpha() or word[0] == "_") and word not in _KEYWORD_LITERALS


def literals(words: Words) -> Words:
    return tuple(filter(is_literal, words))


def names(words: Words) -> Words:
    return tuple(filter(is_name, words))


def outermost(words: Words) -> Iterator[tuple[int, str]]:
    """The words that no bracket encloses, the outer brackets among them."""
    depth = 0
    for index, word in enumerate(words):
        depth -= word in CLOSERS
        if depth <= 0:
            yield index, word
        depth += word in OPENERS


def split(words: Words, separators: Collection[str] = (",",)) -> list[Words]:
    cuts = [index for index, word in outermost(words) if word in separators]
    parts = (words[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(words)], strict=True))
    return [part for part in parts if part]


def is_one_bracket(words: Words) -> bool:
    """Of words that start with a bracket: whether the last of them closes it."""
    return [index for index, _ in outermost(words)] == [0, len(words) - 1]


def unwrapped(words: Words) -> Words:
    """Without parentheses around the whole."""
    while words[:1] == ("(",) and is_one_bracket(words):
        words = words[1:-1]
    return words


def is_within(few: Words, many: Words) -> bool:
    """Whether `many` holds all of `few`, in order."""
    rest = iter(many)
    return all(word in rest for word in few)
