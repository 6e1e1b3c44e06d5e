"""The user's workflow laid over the project's. It can tighten what the project asks for, and never loosen it."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from pice_core.config import triggers
from pice_core.config.workflow import Rules, Workflow
from pice_core.documents.document import KeyPath, leaves

_RAISE_ONLY = ("tier", "min_confidence", "retry_on_reject")
_CAP_BEHAVIOURS = ("continue", "warn", "halt")  # the loosest first


class Violation(NamedTuple):
    path: KeyPath
    project: object
    user: object
    reason: str


class Tightened(NamedTuple):
    workflow: Workflow  # without the violations, and with the project's own `seams`
    violations: list[Violation]
    ignored: dict[KeyPath, str]  # the user's keys that have no effect in this project, and why


def tighten(project: Workflow, user: Workflow) -> Tightened:
    """Only the keys that the user's file gives count, so that leaving one out resets nothing."""
    accepted: dict[KeyPath, Any] = {}
    violations, ignored = [], {}
    for path, value in leaves(user.model_dump(exclude_unset=True, exclude_none=True, exclude={"seams"})):
        floor = _floor(project, path)
        if reason := _why_ignored(path, floor, value):
            ignored[path] = reason
        elif reason := _how_it_loosens(project, user, path, floor, value):
            violations.append(Violation(path, floor, value, reason))
        else:
            accepted[path] = value
    carried = dict(_carried_into_overrides(project, _with(project, accepted)))
    return Tightened(_with(project, carried | accepted), violations, ignored)


def _with(workflow: Workflow, values: dict[KeyPath, Any]) -> Workflow:
    data: dict[Any, Any] = workflow.model_dump()
    for (*parents, key), value in values.items():
        reduce(lambda table, name: table.setdefault(name, {}), parents, data)[key] = value
    return Workflow.model_validate(data)


def _floor(project: Workflow, path: KeyPath) -> Any:
    """What the project says at that key. For a layer, that may be what it inherits."""
    match path:
        case ("layer_overrides", str(layer), str(key)):
            if (own := getattr(project.override(layer), key)) is not None:
                return own
            return project.review.enabled if key == "require_review" else getattr(project.rules(None), key)
        case ("review", "trigger"):
            return project.review.active_trigger
        case ("phases", "evaluate", "model_override", str(layer)):
            return project.phases.evaluate.model_override.get(layer)
    return reduce(getattr, map(str, path), project)


def _why_ignored(path: KeyPath, floor: Any, value: Any) -> str | None:
    """PICE 0.9 made every user's file give a budget and a model, so these two must not be errors."""
    if value == floor:
        return None
    match path:
        case ("phases", "evaluate", "model_override", _):
            return "only the project chooses a layer's grader"
        case ("defaults", "model") if floor:
            return f"the project chooses {floor}"
        case (*_, "budget_usd") if value == 0:
            return f"0 sets no cap of your own, so the project's ${floor:g} stands"
        case ("defaults", "max_global_provider_concurrency") if floor and value > floor:
            return f"the project allows {floor}"
    return None


def _how_it_loosens(project: Workflow, user: Workflow, path: KeyPath, floor: Any, value: Any) -> str | None:
    key = path[-1]
    # With no cap or review of the project's, these keys govern only those that the user adds.
    has_cap = any(rules.budget_usd for rules in _all_rules(project))
    has_review = project.review.enabled or any(rules.trigger for rules in _all_rules(project))
    user_rejects = "on_timeout" in user.review.model_fields_set and user.review.on_timeout == "reject"
    lapses = project.review.on_timeout != "reject" and not user_rejects
    if key in _RAISE_ONLY and value < floor:
        return f"{value:g} is below the project's {floor:g}; you can only raise it"
    if key == "budget_usd" and 0 < floor < value:
        return f"${value:g} is above the project's ${floor:g}; you can only lower it"
    if key in ("enabled", "require_review", "seam_checks") and floor and not value:
        return f"the project has {'seam checks' if key == 'seam_checks' else 'review'} on; you cannot turn that off"
    if key == "cost_cap_behavior" and has_cap and _CAP_BEHAVIOURS.index(value) < _CAP_BEHAVIOURS.index(floor):
        return f"`{value}` is looser than the project's `{floor}`, and the project has a budget"
    if key == "on_timeout" and has_review and floor == "reject" != value:
        return f"`{value}` would pass the project's reviews unread; the project says `reject`"
    if key == "timeout_hours" and has_review and lapses and value < floor:
        return f"a review that times out passes, so you cannot give it less than the project's {floor:g} hours"
    if key == "trigger" and floor:
        return _missed_review(floor, value, str(path[1]) if path[0] == "layer_overrides" else None)
    return None


def _all_rules(workflow: Workflow) -> list[Rules]:
    return [workflow.rules(layer) for layer in (None, *workflow.layer_overrides)]


def _missed_review(project: str, user: str, layer: str | None) -> str | None:
    case = triggers.missed_case(triggers.parse(user), triggers.parse(project), layer)
    if case is None:
        return None
    facts = [f"{name} is {_in_words(value)}" for name, value in case.items()]
    when = f"fires when {' and '.join(facts)}, and yours does not" if facts else "can fire where yours may not"
    return f"the project's trigger `{project}` {when}; restate it, and add your own with `or`"


def _in_words(value: float | str | None) -> str:
    return "unknown" if value is None else value if isinstance(value, str) else f"{value:g}"


def _carried_into_overrides(project: Workflow, merged: Workflow) -> Iterator[tuple[KeyPath, Any]]:
    """A default that the user tightened also holds for the layers to which the project gives looser values."""
    before, after = project.rules(None), merged.rules(None)
    for layer, own in project.layer_overrides.items():
        at = ("layer_overrides", layer)
        for key in ("tier", "min_confidence"):
            if getattr(own, key) is not None and getattr(after, key) > getattr(before, key):
                yield (*at, key), max(getattr(own, key), getattr(after, key))
        if own.budget_usd is not None and after.budget_usd != before.budget_usd:
            yield (*at, "budget_usd"), min(own.budget_usd or after.budget_usd, after.budget_usd)
        if own.trigger and after.trigger and _missed_review(after.trigger, before.trigger or "false", None):
            yield (*at, "trigger"), f"{own.trigger} or {after.trigger}"
