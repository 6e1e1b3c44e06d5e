"""Times, ids and hashes, in the forms that pice stores."""

import hashlib
import os
import time
from datetime import UTC, datetime, timedelta


def timestamp(seconds_from_now: float = 0) -> str:
    """RFC 3339 in UTC. The width is fixed, so these compare as text."""
    moment = datetime.now(UTC) + timedelta(seconds=seconds_from_now)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def seconds_between(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()


def unique_stamp() -> str:
    """Twenty hex digits that sort by time."""
    return f"{time.time_ns() // 1_000_000:012x}{os.urandom(4).hex()}"


def digest(*parts: str) -> str:
    """SHA-256 over several texts, such that moving a boundary between them changes it."""
    whole = hashlib.sha256()
    for part in parts:
        encoded = part.encode(errors="backslashreplace")
        whole.update(b"%d:%s" % (len(encoded), encoded))
    return whole.hexdigest()
