"""From models to the tables that they expect: inheritance, mixins, embedded classes and relations."""

import itertools
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pice_core.seams.schema import names
from pice_core.seams.schema.facts import UNKNOWN, Field, Model
from pice_core.seams.schema.frameworks import FRAMEWORKS, Base

_DEEPEST_EMBEDDING = 4


class Use(NamedTuple):
    """A column that a model speaks of. `kind` is column, likely, reference or maybe, as in `Field`."""

    path: str
    line: int
    kind: str
    owner: str
    name: str
    column: str


@dataclass(eq=False)
class Mapped:
    model: Model
    table: str  # as `names.find` reads it
    uses: list[Use] = field(default_factory=list)
    is_open: bool = False  # it has fields that are out of sight
    is_guessed: bool = False  # its table may have another name, or it may be no table
    is_managed: bool = True  # else it only explains a table
    roots: frozenset[tuple[str, str]] = frozenset()  # the path and name of its topmost bases
    renamed: frozenset[str] = frozenset()  # inherited or embedded fields that it gives other columns
    joins: list[str] = field(default_factory=list)  # words in the names of join tables that it may have
    foreign: list[str] = field(default_factory=list)  # columns that it keeps in other tables


class _Lineage(NamedTuple):
    models: list[Model]  # the class, then its ancestors
    library: list[Base]
    is_open: bool

    @property
    def traits(self) -> set[str]:
        own = {trait for model in self.models for trait in model.traits}
        return own.union(*(base.traits.split() for base in self.library))


def closeness(path: str, other: str) -> int:
    """How many folders two paths share."""
    return len(list(itertools.takewhile(bool, map(str.__eq__, path.split("/"), other.split("/"), strict=False))))


def _is_under(path: str, module: str) -> bool:
    return f"/{module}/".lower() in f"/{path.removesuffix('.py')}/".lower()


def _side(model: Model, one: Field) -> tuple[str, str, str]:
    """A relation's table and models, and this end of it. Both ends are in one model only if it relates to itself."""
    return one.column, one.type, one.name if one.type == f"{model.name}To{model.name}" else model.name


class Mapper:
    """For the models of one framework."""

    def __init__(self, framework: str, models: Sequence[Model]):
        self._framework, self._models = FRAMEWORKS[framework], models
        self._named: dict[str, list[Model]] = {}
        for model in models:
            self._named.setdefault(model.name, []).append(model)
        self._lineages: dict[int, _Lineage] = {}
        self._built_on = {
            name.rpartition(":")[2]
            for model in models
            for name in (*model.bases, *(field.type for field in model.fields))
        }
        self._sides = Counter(
            side[:2] for side in {_side(m, one) for m in models for one in m.fields if one.kind == "side"}
        )

    def tables(self) -> Iterator[Mapped]:
        for model in self._models:
            if "enum" not in model.traits and ("unmanaged" in model.traits or self._is_table(model)):
                yield from self._map(model)

    def _find(self, name: str, user: Model) -> Model | None:
        module, _, name = name.rpartition(":")
        others = [model for model in self._named.get(name, ()) if model is not user]
        if module:  # it may pass on what a module beside it defines
            within = [one for one in others if _is_under(one.path, module)]
            others = within or [one for one in others if _is_under(one.path, posixpath.dirname(module))]
        return max(others, key=lambda model: closeness(model.path, user.path), default=None)

    def _lineage(self, model: Model) -> _Lineage:
        if id(model) not in self._lineages:
            self._lineages[id(model)] = _Lineage([model], [], False)  # what a circle of bases comes back to
            models, library, is_open = [model], list[Base](), "open" in model.traits
            for name in model.bases:
                if parent := self._find(name, model):
                    above = self._lineage(parent)
                    models += (one for one in above.models if not any(one is known for known in models))
                    library, is_open = library + above.library, is_open or above.is_open
                elif base := self._framework.bases.get(name.rpartition(":")[2]):
                    library.append(base)
                    # The project has a class of that name too, which may have come by way of another module.
                    is_open |= any(one is not model for one in self._named.get(name.rpartition(":")[2], ()))
                else:
                    is_open = True
            self._lineages[id(model)] = _Lineage(models, library, is_open)
        return self._lineages[id(model)]

    def _is_table(self, model: Model) -> bool:
        lineage = self._lineage(model)
        if "abstract" in model.traits or "plain" in model.traits:
            return False
        if model.table or "entity" in model.traits:
            return True
        traits = lineage.traits
        if "keyed" in traits:
            return model.name not in self._built_on
        if model.framework == "sqlalchemy" and "annotations" not in traits:
            is_declared = bool(lineage.library or lineage.is_open) and len(lineage.models) > 1 and "named" in traits
            return "heritable" in traits or is_declared or any(one.table for one in lineage.models)
        return "heritable" in traits or ("fields" in model.traits and lineage.is_open)

    def _parent(self, model: Model) -> Model | None:
        """The nearest ancestor that is a table."""
        return next(filter(self._is_table, self._lineage(model).models[1:]), None)

    def _inheritance(self, model: Model) -> str:
        said = self._lineage(model).traits & {"single", "joined", "copied"}
        strategy = min(said, default=self._framework.inheritance)
        if strategy == "single" and model.framework == "sqlalchemy":
            has_key = any(field.name == "id" for field in model.fields)
            return "joined" if model.table or has_key or "entity" in model.traits else strategy
        return strategy

    def _table(self, model: Model) -> str:
        models = self._lineage(model).models
        parent = self._parent(model)
        if parent and self._inheritance(model) == "single" and len(self._lineage(parent).models) < len(models):
            return self._table(parent)
        givers = models if self._inheritance(model) == "copied" else [m for m in models if "abstract" in m.traits]
        named = model.table or next((giver.table for giver in givers if giver.table), "")
        if not named and "named" in self._lineage(model).traits:
            return f"~{model.name}+"
        return named or self._framework.table.format(model.name)

    def _map(self, model: Model) -> Iterator[Mapped]:
        lineage, table = self._lineage(model), self._table(model)
        traits = lineage.traits
        parent = self._parent(model) if self._inheritance(model) != "copied" else None
        above = self._lineage(parent).models if parent else []
        mapped = Mapped(
            model,
            table,
            is_open=lineage.is_open or "vague" in traits,
            is_guessed=not model.table and bool(traits & {"named", "keyed"}),
            is_managed="unmanaged" not in model.traits and "elsewhere" not in traits and table != UNKNOWN,
            renamed=frozenset(one.name for owner in lineage.models for one in owner.fields if one.kind == "renamed"),
            roots=frozenset((one.path, one.name) for one in lineage.models[1:] if not self._lineage(one).models[1:]),
        )
        # A class that others extend, with nothing of its own, may never be used as a table.
        mapped.is_guessed |= model.framework == "laravel" and not model.table and model.name in self._built_on
        for owner, one in self._fields(lineage.models):
            if one.kind == "join" and one.column.startswith("*"):
                mapped.joins.append(one.column)
            elif one.kind == "join" or (one.kind == "side" and self._sides[one.column, one.type] > 1):
                joiner = Model(owner.path, one.line, model.framework, f"{owner.name}.{one.name}")
                yield Mapped(joiner, one.column, is_open=True, is_managed=one.column != UNKNOWN, roots=mapped.roots)
            elif one.kind == "foreign":
                mapped.foreign.append(one.column)
            else:
                uses = self._uses(owner, one, mapped, traits)
                is_elsewhere = any(owner is ancestor for ancestor in above) or "plain" in owner.traits
                mapped.uses += (use._replace(kind="maybe") for use in uses) if is_elsewhere else uses
        for base in lineage.library:
            for kind, columns in (("maybe", base.columns), ("maybe" if parent else "column", base.needs)):
                mapped.uses += (Use(model.path, model.line, kind, model.name, name, name) for name in columns.split())
        yield mapped

    def _fields(self, lineage: Sequence[Model]) -> Iterator[tuple[Model, Field]]:
        """Without those that a subclass overrides."""
        computed = {names.squeezed(one.name) for model in lineage for one in model.fields if one.kind == "computed"}
        hidden: set[str] = set()
        for model in lineage:
            for one in model.fields:
                if one.name not in hidden and names.squeezed(one.name) not in computed:
                    yield model, one
            hidden |= {one.name for one in model.fields if one.kind != "renamed"}

    def _uses(self, owner: Model, one: Field, mapped: Mapped, traits: set[str], depth: int = 0) -> Iterator[Use]:
        kind, column = one.kind, one.column
        target = self._find(one.type, owner) if one.type else None
        if kind == "typed" and owner.framework == "prisma":
            kind = "column" if target and "enum" in target.traits else "virtual"
        elif kind == "typed":
            kind, column = ("embedded", "_") if target and "abstract" in target.traits else ("likely", column)
        elif kind == "annotated":
            kind = "column" if "annotations" in traits else "virtual"
        if kind == "embedded":
            mapped.is_open |= target is None or self._lineage(target).is_open
            inner = self._fields(self._lineage(target).models) if target and depth < _DEEPEST_EMBEDDING else ()
            for use in (use for model, part in inner for use in self._uses(model, part, mapped, traits, depth + 1)):
                yield use if column == "_" else use._replace(column=f"~{column}_{use.column.lstrip('~')}")
                yield use._replace(kind="maybe", column=f"~{one.name}_{use.column.lstrip('~')}")
        elif column == UNKNOWN:
            mapped.is_open = True
        elif kind in ("column", "likely", "reference", "maybe", "renamed"):
            if kind == "renamed":
                kind = "column"
            elif (owner is not mapped.model and one.name in mapped.renamed) or (
                one.name == "id" and "shared_key" in traits
            ):
                kind = "maybe"
            elif "vague" in traits and kind != "maybe" and not one.name.startswith(("get", "is")):
                kind = "likely"
            yield Use(owner.path, one.line, kind, owner.name, one.name, column)
