"""Who plays each part. A provider that the config names is never swapped for another."""

import shutil
from collections.abc import Mapping
from typing import NamedTuple

from pice_core.config.policy import Policy
from pice_core.config.providers import bundled_program

GET_AN_AGENT = (
    "Install Claude Code (`npm install -g @anthropic-ai/claude-code`) or Codex (`npm install -g @openai/codex`) "
    "and log in to it."
)
_FOCUSES = ("correctness", "security", "tests", "integration")
# PICE 0.9 wrote these into every config, whatever graders the user went on to name.
_TEMPLATE_MODELS = ["claude-fable-5", "gpt-5.5"]


class _Vendor(NamedTuple):
    program: str
    api: str  # the provider that grades with the vendor's key where the program is not installed
    key: str


_VENDORS = {
    "claude-code": _Vendor("claude", "anthropic", "ANTHROPIC_API_KEY"),
    "codex": _Vendor("codex", "openai", "OPENAI_API_KEY"),
}
AGENTS = tuple(_VENDORS)


class Seat(NamedTuple):
    """One vote in each pass. It goes to the first of `providers` that is installed and logged in."""

    role: str
    providers: tuple[str, ...]
    model: str | None
    effort: str | None


def vendor_of(provider: str) -> str:
    return _VENDORS[provider].api if provider in _VENDORS else provider


def program_of(agent: str, env: Mapping[str, str]) -> str:
    """The command that starts one of AGENTS."""
    return (agent == "codex" and env.get("PICE_CODEX_CLI")) or _VENDORS[agent].program


def _is_installed(agent: str, policy: Policy) -> bool:
    env = policy.project.env
    table = policy.settings.providers.get(agent)
    is_redefined = table and (table.command or table.use)
    return bool(is_redefined or shutil.which(program_of(agent, env), path=env.get("PATH")))


def implementers(policy: Policy) -> list[str]:
    named = policy.settings.provider.name
    return [named] if named else [agent for agent in _VENDORS if _is_installed(agent, policy)]


def _as_grader(name: str, policy: Policy) -> str | None:
    """None for an agent that is neither installed nor reachable through its vendor's key."""
    if name not in _VENDORS or _is_installed(name, policy):
        return name
    return _VENDORS[name].api if policy.project.env.get(_VENDORS[name].key) else None


def _own_grader(policy: Policy) -> str | None:
    """An implementer other than the two agents also grades, but not an ACP agent, which cannot be isolated."""
    name = policy.settings.provider.name
    return None if not name or name in _VENDORS or bundled_program(name, policy.settings) == "acp" else name


def _graders(policy: Policy) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The candidates for primary and for adversary."""
    settings = policy.settings
    first, second = settings.evaluation.primary, settings.evaluation.adversarial
    available = tuple(filter(None, (_as_grader(agent, policy) for agent in _VENDORS)))
    # A model's name means nothing to another vendor, so naming one fixes the provider too.
    named_primary = first.provider or ("claude-code" if first.model else _own_grader(policy))
    named_adversary = second.provider or ("codex" if second.model else None)
    primary = (_as_grader(named_primary, policy) or named_primary,) if named_primary else available
    if named_adversary:
        return primary, (_as_grader(named_adversary, policy) or named_adversary,)
    if named_primary and named_primary not in _VENDORS:
        # Whoever chose a provider of their own has not agreed to a vendor seeing the code.
        return primary, primary
    return primary, (*(name for name in available if name not in primary[:1]), *primary[:1])


def _models(policy: Policy, tier: int, layer: str | None, primary: tuple[str, ...]) -> tuple[str | None, str | None]:
    """The primary's model and the adversary's; None leaves the choice to the provider."""
    grading, workflow = policy.settings.evaluation, policy.workflow
    listed: list[str] = getattr(grading.tiers, f"tier{tier}_models")
    if listed == _TEMPLATE_MODELS[:tier]:
        listed = []
    is_claude = primary[:1] in (("claude-code",), ("anthropic",))
    fallback = workflow.defaults.model if is_claude or workflow.defaults.model not in ("sonnet", "opus") else None
    overridden = workflow.phases.evaluate.model_override.get(layer or "")
    return (
        overridden or next(iter(listed), None) or grading.primary.model or fallback,
        next(iter(listed[1:]), None) or grading.adversarial.model,
    )


def seats(policy: Policy, tier: int, layer: str | None) -> list[Seat]:
    """One pass's graders. Empty if there is nobody to ask."""
    grading = policy.settings.evaluation
    primary, adversary = _graders(policy)
    primary_model, adversary_model = _models(policy, tier, layer, primary)
    if adversary == primary and not grading.adversarial.provider:
        adversary_model = adversary_model or primary_model
    roles = _FOCUSES if tier == 3 and grading.tiers.tier3_agent_team else ("primary",)
    result = [
        Seat(role, primary[:1] if primary_model else primary, primary_model, grading.primary.effort) for role in roles
    ]
    if tier >= 2 and grading.adversarial.enabled:
        effort = grading.adversarial.effort or None
        if tier == 3 and effort not in ("xhigh", "max"):
            effort = "high"
        result.append(Seat("adversarial", adversary[:1] if adversary_model else adversary, adversary_model, effort))
    return [seat for seat in result if seat.providers]
