"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from pice_core.config.settings import Settings
from pice_core.documents.formats import parse_toml
from pice_core.plans.plan import parse_plan
from pice_core.plans.traceability import untraced
from pice_tui.cli.parser import build_parser
from tests.manual import config_reference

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


def test_the_example_plan_and_settings_are_valid():
    plan = parse_plan("plan.md", example_plan())
    assert (len(plan.tasks), list(untraced(plan, plan.contract))) == (2, [])
    for name in ("contracts", "memory", "metrics", "moving-from-0.9"):
        (text,) = blocks(ROOT / f"docs/{name}.md", "toml")
        assert parse_toml(name, text).read_as(Settings) != Settings()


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
