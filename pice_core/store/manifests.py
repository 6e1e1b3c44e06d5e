"""The manifest file, which other tools read and pice never does."""

import msgspec

from pice_core.manifest import manifest
from pice_core.project import Project
from pice_core.saving import save
from pice_core.state import ERRAND, FeatureState


def write_manifest(project: Project, state: FeatureState) -> None:
    if state.feature.startswith(ERRAND):
        return
    path = project.state_dir / f"{state.feature}.manifest.json"
    save(path, msgspec.json.format(msgspec.json.encode(manifest(state, project.root_hash))) + b"\n")
