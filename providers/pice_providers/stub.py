"""A provider with no model, for trying pipelines: it echoes messages, and gives the scores that it is told to."""

import asyncio
import math
import os
import sys

from pice_core.protocol import wire
from pice_core.protocol.framing import Code, RpcError
from pice_providers.server import Backend, Identity, Stream, serve

_DEFAULT_SCORE = 8


def _scripted(request: wire.EvaluateCreate) -> tuple[float, float]:
    """The score and the cost for this pass, from a list such as `6,0.02;9,0.03` whose last entry repeats."""
    names = [f"PICE_STUB_SCORES_{str(request.contract.get('layer', '')).upper()}", "PICE_STUB_SCORES"]
    if request.role == "adversarial" or "adversarial" in (request.model or "").lower():
        names.insert(0, "PICE_STUB_ADVERSARIAL_SCORES")
    name = next((name for name in names if os.environ.get(name, "").strip()), None)
    if name is None:
        return _DEFAULT_SCORE, 0.0
    entries = [entry for entry in os.environ[name].split(";") if entry.strip()]
    try:
        pairs = [(float(score), float(cost)) for score, cost in (entry.split(",") for entry in entries)]
        score, cost = pairs[min(request.pass_index or 0, len(pairs) - 1)]
        return min(max(math.floor(score + 0.5), 0), 10), cost
    except (ValueError, OverflowError, IndexError) as error:
        raise RpcError(Code.BAD_PARAMS, f"{name} must be `score,cost` pairs joined by `;`") from error


class Stub(Backend):
    async def start(self) -> Identity:
        latency = os.environ.get("PICE_STUB_LATENCY_MS", "0")
        if not latency.isdecimal():
            print(f"PICE_STUB_LATENCY_MS={latency} is not a number, and counts as 0", file=sys.stderr)
        self._delay = int(latency) / 1000 if latency.isdecimal() else 0
        return Identity("1", "nothing: the stub calls no model")

    async def work(self, session: wire.SessionCreate, message: str, stream: Stream) -> wire.WorkResult:
        stream.text(message)
        return wire.WorkResult(final_text="The stub echoed its message.", usage=wire.CallUsage(cost_usd=0))

    async def price(self, request: wire.EvaluateCreate) -> wire.Price:
        return wire.Price(cost_usd=_scripted(request)[1])

    async def grade(self, request: wire.EvaluateCreate) -> wire.Grade:
        await asyncio.sleep(self._delay)
        score = _scripted(request)[0]
        scores = [wire.Score(name=criterion["name"], score=score) for criterion in request.contract["criteria"]]
        return wire.Grade(scores=scores, summary=f"The stub gives every criterion {score}.")


if __name__ == "__main__":
    serve(Stub)
