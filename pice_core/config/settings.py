"""`.pice/config.toml`. Every key is optional."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from pice_core.config.unattended import Auto, Box, Sandboxing, Worktree
from pice_core.documents.document import NUMBER, Section

SETTINGS_FILE = ".pice/config.toml"


def _not_blank(command: str) -> str:
    if not command.strip():
        raise ValueError("the command is empty, and would always pass")
    return command


Command = Annotated[str, AfterValidator(_not_blank)]
Commands = Annotated[list[Command], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Seconds = Annotated[float, Field(gt=0), NUMBER]


class Agent(Section):
    name: str | None = None
    """Who plans and implements. By default, an installed agent."""
    model: str | None = None
    """Its model. By default, the agent's own."""


class ProviderTable(Section):
    """Further keys are the provider's own: `initialize` receives the whole table."""

    model_config = ConfigDict(extra="allow")

    command: Annotated[list[str], Field(min_length=1)] | None = None
    """Starts a provider of your own, as a list of words. Further keys go to it."""
    use: str | None = None
    """Or gives a bundled provider another name and [settings](providers.md#keys-of-a-providers-table)."""

    @model_validator(mode="after")
    def _starts_one_way(self) -> Self:
        if self.command and self.use:
            raise ValueError("give `command` or `use`, not both")
        return self


class Grader(Section):
    provider: str | None = None
    """By default, an installed agent; for the adversary, the other vendor's if there is one."""
    model: str | None = None
    """With no provider, a model means `claude-code` for the primary and `codex` for the adversary."""
    effort: str | None = None
    """By default, the provider's own."""


class Adversary(Grader):
    enabled: bool = True
    """Whether the adversary votes too, from tier 2."""


class Tiers(Section):
    tier1_models: list[str] = Field(default_factory=list)
    """The primary's model at this tier. These lists come before the `model` keys."""
    tier2_models: list[str] = Field(default_factory=list)
    """The primary's model, then the adversary's."""
    tier3_models: list[str] = Field(default_factory=list)
    """The primary's model, then the adversary's."""
    tier3_agent_team: bool = True
    """At tier 3, four primaries with different focuses in place of one."""


class Grading(Section):
    primary: Grader = Field(default_factory=Grader)
    adversarial: Adversary = Field(default_factory=Adversary)
    tiers: Tiers = Field(default_factory=Tiers)
    max_part_chars: int = Field(default=300_000, ge=2_000, le=900_000)
    """A larger diff is split."""


class Checks(Section):
    run: Commands = Field(default_factory=list)
    """Commands that every change must pass. This and the next three take one command or a list."""
    setup: Commands = Field(default_factory=list)
    """Run before all commands, a contract's too."""
    ready: Commands = Field(default_factory=list)
    """Tried after `setup` until they pass."""
    teardown: Commands = Field(default_factory=list)
    """Run after all commands."""
    env: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(default_factory=dict)
    """Variables for all commands."""
    cwd: str = ""
    """The folder for the commands of this table. A contract's run at the root."""
    timeout_secs: Seconds = 600
    """For each command."""
    ready_timeout_secs: Seconds = 30
    """For all of `ready`."""
    prove_timeout_secs: Seconds = 300
    """For all of [`--prove`](proof.md)."""


class Timeouts(Section):
    start_secs: Seconds = 30
    """For a provider to start."""
    grade_secs: Seconds = 600
    """For one grade."""
    agent_secs: Seconds = 4 * 3600
    """For one agent's turn."""
    silence_secs: Seconds = 1800
    """An agent that says nothing for this long is ended."""
    limit_wait_secs: Seconds = 6 * 3600
    """The longest wait for a usage limit to lift."""


class Seams(Section):
    disabled: list[str] = Field(default_factory=list)
    """Ids of [seam checks](seams.md) to leave out."""
    commands: dict[str, Annotated[list[str], Field(min_length=1)]] = Field(default_factory=dict)
    """[Seam checks of your own](seams/own-checks.md): a name, and a command as a list of words."""


class Telemetry(Section):
    enabled: bool = False
    """Log aggregate fields to `.pice/telemetry-log.jsonl`."""
    endpoint: str | None = None
    """Also send them here."""


class Metrics(Section):
    db_path: str = ".pice/metrics.db"
    """Until that file exists, one in the state folder is used."""


class Init(Section):
    project_type: str = "auto"


class Memory(Section):
    enabled: bool = False
    """Keep summaries of finished work, and recall them."""
    store: Literal["project_learnings", "private_state", "both"] = "project_learnings"
    """`project_learnings` is `.pice/learnings.md`."""
    max_recalled_items: int = Field(default=6, ge=0, le=20)
    """In one prompt."""
    max_tokens: int = Field(default=1200, ge=0, le=4000)
    """In one prompt; 0 is no limit."""
    retention_days: int = Field(default=90, ge=0, le=3650)
    """0 is for ever."""
    write_after: tuple[Literal["execute", "handoff"], ...] = ("execute", "handoff")
    """Some of these."""
    read_for: tuple[Literal["prime", "plan", "execute"], ...] = ("prime", "plan", "execute")
    """Some of these. Graders never read memory."""


class Notifications(Section):
    on_complete: bool = True
    """The app rings its bell at a pass."""
    on_gate: bool = True
    """And at a gate."""
    on_failure: bool = True
    """And at a failure."""


class Settings(Section):
    provider: Agent = Field(default_factory=Agent)
    providers: dict[str, ProviderTable] = Field(default_factory=dict)
    evaluation: Grading = Field(default_factory=Grading)
    checks: Checks = Field(default_factory=Checks)
    timeouts: Timeouts = Field(default_factory=Timeouts)
    seams: Seams = Field(default_factory=Seams)
    auto: Auto = Field(default_factory=Auto)
    sandbox: Sandboxing = Field(default_factory=Sandboxing)
    box: Box = Field(default_factory=Box)
    worktree: Worktree = Field(default_factory=Worktree)
    telemetry: Telemetry = Field(default_factory=Telemetry)
    metrics: Metrics = Field(default_factory=Metrics)
    init: Init = Field(default_factory=Init)
    memory: Memory = Field(default_factory=Memory)
    notifications: Notifications = Field(default_factory=Notifications)
