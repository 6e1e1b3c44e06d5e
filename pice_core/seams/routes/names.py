"""Follows a name from the file that uses it to the file that defines it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from pice_core.seams.facts import Facts
from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import ANY_HOLE, ARGUMENT, HOLE, HOLE_START, Methods, Names, Serving, hole

type Definition = tuple[str, str]  # a file, and the name there
_DEEPEST = 6
_IMPORTS_BY_FILE = ("python", "javascript")
_INDEX = regex(r"(/(index|__init__|mod))?\.\w+$")
_HOLES_BEFORE_A_URL = regex(rf"^{ANY_HOLE}+(?=https?://)")
_METHOD_OF_AN_INSTANCE = regex(r"\x02(?!process\.|import\.)([^\x03]+)\.[\w$]+\x03")
_GLOBAL_CLIENT = regex(r"\x02(axios|OpenAPI|__request|client)\x03")


def _shared_depth(one: str, other: str) -> int:
    return posixpath.commonprefix([one, other]).count("/")


class Linker:
    def __init__(self, facts: Facts) -> None:
        self.files = {names.path: names for names in facts.of(Names)}
        self.serving = {serving.path: serving for serving in facts.of(Serving)}
        self._language = {path: names.language for path, names in self.files.items()}
        self._language |= {path: serving.language for path, serving in self.serving.items()}
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for path in self._language:
            parts = _INDEX.sub("", path).split("/")
            for start in range(len(parts)):
                self._by_ending["/".join(parts[start:])].append(path)
        self.constants = Table(self, {path: names.constants for path, names in self.files.items()})
        self.aliases = Table(self, {path: names.aliases for path, names in self.files.items()})
        self.wrappers = Table(self, {path: names.wrappers for path, names in self.files.items()})
        self.handlers = Table(self, {path: serving.handlers for path, serving in self.serving.items()})
        self._package_of = facts.package_of
        self._modules: dict[tuple[str, str, str], str | None] = {}
        self._filled: dict[Definition, str] = {}

    def language(self, path: str) -> str:
        return self._language.get(path, "javascript")

    def place(self, path: str, module: str) -> str:
        """A module's path with no extension, whole where the import is relative and else its ending."""
        if self.language(path) == "python":
            dots = len(module) - len(module.lstrip("."))
            module = ("./" + "../" * (dots - 1) if dots else "") + module[dots:].replace(".", "/")
        module = re.sub(r"(/index)?\.([cm]?[jt]sx?|php)$|/index$", "", module)
        if module.startswith("."):
            return posixpath.normpath(posixpath.join(posixpath.dirname(path), module))
        return re.sub(r"^([@~#]+/|\$|@[\w-]+/|[@~#]|/|(\.\./)+)", "", module.lstrip("/"))

    def module(self, path: str, module: str) -> str | None:
        """Of the files whose paths end so, the shallowest in the nearest package."""
        ending = re.sub(r"^(\.\./)+", "", self.place(path, module))
        language, package = self.language(path), self._package_of(path)
        if (key := (ending, language, package)) not in self._modules:
            found = (each for each in self._by_ending.get(ending, ()) if self.language(each) == language)
            self._modules[key] = max(
                found, key=lambda each: (_shared_depth(each, f"{package}/"), -len(each)), default=None
            )
        return self._modules[key]

    def origin(self, path: str, name: str) -> tuple[str, str] | None:
        """The module that a name is imported from, and what it is called there."""
        imports = self.files[path].imports if path in self.files else {}
        head, _, rest = name.partition(".")
        if (whole := name.rpartition(".")[0]) in imports and not imports[whole][1]:
            return imports[whole][0], name.rpartition(".")[2]
        if head not in imports:
            return None
        module, original = imports[head]
        if self.language(path) == "python" and rest:
            inner = module + ("" if module.endswith(".") else ".") + original
            if self.module(path, inner):
                return inner, rest
        return module, ".".join(filter(None, (original, rest))) or "default"

    def fill(self, path: str, template: str, depth: int = 0) -> str:
        """The template with what other files know of its holes."""
        if HOLE_START not in template or depth > _DEEPEST:
            return template
        return HOLE.sub(lambda found: self._value(path, found[1], depth), template)

    def _value(self, path: str, name: str, depth: int) -> str:
        if (path, name) not in self._filled:
            self._filled[path, name] = hole(name)
            found = None
            if name and not name.startswith("local."):
                found = self.constants.find(path, name, lambda last: last.isupper() and "env" not in name)
            if found:
                text = self.fill(found[0], self.files[found[0]].constants[found[1]], depth + 1)
                self._filled[path, name] = text.partition(ARGUMENT)[0]
        return self._filled[path, name]

    def wrapper(self, path: str, base: str) -> Methods | None:
        """The methods of the wrapper that a call's base names, or None if it names none."""
        name = HOLE.fullmatch(base)
        found = self.wrappers.find(path, name[1]) if name else None
        return self.files[found[0]].wrappers[found[1]] if found else None

    def base(self, path: str, template: str) -> str:
        """What a client or wrapper puts before the paths that it is given."""
        # A wrapper that hands a whole URL to an unread function has that URL as its base.
        filled = _HOLES_BEFORE_A_URL.sub("", self.fill(path, template))
        if call := _METHOD_OF_AN_INSTANCE.match(filled):  # the instance has the base
            filled = self.fill(path, hole(call[1])) + filled[call.end() :]
        if _GLOBAL_CLIENT.match(filled):
            default = max(self.constants.named("*base"), key=lambda each: _shared_depth(each[0], path), default=None)
            if default:
                return self.fill(default[0], self.files[default[0]].constants["*base"])
            return "" if filled == hole("axios") else filled
        return filled


class Table:
    """One kind of definition, across all files."""

    def __init__(self, linker: Linker, by_file: Mapping[str, Mapping[str, object]]) -> None:
        self._linker, self._by_file = linker, by_file
        self._by_last: dict[str, list[Definition]] = defaultdict(list)
        for path, names in by_file.items():
            for name in names:
                self._by_last[name.rpartition(".")[2]].append((path, name))

    def named(self, last: str) -> list[Definition]:
        return self._by_last.get(last, [])

    def find(self, path: str, name: str, is_distinct: Callable[[str], bool] = lambda _: False) -> Definition | None:
        """Where imports do not lead to it, a name that `is_distinct` is looked for in every file."""
        linker, last = self._linker, name.rpartition(".")[2]
        bare, colon, position = name.partition(":")
        suffix = colon + position
        start = path
        for _ in range(_DEEPEST):
            origin = linker.origin(path, bare)
            if not origin:
                is_own = bare.partition(".")[0] in ("this", "self") or path != start
                found = next((each for each in _spellings(bare, is_own) if each + suffix in self._own(path)), None)
                if found is not None:
                    return path, found + suffix
                if path != start and _INDEX.sub("", path) == posixpath.dirname(path):
                    return self._within(posixpath.dirname(path), bare + suffix, start)
                break
            if not (target := linker.module(path, origin[0])):  # an index that passes on what its folder holds
                if inside := self._within(linker.place(path, origin[0]), origin[1] + suffix, path):
                    return inside
                break
            path, bare = target, origin[1]
        if linker.language(start) in _IMPORTS_BY_FILE and not is_distinct(last):
            return None
        same = [each for each in self.named(last) if linker.language(each[0]) == linker.language(start)]
        return _best(start, name, same)

    def _within(self, folder: str, name: str, user: str) -> Definition | None:
        named = self.named(name.rpartition(".")[2])
        return _best(user, name, [each for each in named if f"/{folder}/" in f"/{each[0]}"])

    def _own(self, path: str) -> Mapping[str, object]:
        return self._by_file.get(path, {})


def _spellings(name: str, may_shorten: bool) -> Iterator[str]:
    """`settings.PREFIX` may be defined as that, or as the `PREFIX` of a class."""
    yield name
    while may_shorten and "." in name:
        yield (name := name.partition(".")[2])


def _best(path: str, name: str, candidates: list[Definition]) -> Definition | None:
    """The one whose path has the words that qualify the name, or else the nearest. None if two are as good."""
    words = _words(name.rpartition(".")[0])

    def merit(candidate: Definition) -> tuple[int, bool, int]:
        in_path = words & _words(candidate[0])
        return len(in_path), candidate[0] == path and not words, _shared_depth(candidate[0], path)

    ranked = sorted(candidates, key=merit, reverse=True)
    return ranked[0] if len(ranked) == 1 or (ranked and merit(ranked[0]) > merit(ranked[1])) else None


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Za-z][a-z0-9]+", text)}
