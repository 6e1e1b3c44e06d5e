"""JSON-RPC 2.0, one object a line."""

import asyncio
from collections.abc import AsyncIterator
from enum import IntEnum
from typing import Any

import msgspec

MAX_FRAME_BYTES = 16 * 2**20


class Code(IntEnum):
    BAD_JSON = -32700
    UNKNOWN_METHOD = -32601
    BAD_PARAMS = -32602
    INTERNAL = -32603
    FAILED = -32000
    UNKNOWN_SESSION = -32001
    AUTHENTICATION = -32002
    RATE_LIMITED = -32003
    MODEL_UNAVAILABLE = -32004
    NOT_INSTALLED = -32005


class Fault(msgspec.Struct, omit_defaults=True):
    code: int = Code.FAILED
    message: str = ""
    data: Any = None


class Frame(msgspec.Struct):
    """A request, a response or a notification, as received."""

    jsonrpc: str
    id: int | str | None = None
    method: str | None = None
    params: Any = None
    result: Any = None
    error: Fault | None = None


class RpcError(Exception):
    def __init__(self, code: int, message: str, *, hint: str = "", retry_after: float | None = None):
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.retry_after = retry_after

    @classmethod
    def received(cls, fault: Fault) -> RpcError:
        data = fault.data if isinstance(fault.data, dict) else {}
        wait = data.get("retryAfter")
        seconds = wait if isinstance(wait, int | float) else None
        return cls(fault.code, fault.message, hint=str(data.get("hint") or ""), retry_after=seconds)

    def to_wire(self) -> dict[str, object]:
        data = {"hint": self.hint or None, "retryAfter": self.retry_after}
        given = {key: value for key, value in data.items() if value is not None}
        return {"code": self.code, "message": self.message} | ({"data": given} if given else {})


def encode(**fields: object) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", **fields}) + b"\n"


def decode(line: bytes) -> Frame | None:
    """None for a line that is not a frame."""
    try:
        return msgspec.json.decode(line.decode(errors="replace"), type=Frame)
    except msgspec.DecodeError, RecursionError:
        return None


async def read_lines(stream: asyncio.StreamReader, limit: int = MAX_FRAME_BYTES) -> AsyncIterator[bytes]:
    """Lines split on `\\n` alone. What a line holds past `limit` is dropped, so memory stays bounded."""
    partial = bytearray()
    while chunk := await stream.read(2**16):
        *whole, rest = chunk.split(b"\n")
        for ending in whole:
            partial += ending[: limit - len(partial)]
            yield bytes(partial)
            partial.clear()
        partial += rest[: limit - len(partial)]
        for _ in range(1 + len(chunk) // 2048):  # a key press takes many turns of the loop, and a flood must leave them
            await asyncio.sleep(0)
    if partial:
        yield bytes(partial)
