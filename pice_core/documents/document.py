"""Parsed data that still knows its lines, checked against a model."""

import copy
import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from pice_core.documents.problems import InvalidFile, Problem

type KeyPath = tuple[str | int, ...]
_MAX_PROBLEMS = 200


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):  # YAML reads `yes` and `off` so, and pydantic would make them 1 and 0
        raise ValueError("should be a number, not true or false")
    return value


NUMBER = BeforeValidator(_not_a_switch)


class Section(BaseModel):
    """A table in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Document:
    name: str
    data: Any
    key_lines: Callable[[], dict[KeyPath, int]]  # worked out only when there is something to report

    @cached_property
    def _lines(self) -> dict[KeyPath, int]:
        return self.key_lines()

    def problem(self, path: KeyPath, message: str, column: int | None = None) -> Problem:
        line = next((self._lines[path[:n]] for n in range(len(path), -1, -1) if path[:n] in self._lines), None)
        return Problem(self.name, line, dotted(path), message, column)

    def read_as[Model: BaseModel](self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            raise InvalidFile(self._problems(model, error)) from error

    def salvage[Model: BaseModel](self, model: type[Model]) -> tuple[Model, list[Problem]]:
        """The model without the keys that are wrong, so that further checks can report on the rest.

        For a model whose keys all have defaults.
        """
        try:
            return model.model_validate(self.data), []
        except ValidationError as error:
            data = copy.deepcopy(self.data)
            for detail in error.errors():
                _remove(data, detail["loc"])
            problems = self._problems(model, error)
        try:
            return model.model_validate(data), problems
        except ValidationError:
            return model(), problems

    def _problems(self, model: type[BaseModel], error: ValidationError) -> list[Problem]:
        details = error.errors()
        problems = [
            self.problem(d["loc"], _explain(model, d), getattr(d.get("ctx", {}).get("error"), "column", None))
            for d in details[:_MAX_PROBLEMS]
        ]
        if unlisted := len(details) - len(problems):
            problems.append(Problem(self.name, None, "", f"and {unlisted:,} more errors"))
        return problems


def dotted(path: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".")


def leaves(data: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Every value that is not a table, with its path."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from leaves(value, (*path, key))
    else:
        yield path, data


def _remove(data: Any, path: KeyPath) -> None:
    """Take out the deepest key on the path. A list goes whole."""
    if path and isinstance(data, dict):
        if len(path) > 1 and isinstance(data.get(path[0]), dict):
            _remove(data[path[0]], path[1:])
        else:
            data.pop(path[0], None)


def nearest(word: str, choices: list[str]) -> str:
    """A sentence that suggests what was meant."""
    if close := difflib.get_close_matches(word, choices, n=1) or difflib.get_close_matches(word.lower(), choices, n=1):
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
            yield from _keys_at(annotation.__annotations__.get("__pydantic_extra__"), path)
    else:
        for member in get_args(annotation):
            yield from _keys_at(member, path)
