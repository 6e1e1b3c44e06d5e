"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import msgspec
import pytest
from markdown_it import MarkdownIt

from pice_core.config.settings import SETTINGS_FILE
from pice_core.config.workflow import WORKFLOW_FILE
from pice_core.plans.plan import parse_plan
from pice_core.plans.traceability import untraced
from pice_core.project import Project
from pice_core.setup.validation import validate
from pice_tui.cli.parser import build_parser
from pice_tui.steering import preferences
from tests.manual import config_reference
from tests.support.sandbox import PLAN, plan_text

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, *languages):
    return [t.content for t in MarkdownIt().parse(page.read_text()) if t.type == "fence" and t.info in languages]


def commands(page, *languages):
    lines = (line.removeprefix("$ ") for block in blocks(page, *languages) for line in block.splitlines())
    return [shlex.split(re.split(r" [|>] ", line)[0], comments=True)[1:] for line in lines if line.startswith("pice ")]


def example_plan():
    return blocks(ROOT / "docs/contracts.md", "markdown")[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    prose = re.sub(r"(?s)(`+).*?\1", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    for command in commands(page, "sh", "console"):
        build_parser().parse_args(command)


def test_the_tables_of_keys_are_up_to_date_and_leave_none_out():
    pages = {page: page.read_text() for page in config_reference.PAGES}
    assert [page.name for page, text in pages.items() if config_reference.filled(page) != text] == []
    tables = "".join(table[0] for text in pages.values() for table in config_reference.TABLE.finditer(text))
    keys = [key for model in config_reference.MODELS.values() for key, *_ in config_reference.keys_of(model)]
    assert [key for key in keys if f"| `{key}` |" not in tables] == []


def test_the_example_plan_is_valid():
    plan = parse_plan("plan.md", example_plan())
    assert (len(plan.tasks), list(untraced(plan, plan.contract))) == (2, [])


def file_for(example):
    """Where a reader would save it."""
    places = {"[layers]": ".pice/layers.toml", "[contract]": ".pice/contracts/backend.toml", "review:": WORKFLOW_FILE}
    return places.get(example.partition("\n")[0], SETTINGS_FILE)


EXAMPLES = [
    pytest.param(example, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, example in enumerate(blocks(page, "toml", "yaml"))
    if example.startswith(("review:", "[", "# .pice/")) and not example.startswith("[project.")
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_of_a_policy_file_is_valid(box, example):
    box.write({".pice/layers.toml": blocks(ROOT / "docs/layers.md", "toml")[0], file_for(example): example})
    result = validate(Project(box.root, box.env), None)
    assert (result.errors, file_for(example) in result.files) == ([], True)


def test_the_examples_of_the_apps_settings_are_valid():
    settings, palette = blocks(ROOT / "docs/tui.md", "toml")
    assert msgspec.toml.decode(settings, type=preferences.Settings).keys
    assert msgspec.toml.decode(palette, type=preferences.Palette).colors


def test_the_examples_of_gates_and_hooks_work(changed):
    changed.script(grade=[{"score": 2}])
    waiting = changed.pice("run", PLAN)["pending_gates"][0]["id"]
    listing, rejecting, going_on, *others = commands(ROOT / "docs/gates.md", "sh")

    def typed(command):
        return changed.plain(*({"ID": waiting, "FEATURE": "totals"}.get(word, word) for word in command))

    assert waiting in typed(listing).out
    typed(rejecting)
    changed.script(plan=[{"say": example_plan()}], grade=[{"score": 2}])
    assert (typed(going_on).code, "Round half up" in str(changed.calls("plan"))) == (3, True)
    changed.write({PLAN: plan_text()})
    assert changed.pice("evaluate", PLAN).code == 2
    for command in (*others, *commands(ROOT / "docs/own-agent.md", "sh")):
        assert typed(command).code == 0, command


def test_the_example_of_a_background_run_works(shop):
    shop.script(plan=[{"say": plan_text()}], implement=[{"write": {"cart.py": "total = round\n"}}])
    try:
        assert [shop.plain(*command).code for command in commands(ROOT / "docs/background.md", "sh")] == [0, 0]
    finally:
        shop.pice("daemon", "stop")


def test_getting_started_works_from_top_to_bottom(shop):
    work = {
        "cart.py": "total = round\n",
        "test_cart.py": "import cart\n\ndef test_it():\n    assert cart.total(1.2) == 1\n",
    }
    shop.script(plan=[{"say": example_plan()}], implement=[{"write": work}])
    pages = [ROOT / f"docs/{name}.md" for name in ("getting-started", "memory", "metrics", "moving-from-0.9")]
    for command in (command for page in pages for command in commands(page, "console")):
        if "--intent" in command:
            shop.write({"cart.py": "total = round  # half up\n"})
        result = shop.plain(*command)
        if result.code == 3:  # the reader approves the plan
            shop.decide(shop.pice("review-gate", "--list")["gates"][0])
            result = shop.plain(*command)
        assert result.code == 0, (command, result.out, result.err)
