"""What the three roles are told. A project may replace how each works, but not how it answers."""

from pice_core.phases import briefs
from pice_core.run import Run

_ANSWERS = {
    "planner": "If the work needs a tool, a login or a service that is not here and that an agent could not "
    "install, write no plan: start your reply with `MISSING:` and list what a person must provide.",
    "executor": "When the step is done, write the line `DONE` and its id, such as `DONE T1`. If it cannot be done "
    "without a person, end your reply with one line: `BLOCKED: ` and what you need. You may add steps to the list.",
    "critic": "Write each correction on a line of its own, as `REOPEN T1: the defect` or `ADD: the missing step`. "
    "If the list is right, say so.",
}


def instructions(run: Run, role: str) -> str:
    own = run.policy.texts.get(f".pice/prompts/{role}.md")
    return f"{(own or briefs.prompt(f'auto_{role}')).strip()}\n\n{_ANSWERS[role]}\n"
