"""Failures that pice expects, and can explain."""


class PiceError(Exception):
    """`status` is the stable name that `--json` prints; `details` become further fields of that object."""

    def __init__(self, status: str, message: str, hint: str = "", *, exit_code: int = 1, **details: object):
        super().__init__(message)
        self.status = status
        self.message = message
        self.hint = hint
        self.exit_code = exit_code
        self.details = details
