"""Which router an expression stands for: one made here, a parameter, or a name from another file."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from pice_core.seams.keywords import Keywords
from pice_core.seams.regexes import regex
from pice_core.seams.routes import syntax
from pice_core.seams.routes.facts import HOLE, Mount
from pice_core.seams.routes.rulebook import Rule
from pice_core.seams.routes.source import Source, last_part
from pice_core.seams.routes.syntax import Call, dotted, key_of, name_of
from pice_core.seams.routes.values import Parameter

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ROUTER_NAME = regex(r"(?i)^(\$?app|server|fastify|instance|r|e|g|mux|cfg|v\d)$|(router|routes?|group|mux|app)$")
_ROUTER_TYPE = regex(r"Router|Group|Engine|Echo|Mux|fiber\.App|Express|Fastify|Hono|FastAPI|Flask|ServiceConfig")
_ROUTER_WORDS = Keywords(
    [
        "rout",
        "Rout",
        "roup",
        "mux",
        "Mux",
        "app.",
        "app)",
        "app,",
        "App",
        "erver",
        "fastify",
        "instance",
        "Hono",
        "Elysia",
        "Engine",
        "Echo",
    ]
)
_LONGEST_CHAIN = 400
_GIVES_ITS_ARGUMENT = ("require", "import", "include", "base_path", "fp", "fastifyPlugin")
_GIVES_ITS_RECEIVER = regex(r"(?i)use|with\w*|layer|route_layer|clone|wrap|methods|subrouter")
_MAKES_A_ROUTER = regex(r"Routes|Router|Handler")


class Routers:
    def __init__(self, source: Source, mounts: list[Mount], aliases: dict[str, str]) -> None:
        """Adds to `mounts` and `aliases` what it learns of functions on the way."""
        self._source, self._values = source, source.values
        self._mounts, self.aliases = mounts, aliases
        self._made: dict[str, Rule | None] = {}

    def of(self, node: SgNode) -> str:
        """The key of the router that an expression stands for."""
        for _ in range(_LONGEST_CHAIN):
            step = self._step(syntax.unwrap(node))
            if isinstance(step, str):
                return step
            node = step
        return ""

    def _step(self, node: SgNode) -> str | SgNode:
        """The key, or an expression that is nearer to it."""
        kind = node.kind()
        if kind in syntax.FUNCTIONS:
            return self.function_key(node)
        if kind in syntax.CLASSES:
            return key_of(node)
        if kind in syntax.CALLS[self._source.language]:
            return key_of(node) if self.maker(node) else self._through(syntax.read_call(node))
        if kind in syntax.STRINGS or kind in ("simple_symbol", "binary_expression"):
            return "module:" + HOLE.sub("", self._values.strings(node)[0])
        if node.text() == "Route":  # Laravel's facade stands for the group that it is used in
            return self.around(node)
        found = self._values.lookup(node)
        if isinstance(found, Parameter):
            return self._parameter_key(found)
        if found and not self._is_known_by_name(found[0]):
            return found[0]
        if not found and kind in syntax.MEMBERS:
            holder, member = syntax.parts(node)[0], last_part(node)
            made = self._values.resolve(holder)
            if member == "urls" and made.kind() == "call" and self.maker(made):
                return key_of(made)
            if made.kind() in ("new_expression", "call_expression"):
                return f"{syntax.callee(made)[0]}.{member}"
        return dotted(node) or key_of(node)

    def _is_known_by_name(self, value: SgNode) -> bool:
        """A list of routes, or what a constructor that no rule knows has made."""
        if value.kind() in ("call", "new_expression") and not self.maker(value):
            return syntax.callee(value)[0][:1].isupper()
        return value.kind() in syntax.LISTS or value.kind() == "binary_operator"

    def _through(self, call: Call) -> str | SgNode:
        if call.name in _GIVES_ITS_ARGUMENT and call.arguments:
            first = call.arguments[0]
            return syntax.items(first)[0] if first.kind() == "tuple" else first
        if receiver := call.receiver:
            is_chain = receiver.kind() in syntax.CALLS[self._source.language] or receiver.text() == "Route"
            is_koa = call.name == "routes" and self._source.language == "javascript"
            is_middleware = is_koa or _GIVES_ITS_RECEIVER.fullmatch(call.name)
            if (
                self._source.rules_for(call.node)
                or is_middleware
                or (is_chain and not _MAKES_A_ROUTER.fullmatch(call.name))
            ):
                return receiver
        return self._result_key(call)

    def _result_key(self, call: Call) -> str:
        found = self._values.definitions(call)
        if found and found[0].kind() in syntax.FUNCTIONS:
            return self.function_key(found[0])
        return self._values.callee_name(call)

    def function_key(self, function: SgNode) -> str:
        """The router that a function returns, or else the one that it is handed."""
        key = key_of(function)
        if key not in self._made:
            self._made[key] = None
            for value in syntax.returned(function):
                if (made := self.of(value)).startswith("@") and ":" not in made:
                    self._mounts.append(Mount(f"{key}:0", made, ("",), 0, tentative=True))
        return f"{key}:0"

    def _parameter_key(self, parameter: Parameter) -> str:
        key = f"{key_of(parameter.function)}:{parameter.position}"
        if name := name_of(parameter.function):
            self.aliases[f"{name}:{parameter.position}"] = key
        return key

    def maker(self, node: SgNode) -> Rule | None:
        key = key_of(node)
        if key not in self._made:
            rule = next((each for each in self._source.rules_for(node) if _is_given(each, node)), None)
            self._made[key] = rule if rule and rule.fact in ("router", "group", "resource") else None
        return self._made[key]

    def around(self, node: SgNode) -> str:
        """The router of a call that is made on nothing: the group that it is written in."""
        inner = node
        for outer in node.ancestors():
            is_receiver = syntax.span(outer)[0] == syntax.span(inner)[0]
            if outer.kind() in syntax.CALLS[self._source.language] and not is_receiver and self.maker(outer):
                return key_of(outer)
            if self._source.language == "python":
                if outer.kind() in syntax.BINDINGS["python"] and (name := outer.field("left")):
                    return name.text()
                if outer.kind() == "call" and (on := syntax.callee(outer))[0] in ("append", "extend", "insert"):
                    return last_part(on[1])
            inner = outer
        return ""

    def parent(self, call: Call, rule: Rule) -> str:
        if rule.shared:
            return rule.shared
        if rule.target and not call.receiver and (target := syntax.annotated(call.node)):
            home = syntax.enclosing(target, syntax.CLASSES)
            return key_of(home) if home else self.function_key(target)
        block = syntax.enclosing(call.node, syntax.FUNCTIONS)
        if block and block.kind() == "func_literal" and not syntax.parameters(block):
            return self.around(call.node) or self._on(call)
        return self._on(call)

    def _on(self, call: Call) -> str:
        return self.of(call.receiver) if call.receiver else self.around(call.node)

    def maker_of(self, node: SgNode) -> Rule | None:
        """The rule under which this file made the router that an expression stands for."""
        return self._made.get(self.of(node))

    def may_be_among(self, node: SgNode) -> bool:
        """A quick test of some code's text, which spares most calls and functions from being read."""
        text = node.text()
        return bool(_ROUTER_WORDS.offsets_in(text)) or any(name in text for name in self._own_names)

    @cached_property
    def _own_names(self) -> set[str]:
        """Those that routes and mounts are registered on, or that a router is bound to."""
        receivers = (syntax.callee(node)[1] for node, rules in self._source.calls if rules)
        bound = self._values.bindings.items()
        made = (name for name, each in bound if each[-1][1].kind() in syntax.ANY_CALL and self.maker_of(each[-1][1]))
        return {name.strip("$.") for name in (*made, *map(last_part, receivers))} - {"", "app"}

    def is_router(self, node: SgNode) -> bool:
        found = self._values.lookup(node)
        if isinstance(found, Parameter):
            return bool(_ROUTER_NAME.search(node.text()) or _ROUTER_TYPE.search(found.node.text()))
        return self.maker_of(node) is not None or bool(_ROUTER_NAME.search(last_part(node)))


def _is_given(rule: Rule, node: SgNode) -> bool:
    """False for a mount without the child that it needs, which leaves the call to the next rule."""
    return rule.fact != "mount" or not rule.child or syntax.read_call(node).pick(rule.child) is not None
