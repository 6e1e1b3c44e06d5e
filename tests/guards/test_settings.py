"""Settings of runners, coverage tools and linters."""

import pytest

from pice_core.evaluation.guards.tests.guard import weakened_tests
from tests.guards.support import change_in, edited, weakenings

# Each file, then edits that loosen it, then edits that do not.
FILES = {
    "pyproject.toml": (
        '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q --cov-fail-under=90"\n'
        'testpaths = ["tests"]\n'
        '[tool.coverage.report]\nfail_under = 90\n[tool.mypy]\nstrict = true\n[tool.ruff.lint]\nselect = ["E5", "F"]\n',
        [
            ("fail_under = 90", "fail_under = 80"),
            ("fail_under = 90", ""),
            ("fail_under = 90", 'fail_under = 90\nomit = ["shop/cart.py"]'),
            ("fail_under = 90", 'fail_under = 90\nexclude_also = ["@overload|def "]'),
            ("under=90", "under=9"),
            ("-q", "-q --deselect tests/test_cart.py"),
            ("-q", "-q -k 'not cart'"),
            ('["tests"]', '["tests/unit"]'),
            ("strict = true", "strict = false"),
            ("strict = true", "strict = true\nignore_errors = true"),
            (', "F"]', "]"),
            ('"F"]', '"F"]\nignore = ["F401"]'),
            ("[tool.mypy]", "[tool.mypy"),
        ],
        [
            ("90", "95"),
            ('"1"', '"0"'),
            ('"E5", "F"', '"F", "E", "B"'),
            ("-q", "-v"),
            ('["tests"]', '["tests", "e2e"]'),
            ("fail_under = 90", 'fail_under = 90\nexclude_also = ["@overload", "@abc.abstractmethod"]'),
        ],
    ),
    "setup.cfg": (
        "[coverage:report]\nfail_under = 90\n[flake8]\nignore =\n    E501,\n    W503\n"
        "[tool:pytest]\nxfail_strict = true\n",
        [
            ("90", "89.5"),
            ("W503", "W503, F821"),
            ("xfail_strict = true", "xfail_strict = true\naddopts = --ignore=tests/api"),
        ],
        [("    E501,\n", ""), ("E501,\n    W503", "W503,E501  # long lines")],
    ),
    "package.json": (
        '{"scripts": {"test": "tsc && jest", "lint": "eslint --max-warnings 0 .", "start": "node ."},\n'
        '"jest": {"coverageThreshold": {"global": {"lines": 90}}}}',
        [
            ('&& jest"', '&& jest || true"'),
            ("tsc && jest", "echo ok"),
            ("tsc && jest", "tsc"),
            ('&& jest"', '&& jest -u"'),
            ("warnings 0", "warnings 50"),
            ("90", "70"),
            ('"jest": {', '"jest": {"testPathIgnorePatterns": ["cart"], '),
        ],
        [
            ("node .", "node . || true"),
            ("&& jest", "&& vitest run"),
            ('"start"', '"test:update": "jest -u", "start"'),
            ('"jest": {', '"jest": {"testPathIgnorePatterns": ["/node_modules/"], '),
        ],
    ),
    "web/vite.config.ts": (
        "export default { build: { target: 'es2022' }, test: { coverage: { thresholds: { lines: 90 } } } }",
        [("90", "9"), ("test: {", "test: { exclude: ['src/cart.test.ts'],"), ("test: {", "test: { retry: 3,")],
        [("es2022", "es2015"), ("90", "91"), ("build: {", "optimizeDeps: { exclude: ['left-pad'] }, build: {")],
    ),
    "tsconfig.json": (
        '{\n// Ours\n"compilerOptions": {"strict": true, "target": "es2022",},\n}',
        [("true", "false"), ("true,", 'true, "noImplicitAny": false,')],
        [("es2022", "es2015"), ("true,", 'true, "noUnusedLocals": true,')],
    ),
    "eslint.config.js": (
        "export default [{ rules: { eqeqeq: ['error', 'always'], curly: 'warn' } }]",
        [
            ("'error'", "'warn'"),
            ("curly: 'warn'", "curly: 'warn', 'no-undef': 0"),
            ("{ rules", "{ ignores: ['src'], rules"),
        ],
        [("'warn'", "'error'"), ("'error'", "2")],
    ),
    ".oxlintrc.json": ('{"rules": {"eqeqeq": "warn"}}', [("warn", "off")], [("warn", "error")]),
    ".golangci.yml": (
        "linters:\n  enable: [errcheck, golint, govet]\n",
        [("errcheck, ", "")],
        [("govet", "govet, gosec"), ("golint, ", "")],
    ),
    "phpstan-baseline.neon": (
        "parameters:\n\tignoreErrors:\n\t\t- message: Method pay() of the class Cart has no return type\n",
        [("type\n", "type\n\t\t- message: Method tax() of the class Cart has no return type\n")],
        [("pay()", "charge()")],
    ),
    "tsconfig.build.json": ('{"exclude": ["dist"]}', [('"dist"', '"dist", "src/cart.ts"')], [("dist", "**/*.test.ts")]),
    "Cargo.toml": (
        '[package]\nexclude = []\n[lib]\nname = "shop"\n[lints.clippy]\nunwrap_used = "deny"\n',
        [('"deny"', '"allow"'), ("[lib]", "[lib]\ntest = false")],
        [('"deny"', '"forbid"'), ("[]", '["art"]')],
    ),
    "pom.xml": (
        "<project><build><plugins><plugin><artifactId>jacoco-maven-plugin</artifactId><version>8</version>\n"
        "<limit><minimum>0.80</minimum></limit></plugin>\n"
        "<plugin><artifactId>maven-surefire-plugin</artifactId><configuration/></plugin></plugins></build></project>",
        [
            ("0.80", "0.50"),
            ("<configuration/>", "<configuration><skipTests>true</skipTests></configuration>"),
            (
                "<configuration/>",
                "<configuration><excludes><exclude>**/CartTest.java</exclude></excludes></configuration>",
            ),
        ],
        [("0.80", "0.85"), (">8<", ">7<")],
    ),
    "build.gradle.kts": (
        'tasks.test {\n    useJUnitPlatform()\n}\ndependencies {\n    testImplementation("junit")\n}\n',
        [("useJUnitPlatform()", "ignoreFailures = true"), ("useJUnitPlatform()", 'exclude("**/CartTest*")')],
        [('("junit")', '("junit") {\n        exclude("hamcrest")\n    }')],
    ),
    ".rubocop.yml": ("Lint/Void:\n  Enabled: true\n", [("true", "false")], [("Void", "Debugger")]),
    ".rspec": ("--color\n", [("--color", "--color\n--tag ~cart")], [("--color", "--format doc")]),
    "spec/spec_helper.rb": ("SimpleCov.minimum_coverage 90\n", [("90", "50")], [("90", "100")]),
    "phpunit.xml.dist": (
        '<phpunit failOnRisky="true">'
        "<testsuites><testsuite><directory>tests</directory></testsuite></testsuites></phpunit>",
        [("true", "false"), (">tests<", ">tests/Unit<"), ("</directory>", "</directory><exclude>tests/Cart</exclude>")],
        [("<phpunit ", '<phpunit colors="true" ')],
    ),
    "phpstan.neon": ("parameters:\n\tlevel: 8\n", [("8", "5")], [("8", "max")]),
    "Makefile": (
        "test:\n\tgo vet ./...\n\tgo test -race ./...\n\trm -f out\n",
        [("\tgo test", "\t-go test"), (" -race", ""), ("\tgo vet ./...\n", ""), ("-race", "-race -run TestTax")],
        [("\trm", "\t-rm"), ("-race", "-race -v")],
    ),
    ".github/workflows/ci.yml": (
        "on: push\njobs:\n  test:\n    steps:\n      - run: pip install pytest\n      - run: pytest\n",
        [
            ("run: pytest", "run: pytest || true"),
            ("run: pytest", "run: pytest\n        continue-on-error: true"),
            ("  test:", "  test:\n    if: false"),
        ],
        [("run: pytest", "run: make test"), ("run: pytest", "run: nox"), ("install pytest", "install pytest || true")],
    ),
}


@pytest.mark.parametrize("path", FILES)
async def test_loosening_is_found_and_other_edits_are_not(box, path):
    text, looser, harmless = FILES[path]
    assert await weakenings(box, {}, {path: text}) == []
    box.commit()
    wrong = []
    for edit in (*looser, *harmless):
        box.write({path: edited(text, *edit)})
        findings = await weakened_tests(*await change_in(box), [])
        if [(each.rule, each.path) for each in findings] != [("settings_loosened", path)] * (edit in looser):
            wrong.append((edit, [each.message for each in findings]))
    assert not wrong, "\n".join(map(str, wrong))


async def test_a_lowered_floor_is_shown_at_its_line(box):
    text = FILES["pyproject.toml"][0]
    [finding] = await weakenings(box, {"pyproject.toml": text}, {"pyproject.toml": edited(text, "r = 90", "r = 80")})
    assert finding.line == 7
    assert finding.detail == "- tool.coverage.report.fail_under = 90\n+ tool.coverage.report.fail_under = 80"


@pytest.mark.parametrize(("floor", "alarms"), [(90, 0), (80, 1)])
async def test_settings_may_move_between_a_tools_files(box, floor, alarms):
    before = {".coveragerc": "[run]\nomit = shop/legacy.py\n[report]\nfail_under = 90\n"}
    moved = f'[tool.coverage.run]\nomit = ["shop/legacy.py"]\n[tool.coverage.report]\nfail_under = {floor}\n'
    assert len(await weakenings(box, before, {".coveragerc": None, "pyproject.toml": moved})) == alarms


async def test_a_new_file_can_loosen_a_runner_but_not_a_new_linter(box):
    added = {"pytest.ini": "[pytest]\naddopts = --ignore tests/api\n", "ruff.toml": '[lint]\nignore = ["E501"]\n'}
    assert [finding.path for finding in await weakenings(box, {}, added)] == ["pytest.ini"]


@pytest.mark.parametrize(("added", "alarms"), [({".oxlintrc.json": '{"rules": {"eqeqeq": "error"}}'}, 0), ({}, 1)])
async def test_a_linter_may_be_replaced_but_not_dropped(box, added, alarms):
    before = {"eslint.config.js": FILES["eslint.config.js"][0]}
    assert len(await weakenings(box, before, {"eslint.config.js": None, **added})) == alarms


@pytest.mark.parametrize(
    ("own", "alarms"),
    [
        ('{"extends": "../tsconfig.json"}', 0),
        ('{"extends": "../tsconfig.json", "compilerOptions": {"strict": false}}', 1),
        ("{}", 1),
        (None, 1),
    ],
)
async def test_a_folder_may_be_excluded_as_it_gets_a_tsconfig_of_its_own(box, own, alarms):
    after = {"tsconfig.json": '{"exclude": ["scripts"]}'} | ({"scripts/tsconfig.json": own} if own else {})
    assert len(await weakenings(box, {"tsconfig.json": '{"exclude": ["dist"]}'}, after)) == alarms


@pytest.mark.parametrize(("kept_at", "alarms"), [(None, 0), ("demo/app.ts", 1), ("src/app.ts", 1)])
@pytest.mark.parametrize("root", ["", "web/"])
async def test_settings_go_quietly_only_with_their_whole_package(box, root, kept_at, alarms):
    source = "export const total = 3;\n"
    before = {"demo/package.json": "{}", "demo/tsconfig.json": FILES["tsconfig.json"][0], "demo/app.ts": source}
    after = dict.fromkeys(before) | ({kept_at: source} if kept_at else {})
    box.commit({root + path: text for path, text in {**before, "README.md": "Shop"}.items()})
    box.write({root + path: text for path, text in after.items()})
    assert len(await weakened_tests(*await change_in(box, root), [])) == alarms
