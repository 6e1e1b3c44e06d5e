"""Changes to a plan's list of tasks, which leave every other byte of the file as it is."""

import re
from collections.abc import Sequence
from pathlib import Path

from pice_core.plans.plan import Task, parse_plan
from pice_core.saving import save
from pice_core.text import one_line


def _read(path: Path) -> tuple[list[bytes], list[Task]]:
    raw = path.read_bytes()
    return raw.splitlines(keepends=True), parse_plan(path.name, raw.decode("utf-8-sig")).tasks


def set_tick(path: Path, task_id: str, *, ticked: bool) -> bool:
    """False if there is no such task, or it was so already."""
    lines, tasks = _read(path)
    task = next((task for task in tasks if task.id == task_id and task.ticked != ticked), None)
    if task:
        lines[task.line - 1] = re.sub(
            rb"\[(?:[ xX]|\xc2\xa0)\]", b"[x]" if ticked else b"[ ]", lines[task.line - 1], count=1
        )
        save(path, b"".join(lines))
    return task is not None


def add_tasks(path: Path, texts: Sequence[str]) -> list[str]:
    """After the last task, but for those that are open there already. Returns the new ids."""
    lines, tasks = _read(path)
    still_open = {task.text for task in tasks if not task.ticked}
    new = [text for text in dict.fromkeys(one_line(text, 400) for text in texts) if text not in still_open]
    last = max([len(tasks), *(int(task.id[1:].split(".")[0]) for task in tasks)])
    ids = [f"T{last + number}" for number in range(1, len(new) + 1)]
    ending = "\r\n" if lines[:1] and lines[0].endswith(b"\r\n") else "\n"
    position = max((task.last_line for task in tasks), default=len(lines))
    while position and not lines[position - 1].strip():
        position -= 1
    gap = "" if position and lines[position - 1].endswith(b"\n") else ending
    addition = gap + "".join(f"- [ ] {task_id}: {text}{ending}" for task_id, text in zip(ids, new, strict=True))
    if new:
        save(path, b"".join([*lines[:position], addition.encode(), *lines[position:]]))
    return ids
