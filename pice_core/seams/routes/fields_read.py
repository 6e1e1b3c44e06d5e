"""What a caller in JavaScript expects of a response."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pice_core.seams.routes import syntax

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def fields_read(node: SgNode) -> tuple[str, ...]:
    """The fields that the caller takes from the JSON of the answer, in the usual few spellings."""
    holder = next((each for each in node.ancestors()[:2] if each.kind() == "variable_declarator"), None)
    block = syntax.enclosing(node, syntax.kinds("statement_block program"))
    if not holder or not block or not (target := holder.field("name")):
        return ()
    text = block.text().partition(holder.text())[2]
    name = target.text()
    if re.fullmatch(r"\{\s*data\s*\}", name) and syntax.callee(node)[0] in ("get", "post", "put", "patch"):
        data = "data"
    elif parsed := re.search(
        rf"(?:const|let) (\w+|\{{[\w\s,:]*\}})(?:: \w+)? = await {re.escape(name)}\.json\(\);?\n", text
    ):
        data = parsed[1]
        if "}" in text[: parsed.start()] or "ok" not in text[: parsed.start()]:
            text = text[parsed.end() :]
        else:
            return ()  # inside a test of the status, so this is the error's body
    else:
        return ()
    if data.startswith("{"):
        return tuple(re.findall(r"[{,]\s*(\w+)", data))
    return tuple(dict.fromkeys(re.findall(rf"(?<![\w.]){data}\??\.(\w+)\b(?!\(| = )", text)))
