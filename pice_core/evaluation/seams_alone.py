"""The seam checks on the working tree, with no plan, no model and no record."""

from typing import NamedTuple

from pice_core.config.policy import PolicyFiles, load_policy
from pice_core.evaluation.dismissals import with_dismissals
from pice_core.git.base import implicit_base, named_base
from pice_core.git.repo import Repo
from pice_core.git.snapshot import take_snapshot
from pice_core.project import Project
from pice_core.results import Base
from pice_core.seams.report import SeamReport, result_of
from pice_core.seams.run import check_seams
from pice_core.secrets.masking import Masker
from pice_core.state import FeatureState
from pice_core.store.by_products import by_products
from pice_core.store.journal import Journal


class Checked(NamedTuple):
    base: Base
    tree: str
    report: SeamReport
    held_back: list[str]  # policy files that the commits under review changed, and that did not count


async def check_working_tree(project: Project, journal: Journal, ref: str | None) -> Checked:
    no_feature = FeatureState("")
    repo = await Repo.open(project)
    base = await named_base(repo, ref) if ref else await implicit_base(repo, None)
    overlay = {}
    if ref:
        from pice_core.evaluation.guards.policy import review_policy

        overlay = (await review_policy(repo, journal, base, ())).overlay
    policy = load_policy(PolicyFiles(project, overlay))
    snapshot = await take_snapshot(repo, await by_products(journal))
    report = await check_seams(repo, policy, base.tree, snapshot.tree)
    if report.findings:
        report = Masker.of(project).record(report)
        report.findings = with_dismissals(report.findings, policy, no_feature)
        report.checks = [result_of(c.name, report.findings, has_run=c.status != "skipped") for c in report.checks]
    return Checked(base, snapshot.tree, report, sorted(overlay))
