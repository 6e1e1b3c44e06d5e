"""The params and results of each method. docs/provider-protocol.md describes them."""

from typing import Any, Literal

import msgspec


class Message(msgspec.Struct, rename="camel", omit_defaults=True):
    pass


class Initialize(Message):
    config: dict[str, Any]


class Capabilities(Message):
    workflow: bool
    evaluation: bool
    cost_telemetry: bool = False
    concurrent_sessions: bool = False
    diagnostics: bool = False
    sandboxed: bool = False  # the implementer is confined by its agent's own sandbox
    models: list[str] = []


class Initialized(Message):
    capabilities: Capabilities
    version: str = ""
    billing: str = ""  # the login or key that pays, in words


class Check(Message):
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    hint: str = ""


class Diagnosis(Message):
    checks: list[Check]


class ModelQuestion(Message):
    model: str


class ModelAnswer(Message):
    known: bool | None = None  # None where the provider cannot tell
    choices: list[str] = []

    @classmethod
    def among(cls, model: str, choices: list[str]) -> ModelAnswer:
        return cls(known=model in choices if choices else None, choices=choices)


class Session(Message):
    session_id: str


class SessionCreate(Message):
    working_directory: str
    model: str | None = None
    read_only: bool = False
    commands: list[str] = []  # the contract's commands, which an implementer must be able to run
    granted: list[str] = []  # the `BLOCKED:` lines that a person has approved


class SessionSend(Session):
    message: str


class CallUsage(Message):
    input_tokens: int = 0  # cached ones included
    output_tokens: int = 0
    cost_usd: float | None = None


class Chunk(Session):
    text: str


class ToolUse(Session):
    tool_name: str
    tool_input: Any = None


class WorkResult(Message):
    final_text: str | None = None
    usage: CallUsage | None = None
    denied: list[str] = []  # what the agent tried and was not allowed to do


class EvaluateCreate(Message):
    contract: dict[str, Any]
    diff: str
    claude_md: str  # the text of AGENTS.md
    role: str | None = None
    model: str | None = None
    effort: str | None = None
    effort_override: str | None = None
    fresh_context: bool | None = None
    pass_index: int | None = None
    quote_only: bool = False  # only the price is wanted, and no `evaluate/score` follows

    @property
    def wanted_effort(self) -> str | None:
        return self.effort_override or self.effort


class Price(Message):
    cost_usd: float | None = None  # exact, where it is known before scoring
    max_cost_usd: float | None = None  # the priced input plus the largest possible output


class EvaluateCreated(Price, kw_only=True):
    session_id: str


class Score(Message):
    name: str
    score: float | None = None
    findings: str | None = None
    applicable: bool = True


class Challenge(Message):
    severity: Literal["critical", "consider", "acknowledged"]
    message: str
    path: str | None = None
    line: int | None = None


class Grade(Message):
    """What pice reads of `evaluate/result`. A grader's own booleans and thresholds are not among it."""

    scores: list[Score] = []
    challenges: list[Challenge] = []
    summary: str | None = None
    usage: CallUsage | None = None
