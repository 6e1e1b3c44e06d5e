"""Numbers as files write them, and what they are for."""

from typing import Literal

import msgspec

from pice_core.seams.facts import Fact

type Meaning = Literal[
    "proxy",  # how long a proxy waits for an answer
    "server",  # how long a server lets a request run
    "deadline",  # how long one stretch of code may run
    "call",  # how long code waits for another program
    "soft_job",  # when a background job is asked to stop
    "job",  # when it is killed
    "lease",  # when its queue hands it out again
    "shutdown",  # how long a server waits for its last requests
    "grace",  # how long its container waits for that
    "pool",
    "overflow",
    "workers",
    "threads",
    "replicas",
    "max_connections",
]


class Value(msgspec.Struct, frozen=True, array_like=True):
    """A number, a name, or an operation on others. With none of them, it is not known."""

    number: float | None = None
    name: str = ""
    operator: Literal["", "+", "*", "or"] = ""
    parts: tuple[Value, ...] = ()
    unit: float = 0  # in seconds, if it is written as a time


UNKNOWN = Value()
ZERO = Value(0)


class Setting(Fact, frozen=True):
    """A constant, a field's default, a key of a config file or a script's variable."""

    name: str
    context: str  # the keys or blocks around it, as lower-case words
    value: Value


class Limit(Fact, frozen=True):
    meaning: Meaning
    label: str
    value: Value
    unit: float = 1  # of a time that names none; 0 where only its size can tell
    language: str = ""  # of the code that it bears on
    scope: str = ""  # the function, location or command that it is in
    host: str = ""  # where a proxy sends the request
    span: tuple[int, int] = (0, 0)  # the lines that a deadline covers
    is_default: bool = False  # the line is where it would be set
    is_guess: bool = False  # only its name says what it is for
    is_vague: bool = False  # and not clearly, so it counts only where a change took it past a limit
    in_background: bool = False


class Retry(Fact, frozen=True):
    label: str
    attempts: Value  # zero for no end
    pause: Value  # zero for none
    layer: Literal["code", "client", "proxy"] = "code"  # it repeats some code, or every request that passes
    counts_first: bool = True  # else `attempts` are those after the first
    function: str = ""
    span: tuple[int, int] = (0, 0)  # the lines that are repeated
    other_line: int = 0  # where the pause is or should be, or else what is repeated
    pauses: int = 0  # the lines on which it pauses, if it is written by hand
    uses: tuple[str, ...] = ()  # the names in what is repeated
    known_as: tuple[str, ...] = ()  # the names by which other code sets it going
    modules: tuple[str, ...] = ()  # the words of its file's imports
    helper: str = ""  # the project's own function, or the name in a config file, that does the retrying
    is_steady: bool = False  # it says nothing of a pause, and its library's does not grow
    is_guess: bool = False  # it may be no retry of a remote call, so it counts only if it loses its pause
