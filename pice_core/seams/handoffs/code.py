"""The uses that a framework words in its own way. See rules/."""

from collections.abc import Iterator
from pathlib import Path

from pice_core.seams.files import File
from pice_core.seams.handoffs.uses import Use
from pice_core.seams.handoffs.vocabulary import is_credential_like
from pice_core.seams.patterns import Match, Rules, string_of
from pice_core.seams.syntax import subject

RULES = Rules(Path(__file__).with_name("rules"))


def read_by_rules(file: File) -> Iterator[Use]:
    """A rule's subject is the name. With `credentials`, its call takes other things too, which are left out."""
    for match in RULES.matches(file):
        data, key = match.rule.data, subject(match)
        name = (string_of(key) or "") if key else _parameter(match) if match.rule.fact == "parameter" else ""
        reference = key.text() if key and not name else ""
        if "credentials" not in data or is_credential_like(name or reference):
            yield Use((key or match.node).range().start.index, data["channel"], data["role"], name, reference)


def _parameter(match: Match) -> str:
    """FastAPI's `x_token: str = Header()`, where the parameter's name is the header's."""
    around = (node for node in match.node.ancestors() if node.kind().endswith("parameter"))
    parameter = next((node for node in around if node.kind() != "type_parameter"), None)
    return parameter.named_children()[0].text() if parameter else ""
