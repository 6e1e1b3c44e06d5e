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
    model: str | None = None


class ProviderTable(Section):
    """Further keys are the provider's own: `initialize` receives the whole table."""

    model_config = ConfigDict(extra="allow")

    command: Annotated[list[str], Field(min_length=1)] | None = None
    use: str | None = None

    @model_validator(mode="after")
    def _starts_one_way(self) -> Self:
        if self.command and self.use:
            raise ValueError("give `command` or `use`, not both")
        return self


class Grader(Section):
    provider: str | None = None
    model: str | None = None
    effort: str | None = None


class Adversary(Grader):
    enabled: bool = True


class Tiers(Section):
    tier1_models: list[str] = Field(default_factory=list)
    tier2_models: list[str] = Field(default_factory=list)
    tier3_models: list[str] = Field(default_factory=list)
    tier3_agent_team: bool = True


class Grading(Section):
    primary: Grader = Field(default_factory=Grader)
    adversarial: Adversary = Field(default_factory=Adversary)
    tiers: Tiers = Field(default_factory=Tiers)
    max_part_chars: int = Field(default=300_000, ge=2_000, le=900_000)


class Checks(Section):
    run: Commands = Field(default_factory=list)
    setup: Commands = Field(default_factory=list)
    ready: Commands = Field(default_factory=list)
    teardown: Commands = Field(default_factory=list)
    env: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(default_factory=dict)
    cwd: str = ""
    timeout_secs: Seconds = 600
    ready_timeout_secs: Seconds = 30
    prove_timeout_secs: Seconds = 300


class Timeouts(Section):
    start_secs: Seconds = 30
    grade_secs: Seconds = 600
    agent_secs: Seconds = 4 * 3600
    silence_secs: Seconds = 1800
    limit_wait_secs: Seconds = 6 * 3600


class Seams(Section):
    disabled: list[str] = Field(default_factory=list)
    commands: dict[str, Annotated[list[str], Field(min_length=1)]] = Field(default_factory=dict)


class Telemetry(Section):
    enabled: bool = False
    endpoint: str | None = None


class Metrics(Section):
    db_path: str = ".pice/metrics.db"


class Init(Section):
    project_type: str = "auto"


class Memory(Section):
    enabled: bool = False
    store: Literal["project_learnings", "private_state", "both"] = "project_learnings"
    max_recalled_items: int = Field(default=6, ge=0, le=20)
    max_tokens: int = Field(default=1200, ge=0, le=4000)
    retention_days: int = Field(default=90, ge=0, le=3650)
    write_after: tuple[Literal["execute", "handoff"], ...] = ("execute", "handoff")
    read_for: tuple[Literal["prime", "plan", "execute"], ...] = ("prime", "plan", "execute")


class Notifications(Section):
    on_complete: bool = True
    on_gate: bool = True
    on_failure: bool = True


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
