"""What a setting is for, where no code shows it. The table is roles.yaml."""

import re
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from pice_core.seams.files import language_of
from pice_core.seams.limits.expressions import phrase_of, words_of
from pice_core.seams.limits.facts import Limit, Meaning, Setting
from pice_core.seams.patterns import load_data
from pice_core.seams.regexes import regex

_HOLDS_SETTINGS = regex(r"(?i)config|settings|const|env|options|defaults|properties")


class _Role(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    meaning: Meaning | None = None
    near: str = ""
    paths: str = ""
    language: str = ""
    unit: float = 1
    vague: bool = False


@lru_cache(maxsize=256)
def _roles_at(path: str) -> list[_Role]:
    return [role for role in _roles() if re.search(role.paths, path)]


@cache
def _roles() -> list[_Role]:
    return load_data(Path(__file__).with_name("roles.yaml"), list[_Role])


def limit_named(setting: Setting) -> Limit | None:
    path, line, name = setting.path, setting.line, setting.name
    words = phrase_of(setting)
    around = " ".join((*words_of(path), words))
    fitting = (role for role in _roles_at(path) if re.search(rf"(?:\b|^)(?:{role.name})$", words) or role.name == ".")
    role = next((role for role in fitting if re.search(role.near, around)), None)
    if role is None or role.meaning is None:
        return None
    language = language_of(path)
    is_shared = (
        role.vague
        or not language
        or name.isupper()
        or _HOLDS_SETTINGS.search(path)
        or role.meaning in ("pool", "overflow")
    )
    if not (role.paths or is_shared):
        return None
    scope = setting.context
    return Limit(
        path,
        line,
        role.meaning,
        name,
        setting.value,
        role.unit,
        role.language or language,
        scope,
        is_guess=not role.paths,
        is_vague=role.vague,
    )
