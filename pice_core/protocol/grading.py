"""The prompt and the answer's schema, shared by every bundled provider that asks a model for a grade."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from pice_core.protocol.wire import EvaluateCreate, Grade

ROLES = {
    "primary": "Judge each criterion on the evidence in the diff.",
    "adversarial": "You are the adversary. Look for the input, order of events or failure that breaks this "
    "change, and for tests that would pass on wrong code. Score honestly: if you find none, say so.",
    "correctness": "Score every criterion, reading above all for logic errors and edge cases.",
    "security": "Score every criterion, reading above all for access control, untrusted input and leaks.",
    "tests": "Score every criterion, asking above all whether the tests would fail on wrong code.",
    "integration": "Score every criterion, reading above all for broken callers, data and deployments.",
}
_PART = (
    "The change is too large for one reading and this is part {part}. For each criterion, write in `findings` "
    "the evidence for it and the violations of it that this part holds, with path and line. Score only what "
    "is here: what you miss may be in another part."
)
_PARTS = (
    "The change was read in {parts} parts. In place of the diff you get the notes on each. Score each "
    "criterion on all of them: a violation in any part counts, and so does evidence that no part holds."
)
_FENCED = re.compile(r"^```(?:json)?\s*\n(.*)\n```\s*$", re.S | re.M | re.I)


def _object(**properties: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


_TEXT = {"type": "string"}
_SCORE = _object(name=_TEXT, findings=_TEXT, applicable={"type": "boolean"}, score={"type": "number"})
_CHALLENGE = _object(
    severity={"type": "string", "enum": ["critical", "consider"]},
    path={"type": ["string", "null"]},
    line={"type": ["integer", "null"]},
    message=_TEXT,
)
SCHEMA = _object(
    scores={"type": "array", "items": _SCORE},
    challenges={"type": "array", "items": _CHALLENGE},
    summary=_TEXT,
)


@cache
def system_prompt() -> str:
    return Path(__file__).with_name("grader.md").read_text(encoding="utf-8")


@cache
def prompt_version() -> str:
    """Changes with the wording, so that no cached grade outlives its prompt."""
    wording = json.dumps([system_prompt(), ROLES, _PART, _PARTS, SCHEMA])
    return hashlib.sha256(wording.encode()).hexdigest()[:16]


def user_prompt(request: EvaluateCreate) -> str:
    sections = {
        "GUIDANCE": request.claude_md,
        "CONTRACT": json.dumps(request.contract, ensure_ascii=False),
        "DIFF": request.diff,
    }
    # A text cannot hold its own hash, so nothing inside can imitate the line that ends it.
    key = hashlib.sha256("".join(sections.values()).encode()).hexdigest()[:24]
    blocks = [f"BEGIN {name} {key}\n{text}\nEND {name} {key}" for name, text in sections.items() if text]
    # The role comes last, so that calls on one change share a prefix that vendors can cache.
    blocks.append(ROLES.get(request.role or "primary", ROLES["primary"]))
    if "part" in request.contract:
        blocks.append(_PART.format(part=request.contract["part"]))
    if "parts" in request.contract:
        blocks.append(_PARTS.format(parts=request.contract["parts"]))
    return "\n\n".join(blocks)


def read_answer(answer: object) -> Grade:
    """A model's answer, as text or as parsed JSON. One that does not fit gives a grade with no scores."""
    if not answer:
        return Grade(summary="the answer was empty")
    try:
        if isinstance(answer, str):
            fenced = _FENCED.search(answer)
            answer = msgspec.json.decode(fenced[1] if fenced else answer)
        _lower_severities(answer)
        return msgspec.structs.replace(msgspec.convert(answer, Grade), usage=None)
    except (msgspec.DecodeError, msgspec.ValidationError, RecursionError) as error:
        return Grade(summary=f"the answer was not the JSON asked for ({error})")


def _lower_severities(answer: object) -> None:
    """Anthropic holds an answer to the schema in all but the case of an enum's values."""
    match answer:
        case {"challenges": list(challenges)}:
            for challenge in challenges:
                if isinstance(challenge, dict) and isinstance(challenge.get("severity"), str):
                    challenge["severity"] = challenge["severity"].lower()
