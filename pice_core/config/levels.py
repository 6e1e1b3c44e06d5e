"""The workflow in force: pice's defaults, then the project's file, then the user's. Every fault is collected."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from pice_core.config.boundaries import Boundary, Declarations, no_such_layer, read_seams
from pice_core.config.floors import Violation, tighten
from pice_core.config.workflow import USER_WORKFLOW_FILE, WORKFLOW_FILE, Workflow
from pice_core.documents.document import Document, KeyPath, dotted
from pice_core.documents.formats import parse_toml, parse_yaml
from pice_core.documents.problems import InvalidFile, Problem
from pice_core.layers.definition import LAYERS_FILE, Layers

type Read = Callable[[str], str | None]
_STATUSES = WORKFLOW_INVALID, SEAMS_INVALID, SEAM_FLOOR = (
    "workflow-validation-failed",
    "merged-seam-validation-failed",
    "seam-floor-violation",
)


@dataclass
class Levels:
    """What could be made of the files. It is fit to judge by only once `require_valid` has passed."""

    workflow: Workflow = field(default_factory=Workflow)
    seams: dict[Boundary, list[str]] = field(default_factory=dict)
    files: list[tuple[Document, Workflow]] = field(default_factory=list)  # each that exists, on its own
    errors: dict[Problem, str] = field(default_factory=dict)  # each with its status
    violations: list[dict[str, object]] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def require_valid(self) -> None:
        if self.errors:
            status = min(self.errors.values(), key=_STATUSES.index)
            raise InvalidFile(list(self.errors), status, **({"violations": self.violations} if self.violations else {}))


def read_levels(read: Read, layers: Layers | None, checks: Sequence[str]) -> Levels:
    """`checks` are the ids that a seam may name."""
    reader = _Reader(read, list(layers.by_name) if layers else [], checks)
    if layers and layers.seams:
        reader.add_layers_file(layers)
    reader.add_project()
    reader.add_user()
    return reader.levels


class _Reader:
    def __init__(self, read: Read, layers: Collection[str], checks: Sequence[str]):
        self._read = read
        self._layers = layers
        self._checks = checks
        self.levels = Levels()

    def add_layers_file(self, layers: Layers) -> None:
        document = parse_toml(LAYERS_FILE, self._read(LAYERS_FILE) or "")
        declared = read_seams(document, layers.seams, self._layers, self._checks)
        self._fail(declared.errors + declared.strays, SEAMS_INVALID)
        self.levels.seams = {boundary: seam.checks for boundary, seam in declared.seams.items()}

    def add_project(self) -> None:
        if opened := self._open(WORKFLOW_FILE):
            document, self.levels.workflow = opened
            self._add_references(document, self.levels.workflow, is_users=False)

    def add_user(self) -> None:
        if not (opened := self._open(USER_WORKFLOW_FILE)):
            return
        document, user = opened
        self._add_references(document, user, is_users=True)
        overrides = {name: own for name, own in user.layer_overrides.items() if name in self._layers}
        tightened = tighten(self.levels.workflow, user.model_copy(update={"layer_overrides": overrides}))
        self.levels.workflow = tightened.workflow
        for path, why in tightened.ignored.items():
            if path not in self._stray_keys(user):
                self.levels.warnings.append(document.problem(path, f"has no effect: {why}"))
        for violation in tightened.violations:
            self._violate(document, violation, WORKFLOW_INVALID)

    def _open(self, name: str) -> tuple[Document, Workflow] | None:
        try:
            if (text := self._read(name)) is None:
                return None
            document = parse_yaml(name, text)
        except InvalidFile as error:
            self._fail(error.problems)
            return None
        workflow, problems = document.salvage(Workflow)
        self._fail(problems)
        self.levels.files.append((document, workflow))
        return document, workflow

    def _add_references(self, document: Document, workflow: Workflow, *, is_users: bool) -> None:
        declared = read_seams(document, workflow.seams, self._layers, self._checks)
        self._fail(declared.errors)
        self._add_seams(document, declared, is_users=is_users)
        unknown = self._stray_keys(workflow)
        strays = [document.problem(path, no_such_layer(str(path[-1]), self._layers)) for path in unknown]
        # One user's file serves all of their projects, and a project without layers has none to misname.
        if is_users or not self._layers:
            self.levels.warnings += [
                p._replace(message=f"has no effect: {p.message}") for p in strays + declared.strays
            ]
        else:
            self._fail(strays + declared.strays)

    def _add_seams(self, document: Document, declared: Declarations, *, is_users: bool) -> None:
        seams = self.levels.seams
        for boundary, (key, checks) in declared.seams.items():
            standing = seams.get(boundary, [])
            if standing and not checks:
                reason = f"an empty list would drop the project's checks on this boundary: {', '.join(standing)}"
                self._violate(document, Violation(("seams", key), standing, checks, reason), SEAM_FLOOR)
            else:
                seams[boundary] = list(dict.fromkeys(standing + checks)) if is_users else checks

    def _violate(self, document: Document, violation: Violation, status: str) -> None:
        self._fail([document.problem(violation.path, violation.reason)], status)
        path, project, user, reason = violation
        self.levels.violations.append({"field": dotted(path), "project": project, "user": user, "reason": reason})

    def _fail(self, problems: Sequence[Problem], status: str = WORKFLOW_INVALID) -> None:
        self.levels.errors |= dict.fromkeys(problems, status)

    def _stray_keys(self, workflow: Workflow) -> list[KeyPath]:
        """Those that name a layer which the project lacks."""
        paths: list[KeyPath] = [("layer_overrides", name) for name in workflow.layer_overrides]
        paths += [("phases", "evaluate", "model_override", name) for name in workflow.phases.evaluate.model_override]
        return [path for path in paths if path[-1] not in self._layers]
