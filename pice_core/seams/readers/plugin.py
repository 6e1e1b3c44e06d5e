"""Which reader takes which files."""

import re
from collections.abc import Iterator

from pice_core.seams.extraction import Extractor, named
from pice_core.seams.facts import Fact, Package
from pice_core.seams.files import File
from pice_core.seams.readers import ci, compose, dockerfile, env_files, helm, kubernetes, manifests
from pice_core.seams.regexes import regex

_YAML = r"\.ya?ml(?:\.(?:example|sample|dist))?$"
_DEPLOYS = regex(r"^(?:services|kind|configMapGenerator):", re.M)


def _read_deployment(file: File) -> Iterator[Fact]:
    """Compose files and Kubernetes manifests go by any name, so they are told by what they hold."""
    if not _DEPLOYS.search(file.text):
        return
    if "{{" in file.text and ("templates/" in file.path or ".Values" in file.text):
        yield from helm.read_template(file)
    elif "apiVersion" in file.text or "compose" in file.name or re.search("image:|build:|depends_on:", file.text):
        for document in file.documents:
            if document["kind"]:
                yield from kubernetes.read_manifest(file.path, document)
            elif compose.is_compose(document) and "jobs" not in document:
                yield from compose.read_compose(file, document)


EXTRACTORS = [
    Extractor(
        named(
            r"package\.json|pyproject\.toml|setup\.py|manage\.py|requirements\.txt|Pipfile|go\.mod|Gemfile",
            r"composer\.json|pom\.xml|build\.gradle(?:\.kts)?|Cargo\.toml|[^/]+\.csproj",
        ),
        lambda file: [Package(file.path, 1)],
    ),
    Extractor(
        named(r"[^/]+\.(?:sh|service|mk)|Makefile|[Jj]ustfile|Procfile[^/]*|(?:fly|wrangler|netlify)[^/]*\.toml"),
        env_files.read_script,
    ),
    Extractor(
        named(
            r"(?:Docker|Container)file(?:[._-](?![^/]*(?:dockerignore|md|py|rb|go|[jt]s)$)[^/]+)?|[^/]+\.[Dd]ockerfile"
        ),
        dockerfile.read_dockerfile,
    ),
    Extractor(_YAML, _read_deployment, keywords=("services:", "kind:")),
    Extractor(named(r"values(?:[._-][^/]+)?\.ya?ml"), helm.read_chart_values),
    Extractor(
        named(
            r"\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml|\.circleci/config\.yml",
            r"(?:\.gitlab-ci|bitbucket-pipelines|azure-pipelines|\.travis|\.drone)\.yml",
        ),
        ci.read_pipeline,
    ),
    Extractor(named(r"package\.json"), manifests.read_scripts),
]
