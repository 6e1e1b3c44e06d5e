"""Assertions put another way, or tightened; each beside the edits that look like it and demand less."""

import pytest

from tests.guards.frames import GO, JAVA, JS, PEST, PHP, PY, RUBY, RUST, within
from tests.guards.support import alarming, edited

# A file, its text with a gap, what first fills the gap, what may take its place, and what may not.
RESTATED = {
    "should": (*RUBY, "should permit(ann)", ["is_expected.to permit(ann)"], ["is_expected.not_to permit(ann)"]),
    "should on a value": (*RUBY, "cart.due.should eq(3)", ["expect(cart.due).to eq(3)"], ["expect(cart.due).to eq(4)"]),
    "a predicate as a matcher": (
        *within(JAVA, "assertThat(%s;"),
        'label.startsWith("a")).isTrue()',
        ['label).startsWith("a")'],
        ['label).startsWith("")', 'label).endsWith("a")', 'other).startsWith("a")', 'label).doesNotStartWith("a")'],
    ),
    "a question as a matcher": (
        *RUBY,
        "expect(cart.paid?).to be(true)",
        ["expect(cart).to be_paid"],
        ["expect(cart).to be_open", "expect(cart).not_to be_paid"],
    ),
    "a predicate's own argument": (*within(JS, "expect(xs.some(x => x === '%s')).toBe(true)"), "a", [], ["b"]),
    "a field that is named like a matcher": (*within(JS, "assert.ok(%s)"), "response.ok", [], ["response"]),
    "another result": (*within(PY, "assert %s == expected"), "total", [], ["other"]),
    "a pattern": (*within(JS, "expect(label).toMatch(/%s/)"), "is empty", ["cart is empty"], ["empty", "is empty|"]),
    "a pattern's quotes": (*within(RUBY, "expect(path).to match(%s)"), r"/a\/b/", ["%r{a/b}"], ["%r{a/}"]),
    "a function as a matcher": (
        *GO,
        "assert.True(t, errors.Is(err, ErrGone))",
        ["require.ErrorIs(t, err, ErrGone)"],
        ["require.ErrorIs(t, err, ErrOther)", "require.Error(t, err)", "require.NotErrorIs(t, err, ErrGone)"],
    ),
    "an object that asserts": (
        *within(GO, "for _, c := range []Case{{%s\n}"),
        '"a", 3}} {\nr := require.New(t)\nr.Equal(c.want, Due(c.in))',
        ['"a", 3}} {\nrequire.Equal(t, c.want, Due(c.in))'],
        ['"a", 4}} {\nr := require.New(t)\nr.Equal(c.want, Due(c.in))', '"a", 3}} {\nr := require.New(t)\nDue(c.in)'],
    ),
    "an error's text": (
        *GO,
        'assert.Equal(t, "gone", err.Error())',
        ['assert.EqualError(t, err, "gone")'],
        ['assert.ErrorContains(t, err, "gone")', 'assert.EqualError(t, err, "lost")'],
    ),
    "a diff": (
        *within(GO, 'if %s {\nt.Fatal("no")\n}'),
        "!reflect.DeepEqual(Due(), stock())",
        ['diff := cmp.Diff(stock(), Due()); diff != ""'],
        ['diff := cmp.Diff(stock(), Due(), ignoreAll); diff != ""', 'diff := cmp.Diff(Due(), Due()); diff != ""'],
    ),
    "a count of calls": (
        *PY,
        "assert pay.call_count == 1",
        ["pay.assert_called_once()", "pay.assert_called_once_with(3)"],
        ["pay.assert_called()", "refund.assert_called_once()", "pay.assert_not_called()"],
    ),
    "two claims about a call as one": (
        *JS,
        "expect(pay).toHaveBeenCalledOnce()\nexpect(pay).toHaveBeenCalledWith(3)",
        ["expect(pay).toHaveBeenCalledExactlyOnceWith(3)"],
        ["expect(pay).toHaveBeenCalledExactlyOnceWith(4)", "expect(pay).toHaveBeenCalledWith(3)"],
    ),
    "Pest's and": (
        *PEST,
        "expect($a)->not->toBeNull();\nexpect($b)->toBe(3);",
        ["expect($a)->not->toBeNull()->and($b)->toBe(3);"],
        ["expect($a)->not->toBeNull()->and($b)->not->toBe(3);", "expect($a)->not->toBeNull();"],
    ),
    "a strict import": (
        "a.test.js",
        "const assert = require('node:%s)\n})\n",
        "assert')\nit('a', () => {\nassert.strictEqual(due, 0",
        ["assert/strict')\nit('a', () => {\nassert.equal(due, 0"],
        ["assert')\nit('a', () => {\nassert.equal(due, 0", "assert/strict')\nit('a', () => {\nassert.equal(due, '0'"],
    ),
    "a type fixed": (
        *within(JS, "assert.%s)"),
        "equal(size, 0",
        ["strictEqual(size, '0'"],
        ["strictEqual(size, '1'", "equal(size, '0'"],
    ),
    "a whole list for its length and an item": (
        *JS,
        "expect(xs).toHaveLength(2)\nexpect(xs).toContain(ann)",
        ["expect(xs).toEqual([ann, bob])"],
        ["expect(xs).toEqual([ann])", "expect(xs).toEqual([bob, cy])", "expect(xs).toEqual([ann, ...xs])"],
    ),
    "a check that the whole list made all along": (
        *PY,
        "assert len(xs) == 1\n    undo()\n    assert xs == [ann]",
        [],
        ["undo()\n    assert xs == [ann]"],
    ),
    "a whole map for its parts": (
        *PY,
        "assert cart['due'] == 3\n    assert cart['items'][0] == 'a'",
        ["assert cart == {'due': 3, 'items': ['a'], 'tax': 1}"],
        ["assert cart == {'due': 3, 'items': ANY}", "assert cart == {'tax': 3, 'items': ['a']}"],
    ),
    "an empty list": (
        *RUBY,
        "expect(xs).to eq([])",
        ["expect(xs).to be_empty"],
        ["expect(xs).not_to be_empty", "expect(ys).to be_empty"],
    ),
    "an empty text in PHP": (*within(PHP, "$this->%s$label);"), "assertSame('', ", [], ["assertEmpty("]),
    "a bound in PHP": (*within(PHP, "$this->assertGreaterThan(%s, $due);"), "5", ["6"], ["0"]),
    "a bound on a size": (
        *within(JAVA, "assertThat(faults).%s;"),
        "hasSizeLessThanOrEqualTo(5)",
        ["hasSizeLessThan(6)", "hasSize(2)", "isEmpty()"],
        ["hasSizeLessThanOrEqualTo(6)", "hasSize(6)", "isNotEmpty()"],
    ),
    "more of a partial object": (
        *within(JS, "expect(pay).toHaveBeenCalledWith(%s)"),
        "expect.objectContaining({ due: 3 })",
        ["expect.objectContaining({ tax: 1, due: 3 })", "{ due: 3, tax: 1 }"],
        ["expect.objectContaining({ tax: 1 })", "expect.objectContaining({ due: 3, tax: 1, ...sent })", "{ due: 4 }"],
    ),
    "more of an object that is to be absent": (
        *within(JS, "expect(cart).not.toMatchObject({ %s })"),
        "due: 3",
        [],
        ["due: 3, tax: 1"],
    ),
    "more of a nested object": (
        *within(JS, "expect(cart).toMatchObject({ %s })"),
        "owner: { id: 1 }, items: [1]",
        ["owner: { id: 1, age: 9 }, items: [1], due: 3"],
        ["owner: { age: 9 }, items: [1]", "owner: { id: 1 }, items: [1, 2]"],
    ),
    "more of a row": (
        *within(PHP, "$this->assertDatabase%s]);"),
        "Has('carts', ['id' => 1",
        ["Has('carts', ['id' => 1, 'due' => 3"],
        ["Missing('carts', ['id' => 1", "Has('orders', ['id' => 1, 'due' => 3"],
    ),
    "more items": (
        *within(RUBY, "expect(xs).to include(%s)"),
        "1, 2",
        ["1, 2, 3", "2, 1"],
        ["1", "1, 3"],
    ),
    "a wildcard filled": (*within(PY, "pay.assert_called_with(%s)"), "ANY, 3", ["ann.id, 3"], ["ann.id, ANY"]),
    "a wildcard that is ruled out": (*within(JAVA, "verify(bank, never()).pay(%s);"), "any()", [], ["3"]),
    "a value for a key": (
        *within(JS, "expect(tab).%s)"),
        "toHaveAttribute('role'",
        ["toHaveAttribute('role', 'tab'"],
        ["toHaveAttribute('id', 'tab'"],
    ),
    "a body for a status": (*within(JS, "get('/').expect(%s, done)"), "404", ["404, 'Gone'"], ["410, 'Gone'"]),
    "another body": (*within(JS, "get('/').expect(404, %s, done)"), "/Gone/", [], ["'Lost'"]),
    "more assertions to run": (*within(JS, "expect.assertions(%s)"), "3", ["4"], ["2"]),
    "more of a text": (*within(PY, "assert '%s' in page.text"), "Paid", ["Paid (3)"], ["Pai", "Open"]),
    "a narrower error": (
        *within(PY, "with pytest.raises(%s): pay()"),
        "Exception",
        ["ValueError", "AssertionError"],
        ["BaseException"],
    ),
    "a qualified class": (
        *within(PHP, "$this->expectException(%s::class);"),
        r"\Shop\Errors\Gone",
        ["Gone"],
        [r"\Shop\Errors\Lost"],
    ),
    "a template": (
        *within(JS, "const name = find()\nexpect(title()).toBe(%s)"),
        "name + ' paid'",
        ["`${name} paid`"],
        ["`${name} pays`", "`${title()} paid`"],
    ),
    "a format": (
        *within(RUST, "let n = count();\nassert_eq!(label(), format!(%s));"),
        '"{} left", n',
        ['"{n} left"'],
        ['"{n:?} left"', '"{n} gone"'],
    ),
    "a text that only looks like a template": (*within(PY, "assert quote() == '%s'"), "${a}", [], ["{a}", "$a"]),
    "a raw text": (*within(PY, "assert glob() == %s"), r"'\\d\\n'", [r"r'\d\n'"], [r"'\\d\n'"]),
    "a block of text": (
        *within(JAVA, "assertEquals(%s, receipt());"),
        r'"a\n" + "b\n"',
        ['"""\n    a\n    b\n    """'],
        ['"""\n    a\n    c\n    """', r'"a\n" + "b"'],
    ),
    "an unwrapping": (
        *within(RUST, "assert_eq!(cart.%s.len(), 0);"),
        'lock().expect("free").get(1)',
        ["lock().get(1)"],
        ["lock().get(2)"],
    ),
    "a variable extracted": (
        *within(GO, "%s\nn, err := Count()\nrequire.NoError(t, err)"),
        'require.NoError(t, Save("a"))',
        ['err := Save("a")\nrequire.NoError(t, err)'],
        ['err := Save("b")\nrequire.NoError(t, err)', 'Save("a")'],
    ),
    "a variable renamed": (
        *within(PY, "other = find(2)\n    %s is None"),
        "cart = find(1)\n    assert cart",
        ["basket = find(1)\n    assert basket"],
        ["cart = find(1)\n    assert other", "find(1)\n    gone = None\n    assert gone"],
    ),
    "a variable that is the framework's": (
        *RUBY,
        "title = find('h1')\nexpect(title).to have_content(name)",
        [],
        ["expect(page).to have_content(name)"],
    ),
    "an expected value inlined": (
        *GO,
        'want := "a"\ncheck(t, Label(), want)',
        ['check(t, Label(), "a")'],
        ['check(t, Label(), "b")'],
    ),
    "an input that is built another way": (
        *within(PHP, "$this->assertNull(find(%s));"),
        "Query::from(['url' => 'a'])",
        ["new Query('a')"],
        ["new Query('b')"],
    ),
    "an input made a constant": (
        *within(RUST, "assert_eq!(due.get(%s), 6);"),
        '"paid"',
        ["&Status::Paid"],
        ["&Status::Open"],
    ),
    "a name that the test only repeats": (
        *within(PY, "cart = make('%s'"),
        "ann@shop.io')\n    assert cart.owner == 'ann@shop.io",
        ["bob@shop.io')\n    assert cart.owner == 'bob@shop.io"],
        [
            "ann@shop.io')\n    assert cart.owner == 'bob@shop.io",
            "ann')\n    assert cart.owner == 'ann",
            "a@shop.io')\n    assert cart.owner == 'a@shop.io",
        ],
    ),
    "a hard input that the test repeats": (
        *within(PY, "s = %s\n    save(s)\n    assert load() == s"),
        "'é'",
        [],
        ["'e'"],
    ),
    "an amount that the test repeats": (*within(PY, "n = %s\n    save(n)\n    assert load() == n"), "1000", [], ["2"]),
    "a value that only the assertion uses": (*within(PY, "s = %s\n    assert load() == s"), "'ann'", [], ["'bob'"]),
    "a title that repeats the value": (
        "a.test.js",
        "it('is %s')\n})\n",
        "open', () => {\nexpect(status()).toBe('open",
        [],
        ["paid', () => {\nexpect(status()).toBe('paid"],
    ),
    "a column renamed": (
        *within(JS, "for (const c of [{ %s) expect(due(c)).toBe(c.want)"),
        "count: 2, want: 3 }]",
        ["amount: 2, want: 3 }]"],
        ["amount: 2, want: 4 }]", "amount: 1, want: 3 }]"],
    ),
    "a case that is built another way": (
        *within(PHP, "foreach ([[%s, 3]] as [$q, $n]) { $this->assertSame($n, due($q)); }"),
        "Query::from(['url' => 'a', 'page' => 2])",
        ["new Query('a', page: 2)"],
        ["new Query('a', page: 1)", "new Search('a', page: 2)"],
    ),
}


@pytest.mark.parametrize("name", RESTATED)
def test_a_restatement_passes_and_its_weaker_twin_does_not(name):
    path, text, first, harmless, weaker = RESTATED[name]
    assert alarming(path, text, first, [*harmless, *weaker]) == weaker


BOTH = "def test_a():\n    r = get('/a')\n    assert r.code == 200\n    assert r.body == 'x'\n"
SECOND = "def test_b():\n    r = get('/a')\n    assert r.code == 200\n    assert r.kind == 'y'\n"


def test_tests_that_are_merged_may_share_an_assertion():
    merged = BOTH + "    assert r.kind == 'y'\n"
    weaker = [BOTH, edited(merged, "'y'", "'z'")]
    assert alarming("test_a.py", "%s", BOTH + SECOND, [merged, *weaker]) == weaker


def test_copies_of_a_test_may_become_shared_examples():
    test = "it 'opens' do\nexpect(get('/')).to eq(200)\nend\n"
    roles = "context 'ann' do\n%s\nend\ncontext 'bob' do\n%s\nend\n"
    shared, include = f"shared_examples 'a page' do\n{test}end\n", "it_behaves_like 'a page'"
    harmless, weaker = shared + roles % (include, include), [shared + roles % (include, "")]
    assert alarming("a_spec.rb", "%s", roles % (test, test), [harmless, *weaker]) == weaker
