"""The routers, mounts and routes of one file."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pice_core.seams.patterns import line_of
from pice_core.seams.routes import syntax
from pice_core.seams.routes.bodies import body_of
from pice_core.seams.routes.facts import HOLE, Handler, Methods, Mount, Router, Served, Serving, Templates
from pice_core.seams.routes.paths import from_regex
from pice_core.seams.routes.rulebook import Rule
from pice_core.seams.routes.source import Source, chained, last_part, verbs_in
from pice_core.seams.routes.syntax import Call, dotted, key_of, name_of
from pice_core.seams.routes.values import Parameter

if TYPE_CHECKING:
    from ast_grep_py import SgNode

ROOT = "*"
_ROUTER_NAME = re.compile(r"(?i)^(\$?app|server|fastify|instance|r|e|g|mux|cfg|v\d)$|(router|routes?|group|mux|app)$")
_ROUTER_TYPE = re.compile(r"Router|Group|Engine|Echo|Mux|fiber\.App|Express|Fastify|Hono|FastAPI|Flask|ServiceConfig")
_METHOD_PREFIX = re.compile(r"([A-Z]+) +(.*)")
_METHOD_DECORATOR = re.compile(r"@require_(GET|POST|safe)\b")
_RENAMED = re.compile(r"(\w+)::(\w*rout\w*) as (\w+)")
_LONGEST_CHAIN = 400


class ServingReader:
    def __init__(self, source: Source) -> None:
        self._source, self._values = source, source.values
        self.facts = Serving(source.file.path, 1, source.language)
        self.aliases: dict[str, str] = {}
        self._made: dict[str, Rule | None] = {}

    def read(self, call: Call, rule: Rule) -> bool:
        """False if the call turns out not to be what the rule describes."""
        readers = {
            "router": self._router,
            "group": self._group,
            "mount": self._mount,
            "route": self._route,
            "resource": self._resource,
            "methods": self._limit,
        }
        return rule.fact in readers and readers[rule.fact](call, rule)

    def finish(self) -> None:
        """Names the routers and handlers for other files, and follows routers into the functions they are passed to."""
        has_routing = self.facts.served or self.facts.routers or self.facts.mounts
        for bound in self._values.bindings.values():
            for statement, value in bound:
                name = name_of(value)
                if value.kind() in syntax.FUNCTIONS or value.kind() in syntax.CLASSES:
                    self._note_handler(name, value)
                if has_routing and name and (key := self._exported(statement, value)) and key != name:
                    self.aliases.setdefault(name, key)
        if self._source.language == "rust":
            self.aliases |= {
                alias: f"{module}.{name}" for module, name, alias in _RENAMED.findall(self._source.file.text)
            }
        if not has_routing:
            return
        for statement in self._source.file.tree.named_children():
            if statement.kind() == "export_statement" and (value := statement.field("value")):
                self.aliases["default"] = self.owner(value)
            elif statement.text().startswith("export default") and (declared := statement.field("declaration")):
                self.aliases["default"] = self.owner(declared)
        for node in self._source.calls:
            if not self._source.rules_for(node) and node.field("arguments"):
                self._pass_along(syntax.read_call(node))

    def _exported(self, statement: SgNode, value: SgNode) -> str | None:
        if value.kind() in syntax.CLASSES:
            return key_of(value)
        if value.kind() in syntax.FUNCTIONS:
            return self._function_key(value)
        if value.kind() in syntax.LISTS or value.kind() == "binary_operator":
            return None
        is_field = "." in statement.text().partition("=")[0]
        if syntax.enclosing(statement, syntax.FUNCTIONS) and not is_field:
            return None
        key = self.owner(value)
        return key if key.startswith("@") or is_field else None

    # Which router an expression stands for

    def owner(self, node: SgNode | None, at: SgNode | None = None) -> str:
        for _ in range(_LONGEST_CHAIN):
            if not node or node.text() == "Route":
                return self._around(at or node)
            node = syntax.unwrap(node)
            if node.kind() in syntax.FUNCTIONS:
                return self._function_key(node)
            if node.kind() in syntax.CLASSES:
                return key_of(node)
            if node.kind() in syntax.CALLS[self._source.language]:
                if self._maker(node):
                    return key_of(node)
                call = syntax.read_call(node)
                if call.name in ("require", "import", "include", "base_path", "fp", "fastifyPlugin") and call.arguments:
                    node = call.arguments[0]
                    node = syntax.items(node)[0] if node.kind() == "tuple" else node
                elif call.receiver and (self._source.rules_for(node) or self._passes_through(call)):
                    node, at = call.receiver, at or node
                else:
                    return self._result_key(call)
                continue
            if node.kind() in syntax.STRINGS or node.kind() in ("simple_symbol", "binary_expression"):
                return "module:" + HOLE.sub("", self._values.strings(node)[0])
            found = self._values.lookup(node)
            if isinstance(found, Parameter):
                return self._parameter_key(found)
            if found and found[0].kind() not in syntax.LISTS and found[0].kind() != "binary_operator":
                if not self._is_plain_object(found[0]):
                    node = found[0]
                    continue
            elif node.kind() in syntax.MEMBERS and last_part(node) in ("urls", "router") and not found:
                inner = self.owner(syntax.parts(node)[0])
                if inner.startswith("@") and ":" not in inner:
                    return inner
            if node.kind() == "member_expression" and not found:
                made = self._values.resolve(syntax.parts(node)[0])
                if made.kind() == "new_expression":
                    return f"{syntax.callee(made)[0]}.{last_part(node)}"
            return dotted(node) or key_of(node)
        return ""

    def _is_plain_object(self, value: SgNode) -> bool:
        """Made by a constructor that no rule knows, so that the name it is given says more than the call."""
        is_call = value.kind() in syntax.CALLS[self._source.language]
        return is_call and not self._maker(value) and syntax.callee(value)[0][:1].isupper() and (
            self._source.language in ("python", "javascript")
        )  # fmt: skip

    def _passes_through(self, call: Call) -> bool:
        """A method such as `.layer(...)`, which gives back the router that it was called on."""
        assert call.receiver
        if call.receiver.kind() in syntax.CALLS[self._source.language] or call.receiver.text() == "Route":
            return self._source.language != "go" or call.name not in ("Routes", "Router", "Handler")
        return bool(re.fullmatch(r"(?i)use|with\w*|routes|layer|route_layer|clone|wrap|methods|subrouter", call.name)) and (
            self._source.language != "rust" or call.name != "routes"
        ) and (self._source.language != "go" or call.name != "Routes")  # fmt: skip

    def _result_key(self, call: Call) -> str:
        found = self._values.definitions(call)
        if found and found[0].kind() in syntax.FUNCTIONS:
            return self._function_key(found[0])
        return self._values.callee_name(call)

    def _function_key(self, function: SgNode) -> str:
        """The router that a function returns, or else the one that it is handed."""
        key = key_of(function)
        if key not in self._made:
            self._made[key] = None
            for value in syntax.returned(function):
                if (made := self.owner(value)).startswith("@") and ":" not in made:
                    self.facts.mounts.append(Mount(f"{key}:0", made, ("",), 0, tentative=True))
        return f"{key}:0"

    def _parameter_key(self, parameter: Parameter) -> str:
        key = f"{key_of(parameter.function)}:{parameter.position}"
        if name := name_of(parameter.function):
            self.aliases[f"{name}:{parameter.position}"] = key
        return key

    def _maker(self, node: SgNode) -> Rule | None:
        key = key_of(node)
        if key not in self._made:
            rule = next((each for each in self._source.rules_for(node) if _is_given(each, node)), None)
            self._made[key] = rule if rule and rule.fact in ("router", "group", "resource") else None
        return self._made[key]

    def _around(self, node: SgNode | None) -> str:
        """The router of a call that is made on nothing: the group that it is written in."""
        inner = node
        for outer in node.ancestors() if node else ():
            assert inner
            is_receiver = syntax.span(outer)[0] == syntax.span(inner)[0]
            if outer.kind() in syntax.CALLS[self._source.language] and not is_receiver and self._maker(outer):
                return key_of(outer)
            if self._source.language == "python":
                if outer.kind() in syntax.BINDINGS["python"] and (name := outer.field("left")):
                    return name.text()
                if outer.kind() == "call" and (on := syntax.callee(outer))[0] in ("append", "extend", "insert"):
                    return last_part(on[1])
            inner = outer
        return ""

    def _parent(self, call: Call, rule: Rule) -> str:
        if rule.shared:
            return rule.shared
        if rule.target and not call.receiver and (target := syntax.annotated(call.node)):
            home = syntax.enclosing(target, syntax.CLASSES)
            return key_of(home) if home else self._function_key(target)
        block = syntax.enclosing(call.node, syntax.FUNCTIONS)
        if block and block.kind() == "func_literal" and not syntax.parameters(block):
            return self._around(call.node) or self.owner(call.receiver, call.node)
        return self.owner(call.receiver, call.node)

    def _is_router(self, node: SgNode) -> bool:
        found = self._values.lookup(node)
        if isinstance(found, Parameter):
            return bool(_ROUTER_NAME.search(node.text()) or _ROUTER_TYPE.search(found.node.text()))
        key = self.owner(node)
        return self._made.get(key) is not None or bool(_ROUTER_NAME.search(last_part(node)))

    # The facts

    def _paths(self, call: Call, rule: Rule) -> Templates | None:
        given = call.pick(rule.path)
        target = syntax.annotated(call.node) if rule.target else None
        if rule.path_beside and (holder := call.node.parent()):
            beside = (syntax.read_call(each) for each in holder.named_children() if each.kind() == "annotation")
            given = next((each.pick(("value", 0)) for each in beside if each.name == rule.path_beside), None)
        if not given and self._source.language == "ruby":  # get "path" => "controller#action", mount App => "/path"
            pair = next(((key, value) for key, value in call.options.items() if f"{key} =>" in _bare(call)), None)
            if pair:
                return (pair[0],) if rule.fact == "route" else self._values.strings(pair[1])
        if given and given.kind() not in syntax.MAPS and not (rule.default == "" and self._is_handler(call, given)):
            more = [each for each in call.arguments[2:] if rule.more_paths]
            paths = tuple(path for each in (given, *more) for path in self._values.strings(each))
        elif rule.default is None:
            return None
        else:
            paths = (name_of(target) if target and rule.default == "$name" else rule.default,)
        return tuple(each for path in paths for each in from_regex(path)) if rule.spelling == "regex" else paths

    def _is_handler(self, call: Call, node: SgNode) -> bool:
        """Where the path may be left out, the first argument can be something else."""
        if not call.receiver or not any(node is each for each in call.arguments) or node.kind() in syntax.STRINGS:
            return False
        if len(call.arguments) == 1 or self._values.resolve(node).kind() in syntax.FUNCTIONS:
            return True
        text = self._values.strings(node)[0]
        return "/" not in text and not re.search(r"(?i:path|prefix|url|base|endpoint|routes?\.)|[A-Z_]{4}", text)

    def _router(self, call: Call, rule: Rule) -> bool:
        key = key_of((syntax.annotated(call.node) if rule.target else None) or call.node)
        prefixes = self._paths(call, rule) or ("",)
        if version := call.options.get("version") if rule.target else None:
            prefixes += tuple(f"v{each}/{prefix}" for each in self._values.strings(version) for prefix in prefixes)
        self.facts.routers.append(Router(key, rule.standing, prefixes))
        if rule.shared:
            self.facts.mounts.append(Mount(rule.shared, key, ("",), line_of(call.node)))
        if rule.child and call.node.kind() == "macro_invocation":
            for name in re.findall(r"[\w:]+", syntax.parts(call.node)[-1].text()):
                child = name.replace("::", ".")
                self.facts.mounts.append(Mount(key, child, ("",), line_of(call.node), tentative=True))
        elif child := call.pick(rule.child):
            self.aliases[self.owner(child)] = key
        return True

    def _group(self, call: Call, rule: Rule) -> bool:
        if (prefixes := self._paths(call, rule)) is None:
            return False
        key, line, child = key_of(call.node), line_of(call.node), call.pick(rule.child)
        if call.name == "Api" and child:  # its first argument is its parent
            self.facts.mounts.append(Mount(self.owner(child), key, prefixes, line))
            return True
        self.facts.mounts.append(Mount(self._parent(call, rule), key, prefixes, line))
        if child and child.kind() not in syntax.FUNCTIONS:
            inner = self.owner(child)
            self.facts.mounts.append(Mount(key, inner, ("",), line, tentative=inner.startswith("@")))
        return True

    def _mount(self, call: Call, rule: Rule) -> bool:
        prefixes, line = self._paths(call, rule), line_of(call.node)
        if not rule.call:  # the node that the rule found is itself the child
            self.facts.mounts.append(Mount(self._around(call.node), self.owner(call.node), ("",), line, tentative=True))
            return True
        if not rule.child:
            prefixes = (*(prefixes or ()), *([""] if "exclude" in call.options else []))
            self.facts.mounts.append(Mount(ROOT, rule.shared, prefixes, line))
            return True
        children = [child] if (child := call.pick(rule.child)) else []
        if self._source.language == "ruby" and not child:
            self.facts.mounts.append(Mount(self._parent(call, rule), "elsewhere", prefixes or ("",), line))
        if not children or (prefixes is None and not rule.replaces):
            return False
        if call.name == "use":
            children = [each for each in call.arguments if each.kind() not in syntax.STRINGS | syntax.FUNCTIONS]
        parent, replaces = self._parent(call, rule), rule.replaces and prefixes is not None
        for each in (item for child in children for item in syntax.items(child)):
            self.facts.mounts.append(Mount(parent, self.owner(each), prefixes or ("",), line, replaces, rule.tentative))
        return True

    def _pass_along(self, call: Call) -> None:
        for position, argument in enumerate(call.arguments[:4]):
            is_made = argument.kind() in syntax.CALLS[self._source.language] and self._maker(argument)
            if is_made or (argument.kind() in syntax.NAMES | syntax.MEMBERS and self._is_router(argument)):
                found = self._values.definitions(call)
                target = key_of(found[0]) if found and found[0].kind() in syntax.FUNCTIONS else None
                if not target and (function := call.node.field("function")) and not call.name:
                    target = self.owner(function)  # require("./routes")(app)
                child = f"{target or self._values.callee_name(call)}:{position}"
                self.facts.mounts.append(Mount(self.owner(argument), child, ("",), line_of(call.node), tentative=True))

    def _route(self, call: Call, rule: Rule) -> bool:
        paths = self._paths(call, rule)
        if paths is None or (rule.tentative and not self._registers(call, paths)):
            return False
        target = syntax.annotated(call.node) if rule.target else None
        handler = target or call.pick(rule.handler)
        handler_name = _handler_name(handler) if handler and not target else ""
        handler = self._values.resolve(handler) if handler else None
        methods = self._source.methods(call, rule) or self._methods_around(call, handler)
        if rule.member or "collection" in (call.options["on"].text() if "on" in call.options else ""):
            paths = tuple(f"{rule.member or '..'}/{path}" for path in paths)
        if rule.spelling == "subtree":
            paths = tuple(path + "*" if path.endswith("/") else path for path in paths)
        if spelled := _METHOD_PREFIX.fullmatch(paths[0]):
            methods, paths = (spelled[1],), (spelled[2],)
        body = body_of(self._source, handler, call) if handler and handler.kind() in syntax.FUNCTIONS else None
        line = line_of(given) if (given := call.pick(rule.path)) else line_of(call.node)
        self.facts.served.append(Served(self._parent(call, rule), methods, paths, line, handler_name, body))
        return True

    def _registers(self, call: Call, paths: Templates) -> bool:
        """`app.get(path, handler)` serves a route, and `api.get(path, options)` calls one."""
        if not call.receiver or not call.arguments or call.arguments[-1].kind() in syntax.STRINGS:
            return False
        maker = self._made.get(self.owner(call.receiver))
        if maker and maker.call == "route":
            return True
        if len(call.arguments) < 2 or not re.search("/|^\\*$|^$" if not maker else "", paths[0]):
            return False
        if maker or self._source.language == "go" or call.arguments[-1].kind() in syntax.FUNCTIONS:
            return True
        first: SgNode | None = call.receiver
        while first and first.kind() in syntax.CALLS[self._source.language]:
            first = syntax.callee(first)[1]
        is_awaited = (parent := call.node.parent()) and parent.kind() == "await_expression"
        is_inertia = "@inertiajs" in self._source.file.text
        return bool(first and self._is_router(first)) and not is_awaited and not is_inertia

    def _methods_around(self, call: Call, handler: SgNode | None) -> Methods:
        if handler and handler.kind() in syntax.CLASSES:
            return _class_methods(handler)
        limits = [each for each in chained(call.node) if each.name == "Methods"]
        if call.receiver and last_part(call.receiver) == "Methods()":
            limits.append(syntax.read_call(call.receiver))
        return verbs_in(" ".join(argument.text() for limit in limits for argument in limit.arguments))

    def _resource(self, call: Call, rule: Rule) -> bool:
        parent, line, key = self._parent(call, rule), line_of(call.node), key_of(call.node)
        named = call.arguments if self._source.language == "ruby" else call.arguments[:1]
        names = self._paths(call, rule) or [name for each in named for name in self._values.strings(each)]
        limits = {name: [value] for name, value in call.options.items()}
        limits |= {each.name: each.arguments for each in chained(call.node)}
        only, excepted = (
            set(re.findall(r"\w+", " ".join(self._values.resolve(each).text() for each in limits.get(word, []))))
            for word in ("only", "except")
        )
        is_shallow = "shallow" in limits or (self._source.language == "ruby" and "shallow" in self._source.file.text)
        prefixes = [name.replace(".", f"/{rule.member}/") for name in names]
        members = [f"{prefix}/{rule.member}" for prefix in prefixes]
        if is_shallow and rule.member:
            members += [f"../../{name.rpartition('.')[2]}/{rule.member}" for name in names]
        for action, route in rule.actions.items():
            if action not in excepted and ("only" not in limits or action in only):
                methods, path = route.split()
                paths = [path.replace("$", each) for each in members if "$" in path]
                paths = paths or [f"{prefix}/{path.strip('.')}" for prefix in prefixes]
                self.facts.served.append(Served(parent, tuple(methods.split("|")), tuple(paths), line))
        self.facts.mounts.append(Mount(parent, key, tuple(members), line, tentative=True))
        if child := call.pick(rule.child):
            self.facts.mounts.append(Mount(parent, self.owner(child), tuple(prefixes), line, tentative=True))
        for concern in syntax.items(call.options["concerns"]) if "concerns" in call.options else ():
            self.facts.mounts.append(Mount(key, self.owner(concern), ("",), line))
        return True

    def _limit(self, call: Call, rule: Rule) -> bool:
        if target := syntax.annotated(call.node):
            body = body_of(self._source, target)
            self.facts.handlers[name_of(target)] = Handler(self._source.methods(call, rule), line_of(call.node), body)
        return True

    def _note_handler(self, name: str, node: SgNode) -> None:
        if node.kind() in syntax.CLASSES:
            methods, body = _class_methods(node), body_of(self._source, node)
        else:
            holder = node.parent()
            decorators = holder.text().partition("def ")[0] if holder and "decorated" in holder.kind() else ""
            methods = tuple(each.replace("safe", "GET") for each in _METHOD_DECORATOR.findall(decorators))
            takes_request = any(re.search("^(req|res|c$|ctx)", each) for each, _ in syntax.parameters(node)[:2])
            body = body_of(self._source, node) if takes_request else None
        if name and (methods or body):
            self.facts.handlers.setdefault(name, Handler(methods, line_of(node), body))


def _is_given(rule: Rule, node: SgNode) -> bool:
    """False for a mount without the child that it needs, which leaves the call to the next rule."""
    return rule.fact != "mount" or not rule.child or syntax.read_call(node).pick(rule.child) is not None


def _bare(call: Call) -> str:
    return re.sub(r"[\"']", "", re.sub(r"\s+", " ", call.node.text()))


def _handler_name(node: SgNode) -> str:
    if node.kind() == "call" and (called := syntax.callee(node))[0] == "as_view" and called[1]:
        node = called[1]
    return dotted(node)


def _class_methods(node: SgNode) -> Methods:
    """The methods of a Python view class, unless it may inherit more."""
    bases = node.field("superclasses")
    if not bases or not re.fullmatch(r"\((\w+\.)*(View|APIView|MethodView|Resource)\)", bases.text()):
        return ()
    return verbs_in(" ".join(re.findall(r"def (get|post|put|patch|delete)\(", node.text())))
