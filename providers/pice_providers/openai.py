"""A grader on OpenAI's Chat Completions API, which llama.cpp, Ollama and vLLM serve too."""

import copy
import os
import re
from typing import Annotated, Any

import msgspec

from pice_core.protocol import grading, wire
from pice_providers.api import Answer, ApiGrader, cut_short
from pice_providers.pricing import Tokens
from pice_providers.server import serve

_OPENAI_MODEL = re.compile(r"gpt-\d|o\d")
# Whom a key bills, where it belongs to several.
_PAYERS = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
_SMALL_OUTPUT_TOKENS = 8_000  # some servers refuse a limit that would not fit in the model's context
_MOST_CHARS_A_TOKEN = 7
_MOST_CHARS = 600
_MOST_CHALLENGES = 6
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Details(msgspec.Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int  # cached ones included
    completion_tokens: int
    prompt_tokens_details: _Details | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None
    system_fingerprint: str | None = None


class OpenAI(ApiGrader):
    vendor = "openai"
    default_url = "https://api.openai.com/v1"
    default_model = "gpt-6.2-sol"
    path = "/chat/completions"
    models_path = "/models"

    def model(self, request: wire.EvaluateCreate) -> str:
        """llama.cpp serves its one model under any name, which must not be one that has a price."""
        is_unnamed = self.table.base_url and self.is_elsewhere and not (request.model or self.table.model)
        return "default" if is_unnamed else super().model(request)

    def _is_openais(self, request: wire.EvaluateCreate) -> bool:
        return not self.is_elsewhere or bool(_OPENAI_MODEL.match(self.model(request)))

    def output_limit(self, request: wire.EvaluateCreate) -> int:
        if self._is_openais(request):
            return super().output_limit(request)
        return self.prices.output_limit(request, _SMALL_OUTPUT_TOKENS)

    def headers(self, key: str | None) -> dict[str, str]:
        if not key:
            return {}
        is_openais_key = self.table.api_key_env in (None, "OPENAI_API_KEY")
        payers = {header: value for header, name in _PAYERS.items() if (value := os.environ.get(name, "").strip())}
        return {"authorization": f"Bearer {key}"} | (payers if is_openais_key else {})

    def body(self, request: wire.EvaluateCreate, effort: str | None) -> dict[str, Any]:
        # OpenAI's newer models refuse the old name of the limit, and Ollama ignores the new one.
        limit = "max_completion_tokens" if self._is_openais(request) else "max_tokens"
        schema = grading.SCHEMA if self._is_openais(request) else _bounded_schema(request)
        return {
            "model": self.model(request),
            limit: self.output_limit(request),
            "messages": [
                {"role": "system", "content": grading.system_prompt()},
                {"role": "user", "content": grading.user_prompt(request)},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "grade", "strict": True, "schema": schema},
            },
        } | ({"reasoning_effort": effort} if effort else {})

    def read(self, response: bytes, request: wire.EvaluateCreate) -> Answer:
        completion = msgspec.json.decode(response, type=_Completion)
        choice, tokens, flaw = completion.choices[0], None, None
        if usage := completion.usage:
            details = usage.prompt_tokens_details or _Details()
            read, written = details.cached_tokens or 0, details.cache_write_tokens or 0
            tokens = Tokens(usage.prompt_tokens, read, written, usage.completion_tokens)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            flaw = f"the model refused to grade this: {choice.message.refusal or 'content filter'}"
        elif tokens and completion.system_fingerprint == "fp_ollama" and _was_cut(request, tokens):
            flaw = f"Ollama read only {tokens.input:,} tokens of the change: raise OLLAMA_CONTEXT_LENGTH"
        elif choice.finish_reason == "length":
            flaw = cut_short(self.output_limit(request))
        return Answer(_THINKING.sub("", choice.message.content or ""), tokens, flaw)


def _bounded_schema(request: wire.EvaluateCreate) -> dict[str, Any]:
    """A small model misspells names and repeats itself without end, unless its server's grammar forbids that."""
    schema, names = copy.deepcopy(grading.SCHEMA), [criterion["name"] for criterion in request.contract["criteria"]]
    scores, challenges = schema["properties"]["scores"], schema["properties"]["challenges"]
    text = {"type": "string", "maxLength": _MOST_CHARS}
    scores |= {"minItems": len(names), "maxItems": len(names)}
    scores["items"]["properties"] |= {"name": {"enum": names}, "findings": text, "score": {"enum": list(range(11))}}
    if not {"layer", "part"} & request.contract.keys():
        scores["items"]["properties"]["applicable"] = {"enum": [True]}
    challenges["maxItems"] = _MOST_CHALLENGES
    challenges["items"]["properties"]["message"] = schema["properties"]["summary"] = text
    return schema


def _was_cut(request: wire.EvaluateCreate, tokens: Tokens) -> bool:
    """Ollama drops what does not fit, and answers as if it had read it. It then counts its context's round size."""
    chars_sent = len(" ".join(grading.user_prompt(request).split()))
    return tokens.input % 1024 == 0 or tokens.input * _MOST_CHARS_A_TOKEN < chars_sent


if __name__ == "__main__":
    serve(OpenAI)
