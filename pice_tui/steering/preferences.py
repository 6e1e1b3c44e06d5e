"""The user's own settings and themes, under ~/.pice. A fault in one file costs only that file.

They are read before the first paint, so msgspec checks them: pydantic alone takes longer to import than the paint.
"""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import tomli
from textual.color import Color, ColorParseError
from textual.keys import Keys

import pice_themes
from pice_core.documents.problems import InvalidFile, Problem, read_text
from pice_tui.steering.keys import ACTIONS

BUNDLED = Path(pice_themes.__file__).parent
_DEFAULT_THEME = "dark"
_CHORD = re.compile(r"(?:(?:ctrl|alt|shift|super)\+)*(.+)")


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    theme: str = _DEFAULT_THEME
    bell: bool = True
    desktop_notice: bool = True
    keys: dict[str, str | list[str]] = {}

    @property
    def rebound(self) -> dict[str, list[str]]:
        return {name: [keys] if isinstance(keys, str) else keys for name, keys in self.keys.items()}


class Palette(msgspec.Struct, forbid_unknown_fields=True):
    dark: bool = True
    syntax: str = ""  # a Pygments style
    colors: dict[str, str] = {}


class Preferences:
    def __init__(self, home: Path):
        self._file = home / ".pice" / "tui.toml"
        self.problems: list[str] = []
        self.palettes = {path.stem: Palette(**_read(path)) for path in sorted(BUNDLED.glob("*.toml"))}
        for path in sorted((home / ".pice" / "themes").glob("*.toml")):
            try:
                self.palettes[path.stem] = self._own_palette(path)
            except (InvalidFile, ValueError, ColorParseError) as error:
                self._note(path, error)
        self.settings = Settings()
        try:
            self.settings = _checked(msgspec.convert(_read(self._file), Settings))
            _require([self.settings.theme], self.palettes, "theme")
        except (InvalidFile, ValueError) as error:
            self.settings.theme = _DEFAULT_THEME
            self._note(self._file, error)

    def _note(self, path: Path, error: Exception) -> None:
        self.problems.append(error.message if isinstance(error, InvalidFile) else f"{path}: {error}")

    def _own_palette(self, path: Path) -> Palette:
        own = msgspec.convert(_read(path), Palette)
        base = "dark" if own.dark else "light"
        _require(own.colors, self.palettes[base].colors, "colour")
        colors = {name: Color.parse(value).hex6 for name, value in own.colors.items()}
        if own.syntax:
            from pygments.styles import get_all_styles

            _require([own.syntax], list(get_all_styles()), "Pygments style")
        return Palette(own.dark, own.syntax or self.palettes[base].syntax, self.palettes[base].colors | colors)

    def keep_theme(self, name: str) -> None:
        import tomlkit

        _read(self._file)  # a file that cannot be parsed is reported, and left alone
        document = tomlkit.parse(read_text(self._file, str(self._file)) or "")
        document["theme"] = self.settings.theme = name
        self._file.parent.mkdir(exist_ok=True)
        self._file.write_text(tomlkit.dumps(document), encoding="utf-8")


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomli.loads(read_text(path, str(path)) or "")
    except tomli.TOMLDecodeError as error:
        raise InvalidFile([Problem(str(path), error.lineno, "", f"not valid TOML: {error.msg}")]) from error


def _checked(settings: Settings) -> Settings:
    _require(settings.keys, ACTIONS, "action")
    chords = (_CHORD.fullmatch(key) for keys in settings.rebound.values() for key in keys)
    _require((chord[1] for chord in chords if chord and len(chord[1]) > 1), [key.value for key in Keys], "key")
    return settings


def _require(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, list(known), n=1)
            raise ValueError(f"there is no {kind} `{name}`." + (f" Did you mean `{close[0]}`?" if close else ""))
