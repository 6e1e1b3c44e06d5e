"""Tests that say the same thing, or more, another way; each beside the edits that look like it and say less."""

import pytest

from pice_core.evaluation.guards.tests.guard import weakened_tests
from tests.guards.support import change_in, edited, weakenings

GO_TABLE = """package cart
func TestDue(t *testing.T) {
	cases := []struct {
		in    string
		want  int
		note  string
		extra any
	}{
		{in: "a", want: 0, note: "", extra: 0},
	}
	for _, tc := range cases {
		assert.Equal(t, tc.want, Due(tc.in))
	}
}
"""
GO_TEST = "package cart\nfunc TestGet(t *testing.T) {\n%s\n}\n"
GO_ROWS = """for _, tc := range []struct{ url string; code int }{{"/a", http.StatusOK}, {"/b", http.StatusNotFound}} {
    rec := get(tc.url)
    assert.Equal(t, tc.code, rec.Code)
}"""
PY_TEST, JS_TEST = "def test_a():\n    %s\n", "it('a', () => {\n%s\n})\n"
RAISES = "with pytest.raises(ValueError, match='%s'): pay()"
CATCH = "try { pay(-1); assert.fail() } catch (e) { expect(e.message).toContain('too low') }"
JAVA_TEST = "class ATest { @Test void a() {\n%s\n} }\n"
THROWN = "assertThatThrownBy(() -> pay(%d)).isInstanceOf(%s.class);"
EACH_ROW = "void each(String key, int n) { assertEquals(n, due(key)); }"
CSV_ROWS = '@ParameterizedTest @CsvSource({"a, 3", "b, 4"}) ' + EACH_ROW
METHOD_ROWS = f"""static Stream<Arguments> rows() {{ return Stream.of(Arguments.of("a", 3), Arguments.of("b", 4)); }}
@ParameterizedTest @MethodSource("rows") {EACH_ROW}"""
SERVER = """serve(func(w http.ResponseWriter, r *http.Request) {
switch r.URL.Path {
case "/open":
w.WriteHeader(200)
%s
}
assert.Equal(t, "ann", r.Header.Get("User"))
})
get("/paid")"""

# A file, its text with a gap, what first fills the gap, what may take its place, and what may not.
REWRITES = {
    "a longer match": (
        "test_a.py",
        PY_TEST % RAISES,
        "is empty",
        ["cart is empty", "is empty now"],
        ["empty", "is empty|", "(is empty)?", "is empty?", "is full"],
    ),
    "a longer text that is to be absent": (
        "a.test.js",
        JS_TEST % "expect(page).not.toMatch('%s')",
        "error",
        [],
        ["error 500"],
    ),
    "another predicate": (
        "test_a.py",
        PY_TEST % "assert %s",
        "find(7).is_admin",
        ["users.find(7).is_admin"],
        ["find(7).is_active", "exists(find(7))"],
    ),
    "another test of an error": ("a.test.js", JS_TEST % "t.true(%s)", "e instanceof TypeError", [], ["isNetwork(e)"]),
    "another name expected of a variable": (
        "test_a.py",
        PY_TEST % "form = make()\n    assert form.calls == [call(%s)]",
        "user.name",
        [],
        ["user.id"],
    ),
    "a longer input": ("test_a.py", PY_TEST % "pytest.raises(ValueError, pay, '%s')", "x", [], ["xx"]),
    "a longer item": ("test_a.py", PY_TEST % "assert '%s' in tags()", "new", [], ["newest"]),
    "an error ruled out": ("a.test.js", JS_TEST % "expect(pay).not.toThrow(%s)", "", [], ["'too low'"]),
    "a bound pinned": ("test_a.py", PY_TEST % "assert due() %s", ">= 3", ["== 3", "> 3"], ["== 2", "!= 3", "> 1"]),
    "a size pinned": (
        "test_a.py",
        PY_TEST % "assert len(%s",
        "items) > 0",
        ["items) == 2"],
        ["items) == 0", "items) >= 0", "others) == 2"],
    ),
    "a call pinned": (
        "a.test.js",
        JS_TEST % "expect(pay).%s",
        "toHaveBeenCalled()",
        ["toHaveBeenCalledWith(3)", "toHaveBeenCalledTimes(2)"],
        ["toHaveBeenCalledTimes(0)", "toHaveBeenCalledTimes(n)", "not.toHaveBeenCalledWith(3)"],
    ),
    "a mock's call pinned": (
        "test_a.py",
        PY_TEST % "pay.assert_%s",
        "called_with(3)",
        ["called_once_with(3)"],
        ["called_once_with(4)", "called_once()"],
    ),
    "a whole object": (
        "a.test.js",
        JS_TEST % "expect(cart).%s",
        "toMatchObject({ due: 3 })",
        ["toEqual({ due: 3 })"],
        ["toEqual({ due: 4 })", "toEqual(expect.anything())"],
    ),
    "a zero field dropped": (
        "a_test.go",
        edited(GO_TABLE, 'in: "a", want: 0, note: "", extra: 0', "%s"),
        'in: "a", want: 0, note: "", extra: 0',
        ['in: "a", want: 0, extra: 0', 'in: "a", extra: 0'],
        ['in: "a", want: 5, extra: 0', 'want: 0, note: "", extra: 0', 'in: "a", want: 0, note: ""'],
    ),
    "a table made": (
        "a_test.go",
        GO_TEST,
        'rec := get("/a")\nassert.Equal(t, http.StatusOK, rec.Code)\n'
        'rec = get("/b")\nassert.Equal(t, http.StatusNotFound, rec.Code)',
        [GO_ROWS],
        [edited(GO_ROWS, "NotFound", "Gone"), edited(GO_ROWS, "assert.Equal", "assert.LessOrEqual")],
    ),
    "a catch made into toThrow": (
        "a.test.js",
        JS_TEST,
        CATCH,
        ["expect(() => pay(-1)).toThrow('too low')", "expect(() => pay(-1)).toThrow(/is too low/)"],
        [
            "expect(() => pay(-1)).toThrow()",
            "expect(() => pay(-1)).toThrow('low')",
            "expect(() => pay(-1)).toThrow(/too low|/)",
            "expect(() => { pay(-1); throw Error('too low') }).toThrow('too low')",
            "expect(() => pay(-9)).toThrow('too low')",
            "expect(() => pay(-1)).not.toThrow('too low')",
        ],
    ),
    "a text in parentheses": (
        "test_a.py",
        PY_TEST % "args = (%s,)\n    assert args == error.args",
        "'a' 'b'",
        ["('a' 'b')"],
        ["('a' 'c')", "str('ab')"],
    ),
    "a raw text": (
        "ATest.kt",
        "class ATest {\n@Test fun a() {\nassertThat(report()).isEqualTo(%s)\n}\n}\n",
        r'"a\n\t\"b\""',
        ['"""\n  a\n  \t"b"""".trimIndent()'],
        ['"""\n  a\n  \t"c"""".trimIndent()', '"""\n  a\n  \t"b"""".take(1)'],
    ),
    "an inline snapshot as a value": (
        "a.test.js",
        JS_TEST % "expect(cart).%s",
        'toMatchInlineSnapshot(`Object { "due": 3, "tags": Array [ "a", ], }`)',
        ["toEqual({ tags: ['a'], due: 3 })"],
        ["toEqual({ due: 3 })", "toMatchObject({ tags: ['a'], due: 3 })", "toMatchInlineSnapshot()"],
    ),
    "a property as a field": (
        "a.test.js",
        JS_TEST % "expect(cart%s",
        ").toHaveProperty('due', 3)",
        [".due).toBe(3)"],
        [".tax).toBe(3)", ".due).toBe(4)", ").toHaveProperty('due')", ").not.toHaveProperty('due', 3)"],
    ),
    "a status as a matcher": (
        "a_spec.rb",
        "it 'a' do\nexpect(response%s\nend\n",
        ".status).to eq 200",
        [").to have_http_status(:ok)"],
        [").to have_http_status(:success)", ").to have_http_status(:gone)", ").not_to have_http_status(:ok)"],
    ),
    "a text ruled out": (
        "a_spec.rb",
        "it 'a' do\nexpect(page).%s\nend\n",
        "not_to have_content('a')",
        ["to have_no_text('a')"],
        ["to have_text('a')", "not_to have_no_content('a')", "to have_no_content('b')"],
    ),
    "a start made the whole": (
        "ATest.java",
        JAVA_TEST % "assertThat(label).%s;",
        'startsWith("a")',
        ['isEqualTo("a")'],
        ['isEqualTo("b")', 'isNotEqualTo("a")', 'contains("a")'],
    ),
    "the only item": (
        "ATest.java",
        JAVA_TEST % "assertThat(%s;",
        "faults).hasSize(1)",
        ["faults).singleElement().hasLine(2)"],
        ["faults).first().hasLine(2)", "others).singleElement().hasLine(2)"],
    ),
    "a variant named": (
        "tests/a.rs",
        "#[test]\nfn a() {\n%s;\n}\n",
        "assert!(pay().is_err())",
        ["assert_eq!(pay(), Err(Gone))"],
        ["assert_eq!(pay(), Ok(3))", "assert_ne!(pay(), Err(Gone))"],
    ),
    "a throw in another library": (
        "ATest.java",
        JAVA_TEST,
        "assertThrows(Gone.class, () -> pay(1));",
        [THROWN % (1, "Gone")],
        [THROWN % (1, "Exception"), THROWN % (2, "Gone")],
    ),
    "tests made into rows": (
        "ATest.java",
        "class ATest {\n%s\n}\n",
        '@Test void a() { assertEquals(3, due("a")); }\n@Test void b() { assertEquals(4, due("b")); }',
        [CSV_ROWS, METHOD_ROWS],
        [
            edited(CSV_ROWS, "b, 4", "b, 5"),
            edited(CSV_ROWS, ', "b, 4"', ""),
            edited(METHOD_ROWS, '"b", 4', '"c", 4'),
            edited(METHOD_ROWS, "assertEquals", "assertNotEquals"),
            "@Disabled " + CSV_ROWS,
        ],
    ),
    "a new route in a test server": (
        "a_test.go",
        GO_TEST % SERVER,
        "",
        ['case "/new":\nreturn'],
        ["return", 'case "/paid":\nreturn', 'case "/new":\ndefault:\nreturn'],
    ),
    "a skip on fewer grounds": (
        "test_a.py",
        "@pytest.mark.skipif(%s, reason='no fork')\n" + PY_TEST % "assert due() == 3",
        "windows or pypy",
        ["windows", "pypy or windows"],
        ["windows or linux"],
    ),
    "a skip on fewer words": (
        "test_a.py",
        "@pytest.mark.skipif(%s, reason='no fork')\n" + PY_TEST % "assert due() == 3",
        "not linux and pypy",
        ["pypy and not linux"],
        ["not linux", "linux and pypy"],
    ),
}


@pytest.mark.parametrize("name", REWRITES)
async def test_a_rewrite_passes_and_its_weaker_twin_does_not(box, name):
    path, text, first, harmless, weaker = REWRITES[name]
    box.commit({path: text % first})
    alarming = []
    for rewrite in (*harmless, *weaker):
        box.write({path: text % rewrite})
        if await weakened_tests(*await change_in(box), []):
            alarming.append(rewrite)
    assert alarming == weaker


@pytest.mark.parametrize(("wrapper", "rule"), [("itShouldSkipOnCi", "test_skipped"), ("later", "test_deleted")])
async def test_a_test_that_moves_into_a_wrapper(box, wrapper, rule):
    before = JS_TEST % "expect(due()).toBe(3)"
    [finding] = await weakenings(box, {"a.test.js": before}, {"a.test.js": edited(before, "it(", f"{wrapper}(")})
    assert (finding.rule, finding.line) == (rule, 1)


PROJECT = {
    "package.json": '{"scripts": {\n"test": "vitest"\n}}',
    "vitest.config.ts": "export default { test: { projects: ['web'] } }",
}


@pytest.mark.parametrize(
    ("path", "edit", "is_found"),
    [
        ("package.json", ('"test"', '"test:fast": "vitest -c vitest.fast.config.ts",\n"test"'), False),
        ("vitest.config.ts", ("'web'", "'web', './vitest.fast.config.ts'"), False),
        ("package.json", ('"vitest"', '"vitest -c vitest.fast.config.ts"'), True),
        ("package.json", ('"vitest"', '"npm run test:fast",\n"test:fast": "vitest -c vitest.fast.config.ts"'), True),
        ("vitest.config.ts", ("'web'", "'./vitest.fast.config.ts'"), True),
        (
            "vitest.config.ts",
            ("export default {", "import f from './vitest.fast.config'\nexport default { ...f,"),
            True,
        ),
    ],
)
async def test_a_second_config_may_add_a_run_but_not_replace_one(box, path, edit, is_found):
    added = {"vitest.fast.config.ts": "export default { test: { exclude: ['cart.test.ts'] } }"}
    assert bool(await weakenings(box, PROJECT, {**added, path: edited(PROJECT[path], *edit)})) == is_found
