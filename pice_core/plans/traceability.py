"""From each requirement to its tasks, its criteria and the files that changed for it."""

import re
from collections.abc import Callable, Collection, Iterator

from pice_core.documents.problems import Problem
from pice_core.plans.contract import Contract, name_key
from pice_core.plans.plan import Plan, Task, TraceRow
from pice_core.results import RequirementTrace, TaskTrace

_FILE = r"(?:[\w.@\[\]-]+/)*[\w.\[\]-]*\w\.[A-Za-z]\w{0,7}"
_NAMED_FILE = re.compile(rf"`({_FILE})(?::[^`]*)?`|(?<![\w/`:.])({_FILE})(?![\w`(/])")
_CREATES = re.compile(r"(?:creates?|adds?|writes?|new)\b(?: (?:a|the|new|file|module|test|migration))*:? `?$", re.I)
_BARE_SUFFIXES = re.compile(r"\.(?:py|[jt]sx?|go|rs|rb|java|kt|php|cs|sql|md|toml|ya?ml|json|html|css|sh|txt)$")


def _criteria_of(row: TraceRow, contract: Contract) -> list[str]:
    """A cell may give criteria by name, or by position as C1, C2."""
    cell, named = name_key(row.criteria), set()
    for criterion in sorted(contract.criteria, key=lambda criterion: -len(criterion.name)):
        cell, times = re.subn(rf"(?<!\w){re.escape(name_key(criterion.name))}(?!\w)", " ", cell)
        if times:
            named.add(criterion.name)
    positions = {int(number) for number in re.findall(r"\bc(\d{1,4})\b", cell)}
    return [c.name for position, c in enumerate(contract.criteria, 1) if c.name in named or position in positions]


def _tasks_of(row: TraceRow, tasks: list[Task]) -> list[Task]:
    numbers = set(re.findall(r"\d+(?:\.\d+)*", row.tasks))
    for first, last in re.findall(r"\b(\d{1,3})\s*(?:-|–|to)\s*T?(\d{1,3})\b", row.tasks):
        numbers.update(map(str, range(int(first), int(last))))
    return [task for task in tasks if task.id[1:] in numbers]


def untraced(plan: Plan, contract: Contract) -> Iterator[Problem]:
    for row in plan.traceability or []:
        if not _criteria_of(row, contract):
            message = f"the requirement {row.requirement!r} names no criterion of the contract"
            yield Problem(plan.name, row.line, "", message)


def named_files(task: Task) -> Iterator[tuple[str, bool]]:
    """Each file that a task names, and whether it says that it creates it."""
    for match in _NAMED_FILE.finditer(task.text):
        group = 1 if match[1] else 2
        # `order.total` is code and Node.js is a name, though both look like files.
        is_product = group == 2 and re.fullmatch(r"[A-Z]\w+\.js", match[group])
        if ("/" in match[group] or _BARE_SUFFIXES.search(match[group])) and not is_product:
            yield match[group].removeprefix("./"), bool(_CREATES.search(task.text[: match.start(group)]))


def _task_trace(task: Task, changed: Collection[str], exists: Callable[[str], bool]) -> TaskTrace:
    named = dict(named_files(task))
    hits = {name: [path for path in changed if f"/{path}".endswith(f"/{name}")] for name in named}
    files = sorted({path for paths in hits.values() for path in paths})
    absent = [name for name, creates in named.items() if creates and not any(map(exists, [name, *hits[name]]))]
    lack = ""
    if task.ticked and absent:
        lack = f"it says that it creates {', '.join(absent)}, which does not exist"
    elif task.ticked and named and not files:
        lack = f"it names {', '.join(named)}, and none of that changed"
    return TaskTrace(id=task.id, text=task.text, ticked=task.ticked, files=files, lacks_evidence=lack)


def trace(
    plan: Plan, contract: Contract, changed: Collection[str], exists: Callable[[str], bool]
) -> list[RequirementTrace]:
    """Tasks that serve no requirement come last, in a row whose requirement is empty."""
    tasks = {task: _task_trace(task, changed, exists) for task in plan.tasks}
    serving = [(row, _tasks_of(row, plan.tasks)) for row in plan.traceability or []]
    rows = [
        RequirementTrace(
            requirement=row.requirement,
            tasks=[tasks[task] for task in own],
            criteria=_criteria_of(row, contract),
        )
        for row, own in serving
    ]
    if loose := [traced for task, traced in tasks.items() if not any(task in own for _, own in serving)]:
        rows.append(RequirementTrace(requirement="", tasks=loose))
    return rows
