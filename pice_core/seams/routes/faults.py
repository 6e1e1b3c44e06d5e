"""How to say that a request finds no route, and what would mend it."""

from pice_core.seams.problems import Located, Problem
from pice_core.seams.routes.alignment import Reach
from pice_core.seams.routes.change import Change
from pice_core.seams.routes.clients import Request
from pice_core.seams.routes.facts import Methods
from pice_core.seams.routes.paths import Segments, shape, show
from pice_core.seams.routes.served import Route


def named(methods: Methods, segments: Segments) -> str:
    return f"{'|'.join(methods)} {show(segments)}".strip()


def broken_call(
    change: Change, request: Request, now: Reach, was: Route | None, is_sure: bool, meant: Route | None = None
) -> Problem:
    what = named(request.methods, now.segments)
    fault, there, mend = missing(change, request.methods, now, was, meant)
    subject = f"`{what}` is called" if request.sure else f"The URL `{what}` is used"
    key = ("call", "|".join(request.methods), show(shape(now.segments)))
    return Problem(key, f"{subject}, but {fault}.", request, there, mend.replace("{it}", "the call"), is_sure)


def missing(
    change: Change, methods: Methods, now: Reach, was: Route | None, meant: Route | None = None
) -> tuple[str, list[Located], str]:
    """What is wrong with a request, the places on the other side, and the mend, in which `{it}` is the asker."""
    if now.route and now.route.is_unmounted:
        return (
            "no application includes the router that has it",
            [now.route, *(was.via if was else ())],
            "Mount that router.",
        )
    near = meant or change.successor(methods, now.segments, was)
    others = sorted(now.other_methods, key=lambda route: not change.is_added(route))
    is_same_path = others and (
        meant in others or all(word in others[0].segments for word in now.segments if word[0].isalpha())
    )
    is_renamed = was and near and near not in others and change.is_added(near) and near.takes(methods)
    if is_same_path and not is_renamed:
        taken = ", ".join(dict.fromkeys(method for route in others for method in route.methods))
        is_spec = others[0].language == "spec"
        fault = f"the spec has that path only for {taken}" if is_spec else f"that path is served for {taken} only"
        return fault, [*others, *others[0].via], f"Change the method of {{it}}, or serve {'|'.join(methods)} there."
    nobody = "the spec has no such route" if near and near.language == "spec" else "no route serves it"
    fault = "the route that served it is gone" if was else nobody
    if now.route and not now.route.is_unread:
        fault = fault if was else "no route has that path"
        fault += f", so it falls to `{named(now.route.methods, now.route.segments)}`"
    if near:
        fault += f"; the nearest is `{named(near.methods, near.segments)}`"
    kept = {"", *(each.prefix for each in was.via)} if was else set()
    there: list[Located] = [near, *sorted(near.via, key=lambda each: each.prefix in kept)[:2]] if near else []
    if was and (not near or near.path != was.path):
        there.insert(1, was)
    return fault, there, "Restore the route, or update {it}." if was else "Add the route, or correct {it}."
