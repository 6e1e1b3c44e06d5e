"""The names of headers, cookies and stored keys, as files spell them."""

from typing import Literal

from pice_core.seams.facts import Fact

type Channel = Literal[
    "header", "cookie", "storage key", "session key", "scheme", "meta tag", "secret", "secret file", "credential"
]
type Role = Literal["sent", "read", "named"]  # `named` by a setting, a list or a removal, which serve either side


class Handoff(Fact, frozen=True):
    """A use of a name."""

    channel: Channel
    role: Role
    name: str  # empty where only `constant` can tell
    constant: str = ""  # what holds the name
    is_outward: bool = False  # its file talks to someone else's API


class Implied(Fact, frozen=True):
    """A library's use of a name, which the project does not spell unless it gives `setting` another."""

    channel: Channel
    role: Role
    name: str
    setting: str


class Example(Fact, frozen=True):
    """A header that a test or a page of docs sends."""

    name: str


class Constant(Fact, frozen=True):
    """A string that may be such a name."""

    label: str  # the constant or setting that holds it, if one does
    value: str
    channel: Channel | None  # if the label or the value tells
