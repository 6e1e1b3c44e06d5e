"""The extractors and the check in this folder."""

from pice_core.seams.extraction import Extractor, named
from pice_core.seams.problems import Check
from pice_core.seams.versions import images, manifests, pipelines
from pice_core.seams.versions.check import find_skew, has_two_sides
from pice_core.seams.versions.facts import Workspace

_DOCKERFILE = r"(?:[Dd]ocker|Container)file(?:[._-](?![^/]*(?:ignore|md|py|rb|go|[jt]s)$)[^/]+)?|[^/]+\.[Dd]ockerfile"
_PIPELINES = (
    r"\.circleci/config\.yml|\.(?:woodpecker|buildkite|semaphore)/[^/]+\.ya?ml",
    r"(?:\.gitlab-ci|bitbucket-pipelines|azure-pipelines|\.travis|\.drone|\.woodpecker|cloudbuild)\.ya?ml",
)
_DEPLOYMENTS = (
    r"(?:[^/]*compose[^/]*|[^/]*stack[^/]*|serverless|app|render|[^/]*(?:deployment|statefulset))\.ya?ml",
    r"(?:netlify|fly|nixpacks)\.toml|\.?devcontainer\.json|Makefile|docker-bake\.hcl|\.env(?:\.\w+)?",
)
_VERSION_FILES = (
    r"\.(?:node|python|ruby|java|go|php|bun)-version|\.nvmrc|runtime\.txt|rust-toolchain(?:\.toml)?",
    r"\.tool-versions|\.?mise\.toml|\.sdkmanrc|system\.properties",
)

EXTRACTORS = [
    Extractor(named(_DOCKERFILE), images.read_dockerfile),
    Extractor(named(*_DEPLOYMENTS), images.read_deployment),
    Extractor(r"(?:^|/)\.(?:github|gitea|forgejo)/(?:workflows/[^/]+|.+/action)\.ya?ml$", pipelines.read_workflow),
    Extractor(named(*_PIPELINES), pipelines.read_pipeline),
    Extractor(named(*_VERSION_FILES), manifests.read_version_file),
    Extractor(named(r"package\.json"), manifests.read_package_json),
    Extractor(named(r"pnpm-workspace\.yaml|go\.work"), lambda file: [Workspace(file.path, 1)]),
    Extractor(named(r"composer\.json"), manifests.read_composer_json),
    Extractor(named(r"pyproject\.toml"), manifests.read_pyproject),
    Extractor(named(r"setup\.(?:py|cfg)|Pipfile"), manifests.read_python_requires),
    Extractor(named(r"requirements(?:[^/]*|/\w+)\.txt"), manifests.read_requirements),
    Extractor(named(r"Cargo\.toml"), manifests.read_cargo_toml),
    Extractor(named(r"go\.mod"), manifests.read_go_mod),
    Extractor(named("Gemfile"), manifests.read_gemfile),
    Extractor(named(r"pom\.xml"), manifests.read_pom),
    Extractor(named(r"build\.gradle(?:\.kts)?|gradle\.properties|libs\.versions\.toml"), manifests.read_gradle),
]
CHECKS = [Check("version_skew", find_skew, has_two_sides)]
