"""The versions that CI builds and tests with."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pice_core.seams.files import File
from pice_core.seams.nodes import Node
from pice_core.seams.readers.values import joined
from pice_core.seams.regexes import regex
from pice_core.seams.versions.facts import Version
from pice_core.seams.versions.images import SUBJECTS, installed, named_images, version_of_image, version_variables

_SETS_UP = regex(r"(node|python|go|ruby|php|java|bun)(?:[-_]version)?|(toolchain)")
_ACTION_WITH_A_VERSION = regex(r"(pnpm)/action-setup|install-(poetry)")
_RUST_ACTION = regex(r"rust-toolchain@(\d[\d.]*)$")
_EXPRESSION = regex(r"\$\{\{\s*(matrix|env|inputs)\.([\w.-]+)\s*\}\}")
_A_VERSION = regex(r"[v^~]?(\d[\d.]*)(?:x|\*)?")
# A job that only runs a linter or a bot is free to use any version.
_RUNS_THE_PROJECT = regex(
    r"test|build|releaser|\b(?:npm|yarn|pnpm|bun|uv|poetry|tox|bundle|composer|mvnw?|gradlew?|cargo|go|make|rails|rake)\b"
    r"| -[re] |manage\.py|artisan|\bbin/|\b(?:just|task|turbo|nx)\b"
)
_TRAVIS = {"node_js": "node", "python": "python", "go": "go", "rvm": "ruby", "php": "php"}


def read_workflow(file: File) -> Iterator[Version]:
    """GitHub's, or one of its composite actions."""
    for workflow in file.documents:
        jobs = workflow["jobs"].entries or {"": workflow["runs"]}
        for name, job in jobs.items():
            steps = " ".join(f"{step['run'].text} {step['uses'].text.partition('@')[0]}" for step in job["steps"])
            if not name or job["uses"] or _RUNS_THE_PROJECT.search(re.sub(r"\S*(?:setup|docker/)\S*", "", steps)):
                folder = _folder(workflow, job)
                yield from (replace(version, folder=folder, job=name) for version in _used(file.path, workflow, job))


def _folder(workflow: Node, job: Node) -> str:
    settings = [job["defaults"]["run"], workflow["defaults"]["run"], *job["steps"]]
    given = (value.text for place in settings for value in _values(place["working-directory"], workflow, job))
    triggers = (workflow["on"][event]["paths"] for event in ("push", "pull_request"))
    watched = {path.text.partition("/*")[0] for paths in triggers for path in paths if "/*" in path.text}
    folders = {joined("", folder) for folder in given if folder} or watched - {".github", ".github/workflows"}
    return folders.pop() if len(folders) == 1 else ""


def _used(path: str, workflow: Node, job: Node) -> Iterator[Version]:
    for container in (job["container"], *job["services"].entries.values()):
        image = container["image"] or container
        reference = _EXPRESSION.search(image.text)
        for value in _named(reference, workflow, job) if reference else [image]:
            name = image.text.replace(reference[0], value.text) if reference else image.text
            yield from version_of_image(path, value.line, name, "ci")
    for step in (job, *job["steps"]):
        if rust := _RUST_ACTION.search(step["uses"].text):
            yield Version(path, step["uses"].line, "rust", rust[1], "ci")
        yield from installed(path, step["run"].first_line, step["run"].text, "ci")
        tool = _ACTION_WITH_A_VERSION.search(step["uses"].text)
        for key, node in step["with"].entries.items():
            named = tool if tool and key == "version" else _SETS_UP.fullmatch(key)
            for value in _values(node, workflow, job) if named else ():
                if named and (number := _A_VERSION.fullmatch(value.text)):
                    subject = SUBJECTS.get(named[named.lastindex or 1], "rust")
                    yield Version(path, value.line, subject, number[1].rstrip("."), "ci")


def _values(node: Node, workflow: Node, job: Node) -> list[Node]:
    reference = _EXPRESSION.fullmatch(node.text)
    return _named(reference, workflow, job) if reference else [node]


def _named(reference: re.Match[str], workflow: Node, job: Node) -> list[Node]:
    source, (name, _, field) = reference[1], reference[2].partition(".")
    if source == "env":
        return [job["env"][name] or workflow["env"][name]]
    if source == "inputs":
        return [(workflow["inputs"] or workflow["on"]["workflow_call"]["inputs"])[name]["default"]]
    matrix = job["strategy"]["matrix"]
    entries = [*matrix[name], *(extra[name] for extra in matrix["include"] if extra[name])]
    return [entry[field] for entry in entries] if field else entries


def read_pipeline(file: File) -> Iterator[Version]:
    """GitLab's, CircleCI's and their like, which run in images."""
    yield from named_images(file, "ci")
    yield from version_variables(file, "ci")
    for document in file.documents if file.name == ".travis.yml" else ():
        for key, subject in _TRAVIS.items():
            numbers = ((node, _A_VERSION.fullmatch(node.text)) for node in (document[key], *document[key]))
            yield from (
                Version(file.path, node.line, subject, found[1].rstrip("."), "ci") for node, found in numbers if found
            )
