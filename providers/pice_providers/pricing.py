"""What a call cost, and the most that one could cost. An unknown price is None, never zero."""

import asyncio
import contextlib
import math
from collections.abc import Iterable
from typing import NamedTuple

from pice_core.protocol import grading, wire
from pice_core.protocol.tables import Table

_OUTPUT_TOKENS = 16_000
_PREAMBLE_TOKENS = 1_500  # the schema, and what an agent's program adds
_BYTES_A_TOKEN = 2  # code comes to three or four
_SHORT_CONTEXT_TOKENS = 200_000
_PRELOAD_AFTER_SECS = 2.5


class Tokens(NamedTuple):
    input: int = 0  # the next two included
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    @classmethod
    def of_parts(cls, fresh: int, cache_read: int, cache_write: int, output: int) -> Tokens:
        """For those who count cached input apart from the rest."""
        return cls(fresh + cache_read + cache_write, cache_read, cache_write, output)

    @classmethod
    def total(cls, each: Iterable[Tokens]) -> Tokens:
        return cls(*map(sum, zip(*each, strict=True)))


class Prices:
    """The table's own prices, else the list price that genai-prices ships with."""

    def __init__(self, table: Table, vendor: str, base_url: str | None = None):
        self._table = table
        self._sellers = [*([{"provider_api_url": base_url}] if base_url else []), {"provider_id": vendor}]
        self._preloading: asyncio.Task[None] | None = None

    @property
    def are_own(self) -> bool:
        return self._table.input_usd_per_mtok is not None

    def preload(self) -> None:
        """The price list is slow to import, so that is done once the calls are out and the model is thinking."""

        async def load() -> None:
            await asyncio.sleep(_PRELOAD_AFTER_SECS)
            await self.cost("any", Tokens())

        self._preloading = self._preloading or asyncio.create_task(load())

    def output_limit(self, request: wire.EvaluateCreate, usual: int = _OUTPUT_TOKENS) -> int:
        """Reasoning counts as output, so the highest efforts get more room."""
        return self._table.max_output_tokens or usual * (2 if request.wanted_effort in ("xhigh", "max") else 1)

    async def quote(self, model: str | None, request: wire.EvaluateCreate, output_limit: int) -> wire.Price:
        size = len((grading.system_prompt() + grading.user_prompt(request)).encode())
        most_input = size // _BYTES_A_TOKEN + _PREAMBLE_TOKENS
        most = Tokens(input=most_input, cache_write=most_input, output=output_limit)  # the dearest kind of input
        return wire.Price(max_cost_usd=await self.cost(model, most))

    async def usage(self, model: str | None, tokens: Tokens | None, *, is_sum: bool = False) -> wire.CallUsage:
        """`is_sum`: the tokens of many requests, which must not be priced as one with a very long context."""
        if tokens is None:
            return wire.CallUsage()
        parts = max(math.ceil(tokens.input / _SHORT_CONTEXT_TOKENS), 1) if is_sum else 1
        each = await self.cost(model, Tokens(*(count // parts for count in tokens)))
        cost = None if each is None else each * parts
        return wire.CallUsage(input_tokens=tokens.input, output_tokens=tokens.output, cost_usd=cost)

    async def cost(self, model: str | None, tokens: Tokens) -> float | None:
        table = self._table
        if table.input_usd_per_mtok is None or table.output_usd_per_mtok is None:
            return await asyncio.to_thread(self._list_price, model, tokens) if model else None
        cached = table.cached_input_usd_per_mtok
        return (
            (tokens.input - tokens.cache_read) * table.input_usd_per_mtok
            + tokens.cache_read * (table.input_usd_per_mtok if cached is None else cached)
            + tokens.output * table.output_usd_per_mtok
        ) / 1e6

    def _list_price(self, model: str, tokens: Tokens) -> float | None:
        import genai_prices  # it goes to the network only through UpdatePrices, which is never used

        usage = genai_prices.Usage(
            input_tokens=tokens.input,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
            output_tokens=tokens.output,
        )
        for seller in self._sellers:
            with contextlib.suppress(LookupError, ValueError):
                return float(genai_prices.calc_price(usage, model, **seller).total_price)  # type: ignore[call-overload]
        return None
