"""The tables of config.toml for work that nobody watches. docs/unattended.md describes their keys."""

from typing import Literal

from pydantic import Field

from pice_core.documents.document import Section

Toolchain = Literal["node", "python", "rust", "go", "java", "php", "android"]


class Auto(Section):
    max_rounds: int = Field(default=100, ge=1)
    max_hours: float = Field(default=8, gt=0)
    max_cost_usd: float = Field(default=50, gt=0)
    max_stalls: int = Field(default=3, ge=1)
    retry_secs: float = Field(default=2, gt=0)
    critic: str | None = None  # a provider's name; by default the one that implements
    critic_model: str | None = None


class Sandboxing(Section):
    mounts: list[str] = Field(default_factory=list)  # PATH, or PATH:rw
    setup_on_host: bool = False


class Box(Section):
    engine: list[str] | None = Field(default=None, min_length=1)
    image: str | None = None  # used as it is, in place of one built from the Containerfile
    base_image: str = "docker.io/library/node:22-bookworm"
    toolchains: list[Toolchain] = Field(default=["node", "python"])
    user: str | None = None
    network: str = "host"
    restart: Literal["no", "always", "unless-stopped", "on-failure"] = "unless-stopped"
    log_max_size: str = "10m"
    log_max_files: int = Field(default=3, ge=1)
    env: list[str] = Field(default_factory=list)  # further variables to pass in, by name
    run_args: list[str] = Field(default_factory=list)


class Worktree(Section):
    bring: list[str] = Field(default_factory=list)  # globs of ignored files to copy in
    setup: str | None = None
