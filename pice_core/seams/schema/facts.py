"""The two sides of a schema: what migrations do to a database, and what models expect of it."""

import msgspec

from pice_core.seams.facts import Fact

UNKNOWN = "?"  # a name that is computed when the program runs


class Step(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True):
    """One thing that a migration does. `replay.Schema` has a method for each action."""

    action: str
    line: int
    table: str = UNKNOWN
    column: str = ""
    to: str = ""


class Migration(Fact, frozen=True):
    tool: str
    steps: list[Step]
    revision: str = ""  # where the tool does not go by file names
    after: list[str] = []
    replaces: list[str] = []
    quoted: list[str] = []  # the names that it holds as strings, if a step was not understood


class Field(msgspec.Struct, frozen=True, array_like=True):
    """`kind` is one of:

    - column: it needs its column
    - likely: it seems to, but its type or its column's name is out of sight
    - maybe: it explains such a column, and does not need one
    - annotated: a column only in a model with the trait `annotations`
    - virtual: no column, whatever a base class says
    - computed: methods stand behind this name, so no other field of the name needs a column
    - reference: a foreign key, whose column starts like `column` and ends with the name of the key that it refers to
    - typed: a column, a relation or an embedded class, according to what `type` is
    - embedded: the fields of `type` are stored here, behind the prefix in `column`
    - renamed: gives an inherited or embedded field another column
    - join: `column` names a table that the framework keeps for this field, or with `*` a word in its name
    - side: as join, if the other side of the relation says the same
    - foreign: `column` is in another model's table
    """

    kind: str
    line: int
    name: str
    column: str = ""  # spelled as `names.find` reads it
    type: str = ""


class Model(Fact, frozen=True):
    """A class or declaration that may be a table, or lend fields to one. Its traits are:

    - entity: a table, named after the class unless `table` says otherwise
    - abstract, plain: no table. A plain class's fields are not stored
    - unmanaged, elsewhere: migrations here do not keep its table. Subclasses inherit `elsewhere`
    - named: its table's name is computed, and so are its subclasses'
    - keyed, fields: it has a primary key, or fields, such as only a table has
    - open: it has fields that are out of sight; vague: its fields may not be what is stored
    - annotations: an annotation alone makes a column
    - single, joined, copied: see `Framework.inheritance`
    - shared_key: its primary key is a relation's column
    - enum; app=LABEL
    """

    framework: str
    name: str
    table: str = ""
    bases: list[str] = []
    traits: list[str] = []
    fields: list[Field] = []


class Named(msgspec.Struct, frozen=True, array_like=True):
    """A table or a column, where a query names it."""

    name: str
    line: int
    table: str = ""  # a column's, if the query says


class Query(Fact, frozen=True):
    """A statement, a query builder's chain, or a class that rows are read into."""

    tables: list[Named]
    columns: list[Named]
    defined: list[str] = []  # the names that it gives to its own results
    is_whole: bool = True  # it reads from nothing but `tables`
    is_class: bool = False  # its table is guessed from its name, and a field may be no column


class Labels(Fact, frozen=True):
    """The values of an enum, or those that a migration gives to it."""

    name: str
    values: dict[str, int]  # each with its line
    is_migrated: bool


class AutoSchema(Fact, frozen=True):
    """The program makes missing tables by itself when it starts, and perhaps missing columns."""

    framework: str
    columns: bool
