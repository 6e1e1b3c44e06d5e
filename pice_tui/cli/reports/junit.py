"""A verdict as JUnit XML: a suite for each contract, and one for all the other evidence."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pice_core import verdict
from pice_core.state import FeatureState
from pice_core.text import printable
from pice_tui import wording


def _text(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "", printable(text))  # XML 1.0 has no way to write these


def _case(suite: Element, name: str, result: str | None, message: str = "", detail: str = "") -> None:
    """`result` is "failure", "error", "skipped", or None for a pass."""
    case = SubElement(suite, "testcase", name=_text(name), classname=suite.attrib["name"])
    if result:
        SubElement(case, result, message=_text(message)).text = _text(detail)


def junit_report(state: FeatureState, *, stale: bool) -> str:
    root = Element("testsuites", name=_text(state.title))
    overall = SubElement(root, "testsuite", name="verdict")
    # Whatever the other cases show, this one is green only for a whole, current pass.
    result = "failure" if state.status == "failed" else "error" if stale or state.status != "passed" else None
    _case(overall, state.title, result, "stale" if stale else state.status, wording.why(state))
    if evaluation := state.evaluation:
        for judgement in (each for each in evaluation.judgements if each.criteria):
            suite = SubElement(root, "testsuite", name=_text(judgement.name))
            for row in verdict.criterion_results(judgement, evaluation):
                result = {True: None, False: "failure", None: "skipped"}[row.passed]
                score = (
                    "not scored" if row.score is None else f"scored {row.score:g}, needs {row.criterion.threshold:g}"
                )
                output = row.command.output if row.command and not row.command.passed else ""
                _case(suite, row.criterion.name, result, score, f"{row.findings}\n{output}".strip())
        for finding in filter(verdict.is_failure, evaluation.findings):
            name = " ".join([finding.rule, *map(str, finding.places[:1])])
            _case(overall, name, "failure", finding.message, finding.detail)
    for element in (root, *root):
        tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        element.attrib |= {name: str(len(element.findall(f".//{tag}"))) for name, tag in tags.items()}
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=True) + "\n"
