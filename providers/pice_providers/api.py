"""A grader that calls a vendor's HTTP API itself. It has no tools and no files to be kept from."""

import asyncio
import contextlib
import os
import re
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from pice_core.protocol import grading, wire
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.tables import ApiTable
from pice_providers.failures import vendor_failure
from pice_providers.pricing import Prices, Tokens
from pice_providers.server import Backend, Identity, at_host

if TYPE_CHECKING:
    import httpx

_RETRY_SECS = (0.5, 2)
_CONNECT_SECS = 10
_OPTIONAL_SUFFIX = re.compile(r"(-\d{8}|:latest)$")
_SIZE_HINT = "Lower evaluation.max_part_chars, or the provider's max_output_tokens, in .pice/config.toml."


class Answer(NamedTuple):
    text: str
    tokens: Tokens | None
    flaw: str | None = None  # why it is no grade, whatever its text


class ApiGrader(Backend):
    can_work = False
    vendor: str  # in upper case, also how its variables begin
    default_url: str
    default_model: str
    path: str
    models_path: str

    def headers(self, key: str | None) -> dict[str, str]:
        raise NotImplementedError

    def body(self, request: wire.EvaluateCreate, effort: str | None) -> dict[str, Any]:
        raise NotImplementedError

    def read(self, response: bytes, request: wire.EvaluateCreate) -> Answer:
        """Raises msgspec's errors for a response of another form."""
        raise NotImplementedError

    def model(self, request: wire.EvaluateCreate) -> str:
        return request.model or self.table.model or self.default_model

    def output_limit(self, request: wire.EvaluateCreate) -> int:
        return self.prices.output_limit(request)

    async def start(self) -> Identity:
        self.table = table = msgspec.convert(self.config, ApiTable)
        prefix = self.vendor.upper()
        self.url = (table.base_url or os.environ.get(f"{prefix}_BASE_URL") or self.default_url).rstrip("/")
        self.is_elsewhere = self.url != self.default_url
        self.prices = Prices(table, self.vendor, self.url if self.is_elsewhere else None)
        self._client: httpx.AsyncClient | None = None
        # The vendor's key goes to a server that a project's config names only if the config asks for that too.
        name = table.api_key_env or (None if table.base_url and self.is_elsewhere else f"{prefix}_API_KEY")
        self._key = os.environ.get(name or "", "").strip() or None
        self._login_hint = f"Set {name} to a valid key." if name else "Name the variable with its key in `api_key_env`."
        if not self._key and (table.api_key_env or not self.is_elsewhere):
            raise RpcError(Code.AUTHENTICATION, f"{name} is not set", hint=self._login_hint)
        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise RpcError(Code.AUTHENTICATION, f"{name} holds characters that no key has", hint=self._login_hint)
        payer = f"the API key from {name}" if self._key else "no account: no key is sent to the server"
        return Identity("", payer + at_host(self.url if self.is_elsewhere else None))

    async def knows(self, model: str) -> wire.ModelAnswer:
        response = await self._call(self.models_path)
        if response.status_code == 401:
            raise self._failure(response)
        try:
            # llama.cpp lists its model's file, but answers to any name.
            listed = [str(entry["id"]) for entry in response.json()["data"] if entry.get("owned_by") != "llamacpp"]
        except (ValueError, LookupError, TypeError, AttributeError):  # not every server lists its models
            listed = []
        short = [_OPTIONAL_SUFFIX.sub("", name) for name in listed]
        return wire.ModelAnswer.among(model, list(dict.fromkeys(listed + short)))

    async def price(self, request: wire.EvaluateCreate) -> wire.Price:
        if not request.quote_only:
            return wire.Price()
        return await self.prices.quote(self.model(request), request, self.output_limit(request))

    async def grade(self, request: wire.EvaluateCreate) -> wire.Grade:
        self.prices.preload()
        response = await self._call(self.path, self.body(request, request.wanted_effort))
        if response.status_code == 400 and request.wanted_effort and "effort" in response.text:
            response = await self._call(self.path, self.body(request, None))  # not every model has such a setting
        if not response.is_success:
            raise self._failure(response)
        try:
            answer = self.read(response.content, request)
        except msgspec.DecodeError as error:
            message = f"the answer{at_host(self.url)} is not in the form of the {self.vendor} API: {error}"
            raise RpcError(Code.FAILED, message, hint="Check the provider's base_url.") from error
        grade = wire.Grade(summary=answer.flaw) if answer.flaw else grading.read_answer(answer.text)
        return msgspec.structs.replace(grade, usage=await self.prices.usage(self.model(request), answer.tokens))

    async def _call(self, path: str, body: dict[str, Any] | None = None) -> "httpx.Response":
        """A passing fault is tried again here. A limit goes to the host, which waits in plain sight."""
        import httpx

        # The host decides how long an answer may take.
        self._client = self._client or httpx.AsyncClient(timeout=httpx.Timeout(None, connect=_CONNECT_SECS))
        for pause in (*_RETRY_SECS, None):
            try:
                response = await self._client.request(
                    "POST" if body else "GET", self.url + path, json=body, headers=self.headers(self._key)
                )
            except (httpx.RequestError, httpx.InvalidURL) as error:
                if pause is None:
                    message = f"no answer from the server{at_host(self.url)}: {str(error) or type(error).__name__}"
                    raise RpcError(
                        Code.FAILED, message, hint="Check that it is up, and the provider's base_url."
                    ) from error
            else:
                if pause is None or response.status_code not in (408, 409, 500, 502, 503, 504):
                    break
            await asyncio.sleep(pause)
        return response

    def _failure(self, response: "httpx.Response") -> RpcError:
        status, said = response.status_code, response.text[:600]
        with contextlib.suppress(ValueError, LookupError, TypeError):
            said = str(response.json()["error"]["message"])[:600]
        message = f"the server answered {status}: {said}".replace(self._key or "\0", "[key]")
        if status == 413 or (status == 400 and any(words in said for words in ("context", "too long", "max_tokens"))):
            return RpcError(Code.FAILED, message, hint=_SIZE_HINT)
        if status == 429 and said.startswith("Request too large"):  # over the minute's allowance by itself
            return RpcError(Code.FAILED, message, hint=_SIZE_HINT)
        if "insufficient_quota" in response.text or (
            status == 429 and response.headers.get("x-should-retry") == "false"
        ):
            return RpcError(
                Code.FAILED, message, hint="Waiting will not help: check the account's credit and spend limit."
            )
        return vendor_failure(status, message, self._login_hint, _retry_after(response.headers))


def _retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with contextlib.suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None


def cut_short(limit: int) -> str:
    return f"the answer was cut short at {limit:,} tokens or the end of the model's context (see max_output_tokens)"
