"""Requests to a vendor's HTTP API, by the rules of the vendors' own clients, which are slow to import."""

import asyncio
import contextlib
import socket
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pice_core.protocol.framing import Code, RpcError
from pice_providers.failures import Lasting, vendor_failure
from pice_providers.server import at_host

if TYPE_CHECKING:
    import httpx

_RETRY_SECS = (0.5, 2)
_CONNECT_SECS = 10
_KEEPALIVE_SECS = 60
_MOST_CHARS = 600


class ApiClient:
    def __init__(self, url: str, headers: dict[str, str], key: str | None, login_hint: str):
        self._url = url
        self._headers = headers
        self._key = key
        self._login_hint = login_hint
        self._client: httpx.AsyncClient | None = None

    async def call(self, path: str, body: dict[str, Any] | None = None) -> httpx.Response:
        """A passing fault is tried again here. A limit goes to the host, which waits in plain sight."""
        import httpx

        for pause in _RETRY_SECS:
            with contextlib.suppress(httpx.RequestError, httpx.InvalidURL):
                if not self._may_pass(response := await self._send(path, body)):
                    return response
            await asyncio.sleep(pause)
        try:
            return await self._send(path, body)
        except (httpx.RequestError, httpx.InvalidURL) as error:
            message = f"no answer from the server{at_host(self._url)}: {str(error) or type(error).__name__}"
            raise RpcError(Code.FAILED, message, hint="Check that it is up, and the provider's base_url.") from error

    def failure(self, response: httpx.Response) -> RpcError:
        message = f"the server answered {response.status_code}: {_complaint(response)}"
        message = (message.replace(self._key, "[key]") if self._key else message)[:_MOST_CHARS]
        failure = vendor_failure(response.status_code, message, self._login_hint, _retry_after(response.headers))
        if response.headers.get("x-should-retry") == "false" and failure.code in (Code.FAILED, Code.RATE_LIMITED):
            return failure if isinstance(failure, Lasting) else Lasting(message)
        return failure

    def _may_pass(self, response: httpx.Response) -> bool:
        if not (response.is_server_error or response.status_code in (408, 409)):
            return False
        failure = self.failure(response)
        return failure.code == Code.FAILED and not isinstance(failure, Lasting)

    async def _send(self, path: str, body: dict[str, Any] | None) -> httpx.Response:
        import httpx

        if self._client is None:  # the host decides how long an answer may take
            self._client = httpx.AsyncClient(headers=self._headers, timeout=httpx.Timeout(None, connect=_CONNECT_SECS))
        method = "POST" if body else "GET"
        return await self._client.request(method, self._url + path, json=body, extensions={"trace": _keep_alive})


async def _keep_alive(event: str, about: dict[str, Any]) -> None:
    """A model may think for minutes, and routers drop a connection that is silent for so long.

    httpx takes socket options only with a transport of one's own, which would ignore the user's proxy.
    """
    if event == "connection.connect_tcp.complete":
        opened = about["return_value"].get_extra_info("socket")
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):  # the second is macOS's name for the first
            if hasattr(socket, name):
                opened.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _KEEPALIVE_SECS)


def _complaint(response: httpx.Response) -> str:
    """The vendor's message, after the code that tells a spent account from a rate limit."""
    try:
        error = response.json()["error"]
        code = (error.get("details") or {}).get("error_code") or error.get("code")
        names = [name for name in (error.get("type"), code) if isinstance(name, str)]
        return f"{' '.join(dict.fromkeys(names))}: {error['message']}".removeprefix(": ")
    except ValueError, LookupError, TypeError, AttributeError:
        return response.text


def _retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with contextlib.suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
