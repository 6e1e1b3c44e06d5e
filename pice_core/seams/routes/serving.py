"""The routers, mounts and routes of one file."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pice_core.seams.patterns import line_of
from pice_core.seams.regexes import regex
from pice_core.seams.routes import syntax
from pice_core.seams.routes.bodies import body_of
from pice_core.seams.routes.facts import ROOT, Handler, Methods, Mount, Router, Served, Serving, Templates
from pice_core.seams.routes.paths import from_regex, verbs_in
from pice_core.seams.routes.routers import Routers
from pice_core.seams.routes.rulebook import Rule
from pice_core.seams.routes.source import Source, chained, last_part
from pice_core.seams.routes.syntax import Call, dotted, key_of, name_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_METHOD_PREFIX = regex(r"([A-Z]+) +(.*)")
_METHOD_DECORATOR = regex(r"@require_(GET|POST|safe)\b")
_GENERIC_VIEWS = {"List": "GET", "Retrieve": "GET", "Create": "POST", "Update": "PUT PATCH", "Destroy": "DELETE"}
_VIEW_BASE = regex(
    rf"\((?:\w+RequiredMixin, )*(?:\w+\.)*(?:(?:Method)?View|(?:Base|Authenticated)?Resource"
    rf"|(?:Generic|{'|'.join(_GENERIC_VIEWS)})*APIView)\)"
)
_LOOKS_LIKE_A_PATH = regex(r"/|^\*$|^$")
_RENAMED = regex(r"(\w+)::(\w*rout\w*) as (\w+)")


class ServingReader:
    def __init__(self, source: Source) -> None:
        self._source, self._values = source, source.values
        self.facts = Serving(source.file.path, 1, source.language)
        self.aliases: dict[str, str] = {}
        self._routers = Routers(source, self.facts.mounts, self.aliases)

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
                is_definition = value.kind() in syntax.FUNCTIONS or value.kind() in syntax.CLASSES
                if is_definition:
                    self._note_handler(value)
                key = self._exported(statement, value) if has_routing else None
                if key and (name := name_of(value)) and key != name:
                    self.aliases.setdefault(name, key)
        if self._source.language == "rust":
            self.aliases |= {
                alias: f"{module}.{name}" for module, name, alias in _RENAMED.findall(self._source.file.text)
            }
        if not has_routing:
            return
        for statement in self._source.file.tree.named_children():
            if statement.kind() == "export_statement" and (default := statement.field("value")):
                self.aliases["default"] = self._routers.of(default)
            elif statement.text().startswith("export default") and (declared := statement.field("declaration")):
                self.aliases["default"] = self._routers.of(declared)
        for node, rules in self._source.calls:
            given = node.field("arguments")
            if given and all(rule.fact in ("call", "nothing") for rule in rules) and self._routers.may_be_among(given):
                self._pass_along(syntax.read_call(node))

    def _exported(self, statement: SgNode, value: SgNode) -> str | None:
        if value.kind() in syntax.CLASSES:
            return key_of(value)
        if value.kind() in syntax.FUNCTIONS:
            return (
                self._routers.function_key(value)
                if self._source.language == "rust" or self._routers.may_be_among(value)
                else None
            )
        if value.kind() in syntax.LISTS or value.kind() == "binary_operator":
            return None
        is_field = "." in statement.text().partition("=")[0]
        if syntax.enclosing(statement, syntax.FUNCTIONS) and not is_field:
            return None
        key = self._routers.of(value)
        return key if key.startswith("@") or is_field else None

    def _paths(self, call: Call, rule: Rule) -> Templates | None:
        given = call.pick(rule.path)
        target = _target(call, rule)
        if rule.path_beside:
            given = syntax.beside(call.node, rule.path_beside)
        if not given and self._source.language == "ruby":  # get "path" => "controller#action", mount App => "/path"
            pair = next(((key, value) for key, value in call.options.items() if _is_rocket(key, call)), None)
            if pair:
                return (pair[0],) if rule.fact == "route" else self._values.strings(pair[1])
        if given and given.kind() not in syntax.MAPS and not (rule.default == "" and self._is_handler(call, given)):
            more = call.arguments[2:] if rule.more_paths else []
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
        key = key_of(_target(call, rule) or call.node)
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
            self.aliases[self._routers.of(child)] = key
        return True

    def _group(self, call: Call, rule: Rule) -> bool:
        if (prefixes := self._paths(call, rule)) is None:
            return False
        key, line, child = key_of(call.node), line_of(call.node), call.pick(rule.child)
        if call.name == "Api" and child:  # its first argument is its parent
            self.facts.mounts.append(Mount(self._routers.of(child), key, prefixes, line))
            return True
        self.facts.mounts.append(Mount(self._routers.parent(call, rule), key, prefixes, line))
        if child and child.kind() not in syntax.FUNCTIONS:
            inner = self._routers.of(child)
            self.facts.mounts.append(Mount(key, inner, ("",), line, tentative=inner.startswith("@")))
        return True

    def _mount(self, call: Call, rule: Rule) -> bool:
        prefixes, line = self._paths(call, rule), line_of(call.node)
        if not rule.call and not rule.child:  # the node that the rule found is itself the child
            self.facts.mounts.append(
                Mount(self._routers.around(call.node), self._routers.of(call.node), ("",), line, tentative=True)
            )
            return True
        if not rule.child:
            self.facts.mounts.append(Mount(ROOT, rule.shared, prefixes or (), line))
            excluded = call.options.get("exclude")
            if excluded and (words := re.findall(r"""["'`]/?([\w.-]+)""", self._values.resolve(excluded).text())):
                self.facts.mounts.append(Mount(ROOT, rule.shared, ("",), line, only=tuple(words)))
            return True
        children = [child] if (child := call.pick(rule.child)) else []
        if self._source.language == "ruby" and not child:
            self.facts.mounts.append(Mount(self._routers.parent(call, rule), "elsewhere", prefixes or ("",), line))
        if not children or (prefixes is None and not rule.replaces):
            return False
        if call.name == "use":
            children = [each for each in call.arguments if each.kind() not in syntax.STRINGS | syntax.FUNCTIONS]
        parent, replaces = self._routers.parent(call, rule), rule.replaces and prefixes is not None
        for each in (item for child in children for item in syntax.items(child)):
            self.facts.mounts.append(
                Mount(parent, self._routers.of(each), prefixes or ("",), line, replaces, rule.tentative)
            )
        return True

    def _pass_along(self, call: Call) -> None:
        for position, argument in enumerate(call.arguments[:4]):
            is_made = argument.kind() in syntax.CALLS[self._source.language] and self._routers.maker(argument)
            if is_made or (argument.kind() in syntax.NAMES | syntax.MEMBERS and self._routers.is_router(argument)):
                found = self._values.definitions(call)
                target = key_of(found[0]) if found and found[0].kind() in syntax.FUNCTIONS else None
                if not target and (function := call.node.field("function")) and not call.name:
                    target = self._routers.of(function)  # require("./routes")(app)
                child = f"{target or self._values.callee_name(call)}:{position}"
                self.facts.mounts.append(
                    Mount(self._routers.of(argument), child, ("",), line_of(call.node), tentative=True)
                )

    def _route(self, call: Call, rule: Rule) -> bool:
        paths = self._paths(call, rule)
        if paths is None or (rule.tentative and not self._registers(call, paths)):
            return False
        target = _target(call, rule)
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
        router, listed = self._routers.parent(call, rule), call.options.get("include_in_schema")
        is_private = listed is not None and listed.text() != "True"
        self.facts.served.append(Served(router, methods, paths, line, handler_name, body, is_private))
        return True

    def _registers(self, call: Call, paths: Templates) -> bool:
        """`app.get(path, handler)` serves a route, and `api.get(path, options)` calls one."""
        if not call.receiver or not call.arguments or call.arguments[-1].kind() in syntax.STRINGS:
            return False
        maker = self._routers.maker_of(call.receiver)
        if maker and maker.call == "route":
            return True
        if len(call.arguments) < 2 or not (maker or _LOOKS_LIKE_A_PATH.search(paths[0])):
            return False
        if maker or self._source.language == "go" or call.arguments[-1].kind() in syntax.FUNCTIONS:
            return True
        first: SgNode | None = call.receiver
        while first and first.kind() in syntax.CALLS[self._source.language]:
            first = syntax.callee(first)[1]
        is_awaited = (parent := call.node.parent()) and parent.kind() == "await_expression"
        is_inertia = "@inertiajs" in self._source.file.text
        return bool(first and self._routers.is_router(first)) and not is_awaited and not is_inertia

    def _methods_around(self, call: Call, handler: SgNode | None) -> Methods:
        if handler and handler.kind() in syntax.CLASSES:
            return _class_methods(handler)
        limits = [each for each in chained(call.node) if each.name == "Methods"]
        if call.receiver and last_part(call.receiver) == "Methods()":
            limits.append(syntax.read_call(call.receiver))
        return verbs_in(" ".join(argument.text() for limit in limits for argument in limit.arguments))

    def _resource(self, call: Call, rule: Rule) -> bool:
        parent, line, key = self._routers.parent(call, rule), line_of(call.node), key_of(call.node)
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
            self.facts.mounts.append(Mount(parent, self._routers.of(child), tuple(prefixes), line, tentative=True))
        for concern in syntax.items(call.options["concerns"]) if "concerns" in call.options else ():
            self.facts.mounts.append(Mount(key, self._routers.of(concern), ("",), line))
        return True

    def _limit(self, call: Call, rule: Rule) -> bool:
        if target := syntax.annotated(call.node):
            body = body_of(self._source, target)
            self.facts.handlers[name_of(target)] = Handler(self._source.methods(call, rule), line_of(call.node), body)
        return True

    def _note_handler(self, node: SgNode) -> None:
        if node.kind() in syntax.CLASSES:
            methods, body = _class_methods(node), body_of(self._source, node)
        else:
            holder = node.parent()
            decorators = holder.text().partition("def ")[0] if holder and "decorated" in holder.kind() else ""
            methods = tuple(each.replace("safe", "GET") for each in _METHOD_DECORATOR.findall(decorators))
            takes_request = any(re.search("^(req|res|c$|ctx)", each) for each, _ in syntax.parameters(node)[:2])
            body = body_of(self._source, node) if takes_request else None
        if (methods or body) and (name := name_of(node)):
            self.facts.handlers.setdefault(name, Handler(methods, line_of(node), body))


def _target(call: Call, rule: Rule) -> SgNode | None:
    """What the call stands on, if the rule is for annotations."""
    return syntax.annotated(call.node) if rule.target else None


def _is_rocket(key: str, call: Call) -> bool:
    """It stands before a `=>`, and is not the symbol of an option."""
    return bool(re.search(rf"""(?<![:\w]){re.escape(key)}["']?\s*=>""", call.node.text()))


def _handler_name(node: SgNode) -> str:
    if node.kind() == "call" and (called := syntax.callee(node))[0] == "as_view" and called[1]:
        node = called[1]
    return dotted(node)


def _class_methods(node: SgNode) -> Methods:
    """The methods of a Python view class, unless it may inherit more."""
    bases = node.field("superclasses")
    if not bases or not (base := _VIEW_BASE.fullmatch(bases.text())):
        return ()
    inherited = [verbs for action, verbs in _GENERIC_VIEWS.items() if action in base[0]]
    return verbs_in(" ".join([*inherited, *re.findall(r"def (get|post|put|patch|delete)\(", node.text())]))
