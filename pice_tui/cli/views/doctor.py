"""The set-up, or one provider's conduct, check by check."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from pice_core.doctor import Report
from pice_core.protocol.wire import Check
from pice_tui.cli.views.console import glyph, out, plain, table
from pice_tui.wording import Mark

_MARKS = {"ok": Mark("✓", "ok", "good"), "warn": Mark("!", "warning", "attention"), "fail": Mark("✗", "fails", "bad")}
_UNUSED = Mark("–", "not needed", "quiet")


def show_report(report: Report) -> None:
    rows = table("", "", "", "")
    _add(rows, "Project", report.checks)
    for each in report.providers:
        _add(rows, each.name, each.checks, is_spare=each.is_passed_over and not report.blockers)
    _add(rows, "Roles", [role.check for role in report.roles])
    _conclude(rows, report.blockers, "Ready.", "Not ready.")


def show_conformance(name: str, checks: Sequence[Check]) -> None:
    rows = table("", "", "", "")
    _add(rows, name, checks)
    failed = [check for check in checks if check.status == "fail"]
    _conclude(rows, failed, "It keeps to the protocol.", "It did not get through the protocol.")


def _add(rows: Table, title: str, checks: Sequence[Check], *, is_spare: bool = False) -> None:
    for index, check in enumerate(checks):
        said = Text.assemble(plain(check.detail), plain(f"\n{check.hint}" if check.hint else "", "dim"))
        mark = _UNUSED if is_spare else _MARKS[check.status]
        rows.add_row(plain("" if index else title, "bold"), glyph(mark), plain(check.name), said)


def _conclude(rows: Table, failed: Sequence[Check], good: str, bad: str) -> None:
    names = ", ".join(check.name for check in failed)
    out.print(
        rows, "", plain(f"{bad} To mend: {names}.", "bold red") if failed else plain(good, "bold green"), sep="\n"
    )
