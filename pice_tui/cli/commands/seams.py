"""`pice seams`."""

import argparse

from pice_core.engine import Engine
from pice_core.manifest import finding_json
from pice_tui.cli.output import EXIT_CODES, print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    base, tree, report, held_back = await engine.check_seams(args.base)
    if args.json:
        document = {
            "status": report.status,
            "base": base.commit or base.tree,
            "base_reason": base.label,
            "tree": tree,
            "findings": [finding_json(finding) for finding in report.findings],
            "checks": report.checks,
            "policy_held_back": held_back,
        }
        print_json(document)
    else:
        from pice_tui.cli.views.seams import show_seams

        show_seams(report, base, held_back, is_empty=tree == base.tree)
    return 0 if report.status == "skipped" else EXIT_CODES.get(report.status, 1)
