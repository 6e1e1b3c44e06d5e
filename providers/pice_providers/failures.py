"""From what a vendor's server answered to the protocol's error codes.

Only errors are read here, so an answer that talks of a limit is never taken for one.
"""

import re

from pice_core.protocol.framing import Code, RpcError

_MODEL_HINT = "Check the model's name in .pice/config.toml, and that this login may use it."
_LIMIT_HINT = "Run the same command again once the limit has lifted. If it does not, check the account's spend limit."
_CREDIT_HINT = "Waiting will not help: check the account's credit and spend limit."
_SIZE_HINT = "For a grader, lower evaluation.max_part_chars, or the provider's max_output_tokens, in .pice/config.toml."


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.I)


# These can come with the status of a rate limit, and only their words tell them from one.
_OUT_OF_CREDIT = _any_of(
    "insufficient_quota",
    "credit.balance",
    "spend.limit",
    "organization_usage_limit_exceeded",
    "reached your (specified )?API usage limits",
)
_OVER_A_MINUTES_ALLOWANCE = "Request too large"
_OVER_THE_CONTEXT = _any_of("prompt is too long", "context.(length|window|size|limit)", "max_tokens")
# An error in mid-stream comes after a status of 200, so the agents report it with none.
_BUSY = _any_of("rate.limit", "rate increased too quickly", "overloaded", "model is at capacity")
_WAIT = re.compile(r"try again in (\d+(?:\.\d+)?)(ms|s)\b")


class Lasting(RpcError):
    """The same request would fail in the same way."""

    def __init__(self, message: str, hint: str = ""):
        super().__init__(Code.FAILED, message, hint=hint)


class NoAnswer(Lasting):
    """The model refused, or was cut short. The call is paid for all the same."""


def limit_reached(message: str, retry_after: float | None) -> RpcError:
    return RpcError(Code.RATE_LIMITED, message, hint=_LIMIT_HINT, retry_after=retry_after)


def vendor_failure(status: int | None, message: str, login_hint: str, retry_after: float | None = None) -> RpcError:
    if status == 402 or _OUT_OF_CREDIT.search(message):
        return Lasting(message, _CREDIT_HINT)
    if status in (401, 403):
        return RpcError(Code.AUTHENTICATION, message, hint=login_hint)
    if status == 404:
        return RpcError(Code.MODEL_UNAVAILABLE, message, hint=_MODEL_HINT)
    if status == 413 or _OVER_A_MINUTES_ALLOWANCE in message:
        return Lasting(message, _SIZE_HINT)
    if status in (429, 503, 529) or (status is None and _BUSY.search(message)):
        return limit_reached(message, _wait_named_in(message) if retry_after is None else retry_after)
    if _OVER_THE_CONTEXT.search(message):
        return Lasting(message, _SIZE_HINT)
    return RpcError(Code.FAILED, message)


def seconds(amount: str, unit: str) -> float:
    return float(amount) / (1000 if unit == "ms" else 1)


def _wait_named_in(message: str) -> float | None:
    return seconds(found[1], found[2]) if (found := _WAIT.search(message)) else None
