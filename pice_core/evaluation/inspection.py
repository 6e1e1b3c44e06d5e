"""The checks on a change that run no command and ask no model."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pice_core.config.policy import Policy
from pice_core.evaluation.change import Change
from pice_core.evaluation.guards.hidden import unseen_files
from pice_core.evaluation.guards.secrets import new_secrets
from pice_core.evaluation.guards.tests.guard import weakened_tests
from pice_core.host.sandboxes.sandbox import Launch
from pice_core.layers.activation import files_by_layer
from pice_core.results import Finding, NotGraded, SeamResult
from pice_core.run import Run
from pice_core.seams.report import result_of
from pice_core.seams.run import check_seams


class Inspection(NamedTuple):
    findings: list[Finding]
    seam_checks: list[SeamResult]
    unseen: list[NotGraded]


async def inspect(run: Run, change: Change, may_change: Sequence[str], *, may_run_code: bool) -> Inspection:
    unseen, findings = await unseen_files(run, change)
    findings += new_secrets(dataclasses.replace(change, files=change.files + change.own), run.project.prefix)
    findings += await weakened_tests(run.repo, change, may_change)
    seam_checks: list[SeamResult] = []
    if run.policy.workflow.phases.evaluate.seam_checks:
        policy = _for_seams(run, may_run_code=may_run_code)
        report = await check_seams(run.repo, policy, change.base.tree, change.snapshot.tree)
        findings, seam_checks = findings + report.findings, report.checks
        seam_checks += [
            result_of(name, [], has_run=False) for name in run.policy.settings.seams.commands if not may_run_code
        ]
    return Inspection(_with_layers(findings, run.policy), seam_checks, unseen)


def _for_seams(run: Run, *, may_run_code: bool) -> Policy:
    """A project's own seam checks are its code like any other: confined, or not run at all."""
    policy, root = run.policy, run.project.root
    commands = {
        name: list(run.sandbox.command(Launch(argv, run.project.env), root, root).argv) if run.sandbox else argv
        for name, argv in policy.settings.seams.commands.items()
        if may_run_code
    }
    seams = policy.settings.seams.model_copy(update={"commands": commands})
    return dataclasses.replace(policy, settings=policy.settings.model_copy(update={"seams": seams}))


def _with_layers(findings: list[Finding], policy: Policy) -> list[Finding]:
    """A finding belongs to the layers on both of its sides."""
    if policy.layers is None or not findings:
        return findings
    files = files_by_layer(policy.layers, list({place.path for finding in findings for place in finding.places}))

    def layers_of(finding: Finding) -> list[str]:
        return list(dict.fromkeys(name for place in finding.places for name in files if place.path in files[name]))

    return [replace(finding, layers=layers_of(finding)) for finding in findings]


def standing_checks(checks: Sequence[SeamResult], findings: Sequence[Finding]) -> list[SeamResult]:
    """The results once dismissals are counted."""
    return [result_of(check.name, findings, has_run=check.status != "skipped") for check in checks]


def checks_of_layer(
    layer: str, checks: Sequence[SeamResult], findings: Sequence[Finding], policy: Policy
) -> list[SeamResult]:
    """One result for each check that is declared on a boundary of this layer, or that found something there."""
    has_run = {check.name: check.status != "skipped" for check in checks}
    found: dict[tuple[tuple[str, ...], str], list[Finding]] = {
        (boundary, check): [] for boundary, ids in policy.seams.items() if layer in boundary for check in ids
    }
    for finding in findings:
        if finding.rule in has_run and layer in finding.layers:
            for other in [name for name in finding.layers if name != layer] or [layer]:
                found.setdefault((tuple(sorted({layer, other})), finding.rule), []).append(finding)
    return [
        replace(result_of(check, own, has_run=has_run.get(check, False)), boundary="↔".join(boundary))
        for (boundary, check), own in found.items()
    ]
