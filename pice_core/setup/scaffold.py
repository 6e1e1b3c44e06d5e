"""What `pice init` writes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pice_core.config import presets
from pice_core.config.policy import PolicyFiles
from pice_core.config.settings import SETTINGS_FILE, Settings
from pice_core.config.workflow import WORKFLOW_FILE
from pice_core.documents.formats import parse_toml
from pice_core.errors import PiceError
from pice_core.git.overview import project_files
from pice_core.layers.scaffold import scaffold_layers
from pice_core.project import Project
from pice_core.setup.checks import Proposal, propose_checks
from pice_core.setup.files import Written, write_files
from pice_core.text import one_line

_GITIGNORE = "# This machine's own. The rest of .pice/ is the project's policy: commit it.\nbackups/\nmetrics.db*\n"


class Choices(NamedTuple):
    preset: str | None = None
    developer: str | None = None
    checks: Sequence[str] = ()  # those that the user named or confirmed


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

    def enabled_checks(self) -> list[str]:
        """Those in a config.toml that will be kept."""
        text = PolicyFiles(self._project).read(SETTINGS_FILE) if self._keeps_config else None
        return parse_toml(SETTINGS_FILE, text).read_as(Settings).checks.run if text else []

    async def proposals(self) -> list[Proposal]:
        project = self._project
        files = await project_files(project) if project.git_root else [path.name for path in project.root.iterdir()]
        return propose_checks(project, files)

    async def upgrade(self) -> Written:
        if not (self._project.root / SETTINGS_FILE).exists():
            raise PiceError("not-initialised", f"There is no {SETTINGS_FILE} to upgrade.", "Run `pice init`.")
        return write_files(self._project, await self._layers(), force=self._force)

    async def write(self, choices: Choices, declined: Sequence[Proposal]) -> Initialised:
        files = {
            SETTINGS_FILE: _new_config(choices, declined),
            WORKFLOW_FILE: presets.text_of(choices.preset),
            ".pice/.gitignore": _GITIGNORE,
            **await self._layers(),
        }
        edits = self._config_edits(choices) if self._keeps_config else {}
        written = write_files(self._project, {n: t for n, t in files.items() if n not in edits}, force=self._force)
        edited = write_files(self._project, edits, force=True)
        return Initialised(written.created, written.skipped, written.backups + edited.backups, edited.created)

    async def _layers(self) -> dict[str, str]:
        return await scaffold_layers(self._project) if self._project.git_root else {}

    def _config_edits(self, choices: Choices) -> dict[str, str]:
        """The config that is there, with its comments, and with what the user has just asked for."""
        import tomlkit

        enabled = self.enabled_checks()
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


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")  # JSON's escapes are TOML's too


def _new_config(choices: Choices, declined: Sequence[Proposal]) -> str:
    lines = [f"{_quoted(check)}," for check in choices.checks]
    for proposal in declined:
        notes = "; ".join(filter(None, [proposal.caution, *proposal.behind[:1]]))
        lines.append(f"# {_quoted(proposal.run)}," + (f"  # {one_line(notes, 100)}" if notes else ""))
    template = Path(__file__).with_name("config_template.txt").read_text(encoding="utf-8")
    return template.format(
        provider=f"name = {_quoted(choices.developer)}" if choices.developer else '# name = "claude-code"',
        checks="".join(f"    {line}\n" for line in lines or ['# "make test",']),
    )
