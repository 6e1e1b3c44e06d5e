"""Which reader of variables takes which files."""

import re
from collections.abc import Iterator
from pathlib import Path

from pice_core.seams.extraction import Extractor
from pice_core.seams.facts import Fact
from pice_core.seams.files import SOURCE, File
from pice_core.seams.patterns import Rules
from pice_core.seams.problems import Check
from pice_core.seams.readers import env_files
from pice_core.seams.text import CODE, CONFIG, SCRIPT, Text
from pice_core.seams.variables import code, keys, mentions, schemas, scripts
from pice_core.seams.variables.check import find_mismatches, has_variables

RULES = Rules(Path(__file__).with_name("rules"))
READERS = {
    reader.__name__: reader
    for reader in (
        *(code.read, code.helper_call, code.sets, code.sets_each, code.listed, code.destructured),
        *(code.spring_value, code.java_property, code.flag),
        *(schemas.validated, schemas.decorated, schemas.tagged, schemas.derived, schemas.configured),
        schemas.settings_classes,
    )
}
_HOLDS_SETTINGS = re.compile(r"(?i:conf(?:ig\w*)?|settings?|options|properties|env\w*)(?:/[^/]+|\.\w+)$")
_NOT_DATA = (
    r"(?![^/]*\.?\b(?:[cm]?[jt]sx?|json|ya?ml|py|mdx?|sh|rb|go|php|rs|exs?|html|rst|png|svg|tf|toml|java|kt|vue)$)"
)
_ENV_FILE = (
    rf"(?:^|/)(?:\.?(?:dot)?env(?:rc)?(?:[._-]{_NOT_DATA}[^/]+)?|[^/]+\.env(?:\.{_NOT_DATA}[\w.-]+)?|[\w-]+[_-]env"
    r"|\.dev\.vars[^/]*|\.flaskenv|\.envs/.+|\.?(?i:envexample|envsample))$"
)
_PLATFORM_FILE = (
    r"(?:^|/)(?:(?:render|app|serverless|template|cloudbuild|spec|apprunner|Taskfile)\.ya?ml|config/deploy[^/]*\.yml"
    r"|(?:app|vercel|railway|[^/]*task[_-]?def[^/]*)\.json)$"
)
_PLATFORM = re.compile(_PLATFORM_FILE)


def _read_by_rules(file: File) -> Iterator[Fact]:
    """Of the rules for one kind of fact, the first that finds something in a node has it."""
    taken = set()
    for match in RULES.matches(file):
        if (match.rule.fact, match.node) not in taken and (facts := list(READERS[match.rule.fact](file, match))):
            taken.add((match.rule.fact, match.node))
            yield from facts


def _read_code(file: File) -> Iterator[Fact]:
    if (text := Text(file)).is_written:
        named = list(mentions.read_in_code(text))
        yield from named
        yield from mentions.read_demands(text) if named else ()
        yield from mentions.read_prefixes(text) if file.holds("refix") or file.holds("onfig") else ()
        yield from mentions.read_by_libraries(text)
        yield from keys.read_lookups(text) if file.holds("onfig") or file.holds("viper.") else ()
        yield from keys.read_keys(text) if _HOLDS_SETTINGS.search(file.path) else ()


def _read_config(file: File) -> Iterator[Fact]:
    is_deployment = "compose" in file.name or ".github/" in file.path or file.holds("\nservices:")
    if not is_deployment and (text := Text(file)).is_written:
        yield from mentions.read_references(text)
        yield from keys.read_lookups(text) if file.holds(".Values.") else ()
        is_known = file.holds("kind:") or file.name.startswith(("values", ".")) or _PLATFORM.search(f"/{file.path}")
        if file.name.endswith("ml") and file.holds("nv") and not (is_known or "/." in f"/{file.path}"):
            yield from mentions.read_given(text)
        is_data = "env" not in file.name and not (file.name.startswith("application") or file.holds("\nkind:"))
        if file.name == "values.yaml" or (is_data and _HOLDS_SETTINGS.search(file.path)):
            yield from keys.read_keys(text)


def _read_embedded(file: File) -> Iterator[Fact]:
    return mentions.read_embedded(Text(file))


EXTRACTORS = [
    Extractor(rf"{SOURCE}|\.tf$", _read_by_rules),
    Extractor(CODE, _read_code),
    Extractor(CONFIG, _read_config),
    Extractor(r"(?:^|/)config/(?!.*compose).*\.ya?ml$|\.prisma$", _read_embedded, keywords=("ENV", "env(", "${")),
    Extractor(r"\.php$", _read_embedded, keywords=("%env(",)),
    Extractor(SCRIPT, lambda file: scripts.read_script(Text(file))),
    Extractor(_ENV_FILE, env_files.read_env_file),
    Extractor(_PLATFORM_FILE, env_files.read_platform_file, keywords=("env", "Env", "ealth")),
]
CHECKS = [Check("config_mismatch", find_mismatches, has_variables)]
