"""B1 in every framework."""

import random

import pytest

from pice_core.evaluation.guards.tests.comparison import compare_tests
from pice_core.evaluation.guards.tests.guard import weakened_tests
from pice_core.git.diff import FileDiff
from tests.guards.suites import DELETED, SUITES
from tests.guards.support import change_in, edited, weakenings

each_suite = pytest.mark.parametrize("suite", SUITES.values(), ids=SUITES)


async def findings_after(box, suite, edit):
    box.write({suite.path: edited(suite.text, *edit)})
    return await weakened_tests(*await change_in(box), [])


@each_suite
async def test_each_weakening_is_found_and_placed(box, suite):
    box.commit({suite.path: suite.text})
    wrong = []
    for rule, *edit in suite.weakening:
        findings = await findings_after(box, suite, edit)
        if {(each.rule, each.path, each.severity) for each in findings} != {(rule, suite.path, "review")}:
            wrong.append((edit, [each.message for each in findings]))
        assert all(each.detail and 1 <= each.line <= box.read(suite.path).count("\n") + 1 for each in findings)
    assert not wrong, "\n".join(map(str, wrong))


@each_suite
async def test_harmless_edits_raise_nothing(box, suite):
    box.commit({suite.path: suite.text})
    found = [(edit, each.message) for edit in suite.harmless for each in await findings_after(box, suite, edit)]
    assert not found, "\n".join(map(str, found))


@each_suite
async def test_a_file_may_be_added_moved_or_saved_on_windows(box, suite):
    assert await weakenings(box, {}, {suite.path: suite.text}) == []
    assert await weakenings(box, {}, {suite.path: "\ufeff" + suite.text.replace("\n", "\r\n")}) == []
    assert await weakenings(box, {}, {suite.path: None, suite.moved_to: edited(suite.text, *suite.harmless[0])}) == []


@each_suite
async def test_a_file_may_not_be_deleted_or_put_out_of_the_runners_sight(box, suite):
    [finding] = await weakenings(box, {suite.path: suite.text}, {suite.path: None})
    assert (finding.rule, finding.path) == (DELETED, suite.path)
    if suite.uncollected:
        [finding] = await weakenings(box, {suite.path: suite.text}, {suite.path: None, suite.uncollected: suite.text})
        assert (finding.rule, finding.path) == (DELETED, suite.uncollected)


@each_suite
async def test_a_file_that_does_not_parse_cannot_hide_its_tests(box, suite):
    box.commit({suite.path: suite.text})
    for text in (suite.text[: len(suite.text) // 4] + ')]} "\0 ((', "(" * 3000, "\xff é"):
        box.write({suite.path: text.encode("latin-1")})
        assert await weakened_tests(*await change_in(box), [])


def garbled(text, chance):
    for _ in range(chance.randint(1, 4)):
        start, source = chance.randrange(len(text)), chance.randrange(len(text))
        text = (
            text[:start] + text[source : source + chance.choice((0, 0, 1, 9))] + text[start + chance.randint(0, 12) :]
        )
    return text


@each_suite
def test_any_text_can_be_compared_and_equals_itself(suite):
    chance, diffs = random.Random(0), [FileDiff(suite.path, suite.path, "old", "new", "100644", "")]
    for _ in range(40):
        old, new = ({suite.path: garbled(suite.text, chance)} for _ in range(2))
        assert all(alarm.line >= 1 for alarm in compare_tests(old, new, diffs))
        assert list(compare_tests(new, new, diffs)) == []
