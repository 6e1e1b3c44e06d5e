"""The tables of config.toml for work that nobody watches."""

from typing import Literal

from pydantic import Field

from pice_core.documents.document import Section

Toolchain = Literal["node", "python", "rust", "go", "java", "php", "android"]


class Auto(Section):
    max_rounds: int = Field(default=100, ge=1)
    """Over all runs of one piece of work."""
    max_hours: float = Field(default=8, gt=0)
    """Of work: sleep and waits for a usage limit do not count."""
    max_cost_usd: float = Field(default=50, gt=0)
    """Of the cost that providers report or can price."""
    max_stalls: int = Field(default=3, ge=1)
    """Since the last new state, a round that changes nothing counts 1 (0.75 if it finishes its step), and one that goes
    back counts 2."""
    retry_secs: float = Field(default=2, gt=0)
    """The wait after an agent crashes. It is tried three more times, each after five times as long."""
    critic: str | None = None
    """A provider's name; by default the executor's. `--no-critic` leaves it out."""
    critic_model: str | None = None
    """By default, the executor's."""


class Sandboxing(Section):
    mounts: list[str] = Field(default_factory=list)
    """More paths to see inside, such as a database's socket. `PATH:rw` may be written."""
    setup_on_host: bool = False
    """Run `setup`, `ready` and `teardown` outside, as `docker compose` needs. An agent can edit the files that they
    read."""


class Box(Section):
    engine: list[str] | None = Field(default=None, min_length=1)
    """The command, as a list with its global flags. By default `podman`, else `docker`."""
    image: str | None = None
    """Use this image, and build none."""
    base_image: str = "docker.io/library/node:26-bookworm"
    """Debian or Ubuntu, with Node 26."""
    toolchains: list[Toolchain] = Field(default=["node", "python"])
    """Installed from the base image's packages."""
    user: str | None = None
    """`UID:GID`. By default, yours."""
    network: str = "host"
    """As the engine's `--network` takes it."""
    restart: Literal["no", "always", "unless-stopped", "on-failure"] = "unless-stopped"
    """The engine's restart policy."""
    log_max_size: str = "10m"
    """Of the container's log."""
    log_max_files: int = Field(default=3, ge=1)
    """Podman keeps one."""
    env: list[str] = Field(default_factory=list)
    """Names of more variables to pass in."""
    run_args: list[str] = Field(default_factory=list)
    """More flags for `create`."""


class Worktree(Section):
    bring: list[str] = Field(default_factory=list)
    """Globs of ignored files to copy in, such as `.env`."""
    setup: str | None = None
    """A command that makes a worktree ready to test in, such as `npm ci`. Installing into a virtual environment that
    was neither copied nor overlaid changes it for you too."""
