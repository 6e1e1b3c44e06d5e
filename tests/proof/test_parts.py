"""Which commands are tests, and which hunks are source."""

import pytest

from pice_core.evaluation.proof.runners import runner_of
from pice_core.evaluation.proof.undoing import Source
from pice_core.git.diff import diff_trees
from pice_core.git.repo import Repo
from pice_core.project import Project
from pice_core.results import CommandResult


@pytest.mark.parametrize(
    ("command", "scripts", "run", "only_tests"),
    [
        ("ruff check . && uv run pytest -k 'a or b' && mypy .", [], "uv run pytest -k 'a or b'", True),
        ("cd web && npm run lint && CI=1 npm test", ["eslint .", "vitest run"], "cd web && CI=1 npm test", False),
        ("npm test", ["mocha"], "npm test", True),
        ("npm test", ["xo && ava"], "npm test", False),
        ("pytest tests/test_mypy.py -k lint", [], "pytest tests/test_mypy.py -k lint", True),
        ("python tests/check.py", [], "python tests/check.py", True),
        ("./ci.sh", [], "./ci.sh", False),
    ],
)
def test_the_part_that_tests(command, scripts, run, only_tests):
    runner = runner_of(command, scripts)
    assert (runner.run, runner.only_tests, runner.refusal) == (run, only_tests, "")


@pytest.mark.parametrize(
    ("command", "scripts", "why"),
    [
        ("cd web && npx tsc -p . --noEmit", [], "no tests"),
        ("mypy tests/test_cart.py", [], "no tests"),
        ("make check", ["ruff check .; mypy"], "no tests"),
        ("test -f cart.py", [], "no tests"),
        ("docker compose exec api pytest", [], "container"),
        ("make test", ["pip install -e .; pytest"], "installs"),
    ],
)
def test_commands_that_are_not_tried(command, scripts, why):
    assert why in runner_of(command, scripts).refusal


def test_falling_coverage_is_no_failing_test():
    result = CommandResult("", exit_code=1, output="FAIL Required test coverage of 90% not reached.\n3 passed")
    assert runner_of("pytest --cov", []).outcome(result) == "something failed"


async def source(box, name, old, new):
    first, second = (box.commit({name: text} if text else {}) for text in (old, new))
    (diff,) = await diff_trees(await Repo.open(Project(box.root, box.env)), first, second, "-U0")
    return Source(diff, old and old.encode(), new.encode())


@pytest.mark.parametrize(
    ("name", "old", "new", "lines"),
    [
        ("a.js", "a();\nb();\nc();\n", "/* one\n two */\na(); // é\nb();\n\nc();\n", []),
        ("a.js", "const url = 'a';\n", "const url = 'a // b';\n", [1]),
        ("a.py", 'SQL = """\nselect\n"""\n', 'SQL = """\n# all\nselect\n"""\n', [2]),
        ("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n", [3]),
        ("a.go", "package a\n\nvar x = 1\nvar y = 2\n", "// Package a.\npackage a\n\nvar x = 1\n", [4]),
        ("a.sql", "select 1;\n", "-- One.\nselect 1;\n", []),
        ("docs/conf.py", "a = 1\n", "a = 2\n", []),
    ],
)
async def test_comments_blank_lines_and_docs_are_no_hunks(box, name, old, new, lines):
    changed = await source(box, name, old, new)
    assert [changed.place(hunk).line for hunk in changed.hunks] == lines


async def test_each_hunk_is_reverted_alone_to_the_byte(box):
    changed = await source(box, "a.py", "a = 1\r\nb = '\r'\r\nc = 3", "a = 2\r\nb = '\r'\r\nc = 4\r\n")
    assert [changed.without([hunk])["a.py"] for hunk in changed.hunks] == [
        b"a = 1\r\nb = '\r'\r\nc = 4\r\n",
        b"a = 2\r\nb = '\r'\r\nc = 3",
    ]


async def test_rusts_tests_stay_when_the_source_above_them_goes_back(box):
    tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {}\n}\n"
    changed = await source(box, "lib.rs", "fn a() -> u8 { 1 }\n", f"fn a() -> u8 {{ 2 }}\n{tests}")
    (hunk,) = changed.hunks
    assert changed.undone() == changed.without([hunk]) == {"lib.rs": f"fn a() -> u8 {{ 1 }}\n{tests}".encode()}
    assert not changed.holds_tests
