"""From what a vendor's server answered to the protocol's error codes."""

from pice_core.protocol.framing import Code, RpcError

_MODEL_HINT = "Check the model's name in .pice/config.toml, and that this login may use it."


def vendor_failure(status: int | None, message: str, login_hint: str, retry_after: float | None = None) -> RpcError:
    """Only an HTTP status decides, so that an answer which talks of a limit is never taken for one."""
    match status:
        case 401 | 403:
            return RpcError(Code.AUTHENTICATION, message, hint=login_hint)
        case 404:
            return RpcError(Code.MODEL_UNAVAILABLE, message, hint=_MODEL_HINT)
        case 429 | 529:
            hint = "Run the same command again once the limit has lifted."
            return RpcError(Code.RATE_LIMITED, message, hint=hint, retry_after=retry_after)
    return RpcError(Code.FAILED, message)
