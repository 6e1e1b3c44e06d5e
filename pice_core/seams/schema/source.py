"""Migrations and models in source code, as the rules under rules/ describe them.

A rule's `fact` is the name of its framework, and its `data` is in the language of `cases`. A framework's first rule
must match for the others to be tried. The keyword `a & b` asks for `a` in the path and `b` in the text.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.patterns import Rule, Rules
from pice_core.seams.regexes import regex
from pice_core.seams.schema import names
from pice_core.seams.schema.cases import Effect, Reading
from pice_core.seams.schema.embedded import read_embedded
from pice_core.seams.schema.facts import UNKNOWN, AutoSchema, Field, Migration, Model, Step
from pice_core.seams.schema.imports import imported_names, located
from pice_core.seams.schema.snapshots import as_models
from pice_core.seams.schema.sql import read_sql_or_doubt
from pice_core.seams.schema.sql_tokens import HOLE
from pice_core.seams.schema.values import Values

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MIGRATIONS = Rules(Path(__file__).with_name("rules") / "migrations")
_MODELS = Rules(Path(__file__).with_name("rules") / "models")
_QUOTED = regex(r"""(?<=["'`:])\w+""")
type Matches = list[tuple[int, int, "SgNode", Rule]]


def read_source(file: File) -> Iterator[Fact]:
    for tool, matches in _matches(_MIGRATIONS, file):
        yield from _migration(file, tool, matches)
        return  # the models that a migration declares are those of its own day
    for framework, matches in _matches(_MODELS, file):
        yield from _models(file, framework, matches)
    yield from read_embedded(file)


def _matches(rules: Rules, file: File) -> Iterator[tuple[str, Matches]]:
    """Each framework's, with an outer match before those within it."""
    held = rules.keywords_in(file)
    for framework, own in itertools.groupby(rules.of(file.language), lambda rule: rule.fact):
        found: Matches = []
        for rule in own:
            if not held.isdisjoint(rule.keywords):
                config: Any = {"rule": rule.rule, "constraints": rule.constraints, "utils": rule.utils}
                spans = ((node, node.range()) for node in file.tree.find_all(config))
                found += ((span.start.index, span.end.index, node, rule) for node, span in spans)
            if not found:
                break
        if found:
            yield framework, sorted(found, key=lambda match: (match[0], -match[1]))


def _effects(file: File, matches: Matches) -> Iterator[tuple[Effect, int, int]]:
    """With the span of each one's match. `skip` drops all within it, and `within` names the TABLE there."""
    values, skipped_until = Values(file.tree, file.language), 0
    tables: list[tuple[int, list[str]]] = []
    for start, end, node, rule in matches:
        if start < skipped_until:
            continue
        while tables and tables[-1][0] <= start:
            tables.pop()
        effects = list(Reading(node, values, {"TABLE": tables[-1][1] if tables else []}).effects(rule.data))
        if within := [effect.words[0] for effect in effects if effect.action == "within"]:
            tables.append((end, within))
        for effect in effects:
            if effect.action == "skip":
                skipped_until = end
            elif effect.action != "within":
                yield effect, start, end


def _sql_steps(sql: str, line: int) -> list[Step]:
    return [Step("doubt", line)] if sql.strip().startswith(HOLE) else read_sql_or_doubt(sql, line)


def _in_order_of_calls(effects: Iterable[tuple[Effect, int, int]]) -> Iterator[Effect]:
    """What lies within a `define` happens where a `call` names it. One that is never called may run, or not."""
    bodies: dict[str, list[Effect]] = {"": []}
    name, defined_until = "", 0
    for effect, start, end in effects:
        name = name if start < defined_until else ""
        if effect.action != "define":
            bodies[name].append(effect)
        elif not name:
            name, defined_until = effect.words[0], end
            bodies[name] = []

    def run(name: str) -> Iterator[Effect]:
        for effect in bodies.pop(name, ()):
            yield from run(effect.words[0]) if effect.action == "call" else [effect]

    yield from run("")
    yield from (Effect("doubt", one.line, ()) for body in bodies.values() for one in body if one.action != "call")


def _migration(file: File, tool: str, matches: Matches) -> Iterator[Fact]:
    steps: list[Step] = []
    said: dict[str, list[str]] = {"revision": [], "after": [], "replaces": [], "snapshot": []}
    effects = list(_in_order_of_calls(_effects(file, matches)))
    aliases = {effect.words[0]: effect.words[1] for effect in effects if effect.action == "alias"}
    for action, line, given in (effect for effect in effects if effect.action != "alias"):
        words = [aliases.get(word) or (names.shown(word) if word[:1] == "~" else word) for word in given]
        if action in said:
            said[action].append("".join(words))
        elif action == "run":
            steps += _sql_steps(words[0], line)
        elif action == "hint":  # SQL that the tool's own record of the schema does not follow
            named = (step for step in _sql_steps(words[0], line) if step.column)
            steps += (Step("perhaps", step.line, UNKNOWN, name) for step in named for name in (step.column, step.to))
        elif action in ("rename", "store"):
            steps.append(Step(action, line, words[0], to=words[1]))
        else:
            steps.append(Step(action, line, *(word.rpartition(".")[2] for word in words)))
    if said["snapshot"]:
        yield from as_models(file.path, tool, steps)
        return
    is_doubtful = any(step.action in ("doubt", "blur") or UNKNOWN in (step.table, step.column) for step in steps)
    quoted = sorted(set(_QUOTED.findall(file.text.lower()))) if is_doubtful else []
    line, revision = steps[0].line if steps else 1, "".join(said["revision"][:1])
    yield Migration(file.path, line, tool, steps, revision, said["after"], said["replaces"], quoted)


def _models(file: File, framework: str, matches: Matches) -> Iterator[Fact]:
    models: list[Model] = []
    around: list[tuple[int, int]] = []  # where each open model ends, and its place in `models`
    tables: dict[str, str] = {}
    for (action, line, words), start, end in _effects(file, matches):
        while around and around[-1][0] <= start:
            around.pop()
        words = tuple(re.sub(r"""[`"\\\[\]]""", "", word) for word in words)  # a reserved word is quoted
        if action == "model":
            around.append((end, len(models)))
            models.append(Model(file.path, line, framework, words[0]))
        elif action == "creates":
            yield AutoSchema(file.path, line, framework, columns=words == ("columns",))
        elif action == "table" and len(words) == 2:  # said outside the model
            tables[words[1]] = words[0]
        elif around:
            model = models[index := around[-1][1]]
            if action == "table":
                models[index] = msgspec.structs.replace(model, table=words[0])
            elif action in ("base", "trait"):
                (model.bases if action == "base" else model.traits).extend(words)
            else:
                model.fields.append(Field(action, line, words[0], *(words[1:] or words)))
    imported = imported_names(file) if any(model.bases for model in models) else {}
    for model in models:
        bases = [located(base, imported) for base in model.bases]
        yield msgspec.structs.replace(model, table=tables.get(model.name, model.table), bases=bases)
