"""From a provider's name to the program that serves it."""

import shutil
import sys
from collections.abc import Iterator, Mapping

import msgspec

from pice_core.config.settings import Settings
from pice_core.documents.document import Document, KeyPath, nearest
from pice_core.documents.problems import Problem
from pice_core.protocol.tables import TABLES, Table

BUNDLED = ("claude-code", "codex", "pi", "acp", "anthropic", "openai", "stub", "demo")


def bundled_program(name: str, settings: Settings) -> str | None:
    """The bundled provider that a name stands for; None for an outside one."""
    table = settings.providers.get(name)
    program = None if table and table.command else (table and table.use) or name
    return program if program in BUNDLED else None


def command_of(name: str, settings: Settings, env: Mapping[str, str]) -> list[str] | None:
    table = settings.providers.get(name)
    if table and table.command:
        return table.command
    program = table.use if table and table.use else name
    if program in BUNDLED:
        # -P: without it, a `json.py` in the user's repository would shadow the standard library.
        return [sys.executable, "-P", "-m", f"pice_providers.{program.replace('-', '_')}"]
    found = shutil.which(f"pice-provider-{program}", path=env.get("PATH"))
    return [found] if found else None


def unknown_providers(document: Document, settings: Settings, env: Mapping[str, str]) -> Iterator[Problem]:
    grading = settings.evaluation
    named: dict[KeyPath, str | None] = {
        ("provider", "name"): settings.provider.name,
        ("evaluation", "primary", "provider"): grading.primary.provider,
        ("evaluation", "adversarial", "provider"): grading.adversarial.provider
        if grading.adversarial.enabled
        else None,
    }
    for name, table in settings.providers.items():
        if table.command is None and command_of(name, settings, env) is None:
            yield document.problem(("providers", name), _unstartable(name, table.use, list(table.model_extra or ())))
        elif table.command is None and (shape := TABLES.get(table.use or name)):
            yield from _wrong_keys(document, name, table.model_extra or {}, shape)
    for path, chosen in named.items():
        if chosen is not None and chosen not in settings.providers and not command_of(chosen, settings, env):
            advice = nearest(chosen, [*BUNDLED, *settings.providers])
            yield document.problem(
                path, f"there is no provider `{chosen}`, nor pice-provider-{chosen} on PATH. {advice}"
            )


def _wrong_keys(document: Document, name: str, own: dict[str, object], shape: type[Table]) -> Iterator[Problem]:
    """A `base_url` that is mistyped, and so ignored, would send the code to the vendor."""
    keys = list(shape.__struct_fields__)
    for key in own:
        if key not in keys:
            yield document.problem(("providers", name, key), f"unknown key. {nearest(key, keys)}")
    try:
        msgspec.convert({key: value for key, value in own.items() if key in keys}, shape)
    except msgspec.ValidationError as error:
        reason, _, key = str(error).partition(" - at `$.")
        yield document.problem(("providers", name, key.strip("`")) if key else ("providers", name), reason)


def _unstartable(name: str, use: str | None, own_keys: list[str]) -> str:
    if use:
        return f"there is no provider `{use}` to use. {nearest(use, list(BUNDLED))}"
    has = f" It has {', '.join(own_keys)}." if own_keys else ""
    return f"`{name}` is not a bundled provider, so its table needs `command` or `use`.{has}"
