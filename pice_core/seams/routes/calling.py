"""The HTTP calls of one file, and the wrappers through which other files make theirs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from pice_core.seams.patterns import line_of
from pice_core.seams.regexes import regex
from pice_core.seams.routes import syntax
from pice_core.seams.routes.facts import ARGUMENT, HOLE, VERBS, Called, Calling, Methods, hole
from pice_core.seams.routes.fields_read import fields_read
from pice_core.seams.routes.markup import without_tags
from pice_core.seams.routes.paths import verb_of, verbs_in
from pice_core.seams.routes.rulebook import Rule
from pice_core.seams.routes.source import Source, last_part
from pice_core.seams.routes.syntax import Call
from pice_core.seams.routes.values import PATH_PARAMETER, most_literal

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CLIENT_NAME = regex(r"(?i)api|http|axios|client|^ky$|request|agent|instance|service|silently")
_NOT_A_URL = regex(r"^[.@~#]|^\w+:(?!//)|\s|[<>*]|^(?!http|ws)\w+://")
_WRITTEN_DOWN = regex(r"(/|\x02[^\x03]*\x03/?)api/|(\x02[^\x03]*(?i:url|base|api|prefix|root|host)[^\x03]*\x03)/[a-z]")
_MAY_WRITE_ONE_DOWN = regex(r"/api/|\}/[a-z]|\+ ?[\"'`]/")
_MENTION: Any = {
    "rule": {
        "any": [{"kind": "string"}, {"kind": "template_string"}],
        "regex": r"^./api/|^`\$\{[^}]*\}/[a-z]|^./[a-z][\w-]*/|^./[a-z][\w-]*.$",
    }
}
_INTERFACE_PATH = regex(r'(?:\bpath\s*=\s*|(?:Exchange|@Path)\((?:\w+\s*=\s*)?)"(/[^"]*)"')


class CallingReader:
    def __init__(self, source: Source) -> None:
        self._source, self._values = source, source.values
        self.facts = Calling(source.file.path, 1, source.language)
        self.bases: dict[str, str] = {}  # each wrapper, and the URL that it makes of its argument
        self.wrappers: dict[str, Methods] = {}

    def read(self, call: Call, rule: Rule) -> bool:
        """False if the call turns out to be no request."""
        places, methods = rule.path, self._source.methods(call, rule)
        if rule.tentative and call.arguments and (verb := call.arguments[0].text().strip("\"'`").upper()) in VERBS:
            places, methods = (1,), (verb,)  # request("POST", path)
        elif rule.tentative and call.arguments[1:] and (verb := call.arguments[1].text().strip("\"'`")) in VERBS:
            places, methods = (0,), (verb,)  # request(path, "POST")
        given = syntax.beside(call.node, rule.path_beside) if rule.path_beside else call.pick(places)
        if not given or given.kind() in syntax.MAPS or given.kind() in syntax.FUNCTIONS:
            return False
        urls = tuple(without_tags(url) for url in self._values.strings(given))
        is_client = not rule.tentative and bool(rule.shared or _CLIENT_NAME.search(last_part(call.receiver)))
        urls = tuple(url for url in urls if _is_url(url, is_client))
        if not urls:
            return False
        base = "" if rule.shared else self._base(call)
        if own_base := call.pick(("baseURL",)):  # which takes the place of its client's
            base = most_literal(self._values.strings(own_base))
        is_bare = self._is_bare(call, given)
        if call.receiver and call.name == "uri":  # client.get().uri(path)
            start = syntax.read_call(call.receiver)
            base, methods = self._base(start), verb_of(start.name)
        elif rule.target:
            base = self._interface_base(call.node)
        elif not rule.methods_near and not call.pick(rule.methods_at) and places == rule.path:
            methods = self._unstated_methods(call, rule, is_bare)
        if wrapped := [url for url in urls if ARGUMENT in url]:
            self._note_wrapper(call.node, base, most_literal(wrapped), methods)
        else:
            reads = fields_read(call.node)
            self.facts.calls.append(
                Called(
                    methods, base, urls, line_of(given), is_bare=is_bare, needs_wrapper=rule.needs_wrapper, reads=reads
                )
            )
        return True

    def _base(self, call: Call) -> str:
        """A wrapper's URL if this file has it, or else a hole for the wrapper or the client to fill."""
        name = self._values.callee_name(call)
        if call.receiver and "/" in (own := most_literal(self._values.strings(call.receiver))):
            return own
        return hole(f"this.{call.name}" if call.receiver and self._values.definitions(call) else name)

    def _interface_base(self, annotation: SgNode) -> str:
        """A declared client is one client, under the path that its own annotation gives."""
        interface = syntax.enclosing(annotation, syntax.CLASSES) or annotation
        head = interface.text().partition("interface ")[0]
        return hole(syntax.name_of(interface)) + (found[1] if (found := _INTERFACE_PATH.search(head)) else "")

    def _is_bare(self, call: Call, url: SgNode) -> bool:
        for argument in call.arguments[:2] or [call.node]:
            options = self._values.resolve(argument)
            if argument is not url and options.kind() not in syntax.FUNCTIONS:
                has_spread = any(part.kind() == "spread_element" for part in syntax.parts(options))
                if options.kind() not in syntax.MAPS or has_spread or "method" in syntax.entries(options):
                    return False
        return True

    def _unstated_methods(self, call: Call, rule: Rule, is_bare: bool) -> Methods:
        """From the function's name, from options kept in a variable, or else the rule's default."""
        if named := verb_of(call.name):
            return named
        for argument in call.arguments[:2] if rule.methods_at else ():
            if given := syntax.entries(self._values.resolve(argument)).get("method"):
                return verbs_in(given.text())
        has_default = is_bare and not (rule.tentative and len(call.arguments) > 1)
        return rule.methods if has_default and rule.methods != "name" else ()

    def _note_wrapper(self, node: SgNode, base: str, url: str, methods: Methods) -> None:
        function = syntax.enclosing(node, syntax.FUNCTIONS)
        while function and not any(PATH_PARAMETER.fullmatch(name) for name, _ in syntax.parameters(function)):
            function = syntax.enclosing(function, syntax.FUNCTIONS)
        if function:
            name = syntax.name_of(function)
            self.bases[name] = base + url[: url.index(ARGUMENT) + 1]
            self.wrappers[name] = methods if self.wrappers.get(name, methods) == methods else ()

    def finish(self) -> None:
        """Adds the URLs that are written down and reach a request by some way that was not followed."""
        if self._source.language != "javascript" or not _MAY_WRITE_ONE_DOWN.search(self._source.file.text):
            return
        called = {url for call in self.facts.calls for url in call.urls}
        for node in self._source.file.tree.find_all(_MENTION):
            while (parent := node.parent()) and parent.kind() == "binary_expression" and "+" in _operator(parent):
                node = parent
            urls = tuple(url for url in map(without_tags, self._values.strings(node)) if _WRITTEN_DOWN.match(url))
            is_part = any(url in other for url in urls for other in called)
            if urls and not is_part and _is_url(urls[0], False) and not _is_compared(node):
                called.update(urls)
                self.facts.calls.append(Called((), "", urls, line_of(node), sure=False))


def _operator(node: SgNode) -> str:
    return operator.text() if (operator := node.field("operator")) else ""


def _is_compared(node: SgNode) -> bool:
    parent = node.parent()
    if parent and parent.kind() == "literal_type":
        return True
    call = parent.parent() if parent and parent.kind() == "arguments" else None
    name = syntax.callee(call)[0] if call else ""
    return bool(re.fullmatch(r"startsWith|endsWith|includes|indexOf|replace|split|match|test|log|use|mock", name))


def _is_url(url: str, is_client: bool) -> bool:
    path = HOLE.sub("x", url).partition("?")[0]
    return not _NOT_A_URL.search(path) and ("/" in path or ARGUMENT in url or (is_client and bool(path)))
