"""What one run of an agent's program has said, and how it ended. Each agent has a subclass that reads its events."""

import asyncio
import sys
from collections import deque

import msgspec

from pice_core.processes import Child
from pice_core.protocol import grading, wire
from pice_core.protocol.framing import Code, RpcError
from pice_providers.failures import Lasting, NoAnswer
from pice_providers.pricing import Tokens
from pice_providers.server import Stream

_MAX_IDLE_RETRIES = 3


class Turn:
    """A grader's has no stream."""

    def __init__(self, stream: Stream | None):
        self.stream = stream
        self.answer: object = None
        self.tokens: Tokens | None = None
        self.denied: list[str] = []
        self.has_used_tools = False
        self.failure: RpcError | None = None
        self.over = asyncio.Event()
        self.last_words: deque[str] = deque(maxlen=4)

    async def begin(self, child: Child, prompt: bytes) -> None:
        await child.write(prompt)
        child.close_stdin()

    def hear(self, event: object) -> None:
        """One line of stdout, parsed. Unknown events are ignored."""
        raise NotImplementedError

    def overhear(self, line: str) -> None:
        """One line of stderr, which goes on to the log."""
        self.last_words.append(line)
        print(line, file=sys.stderr)

    def say(self, text: str) -> None:
        if self.stream:
            self.stream.text(text)

    def use(self, tool: str, given: object) -> None:
        if self.stream:
            self.has_used_tools = True
            self.stream.tool(tool, given)

    def end(self, failure: RpcError | None = None) -> None:
        if not self.over.is_set():
            self.failure = failure
            self.over.set()

    def retrying(self, failure: RpcError, attempt: int) -> None:
        """Left alone, a program retries for minutes in silence. It may, where stopping would lose its work so far."""
        may_pass = failure.code == Code.FAILED and not isinstance(failure, Lasting) and attempt <= _MAX_IDLE_RETRIES
        if may_pass or (self.has_used_tools and failure.code != Code.AUTHENTICATION):
            print(f"{failure.message}; trying again ({attempt})", file=sys.stderr)
        else:
            self.end(failure)

    def work_result(self, usage: wire.CallUsage) -> wire.WorkResult:
        """Raises the turn's failure, once the host knows what it cost."""
        if self.failure:
            if self.stream and (self.has_used_tools or usage.input_tokens):
                self.stream.complete(wire.WorkResult(usage=usage))
            raise self.failure
        return wire.WorkResult(final_text=str(self.answer or ""), usage=usage, denied=list(dict.fromkeys(self.denied)))

    def grade(self, usage: wire.CallUsage) -> wire.Grade:
        if self.failure and not isinstance(self.failure, NoAnswer):
            raise self.failure
        grade = wire.Grade(summary=self.failure.message) if self.failure else grading.read_answer(self.answer)
        return msgspec.structs.replace(grade, usage=usage)
