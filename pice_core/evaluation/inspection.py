"""The checks on a change that run no command and ask no model."""

from typing import NamedTuple

from pice_core.evaluation.change import Change
from pice_core.evaluation.guards.hidden import unseen_files
from pice_core.evaluation.guards.secrets import new_secrets
from pice_core.evaluation.guards.tests.guard import weakened_tests
from pice_core.plans.contract import Contract
from pice_core.results import Finding, NotGraded, SeamResult
from pice_core.run import Run


class Inspection(NamedTuple):
    findings: list[Finding]
    seam_checks: list[SeamResult]
    unseen: list[NotGraded]


async def inspect(run: Run, change: Change, contract: Contract) -> Inspection:
    unseen, findings = await unseen_files(run, change)
    findings += new_secrets(change) + await weakened_tests(run.repo, change, contract.may_change)
    return Inspection(findings, [], unseen)
