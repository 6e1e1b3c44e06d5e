"""Each parser of our own, given a good text with seeded damage, reads it or says what is wrong."""

import asyncio
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pice_core.errors import PiceError
from pice_core.memory.stores import LEARNINGS_FILE, Stores
from pice_core.plans.plan import parse_plan, require_contract
from pice_core.plans.traceability import untraced
from pice_core.project import Project
from pice_core.protocol import framing
from pice_core.seams.facts import Unreadable
from tests.daily.test_memory import block
from tests.seams.support import facts_of, report
from tests.support.sandbox import criterion, plan_text

TRACED = (
    "\n## Spec Traceability\n\n| Requirement | Tasks | Criteria |\n|---|---|---|\n| R1: Round | T1 | Totals round |\n"
)
PLAN = plan_text(criterion("pytest -q"), may_change=["tests/**"]) + TRACED
PRISMA = """
datasource db {
  provider = "postgresql"
  url      = env("DATABASE_URL")
}
enum Role {
  ADMIN
}
model User {
  id    Int    @id @default(autoincrement())
  email String @map("e_mail") // unique
  role  Role
  posts Post[]
  @@map(name: "users")
}
model Post {
  id     Int  @id
  user   User @relation(fields: [userId], references: [id])
  userId Int
}
"""
DOCKERFILE = """
# escape=\\
ARG VERSION=3.12
FROM --platform=linux/amd64 python:${VERSION:-3.11}-slim AS base
ENV PORT=8000 \\
    NAME="a b"
RUN <<EOT
echo EXPOSE 1
EOT
FROM base
EXPOSE $PORT/tcp 9000-9001
HEALTHCHECK --interval=5s CMD curl -f http://localhost:8000/health
CMD ["gunicorn", "-w", "4", "--timeout", "30", "-b", "0.0.0.0:8000", "app:app"]
"""
NEIGHBOURS = {
    "compose.yml": "services:\n  app:\n    build: .\n    ports: ['80:8000']\n",
    "prisma/migrations/1/migration.sql": 'CREATE TABLE "users" (id int, e_mail text, role text);',
}
FRAME = json.dumps({"jsonrpc": "2.0", "id": 1, "error": {"code": -32003, "message": "m", "data": {"retryAfter": 2}}})
JUNK = [*"\"'`\\{}[]()<>|#$@=:,-\n\r\t²é\u2028", "", "${", "<<", "```", "null", "NaN", "1e999", "9" * 5000, "[" * 3000]


@st.composite
def damaged(draw, text):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(pieces)))
        replacement = draw(st.sampled_from(JUNK) | st.sampled_from(pieces or [""]))
        pieces[start : start + draw(st.sampled_from([0, 1, 1, 3, 1000]))] = [replacement]
    return "".join(pieces)


@settings(max_examples=300)
@given(damaged(PLAN))
def test_a_plan_gives_a_contract_or_an_error_that_names_the_file(text):
    try:
        plan = parse_plan("plan.md", text)
        contract = require_contract(plan)
    except PiceError as error:
        assert "plan.md" in str(error)
    else:
        assert contract.criteria and all(1 <= each.threshold <= 10 for each in contract.criteria)
        list(untraced(plan, contract))


@pytest.mark.parametrize(
    ("path", "good"), [("prisma/schema.prisma", PRISMA), ("Dockerfile", DOCKERFILE)], ids=["prisma", "docker"]
)
@settings(max_examples=150)
@given(data=st.data())
def test_a_seam_file_crashes_neither_its_reader_nor_a_check(path, good, data):
    text = data.draw(damaged(good))
    crashes = [fault.reason for fault in facts_of({path: text}).of(Unreadable) if re.match(r"\w+Error:", fault.reason)]
    findings = report({**NEIGHBOURS, path: good}, {path: text}).findings
    assert crashes + [finding.message for finding in findings if finding.severity == "review"] == []


@settings(max_examples=300)
@given(damaged(FRAME))
def test_a_damaged_frame_does_not_cost_the_next_one(text):
    async def received():
        stream = asyncio.StreamReader()
        stream.feed_data(text.encode() + b"\n" + framing.encode(id=2, result="whole"))
        stream.feed_eof()
        return [framing.decode(line) async for line in framing.read_lines(stream)]

    *earlier, last = asyncio.run(received())
    assert (last.id, last.result) == (2, "whole")
    assert all(framing.RpcError.received(frame.error).to_wire() for frame in earlier if frame and frame.error)


@settings(max_examples=150)
@given(text=damaged(block(1, "One.") + "A note between.\n" + block(2, "Two.")))
def test_learnings_give_memories_or_an_error_that_names_the_file(tmp_path, text):
    (tmp_path / ".pice").mkdir(exist_ok=True)
    (tmp_path / LEARNINGS_FILE).write_text(text)
    try:
        memories = Stores(Project(tmp_path, {"HOME": str(tmp_path / "home")})).read()
    except PiceError as error:
        assert LEARNINGS_FILE in str(error)
    else:
        assert len({memory.id for memory in memories}) == len(memories) <= 2
