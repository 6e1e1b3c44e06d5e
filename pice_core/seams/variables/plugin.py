"""Which reader of variables takes which files."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pice_core.seams.extraction import Extractor, named
from pice_core.seams.facts import Fact
from pice_core.seams.files import SOURCE, File
from pice_core.seams.keywords import Keywords
from pice_core.seams.patterns import Rules
from pice_core.seams.places import CODE, CONFIG, SCRIPT
from pice_core.seams.problems import Check
from pice_core.seams.readers import env_files
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text
from pice_core.seams.variables import (
    code,
    helpers,
    keys,
    mentions,
    schemas,
    scripts,
    settings_classes,
    spring,
    templates,
)
from pice_core.seams.variables.check import find_mismatches, has_variables
from pice_core.seams.variables.libraries import libraries, read_implied

RULES = Rules(Path(__file__).with_name("rules"))
READERS = {
    reader.__name__: reader
    for reader in (
        *(code.read, helpers.helper_call, code.sets, code.sets_each, code.listed, code.destructured),
        *(code.spring_value, code.java_property, code.flag),
        *(schemas.validated, schemas.decorated, schemas.tagged, schemas.derived, schemas.configured),
        *(schemas.constrained, settings_classes.settings_classes),
    )
}
_HOLDS_SETTINGS = regex(r"(?i:conf(?:ig\w*)?|settings?|options|properties|env(?:ironments?|_?vars)?)(?:/[^/]+|\.\w+)$")
_NOT_DATA = (
    r"(?![^/]*\.?\b(?:[cm]?[jt]sx?|json|ya?ml|py|mdx?|sh|rb|go|php|rs|exs?|html|rst|png|svg|tf|toml|java|kt|vue)$)"
)
_ENV_FILE = (
    rf"(?:^|/)(?:\.?(?:dot)?env(?:rc)?(?:[._-]{_NOT_DATA}[^/]+)?|[^/]+\.env(?:\.{_NOT_DATA}[\w.-]+)?|[\w-]+[_-]env"
    r"|\.dev\.vars[^/]*|\.flaskenv|\.envs/.+|\.?(?i:env[a-z]*[._-]?(?:example|sample|template|dist))"
    r"|env\.d/(?:[^/]+/)*[a-z][\w-]*(?:\.(?:example|sample|template|dist|defaults))?)$"
)
_PLATFORM_FILE = (
    r"(?:^|/)(?:(?:render|app|serverless|template|cloudbuild|spec|apprunner|Taskfile)\.ya?ml|config/deploy[^/]*\.yml"
    r"|(?:app|vercel|railway|[^/]*task[_-]?def[^/]*)\.json)$"
)
_FRAMEWORK_CONFIG = r"(?:^|/)config/(?!.*compose).*\.ya?ml$|\.prisma$"


def _read_by_rules(file: File) -> Iterator[Fact]:
    """Of the rules for one kind of fact, the first that finds something in a node has it."""
    taken = set()
    for match in RULES.matches(file):
        if (match.rule.fact, match.node) not in taken and (facts := list(READERS[match.rule.fact](file, match))):
            taken.add((match.rule.fact, match.node))
            yield from facts


@cache
def _keywords() -> Keywords:
    return Keywords([*mentions.KEYWORDS, *keys.KEYWORDS, *(word for each in libraries() for word in each.holds)])


def _read_code(file: File) -> Iterator[Fact]:
    held, text = _keywords().found_in(file.text) - {""}, Text(file)
    if held and text.is_written:
        yield from mentions.read_mentions(text, held)
        yield from read_implied(text, held)
        yield from () if held.isdisjoint(keys.KEYWORDS) else keys.read_lookups(text)
    if _HOLDS_SETTINGS.search(file.path) and text.is_written:
        yield from keys.read_keys(text)


def _read_config(file: File) -> Iterator[Fact]:
    """What the readers of Compose, Kubernetes, Spring and pipelines leave unsaid."""
    path, text = f"/{file.path}", Text(file)
    if "compose" in file.name or "/.github/" in path or file.holds("\nservices:") or not text.is_written:
        return
    yield from templates.read_references(text)
    if file.holds(".Values."):
        yield from keys.read_lookups(text)
    is_read_elsewhere = file.holds("kind:") or file.name.startswith(("values", "application")) or "/." in path
    if file.name.endswith("ml") and file.holds("nv") and not (is_read_elsewhere or re.search(_PLATFORM_FILE, path)):
        yield from templates.read_given(text)
    holds_keys = _HOLDS_SETTINGS.search(path) and "env" not in file.name and not is_read_elsewhere
    if holds_keys or file.name == "values.yaml":
        yield from keys.read_keys(text)


EXTRACTORS = [
    Extractor(rf"{SOURCE}|\.tf$", _read_by_rules),
    Extractor(CODE, _read_code),
    Extractor(CONFIG, _read_config),
    Extractor(_FRAMEWORK_CONFIG, templates.read_embedded, keywords=("ENV", "env(", "${")),
    Extractor(r"\.php$", templates.read_embedded, keywords=("%env(",)),
    Extractor(named(r"(?:application|bootstrap)(?:-[\w-]+)?\.(?:properties|ya?ml)"), spring.read_spring_config),
    Extractor(SCRIPT, scripts.read_script),
    Extractor(_ENV_FILE, env_files.read_env_file),
    Extractor(_PLATFORM_FILE, env_files.read_platform_file, keywords=("env", "Env", "ealth")),
]
CHECKS = [Check("config_mismatch", find_mismatches, has_variables)]
