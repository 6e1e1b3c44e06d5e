"""Keys that pice accepts, and that would not do what their names say."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from pice_core.config import triggers
from pice_core.config.boundaries import no_such_layer
from pice_core.config.policy import Policy
from pice_core.config.settings import SETTINGS_FILE
from pice_core.config.workflow import MAX_PARALLELISM, USER_WORKFLOW_FILE, WORKFLOW_FILE, Workflow
from pice_core.documents.document import Document, KeyPath, dotted, leaves, nearest
from pice_core.documents.problems import Problem
from pice_core.evaluation.grading.jury import confidence
from pice_core.host.roster import seats
from pice_core.layers.definition import LAYERS_FILE
from pice_core.results import WHOLE_CHANGE

_WORKFLOW_KEYS = {
    "phases.*.description": "it is a note for readers",
    "phases.execute.retry.fresh_context": "every repair starts a fresh agent",
    "phases.evaluate.sprt.*": "min_confidence decides when to stop",
    "review.notification": "[notifications] in config.toml governs the app's bell",
}
NO_EFFECT = {
    SETTINGS_FILE: {
        "init.*": "`pice init` reads the repository itself",
    },
    WORKFLOW_FILE: _WORKFLOW_KEYS,
    USER_WORKFLOW_FILE: _WORKFLOW_KEYS,
    LAYERS_FILE: {
        "layers.*.type": "all layers are judged alike",
        "layers.*.environment_variants": "each layer is judged once",
        "stacks.*": "give a package a .pice/ of its own instead",
    },
}
_USUAL_SEATS = {1: 1, 2: 2, 3: 5}

type Remark = tuple[KeyPath, str]


def idle_keys(document: Document) -> Iterator[Problem]:
    """Those that have no effect in any project."""
    for path, _ in leaves(document.data):
        for pattern, why in NO_EFFECT[document.name].items():
            if fnmatchcase(dotted(path), pattern):
                yield document.problem(path, f"has no effect: {why}")
                break


def settings_remarks(policy: Policy) -> Iterator[Remark]:
    checks, tiers = policy.settings.checks, policy.settings.evaluation.tiers
    if not (policy.project.root / checks.cwd).is_dir():
        yield ("checks", "cwd"), f"there is no folder {checks.cwd}, so no check can start"
    for tier, used in ((1, 1), (2, 2), (3, 2)):
        if extra := getattr(tiers, key := f"tier{tier}_models")[used:]:
            seated = "the primary's model" + (", then the adversary's" if used > 1 else "")
            yield ("evaluation", "tiers", key), f"has no effect for {', '.join(extra)}: the list gives {seated}"
    adversary = policy.settings.evaluation.adversarial
    if not adversary.enabled:
        for key in sorted(adversary.model_fields_set - {"enabled"}):
            yield ("evaluation", "adversarial", key), "has no effect: the adversary is not enabled"


def layers_remarks(policy: Policy, defined: Collection[str]) -> Iterator[Remark]:
    if (layers := policy.layers) is None:
        return
    for name in defined:
        if name != "order" and name not in layers.by_name:
            yield ("layers", name), "has no effect: this layer is not listed in `order`"
    for name, layer in layers.by_name.items():
        file = layers.contract_file(name)
        if layer.contract and file not in policy.texts and file != f".pice/contracts/{name}.toml":
            yield ("layers", name, "contract"), f"there is no {file}, so pice's own contract is used"
    for name, external in layers.external_contracts.items():
        if not (policy.project.root / external.spec).is_file():
            yield ("external_contracts", name, "spec"), "has no effect: it is no file here, and pice fetches nothing"


def workflow_remarks(policy: Policy, own: Workflow, *, is_users: bool) -> Iterator[Remark]:
    """`own` is one file's part in the policy's workflow."""
    merged, given = policy.workflow, own.model_dump(exclude_unset=True)
    rules = [merged.rules(layer) for layer in (None, *merged.layer_overrides)]
    algorithms = {each.adaptive_algorithm for each in rules}
    for path, value in leaves(given):
        match path:
            case ("defaults", "model") if policy.settings.evaluation.primary.model:
                yield path, "has no effect: evaluation.primary.model in config.toml comes first"
            case ("defaults", "max_parallelism" | "max_global_provider_concurrency") if value > MAX_PARALLELISM:
                yield path, f"pice makes at most {MAX_PARALLELISM} calls at once"
            case ("phases", "evaluate", "adts" | "vec" as algorithm, _) if algorithm not in algorithms:
                yield path, f"has no effect: adaptive_algorithm is not `{algorithm}`"
            case ("review", "trigger") if not merged.review.enabled:
                yield path, "has no effect: review.enabled is not true"
            case ("review", "enabled") if value and not merged.review.trigger:
                yield path, "has no effect: there is no review.trigger. `trigger: always` reviews every change"
            case ("layer_overrides", _, "require_review") if not value and merged.review.active_trigger:
                yield path, "has no effect: to exempt a layer from review.trigger, give it `trigger: false`"
            case ("seams", _) if not merged.phases.evaluate.seam_checks:
                yield path, "has no effect: phases.evaluate.seam_checks is false"
            case (*_, "trigger"):
                yield from ((path, why) for why in _never_equal(policy, value, is_users=is_users))
            case ("defaults", key) if key == _deciding_key(given["defaults"]):
                yield from ((path, why) for why in _out_of_reach(policy, None))
            case ("layer_overrides", str(layer), _) if path[-1] == _deciding_key(given["layer_overrides"][layer]):
                yield from ((path, why) for why in _out_of_reach(policy, layer))


def _deciding_key(given: Collection[str]) -> str | None:
    """The one key of a table at which to say that its confidence cannot be reached."""
    return next((key for key in ("min_confidence", "max_passes", "tier") if key in given), None)


def _never_equal(policy: Policy, trigger: str, *, is_users: bool) -> Iterator[str]:
    layers = list(policy.layers.by_name) if policy.layers else []
    for each in triggers.comparisons(triggers.parse(trigger)):
        text = str(each.value)
        if each.variable == "layer" and text not in (*layers, WHOLE_CHANGE) and not is_users:
            yield no_such_layer(text, layers)
        elif each.variable == "change_scope" and text not in triggers.SCOPES:
            yield f"change_scope is never `{text}`. {nearest(text, list(triggers.SCOPES))}"


def _out_of_reach(policy: Policy, layer: str | None) -> Iterator[str]:
    rules = policy.workflow.rules(layer)
    votes = rules.max_passes * (len(seats(policy, rules.tier, layer)) or _USUAL_SEATS[rules.tier])
    if (best := confidence(votes, 0)) < rules.min_confidence:
        yield (
            f"min_confidence {rules.min_confidence:g} is out of reach: at tier {rules.tier} with max_passes "
            f"{rules.max_passes} the best is {best:g}, so a person decides whatever the graders do not all fail"
        )
