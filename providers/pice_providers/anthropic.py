"""A grader on Anthropic's Messages API."""

from typing import Any

import msgspec

from pice_core.protocol import grading, wire
from pice_providers.api import Answer, ApiGrader, cut_short
from pice_providers.pricing import Tokens
from pice_providers.server import serve

# Claude Code's short names, as this provider stands in for it.
_ALIASES = {
    "haiku": "claude-haiku-5-5",
    "sonnet": "claude-sonnet-5-6",
    "opus": "claude-opus-5-6",
    "fable": "claude-fable-5-2",
}


class _Block(msgspec.Struct):
    text: str = ""  # a block of thinking has none


class _Usage(msgspec.Struct):
    input_tokens: int  # without the next two
    output_tokens: int
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _StopDetails(msgspec.Struct):
    explanation: str | None = None


class _Message(msgspec.Struct):
    content: list[_Block]
    stop_reason: str | None = None
    stop_details: _StopDetails | None = None
    usage: _Usage | None = None


class Anthropic(ApiGrader):
    vendor = "anthropic"
    default_url = "https://api.anthropic.com"
    default_model = "opus"
    path = "/v1/messages"
    models_path = "/v1/models?limit=1000"

    async def knows(self, model: str) -> wire.ModelAnswer:
        return await super().knows(_ALIASES.get(model, model))

    def model(self, request: wire.EvaluateCreate) -> str:
        name = super().model(request)
        return _ALIASES.get(name, name)

    def headers(self, key: str | None) -> dict[str, str]:
        """As Claude Code sends them, so that any gateway which serves it serves this too."""
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def body(self, request: wire.EvaluateCreate, effort: str | None) -> dict[str, Any]:
        form = {"format": {"type": "json_schema", "schema": grading.SCHEMA}}
        return {
            "model": self.model(request),
            "max_tokens": self.output_limit(request),
            "system": grading.system_prompt(),
            "messages": [{"role": "user", "content": grading.user_prompt(request)}],
            "output_config": form | ({"effort": effort} if effort else {}),
        }

    def read(self, response: bytes, request: wire.EvaluateCreate) -> Answer:
        message = msgspec.json.decode(response, type=_Message)
        text, tokens = "".join(block.text for block in message.content), None
        if usage := message.usage:
            read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
            tokens = Tokens.of_parts(usage.input_tokens, read, written, usage.output_tokens)
        match message.stop_reason:
            case "end_turn" | None:
                return Answer(text, tokens)
            case "max_tokens" | "model_context_window_exceeded":
                return Answer(text, tokens, cut_short(self.output_limit(request)))
            case "refusal":
                why = message.stop_details and message.stop_details.explanation
                return Answer(text, tokens, f"the model refused to grade this: {why or 'it gave no reason'}")
        return Answer(text, tokens, f"the model stopped early ({message.stop_reason})")


if __name__ == "__main__":
    serve(Anthropic)
