"""What the errands share."""

import re
from collections.abc import Iterable

from pice_core.git.history import recent_commits, short_status
from pice_core.phases import briefs
from pice_core.phases.agent import ask_agent, choose_agent
from pice_core.run import Run
from pice_core.text import printable

_MAX_STATUS_LINES = 200


async def ask(run: Run, prompt: str, context: Iterable[str]) -> str:
    """The agent's reply, masked, and out of any code fence around the whole of it."""
    message = briefs.prompt(prompt, context="".join(context))
    reply = await ask_agent(run, await choose_agent(run), message, read_only=True)
    text = run.masker.text(printable(reply.text)).strip()
    fenced = re.fullmatch(r"(`{3,})\w*\n(.*?)\n?\1", text, re.S)
    return fenced[2].strip() if fenced else text


async def commits_section(run: Run, most: int) -> str:
    return briefs.section(
        "Recent commits", "\n".join(commit.subject for commit in await recent_commits(run.repo, most))
    )


async def status_section(run: Run) -> str:
    return briefs.section("git status", "\n".join((await short_status(run.repo)).splitlines()[:_MAX_STATUS_LINES]))
