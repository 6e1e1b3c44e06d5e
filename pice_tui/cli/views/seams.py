"""What `pice seams` found."""

from rich.text import Text

from pice_core.results import Base
from pice_core.seams.report import SeamReport
from pice_core.text import count, some
from pice_tui.cli.views.console import labelled, out, plain
from pice_tui.cli.views.findings import findings_view
from pice_tui.wording import STATUS_MARKS


def show_seams(report: SeamReport, base: Base, held_back: list[str], *, is_empty: bool) -> None:
    if is_empty:
        out.print(plain(f"Nothing has changed from {base.label}. For the last commit, use --base HEAD~1."))
        return
    if report.findings:
        out.print(findings_view(report.findings, most=len(report.findings)), "")
    skipped = [check.name for check in report.checks if check.status == "skipped"]
    checks = count(len(report.checks) - len(skipped), "seam check")
    failed = sum(check.status == "failed" for check in report.checks)
    summary = f"  {f'{failed} of ' if failed else ''}{checks} on the change from {base.label}"
    out.print(Text.assemble(labelled(STATUS_MARKS[report.status]), plain(summary)))
    if skipped:
        out.print(plain(f"Nothing to read for {', '.join(skipped)}.", "dim"))
    if held_back:
        out.print(plain(f"The commits under review change {some(held_back)}; the base's policy was used.", "dim"))
    if report.status == "failed":
        out.print(plain('If a finding is wrong: pice findings dismiss ID --reason "…"', "dim"))
