"""The names by which a project and its programs go, such as their published images would bear."""

import re
from collections import Counter
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.regexes import regex


class ProjectName(Fact, frozen=True):
    """Its line is always the first, so that an edit elsewhere in a README changes no fact."""

    name: str
    is_project_wide: bool  # else it is the name of the package that the file lies in


_IN_MANIFEST = regex(
    r"""^(?:\{?\s{0,4}"name":\s*"|name\s*=\s*["']|module\s+|rootProject\.name\s*=\s*["']|(?:\t| {2,4})<artifactId>)"""
    r"(?:(?:github\.com/|@)?(?P<owner>[\w-]+)/(?:(?P<repository>[\w.-]+)/)?)?(?:\S*/(?!v\d+$))?(?P<name>[\w.-]+)",
    re.M,
)
_TITLE = regex(r"^(?:# |\s*<h1)(?:[^<>\n]*>|<[^>\n]*>|\W)*+([A-Za-z](?:(?! - )[\w .-])*)", re.M)
_REPOSITORY = regex(r"github\.com/([\w-]+)/([\w-]+)")


def read_manifests_name(file: File) -> Iterator[ProjectName]:
    if found := _IN_MANIFEST.search(file.text):
        yield ProjectName(file.path, 1, found["name"], is_project_wide=not file.folder)
        yield from (ProjectName(file.path, 1, name, True) for name in found.group("owner", "repository") if name)


def read_readme(file: File) -> Iterator[ProjectName]:
    """Its title, and the repository that it links to most, with that one's owner."""
    linked = Counter(_REPOSITORY.findall(file.text)).most_common(1)
    names = [*_TITLE.findall(file.text)[:1], *(name for both, count in linked if count > 1 for name in both)]
    return (ProjectName(file.path, 1, name, is_project_wide=True) for name in names)
