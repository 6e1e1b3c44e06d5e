"""Numbers that have a name: constants, defaults and keys. Lines and indentation tell them, so templates do too."""

import re
from collections.abc import Iterable, Iterator

from pice_core.seams.files import File
from pice_core.seams.keywords import Keywords
from pice_core.seams.limits.expressions import either, expression_at, names_in, parse, words_of
from pice_core.seams.limits.facts import UNKNOWN, Setting, Value
from pice_core.seams.regexes import regex

_STEMS = "timeout time_out time_limit pool conns connections connection_limit max_conn max-conn max_open max-open"
_STEMS += " overflow workers concurrency threads replica retry retries attempts tries backoff harakiri max_size"
_SPELLED = "maxConn MaxConn maxOpen MaxOpen onnectionLimit maxDuration max_duration max-size max-active TimeOut"
_SPELLED += ' max: "max" max_children max_execution processes wait-duration waitDuration race_period racePeriod'
_SPELLED += " _DELAY nterval: delay:"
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
_COMMENT = regex(r"\s*(?:#(?!\[)|//|/?\*|;|<!--)")
_SECTION = regex(r"^\[+([\w. :-]+)\]", re.M)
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
            variables = re.findall(r'(?:env|envconfig|mapstructure|yaml|koanf|toml|json):"([\w.-]+)', field["tags"])
            default = re.search(r'[dD]efault(?::"|=|:)([\w.]+)', field["tags"])
            yield (
                field["name"],
                "",
                either(*(Value(name=name) for name in variables), parse(default[1] if default else "")),
            )
            return
        above = self._text.rfind("\n", 0, max(start - 1, 0)) + 1
        has_annotations = self._file.language in ("java", "kotlin", "rust")
        annotated = _ANNOTATED.search(self._text, above, start + len(line) + 100) if has_annotations else None
        if annotated and annotated.start() < start + len(line) and annotated.end() > start:
            yield annotated["name"], "", parse(annotated["value"] or annotated["default"])
        for found in (*_ASSIGNED.finditer(line), *_REGISTERED.finditer(line)):
            if not self._wants(found["name"]):
                continue
            written = expression_at(self._text, start + found.end())
            if written.strip() == "%(_)":  # uWSGI's, for the variable that the `if-env` above it names
                written = "$" + self._text[:start].rpartition("if-env")[2].strip(" =").partition("\n")[0]
            if self._file.language:
                is_a_type = found[0].endswith(":") and re.fullmatch(r"\s*(?:[a-zA-Z]\w*\W*|.* = .*)", written)
                if is_a_type and not written.strip().isupper():
                    continue
            elif not re.match(r"""\s*["']?(?:\d|PT|[$<{])""", written):
                continue
            value = parse(written if self._file.language else self._whole(line[found.end() :], written))
            keys = re.findall(r"(\w+)\W*[{\[]", line[: found.start()])
            for name in filter(None, (found["name"], found.groupdict().get("field"))):
                yield name, " ".join(keys), value
        getter = _GETTER.search(self._text, start, start + len(line) + 40) if self._file.language else None
        if (
            getter
            and self._wants(getter["name"])
            and getter.end("name") <= start + len(line)
            and re.search(r"\(|def ", getter[0])
        ):
            yield getter["name"], "", parse(expression_at(self._text, getter.end()))

    @staticmethod
    def _whole(rest: str, written: str) -> str:
        """A template's expression may hold commas."""
        return rest.partition(" #")[0] if "<%" in rest else written

    def _parents(self, start: int, line: str) -> str:
        parents: list[str] = []
        indent, at = len(line) - len(line.lstrip()), start
        for _ in range(_FARTHEST_PARENT):
            if not (indent and at) or len(parents) == _MOST_PARENTS:
                break
            above = self._line(at := self._text.rfind("\n", 0, at - 1) + 1)
            if (depth := len(above) - len(above.lstrip())) < indent and above.strip() and not _COMMENT.match(above):
                parents.append(above[depth : depth + 80].partition(" #")[0])
                indent = depth
        sections = [] if self._file.language else _SECTION.findall(self._text, 0, start)
        return " ".join(re.sub(r"""=\s*["'].*|://\S+""", "", part) for part in (*sections[-1:], *reversed(parents)))
