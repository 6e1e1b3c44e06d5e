"""The set-up, check by check."""

from rich.text import Text

from pice_core.doctor import Report
from pice_tui.cli.views.console import glyph, out, plain, table
from pice_tui.wording import Mark

_MARKS = {"ok": Mark("✓", "ok", "good"), "warn": Mark("!", "warning", "attention"), "fail": Mark("✗", "fails", "bad")}
_UNUSED = Mark("–", "not needed", "quiet")


def show_report(report: Report) -> None:
    sections = [
        ("Project", report.checks, False),
        *((each.name, each.checks, each.is_passed_over and not report.blockers) for each in report.providers),
        ("Roles", [role.check for role in report.roles], False),
    ]
    rows = table("", "", "", "")
    for title, checks, is_spare in sections:
        for index, check in enumerate(checks):
            said = Text.assemble(plain(check.detail), plain(f"\n{check.hint}" if check.hint else "", "dim"))
            mark = _UNUSED if is_spare else _MARKS[check.status]
            rows.add_row(plain("" if index else title, "bold"), glyph(mark), plain(check.name), said)
    out.print(rows, "")
    if names := ", ".join(check.name for check in report.blockers):
        out.print(f"Not ready. To mend: {names}.", style="bold red")
    else:
        out.print("Ready.", style="bold green")
