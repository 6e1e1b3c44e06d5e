"""The fields of a response, where a handler spells them out or names a class that does."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pice_core.seams.regexes import regex
from pice_core.seams.routes import syntax
from pice_core.seams.routes.facts import Body
from pice_core.seams.routes.source import Source
from pice_core.seams.routes.syntax import Call

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FAILURE = regex(r"\b[345]\d\d\b|HTTP_[345]|Status(?!OK|Created|Accepted)[A-Z]|Status(Codes)?\.(?!OK|CREATED)")
_REFUSAL = regex(r"(?i)^next\(|error|unauthori|forbidden|bad|not_?found")
_ERROR_FIELDS = {"error", "errors", "detail"}
_TYPES = {
    **dict.fromkeys((*syntax.STRINGS, "str"), "string"),
    **dict.fromkeys(("number", "integer", "float", "int_literal", "float_literal", "int"), "number"),
    **dict.fromkeys(("true", "false", "bool"), "boolean"),
    **dict.fromkeys(("array", "list"), "array"),
    **dict.fromkeys(("object", "dictionary"), "object"),
}


def body_of(source: Source, handler: SgNode, route: Call | None = None) -> Body | None:
    """None unless every successful answer can be read."""
    if handler.kind() in syntax.CLASSES:
        return _model(handler)
    model = (route.options.get("response_model") if route else None) or handler.field("return_type")
    if model and source.language == "python" and re.fullmatch(r"(\w+\.)*(?!Any|\w*Response$)[A-Z]\w+", model.text()):
        return Body(model=model.text())
    fields: dict[str, str] = {}
    for answer in _answers(source, handler):
        value = source.values.resolve(answer) if answer else None
        if not value or value.kind() not in syntax.MAPS or not _is_whole(source, answer, value, handler):
            return None
        given = syntax.entries(value)
        if not given.keys() <= _ERROR_FIELDS:
            fields |= {name: _TYPES.get(each.kind(), "") for name, each in given.items()}
    return Body(tuple(fields.items())) if fields else None


def _is_whole(source: Source, answer: SgNode | None, value: SgNode, handler: SgNode) -> bool:
    """Every key is written out, and nothing is added afterwards."""
    parts = syntax.parts(value)
    quoted = "[\"']" if source.language != "javascript" else r"[\w\"']"
    if len(syntax.entries(value)) != len(parts) or not all(re.match(quoted, part.text()) for part in parts):
        return False
    return not answer or answer.kind() not in syntax.NAMES or (
        len(re.findall(rf"\b{re.escape(answer.text())}\b", handler.text())) == 2
    )  # fmt: skip


def _answers(source: Source, handler: SgNode) -> list[SgNode | None]:
    """What the handler sends when it succeeds. None stands for an answer that cannot be read."""
    found: list[SgNode | None] = []
    sent = set()
    for node in handler.find_all(kind=syntax.CALLS[source.language][0]):
        if rule := next((rule for rule in source.rules_for(node) if rule.fact == "response"), None):
            call = syntax.read_call(node)
            answer = call.pick(rule.child)
            if not answer and not call.options:
                continue
            sent.add(syntax.span(node))
            holder = _with_its_status(node)
            if not _FAILURE.search(holder.text().replace(answer.text(), "") if answer else holder.text()):
                found.append(answer)
    for value in syntax.returned(handler) if source.language in ("python", "javascript") else ():
        holder = _with_its_status(value)
        is_failure = _FAILURE.search(holder.text().replace(value.text(), "") if holder is not value else "")
        text = value.text()
        is_refusal = value.kind() in syntax.ANY_CALL and (_FAILURE.search(text) or _REFUSAL.search(text[:40]))
        if syntax.span(value) not in sent and not is_failure and not is_refusal:
            found.append(value)
    return found


def _with_its_status(answer: SgNode) -> SgNode:
    """All of `body, 404`, where the answer is part of such a list."""
    return parent if (parent := answer.parent()) and parent.kind() == "expression_list" else answer


def _model(node: SgNode) -> Body | None:
    """A pydantic class: its own fields, and the class that it takes the others from."""
    bases, body = node.field("superclasses"), node.field("body")
    if not bases or not body or re.search(r"alias|computed_field|exclude|_serializer|extra\s*=", body.text()):
        return None
    parents = [base.text() for base in syntax.parts(bases) if base.kind() != "keyword_argument"]
    fields = []
    for statement in map(syntax.unwrap, syntax.parts(body)):
        name, kind = statement.field("left"), statement.field("type")
        if name and kind and not re.search(r"^_|^model_config|ClassVar|Relationship\(", statement.text()):
            fields.append((name.text(), _TYPES.get(re.split(r"\[| \| None", kind.text())[0], "")))
    if len(parents) != 1 or not fields:
        return None
    return Body(tuple(fields), "" if parents[0].split(".")[-1] in ("BaseModel", "SQLModel") else parents[0])
