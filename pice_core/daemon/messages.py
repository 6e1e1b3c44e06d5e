"""What a client and the daemon say to each other. Both are always the same build."""

import msgspec

from pice_core.jobs import Job


class Offer(msgspec.Struct):
    """The caller's environment. Interrupted jobs whose keys it holds are resumed."""

    env: dict[str, str]


class Submit(Offer):
    folder: str  # where the command was typed
    job: Job


class Dispatched(msgspec.Struct):
    feature: str
    run_id: str


class Refusal(msgspec.Struct):
    """A PiceError, as the data of a JSON-RPC error."""

    status: str
    hint: str
    exit_code: int
    details: dict[str, object]
