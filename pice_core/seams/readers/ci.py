"""Pipelines of GitHub Actions, GitLab, CircleCI and their like: the variables that they set."""

from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.readers.env_files import assignments
from pice_core.seams.readers.values import variables


def read_pipeline(file: File) -> Iterator[Fact]:
    for document in file.documents:
        for key, node in document.walk():
            if key in ("env", "variables", "environment"):
                yield from variables(file.path, node, "ci")
            elif key in ("run", "script", "before_script", "command", "build-args"):
                yield from assignments(file.path, node.text, "ci", node.first_line)
