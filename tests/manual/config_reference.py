"""Fills the manual's tables of keys from the models: `python -m tests.manual.config_reference`.

A key's meaning is the docstring under its field. A page asks for a table with `<!-- keys: FILE [TABLE ...] -->`.
"""

import ast
import inspect
import json
import re
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

from pice_core.config.settings import Settings
from pice_core.config.workflow import Workflow
from pice_core.layers.definition import LayersFile
from pice_core.setup.effects import NO_EFFECT

MODELS = {"config.toml": Settings, "workflow.yaml": Workflow, "layers.toml": LayersFile}
PAGES = sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
TABLE = re.compile(r"(<!-- keys: (\S+)([^>]*) -->\n).*?(<!-- end of keys -->)", re.S)


def is_model(annotation):
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def docstrings(model):
    bodies = (
        ast.parse(inspect.getsource(each)).body[0].body for each in model.__mro__[: model.__mro__.index(BaseModel)]
    )
    return {
        field.target.id: " ".join(text.value.value.split())
        for body in bodies
        for field, text in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def keys_of(model, prefix=""):
    """Each key that holds a value, with its field and its docstring."""
    for name, field in model.model_fields.items():
        if is_model(field.annotation):
            yield from keys_of(field.annotation, f"{prefix}{name}.")
        elif get_origin(field.annotation) is dict and is_model(inner := get_args(field.annotation)[1]):
            yield from keys_of(inner, f"{prefix}{name}.NAME.")
        else:
            yield prefix + name, field, docstrings(model).get(name)
    if further := model.__annotations__.get("__pydantic_extra__"):
        yield from keys_of(get_args(further)[1], f"{prefix}NAME.")


def choices(annotation):
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for inner in get_args(annotation) for choice in choices(inner))


def allowed(field, default):
    bounds = {name: getattr(each, name) for each in field.metadata for name in ("ge", "le") if hasattr(each, name)}
    if len(bounds) == 2:
        return f" From {bounds['ge']:,} to {bounds['le']:,}."
    others = [
        each
        for each in choices(field.annotation)
        if each not in (default if isinstance(default, list | tuple) else [default])
    ]
    return f" {'Also' if default else 'One of'} {', '.join(f'`{each}`' for each in others)}." if others else ""


def row(file, key, field, meaning):
    default = field.get_default(call_default_factory=True)
    if meaning is None:
        (why,) = (
            why
            for pattern, why in NO_EFFECT[f".pice/{file}"].items()
            if fnmatchcase(key, pattern) or pattern == f"{key}.*"
        )
        return f"| `{key}` | | No effect: {why}. |"
    if field.is_required():
        return f"| `{key}` | Required | {meaning} |"
    shown = "" if default in (None, "", [], {}) else f"`{json.dumps(default)}` "
    return f"| `{key}` | {shown}| {meaning}{allowed(field, default)} |"


def filled(page):
    def table(marker):
        start, file, tables, end = marker.groups()
        keys = [each for each in keys_of(MODELS[file]) if not tables or each[0].partition(".")[0] in tables.split()]
        return "\n".join(
            [start, "| Key | Default | Meaning |", "|---|---|---|", *(row(file, *k) for k in keys), "", end]
        )

    return TABLE.sub(table, page.read_text())


if __name__ == "__main__":
    for page in PAGES:
        if (text := filled(page)) != page.read_text():
            page.write_text(text)
