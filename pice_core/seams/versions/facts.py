"""The versions that files ask for or use."""

from typing import Literal

from pice_core.seams.facts import Fact

# A manifest gives a range. A pin, an image and CI each use one version. The rest are of packages.
type Role = Literal["manifest", "pin", "image", "ci", "dependency", "tool", "release"]


class Version(Fact, frozen=True):
    subject: str  # a runtime such as `node`, a server such as `postgres`, or a package such as `npm:react`
    wanted: str
    role: Role
    folder: str = ""  # where in the repository a CI job works
    job: str = ""  # or a Dockerfile's stage. The versions of one job are a matrix
    note: str = ""  # what implies the version, where the file does not spell it out


class Workspace(Fact, frozen=True):
    """Its packages are installed together."""


class PinnedByFile(Fact, frozen=True):
    """A Gemfile that takes its exact version from the version file beside it."""
