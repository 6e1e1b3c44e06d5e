"""Findings, the weightiest first."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from pice_core.results import Finding
from pice_core.text import count
from pice_tui.cli.views.console import glyph, plain, table
from pice_tui.wording import finding_mark, weightiest_first, where

_DETAIL_LINES = 25


def findings_view(findings: Sequence[Finding], most: int = 20) -> RenderableType:
    ordered = weightiest_first(findings)
    rows = table("", "")
    rows.columns[0].width = 1
    for finding in ordered[:most]:
        rows.add_row(glyph(finding_mark(finding)), Group(*_lines(finding)))
    if len(ordered) > most:
        rows.add_row("", Text(f"{count(len(ordered) - most, 'more finding')}: see `pice findings list`", "dim"))
    return rows


def _lines(finding: Finding) -> list[Text]:
    place = where(finding)
    lines = [
        Text.assemble(
            plain(f"{place}  " if place else "", "bold"), plain(f"{finding.source} {finding.rule} {finding.id}", "dim")
        ),
        plain(finding.message),
    ]
    if finding.dismissed:
        return [*lines, plain(f"Dismissed: {finding.dismissed}", "dim")]
    detail = finding.detail.rstrip().splitlines() if finding.severity != "warn" else []
    kept = detail[-_DETAIL_LINES:] if finding.source == "command" else detail[:_DETAIL_LINES]
    return lines + [plain(f"  {line}", "dim") for line in kept]
