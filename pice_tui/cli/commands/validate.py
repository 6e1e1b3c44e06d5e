"""`pice validate`."""

import argparse

from pice_core.engine import Engine
from pice_core.setup.validation import validate
from pice_tui.cli.arguments import plan_path
from pice_tui.cli.output import print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    result = validate(engine.project, await plan_path(engine, args.plan) if args.plan else None)
    if args.check_models and not result.errors:
        from pice_core.model_check import check_models

        result.errors, unverified = await check_models(engine.project)
        result.warnings += unverified
        result.status = "unknown-model" if result.errors else result.status
    exit_code = 1 if result.errors else 0
    if args.json:
        document = {
            "ok": not result.errors,
            "status": result.status,
            "errors": [problem.as_json() for problem in result.errors],
            "warnings": [problem.as_json() for problem in result.warnings],
            "using_framework_defaults": result.using_framework_defaults,
            "files": result.files,
            "commands": [step._asdict() for step in result.steps],
            "not_run": [text._asdict() for text in result.unrun],
        }
        return print_json(document, exit_code)

    from pice_tui.cli.views.validate import show_validation

    show_validation(result, with_unrun=bool(args.plan))
    return exit_code
