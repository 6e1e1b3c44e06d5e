"""Prisma's schema language, which ast-grep has no grammar for. It has one declaration to a line."""

from collections.abc import Iterator

import msgspec

from pice_core.seams.files import File, ParseError
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import Field, Model

_STRING_OR_COMMENT = regex(r'("(?:[^"\\\n]|\\.)*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_BLOCK = regex(r"(model|view|enum|type|datasource|generator)\s+(\w+)\s*\{")
_FIELD = regex(r"(\w+)\s+(\w+)(\[\])?")
_MAP = regex(r'@map\(\s*(?:name\s*:\s*)?"([^"]*)"')
_RELATION = regex(r'@relation\(\s*(?:name\s*:\s*)?"([^"]*)"')
_EXTENSION_SCHEMA = regex(r'@@schema\("(?:cron|storage|realtime|vault|pgboss)"\)')  # kept by other software
_SCALARS = {"String", "Boolean", "Int", "BigInt", "Float", "Decimal", "DateTime", "Json", "Bytes", "Unsupported"}


def _blocks(text: str) -> Iterator[tuple[str, str, int, list[tuple[int, str]]]]:
    """Each one's kind, name, line and numbered lines."""
    text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    block: tuple[str, str, int, list[tuple[int, str]]] | None = None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if opening := _BLOCK.match(line):
            if block:
                break
            block, line = (opening[1], opening[2], number, []), line[opening.end() :].strip()
        if block:
            block[3].append((number, line))
            if line.endswith("}"):
                yield block
                block = None
    if block:
        raise ParseError(f"{block[0]} {block[1]} is never closed", block[2])


def read_prisma(file: File) -> Iterator[Model]:
    """Whether a type is an enum or a model may be said in another file, so `mapping` settles fields of kind `typed`."""
    for kind, name, start, lines in _blocks(file.text):
        if kind not in ("model", "view", "enum"):
            continue
        model = Model(file.path, start, "prisma", name, name, traits=[] if kind == "model" else ["unmanaged", kind])
        for number, line in lines if kind == "model" else ():
            mapped = _MAP.search(line)
            if _EXTENSION_SCHEMA.match(line):
                model.traits.append("unmanaged")
            elif line.startswith("@@"):
                model = msgspec.structs.replace(model, table=mapped[1]) if mapped else model
            elif field := _FIELD.match(line):
                column = mapped[1] if mapped else field[1]
                if field[2] in _SCALARS:
                    model.fields.append(Field("column", number, field[1], column))
                elif "@relation" not in line:
                    model.fields.append(Field("typed", number, field[1], column, field[2]))
                if field[3] and field[2] not in _SCALARS:
                    relation, sides = _RELATION.search(line), "To".join(sorted([name, field[2]]))
                    model.fields.append(
                        Field("side", number, field[1], f"_{relation[1] if relation else sides}", sides)
                    )
        yield model
