"""The names by which a project and its programs go, such as their published images would bear."""

import re
from collections import Counter
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File


class ProjectName(Fact, frozen=True):
    """Its line is always the first, so that an edit elsewhere in a README changes no fact."""

    name: str


_IN_MANIFEST = re.compile(
    r"""^(?:\{?\s{0,4}"name":\s*"|name\s*=\s*["']|module\s+|rootProject\.name\s*=\s*["']|(?:\t| {2,4})<artifactId>)"""
    r"(?:\S*/(?!v\d+$))?([\w.-]+)",
    re.M,
)
_TITLE = re.compile(r"^(?:# |\s*<h1[^>]*>)\W*([A-Za-z][\w .-]*)", re.M)
_REPOSITORY = re.compile(r"github\.com/([\w-]+)/([\w-]+)")


def read_names(file: File) -> Iterator[ProjectName]:
    if file.name.lower().startswith("readme"):
        linked = Counter(_REPOSITORY.findall(file.text)).most_common(1)
        names = [
            *_TITLE.findall(file.text)[:1],
            *(name for owner_and_name, count in linked if count > 1 for name in owner_and_name),
        ]
    else:
        names = _IN_MANIFEST.findall(file.text)[:1]
    return (ProjectName(file.path, 1, name) for name in names)
