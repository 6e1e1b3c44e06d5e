"""Files that are in the working tree, where commands can use them, and not in its snapshot."""

from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import Change, from_root, shown
from pice_core.git.snapshot import Snapshot, ignore_rules
from pice_core.results import Finding, NotGraded, finding_id
from pice_core.run import Run
from pice_core.store.by_products import by_products

_PRIVATE_RULES = "info/exclude"
_MOST_FINDINGS = 20


def could_hide_source(snapshot: Snapshot) -> list[str]:
    """The ignored files that are source, and the ignored folders, but for what tools leave behind."""
    paths = (path for path in snapshot.ignored if path.endswith("/") or file_kinds.is_source(path))
    return [path for path in paths if path == shown(path) and not file_kinds.is_tool_output(path)]


async def unseen_files(run: Run, change: Change) -> tuple[list[NotGraded], list[Finding]]:
    """Source that is hidden along with the change goes to a gate."""
    root, snapshot, pin = run.project.repository(), change.snapshot, run.state.pin
    made = [
        path for path in await by_products(run.journal) if path not in snapshot.untracked and (root / path).exists()
    ]
    listed = [NotGraded(from_root(run.repo, p), "made by a command") for p in made if not file_kinds.is_tool_output(p)]
    findings = []
    for path, hider in (await _hiders(run, change)).items():
        name = from_root(run.repo, path)
        if name.startswith((".pice", ".claude", ".codex")):
            continue
        listed.append(NotGraded(name, f"hidden by {hider}"))
        # With no record of what came before, a private rule is taken for the user's own.
        if path not in pin.hidden if pin else not hider.endswith(_PRIVATE_RULES):
            message = f"{hider} hides this from graders and from git, though commands can still use it."
            findings.append(
                Finding(finding_id("file_hidden", name, ""), "guard", "file_hidden", "review", message, name)
            )
    return listed, findings[:_MOST_FINDINGS]


async def _hiders(run: Run, change: Change) -> dict[str, str]:
    """Each path that is hidden by a rule which no diff shows, or which this change adds; and that rule's file."""
    repo, ignored = run.repo, set(change.snapshot.ignored)
    new_rules = {
        (run.project.prefix + file.path, number)
        for file in change.files
        if file.path.endswith(".gitignore")
        for hunk in file.hunks()
        for number, _ in hunk.added_lines()
    }
    private = repo.excludes.read_bytes().splitlines() if repo.excludes.exists() else []
    has_private_rules = any(rule.strip() and not rule.startswith(b"#") for rule in private)
    if not (new_rules or has_private_rules or any(path.endswith(".gitignore") for path in ignored)):
        return {}
    hiders = {}
    for path, rule in (await ignore_rules(repo, could_hide_source(change.snapshot))).items():
        if rule.file.endswith(_PRIVATE_RULES):
            hiders[path] = f".git/{_PRIVATE_RULES}"
        # Ignoring a whole folder is what builds and virtual environments call for.
        elif (
            not path.endswith("/")
            and not file_kinds.is_in_output_folder(path)
            and (rule in new_rules or rule.file in ignored)
        ):
            hiders[path] = shown(from_root(repo, rule.file))
    return hiders
