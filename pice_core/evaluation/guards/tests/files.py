"""Which files belong to a project's tests, told by their paths."""

import re
from typing import NamedTuple

from pice_core.git.diff import FileDiff

_FOLDER = re.compile(
    r"(?:^|/)(?:[Tt]ests?|spec|e2e|cypress|testdata|test[-_](?:data|utils|helpers|support)|testutils?|fixtures"
    r"|__(?:tests?|mocks|fixtures)__)/|(?:^|/)src/(?:[a-z]\w*Test|testFixtures|it)/"
)
_NAME = re.compile(
    r"test_.*\.py|.*_tests?\.(?:py|go|rs|rb|[cm]?[jt]s)|tests?\.(?:py|rs|[cm]?[jt]sx?)|conftest\.py|.*_spec\.rb"
    r"|.*[.-](?:test|spec|cy|test-d)\.[cm]?[jt]sx?|test-.*\.[cm]?js|(?:setupTests|(?:jest|vitest)\.setup)\.[cm]?[jt]sx?"
    r"|.*(?:Tests?|TestCase|[a-z]IT)\.(?:java|kt|php)"
)
_SNAPSHOT = re.compile(
    r"(?:^|/)__(?:\w+_)?snapshots__/|-snapshots/|\.(?:snap|ambr|golden|snapshot)$|\.(?:approved|verified|golden)\.\w+$"
    r"|(?:^|/)(?:tests?|spec|testdata)/(?:.*/)?(?:snapshots|goldens?|expected)/"
    r"|(?:^|/)(?:tests?|spec|testdata|fixtures)/(?:.*[/._-])?(?:expected|want)(?:[._-][^/]*)?$"
)


class Revision(NamedTuple):
    """A changed file's text before and after: None where it did not exist."""

    diff: FileDiff
    old: str | None
    new: str | None


def is_test_file(path: str) -> bool:
    """Test code, and the fixtures, helpers and snapshots that serve it."""
    return bool(_FOLDER.search(path) or _NAME.fullmatch(path.rpartition("/")[2])) or is_snapshot(path)


def is_snapshot(path: str) -> bool:
    return bool(_SNAPSHOT.search(path)) and not _NAME.fullmatch(path.rpartition("/")[2])
