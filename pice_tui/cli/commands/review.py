"""`pice review`."""

import argparse

from pice_core.engine import Engine
from pice_core.manifest import command_json, finding_json
from pice_tui.cli.output import print_json
from pice_tui.cli.session import with_progress


async def main(args: argparse.Namespace, engine: Engine) -> int:
    review = await with_progress(args, engine, engine.errands().review(args.base))
    troubles = [obstacle.message for obstacle in review.obstacles]
    if args.json:
        document = {
            "status": "complete",
            "base": review.base.commit,
            "summary": review.summary,
            "findings": [finding_json(finding) for finding in review.findings],
            "checks": [command_json(result, None) for result in review.checks],
            "notes": troubles,
        }
        return print_json(document)

    from pice_tui.cli.views.console import out, plain
    from pice_tui.cli.views.findings import findings_view

    if review.findings:
        out.print(findings_view(review.findings, most=len(review.findings)))
    out.print(plain("\n".join([review.summary, *troubles])))
    out.print(plain(f"Read against {review.base.label}. This is advice: `pice evaluate` gives a verdict.", "dim"))
    return 0
