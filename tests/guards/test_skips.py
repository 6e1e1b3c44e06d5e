"""A skip may be reworded or narrowed, but it may not reach a test that used to run."""

import pytest

from tests.guards.support import alarming, edited, weakenings

SUM = "def test_sum():\n    assert total([1, 2]) == 3\n"
SUBTEST = 't.Run("%s", func(t *testing.T) {\n%s\nassert.Equal(t, %s, Due())\n})\n'

# A file, its text with a gap, what first fills the gap, what may take its place, and what may not.
SKIPS = {
    "turned round": (
        "test_a.py",
        f"@%s, 'no fork')\n{SUM}",
        "skipIf(not (linux or mac)",
        ["skipUnless(linux or mac", "skipIf(not mac and not linux", "skipUnless(linux or mac or bsd"],
        ["skipUnless(linux", "skipIf(linux or mac", "skipIf(not linux and mac or bsd"],
    ),
    "a version": (
        "test_a.py",
        f"@pytest.mark.skipif(sys.version_info %s, reason='old')\n{SUM}",
        "< (3, 10)",
        ["< (3, 9)"],
        ["< (3, 11)", ">= (3, 10)", "<= (3, 10)"],
    ),
    "given a name": (
        "test_a.py",
        f"%s, reason='no fork')\n{SUM}",
        "@pytest.mark.skipif(os.name == 'nt'",
        ["WINDOWS = os.name == 'nt'\n@pytest.mark.skipif(WINDOWS", "@pytest.mark.skipif('nt' == os.name"],
        ["WINDOWS = os.name != 'nt'\n@pytest.mark.skipif(WINDOWS"],
    ),
    "a strict failure": (
        "test_a.py",
        f"@pytest.mark.xfail(%s)\n{SUM}",
        "strict=True",
        ["strict=True, raises=KeyError", "pypy, strict=True"],
        ["", "strict=False"],
    ),
    "made a function": (
        "ATest.kt",
        "class ATest {\n@Test fun a() {\nif (%s\n}\n",
        "windows && old) return\nassertEquals(3, due())\n}",
        ["isOld()) return\nassertEquals(3, due())\n}\nfun isOld(): Boolean {\nreturn windows && old\n}"],
        ["isOld()) return\nassertEquals(3, due())\n}\nfun isOld(): Boolean {\nreturn windows || old\n}"],
    ),
    "more platforms": (
        "tests/a.rs",
        "#[test]\n#[cfg(%s)]\nfn a() { assert_eq!(due(), 3); }\n",
        "any(unix, windows)",
        ["any(unix, windows, wasm)", "not(all(not(unix), not(windows)))"],
        ["any(unix)", "all(unix, windows)"],
    ),
    "a build tag": (
        "a_test.go",
        "//go:build %s\n\npackage cart\nfunc TestA(t *testing.T) { assert.Equal(t, 3, Due()) }\n",
        "linux && !race",
        ["linux", "!race && (linux || darwin)"],
        ["linux && race", "linux && !race && cgo"],
    ),
    "an old build tag": (
        "a_test.go",
        "%s\n\npackage cart\nfunc TestA(t *testing.T) { assert.Equal(t, 3, Due()) }\n",
        "// +build linux darwin,cgo",
        ["//go:build linux || (darwin && cgo)\n// +build linux darwin,cgo"],
        ["//go:build linux\n// +build linux darwin,cgo", "// +build linux"],
    ),
    "an option": (
        "a.test.js",
        "%s, () => { expect(due()).toBe(3) })\n",
        "it('a', { skip: isWindows }",
        ["it.skipIf(isWindows)('a'", "it.runIf(!isWindows)('a'", "it('a', { skip: isWindows && isOld }"],
        ["it.runIf(isWindows)('a'", "it('a', { skip: true }", "it('a', { skip: !isWindows }"],
    ),
    "the other branch": (
        "a_spec.rb",
        "%s\nit('a') { expect(due).to eq(3) }\nend\n",
        "if linux?",
        ["unless !linux?", "if linux? || mac?"],
        ["unless linux?", "if linux?\nwarm_up\nelse"],
    ),
    "in a new subtest": (
        "a_test.go",
        "package cart\nfunc TestA(t *testing.T) {\n%s}\n",
        SUBTEST % ("a", "", 3),
        [SUBTEST % ("a", "", 3) + SUBTEST % ("b", "t.Skip()", 4)],
        [SUBTEST % ("a", "t.Skip()", 3) + SUBTEST % ("b", "", 4), "t.Skip()\n" + SUBTEST % ("a", "", 3) * 2],
    ),
}


@pytest.mark.parametrize("name", SKIPS)
def test_a_skip_may_be_reworded_but_not_widened(name):
    path, text, first, harmless, wider = SKIPS[name]
    assert alarming(path, text, first, [*harmless, *wider]) == wider


HOOK = """def pytest_collection_modifyitems(items):
    skip = pytest.mark.skip(reason="Needs PostgreSQL")
    for item in items:
        if "postgres" in item.keywords:
            item.add_marker(skip)
"""
MARK, NEW = "@pytest.mark.postgres\n", "def test_search():\n    assert search('a') == ['ab']\n"


@pytest.mark.parametrize(
    ("before", "after", "is_found"),
    [
        ({}, {"test_a.py": SUM + MARK + NEW}, False),
        ({}, {"test_b.py": MARK + NEW}, False),
        ({}, {"test_a.py": MARK + SUM}, True),
        ({}, {"test_a.py": "pytestmark = pytest.mark.postgres\n" + SUM + NEW}, True),
        ({}, {"test_a.py": None, "postgres/test_a.py": SUM}, True),
        ({"test_b.py": MARK + NEW}, {}, True),
        ({"postgres/test_b.py": NEW}, {}, True),
        ({}, {"conftest.py": edited(HOOK, '" in', '" not in')}, True),
        ({}, {"conftest.py": edited(HOOK, "keywords:", "keywords:\n            pass\n        else:")}, True),
        ({}, {"conftest.py": edited(HOOK, "        if", "        item.add_marker('postgres')\n        if")}, True),
    ],
)
async def test_a_conftest_may_skip_only_tests_that_are_new(box, before, after, is_found):
    findings = await weakenings(box, {"test_a.py": SUM, **before}, {"conftest.py": HOOK, **after})
    assert [each.rule for each in findings] == ["test_skipped"] * is_found
