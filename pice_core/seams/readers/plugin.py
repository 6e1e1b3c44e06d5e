"""Which reader takes which files."""

from pice_core.seams.extraction import Extractor
from pice_core.seams.facts import Package

_MANIFEST = (
    r"(?:^|/)(?:package\.json|pyproject\.toml|setup\.py|manage\.py|requirements\.txt|Pipfile|go\.mod|Gemfile"
    r"|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|Cargo\.toml)$"
)

EXTRACTORS = [Extractor(_MANIFEST, lambda file: [Package(file.path, 1)])]
