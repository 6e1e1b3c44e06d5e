"""Variables in config files and templates."""

import re
from collections.abc import Iterator

from pice_core.seams.files import File
from pice_core.seams.readers.facts import Declared, Need, Read
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text
from pice_core.seams.variables.facts import Mention
from pice_core.seams.variables.mentions import LOCAL_HOST, VARIABLE

REFERENCE = regex(rf"\$(?<![$\\]\$)(?:\{{\??|\(|ENV\{{)?{VARIABLE}\b(?P<operator>:?[-=?+]|:)?")
_SYMFONY: list[tuple[re.Pattern[str], Need]] = [
    (regex(r"%env\((?!default:)(?:\w+:)*(\w+)\)%"), "required"),
    (regex(r"%env\(default:(?:[\w.]*:)*(\w+)\)%"), "defaulted"),
]
_SYMFONY_DEFAULT = regex(r"env\((\w+)\)(?::|', )")
_OTHERS: list[tuple[re.Pattern[str], Need]] = [
    (regex(r"""ENV\.fetch\(\s*["'](\w+)["']\s*\)(?!\s*(?:\{|do\b))|=\s*env\("(\w+)"\)"""), "required"),
    (regex(r"""ENV\.fetch\(\s*["'](\w+)["']\s*(?:,|\)\s*(?:\{|do\b))"""), "defaulted"),
    (regex(r"""ENV\[["'](\w+)["']\](?!\s*%>)"""), "defaulted"),
    (regex(r"""<%=\s*ENV\[["'](\w+)["']\]\s*%>|\$\{([A-Z][A-Z0-9_]+)\}"""), "plain"),
    (regex(r"\$\{([A-Z][A-Z0-9_]+):"), "defaulted"),
]
_ENV_BLOCK = regex(r"(?m)^(?P<indent> *)\w*[eE]nv\w*:\n(?P<body>(?:(?:(?P=indent)[ -].*)?\n)+)")
_GIVEN = regex(r"(?m)^[ -]*(?:name: ([A-Z][A-Z0-9_]+)$|([A-Z][A-Z0-9_]+)[:=])")


def read_embedded(file: File) -> Iterator[Read | Declared]:
    """ERB in Rails's YAML, Symfony's `%env()%`, Prisma's `env()`, and `${NAME}` in a framework's config."""
    text = Text(file)
    for pattern, need in _SYMFONY if file.language else _SYMFONY + _OTHERS:
        for found in text.find(pattern):
            yield Read(*text.place(found.end() - 1), found[found.lastindex or 1], need)
    yield from (Declared(*text.place(found.start()), found[1], "script") for found in text.find(_SYMFONY_DEFAULT))


def read_references(text: Text) -> Iterator[Mention]:
    """`$NAME` and its like, in a file of any other kind."""
    is_filled_in = text.file.name.endswith((".conf.template", "application.conf"))  # by nginx's image, and by HOCON
    for found in text.find(REFERENCE):
        after = text.after(found.end("name"))
        need: Need = "defaulted" if after.startswith((":", "-")) or "{?" in found[0] else "plain"
        is_read = is_filled_in and found[0].startswith("${")
        yield Mention(*text.place(found.start()), found["name"], need, "", bool(LOCAL_HOST.search(after)), is_read)


def read_given(text: Text) -> Iterator[Declared]:
    """In a YAML file of no known kind, the capitals under a key such as `env`."""
    for block in text.find(_ENV_BLOCK):
        for found in _GIVEN.finditer(text.whole, *block.span("body")):
            yield Declared(*text.place(found.end()), found[1] or found[2], "platform")
