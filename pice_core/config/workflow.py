"""`workflow.yaml`: how sure a verdict must be, what it may cost, and when a person is asked."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from pice_core.config import triggers
from pice_core.documents.document import NUMBER, Section
from pice_core.results import Decision

WORKFLOW_FILE = ".pice/workflow.yaml"
USER_WORKFLOW_FILE = f"~/{WORKFLOW_FILE}"
MAX_PARALLELISM = 16


def _checked_trigger(text: str) -> str:
    triggers.parse(text)
    return text


Algorithm = Literal["bayesian_sprt", "adts", "vec", "none"]
Tier = Annotated[int, Field(ge=1, le=3), NUMBER]
Confidence = Annotated[float, Field(ge=0, le=1), NUMBER]
Positive = Annotated[int, Field(ge=1), NUMBER]
Count = Annotated[int, Field(ge=0), NUMBER]
Dollars = Annotated[float, Field(ge=0), NUMBER]
AboveZero = Annotated[float, Field(gt=0), NUMBER]
Trigger = Annotated[
    str,
    BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value),
    AfterValidator(_checked_trigger),
]


class Defaults(Section):
    tier: Tier = 2
    """For layers, and a change with no plan. 1 is one grader, 2 adds the adversary, 3 is the team."""
    min_confidence: Confidence = 0.90
    """Short of this, a person decides. No number of votes exceeds 0.966."""
    max_passes: Positive = 5
    """Rounds of votes on one contract."""
    model: str | None = None
    """The primary's model, where config.toml names none."""
    budget_usd: Dollars = 0
    """For each contract in each run; 0 is no cap."""
    cost_cap_behavior: Literal["halt", "warn", "continue"] = "halt"
    """What happens at the budget."""
    max_parallelism: Positive = MAX_PARALLELISM
    """Model calls at once in one run. More than 16 counts as 16."""
    max_global_provider_concurrency: Annotated[int, Field(ge=1, le=32), NUMBER] | None = None
    """The same, over all of the daemon's runs."""


class PlanPhase(Section):
    description: str | None = None
    output: str | None = None
    """New plans go in this path's folder, as in `plans/{feature-id}.md`. By default `.claude/plans/`, or
    `.codex/plans/` for Codex."""


class Retry(Section):
    max_attempts: Positive = 3
    """The first attempt and its repairs."""
    fresh_context: bool = True


class ExecutePhase(Section):
    description: str | None = None
    parallel: bool = True
    """With `--by-layer`, independent layers are built at once."""
    worktree_isolation: bool = True
    """Each in a worktree. Without this, they are built in turn."""
    retry: Retry = Field(default_factory=Retry)


class Sprt(Section):
    prior_alpha: AboveZero = 1
    prior_beta: AboveZero = 1
    accept_threshold: AboveZero = 19
    reject_threshold: AboveZero = 0.053


class Adts(Section):
    divergence_threshold: Annotated[float, Field(ge=0, le=10), NUMBER] = 2.0
    """A wider gap between graders' mean scores raises their effort."""
    max_divergence_escalations: Count = 2
    """How often it may."""


class Vec(Section):
    entropy_floor: AboveZero = 0.01
    """Stop when a pass would move the confidence less than this."""


class EvaluatePhase(Section):
    description: str | None = None
    parallel: bool = True
    """Grade contracts at once, or in dependency order."""
    seam_checks: bool = True
    """Run the [seam checks](seams.md)."""
    adaptive_algorithm: Algorithm = "bayesian_sprt"
    """When to stop voting."""
    sprt: Sprt = Field(default_factory=Sprt)
    adts: Adts = Field(default_factory=Adts)
    vec: Vec = Field(default_factory=Vec)
    model_override: dict[str, str] = Field(default_factory=dict)
    """The primary's model, by layer."""


class Phases(Section):
    plan: PlanPhase = Field(default_factory=PlanPhase)
    execute: ExecutePhase = Field(default_factory=ExecutePhase)
    evaluate: EvaluatePhase = Field(default_factory=EvaluatePhase)


class LayerOverride(Section):
    tier: Tier | None = None
    """For this layer, in place of the default."""
    min_confidence: Confidence | None = None
    """For this layer, in place of the default."""
    max_passes: Positive | None = None
    """For this layer, in place of the default."""
    budget_usd: Dollars | None = None
    """For this layer, in place of the default."""
    require_review: bool | None = None
    """`true` always raises a gate; `false` exempts nothing."""
    trigger: Trigger | None = None
    """In place of `review.trigger`, even with review off."""
    adaptive_algorithm: Algorithm | None = None
    """For this layer, in place of the default."""
    retry_on_reject: Count | None = None
    """The higher of this and `review.retry_on_reject` counts."""


class Review(Section):
    enabled: bool = False
    """Whether `trigger` counts."""
    trigger: Trigger | None = None
    """A layer that passes waits for a person when [this](#triggers) holds."""
    timeout_hours: Annotated[float, Field(gt=0, le=87_600), NUMBER] = 24
    """How long a trigger's gate waits."""
    on_timeout: Decision = "reject"
    """What then becomes of it."""
    notification: str = "stdout"
    retry_on_reject: Count = 0
    """Rejections that a gate takes before one is final."""

    @property
    def active_trigger(self) -> str | None:
        return self.trigger if self.enabled else None


@dataclass(frozen=True)
class Rules:
    """The workflow as it applies to one contract."""

    tier: int
    min_confidence: float
    max_passes: int
    budget_usd: float
    adaptive_algorithm: Algorithm
    trigger: str | None
    retry_on_reject: int


class Workflow(Section):
    schema_version: Annotated[Literal["0.2"], BeforeValidator(str)] = "0.2"
    """The only version."""
    defaults: Defaults = Field(default_factory=Defaults)
    phases: Phases = Field(default_factory=Phases)
    layer_overrides: dict[str, LayerOverride] = Field(default_factory=dict)
    review: Review = Field(default_factory=Review)
    seams: dict[str, list[str]] = Field(default_factory=dict)
    """Check ids by boundary, as in `"api↔frontend": [openapi_compliance]`; `<->` also works. Replaces layers.toml's
    list for that boundary."""

    def override(self, layer: str | None) -> LayerOverride:
        return self.layer_overrides.get(layer or "") or LayerOverride()

    def rules(self, layer: str | None) -> Rules:
        """For a layer, or with None for the plan's contract."""
        own, defaults, review = self.override(layer), self.defaults, self.review
        return Rules(
            tier=own.tier or defaults.tier,
            min_confidence=defaults.min_confidence if own.min_confidence is None else own.min_confidence,
            max_passes=own.max_passes or defaults.max_passes,
            budget_usd=defaults.budget_usd if own.budget_usd is None else own.budget_usd,
            adaptive_algorithm=own.adaptive_algorithm or self.phases.evaluate.adaptive_algorithm,
            trigger="true" if own.require_review else own.trigger or review.active_trigger,
            retry_on_reject=max(own.retry_on_reject or 0, review.retry_on_reject),
        )

    @property
    def parallelism(self) -> int:
        """How many model calls may be under way at once."""
        overall = self.defaults.max_global_provider_concurrency or MAX_PARALLELISM
        return min(self.defaults.max_parallelism, MAX_PARALLELISM, overall)
