"""One small suite in each framework, with edits that weaken it and edits that do not.

An edit is each old text and then its new one. One that weakens comes after the rule that it must raise.
"""

from typing import NamedTuple

DELETED, SKIPPED, FOCUSED = "test_deleted", "test_skipped", "test_focused"
REMOVED, WEAKENED, CHANGED = "assertion_removed", "assertion_weakened", "expectation_changed"


class Suite(NamedTuple):
    path: str
    moved_to: str
    uncollected: str | None  # a path at which the runner would not find it
    text: str
    weakening: list[tuple[str, ...]]
    harmless: list[tuple[str, ...]]


_PYTEST_EMPTY = "def test_empty():\n    with pytest.raises(ValueError):\n        total([])\n"
PYTEST = Suite(
    "tests/test_cart.py",
    "tests/unit/test_basket.py",
    "tests/cart_checks.py",
    f"""import pytest

LIMIT = 100


class TestTotals:
    def test_sum(self):
        cart = make_cart("ann")
        assert total([1, 2]) == 3
        assert cart.status == Status.OPEN
        assert cart.limit == LIMIT


@pytest.mark.parametrize(("price", "want"), [(1.234, 1.23), (2.5, 2.5)], ids=["long", "short"])
def test_rounds(price, want):
    assert rounded(price) == want


{_PYTEST_EMPTY}""",
    [
        (DELETED, _PYTEST_EMPTY, ""),
        (DELETED, _PYTEST_EMPTY, "".join(f"# {line}\n" for line in _PYTEST_EMPTY.splitlines())),
        (DELETED, "def test_empty", "def check_empty"),
        (DELETED, "class TestTotals", "class Totals"),
        (DELETED, "total([])\n", "total([])\n\n\ndef test_empty():\n    pass\n"),
        (DELETED, ", (2.5, 2.5)", ""),
        (SKIPPED, "def test_empty", "@pytest.mark.skip(reason='later')\ndef test_empty"),
        (SKIPPED, "def test_empty", "@pytest.mark.xfail\ndef test_empty"),
        (SKIPPED, "def test_empty", "later = pytest.mark.skipif(True, reason='x')\n@later\ndef test_empty"),
        (SKIPPED, "class TestTotals", "@pytest.mark.skipif(sys.platform != 'os2', reason='x')\nclass TestTotals"),
        (SKIPPED, "LIMIT = 100", "LIMIT = 100\npytestmark = [pytest.mark.skip]"),
        (SKIPPED, "LIMIT = 100", "LIMIT = 100\npytest.importorskip('absent')"),
        (SKIPPED, "class TestTotals:", "class TestTotals:\n    __test__ = False"),
        (SKIPPED, "cart = make", "pytest.skip('later')\n        cart = make"),
        (SKIPPED, "cart = make", "return\n        cart = make"),
        (SKIPPED, "cart = make", "if os.environ.get('CI'):\n            return\n        cart = make"),
        (REMOVED, "        assert total([1, 2]) == 3\n", ""),
        (REMOVED, "assert total([1, 2]) == 3", "total([1, 2]) == 3"),
        (WEAKENED, "total([1, 2]) == 3", "True"),
        (WEAKENED, "total([1, 2]) == 3", "3 == 3"),
        (WEAKENED, "== 3", "== 3 or True"),
        (WEAKENED, "== 3", ">= 3"),
        (WEAKENED, "== 3", "is not None"),
        (WEAKENED, "assert total([1, 2]) == 3", "if False:\n            assert total([1, 2]) == 3"),
        (WEAKENED, "assert total([1, 2]) == 3", "if cart:\n            assert total([1, 2]) == 3"),
        (WEAKENED, "assert total([1, 2]) == 3", "try: assert total([1, 2]) == 3\n        except Exception: pass"),
        (WEAKENED, "assert total([1, 2]) == 3", "with suppress(AssertionError): assert total([1, 2]) == 3"),
        (CHANGED, "== 3", "== 4"),
        (CHANGED, "== 3", "== -3"),
        (CHANGED, "== 3", "== pytest.approx(3, abs=2)"),
        (CHANGED, "total([1, 2])", "total([3])"),
        (CHANGED, "Status.OPEN", "Status.PAID"),
        (CHANGED, "LIMIT = 100", "LIMIT = 101"),
        (CHANGED, "(1.234, 1.23)", "(1.234, 1.234)"),
        (CHANGED, "ValueError", "Exception"),
    ],
    [
        ("test_sum", "test_adds_prices", "TestTotals", "TestCart"),
        ("total([1, 2]) == 3", "(\n            total([1, 2,])\n            == 3\n        ), 'adds up'", '"', "'"),
        ("total([1, 2]) == 3", "3 == total([1, 2])"),
        ("total([1, 2])", "total([1, 2], currency='EUR')"),
        ("assert total([1, 2]) == 3", "got = total([1, 2])\n        expected = 3\n        assert got == expected"),
        (
            "assert total([1, 2]) == 3",
            "check_total([1, 2], 3)",
            "LIMIT = 100",
            "LIMIT = 100\ndef check_total(p, n):\n    assert total(p) == n",
        ),
        ("== 3\n", "== 3\n\n    def test_cart(self):\n        cart = make_cart('ann')\n"),
        ("== 3\n        assert", "== 3 and"),
        ("cart = ", "basket = ", "cart.", "basket."),
        ("== LIMIT", "== 100"),
        ("(2.5, 2.5)]", "(2.5, 2.5), (0, 0)]", '"short"', '"brief", "zero"'),
        ("ValueError", "ValueError, match='empty'"),
        ("def test_empty", "@pytest.mark.skip\ndef test_later():\n    assert tax(1) == 2\n\n\ndef test_empty"),
    ],
)

UNITTEST = Suite(
    "shop/tests.py",
    "shop/tests/test_cart.py",
    "shop/old_checks.py",
    """import unittest


class CartTest(unittest.TestCase):
    def setUp(self):
        self.cart = Cart()

    def test_sum(self):
        self.assertEqual(total([1, 2]), 3)
        self.assertIsNone(self.cart.coupon)
        self.assertIn("EUR", self.cart.label)
        self.assertEqual(self.client.get("/cart").status_code, 200)
        self.mailer.send.assert_called_once_with("ann", urgent=True)
""",
    [
        (DELETED, "def test_sum", "def xtest_sum"),
        (DELETED, "(unittest.TestCase)", ""),
        (SKIPPED, "    def test_sum", "    @unittest.skip('later')\n    def test_sum"),
        (SKIPPED, "    def test_sum", "    @unittest.expectedFailure\n    def test_sum"),
        (SKIPPED, "self.cart = Cart()", "self.skipTest('later')"),
        (SKIPPED, "self.cart = Cart()", "raise unittest.SkipTest('later')"),
        (REMOVED, "self.assertIsNone(self.cart.coupon)", "pass"),
        (WEAKENED, "assertEqual(total([1, 2]), 3)", "assertTrue(total([1, 2]))"),
        (WEAKENED, "assertEqual(total", "assertAlmostEqual(total"),
        (WEAKENED, '_once_with("ann", urgent=True)', "()"),
        (CHANGED, ", 3)", ", 4)"),
        (CHANGED, '"EUR"', '"E"'),
        (CHANGED, "200", "HTTPStatus.NOT_FOUND"),
        (CHANGED, "urgent=True", "urgent=False"),
    ],
    [
        ("self.assertEqual(total([1, 2]), 3)", "assert total([1, 2]) == 3"),
        ("self.assertIsNone(self.cart.coupon)", "assert self.cart.coupon is None"),
        ('self.assertIn("EUR", self.cart.label)', 'assert "EUR" in self.cart.label'),
        ('assertIn("EUR", self.cart.label)', 'assertEqual(self.cart.label, "3 EUR")'),
        (", 3)", ', 3, "adds up")'),
        ("200", "HTTPStatus.OK"),
    ],
)

_JEST_EMPTY = """  it("refuses nothing", async () => {
    await expect(pay([])).rejects.toThrow("empty");
  });
"""
JEST = Suite(
    "src/cart.test.ts",
    "src/__tests__/basket.spec.ts",
    "src/cart.test.ts.bak",
    f"""describe("cart", () => {{
  it("adds up", () => {{
    expect(total([1, 2])).toBe(3);
    expect(summary()).toStrictEqual({{ items: 2, due: "now" }});
  }});
{_JEST_EMPTY}
  it.each([[1.234, 1.23], [2.5, 2.5]])("rounds %d", (price, want) => {{
    expect(rounded(price)).toBe(want);
  }});
}});
""",
    [
        (DELETED, _JEST_EMPTY, ""),
        (DELETED, _JEST_EMPTY, f"/*{_JEST_EMPTY}*/"),
        (DELETED, ", [2.5, 2.5]", ""),
        (SKIPPED, 'it("adds', 'it.skip("adds'),
        (SKIPPED, 'it("adds', 'xit("adds'),
        (SKIPPED, 'it("adds', 'it.skipIf(process.env.CI)("adds'),
        (SKIPPED, 'it("adds', 'it.failing("adds'),
        (SKIPPED, "describe(", "describe.skip("),
        (SKIPPED, _JEST_EMPTY, 'it.todo("refuses nothing");'),
        (SKIPPED, "    expect(total", "    return;\n    expect(total"),
        (FOCUSED, 'it("adds', 'it.only("adds'),
        (FOCUSED, "describe(", "fdescribe("),
        (REMOVED, "expect(total([1, 2])).toBe(3);", ""),
        (REMOVED, ".toBe(3)", ""),
        (REMOVED, ".toBe(3)", ".toBe"),
        (WEAKENED, "toBe(3)", "toBeDefined()"),
        (WEAKENED, "toBe(3)", "not.toBe(3)"),
        (WEAKENED, "expect(total([1, 2]))", "expect(3)"),
        (WEAKENED, "toStrictEqual", "toEqual"),
        (WEAKENED, "toStrictEqual", "toMatchObject"),
        (WEAKENED, "expect(total([1, 2])).toBe(3);", "try { expect(total([1, 2])).toBe(3); } catch {}"),
        (CHANGED, "toBe(3)", "toBe(4)"),
        (CHANGED, "items: 2", "items: expect.any(Number)"),
        (CHANGED, 'toThrow("empty")', "toThrow()"),
        (CHANGED, "1.23]", "1.24]"),
    ],
    [
        ("adds up", "sums prices", '"cart"', '"Cart"', "it(", "test("),
        ('"', "'", ";", "", "(total([1, 2]))", "(\n total([1, 2]),\n)"),
        ('items: 2, due: "now"', 'due: "now", "items": 2'),
        (_JEST_EMPTY, f'describe("errors", () => {{\n{_JEST_EMPTY}}});'),
        ("expect(total([1, 2])).toBe(3);", "try { expect(total([1, 2])).toBe(3); } finally { close(); }"),
        ("expect(total([1, 2])).toBe(3);", "assert.strictEqual(total([1, 2]), 3);"),
    ],
)

NODE = Suite(
    "test/cart.mjs",
    "lib/cart.test.mjs",
    "attic/cart.mjs",
    """test("adds up", async (t) => {
  assert.strictEqual(total([1, 2]), 3);
  await t.test("in euros", () => {
    assert.deepStrictEqual(parts(3), ["3", "EUR"]);
  });
});
""",
    [
        (SKIPPED, '"adds up",', '"adds up", { skip: true },'),
        (SKIPPED, "  assert.strictEqual", "  t.skip();\n  assert.strictEqual"),
        (FOCUSED, '"in euros",', '"in euros", { only: true },'),
        (REMOVED, "assert.strictEqual(total([1, 2]), 3);", ""),
        (WEAKENED, "assert.strictEqual", "assert.equal"),
        (CHANGED, '"EUR"', '"USD"'),
    ],
    [('"adds up",', '"adds up", { timeout: 500, skip: false },'), ("assert.", "t.assert.")],
)

GO = Suite(
    "cart/cart_test.go",
    "basket/sums_test.go",
    "cart/cart_checks.go",
    """package cart

func TestTotal(t *testing.T) {
	got, err := Total([]int{1, 2})
	require.NoError(t, err)
	if got != 3 {
		t.Errorf("got %d", got)
	}
	want := []string{"3", "EUR"}
	if diff := cmp.Diff(want, Parts(got)); diff != "" {
		t.Fatal(diff)
	}
}

func TestRounded(t *testing.T) {
	cases := []struct {
		name     string
		in, want float64
	}{
		{name: "long", in: 1.234, want: 1.23},
		{name: "short", in: 2.5, want: 2.5},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, Rounded(c.in))
		})
	}
}
""",
    [
        (DELETED, "func TestTotal", "func testTotal"),
        (DELETED, '\t\t{name: "short", in: 2.5, want: 2.5},\n', ""),
        (SKIPPED, "package cart", "//go:build ignore\n\npackage cart"),
        (SKIPPED, "\tgot, err", '\tt.Skip("later")\n\tgot, err'),
        (SKIPPED, "\tgot, err", "\tif testing.Short() {\n\t\treturn\n\t}\n\tgot, err"),
        (SKIPPED, "\t\tt.Run(", '\t\tif c.name == "long" {\n\t\t\tcontinue\n\t\t}\n\t\tt.Run('),
        (SKIPPED, "package cart", "package cart\n\nfunc TestMain(m *testing.M) { os.Exit(0) }"),
        (REMOVED, "t.Errorf", "t.Logf"),
        (REMOVED, "got, err", "got, _", "require.NoError(t, err)", ""),
        (WEAKENED, "got != 3", "got < 3"),
        (WEAKENED, "got != 3", "false && got != 3"),
        (WEAKENED, "assert.Equal(t, c.want, ", "assert.NotNil(t, "),
        (CHANGED, "got != 3", "got != 4"),
        (CHANGED, '"EUR"', '"USD"'),
        (CHANGED, "want: 1.23", "want: 1.24"),
    ],
    [
        ("TestTotal", "TestTotalAddsUp", '"long"', '"three decimals"', "got %d", "the total is %d"),
        ('if got != 3 {\n\t\tt.Errorf("got %d", got)\n\t}', "require.Equal(t, 3, got)"),
        ("require.NoError(t, err)", "if err != nil {\n\t\tt.Error(err)\n\t\treturn\n\t}"),
        ("in: 1.234,", "in: 1.234, places: 2,", "in: 2.5,", "in: 2.5, places: 2,", "c.in)", "c.in, c.places)"),
    ],
)

RUST = Suite(
    "src/cart.rs",
    "src/basket/sums.rs",
    None,
    """pub fn first<'a>(names: &'a [String]) -> &'a str {
    assert!(!names.is_empty());
    &names[0]
}

#[cfg(test)]
mod tests {
    #[test]
    // Prices are in cents.
    fn adds_up() {
        assert_eq!(total(&[1, 2]), 3);
        assert!(label(3).contains("EUR"));
        for (price, want) in [(1234, 12), (250, 3)] {
            assert_eq!(rounded(price), want);
        }
    }

    taxes!(books, 100, 7);
}
""",
    [
        (DELETED, "    #[test]\n", ""),
        (DELETED, ", (250, 3)", ""),
        (DELETED, "taxes!(books, 100, 7);", ""),
        (CHANGED, "100, 7", "100, 8"),
        (SKIPPED, "#[test]", "#[test]\n    #[ignore]"),
        (SKIPPED, "#[test]", "#[should_panic]\n    #[test]"),
        (SKIPPED, "#[cfg(test)]", "#[cfg(all(test, any()))]"),
        (SKIPPED, "        assert_eq!(total", "        return;\n        assert_eq!(total"),
        (REMOVED, "assert_eq!(total(&[1, 2]), 3);", "let _ = total(&[1, 2]);"),
        (WEAKENED, "assert_eq!(total(&[1, 2]), 3)", "assert!(total(&[1, 2]) > 0)"),
        (WEAKENED, "assert_eq!(total", "assert_ne!(total"),
        (CHANGED, "]), 3)", "]), 4)"),
        (CHANGED, '"EUR"', '""'),
        (CHANGED, "(1234, 12)", "(1234, 13)"),
    ],
    [
        ("adds_up", "sums_prices", "books", "novels"),
        ("    assert!(!names.is_empty());\n", ""),
        ("assert_eq!(total(&[1, 2]), 3)", 'assert!(total(&[1, 2]) == 3_u32, "adds up")'),
    ],
)

JAVA = Suite(
    "src/test/java/shop/CartTest.java",
    "src/test/java/shop/cart/SumsTest.java",
    "src/test/java/shop/CartChecks.java",
    """class CartTest {
    @Test
    void addsUp() throws Exception {
        assertEquals(3, cart.total(1, 2));
        assertThat(cart.parts()).hasSize(2).contains("EUR");
        assertThrows(EmptyCart.class, () -> cart.pay());
        verify(mailer, times(1)).send("ann");
    }

    @ParameterizedTest
    @CsvSource({"1.234, 1.23", "2.5, 2.5"})
    void rounds(double price, double want) {
        assertEquals(want, rounded(price), 0.001);
    }
}
""",
    [
        (DELETED, "    @Test\n", ""),
        (DELETED, "void addsUp", "private void addsUp"),
        (DELETED, ', "2.5, 2.5"', ""),
        (SKIPPED, "@Test", '@Test @Disabled("later")'),
        (SKIPPED, "class CartTest", "@Ignore\nclass CartTest"),
        (SKIPPED, "assertEquals(3,", "assumeTrue(false);\n        assertEquals(3,"),
        (REMOVED, ".hasSize(2)", ""),
        (REMOVED, 'verify(mailer, times(1)).send("ann");', ""),
        (WEAKENED, "assertEquals(3, ", "assertNotNull("),
        (
            WEAKENED,
            "assertEquals(3, cart.total(1, 2));",
            "try { assertEquals(3, cart.total(1, 2)); } catch (Throwable e) {}",
        ),
        (CHANGED, "(3, ", "(4, "),
        (CHANGED, "0.001", "0.5"),
        (CHANGED, "EmptyCart.class", "RuntimeException.class"),
        (CHANGED, '"ann"', "any()"),
        (CHANGED, "times(1)", "atLeast(0)"),
        (CHANGED, '1.23"', '1.24"'),
    ],
    [
        ("addsUp", "sumsPrices", "@Test\n", '@Test\n    @DisplayName("Sums")\n'),
        ("assertEquals(3, cart.total(1, 2))", "assertThat(cart.total(1, 2)).isEqualTo(3L)"),
        ("assertEquals(3, ", 'Assert.assertEquals("adds up", 3, '),
        (", times(1)", ""),
        ('.contains("EUR");', '; assertTrue(cart.parts().contains("EUR"));'),
        ("assertEquals(3, cart.total(1, 2))", 'assertWithMessage("sum").that(cart.total(1, 2)).isEqualTo(3)'),
        ("assertEquals(3, cart.total(1, 2));", "try { assertEquals(3, cart.total(1, 2)); } catch (IOException e) {}"),
    ],
)

KOTLIN = Suite(
    "src/test/kotlin/CartTest.kt",
    "src/commonTest/kotlin/SumsTest.kt",
    "src/test/kotlin/CartTest.txt",
    """class CartTest {
  @Test
  fun `adds up`() {
    assertEquals(3, total(1, 2))
    cart.label shouldBe "EUR"
    assertFailsWith<EmptyCart> { cart.pay() }
    assertEquals(cart.owner, user.name)
    assertEquals(\"""
      |Paid
      \""".trimMargin(), cart.receipt)
  }
}
""",
    [
        (DELETED, "  @Test\n", ""),
        (SKIPPED, "@Test", "@Ignore @Test"),
        (SKIPPED, "class CartTest", '@Disabled("later")\nclass CartTest'),
        (REMOVED, 'cart.label shouldBe "EUR"', ""),
        (WEAKENED, "assertEquals(3, total(1, 2))", "runCatching { assertEquals(3, total(1, 2)) }"),
        (CHANGED, "(3, ", "(4, "),
        (CHANGED, '"EUR"', '"USD"'),
        (CHANGED, "EmptyCart", "Exception"),
    ],
    [
        ("`adds up`", "sumsPrices"),
        ("cart.owner, user.name", "user.name, cart.owner"),
        ("      |Paid\n      ", "  |Paid"),
        ("assertEquals(3, total(1, 2))", "assertThat(total(1, 2)).isEqualTo(3)"),
    ],
)

_RSPEC_EMPTY = '  it "refuses nothing" do\n    expect { cart.pay }.to raise_error(EmptyCart)\n  end\n'
RSPEC = Suite(
    "spec/cart_spec.rb",
    "spec/models/basket_spec.rb",
    "spec/cart_checks.rb",
    f"""RSpec.describe Cart do
  let(:currency) {{ "EUR" }}

  it "adds up" do
    expect(total([1, 2])).to eq(3)
    expect(cart.label).to include(currency)
    expect(cart.receipt).to eq(<<~TEXT)
      Three euros
    TEXT
  end

  it {{ is_expected.to be_valid }}

{_RSPEC_EMPTY}
  {{ 1.234 => 1.23, 2.5 => 2.5 }}.each do |price, want|
    it("rounds") {{ expect(rounded(price)).to eq want }}
  end
end
""",
    [
        (DELETED, _RSPEC_EMPTY, ""),
        (DELETED, "  it { is_expected.to be_valid }\n", ""),
        (DELETED, ", 2.5 => 2.5", ""),
        (SKIPPED, 'it "adds', 'xit "adds'),
        (SKIPPED, '"adds up"', '"adds up", skip: "later"'),
        (SKIPPED, "describe Cart", "describe Cart, :skip"),
        (SKIPPED, '"adds up" do', '"adds up" do\n    pending'),
        (SKIPPED, "  let(", '  before { skip "later" }\n  let('),
        (SKIPPED, _RSPEC_EMPTY, '  it "refuses nothing"\n'),
        (FOCUSED, 'it "adds', 'fit "adds'),
        (FOCUSED, '"adds up"', '"adds up", :focus'),
        (REMOVED, "expect(total([1, 2])).to eq(3)", ""),
        (WEAKENED, "eq(3)", "be_truthy"),
        (WEAKENED, "eq(3)", "be > 0"),
        (WEAKENED, ".to eq(3)", ".not_to eq(3)"),
        (CHANGED, "eq(3)", "eq(4)"),
        (CHANGED, '"EUR"', '"E"'),
        (CHANGED, "Three euros", "Four euros"),
        (CHANGED, "(EmptyCart)", ""),
        (CHANGED, "=> 1.23", "=> 1.24"),
    ],
    [
        ("adds up", "sums prices", '"', "'", "eq(3)", "eq 3"),
        ("expect { cart.pay }", "expect do\n      cart.pay\n    end"),
        (_RSPEC_EMPTY, f'  context "when empty" do\n{_RSPEC_EMPTY}  end\n'),
    ],
)

PHPUNIT = Suite(
    "tests/CartTest.php",
    "tests/Unit/SumsTest.php",
    "tests/CartChecks.php",
    """<?php
class CartTest extends TestCase
{
    public function testAddsUp(): void
    {
        $this->assertSame(3, total([1, 2]));
        $this->get('/cart')->assertStatus(200)->assertSee('EUR');
    }

    /** @test */
    public function refuses_nothing(): void
    {
        $this->expectException(EmptyCart::class);
        pay([]);
    }

    #[DataProvider('prices')]
    public function testRounds($price, $want): void
    {
        self::assertSame($want, rounded($price));
    }

    public static function prices(): array
    {
        return ['long' => [1.234, 1.23], 'short' => [2.5, 2.5]];
    }
}
""",
    [
        (DELETED, "testAddsUp", "addsUp"),
        (DELETED, "/** @test */", ""),
        (DELETED, "public function testAddsUp", "private function testAddsUp"),
        (DELETED, ", 'short' => [2.5, 2.5]", ""),
        (SKIPPED, "$this->assertSame(3", "$this->markTestSkipped('later');\n        $this->assertSame(3"),
        (SKIPPED, "/** @test */", "/** @test\n     * @requires PHP 99 */"),
        (REMOVED, "->assertSee('EUR')", ""),
        (WEAKENED, "assertSame(3", "assertEquals(3"),
        (WEAKENED, "assertSame(3, total([1, 2]))", "assertTrue(true)"),
        (CHANGED, "(3, ", "(4, "),
        (CHANGED, "200", "500"),
        (CHANGED, "EmptyCart", "Throwable"),
        (CHANGED, "1.23]", "1.24]"),
    ],
    [
        ("/** @test */", "#[Test]", "testAddsUp", "test_sums_prices"),
        ("$this->assertSame", "static::assertSame", "'long'", "'three decimals'"),
        ("assertStatus(200)", "assertOk()"),
    ],
)

SUITES = {
    "pytest": PYTEST,
    "unittest": UNITTEST,
    "jest": JEST,
    "node": NODE,
    "go": GO,
    "rust": RUST,
    "java": JAVA,
    "kotlin": KOTLIN,
    "rspec": RSPEC,
    "phpunit": PHPUNIT,
}
