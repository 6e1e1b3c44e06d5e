"""The contract: what a change must meet."""

import hashlib
import json
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from pice_core import results
from pice_core.documents.document import Document, nearest
from pice_core.documents.problems import InvalidFile, Problem
from pice_core.plans.runnable import as_command
from pice_core.stamps import digest

MAX_CRITERIA = 200
DEFAULT_THRESHOLD = 8

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Open(BaseModel):
    """Keys that pice does not know are ignored: people and planners add notes of their own."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Criterion(_Open):
    name: _Text
    threshold: float = Field(ge=0, le=10, strict=True)
    validation: str = ""
    run: str | None = None

    def resolved(self) -> results.Criterion:
        command = (self.run or "").strip() or as_command(self.validation)
        return results.Criterion(name=self.name, threshold=self.threshold, validation=self.validation, run=command)


class Contract(_Open):
    feature: str = ""
    tier: int = Field(default=2, ge=1, le=3)
    pass_threshold: float | None = Field(default=None, ge=0)
    criteria: list[Criterion] = Field(min_length=1, max_length=MAX_CRITERIA)
    may_change: list[str] = Field(default_factory=list)

    @property
    def as_json(self) -> str:
        return self.model_dump_json(indent=2, exclude_defaults=True)

    @property
    def digest(self) -> str:
        return digest(self.as_json)

    @property
    def manifest_sha256(self) -> str:
        """Over the keys that the manifest format knows, as compact JSON with whole numbers as integers."""
        known = self.model_dump_json(exclude={"may_change": True, "criteria": {"__all__": {"run"}}})
        data = json.loads(known, parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)
        return hashlib.sha256(json.dumps(data, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()

    def resolved_criteria(self) -> list[results.Criterion]:
        return [criterion.resolved() for criterion in self.criteria]


def name_key(name: str) -> str:
    """Names that differ only in case or spacing are the same name."""
    return " ".join(name.casefold().split())


def read_contract(document: Document) -> Contract:
    contract = document.read_as(Contract)
    problems: list[Problem] = []
    names = [name_key(criterion.name) for criterion in contract.criteria]
    for index, criterion in enumerate(contract.criteria):
        if names[index] in names[:index]:
            message = f"two criteria are named {criterion.name!r}"
            problems.append(document.problem(("criteria", index, "name"), message))
        # Ignoring one of these would leave a command unrun, and nobody would know.
        for key in document.data["criteria"][index]:
            if key != "run" and key.lower() in ("run", "runs", "rnu", "urn", "cmd"):
                problems.append(document.problem(("criteria", index, key), f"unknown key. {nearest('run', ['run'])}"))
    if problems:
        raise InvalidFile(problems)
    return contract


def intent_contract(intent: str, command: str | None) -> Contract:
    validation = "The change does this, and nothing unrelated."
    criterion = Criterion(name=intent, threshold=DEFAULT_THRESHOLD, validation=validation, run=command)
    return Contract(feature=intent, tier=1, criteria=[criterion])


_GENERAL = {
    "Correct": "The changed code does what it evidently sets out to do, at its edge cases too.",
    "Safe": "It opens no security hole, leaks nothing and cannot lose data.",
    "Complete": "It leaves no stub, debugging aid or caller that it has broken.",
    "Honestly tested": "Tests that it adds or changes would fail on wrong code. A change may need no test.",
}


def general_contract(feature: str, tier: int) -> Contract:
    """For a change with no plan, and for a layer with no contract of its own."""
    criteria = [Criterion(name=name, threshold=7, validation=text) for name, text in _GENERAL.items()]
    return Contract(feature=feature, tier=tier, criteria=criteria)
