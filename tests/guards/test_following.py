"""Tests and settings that follow a move or rename in the same change; each beside an edit that only looks like it."""

import pytest

from tests.guards.support import edited, weakenings

CODE = "def total(items):\n    return sum(item.price for item in items)\n"
OTHER = "RATE = 3\nNAME = 'shop'\n"
EXCLUDES = '[tool.mypy]\nexclude = ["%s/a.py"]\n[tool.ruff.lint.per-file-ignores]\n"%s/*" = ["E741"]\n'


@pytest.mark.parametrize(
    ("before", "after", "is_found"),
    [
        ({}, {}, False),
        ({"new/b.py": OTHER}, {}, True),  # what was there is now ignored too
        ({"src/b.py": OTHER}, {"src/b.py": None, "new/b.py": OTHER}, True),
        ({}, {"old/a.py": CODE}, True),  # a copy
    ],
)
async def test_an_exclusion_may_follow_a_folder(box, before, after, is_found):
    before = {"pyproject.toml": EXCLUDES % ("old", "old"), "old/a.py": CODE, **before}
    after = {"pyproject.toml": EXCLUDES % ("new", "new"), "old/a.py": None, "new/a.py": CODE, **after}
    assert bool(await weakenings(box, before, after)) == is_found


@pytest.mark.parametrize(
    ("path", "text", "part"),
    [
        ("pyproject.toml", '[tool.pyright]\ninclude = ["src", "demo"]\n', ', "demo"'),
        ("Makefile", "lint:\n\tcd demo && ruff check\n", "\tcd demo && ruff check\n"),
    ],
)
@pytest.mark.parametrize(
    ("left", "is_found"), [({}, False), ({"demo/a.py": CODE}, True), ({"lib/a.py": CODE}, True)], ids=str
)
async def test_a_check_may_go_with_its_folder(box, path, text, part, left, is_found):
    after = {path: edited(text, part, ""), "demo/a.py": None, "demo/b.py": None, **left}
    assert bool(await weakenings(box, {path: text, "demo/a.py": CODE, "demo/b.py": OTHER}, after)) == is_found


async def test_a_pipeline_does_not_go_quietly_with_its_folder(box):
    path = ".github/workflows/ci.yml"
    assert await weakenings(box, {path: "jobs: {a: {steps: [{run: pytest}]}}", "a.py": CODE}, {path: None})


FLAGS = '[tool.pytest.ini_options]\naddopts = "-ra --strict-markers"\nxfail_strict = true\n'
TYPES = '{"compilerOptions": {%s}}'
TOX = "[testenv:lint]\ncommands =\n    %s\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "is_found"),
    [
        ("pyproject.toml", FLAGS, '[tool.pytest]\naddopts = ["-ra"]\nstrict = true\n', False),
        ("pyproject.toml", FLAGS, '[tool.pytest]\naddopts = ["-ra"]\nstrict = true\nstrict_markers = false\n', True),
        ("tsconfig.json", TYPES % '"noImplicitAny": true', TYPES % '"strict": true', False),
        ("tsconfig.json", TYPES % '"noImplicitAny": true', TYPES % '"strict": true, "noImplicitAny": false', True),
        ("tsconfig.json", TYPES % '"noUnusedLocals": true', TYPES % '"strict": true', True),
        ("tsconfig.json", '{"exclude": ["a"]}', '{"exclude": ["a", "**/Pods", "vite.config.ts"]}', False),
        ("tsconfig.json", '{"exclude": ["a"]}', '{"exclude": ["a", "src/shop.config.ts"]}', True),
        ("tox.ini", TOX % "ruff check", TOX % "lint: ruff check", False),
        ("tox.ini", TOX % "ruff check", TOX % "lint: ruff check --exit-zero", True),
        ("tox.ini", TOX % "ruff check", TOX % "l: ruff check", True),
    ],
)
async def test_a_setting_may_give_way_to_its_equal(box, path, before, after, is_found):
    assert bool(await weakenings(box, {path: before}, {path: after})) == is_found


@pytest.mark.parametrize(("expected", "is_found"), [("at b.py:7", False), ("at b.py:8", True), ("at c.py:7", True)])
async def test_an_expected_text_may_follow_a_file(box, expected, is_found):
    test = "def test_a():\n    assert trace() == '%s'\n"
    after = {"a.py": None, "b.py": CODE, "test_a.py": test % expected}
    assert bool(await weakenings(box, {"a.py": CODE, "test_a.py": test % "at a.py:7"}, after)) == is_found


HELPER = "def pays(n):\n    assert pay(n) == 'ok'\n    assert left() == 0\n"
CALLER = "def test_a():\n    pays(3)\n"


@pytest.mark.parametrize(
    ("helper", "caller", "is_found"),
    [
        (HELPER, CALLER, False),
        (edited(HELPER, "    assert left() == 0\n", ""), CALLER, True),
        (HELPER, edited(CALLER, "pays", "if ready: pays"), True),
        (HELPER, edited(CALLER, "pays(3)", "pass"), True),
    ],
)
async def test_a_helper_may_move_to_another_file(box, helper, caller, is_found):
    after = {"tests/paying.py": helper, "tests/test_a.py": caller}
    assert bool(await weakenings(box, {"tests/test_a.py": HELPER + CALLER}, after)) == is_found


@pytest.mark.parametrize(("task", "is_found"), [("run test:browser", False), ("run build", True)])
async def test_a_check_may_become_a_task(box, task, is_found):
    path, steps = ".github/workflows/ci.yml", "jobs:\n  a:\n    steps:\n      - run: %s\n"
    assert bool(await weakenings(box, {path: steps % "vitest run"}, {path: steps % f"mise {task}"})) == is_found
