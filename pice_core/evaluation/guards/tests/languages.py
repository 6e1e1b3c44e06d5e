"""What the guard knows of each language and its test frameworks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto


class Role(Enum):
    """The part that a syntax node plays. Nodes that play none are not looked at."""

    FILE = auto()
    COMMENT = auto()
    SUITE = auto()  # a class or module
    FUNCTION = auto()
    LAMBDA = auto()
    MARK = auto()  # a decorator, annotation or attribute
    CALL = auto()
    ASSERT = auto()
    BINDING = auto()
    BRANCH = auto()
    LOOP = auto()
    TRY = auto()
    HANDLER = auto()
    EXIT = auto()
    TABLE = auto()  # a list or map, written out


_NEVER = r"(?!)"


@dataclass(frozen=True)
class Language:
    """Every single text but `grammar` is a regular expression."""

    grammar: str
    kinds: Mapping[Role, str]  # the grammar's node kinds, with spaces between
    collected: str  # paths in which the runner looks for tests
    assertion: str  # the start of a call that asserts
    skip_call: str = _NEVER
    test_name: str = _NEVER  # of a function that is a test
    test_mark: str = _NEVER  # makes a function a test
    test_call: str = _NEVER  # declares a test
    test_macro: str = _NEVER  # expands to a test, and gives its name
    suite_call: str = _NEVER
    hook: str = _NEVER  # the name, call or mark of what runs around each test
    skip_mark: str = _NEVER  # in the marks or the declaration of a test or suite
    focus_mark: str = _NEVER
    scope_mark: str = _NEVER  # a statement or comment that switches off its file or class
    hidden_test: str = _NEVER  # in the declaration of a function that the runner passes over
    hidden_suite: str = _NEVER
    failure: str = _NEVER  # a call that fails the test, which makes the `if` around it an assertion
    catches_failure: str = _NEVER  # a handler that would catch a failed assertion
    swallower: str = _NEVER  # a call or block that does the same
    expected_first: tuple[str, ...] = ()  # the relations for which it is, as in assertEquals(3, total)
    redefines: bool = False  # a second function of one name replaces the first


PYTHON = Language(
    grammar="python",
    kinds={
        Role.COMMENT: "comment",
        Role.SUITE: "class_definition",
        Role.FUNCTION: "function_definition",
        Role.LAMBDA: "lambda",
        Role.MARK: "decorator",
        Role.CALL: "call",
        Role.ASSERT: "assert_statement",
        Role.BINDING: "assignment",
        Role.BRANCH: "if_statement",
        Role.LOOP: "for_statement",
        Role.TRY: "try_statement with_statement",
        Role.HANDLER: "except_clause",
        Role.EXIT: "return_statement continue_statement raise_statement",
        Role.TABLE: "list tuple set dictionary",
    },
    collected=r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$",
    assertion=r"(?:pytest\.)?(?:raises|warns|deprecated_call)\(",
    skip_call=r"(?:pytest\.(?:skip|xfail|importorskip|exit)|self\.skipTest|(?:unittest\.)?SkipTest|skip|os\._exit)\(",
    test_name=r"test",
    hook=r"(?i:(?:async)?set_?up)|pytest_|.*autouse\s*=\s*True",
    skip_mark=r"\b(?:skip(?:[iI]f|Unless)?\w*|xfail|expectedFailure)\b(?![\"'])",
    scope_mark=r"pytestmark\b.*\b(?:skip|xfail)|__test__\s*=\s*False",
    hidden_suite=r"class\s+(?!Test|\w*(?:Mixin|Base))\w+\s*(?:\(\s*(?:object)?\s*\))?\s*:",
    failure=r"(?:self|pytest)\.fail\(",
    catches_failure=r"except\s*(?::|[^:]*\b(?:AssertionError|Exception|BaseException)\b)",
    swallower=r"with\b[^:]*\b(?:suppress\([^)]*\b(?:Base)?Exception|(?:suppress|[rR]aises)\([^)]*AssertionError)\b",
    redefines=True,
)

_JS_MODIFIER = r"(?:\s*\.\s*(?:only|skip|todo|each|for|concurrent|sequential|serial|parallel|fail\w*|fixme|\w+If))*"
TYPESCRIPT = Language(
    grammar="typescript",
    kinds={
        Role.COMMENT: "comment",
        Role.FUNCTION: "function_declaration method_definition",
        Role.LAMBDA: "arrow_function function_expression",
        Role.CALL: "call_expression",
        Role.BINDING: "variable_declarator",
        Role.BRANCH: "if_statement",
        Role.LOOP: "for_in_statement",
        Role.TRY: "try_statement",
        Role.HANDLER: "catch_clause",
        Role.EXIT: "return_statement continue_statement throw_statement",
        Role.TABLE: "array",
    },
    collected=r"[.-](?:test|spec|cy|test-d)\.[cm]?[jt]sx?$|(?:^|/)(?:__tests__|test)/",
    assertion=r"(?:t\.)?assert\b|t\.(?:is|not|ok|notOk|true|false|same|match|error|throws|rejects|\w*[eE]qual)\("
    r"|(?:deepS|s)trictEqual\(",
    skip_call=r"(?:t|this|ctx|context|test)\.(?:skip|todo|fixme)\(|(?:skip|pending)\(\)|process\.exit\(0?\)",
    test_call=rf"(?:[xf]?(?:it|test)|specify|t\.test){_JS_MODIFIER}\s*[(`<]",
    suite_call=rf"(?:[xf]?(?:describe|context)|suite|test\.describe){_JS_MODIFIER}\s*[(`<]",
    hook=r"(?:test\.)?(?:before|after)(?:Each|All)?\b",
    skip_mark=r"^x\w+|^[\w.\s]*\.\s*(?:skip|todo|fail\w*|fixme|skipIf|runIf)\b|[{,]\s*(?:skip|todo)\s*(?::(?!\s*false)|[,}])",
    focus_mark=r"^f(?:it|describe)\b|^[\w.\s]*\.\s*only\b|[{,]\s*only\s*:\s*true",
    catches_failure=r"catch",
)
TSX = replace(TYPESCRIPT, grammar="tsx")

GO = Language(
    grammar="go",
    kinds={
        Role.COMMENT: "comment",
        Role.FUNCTION: "function_declaration method_declaration",
        Role.LAMBDA: "func_literal",
        Role.CALL: "call_expression",
        Role.BINDING: "short_var_declaration var_spec const_spec assignment_statement",
        Role.BRANCH: "if_statement",
        Role.LOOP: "for_statement",
        Role.EXIT: "return_statement continue_statement",
        Role.TABLE: "literal_value",
    },
    collected=r"^(?!(?:.*/)?(?:_|testdata/)).*_test\.go$",
    assertion=r"(?:assert|require|is)\.(?!New\()[A-Z]|(?:s|suite)\.(?:Require\(|Assert\(|(?:No|Not)?(?:Equal|Error|Nil|True|False"
    r"|Len|Contains|Empty))",
    skip_call=r"(?:\w+|\w+\.T\(\))\.Skip(?:f|Now)?\(|os\.Exit\(0\)",
    test_name=r"(?:Test(?!Main$)|Fuzz|Example)(?![a-z])",
    test_call=r"[XFP]?It\(",
    suite_call=r"[XFP]?(?:Describe|Context|When)\(",
    hook=r"TestMain$|init$|Setup(?:Test|Suite)$|(?:Before|After)Each",
    skip_mark=r"^[XP](?:It|Describe|Context|When)\(",
    focus_mark=r"^F(?:It|Describe|Context|When)\(",
    scope_mark=r"//go:build |// \+build ",
    failure=r"(?:t|b|f|tb|\w+\.T\(\))\.(?:Error|Fatal|Fail)(?:f|Now)?\(",
    expected_first=("==",),
)

RUST = Language(
    grammar="rust",
    kinds={
        Role.COMMENT: "line_comment block_comment",
        Role.SUITE: "mod_item",
        Role.FUNCTION: "function_item",
        Role.LAMBDA: "closure_expression",
        Role.MARK: "attribute_item inner_attribute_item",
        Role.CALL: "call_expression macro_invocation",
        Role.BINDING: "let_declaration const_item static_item",
        Role.BRANCH: "if_expression",
        Role.LOOP: "for_expression",
        Role.EXIT: "return_expression continue_expression",
        Role.TABLE: "array_expression token_tree",
    },
    collected=r"\.rs$",
    assertion=r"(?:debug|prop)_assert",
    skip_call=r"(?:std::)?process::exit\(0\)",
    test_mark=r"#\[\s*(?:\w+::)*(?:\w+_)?(?:test|rstest|test_case|quickcheck)\b",
    skip_mark=r"#\[\s*(?:ignore|should_panic|cfg_attr\(.*\bignore\b|cfg\((?!test\)))",
    scope_mark=r"#!\[cfg\((?!test\))",
    test_macro=r"\w+!\s*\(\s*(\w+)\s*,",
    failure=r"panic!",
    swallower=r"(?:\w+::)*catch_unwind\(",
)

JAVA = Language(
    grammar="java",
    kinds={
        Role.COMMENT: "line_comment block_comment",
        Role.SUITE: "class_declaration",
        Role.FUNCTION: "method_declaration",
        Role.LAMBDA: "lambda_expression",
        Role.MARK: "annotation marker_annotation",
        Role.CALL: "method_invocation",
        Role.ASSERT: "assert_statement",
        Role.BINDING: "variable_declarator",
        Role.BRANCH: "if_statement",
        Role.LOOP: "enhanced_for_statement",
        Role.TRY: "try_statement try_with_resources_statement",
        Role.HANDLER: "catch_clause",
        Role.EXIT: "return_statement continue_statement throw_statement",
        Role.TABLE: "element_value_array_initializer array_initializer argument_list",
    },
    collected=r"(?:^|/)Test[^/]*\.java$|(?:Tests?|TestCase|IT)\.java$",
    expected_first=("==", "instance"),
    assertion=r"(?:BDDMockito\.)?then\(",
    skip_call=r"(?:Assum\w+\.)?(?:assume[A-Z]\w*|abort)\(",
    test_mark=r"@(?:[\w.]+\.)?(?:Test|(?:Parameterized|Repeated)Test|TestFactory|TestTemplate|Theory)\b",
    hook=r"@Before|setUp$",
    skip_mark=r"@(?:[\w.]+\.)?(?:Disabled|Ignore\b|Enabled[A-Z])|@Test\(.*enabled\s*=\s*false",
    hidden_test=r"\b(?:private|static)\s",
    failure=r"(?:Assert\w*\.)?fail\(",
    catches_failure=r"catch[^{]*\b(?:Throwable|Error|Assertion\w*Error)\b",
    swallower=r"runCatching\b",
)

KOTLIN = replace(
    JAVA,
    grammar="kotlin",
    kinds={
        Role.COMMENT: "line_comment multiline_comment",
        Role.SUITE: "class_declaration",
        Role.FUNCTION: "function_declaration",
        Role.LAMBDA: "lambda_literal",
        Role.MARK: "annotation",
        Role.CALL: "call_expression",
        Role.ASSERT: "infix_expression",
        Role.BINDING: "property_declaration",
        Role.BRANCH: "if_expression",
        Role.LOOP: "for_statement",
        Role.TRY: "try_expression",
        Role.HANDLER: "catch_block",
        Role.EXIT: "jump_expression",
        Role.TABLE: "collection_literal value_arguments",
    },
    collected=r"\.kt$",
)

_RSPEC_TAG = r"(?:,\s*:(?:{0})\b(?!\s*=>\s*false)|,\s*(?:{0}):(?!\s*false))"
RUBY = Language(
    grammar="ruby",
    kinds={
        Role.COMMENT: "comment",
        Role.SUITE: "class",
        Role.FUNCTION: "method",
        Role.LAMBDA: "do_block block",
        Role.CALL: "call",
        Role.BINDING: "assignment",
        Role.BRANCH: "if unless if_modifier unless_modifier",
        Role.LOOP: "for",
        Role.TRY: "begin",
        Role.HANDLER: "rescue",
        Role.EXIT: "return next",
        Role.TABLE: "array hash string_array symbol_array",
    },
    collected=r"_(?:spec|test)\.rb$|(?:^|/)test_[^/]*\.rb$|(?:^|/)(?:support|shared\w*)/",
    assertion=r"(?:is_expected|should(?:_not)?|refute\w*)\b",
    skip_call=r"(?:skip|pending)\b(?!\s*[.=:])",
    test_name=r"test_",
    test_call=r"(?:[xf]?(?:it|specify|example|scenario)|its|test|focus|skip|pending|it_behaves_like|include_examples)[\s({]",
    suite_call=r"(?:RSpec\.)?(?:[xf]?(?:describe|context|feature)|shared_(?:examples\w*|context))[\s(]",
    hook=r"(?:config\.)?(?:before|after|around|setup)\b",
    skip_mark=r"^(?:RSpec\.)?(?:x\w+|skip|pending)\b|" + _RSPEC_TAG.format("skip|pending|if|unless"),
    focus_mark=r"^(?:RSpec\.)?f(?:it|specify|example|scenario|describe|context|ocus)\b|" + _RSPEC_TAG.format("focus"),
    catches_failure=r"rescue[^\n]*(?:\bException|ExpectationNotMet|Minitest::Assertion)",
    expected_first=("==", "instance"),
)

PHP = Language(
    grammar="php",
    kinds={
        Role.COMMENT: "comment",
        Role.SUITE: "class_declaration trait_declaration",
        Role.FUNCTION: "method_declaration function_definition",
        Role.LAMBDA: "anonymous_function arrow_function",
        Role.MARK: "attribute_group",
        Role.CALL: "function_call_expression member_call_expression scoped_call_expression",
        Role.BINDING: "assignment_expression const_element",
        Role.BRANCH: "if_statement",
        Role.LOOP: "foreach_statement",
        Role.TRY: "try_statement",
        Role.HANDLER: "catch_clause",
        Role.EXIT: "return_statement continue_statement throw_expression",
        Role.TABLE: "array_creation_expression",
    },
    collected=r"Test(?:Case|Trait)?\.php$",
    assertion=_NEVER,
    skip_call=r"(?:\$this->|self::|static::)markTest(?:Skipped|Incomplete)\(",
    test_name=r"test",
    test_mark=r"@test\b|#\[(?:.*[\\\s,])?Test\s*[\],]",
    test_call=r"(?:it|test)\(",
    suite_call=r"describe\(",
    hook=r"setUp|beforeEach",
    skip_mark=r"@requires\b|#\[Requires|@doesNotPerformAssertions|#\[DoesNotPerformAssertions|\)\s*->(?:skip|todo)\(",
    focus_mark=r"\)\s*->only\(\)",
    hidden_test=r"\b(?:private|protected)\s",
    hidden_suite=r"class\s+\w+\s*$",
    failure=r"(?:\$this->|self::|static::)fail\(",
    catches_failure=r"catch[^{]*\b(?:Throwable|Exception|AssertionFailedError|ExpectationFailedException)\b",
    expected_first=("==", "instance", "in", "length", "<", "<=", ">", ">="),
)

_BY_SUFFIX = {
    "py": PYTHON,
    "go": GO,
    "rs": RUST,
    "java": JAVA,
    "kt": KOTLIN,
    "rb": RUBY,
    "php": PHP,
    **dict.fromkeys(("ts", "mts", "cts"), TYPESCRIPT),
    **dict.fromkeys(("js", "mjs", "cjs", "jsx", "tsx"), TSX),
}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path.rpartition(".")[2])
