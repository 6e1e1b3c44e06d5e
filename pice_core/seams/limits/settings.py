"""Numbers that have a name: constants, defaults and keys. Lines and indentation tell them, so templates do too."""

import re
from collections.abc import Iterable, Iterator

from pice_core.seams.files import File
from pice_core.seams.keywords import Keywords
from pice_core.seams.limits.expressions import either, expression_at, names_in, parse, words_of
from pice_core.seams.limits.facts import UNKNOWN, Setting, Value
from pice_core.seams.regexes import regex

_STEMS = """timeout time_out time_limit harakiri pool conns connections connection_limit max_conn max-conn max_open
    max-open max_size overflow workers concurrency threads replica retry retries attempts tries backoff"""
_SPELLED = """TimeOut maxDuration max_duration max_execution race_period racePeriod maxConn MaxConn maxOpen MaxOpen
    onnectionLimit max-size max-active max: "max" max_children processes wait-duration waitDuration _DELAY nterval:
    delay: Delay: backoffBase instances: maxsize"""
_CASES = (str.lower, str.title, str.upper)
_KEYWORDS = Keywords([*(case(stem) for stem in _STEMS.split() for case in _CASES), *_SPELLED.split()])
_TYPE = r"(?:\??:[ ]*[A-Za-z&][\w\[\]<>|.&' ]*?|[ ]+(?:u?int\d*|time\.Duration))"
_ASSIGNED = regex(
    rf"""(?<![\w-])(?P<name>[A-Za-z_][\w.-]*)["'\]]*(?:{_TYPE}?[ \t]*(?::=|\|\|=|=>|=(?!=))|[ ]*:(?!:))"""
)
_REGISTERED = regex(
    r"""(?:Default|Set|define|ini_set|setting|[fF]lags?(?:\(\))?\.\w+)"""
    r"""\((?:&(?P<field>[\w.]+), )?["'](?P<name>[\w.-]+)["'],"""
)
_GETTER = regex(
    r"(?:def |fn |func (?:\([^)]*\) )?|\s)(?:self\.)?(?P<name>\w+)(?:\((?:&?self)?\))?[^\n{(=]*"
    r"(?:\{\s*(?:return )?|(?<=:)\s+return |\n\s*(?=ENV|\d))"
)
_GO_FIELD = regex(r"\s*(?P<name>[A-Z]\w*) +[\w.*]+ +`(?P<tags>.*)`")
_ANNOTATED = regex(
    r"""(?:@(?:Value|DefaultValue|WithDefault)\((?P<value>"[^"]*")\)"""
    r"""|#\[\w+\([^\]]*?default\w* *= *(?P<default>"?\w+"?)[^\]]*\])"""
    r"[^;,=:)]*?(?P<name>\w+) *[;,=:()]"
)
_GO_NAMES = regex(r'(?:env|envconfig|mapstructure|yaml|koanf|toml|json):"([\w.-]+)')
_GO_DEFAULT = regex(r'[dD]efault(?::"|=|:)([\w.]+)')
_IS_A_TYPE = regex(r"\s*(?:[a-zA-Z]\w*\W*|.* = .*)")
_MAY_BE_A_NUMBER = regex(r"""\s*["']?(?:\d|PT|[$<{])""")
# Context is stored, and so holds keys but no values.
_VALUES_IN_CODE = regex(r"""(["'`])[\w.-]+\1(?=\s*(?::|=>|\]))|(?P<value>["'`].*)""")
_VALUES_IN_CONFIG = regex(r"""=\s*["'].*|://\S+| #.*""")
_COMMENT = regex(r"\s*(?:#(?!\[)|//|/?\*|;|<!--)")
_SECTION = regex(r"\[+([\w. :-]+)\]")
_MOST_STEPS = 3
_MOST_PARENTS, _FARTHEST_PARENT, _LONGEST_LINE = 5, 150, 300


def read_settings(file: File, wanted: Iterable[str] = ()) -> list[Setting]:
    """Those whose names speak of limits, and those that `wanted` or their values name."""
    offsets, names = _KEYWORDS.offsets_in(file.text), set(wanted)
    found: dict[tuple[int, str], Setting] = {}
    lines = _Lines(file)
    for _ in range(_MOST_STEPS if offsets or names else 0):
        names = {name.rpartition(".")[2] for name in names} - lines.sought
        lines.sought |= names
        offsets += [offset for name in names for offset in _offsets_of(name, file.text)]
        for start in {file.text.rfind("\n", 0, offset) + 1 for offset in offsets}:
            found |= {(setting.line, setting.name): setting for setting in lines.settings_at(start)}
        offsets, names = [], {name for setting in found.values() for name in names_in(setting.value)}
    return sorted(found.values(), key=lambda setting: setting.line)


def _offsets_of(name: str, text: str) -> Iterator[int]:
    offset = -1
    while len(name) > 1 and (offset := text.find(name, offset + 1)) >= 0:
        yield offset


class _Lines:
    def __init__(self, file: File):
        self._file, self._text = file, file.text
        self.sought: set[str] = set()  # besides those that speak of limits

    def _wants(self, name: str) -> bool:
        return name.rpartition(".")[2] in self.sought or bool(_KEYWORDS.offsets_in(f"{name}:"))

    def _line(self, start: int) -> str:
        return self._text[start : start + _LONGEST_LINE].partition("\n")[0]

    def settings_at(self, start: int) -> Iterator[Setting]:
        line = self._line(start)
        if _COMMENT.match(line):
            return
        for name, before, value in self._named_values(start, line):
            is_own_name = value.name.rpartition(".")[2] == name.rpartition(".")[2] and "." not in value.name
            if value != UNKNOWN and not is_own_name and self._wants(name):
                context = " ".join(words_of(f"{self._parents(start, line)} {before[-60:]}"))
                yield Setting(self._file.path, self._file.line_at(start), name, context, value)

    def _named_values(self, start: int, line: str) -> Iterator[tuple[str, str, Value]]:
        """Each name, the keys before it on the line, and its value."""
        if field := _GO_FIELD.match(line):
            names = (Value(name=name) for name in _GO_NAMES.findall(field["tags"]))
            yield field["name"], "", either(*names, *map(parse, _GO_DEFAULT.findall(field["tags"])))
            return
        for found in (*_ASSIGNED.finditer(line), *_REGISTERED.finditer(line)):
            if self._wants(found["name"]):
                value, keys = (
                    parse(self._written(start, found)),
                    re.findall(r"\b(\w+)\W{0,6}[{\[]", line[: found.start()]),
                )
                for name in filter(None, (found["name"], found.groupdict().get("field"))):
                    yield name, " ".join(keys), value
        if self._file.language:
            yield from ((name, "", parse(written)) for name, written in self._over_lines(start, start + len(line)))

    def _written(self, start: int, assignment: re.Match[str]) -> str:
        written, rest = expression_at(self._text, start + assignment.end()), assignment.string[assignment.end() :]
        if self._file.language:
            is_a_type = assignment[0].endswith(":") and _IS_A_TYPE.fullmatch(written) and not written.isupper()
            return "" if is_a_type or written.lstrip().startswith("{") else written
        if written.strip() == "%(_)":  # uWSGI's, for the variable that the `if-env` above it names
            return "$" + self._line(self._text.rfind("if-env", 0, start)).rpartition("=")[2].strip()
        if "<%" in rest:  # a template's expression may hold commas
            return rest.partition(" #")[0]
        if in_a_string := re.match(r"""\s*(\d\w*)["']""", written):  # as in `echo "name=30" > file`
            return in_a_string[1]
        return written if _MAY_BE_A_NUMBER.match(written) else ""

    def _over_lines(self, start: int, end: int) -> Iterator[tuple[str, str]]:
        """A field with its default in an annotation, and a function that only returns a value."""
        if self._file.language in ("java", "kotlin", "rust"):
            above = self._text.rfind("\n", 0, max(start - 1, 0)) + 1
            field = _ANNOTATED.search(self._text, above, end + 100)
            if field and field.start() < end and field.end() > start:
                yield field["name"], field["value"] or field["default"]
        getter = _GETTER.search(self._text, start, end + 40)
        if getter and getter.end("name") <= end and self._wants(getter["name"]) and re.search(r"\(|def ", getter[0]):
            yield getter["name"], expression_at(self._text, getter.end())

    def _parents(self, start: int, line: str) -> str:
        parents: list[str] = []
        indent, at = len(line) - len(line.lstrip()), start
        for _ in range(_FARTHEST_PARENT):
            if not (indent and at) or len(parents) == _MOST_PARENTS:
                break
            above = self._line(at := self._text.rfind("\n", 0, at - 1) + 1)
            if (depth := len(above) - len(above.lstrip())) < indent and above.strip() and not _COMMENT.match(above):
                parents.append(above[depth : depth + 80])
                indent = depth
        if self._file.language and self._file.language != "hcl":
            return " ".join(_VALUES_IN_CODE.sub(lambda s: "" if s["value"] else s[0], p) for p in reversed(parents))
        section = _SECTION.match(self._text, self._text.rfind("\n[", 0, start) + 1)
        return " ".join(_VALUES_IN_CONFIG.sub("", part) for part in (section[1] if section else "", *reversed(parents)))
