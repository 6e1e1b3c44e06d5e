"""What `pice init` asks, and what it did."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from rich.text import Text

from pice_core.layers.definition import LAYERS_FILE
from pice_core.project import Project
from pice_core.setup.checks import Proposal
from pice_core.setup.scaffold import Initialised
from pice_core.text import one_line
from pice_tui.cli.prompts import ask
from pice_tui.cli.views.console import out, plain, print_command, table

_KINDS = {"test": "tests", "lint": "lint", "types": "type check"}


async def confirm_checks(proposals: Sequence[Proposal]) -> list[str]:
    out.print("A check runs on this machine at every evaluation, and a failure fails the change.", style="bold")
    confirmed = []
    for proposal in proposals:
        out.print()
        _show_proposal(proposal)
        if (answer := await ask("  Enable it? [y/N] ")) is None:
            break
        if answer.lower() in ("y", "yes"):
            confirmed.append(proposal.run)
    out.print()
    return confirmed


def _show_proposal(proposal: Proposal) -> None:
    print_command(proposal.run, _KINDS[proposal.kind])
    for script in proposal.behind:
        out.print(plain(f"      {script}"), soft_wrap=True)
    if proposal.caution:
        out.print(f"      ! {proposal.caution}", style="yellow")


def show_files(project: Project, result: Initialised) -> None:
    out.print(plain(f"In {one_line(str(project.root), 500)}:", "bold"), soft_wrap=True)
    rows = table("", "", "")
    for word, style, names in (
        ("wrote", "green", result.created),
        ("edited", "green", result.updated),
        ("kept", "dim", result.skipped),
        ("backup", "yellow", result.backups),
    ):
        folders = defaultdict(list)
        for name in names:
            folders[posixpath.dirname(name) or "."].append(posixpath.basename(name))
        for folder, files in folders.items():
            rows.add_row(Text(f"  {word}", style), plain(f"{folder}/", "dim"), plain("  ".join(files)))
    out.print(rows)
    if project.git_root and not (project.root / LAYERS_FILE).exists():
        out.print("No layers were found, so a change is judged as a whole.", style="dim")


def show_checks(enabled: Sequence[str], proposals: Sequence[Proposal]) -> None:
    out.print("\nChecks that run at every evaluation:" if enabled else "\nNo project check is enabled.")
    for check in enabled:
        print_command(check)
    if proposals:
        out.print('\nProposed and not enabled. `pice init --check "CMD"` enables one:')
        for proposal in proposals:
            _show_proposal(proposal)


def show_notes(notes: Sequence[str]) -> None:
    out.print()
    for note in notes:
        out.print(f"! {note}", style="yellow")
    out.print('Commit these files, then start with `pice run "<request>"`.', style="dim")
