"""The scripted model behind `pice demo`. Its edits are real; its words and scores come from demo.toml."""

import asyncio
import os
from pathlib import Path
from typing import Any

import tomli

from pice_core.protocol import wire
from pice_core.protocol.framing import Code, RpcError
from pice_providers.server import Backend, Identity, Stream, serve

_STEP_SECS = 0.5


class Demo(Backend):
    async def start(self) -> Identity:
        self._script = tomli.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
        self._step_secs = _STEP_SECS if os.environ.get("PICE_DEMO_PACE") == "1" else 0
        return Identity("(scripted)", "nobody")

    async def work(self, session: wire.SessionCreate, message: str, stream: Stream) -> wire.WorkResult:
        root = Path(session.working_directory)
        if not (root / "shop/store.py").is_file():
            raise RpcError(Code.FAILED, "knows only the sample that `pice demo` makes")
        if reply := next((text for start, text in self._script["errands"].items() if message.startswith(start)), None):
            return wire.WorkResult(final_text=reply, usage=wire.CallUsage(cost_usd=0))
        turn = "plan" if session.read_only else "repair" if (root / "shop/invoices.py").exists() else "implement"
        for step in self._script[turn]:
            await asyncio.sleep(self._step_secs)
            _perform(step, root, stream)
        return wire.WorkResult(final_text=self._script[turn][-1]["say"], usage=wire.CallUsage(cost_usd=0))

    async def price(self, request: wire.EvaluateCreate) -> wire.Price:
        return wire.Price(cost_usd=0)

    async def grade(self, request: wire.EvaluateCreate) -> wire.Grade:
        is_adversary = request.role == "adversarial"
        remarks = self._script["grades"].get(request.contract.get("layer", "plan"), {})
        await asyncio.sleep(self._step_secs * (remarks.get("steps", 2) + is_adversary))
        scores = [
            wire.Score(name=criterion["name"], score=10 - is_adversary, findings=remarks.get(criterion["name"]))
            for criterion in request.contract["criteria"]
        ]
        return wire.Grade(scores=scores, summary=f"Scripted. {remarks.get('summary', '')}")


def _perform(step: dict[str, Any], root: Path, stream: Stream) -> None:
    if "read" in step:
        stream.tool("Read", {"path": step["read"]})
    if "edit" in step:
        stream.tool("Edit", {"path": step["edit"]})
        path = root / step["edit"]
        text = path.read_text(encoding="utf-8") if path.exists() else ""
        if "old" in step:
            text = text.replace(step["old"], step["new"])
        elif step["add"] not in text:  # it is, if an interrupted run has been resumed
            text += step["add"]
        path.write_text(text, encoding="utf-8")
    if "say" in step:
        stream.text(step["say"] + "\n")


if __name__ == "__main__":
    serve(Demo)
