"""A dump of the schema, such as db/schema.rb, stands where other frameworks have models."""

from collections.abc import Iterable

from pice_core.seams.schema.facts import UNKNOWN, Field, Model, Step
from pice_core.seams.schema.frameworks import is_library_table


def as_models(path: str, framework: str, steps: Iterable[Step]) -> list[Model]:
    models: dict[str, Model] = {}
    for step in steps:
        if step.action in ("create", "ensure") and step.table != UNKNOWN and not is_library_table(step.table, ()):
            models[step.table] = Model(path, step.line, framework, step.table, step.table)
        elif step.action in ("add", "fill", "perhaps") and step.table in models:
            kind = "maybe" if step.action == "perhaps" else "column"
            models[step.table].fields.append(Field(kind, step.line, step.column, step.column))
    return list(models.values())
