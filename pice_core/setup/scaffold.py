"""What `pice init` writes."""

import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pice_core.config import presets
from pice_core.config.policy import PolicyFiles
from pice_core.config.settings import SETTINGS_FILE, Settings
from pice_core.config.workflow import WORKFLOW_FILE
from pice_core.documents.formats import parse_toml
from pice_core.errors import PiceError
from pice_core.git.listing import project_files
from pice_core.layers.scaffold import scaffold_layers
from pice_core.metrics.database import connect, database_path
from pice_core.project import Project
from pice_core.setup import agents
from pice_core.setup.checks import Proposal, propose_checks
from pice_core.setup.ci import github_workflow, own_source
from pice_core.setup.files import Written, write_files
from pice_core.setup.templates import template
from pice_core.text import one_line, toml_string

_GITIGNORE = """\
# This machine's own. The rest of .pice/ is the project's policy: commit it.
backups/
metrics.db*
telemetry-log.jsonl
"""


class Choices(NamedTuple):
    preset: str | None = None
    developer: str | None = None
    checks: Sequence[str] = ()  # those that the user named or confirmed
    hooks: bool = False
    ci: bool = False


class Initialised(NamedTuple):
    created: list[str]
    skipped: list[str]
    backups: list[str]
    updated: list[str]  # edited in place


class Scaffold:
    def __init__(self, project: Project, *, force: bool):
        if project.root == project.home.resolve():
            message = f"{project.root} is your home folder, whose .pice/ holds your own settings and no project's."
            raise PiceError("not-a-project", message, "Run `pice init` in a project.")
        self._project = project
        self._force = force
        self._keeps_config = not force and (project.root / SETTINGS_FILE).exists()

    @cached_property
    def kept_settings(self) -> Settings:
        """Those of a config.toml that will stay, else the defaults."""
        text = PolicyFiles(self._project).read(SETTINGS_FILE) if self._keeps_config else None
        return parse_toml(SETTINGS_FILE, text or "").read_as(Settings)

    async def proposals(self) -> list[Proposal]:
        project = self._project
        files = await project_files(project) if project.git_root else [path.name for path in project.root.iterdir()]
        return propose_checks(project, files)

    async def upgrade(self) -> Written:
        if not (self._project.root / SETTINGS_FILE).exists():
            raise PiceError("not-initialised", f"There is no {SETTINGS_FILE} to upgrade.", "Run `pice init`.")
        return write_files(self._project, await self._layers(), force=self._force)

    async def write(self, choices: Choices, declined: Sequence[Proposal]) -> Initialised:
        """The files to edit are read before any is written, so that a fault in one leaves the project as it was."""
        project, agent = self._project, choices.developer or self.kept_settings.provider.name
        files = {
            SETTINGS_FILE: _new_config(choices, declined),
            WORKFLOW_FILE: presets.text_of(choices.preset),
            ".pice/.gitignore": _GITIGNORE,
            **agents.command_files(agent),
            **(github_workflow(project) if choices.ci else {}),
        }
        edits = self._config_edits(choices) if self._keeps_config else {}
        edits |= agents.hook_edit(project, agent) if choices.hooks else {}
        updated = [name for name in edits if (project.root / name).exists()]
        steps = [
            write_files(project, {name: text for name, text in files.items() if name not in edits}, force=self._force),
            write_files(project, edits, force=True),
            write_files(project, agents.guidance_file(), force=False),  # a skeleton never replaces a project's rules
            write_files(project, await self._layers(), force=self._force),  # last, as they must cover the above
            await self._metrics(),
        ]
        created, skipped, backups = (
            [name for names in column for name in names] for column in zip(*steps, strict=True)
        )
        return Initialised([name for name in created if name not in updated], skipped, backups, updated)

    def notes(self, choices: Choices, result: Initialised) -> Iterator[str]:
        """What is left for the user to do."""
        project = self._project
        if choices.preset and WORKFLOW_FILE in result.skipped:
            yield f"The preset was not applied: delete {WORKFLOW_FILE} first, or add --force."
        if project.git_root is None:
            yield "This is not a git repository yet. After `git init`, `pice layers detect --write` adds layers."
        if choices.hooks and not shutil.which("pice", path=project.env.get("PATH")):
            yield f"The hook calls `{agents.HOOK_COMMAND}`, and pice is not on PATH."
        if choices.hooks and (choices.developer or self.kept_settings.provider.name) == "codex":
            yield "Codex runs a project's hook once you have trusted it, with /hooks."
        if choices.ci:
            yield "In the repository's settings, add ANTHROPIC_API_KEY or OPENAI_API_KEY as a secret."
        if choices.ci and not own_source():
            yield "In the workflow, set PICE_SOURCE to where pice is installed from."

    async def _metrics(self) -> Written:
        """The project's own database. It starts from what was recorded without one."""
        name = self.kept_settings.metrics.db_path
        path, earlier = self._project.root / name, database_path(self._project, name)
        if path.exists():
            return Written([], [name], [])
        path.parent.mkdir(parents=True, exist_ok=True)
        if earlier.exists():
            async with connect(earlier) as db:
                await db.execute("VACUUM INTO ?", [str(path)])
        async with connect(path) as db:
            await db.execute_fetchall("PRAGMA journal_mode = WAL")
        return Written([name], [], [])

    async def _layers(self) -> dict[str, str]:
        return await scaffold_layers(self._project) if self._project.git_root else {}

    def _config_edits(self, choices: Choices) -> dict[str, str]:
        """The config that is there, with its comments, and with what the user has just asked for."""
        import tomlkit

        enabled = self.kept_settings.checks.run
        added = [check for check in choices.checks if check not in enabled]
        before = PolicyFiles(self._project).read(SETTINGS_FILE) or ""
        config = tomlkit.parse(before)
        if choices.developer and config.get("provider", {}).get("name") != choices.developer:
            config.setdefault("provider", {})["name"] = choices.developer
        if added and isinstance(config.setdefault("checks", {}).get("run"), list):
            config["checks"]["run"].extend(added)
        elif added:
            config["checks"]["run"] = [*enabled, *added]
        after = tomlkit.dumps(config)
        return {} if after == before else {SETTINGS_FILE: after}


def _new_config(choices: Choices, declined: Sequence[Proposal]) -> str:
    lines = [f"{toml_string(check)}," for check in choices.checks]
    for proposal in declined:
        notes = "; ".join(filter(None, [proposal.caution, *proposal.behind[:1]]))
        lines.append(f"# {toml_string(proposal.run)}," + (f"  # {one_line(notes, 100)}" if notes else ""))
    return template("config.txt").format(
        provider=f"name = {toml_string(choices.developer)}" if choices.developer else '# name = "claude-code"',
        checks="".join(f"    {line}\n" for line in lines or ['# "make test",']),
    )
