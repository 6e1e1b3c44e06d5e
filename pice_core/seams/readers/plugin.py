"""Which reader takes which files."""

import re
from collections.abc import Iterator

from pice_core.seams.extraction import Extractor
from pice_core.seams.facts import Fact, Package
from pice_core.seams.files import SOURCE, File
from pice_core.seams.readers import ci, compose, config_files, dockerfile, env_files, kubernetes, manifests
from pice_core.seams.readers.facts import Workspace

_YAML = r"\.ya?ml(?:\.(?:example|sample|dist))?$"
_DEPLOYS = re.compile(r"^(?:services|kind|configMapGenerator):", re.M)


def _named(*names: str) -> str:
    return rf"(?:^|/)(?:{'|'.join(names)})$"


def _read_deployment(file: File) -> Iterator[Fact]:
    """Compose files and Kubernetes manifests go by any name, so they are told by what they hold."""
    if not _DEPLOYS.search(file.text):
        return
    if "{{" in file.text and ("templates/" in file.path or ".Values" in file.text):
        yield from kubernetes.read_template(file)
    elif "apiVersion" in file.text or "compose" in file.name or re.search("image:|build:|depends_on:", file.text):
        for document in file.documents:
            if document["kind"]:
                yield from kubernetes.read_manifest(file.path, document)
            elif compose.is_compose(document) and "jobs" not in document:
                yield from compose.read_compose(file, document)


EXTRACTORS = [
    Extractor(
        _named(
            r"package\.json|pyproject\.toml|setup\.py|manage\.py|requirements\.txt|Pipfile|go\.mod|Gemfile",
            r"composer\.json|pom\.xml|build\.gradle(?:\.kts)?|Cargo\.toml|[^/]+\.csproj",
        ),
        lambda file: [Package(file.path, 1)],
    ),
    Extractor(
        _named(r"[^/]+\.(?:sh|service|mk)|Makefile|[Jj]ustfile|Procfile[^/]*|(?:fly|wrangler|netlify)[^/]*\.toml"),
        env_files.read_script,
    ),
    Extractor(
        _named(
            r"(?:Docker|Container)file(?:[._-](?![^/]*(?:dockerignore|md|py|rb|go|[jt]s)$)[^/]+)?|[^/]+\.[Dd]ockerfile"
        ),
        dockerfile.read_dockerfile,
    ),
    Extractor(
        _named(r"(?:vite|next|nuxt|vue|webpack)\.config\.\w+|setupProxy\.js|package\.json|proxy\.conf\.json"),
        env_files.read_dev_proxy,
        keywords=("localhost:", "127.0.0.1:"),
    ),
    Extractor(rf"(?:[cC]onst(?:ant)?s?|[eE]nv_?(?:[kK]eys|[vV]ars)){SOURCE}", env_files.read_constants),
    Extractor(r"\.(?:sh|py|rb|php|[cm]?[jt]s)$", env_files.read_probe_script, keywords=("//localhost", "//127.0.0.1")),
    Extractor(_YAML, _read_deployment, keywords=("services:", "kind:")),
    Extractor(_named(r"values(?:[._-][^/]+)?\.ya?ml"), kubernetes.read_chart_values),
    Extractor(
        _named(
            r"\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml|\.circleci/config\.yml",
            r"(?:\.gitlab-ci|bitbucket-pipelines|azure-pipelines|\.travis|\.drone)\.yml",
        ),
        ci.read_pipeline,
    ),
    Extractor(
        _named(
            r"\.(?:node|python|ruby|java|go|php|bun)-version|\.nvmrc|runtime\.txt|rust-toolchain(?:\.toml)?",
            r"\.tool-versions|\.?mise\.toml",
        ),
        manifests.read_version_file,
    ),
    Extractor(_named(r"package\.json"), manifests.read_package_json),
    Extractor(_named(r"pnpm-workspace\.yaml"), lambda file: [Workspace(file.path, 1)]),
    Extractor(_named(r"composer\.json"), manifests.read_composer_json),
    Extractor(_named(r"pyproject\.toml"), manifests.read_pyproject),
    Extractor(_named(r"requirements\.txt"), manifests.read_requirements),
    Extractor(_named(r"Cargo\.toml"), manifests.read_cargo_toml),
    Extractor(_named(r"go\.mod"), manifests.read_go_mod),
    Extractor(_named("Gemfile"), manifests.read_gemfile),
    Extractor(_named(r"pom\.xml|build\.gradle(?:\.kts)?"), manifests.read_java_build),
    Extractor(_named(r"(?:application|bootstrap)(?:-[\w-]+)?\.(?:properties|ya?ml)"), config_files.read_spring_config),
    Extractor(
        r"(?:^|/)config/(?!.*compose).*\.ya?ml$|\.prisma$",
        config_files.read_embedded_variables,
        keywords=("ENV", "env(", "${"),
    ),
    Extractor(
        _named(
            r"[^/]+\.(?:conf(?:\.template)?|cnf|ini)|Caddyfile|haproxy\.cfg|gunicorn[^/]*\.py|(?:puma|unicorn)\.rb",
            r"config/database\.yml|(?:prometheus[^/]*|serverless)\.ya?ml|(?:fly|railway)[^/]*\.toml|vercel\.json",
        ),
        config_files.read_settings,
    ),
]
