"""`pice report`, and GitHub Actions."""

import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.sandbox import PLAN, criterion, plan_text

HOSTILE = "[/x](http://a.test) <b>b</b> | ``` @team =CMD() $(x) \x1b[31m\n::error::forged ]]>"
TOKEN = "ghp_" + "k7Qw2xZp9" * 4


@pytest.fixture
def failed(changed):
    changed.write({PLAN: plan_text(criterion("cat ../output; false"), criterion(name="<i>Quick</i> | x"))})
    (changed.folder / "output").write_text(f"{HOSTILE}\n```\n<script>\n{TOKEN}\n")
    challenge = {"severity": "critical", "path": "cart.py", "line": 2, "message": f"{HOSTILE} {TOKEN}"}
    changed.script(grade=[{"score": 3, "findings": HOSTILE, "challenges": [challenge]}])
    summary = changed.folder / "summary.md"
    changed.result = changed.pice(
        "evaluate", PLAN, "--all", env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    )
    return changed


def report(box, kind):
    text = box.plain("report", "--format", kind).out
    assert TOKEN not in text
    assert "\x1b" not in text
    return text


def test_d13_markdown_keeps_text_as_text(failed):
    text = report(failed, "markdown")
    renderer = MarkdownIt("gfm-like")
    renderer.linkify.set({"fuzzy_link": False})  # GitHub does not take `cart.py` for a site
    html = renderer.render(text)
    assert not re.search(r"<(?:a|b|i|script)\b", html)
    assert "<td>&lt;i&gt;Quick&lt;/i&gt; | x</td>" in html
    assert text == (failed.folder / "summary.md").read_text()


def test_d13_annotations_are_one_line_each(failed):
    lines = failed.result.err.splitlines()
    assert (failed.result["overall_status"], len(lines)) == ("failed", len(failed.result["findings"]))
    assert any(line.startswith("::warning file=cart.py,line=2,title=challenge::") for line in lines)
    assert not any(line.startswith("::error::forged") for line in lines)


def test_junit_parses_and_counts(failed):
    root = ElementTree.fromstring(report(failed, "junit"))
    assert (root.get("tests"), root.get("failures")) == ("4", "4")
    assert "<script>" in root.find(".//testcase[@name='Totals round']/failure").text


def test_junit_is_green_only_for_a_whole_current_pass(changed):
    def faults():
        root = ElementTree.fromstring(report(changed, "junit"))
        return int(root.get("failures")) + int(root.get("errors"))

    changed.pice("evaluate", PLAN)
    assert faults() == 0
    changed.write({"cart.py": "moved on\n"})
    assert faults() == 1


def test_sarif_places_every_finding(failed):
    (run,) = json.loads(report(failed, "sarif"))["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert {(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places} == {
        (PLAN, 1),
        ("cart.py", 2),
    }
    assert {result["ruleId"] for result in run["results"]} == {rule["id"] for rule in run["tool"]["driver"]["rules"]}
