"""`prime` and `handoff`: the two ends of a working day."""

from collections import Counter
from pathlib import Path

from pice_core.documents.problems import read_text
from pice_core.errors import PiceError
from pice_core.git.listing import project_files
from pice_core.memory.recall import recall, remember
from pice_core.phases import briefs
from pice_core.phases.errands.asking import ask, commits_section, status_section
from pice_core.run import Run
from pice_core.setup.files import Written, write_files
from pice_core.stamps import timestamp

HANDOFF_FILE = "HANDOFF.md"
_MAX_TREE_LINES = 400


def _outline(paths: list[str]) -> str:
    """Three levels deep, or as deep as fits."""
    for depth in (3, 2, 1):
        entries = Counter("/".join(path.split("/")[:depth]) for path in paths)
        if len(entries) <= _MAX_TREE_LINES:
            break
    lines = [name if files == 1 else f"{name}/ ({files} files)" for name, files in sorted(entries.items())]
    return "\n".join(lines[:_MAX_TREE_LINES])


async def prime(run: Run) -> str:
    context = [
        briefs.guidance(run),
        briefs.section("Files", _outline(await project_files(run.project))),
        await commits_section(run, 15),
        await status_section(run),
        briefs.section("The last handoff", read_text(run.project.root / HANDOFF_FILE, HANDOFF_FILE)),
        briefs.memories(await recall(run, "prime")),
    ]
    return await ask(run, "prime", context)


async def handoff(run: Run, path: Path) -> Written:
    name = run.project.name_of(path)
    features = [f"{each.plan_path or each.title}: {each.status}" for each in (await run.journal.summaries())[:20]]
    context = [
        briefs.guidance(run),
        await commits_section(run, 10),
        await status_section(run),
        briefs.section("Features, the latest first", "\n".join(features)),
        briefs.section("The last handoff", read_text(path, name)),
    ]
    if not (text := await ask(run, "handoff", context)):
        raise PiceError("empty-reply", f"The agent wrote nothing, so {name} is left as it was.")
    written = write_files(run.project, {name: f"{text}\n"}, force=True)
    gist = [line for line in text.splitlines() if line.strip() and not line.startswith("#")][:6]
    await remember(run, "handoff", f"Handoff of {timestamp()[:10]}", "\n".join(gist)[:1200])
    return written
