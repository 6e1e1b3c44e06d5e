"""The shapes of the data in `rules/`, where each file explains its keys."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import tomli

NO_LAYER = "none"
ANY_LAYER = "any"


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    pass


class LayerKind(_Table):
    about: str
    builds_on: list[str] = []
    always_run: bool = False
    takes_the_rest: bool = False


class Language(_Table):
    extensions: str
    manifests: str
    not_beside: str = ""
    starts: str = "(?!)"
    entries: str = ""
    entry_folders: str = ""
    serves: str = "(?!)"
    library: str = "(?!)"
    needs_entry: bool = False
    traits: dict[str, str] = {}


class Rule(_Table):
    layer: str
    kinds: str = ""
    names: str = ""
    stems: str = ""
    first: str = ""
    top: str = ""
    anywhere: str = ""
    folders: str = ""
    package: str = ""
    when: str = ""
    unless: str = ""
    unsure: bool = False
    habit: bool = False
    settles: bool = False


class Sign(_Table):
    layer: str
    kinds: str
    pattern: str
    alone: Literal["moves", "joins", "stays"]
    homes: str = ""


class Rulebook(_Table):
    layers: dict[str, LayerKind]
    kinds: dict[str, str]
    languages: dict[str, Language]
    sides: dict[str, str]
    markers: dict[str, str]
    application_parts: list[str]
    rules: list[Rule]
    signs: list[Sign]


@cache
def rulebook() -> Rulebook:
    files = sorted(Path(__file__).with_name("rules").glob("*.toml"))
    tables = {key: value for file in files for key, value in tomli.loads(file.read_text(encoding="utf-8")).items()}
    return msgspec.convert(tables, Rulebook)
