"""The test guard."""

from collections.abc import Sequence

from pice_core.evaluation.change import Change
from pice_core.evaluation.guards.tests.files import is_test_file
from pice_core.git.repo import Repo
from pice_core.layers.globs import matcher
from pice_core.results import Finding, finding_id


async def weakened_tests(repo: Repo, change: Change, may_change: Sequence[str]) -> list[Finding]:
    allowed = matcher(may_change)
    return [
        Finding(
            id=finding_id("test_deleted", file.path, file.old_blob or ""),
            source="guard",
            rule="test_deleted",
            severity="review",
            message="This test file was deleted.",
            path=file.path,
            line=1,
        )
        for file in change.files
        if file.new_blob is None and is_test_file(file.path) and not allowed(file.path)
    ]
