"""The to-do file, which agents may change and pice must always be able to read."""

import re

import msgspec

from pice_core import events
from pice_core.documents.problems import InvalidFile, read_text
from pice_core.plans.editing import save
from pice_core.plans.plan import Plan, load_plan, parse_plan
from pice_core.run import Run

TODO_FILE = "TODO_PICODE.md"
_CONTRACT = re.compile(r"^ {0,3}## +contract\b.*?(?=^ {0,3}##? |\Z)", re.M | re.S | re.I)
_OPEN_BOX = re.compile(r"^([\s>]*(?:[-*+]|\d+[.)])\s+)\[ \]", re.M)


class Todo:
    def __init__(self, run: Run):
        self._run = run
        self.path = run.project.root / TODO_FILE

    def read(self) -> Plan:
        return load_plan(self._run.project, self.path)

    async def keep(self) -> Plan:
        """Before an agent's turn: remember the file, for `mend`."""
        plan = self.read()
        await self._run.journal.remember("todo", str(self.path), plan.text)
        return plan

    async def mend(self) -> None:
        """After a turn, however it ended. Removing the list is only a claim, and the contract is no agent's."""
        kept = msgspec.json.decode(await self._run.journal.recall("todo", str(self.path)) or "null", type=str | None)
        if kept is None:
            return
        if not self.path.exists():
            save(self.path, _OPEN_BOX.sub(r"\1[x]", kept).encode())
            await self._run.emit(events.Noted(f"{TODO_FILE} was removed. It is back, and the evaluation decides."))
            return
        contract = parse_plan(TODO_FILE, kept).contract
        if (text := self._text()) is not None and self._contract_of(text) == contract:
            return
        restored = f"{_CONTRACT.sub('', text or '').rstrip()}\n\n{''.join(_CONTRACT.findall(kept))}"
        save(self.path, (restored if text and self._contract_of(restored) == contract else kept).encode())
        await self._run.emit(events.Noted(f"An agent changed the contract in {TODO_FILE}. It has been put back."))

    def _text(self) -> str | None:
        try:
            return read_text(self.path, TODO_FILE)
        except InvalidFile:
            return None

    @staticmethod
    def _contract_of(text: str) -> object:
        try:
            return parse_plan(TODO_FILE, text).contract
        except InvalidFile:
            return None
