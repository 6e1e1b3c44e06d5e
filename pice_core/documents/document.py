"""Parsed data that still knows its lines, checked against a model."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from pice_core.documents.problems import InvalidFile, Problem

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)


class Section(BaseModel):
    """A table in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Document:
    name: str
    data: Any
    key_lines: Callable[[], dict[KeyPath, int]]  # worked out only when there is something to report

    def problem(self, path: KeyPath, message: str) -> Problem:
        lines = self.key_lines()
        line = next((lines[path[:n]] for n in range(len(path), -1, -1) if path[:n] in lines), None)
        field = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".")
        return Problem(self.name, line, field, message)

    def read_as(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            problems = [self.problem(detail["loc"], _explain(model, detail)) for detail in error.errors()[:50]]
            raise InvalidFile(problems) from error


def nearest(word: str, choices: list[str]) -> str:
    """A sentence that suggests what was meant."""
    if close := difflib.get_close_matches(word, choices, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"The choices are {', '.join(choices)}." if choices else "There are none."


def _explain(model: type[BaseModel], detail: ErrorDetails) -> str:
    match detail["type"]:
        case "extra_forbidden":
            *parents, key = detail["loc"]
            return f"unknown key. {nearest(str(key), list(_keys_at(model, parents)))}"
        case "missing":
            return "this key is required"
        case "value_error":
            return detail["msg"].removeprefix("Value error, ")
        case "model_type" | "dict_type":
            return "should be a table of keys"
    return f"{detail['msg'].removeprefix('Input ')}, not {detail['input']!r:.60}"


def _keys_at(annotation: Any, path: list[str | int]) -> Iterator[str]:
    if get_origin(annotation) in (dict, list):
        yield from _keys_at(get_args(annotation)[-1], path[1:])
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if not path:
            yield from annotation.model_fields
        elif field := annotation.model_fields.get(str(path[0])):
            yield from _keys_at(field.annotation, path[1:])
    else:
        for member in get_args(annotation):
            yield from _keys_at(member, path)
