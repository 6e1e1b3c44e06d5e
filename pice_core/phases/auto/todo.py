"""The to-do file, which agents may change and pice must always be able to read."""

import re

import msgspec

from pice_core import events
from pice_core.documents.problems import InvalidFile, read_text
from pice_core.plans.plan import Plan, load_plan, parse_plan
from pice_core.run import Run
from pice_core.saving import save
from pice_core.setup.files import write_files
from pice_core.stamps import digest

TODO_FILE = "TODO_PICODE.md"
_CONTRACT = re.compile(r"^ {0,3}## +contract\b.*?(?=^ {0,3}##? |\Z)", re.M | re.S | re.I)
_OPEN_BOX = re.compile(r"^([\s>]*(?:[-*+]|\d+[.)])\s+)\[ \]", re.M)
_SKETCH_MARK = re.compile(r"^<!-- sketch (\w+) -->$", re.M)


class _Kept(msgspec.Struct):
    text: str
    is_agents_turn: bool


def sketch_id(sketch: str) -> str:
    return digest(sketch)[:12]


def sketch_behind(plan: Plan) -> str | None:
    return mark[1] if (mark := _SKETCH_MARK.search(plan.text)) else None


class Todo:
    def __init__(self, run: Run):
        self._run = run
        self.path = run.project.root / TODO_FILE

    def read(self) -> Plan:
        return load_plan(self._run.project, self.path)

    def mark_with(self, sketch: str) -> None:
        """So that in any clone a list can be told from one for another sketch."""
        save(
            self.path,
            f"<!-- sketch {sketch_id(sketch)} -->\n{_SKETCH_MARK.sub('', self.read().text).lstrip()}".encode(),
        )

    async def lend(self) -> Plan:
        """Before an agent's turn: remember the file, for `take_back`."""
        plan = self.read()
        await self._run.journal.remember("todo", str(self.path), _Kept(plan.text, is_agents_turn=True))
        return plan

    async def take_back(self) -> None:
        """After a turn, however it ended. Edits that are made between turns are the user's, and stay."""
        if (kept := await self._kept()) and kept.is_agents_turn:
            if self.path.exists():
                await self._mend(parse_plan(TODO_FILE, kept.text))
            else:
                await self.restore()
            await self._run.journal.remember("todo", str(self.path), _Kept(self.read().text, is_agents_turn=False))

    async def restore(self) -> None:
        """Removing the list is a claim that it is finished, and no more."""
        if kept := await self._kept():
            save(self.path, _OPEN_BOX.sub(r"\1[x]", kept.text).encode())
            await self._run.emit(events.Noted(f"{TODO_FILE} was removed. It is back, and the evaluation decides."))

    async def _kept(self) -> _Kept | None:
        stored = await self._run.journal.recall("todo", str(self.path))
        return msgspec.json.decode(stored, type=_Kept) if stored else None

    async def _mend(self, before: Plan) -> None:
        try:
            text = read_text(self.path, TODO_FILE) or ""
        except InvalidFile:
            text = ""
        if _follows_from(text, before):
            return
        with_contract = f"{_CONTRACT.sub('', text).rstrip()}\n\n{''.join(_CONTRACT.findall(before.text))}"
        mended = with_contract if _follows_from(with_contract, before) else before.text
        (backup, *_) = write_files(self._run.project, {TODO_FILE: mended}, force=True).backups
        note = (
            f"{TODO_FILE} lost its contract or open steps during a turn, and has them back. That edit is in {backup}."
        )
        await self._run.emit(events.Noted(note))


def _follows_from(text: str, before: Plan) -> bool:
    """With the same contract, and every step that was open but the one in hand."""
    try:
        after = parse_plan(TODO_FILE, text)
    except InvalidFile:
        return False
    there = {name for task in after.tasks for name in (task.id, task.text)}
    waiting = [task for task in before.tasks if not task.ticked][1:]
    return after.contract == before.contract and all(task.id in there or task.text in there for task in waiting)
