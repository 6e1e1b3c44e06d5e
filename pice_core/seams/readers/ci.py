"""Pipelines of GitHub Actions, GitLab, CircleCI and their like: what they set, and which versions they use."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.nodes import Node
from pice_core.seams.readers.env_files import assignments
from pice_core.seams.readers.facts import Version
from pice_core.seams.readers.manifests import image_version
from pice_core.seams.readers.values import joined, variables

_SETUP = re.compile(r"(node|python|go|ruby|php|java|bun)-version|toolchain")
_EXPRESSION = re.compile(r"\$\{\{\s*(matrix|env)\.([\w-]+)\s*\}\}")
# A job that only runs a linter or a bot is free to use any version.
_RUNS_THE_PROJECT = re.compile(
    r"test|build|\b(?:npm|yarn|pnpm|bun|uv|poetry|tox|bundle|composer|mvnw?|gradlew?|cargo|go|make|rails)\b| -[re] "
)
_RUST_ACTION = re.compile(r"rust-toolchain@(\d[\d.]*)$")


def read_pipeline(file: File) -> Iterator[Fact]:
    for document in file.documents:
        for key, node in document.walk():
            if key in ("env", "variables", "environment"):
                yield from variables(file.path, node, "ci")
            elif key in ("image", "container") and node.text:
                yield from image_version(file.path, node.line, node.text, "ci")
            elif key in ("run", "script", "before_script", "command", "build-args"):
                yield from assignments(file.path, node.text, "ci", node.first_line)
        for job in document["jobs"].entries.values():
            if any(_RUNS_THE_PROJECT.search(step["run"].text) for step in job["steps"]):
                yield from _runtimes(file.path, document, job)


def _runtimes(path: str, workflow: Node, job: Node) -> Iterator[Version]:
    settings = [job["defaults"]["run"], workflow["defaults"]["run"], *job["steps"]]
    given = (value.text for place in settings for value in _values(place["working-directory"], workflow, job))
    watched = (path.text.partition("/")[0] for path in workflow["on"]["push"]["paths"] if "/*" in path.text)
    folders = {joined("", folder) for folder in given if folder} or set(watched)
    folder = folders.pop() if len(folders) == 1 else ""
    for step in job["steps"]:
        if rust := _RUST_ACTION.search(step["uses"].text):
            yield Version(path, step["uses"].line, "rust", rust[1], "ci", folder)
        for key, node in step["with"].entries.items():
            if setup := _SETUP.fullmatch(key):
                for value in _values(node, workflow, job):
                    if value.text[:1].isdigit():
                        yield Version(path, value.line, setup[1] or "rust", value.text, "ci", folder)


def _values(node: Node, workflow: Node, job: Node) -> list[Node]:
    if not (expression := _EXPRESSION.fullmatch(node.text)):
        return [node]
    name, matrix = expression[2], job["strategy"]["matrix"]
    if expression[1] == "env":
        return [job["env"][name] or workflow["env"][name]]
    return [*matrix[name], *(extra[name] for extra in matrix["include"] if extra[name])]
