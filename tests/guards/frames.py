"""A file of one test in each language, with a gap for its body."""

PY = "test_a.py", "def test_a():\n    %s\n"
JS = "a.test.js", "it('a', () => {\n%s\n})\n"
GO = "a_test.go", "package cart\nfunc TestA(t *testing.T) {\n%s\n}\n"
RUST = "tests/a.rs", "#[test]\nfn a() {\n%s\n}\n"
JAVA = "ATest.java", "class ATest { @Test void a() {\n%s\n} }\n"
RUBY = "a_spec.rb", "it 'a' do\n%s\nend\n"
PHP = "ATest.php", "<?php\nclass ATest extends TestCase { public function testA() {\n%s\n} }\n"
PEST = "tests/ATest.php", "<?php\nit('a', function () {\n%s\n});\n"


def within(file, code):
    return file[0], file[1] % code
