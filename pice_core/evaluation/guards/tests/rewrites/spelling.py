"""One spelling for expressions that formatters, linters and upgrades turn into one another."""

import re
from collections.abc import Container, Sequence

from pice_core.evaluation.guards.tests.words import (
    CLOSERS,
    ESCAPED_BREAK,
    OPENERS,
    Words,
    is_name,
    is_string,
    split,
    words_of,
)

# In a phrase, each of these stands for any one word of its kind.
_KINDS = {"TEXT": is_string, "NUMBER": str.isdigit, "NAME": is_name}
_POINTED_AT = "bool int int32 int64 str string float64 time"
_QUERIES = "Text Role LabelText PlaceholderText AltText Title DisplayValue TestId"
_SYNONYMS = {
    "interface { }": "any",
    "=>": ":",
    ". getFirst ( )": "[ 0 ]",
    ". first ( )": "[ 0 ]",
    ". first": "[ 0 ]",
    ". get ( NUMBER )": "[ NUMBER ]",
    ". at ( NUMBER )": "[ NUMBER ]",
    "String . from ( TEXT )": "TEXT",
    "timezone . utc": "UTC",
    "( NAME ) null": "null",
    **dict.fromkeys(
        ("ptr . To (", "lo . ToPtr (", "ptr (", *(f"{kind}Ptr (" for kind in _POINTED_AT.split())), "new ("
    ),
    **{f"{kind}{bits} ( NUMBER )": "NUMBER" for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    # Testing Library's queries that wait, and those that do not.
    **{
        f"await NAME . find{many}By{what}": f"NAME . get{many}By{what}"
        for many in ("", "All")
        for what in _QUERIES.split()
    },
    ". < NAME > (": "(",
    ". < NAME >": ".",
    # Words that only satisfy a compiler.
    **dict.fromkeys((". expect ( TEXT )", ". unwrap ( )", "?", ". await", "await", "&", "as NAME", ". class"), ""),
    **dict.fromkeys(
        (f". {name} ( )" for name in ("into", "to_owned", "clone", "as_str", "as_slice", "as_ref", "toLong")), ""
    ),
    # Words leave out a text's indentation anyway.
    **dict.fromkeys((". trimIndent ( )", ". stripIndent ( )"), ""),
    **dict.fromkeys(("self .", "this .", "crate .", "super ."), ""),
}
_LIST_MAKERS = (
    *(
        "Arrays . asList",
        "asList",
        "List . of",
        "ImmutableList . of",
        "listOf",
        "mutableListOf",
        "array",
        "vec !",
        "[ ] NAME",
    ),
    *("Collections . singletonList", "singletonList", "Collections . emptyList", "emptyList"),
)
_FORMATTERS = ("format !", "fmt . Sprintf", "String . format", "sprintf")  # whose first argument is the template
_TEMPLATE_METHODS = ("TEXT . format", "TEXT . formatted", "TEXT %")
_HOLE = re.compile(
    r"""[$#]?\{ \$?(?P<code>[\w.>()-]*) (?P<style>[!:][^{}]*)? \}  # {}, {0!r}, ${a.b}, #{a}, {$a->b}
    | \$(?P<name>[A-Za-z_]\w*) | %[sdv]""",
    re.X,
)
_PHRASES: dict[str, list[tuple[list[str], list[str]]]] = {}  # by their first word
for _phrase, _synonym in _SYNONYMS.items():
    _PHRASES.setdefault(_phrase.split()[0], []).append((_phrase.split(), _synonym.split()))


def unfolded(words: Words, variables: Container[str]) -> Words:
    """Each list in square brackets, and each template as its texts with the code of its holes between them."""
    plain: list[str] = []
    opened: list[int] = []
    for word in words:
        plain.append(word)
        if word in OPENERS:
            opened.append(len(plain) - 1)
        elif word in CLOSERS and opened:
            at = opened.pop()
            inside = tuple(plain[at + 1 : -1])
            if length := _length_of_ending(plain, at, _LIST_MAKERS):
                plain[at - length :] = ["[", *inside, "]"]
            elif (length := _length_of_ending(plain, at, _FORMATTERS)) and inside and is_string(inside[0]):
                plain[at - length :] = _filled(inside[0], split(inside[1:]), variables)
            elif length := _length_of_ending(plain, at, _TEMPLATE_METHODS):
                plain[at - length :] = _filled(plain[at - length], split(inside), variables)
    return tuple(each for word in plain for each in (_filled(word, [], variables) if is_string(word) else [word]))


def respelled(words: Words) -> Words:
    """With one synonym for all, and texts that are joined made one."""
    plain: list[str] = []
    index = 0
    while index < len(words):
        phrase, synonym = next(
            (each for each in _PHRASES.get(words[index], ()) if _fits(words[index : index + len(each[0])], each[0])),
            ([words[index]], [words[index]]),
        )
        plain += [words[index + phrase.index(word)] if word in _KINDS else word for word in synonym]
        index += len(phrase)
    return _joined(plain)


def is_only_rewrapped(old: Words, new: Words) -> bool:
    """Whether a text with escaped line breaks became a block of lines, or the other way round."""
    was, now = ("".join(words) for words in (old, new))
    if (ESCAPED_BREAK in was) == (ESCAPED_BREAK in now) or "\n" not in was + now or len(old) != len(new):
        return False
    return _lines(was) == _lines(now)


def _lines(text: str) -> list[str]:
    """Without their indentation, be it escaped tabs."""
    lines = (re.sub(r"^(?:\s|\\t)+", "", line).rstrip() for line in re.split(f"[{ESCAPED_BREAK}\n]", text))
    return [line for line in lines if line]


def _fits(words: Sequence[str], phrase: list[str]) -> bool:
    return len(words) == len(phrase) and all(
        _KINDS[wanted](word) if wanted in _KINDS else word == wanted for word, wanted in zip(words, phrase, strict=True)
    )


def _length_of_ending(words: list[str], end: int, phrases: Sequence[str]) -> int:
    """Of the first phrase that comes right before `end`."""
    return next((len(each) for each in map(str.split, phrases) if _fits(words[max(end - len(each), 0) : end], each)), 0)


def _filled(template: str, arguments: list[Words], variables: Container[str]) -> list[str]:
    given = {each[0]: each[2:] for each in arguments if each[1:2] == ("=",)}
    given |= {str(number): each for number, each in enumerate(arguments)}
    in_turn = iter(arguments)
    words, done = [], 1
    for hole in _HOLE.finditer(template):
        code = words_of(hole["code"] or hole["name"] or "")
        if not code:
            code = next(in_turn, ())
        elif code[0] in given:
            code = (*given[code[0]], *code[1:])
        elif not is_name(code[0]) or code[0] not in variables:
            continue  # it only looks like a hole
        if code:
            words += ['"' + template[done : hole.start()], *code, *filter(None, [hole["style"]])]
            done = hole.end()
    return [*words, '"' + template[done:]]


def _joined(words: list[str]) -> Words:
    """`"a" + b` and `"a{b}"` come out the same."""
    joined: list[str] = []
    for index, word in enumerate(words):
        neighbours = [*joined[-1:], *words[index + 1 : index + 2]]
        if word in ("+", ".") and any(map(is_string, neighbours)):
            continue
        if is_string(word) and joined and is_string(joined[-1]):
            word = joined.pop() + word[1:]
        joined.append(word)
    has_text = any(is_string(word) and word[1:] for word in joined)
    return tuple(
        word for index, word in enumerate(joined) if not (has_text and word == '"' and _borders_code(joined, index))
    )


def _borders_code(words: list[str], index: int) -> bool:
    """Whether an empty text is only the edge of a template that starts or ends with a hole."""
    before, after = words[max(index - 1, 0) : index], words[index + 1 : index + 2]
    return any(is_name(word) or word in CLOSERS for word in before) or any(map(is_name, after))
