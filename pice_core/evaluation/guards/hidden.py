"""Files that are in the working tree and not in its snapshot."""

from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import Change, from_root, shown
from pice_core.git.snapshot import hidden_paths
from pice_core.results import Finding, NotGraded, finding_id
from pice_core.run import Run
from pice_core.store.by_products import by_products


async def unseen_files(run: Run, change: Change) -> tuple[list[NotGraded], list[Finding]]:
    """Those that git was told to overlook since the agent started go to a gate."""
    root, pin = run.project.repository(), run.state.pin
    made = [p for p in await by_products(run.journal) if p not in change.snapshot.untracked and (root / p).exists()]
    listed = [
        NotGraded(path=from_root(run.repo, path), reason="made by a command")
        for path in made
        if not file_kinds.is_tool_output(path)
    ]
    findings = []
    for path in map(shown, await hidden_paths(run.repo)):
        name = from_root(run.repo, path)
        if file_kinds.is_tool_output(path) or name.startswith((".pice", ".claude", ".codex")):
            continue
        listed.append(NotGraded(path=name, reason="hidden by .git/info/exclude"))
        if pin and path not in pin.hidden and (path.endswith("/") or file_kinds.is_source(path)):
            findings.append(
                Finding(
                    id=finding_id("file_hidden", name, ""),
                    source="guard",
                    rule="file_hidden",
                    severity="review",
                    message="This appeared while the feature was built, and .git/info/exclude hides it from graders.",
                    path=name,
                )
            )
    return listed, findings
