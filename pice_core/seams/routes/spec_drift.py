"""Specs against the code: each operation must be served, each route specified, and their fields the same."""

from collections.abc import Iterator

from pice_core.results import Place
from pice_core.seams.problems import Problem
from pice_core.seams.routes.alignment import reach
from pice_core.seams.routes.change import Change
from pice_core.seams.routes.contracts import UNDERSTOOD, Contract, Contracts
from pice_core.seams.routes.facts import Operation
from pice_core.seams.routes.faults import missing, named
from pice_core.seams.routes.paths import has_words, shape, show
from pice_core.seams.routes.served import Route

_LARGE = 20  # operations
_MOSTLY_COMPLETE, _COMPLETE = 0.85, 1.0  # the share of the routes that are specified


def spec_problems(old: Contracts, new: Contracts) -> Iterator[Problem]:
    change = Change(old.routes, new.routes)
    before = {request.identity: (each.operations[request], end) for each, request, end in old.implemented}
    # Two specs may have the same operation, and each be lined up with the routes in its own way.
    own = {
        (each.spec.path, request.identity): (each.operations[request], end) for each, request, end in old.implemented
    }
    old_faults = {fault for each, end in before.values() if end.route for fault in _field_faults(each, end.route)}
    cited: set[tuple[str, int | None]] = set()
    for contract, request, now in new.implemented:
        if not has_words(now.segments):
            continue
        what = named(request.methods, now.segments)
        earlier = own.get((contract.spec.path, request.identity)) or before.get(request.identity)
        was = earlier[1] if earlier else reach(old.routes, request, contract.offsets)
        if earlier and not was.route and not now.other_methods:  # its method was wrong already, and now its path is
            was = was._replace(route=next(iter(was.other_methods), None))
        is_lost = change.has_lost(was, now)
        is_unbuilt = not earlier and (not now.route or (not now.is_solid and not was.is_solid and contract.share == 1))
        if is_lost or is_unbuilt:
            fault, there, mend = missing(change, request.methods, now, was.route if is_lost else None)
            cited |= {(place.path, place.line) for place in there[:1]}
            if part := contract.operations[request].kept_in.partition("#")[0]:
                there.append(Place(part, None))
            is_sure = is_lost or (not now.route and _is_understood(contract, old))
            message = f"The spec has `{what}`, but {fault}."
            yield Problem(("operation", what), message, request, there, mend.replace("{it}", "the spec"), is_sure)
        elif now.route:
            known = set(_field_faults(earlier[0], earlier[1].route)) if earlier and earlier[1].route else set()
            known |= set() if earlier else old_faults  # a route that was renamed keeps its faults
            is_regression = bool(earlier and earlier[0].body and earlier[1].route and earlier[1].route.body)
            for name, fault, is_sure in _field_faults(contract.operations[request], now.route):
                if (name, fault, is_sure) not in known and (is_regression or not earlier or is_sure):
                    mend = "Change the handler or the spec, so that they agree."
                    message = f"The response of `{what}` {fault}."
                    yield Problem(("field", what, name), message, now.route, [request], mend, is_sure or is_regression)
    yield from _unspecified(old, new, cited)


def _is_understood(contract: Contract, old: Contracts) -> bool:
    """A large spec that arrives whole has never been seen to agree with the routes, some of which may be unread."""
    size = len(contract.operations)
    is_untried = size > _LARGE and not old.implemented
    return size < 4 or (contract.share >= UNDERSTOOD and not is_untried)


def _field_faults(operation: Operation, route: Route) -> Iterator[tuple[str, str, bool]]:
    """Each field that differs, how, and whether that alone breaks the spec."""
    if not operation.body or not route.body:
        return
    promised, sent = dict(operation.body.fields), dict(route.body.fields)
    for name, kind in promised.items():
        if name not in sent:
            yield name, f"lacks `{name}`, which the spec has", name in operation.required
        elif kind and sent[name] and kind != sent[name]:
            yield name, f"has `{name}` of type {sent[name]}, where the spec has {kind}", True
    for name in sent:
        if name not in promised:
            yield name, f"has `{name}`, which the spec lacks", False


def _is_all_specified(path: str, contracts: Contracts) -> bool:
    """A spec that leaves out much may still have had every one of a file's several routes."""
    specified = sum(bool(end.route and end.route.path == path) for _, _, end in contracts.implemented)
    return specified > 2 and all(route.path != path for route in contracts.unspecified[0])


def _unspecified(old: Contracts, new: Contracts, cited: set[tuple[str, int | None]]) -> Iterator[Problem]:
    if not old.implemented or not new.implemented:
        return
    left_before, coverage = old.unspecified
    known = {route.identity for route in left_before}
    specs = {end.route.identity: request.path for _, request, end in old.implemented if end.route}
    renamed_in = {route.path for route in left_before if route.identity not in new.routes.identities}
    by_file = {end.route.path: request for _, request, end in new.implemented if end.route}
    for route in new.unspecified[0]:
        was_specified = route.identity in specs
        if route.path in renamed_in and not was_specified:
            continue
        if route.identity in known or (route.path, route.line) in cited:
            continue
        if was_specified or coverage >= _MOSTLY_COMPLETE or _is_all_specified(route.path, old):
            beside = by_file.get(route.path, new.implemented[0][1])
            what = named(route.methods, route.segments)
            message = (
                f"`{what}` is served, but {beside.path} {'no longer has' if was_specified else 'does not have'} it."
            )
            key = ("route", "|".join(route.methods), show(shape(route.segments)))
            is_sure = was_specified or coverage >= _COMPLETE
            yield Problem(key, message, route, [beside], "Add it to the spec.", is_sure)
