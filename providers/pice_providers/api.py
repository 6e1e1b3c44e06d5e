"""A grader that calls a vendor's HTTP API itself. It has no tools and no files to be kept from."""

import os
import re
from typing import Any, NamedTuple

import msgspec

from pice_core.protocol import grading, wire
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.tables import ApiTable
from pice_providers.api_client import ApiClient
from pice_providers.pricing import Prices, Tokens
from pice_providers.server import Backend, Identity, at_host

_OPTIONAL_SUFFIX = re.compile(r"(-\d{8}|:latest)$")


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
        # The vendor's key goes to a server that a project's config names only if the config asks for that too.
        name = table.api_key_env or (None if table.base_url and self.is_elsewhere else f"{prefix}_API_KEY")
        key = os.environ.get(name or "", "").strip() or None
        login_hint = f"Set {name} to a valid key." if name else "Name the variable with its key in `api_key_env`."
        if not key and (table.api_key_env or not self.is_elsewhere):
            raise RpcError(Code.AUTHENTICATION, f"{name} is not set", hint=login_hint)
        if key and not (key.isascii() and key.isprintable()):
            raise RpcError(Code.AUTHENTICATION, f"{name} holds characters that no key has", hint=login_hint)
        self.client = ApiClient(self.url, self.headers(key), key, login_hint)
        payer = f"the API key from {name}" if key else "no account: no key is sent to the server"
        return Identity("", payer + at_host(self.url if self.is_elsewhere else None))

    async def knows(self, model: str) -> wire.ModelAnswer:
        response = await self.client.call(self.models_path)
        if response.status_code == 401:
            raise self.client.failure(response)
        try:
            # llama.cpp lists its model's file, but answers to any name.
            listed = [str(entry["id"]) for entry in response.json()["data"] if entry.get("owned_by") != "llamacpp"]
        except ValueError, LookupError, TypeError, AttributeError:  # not every server lists its models
            listed = []
        short = [_OPTIONAL_SUFFIX.sub("", name) for name in listed]
        return wire.ModelAnswer.among(model, list(dict.fromkeys(listed + short)))

    async def quote(self, request: wire.EvaluateCreate) -> wire.Price:
        return await self.prices.quote(self.model(request), request, self.output_limit(request))

    async def grade(self, request: wire.EvaluateCreate) -> wire.Grade:
        self.prices.preload()
        response = await self.client.call(self.path, self.body(request, request.wanted_effort))
        if response.status_code == 400 and request.wanted_effort and "effort" in response.text:
            response = await self.client.call(self.path, self.body(request, None))  # not every model has such a setting
        if not response.is_success:
            raise self.client.failure(response)
        try:
            answer = self.read(response.content, request)
        except msgspec.DecodeError as error:
            message = f"the answer{at_host(self.url)} is not in the form of the {self.vendor} API: {error}"
            raise RpcError(Code.FAILED, message, hint="Check the provider's base_url.") from error
        grade = wire.Grade(summary=answer.flaw) if answer.flaw else grading.read_answer(answer.text)
        return msgspec.structs.replace(grade, usage=await self.prices.usage(self.model(request), answer.tokens))


def cut_short(limit: int) -> str:
    return f"the answer was cut short at {limit:,} tokens or the end of the model's context (see max_output_tokens)"
