"""Tests that grow or are tidied as work goes on; each beside the edits that look like it and demand less."""

import pytest

from tests.guards.frames import GO, JAVA, JS, PHP, PY, RUBY, RUST, within
from tests.guards.support import alarming

CASES = "@pytest.mark.parametrize('n', %s)\ndef test_a(n):\n    assert due(n) == 0\n"
OVERLOAD = "void pay(int n, String by) { assertEquals(%d, due(n, by)); }"
SHORT_OVERLOAD = 'void pay(int n) { pay(n, "card"); }\n'
LEVELS = "for _, tt := range []struct{ level, want Level }{%s} {\nrequire.Equal(t, tt.want, logs[0].level)\n}"
LOOP = "func TestA(t *testing.T) {\nfor _, c := range %s {\nassert.Equal(t, c.want, Due(c.in))\n}\n}\n"
ROWS = 'var usual = []Case{{"a", 1}, {"b", 2}}\nvar all = append(%s, Case{"c", 3})\n'
OPENS = "func opened(t *testing.T) {\nassert.True(t, Open())\n}\nfunc TestA(t *testing.T) {\n%s\n}\n"
NO_SHELL = "func complete(t *testing.T) {\nt.Skip()\n}\nfunc TestA(t *testing.T) {\n%s\nassert.Equal(t, 3, Due())\n}\n"

# A file, its text with a gap, what first fills the gap, what may take its place, and what may not.
REWORKED = {
    "an overload": (
        "ATest.java",
        "class ATest {\n%s\n@Test void a() { pay(1); } }\n",
        "void pay(int n) { assertEquals(3, due(n, by)); }",
        [SHORT_OVERLOAD + OVERLOAD % 3],
        [SHORT_OVERLOAD + OVERLOAD % 4],
    ),
    "a helper beside a new assertion": (
        "a_test.go",
        "package cart\n" + OPENS,
        "opened(t)",
        ["opened(t)\nassert.Equal(t, 3, Due())"],
        ["assert.Equal(t, 3, Due())", "if slow {\nopened(t)\n}\nassert.Equal(t, 3, Due())"],
    ),
    "a skipping helper's name in a text": (
        "a_test.go",
        "package cart\n" + NO_SHELL,
        'Run("list")',
        ['Run("complete -C")'],
        ["complete(t)"],
    ),
    "a value that becomes a column": (
        *GO,
        "require.Equal(t, log.Debug, logs[0].level)",
        [LEVELS % "{level: log.Trace, want: log.Debug}, {level: log.Info, want: log.Info}"],
        [LEVELS % "{level: log.Debug, want: log.Info}"],
    ),
    "a new case that is expected to fail": (
        "test_a.py",
        "%s",
        CASES % "[1, 2]",
        [CASES % "[1, 2, pytest.param(3, marks=pytest.mark.xfail)]"],
        [CASES % f"[1, pytest.param(2, marks={mark})]" for mark in ("pytest.mark.xfail", "not_on_windows")],
    ),
    "a test whose only case is skipped": (
        "test_a.py",
        "%s\ndef test_a(n=1):\n    assert due(n) == 0\n",
        "",
        [],
        ["@pytest.mark.parametrize('n', [pytest.param(1, marks=pytest.mark.skip)])"],
    ),
    "a case that is skipped more often": (
        "test_a.py",
        CASES % "[pytest.param(1, marks=skipif(%s)), pytest.param(2, marks=xfail)]",
        "WINDOWS",
        [],
        ["WINDOWS or MAC", "WINDOWS or MAC)), pytest.param(3, marks=skipif(BSD"],
    ),
    "a case that is no longer expected to fail": (
        "test_a.py",
        CASES % "[%s]",
        "pytest.param(1, marks=pytest.mark.xfail(reason='slow'))",
        ["1"],
        ["2"],
    ),
    "a pointer": (
        *within(GO, "for _, c := range []Case{{Paid: %s}} {\nassert.Equal(t, c.want, Due(c))\n}"),
        "boolPtr(true)",
        ["new(true)", "ptr.To(true)"],
        ["new(false)"],
    ),
    "a field's format": (*within(PY, "assert name() == f'{n:%s}'"), " d", [], ["d"]),
    "a getter": (*within(JAVA, "assertTrue(cart.%s());"), "isPaid", ["paid"], ["isOpen"]),
    "an f-string's field": (*within(PY, "assert name() == f'%s'"), "a { n+1 }", ["a {n + 1}"], ["a{n + 1}", "a {n}"]),
    "a field of what was awaited": (
        *within(JS, "expect(%s)"),
        "(await reply.json()).error.code).toBe('gone'",
        ["await reply.json()).toMatchObject({ error: { code: 'gone', at: 3 } }"],
        ["await reply.json()).toMatchObject({ error: { at: 3 } }"],
    ),
    "a flag that a handler raises": (
        *JAVA,
        "boolean threw = false;\ntry { pay(-1); } catch (TooLow e) { threw = true; }\nassertTrue(threw);",
        ["assertThrows(TooLow.class, () -> pay(-1));"],
        ["assertThrows(Exception.class, () -> pay(-1));", "try { pay(-1); } catch (TooLow e) { }"],
    ),
    "one check for two": (
        *GO,
        "require.Error(t, err)\nrequire.True(t, errors.Is(err, ErrGone))",
        ["require.ErrorIs(t, err, ErrGone)"],
        ["require.Error(t, err)", "require.NotErrorIs(t, err, ErrGone)"],
    ),
    "an empty list": (*within(PY, "assert errors(cart) == %s"), "[]", ["list()"], ["errors(other)"]),
    "a message before a text": (
        *within(JAVA, "assertEquals(3, due());\n%s"),
        'assertTrue("names differ", "ann".equals(name()));',
        ['assertEquals("ann", name());'],
        ["", 'assertTrue("names differ", "bob".equals(name()));'],
    ),
    "a failure that is spelled as an assertion": (
        *within(JAVA, "assertEquals(3, due());\n%s"),
        'try { pay(-1); assertTrue("no error", false); } catch (TooLow e) { }',
        ["try { pay(-1); fail(); } catch (TooLow e) { }", "assertThrows(TooLow.class, () -> pay(-1));"],
        ["try { pay(-1); } catch (TooLow e) { }", "try { pay(-1); assertTrue(true); } catch (TooLow e) { }"],
    ),
    "a cast": (*within(JAVA, "assertThat(errors).containsExactly(%s);"), "(Error) null", ["(Throwable) null"], ["1"]),
    "a tuple's field": (*within(RUST, "assert_eq!(divide(7, 2).%s, 3);"), "0", [], ["1"]),
    "tables spread into one": (
        "test_a.py",
        "few = [1, 2]\nmore = [3]\n" + CASES,
        "chain(few, more)",
        ["[*few, *more]", "[*few, 3, 4]"],
        ["[*few]", "[*more, 1]", "[*few[:1], *more]"],
    ),
    "a table that is added to": (
        "a_test.go",
        "package cart\n%s",
        ROWS % "usual" + LOOP % "usual",
        [ROWS % "slices.Clone(usual)" + LOOP % "all"],
        [ROWS % part + LOOP % "all" for part in ("nil", "usual[:1]")],
    ),
    "fields as attributes": (
        *RUBY,
        "expect(reply.status).to eq 200\nexpect(reply.body).to eq 'ok'",
        ["expect(reply).to have_attributes(status: 200, body: 'ok')"],
        ["expect(reply).to have_attributes(status: 200)", "expect(reply).to have_attributes(status: 201, body: 'ok')"],
    ),
    "the whole for a field": (
        *within(GO, "require.Equal(t, %s)"),
        "sent.Data, read.Data",
        ["sent, read"],
        ["read, read"],
    ),
    "a query that no longer waits": (
        *within(JS, "expect(%s).toBeInTheDocument()"),
        "await screen.findByText('3 items')",
        ["screen.getByText('3 items')"],
        ["screen.getByText('items')"],
    ),
    "a query that is not awaited": (*within(JS, "expect(screen.%sByText('a')).toBeTruthy()"), "get", [], ["find"]),
    "a method that is not called": (*within(PY, "assert form.%s"), "is_valid()", [], ["get_valid"]),
    "cases that are worked out": (
        "test_a.py",
        "def rows(due):\n    return [(1, due)]\n" + CASES % "[*rows(%s)]",
        "400",
        [],
        ["500"],
    ),
    "an old case that is marked beside a new one": (
        "test_a.py",
        CASES,
        "[([], 0), ([1], 3)]",
        [],
        ["[pytest.param([], 0, marks=pytest.mark.xfail), ([1], 3), ([0], 0)]"],
    ),
    "a second table that skips all": (
        "test_a.py",
        "%s" + CASES % "[1, 2]",
        "",
        [],
        ["@pytest.mark.parametrize('db', [pytest.param('pg', marks=pytest.mark.skip)])\n"],
    ),
    "a wider integer": (*within(GO, "assert.Equal(t, %s, Due())"), "uint32(1)", ["uint64(1)"], ["uint64(2)"]),
    "an exported name": (*within(GO, "assert.Equal(t, %s, State())"), "stateOpen", ["StateOpen"], ["StateShut"]),
    "an octal": (*within(GO, "require.NoError(t, Save(%s))"), "0600", ["0o600"], ["0o644"]),
    "an escape": (*within(PY, "assert name() == '%s'"), r"A\x1B", [r"A\x1b"], [r"a\x1b"]),
    "a comparison that is to be true": (
        *within(JAVA, "assertEquals(%s);"),
        "true, due() == 3",
        ["3, due()"],
        ["4, due()", "false, due() == 3"],
    ),
    "fewer alternatives": (
        *within(RUBY, "expect(text).to match(/%s/)"),
        "timed out|expired",
        ["timed out"],
        ["timed", "timed out|expired|lost", "timed out|"],
    ),
    "a longer text": (
        *within(GO, 'if !strings.Contains(got, "%s") {\nt.Fatal("no")\n}'),
        "is empty",
        ["cart is empty"],
        ["empty"],
    ),
    "nil for empty": (*within(GO, "require.%s(t, Items())"), "Empty", ["Nil"], ["NotNil"]),
    "a stub": (
        *within(PHP, "$this->assertSame(3, due());\n$mail->shouldReceive('send')->once();\n%s"),
        "$carts->shouldReceive('find')->andReturn(1);",
        ["$carts->shouldReceive('first')->andReturn(1);", ""],
        [],
    ),
    "a mock that becomes a stub": (*within(PHP, "$mail->shouldReceive('send')%s;"), "->once()", [], [""]),
}


@pytest.mark.parametrize("name", REWORKED)
def test_a_reworking_passes_and_its_weaker_twin_does_not(name):
    path, text, first, harmless, weaker = REWORKED[name]
    assert alarming(path, text, first, [*harmless, *weaker]) == weaker
