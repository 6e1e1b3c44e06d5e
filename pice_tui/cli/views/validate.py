"""What `pice validate` found."""

from rich.padding import Padding
from rich.text import Text

from pice_core.documents.problems import Problem
from pice_core.setup.validation import Validation
from pice_core.text import count, one_line, some
from pice_tui.cli.views.console import out, plain, table
from pice_tui.cli.views.plan import show_steps


def show_validation(result: Validation, *, with_unrun: bool) -> None:
    for problem in result.warnings:
        _show_problem(problem, Text("! ", "yellow"))
    for problem in result.errors:
        _show_problem(problem, Text("✗ ", "red"))
    if result.errors or result.warnings:
        out.print()
    out.print(_summary(result))
    if result.errors:
        return
    show_steps(result.steps)
    if result.unrun and with_unrun:
        out.print("\nThese `validation` texts will not run; graders read them:", style="dim")
        rows = table("", "")
        for text in result.unrun:
            rows.add_row(plain(text.criterion, "dim"), plain(one_line(text.validation, 300)))
        out.print(Padding(rows, (0, 0, 0, 2), expand=False))
    elif result.unrun:
        texts = count(len(result.unrun), "`validation` text")
        out.print(f"\n{texts} will not run. `pice validate PLAN` lists a plan's.", style="dim")


def _show_problem(problem: Problem, mark: Text) -> None:
    """Unwrapped and with file:line first, so that an editor or a terminal can follow it."""
    place = f"{problem.file}:{problem.line}" if problem.line else problem.file
    field = plain(f"{problem.field}: " if problem.field else "", "bold")
    out.print(Text.assemble(mark, plain(f"{place}: ", "dim"), field, plain(problem.message)), soft_wrap=True)


def _summary(result: Validation) -> Text:
    warnings = f", {count(len(result.warnings), 'warning')}" if result.warnings else ""
    if result.errors:
        files = count(len({problem.file for problem in result.errors}), "file")
        return Text(f"{count(len(result.errors), 'error')} in {files}{warnings}.", "bold red")
    if not result.files:
        return Text("✓ There are no files to check, so pice's defaults apply.", "green")
    checked = plain(f"  {some(result.files, 4)}", "dim")
    return Text.assemble(Text(f"✓ {count(len(result.files), 'file')} valid{warnings}.", "green"), checked)
