"""A field that changed in one declaration of a JSON type and not in its twin: the spec's, or the other program's."""

from collections.abc import Iterator

from pice_core.results import Place
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Problem
from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import Shape, Spec

_MOSTLY, _NEARLY_ALL = 0.6, 0.85  # the share of two types' fields that both have
_AFFIX = regex(
    r"^.*\.|^I(?=[A-Z][a-z])|^(?:Api|Db)"
    r"|(?i:dto|response|serializer|resource|transformer|schema|model|public|read|out|type|data|vo|base)+$"
)


def _fields(shape: Shape) -> dict[str, str]:
    """By a spelling that naming strategies leave alone."""
    return {name.replace("_", "").replace("-", "").lower(): name for name in shape.fields}


def _subject(shape: Shape) -> str:
    return _AFFIX.sub("", shape.name).replace("_", "").lower()


def _likeness(one: Shape, other: Shape) -> float:
    """Nothing, unless they have much the same name and fields, or are large and all but equal."""
    own, others = _fields(one).keys(), _fields(other).keys()
    shared = len(own & others)
    overlap = shared / len(own | others)
    if (
        _subject(one) == _subject(other)
        and (shared > 1 or overlap == 1)
        and shared >= _MOSTLY * min(len(own), len(others))
    ):
        return 1 + overlap
    return overlap if shared > 4 and overlap >= _NEARLY_ALL else 0


def twin_problems(base: Facts, facts: Facts) -> Iterator[Problem]:
    edited = [path for path, packed in facts.files.items() if base.files.get(path, packed) != packed]
    for path in edited:
        now = {shape.name: shape for shape in facts.under(Shape, path)}
        for was in base.under(Shape, path):
            if was.name in now and was.fields.keys() - now[was.name].fields.keys():
                yield from _left_in_twins(base, facts, was, now[was.name])


def _twins(base: Facts, shape: Shape) -> Iterator[Shape]:
    """The likest in each other language or package, unless it is more like some other type on this side."""
    sides: dict[tuple[str, str], list[Shape]] = {}
    for other in base.of(Shape):
        sides.setdefault(_side(base, other), []).append(other)
    own = sides.pop(_side(base, shape))
    for others in sides.values():
        best = max(_likeness(shape, other) for other in others)
        for twin in (other for other in others if best and _likeness(shape, other) == best):
            if best >= max(_likeness(each, twin) for each in own):
                yield twin


def _side(facts: Facts, shape: Shape) -> tuple[str, str]:
    is_whole_spec = shape.language == "spec" and facts.under(Spec, shape.path)
    return shape.language, shape.path if is_whole_spec else facts.package_of(shape.path)


def _gained_beside(base: Facts, facts: Facts, shape: Shape) -> set[str]:
    """Those that other types on its side have gained, as a new base class would."""
    old = {(each.path, each.name): _fields(each) for each in base.of(Shape)}
    others = (each for each in facts.of(Shape) if each.name != shape.name and _side(facts, each) == _side(facts, shape))
    return {key for each in others for key in _fields(each) if key not in old.get((each.path, each.name), ())}


def _left_in_twins(base: Facts, facts: Facts, was: Shape, now: Shape) -> Iterator[Problem]:
    before, after = _fields(was), _fields(now)
    lost, gained = [key for key in before if key not in after], [after[key] for key in after if key not in before]
    moved = _gained_beside(base, facts, now)
    is_renamed = len(lost) == len(gained)
    if len(lost) > max(2, len(before) // 2):
        return  # it was rewritten, or now inherits
    for old_twin in _twins(base, was):
        twin = next((each for each in facts.under(Shape, old_twin.path) if each.name == old_twin.name), None)
        has_spec = "spec" in (now.language, old_twin.language)
        is_reader = now.language == "javascript" and old_twin.language not in ("javascript", "spec")
        if not twin or twin.fields.keys() != old_twin.fields.keys() or (is_reader and not is_renamed):
            continue
        for key, successor in zip(lost, gained if is_renamed else [""] * len(lost), strict=True):
            kept = _fields(twin).get(key)
            if kept and key not in moved and successor not in twin.fields:
                fate = f"is now `{successor}` in" if successor else "is gone from"
                holder = "the spec's " if twin.language == "spec" else ""
                message = f"The field `{before[key]}` {fate} `{now.name}`, but {holder}`{twin.name}` still has it."
                here, there = Place(now.path, now.fields.get(successor, now.line)), Place(twin.path, twin.fields[kept])
                mend = "Make the same change on both sides."
                yield Problem(("twin", now.name, before[key]), message, here, [there], mend, is_renamed and has_spec)
