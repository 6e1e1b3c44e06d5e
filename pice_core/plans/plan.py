"""A plan file: Markdown with tasks, a traceability table and a contract."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pice_core.documents.formats import parse_json
from pice_core.documents.problems import InvalidFile, Problem, read_text
from pice_core.errors import PiceError
from pice_core.plans.contract import Contract, read_contract
from pice_core.project import Project
from pice_core.results import PlanTrace

_TASK = re.compile(r"\[([ xX])\]\s+(?:[*_]*((?:T|Task )\d+(?:\.\d+)*)\b[*_:.)\s]*)?(.*)", re.S)
_TICK = re.compile(r"^([\s>]*(?:[-*+]|\d+[.)])\s+)\[[xX]\]", re.M)


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    ticked: bool
    line: int
    last_line: int


@dataclass(frozen=True)
class TraceRow:
    requirement: str
    tasks: str
    criteria: str
    line: int


@dataclass(frozen=True)
class Plan:
    name: str  # the root-relative path
    text: str
    title: str
    tasks: list[Task]
    traceability: list[TraceRow] | None  # None without that section
    contract: Contract | None
    sha256: str = ""

    @property
    def feature(self) -> str:
        return Path(self.name).stem

    @property
    def unticked_text(self) -> str:
        """The plan apart from its progress."""
        return _TICK.sub(r"\1[ ]", self.text)

    def trace(self, contract: Contract) -> PlanTrace:
        return PlanTrace(
            plan_path=self.name,
            plan_sha256=self.sha256,
            contract_sha256=contract.manifest_sha256,
            contract_feature=contract.feature,
            contract_tier=contract.tier,
            has_spec_traceability=self.traceability is not None,
        )


def load_plan(project: Project, path: Path) -> Plan:
    name = project.name_of(path)
    try:
        if not path.is_file() or (text := read_text(path, name)) is None:
            hint = '`pice status` lists the plans, and `pice plan "<request>"` writes one.'
            raise PiceError("plan-not-found", f"There is no plan at {name}.", hint, plan_path=str(path))
        return parse_plan(name, text, hashlib.sha256(path.read_bytes()).hexdigest())
    except InvalidFile as error:
        raise InvalidFile(error.problems, "plan-parse-failed", plan_path=str(path)) from error


def require_contract(plan: Plan, status: str = "plan-contract-required", exit_code: int = 1) -> Contract:
    if plan.contract is None:
        raise PiceError(
            status,
            f"{plan.name} has no `## Contract` section.",
            'Add that heading and a json block: {"criteria": [{"name": "…", "threshold": 8, "run": "…"}]}.',
            exit_code=exit_code,
            plan_path=plan.name,
        )
    return plan.contract


@cache
def _block_parser() -> MarkdownIt:
    """Made once, as each holds half a megabyte in cycles. Inline parsing is not needed, and is most of the cost."""
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    parser.parse("text")  # it sorts its rules on first use, which two threads must not do at once
    return parser


def parse_plan(name: str, text: str, sha256: str = "") -> Plan:
    tokens = _block_parser().parse(text.replace("\xa0", " "))  # Markdown takes pasted no-break spaces for letters
    headings = [(i, tokens[i + 1].content) for i, t in enumerate(tokens) if t.type == "heading_open" and not t.level]
    title = next((title for index, title in headings if tokens[index].tag == "h1"), Path(name).stem)
    table = next(iter(_sections(tokens, headings, "spec traceability")), None)
    return Plan(
        name=name,
        text=text,
        title=title,
        tasks=list(_tasks(tokens)),
        traceability=None if table is None else list(_trace_rows(table)),
        contract=_contract(name, _sections(tokens, headings, "contract")),
        sha256=sha256,
    )


def _line(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def _sections(tokens: list[Token], headings: list[tuple[int, str]], wanted: str) -> list[list[Token]]:
    """The sections with that title. `Contract (tier 2)` counts, but only where none is plain `Contract`."""
    titles = [(index, title.strip("*_: ").lower()) for index, title in headings if tokens[index].tag == "h2"]
    starts = [index for index, title in titles if title == wanted]
    starts = starts or [index for index, title in titles if re.match(rf"{wanted}[ :]", title)]
    return [
        [tokens[start], *takewhile(lambda t: t.type != "heading_open" or t.tag > "h2", tokens[start + 1 :])]
        for start in starts
    ]


def _contract(name: str, sections: list[list[Token]]) -> Contract | None:
    if not sections:
        return None
    fences = [
        t for section in sections for t in section if t.type == "fence" and t.info.lower().split()[:1] == ["json"]
    ]
    if not fences:
        raise InvalidFile([Problem(name, _line(sections[0][0]), "", "the Contract section has no json code block")])
    fence, *others = [fence for fence in fences if '"criteria"' in fence.content] or fences[:1]
    if others:
        message = f"this is a second contract, after the one at line {_line(fence)}; keep one"
        raise InvalidFile([Problem(name, _line(others[0]), "", message)])
    return read_contract(parse_json(name, fence.content, _line(fence) + 1))


def _tasks(tokens: list[Token]) -> Iterator[Task]:
    items = ((token, tokens[index + 2]) for index, token in enumerate(tokens[:-2]) if token.type == "list_item_open")
    boxes = [
        (match, item, text) for item, text in items if text.type == "inline" and (match := _TASK.match(text.content))
    ]
    for number, (match, item, text) in enumerate(boxes, 1):
        task_id = (match[2] or f"T{number}").replace("Task ", "T")
        yield Task(task_id, " ".join(match[3].split()), match[1] != " ", _line(text), item.map[1] if item.map else 1)


def _trace_rows(section: list[Token]) -> Iterator[TraceRow]:
    header: list[str] = []
    for start, token in enumerate(section):
        if token.type != "tr_open":
            continue
        row = takewhile(lambda cell: cell.type != "tr_close", section[start:])
        cells = [cell.content for cell in row if cell.type == "inline"]
        if section[start - 1].type == "thead_open":
            header = [cell.lower() for cell in cells]
        elif any("criteri" in title for title in header):
            tasks, criteria = (
                next((cell for title, cell in zip(header, cells, strict=True) if word in title), "")
                for word in ("task", "criteri")
            )
            yield TraceRow(cells[0], tasks, criteria, _line(token))
