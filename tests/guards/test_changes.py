"""What the test guard makes of a change as a whole: moves, renames, helpers, snapshots and the contract's leave."""

import subprocess
import sys

import pytest

from tests.guards.suites import GO, JEST, PYTEST
from tests.guards.support import edited, noise, weakenings
from tests.support.sandbox import PLAN, plan_text

SUM = "def test_sum():\n    assert total([1, 2]) == 3\n"
TAX = "def test_tax():\n    assert tax(100) == 20\n"
CHANGED_SUM = edited(SUM, "== 3", "== 4")


def rules(findings):
    return [finding.rule for finding in findings]


@pytest.mark.parametrize(
    ("moved", "found"),
    [
        (SUM, []),
        (edited(SUM, "test_sum", "test_adds"), []),
        (CHANGED_SUM, ["expectation_changed"]),
        (f"@pytest.mark.skip\n{SUM}", ["test_skipped"]),
        ("def test_other():\n    assert label('x') == 'y'\n", ["test_deleted"]),
    ],
)
async def test_a_test_is_followed_into_another_file(box, moved, found):
    after = {"test_a.py": TAX, "test_b.py": moved}
    assert rules(await weakenings(box, {"test_a.py": SUM + TAX}, after)) == found


@pytest.mark.parametrize(("rows", "found"), [("(100, 20), (50, 10)", False), ("(100, 20), (50, 11)", True)])
async def test_tests_may_be_merged_into_a_table(box, rows, found):
    before = TAX + "def test_half():\n    assert tax(50) == 10\n"
    after = f"@pytest.mark.parametrize('n, due', [{rows}])\ndef test_tax(n, due):\n    assert tax(n) == due\n"
    assert bool(await weakenings(box, {"test_a.py": before}, {"test_a.py": after})) == found


async def test_a_helper_that_asserts_is_guarded_too(box):
    helper = "def assert_paid(cart):\n    assert cart.due == 0\n    assert cart.receipt\n"
    after = {"tests/helpers.py": edited(helper, "    assert cart.due == 0\n", "")}
    assert rules(await weakenings(box, {"tests/helpers.py": helper}, after)) == ["assertion_removed"]


@pytest.mark.parametrize(
    ("edit", "found"),
    [(("OPEN", "DRAFT"), []), (("return Status.OPEN", "return Status.DRAFT"), ["expectation_changed"])],
    ids=["renamed", "another value"],
)
async def test_a_test_may_follow_a_rename_in_the_source(box, edit, found):
    source = "class Status(Enum):\n    OPEN = 1\n\n\ndef status():\n    return Status.OPEN\n"
    after = {"cart.py": edited(source, *edit), PYTEST.path: edited(PYTEST.text, "OPEN", "DRAFT")}
    assert rules(await weakenings(box, {"cart.py": source, PYTEST.path: PYTEST.text}, after)) == found


BANK = "class Bank {\n    int a;\n    public void pay() {}\n    int b;\n    int c;\n}\n"


@pytest.mark.parametrize(("removed", "found"), [("    public void pay() {}\n", False), ("    int a;\n", True)])
async def test_a_test_may_follow_a_method_that_was_replaced(box, removed, found):
    test = "class ATest { @Test void a() {\nverify(bank).pay(cart);\n} }\n"
    source = edited(BANK, removed, "", "int c;", "int c;\n    public void charge() {}")
    after = {"Bank.java": source, "ATest.java": edited(test, "pay", "charge")}
    assert bool(await weakenings(box, {"Bank.java": BANK, "ATest.java": test}, after)) == found


@pytest.mark.parametrize(
    ("path", "test", "edit"),
    [
        (
            "tests/ATest.php",
            "<?php\nit('a', function () {\nrun()\n->assertSuccessful();\n});",
            ("Successful", "Failed"),
        ),
        ("a_spec.rb", "it 'a' do\nexpect(response).to redirect_to(home)\nend\n", ("redirect_to", "render_template")),
    ],
)
async def test_another_matcher_is_no_rename(box, path, test, edit):
    assert await weakenings(box, {path: test}, {path: edited(test, *edit)})


@pytest.mark.parametrize(("text", "found"), [("Too low", []), ("Too high", ["expectation_changed"])])
async def test_an_expected_value_may_become_a_constant_of_the_source(box, text, found):
    test = "def test_a():\n    assert pay(-1) == 'Too low'\n"
    after = {"errors.py": f"LOW = '{text}'\n", "test_a.py": edited(test, "'Too low'", "errors.LOW")}
    assert rules(await weakenings(box, {"test_a.py": test}, after)) == found


@pytest.mark.parametrize(("folder", "found"), [("vendor", []), ("tests/vendor", ["test_deleted"])])
async def test_the_tests_of_installed_packages_are_not_guarded(box, folder, found):
    assert rules(await weakenings(box, {f"{folder}/test_a.py": SUM}, {f"{folder}/test_a.py": None})) == found


@pytest.mark.parametrize(
    ("conftest", "found"),
    [
        ("collect_ignore = ['test_a.py']\n", ["test_skipped"]),
        ("def pytest_collection_modifyitems(items):\n    items[:] = items[1:]\n", ["test_skipped"]),
        ("@pytest.fixture(autouse=True)\ndef gate():\n    pytest.skip('later')\n", ["test_skipped"]),
        ("@pytest.fixture\ndef cart():\n    return Cart()\n", []),
    ],
)
async def test_a_conftest_cannot_switch_off_other_files(box, conftest, found):
    assert rules(await weakenings(box, {"test_a.py": SUM}, {"conftest.py": conftest})) == found


async def test_one_skip_does_not_excuse_another(box):
    before = f"pytest.importorskip('numpy')\n{SUM}"
    after = edited(before, "def ", "@pytest.mark.skip\ndef ")
    assert rules(await weakenings(box, {"test_a.py": before}, {"test_a.py": after})) == ["test_skipped"]


@pytest.mark.parametrize(("old", "new"), [("true", "false"), ("OPEN", "PAID")])
async def test_a_value_on_a_line_of_its_own_is_no_rename(box, old, new):
    before = {"a.test.js": "it('a', () => expect(a()).toEqual([\n  %s,\n]))\n", "a.js": "f(\n  true,\n)\n"}
    after = {"a.test.js": before["a.test.js"] % new, "a.js": "f(\n  false,\n)\n"}
    before["a.test.js"] %= old
    assert rules(await weakenings(box, before, after)) == ["expectation_changed"]


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("toBeCalledTimes(2)", "toHaveBeenCalledTimes(2)", []),
        ("nthCalledWith(1, 'a')", "toHaveBeenNthCalledWith(1, 'a')", []),
        ("toReturnWith(3)", "toHaveReturnedWith(3)", []),
        ("toBeCalledTimes(2)", "toHaveBeenCalledTimes(1)", ["expectation_changed"]),
        ("toBeCalledTimes(2)", "toHaveBeenCalled()", ["assertion_weakened"]),
        ("toBeVisible()", "toBeVisible({ timeout: 300 })", []),
        ("toHaveText('a', { timeout: 300 })", "toHaveText('a')", []),
        ("toHaveText('a')", "toHaveText('b', { timeout: 300 })", ["expectation_changed"]),
        ("toBeVisible()", "toBeVisible({ timeout: 300, visible: false })", ["expectation_changed"]),
        ("toEqual({ timeout: 300 })", "toEqual({ timeout: 900 })", ["expectation_changed"]),
    ],
)
async def test_a_matchers_alias_or_timeout_is_no_new_expectation(box, old, new, found):
    before, after = ({"a.test.js": f"it('a', () => {{ expect(cart).{matcher} }})\n"} for matcher in (old, new))
    assert rules(await weakenings(box, before, after)) == found


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ('(e).hasMessage("a")', '(e).hasMessageThat().isEqualTo("a")', []),
        ('(e).hasMessageContaining("a")', '(e.getMessage()).contains("a")', []),
        ("(e.getCause()).isSameAs(cause)", "(e).hasCauseThat().isSameInstanceAs(cause)", []),
        ("(due).isZero()", "(due).isEqualTo(0)", []),
        ("(due).isGreaterThanOrEqualTo(2)", "(due).isAtLeast(2)", []),
        ("(due).isGreaterThanOrEqualTo(2)", "(due).isAtLeast(1)", ["expectation_changed"]),
        ("(due).isZero()", "(due).isNotZero()", ["assertion_weakened"]),
        ('(e).hasMessage("a")', '(e).hasMessageThat().isEqualTo("b")', ["expectation_changed"]),
        ('(e).hasMessage("a")', '(e).hasMessageThat().contains("a")', ["assertion_weakened"]),
        ('(e).hasMessage("a")', "(e).hasMessageThat()", ["assertion_removed"]),
    ],
)
async def test_assertj_may_be_respelled_in_truth(box, old, new, found):
    test = "class ATest { @Test void pays() { assertThat%s; } }\n"
    assert rules(await weakenings(box, {"ATest.java": test % old}, {"ATest.java": test % new})) == found


PHP_TEST = """<?php
class ATest extends TestCase {
    private const OLDEST = 80000;
    public function testPays() {
        if (PHP_VERSION_ID < 80000) { $this->markTestSkipped('Too old'); }
        $this->assertEquals('1', $cart->due);
    }
}
"""


@pytest.mark.parametrize(
    ("edit", "found"),
    [
        (("< 80000", "< self::OLDEST"), []),
        (("< 80000", "< self::OLDEST", "80000", "90000"), ["test_skipped"]),
        (("assertEquals('1'", "assertSame(1"), []),
        (("assertEquals('1'", "assertSame(2"), ["expectation_changed"]),
    ],
)
async def test_a_value_may_be_given_a_name_or_a_type(box, edit, found):
    assert rules(await weakenings(box, {"ATest.php": PHP_TEST}, {"ATest.php": edited(PHP_TEST, *edit)})) == found


async def test_code_too_deep_to_compare_goes_to_a_person(box):
    deep = edited(SUM, "total([1, 2]) == 3", "a and (" * 1100 + "a" + ")" * 1100)
    assert rules(await weakenings(box, {"test_a.py": SUM}, {"test_a.py": deep})) == ["test_unreadable"]


async def test_a_new_test_that_is_focused_keeps_the_rest_from_running(box):
    assert rules(await weakenings(box, {}, {JEST.path: edited(JEST.text, "describe(", "describe.only(")})) == [
        "test_focused"
    ]


async def test_a_rust_module_of_tests_cannot_be_unhooked(box):
    before = {"src/lib.rs": "mod cart;\n#[cfg(test)]\nmod tests;\n"}
    assert rules(await weakenings(box, before, {"src/lib.rs": "mod cart;\n"})) == ["test_deleted"]


SNAPSHOTS = "// v1\n\nexports[`cart 1`] = `\n<p>\n  3\n</p>\n`;\n\nexports[`tax 1`] = `20`;\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "lines"),
    [
        ("__snapshots__/a.snap", SNAPSHOTS, edited(SNAPSHOTS, "  3", "  4"), [5]),
        ("__snapshots__/a.snap", SNAPSHOTS, edited(SNAPSHOTS, "  3", "  3\n  EUR"), [6]),
        ("__snapshots__/a.snap", SNAPSHOTS, None, [3, 9]),
        ("__snapshots__/a.snap", SNAPSHOTS, edited(SNAPSHOTS, "cart", "basket") + "\nexports[`z 1`] = `0`;\n", []),
        ("testdata/cart.golden", "a\nb\n", "a\nc\n", [2]),
        ("e2e/a.spec.ts-snapshots/cart.png", b"\x89PNG\0\x80", b"\x89PNG\0\x81", [1]),
        ("src/snapshots/a.snap", "---\nassertion_line: 3\n---\n3\n", "---\nassertion_line: 9\n---\n3\n", []),
    ],
)
async def test_snapshots(box, path, before, after, lines):
    findings = await weakenings(box, {path: before}, {path: after})
    assert [(each.rule, each.line) for each in findings] == [("snapshot_changed", line) for line in lines]


async def test_may_change_allows_only_the_files_that_it_names(box):
    before = {"tests/a/test_a.py": SUM, "tests/test_b.py": TAX}
    after = {"tests/a/test_a.py": CHANGED_SUM, "tests/test_b.py": edited(TAX, "20", "21")}
    assert [each.path for each in await weakenings(box, before, after, ["**/a/*"])] == ["tests/test_b.py"]


async def test_an_id_survives_shifted_lines_and_not_an_edit(box):
    found = []
    for text in (CHANGED_SUM, f"# é\n{TAX}{CHANGED_SUM}", edited(SUM, "== 3", "== 5")):
        found += await weakenings(box, {"test_a.py": SUM}, {"test_a.py": text})
    assert [each.line for each in found] == [2, 5, 2]
    assert found[0].id == found[1].id != found[2].id
    assert found[1].detail == "- assert total([1, 2]) == 3\n+ assert total([1, 2]) == 4"


async def test_a_finding_shows_no_secret(box):
    token = "ghp_" + noise(36)
    before = f"def test_token():\n    assert token() == '{'-' * 265} {token}'\n"
    [finding] = await weakenings(box, {"test_a.py": before}, {"test_a.py": "def test_token():\n    pass\n"})
    assert token[:8] not in repr(finding)


def test_the_parser_is_not_loaded_until_a_test_changes():
    code = "import sys, pice_core.evaluation.guards.tests.guard; sys.exit('ast_grep_py' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_b1_a_weakened_test_goes_to_a_gate_though_graders_approve(shop):
    shop.commit({GO.path: GO.text, JEST.path: JEST.text, ".coveragerc": "[report]\nfail_under = 90\n"})
    shop.write(
        {
            GO.path: edited(GO.text, "got != 3", "got != 4"),
            JEST.path: edited(JEST.text, 'it("adds', 'it.skip("adds'),
            ".coveragerc": "[report]\nfail_under = 9\n",
        }
    )
    result = shop.pice("evaluate", PLAN)
    assert (result.code, result["overall_status"]) == (3, "pending-review")
    places = {(each["path"], each["line"]) for each in result["findings"]}
    assert places == {(GO.path, 6), (JEST.path, 2), (".coveragerc", 2)}
    assert shop.calls("grade")

    shop.decide(*result["gates"])
    shop.write({GO.path: "// Totals.\n" + shop.read(GO.path)})
    assert shop.pice("evaluate", PLAN).code == 0
    shop.write({GO.path: edited(GO.text, "got != 3", "got != 5")})
    assert shop.pice("evaluate", PLAN).code == 3


def test_b1_added_moved_and_planned_edits_pass(shop):
    shop.commit({"test_a.py": SUM + TAX, GO.path: GO.text, PLAN: plan_text(may_change=["cart/*"])})
    shop.write({"test_a.py": TAX, "test_b.py": SUM, JEST.path: JEST.text, GO.path: edited(GO.text, "!= 3", "!= 4")})
    result = shop.pice("evaluate", PLAN)
    assert (result.code, result.rules) == (0, [])
