"""Everything in a project that decides how a change is judged."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pice_core.config.boundaries import Boundary, wrong_checks
from pice_core.config.levels import Levels, read_levels
from pice_core.config.providers import unknown_providers
from pice_core.config.seam_catalog import CATEGORIES
from pice_core.config.settings import SETTINGS_FILE, Settings
from pice_core.config.workflow import USER_WORKFLOW_FILE, WORKFLOW_FILE, Workflow
from pice_core.documents.formats import parse_toml
from pice_core.documents.problems import InvalidFile, Problem, read_text
from pice_core.layers.definition import LAYERS_FILE, Layers, read_layers
from pice_core.project import Project

GUIDANCE_FILE = "AGENTS.md"
_SUFFIXES = (".toml", ".yaml", ".yml", ".json", ".md", ".txt")
_NOT_POLICY = (".pice/learnings.md", ".pice/backups/")


def is_policy(name: str) -> bool:
    in_folder = name.startswith(".pice/") and name.endswith(_SUFFIXES) and not name.startswith(_NOT_POLICY)
    return in_folder or name == GUIDANCE_FILE


@dataclass(frozen=True)
class PolicyFiles:
    """The files on disk, but for those in `overlay`, where None stands for a file that does not count."""

    project: Project
    overlay: Mapping[str, str | None] = field(default_factory=dict)

    def read(self, name: str) -> str | None:
        return self.overlay[name] if name in self.overlay else read_text(self.project.root / name, name)

    def names(self, layers: Layers | None) -> list[str]:
        on_disk = [self.project.name_of(path) for path in (self.project.root / ".pice").rglob("*") if path.is_file()]
        contracts = map(layers.contract_file, layers.by_name) if layers else ()
        return sorted({GUIDANCE_FILE, *filter(is_policy, on_disk), *contracts, *self.overlay})


@dataclass(frozen=True)
class Policy:
    """Read once, so that nothing an agent writes during a run can reach it."""

    project: Project
    texts: Mapping[str, str]  # every policy file that exists, by name
    settings: Settings
    workflow: Workflow
    layers: Layers | None
    seams: Mapping[Boundary, list[str]] = field(default_factory=dict)  # the check ids declared for each boundary

    @property
    def guidance(self) -> str:
        return self.texts.get(GUIDANCE_FILE, "")


def read_settings(files: PolicyFiles) -> tuple[Settings, list[Problem]]:
    """The keys that are right, and every fault in the others. Broken syntax is raised."""
    if (text := files.read(SETTINGS_FILE)) is None:
        return Settings(), []
    document = parse_toml(SETTINGS_FILE, text)
    settings, problems = document.salvage(Settings)
    broken = {problem.field.partition(".")[0] for problem in problems}
    if "providers" not in broken:
        problems += unknown_providers(document, settings, files.project.env)
    if "seams" not in broken:
        wrong = wrong_checks(settings.seams.disabled, seam_check_ids(settings))
        problems += [document.problem(("seams", "disabled", index), why) for index, why in wrong]
    return settings, problems


def load_settings(files: PolicyFiles) -> Settings:
    settings, problems = read_settings(files)
    if problems:
        raise InvalidFile(problems)
    return settings


def seam_check_ids(settings: Settings) -> list[str]:
    return [*CATEGORIES, *settings.seams.commands]


def load_layers(files: PolicyFiles) -> Layers | None:
    text = files.read(LAYERS_FILE)
    return None if text is None else read_layers(parse_toml(LAYERS_FILE, text))


def read_workflows(files: PolicyFiles, layers: Layers | None, settings: Settings) -> Levels:
    def read(name: str) -> str | None:
        is_users = name == USER_WORKFLOW_FILE
        return read_text(files.project.home / WORKFLOW_FILE, name) if is_users else files.read(name)

    return read_levels(read, layers, seam_check_ids(settings))


def load_policy(files: PolicyFiles) -> Policy:
    settings, layers = load_settings(files), load_layers(files)
    levels = read_workflows(files, layers, settings)
    levels.require_valid()
    texts = {name: text for name in files.names(layers) if (text := files.read(name)) is not None}
    return Policy(files.project, texts, settings, levels.workflow, layers, levels.seams)
