"""`pice findings`."""

import argparse

from pice_core.engine import Engine
from pice_core.manifest import finding_json
from pice_tui.cli.arguments import feature_id
from pice_tui.cli.output import print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if args.action == "dismiss":
        return await _dismiss(args, engine)
    state = await engine.state(await feature_id(engine, args.feature))
    findings = state.evaluation.findings if state.evaluation else []
    if args.json:
        return print_json({"feature_id": state.feature, "findings": [finding_json(finding) for finding in findings]})

    from pice_tui.cli.views.console import out
    from pice_tui.cli.views.findings import findings_view

    out.print(findings_view(findings, most=len(findings)) if findings else f"{state.feature} has no findings.")
    return 0


async def _dismiss(args: argparse.Namespace, engine: Engine) -> int:
    feature = await feature_id(engine, args.feature) if args.feature else await _holder(engine, args.id)
    file = await engine.dismiss(feature, args.id, args.reason, args.base)
    if args.json:
        return print_json({"status": "dismissed", "id": args.id, "feature_id": feature, "file": file})
    print(f"Dismissed {args.id}, from the next evaluation on." + (f" Commit {file} with the change." if file else ""))
    return 0


async def _holder(engine: Engine, finding_id: str) -> str | None:
    for summary in await engine.summaries():
        evaluation = (await engine.state(summary.feature)).evaluation
        if evaluation and any(finding.id == finding_id for finding in evaluation.findings):
            return summary.feature
    return None
