"""`pice init`."""

import argparse

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.setup.scaffold import Choices, Initialised, Scaffold
from pice_tui.cli.output import can_prompt, print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    named = list(dict.fromkeys(check.strip() for check in args.check))
    if not all(check and check.isprintable() for check in named):
        raise PiceError("usage-error", "--check needs a command, on one line.", exit_code=2)
    scaffold = Scaffold(engine.project, force=args.force)
    if args.upgrade:
        return await _upgrade(args, engine, scaffold)

    enabled = scaffold.kept_settings.checks.run
    proposals = [proposal for proposal in await scaffold.proposals() if proposal.run not in (*enabled, *named)]
    if can_prompt(args) and proposals and not named and not enabled:
        from pice_tui.cli.views.init import confirm_checks

        named = await confirm_checks(proposals)
        proposals = [proposal for proposal in proposals if proposal.run not in named]
    choices = Choices(args.preset, args.developer, named, args.hooks, bool(args.ci))
    result = await scaffold.write(choices, proposals)
    notes = list(scaffold.notes(choices, result))
    checks = list(dict.fromkeys([*enabled, *named]))
    if args.json:
        totals = {"totalCreated": len(result.created), "totalSkipped": len(result.skipped)}
        proposed = [proposal._asdict() for proposal in proposals]
        return print_json(result._asdict() | totals | {"checks": checks, "proposed_checks": proposed, "notes": notes})

    from pice_tui.cli.views.init import show_checks, show_files, show_notes

    show_files(engine.project, result)
    show_checks(checks, proposals)
    show_notes(notes)
    return 0


async def _upgrade(args: argparse.Namespace, engine: Engine, scaffold: Scaffold) -> int:
    if args.preset or args.developer or args.check or args.hooks or args.ci:
        message = "--upgrade only adds layers and their contracts."
        raise PiceError("usage-error", message, "Give the other flags without it.", exit_code=2)
    written = await scaffold.upgrade()
    if args.json:
        created, skipped = ([name.removeprefix(".pice/") for name in names] for names in written[:2])
        return print_json({"upgraded": True, "created": created, "skipped": skipped, "backups": written.backups})

    from pice_tui.cli.views.init import show_files

    show_files(engine.project, Initialised(*written, updated=[]))
    return 0
