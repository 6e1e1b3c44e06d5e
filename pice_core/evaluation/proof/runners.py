"""Which part of a command runs tests, and whether a failure was a test's."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pice_core.results import CommandResult

_WORD = r"(?<![\w.:=-])(?:{})(?![\w./:-])"
_NOT_TESTS = re.compile(
    _WORD.format(
        r"ruff|flake8|pylint|mypy|pyright|black|isort|bandit|pre-commit|eslint|biome|prettier|oxlint|stylelint|xo"
        r"|standard|tsc .*--noEmit|vue-tsc|svelte-check|rubocop|standardrb|phpstan|psalm|phpcs|shellcheck|golangci-lint"
        r"|go vet|gofmt|cargo (?:clippy|fmt|check)|deno (?:lint|check|fmt)|lint(?::\w+)?|type-?check|check-types"
    )
    + r"|^(?:test -|\[ |! *grep |grep )"
)
_TESTS = re.compile(
    _WORD.format(
        r"pytest|py\.test|unittest|jest|vitest|mocha|ava|tape?|jasmine|uvu|rspec|phpunit|pest|ctest|bats|cargo nextest"
        r"|(?:node|tsx)(?: -\S+(?: \w+)?)* --test|(?:manage\.py|artisan|playwright|react-scripts|deno) test"
        r"|(?:go|cargo|dotnet|mix|swift|rails|rake) test|(?:mvnw?|gradlew?)(?: -\S+)* test"
    )
)
_SCRIPT = re.compile(r"(?:python[\d.]*|node|tsx|ruby|bash|sh)(?: -\S+)* \S*(?:test|spec)\S*\.\w+(?: |$)")
_CALLS_A_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun|composer|make) ")
_SETS_THE_SCENE = re.compile(r"(?:cd|export|source|\.|echo) |\w+=\S*$")
_NEEDS_THE_REAL_TREE = {
    "it runs in a container, which would see your own tree and not a scratch one": r"docker|podman|docker-compose",
    "it installs packages, which could point your environment at the scratch tree": (
        r"(?:pip3?|poetry|pdm|pipenv) install|uv sync|setup\.py develop|maturin develop|(?:npm|yarn|pnpm) link"
    ),
}
_A_TEST_FAILED = re.compile(
    r"AssertionError|^\s*[1-9]\d* failing$|^# fail [1-9]|\d+ (?:runs|examples), .*\b[1-9]\d* (?:failure|error)", re.M
)
_COVERAGE_FELL = re.compile(r"(?i)fail-under|coverage.*(?:not (?:met|reached)|does not meet|below the expected)")
_MISSING_NAME = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|has no attribute|Cannot find module|ERR_MODULE_NOT_FOUND"
    r"|does not provide an export|is not a (?:function|constructor)|Failed to (?:resolve import|load url)"
)

Outcome = Literal["passed", "tests failed", "something failed", "hung"]


class Runner(NamedTuple):
    run: str  # the command without the linters that it is chained to
    has_tests: bool  # as far as names tell
    only_tests: bool  # then any failure is a test's
    refusal: str = ""

    def outcome(self, result: CommandResult) -> Outcome:
        if result.passed or result.timed_out:
            return "passed" if result.passed else "hung"
        if result.failed_tests or _A_TEST_FAILED.search(result.output):
            return "tests failed"
        is_other = result.broken or _COVERAGE_FELL.search(result.output)
        return "tests failed" if self.only_tests and not is_other else "something failed"


def runner_of(command: str, scripts: Sequence[str]) -> Runner:
    """`scripts` are the bodies of the package scripts and make recipes behind the command."""
    is_plain_chain = not re.search(r"[;|`(){}\n]|['\"][^'\"]*&&", re.sub(r"""'[^'&]*'|"[^"&]*\"""", "", command))
    parts = command.split("&&") if is_plain_chain else [command]
    kept = "&&".join(part for part in parts if not _is_linter(part.strip())).strip()
    calls = [call for call in _calls([kept]) if not _SETS_THE_SCENE.match(call)]
    if not calls:
        return Runner(command, False, False, "it runs no tests")
    for refusal, pattern in _NEEDS_THE_REAL_TREE.items():
        if re.search(_WORD.format(pattern), "\n".join([kept, *scripts])):
            return Runner(command, False, False, refusal)
    if scripts and any(map(_CALLS_A_SCRIPT.match, calls)):
        every = [call for call in [*calls, *_calls(scripts)] if not _SETS_THE_SCENE.match(call)]
        calls = [call for call in every if _TESTS.search(call) or not _CALLS_A_SCRIPT.match(call)]
    are_tests = [bool(_TESTS.search(call) or _SCRIPT.search(call)) and not _is_linter(call) for call in calls]
    if calls and all(map(_is_linter, calls)):
        return Runner(command, False, False, "it runs no tests")
    return Runner(kept, any(are_tests), bool(calls) and all(are_tests))


def environment_question(command: str) -> str | None:
    """Poetry and Pipenv choose an environment by the project's path. This asks them for the real tree's."""
    if not (call := re.search(r"\b(poetry|pipenv) run ", command)):
        return None
    moves = re.findall(r"(?:^|&& *)(cd [^&]+)", command[: call.start()])
    return "&& ".join([*moves, "poetry env info --path" if call[1] == "poetry" else "pipenv --venv"])


def lacks_a_name(result: CommandResult) -> bool:
    """Whether the tests may have failed only because what they name did not exist yet."""
    return bool(_MISSING_NAME.search(result.output))


def _calls(commands: Sequence[str]) -> list[str]:
    calls = (call.strip().lstrip("@") for command in commands for call in re.split(r"&&|\|\||[;|\n]", command))
    return [re.sub(r"^(?:\w+=\S* +)+", "", call) for call in calls if call]


def _is_linter(call: str) -> bool:
    return bool(_NOT_TESTS.search(call)) and not _TESTS.search(call)
