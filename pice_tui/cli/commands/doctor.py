"""`pice doctor`."""

import argparse

from pice_core.doctor import examine
from pice_core.engine import Engine
from pice_tui.cli.output import print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if args.provider:
        return await _one_provider(args, engine)
    report = await examine(engine.project)
    code = 1 if report.blockers else 0
    if args.json:
        providers = [
            {"name": each.name, "version": each.version, "billing": each.billing, "checks": each.checks}
            for each in report.providers
        ]
        roles = {each.role: {"provider": each.provider, "model": each.model} for each in report.roles}
        checks = [*report.checks, *(role.check for role in report.roles)]
        document = {"status": "blocked" if code else "ok", "checks": checks, "providers": providers, "roles": roles}
        if code:
            document["error"] = "; ".join(f"{check.name}: {check.detail}" for check in report.blockers)
        return print_json(document, code)

    from pice_tui.cli.views.doctor import show_report

    show_report(report)
    return code


async def _one_provider(args: argparse.Namespace, engine: Engine) -> int:
    from pice_core.conformance import check_provider

    checks = await check_provider(engine.project, args.provider)
    code = int(any(check.status == "fail" for check in checks))
    if args.json:
        return print_json({"status": "failed" if code else "ok", "provider": args.provider, "checks": checks}, code)

    from pice_tui.cli.views.doctor import show_conformance

    show_conformance(args.provider, checks)
    return code
