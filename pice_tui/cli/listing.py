"""The JSON of `pice status`."""

from collections import Counter
from collections.abc import Sequence

from pice_core.git.overview import Overview
from pice_core.manifest import Json, gate_json
from pice_core.plans.cards import PlanCard
from pice_core.state import Summary


def listing_json(plans: Sequence[PlanCard], summaries: Sequence[Summary], git: Overview | None) -> Json:
    by_plan = {summary.plan_path: summary for summary in reversed(summaries)}
    counts = {"staged": git.staged, "unstaged": git.unstaged, "untracked": git.untracked} if git else {}
    return {
        "plans": [_plan_json(card, by_plan.get(card.path)) for card in plans],
        "git": ({"branch": git.branch} if git and git.branch else {}) | {"status": counts},
        "summaries": [_summary_json(summary) for summary in summaries],
    }


def _plan_json(card: PlanCard, summary: Summary | None) -> Json:
    document: Json = {"title": card.title, "path": card.path, "has_contract": card.tier is not None}
    document |= {"parse_error": card.parse_error} if card.parse_error else {"tier": card.tier or 1}
    if summary:
        gates = [gate_json(gate) for gate in summary.pending_gates]
        document |= {"overall_status": summary.status, "layers": summary.layers, "gates": gates}
        document |= {"last_eval": summary.last_eval} if summary.last_eval else {}
    return document


def _summary_json(summary: Summary) -> Json:
    statuses = Counter(layer.status for layer in summary.layers) if summary.layers else {}
    return {
        "feature_id": summary.feature,
        "title": summary.title,
        "overall_status": summary.status,
        "updated_at": summary.updated_at,
        "layers_total": len(summary.layers),
        "layers_complete": sum(times for status, times in statuses.items() if status not in ("pending", "in-progress")),
        "layers_failed": statuses.get("failed", 0),
        "pending_gates": len(summary.pending_gates),
    } | ({"run_id": summary.run_id} if summary.status == "in-progress" else {})
