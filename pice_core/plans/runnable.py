"""Tells a `validation` that is purely test commands from one that is prose, or would do harm."""

import re
import shlex

_LAUNCHER = r"(?:(?:uv|poetry|pdm|pipenv|hatch) run |bundle exec |npx |bunx |(?:pnpm|yarn)(?: exec)? |python3? -m )"
_SCRIPT = r"(?:test|tests|lint|build|check|typecheck|type-check)(?:[:-](?:unit|integration|e2e|ci|types|check|all))?"
_LAUNCHED = (
    r"pytest|unittest(?: discover)?|mypy|pyright|flake8|pylint|tox|ruff check|(?:ruff format|black|prettier) --check",
    r"jest|vitest run|mocha|eslint|tsc|playwright test",
    r"rspec|rubocop|(?:rake|rails|bin/rails) test|(?:(?:\./)?vendor/bin/)?(?:phpunit|phpstan analyse)",
)
_CALLS = (
    rf"{_LAUNCHER}{{0,2}}(?:{'|'.join(_LAUNCHED)})",
    rf"(?:npm|pnpm|yarn|bun)(?: --filter \S+)?(?: run)? {_SCRIPT}|make {_SCRIPT}",
    r"python3? manage\.py (?:test|check)|php artisan test|node --test|deno (?:test|lint|check)",
    r"cargo (?:test|check|build|clippy|nextest run|fmt(?: --all)?(?: --)? --check)",
    r"go (?:test|vet|build)|golangci-lint run|dotnet (?:test|build)|mix test|swift (?:test|build)",
    r"(?:mvn|\./mvnw)(?: -q| -B)* (?:test|verify|compile)|(?:gradle|\./gradlew) (?:test|check|build)",
)
_RUNNER = re.compile(f"(?:{'|'.join(_CALLS)})(?= |$)")
_TAKES_TARGETS = ("make", "mvn", "./mvnw", "gradle", "./gradlew")  # to these, a further word is more to do
_PATH_OR_ID = re.compile(
    r"[\w@./*:\[\]=,-]*(?:[/_]|::|\w\.\w)[\w@./*:\[\]=,-]*(?<![,:])(?<!\w\.)|\.|src|tests?|lib|app|spec"
)
_TAKES_A_VALUE = re.compile(
    r"-[kmnptcDWAr]|-run|-tags|-count|-timeout|--(?:package|test|bin|features|filter|grep|project|config|reporter"
    r"|tb|cov|cov-report|cov-fail-under|maxfail|max-warnings|ext|select|ignore|testNamePattern|workspace|timeout)"
)
_WRITES_OR_RUNS = re.compile(r"--?(?:fix\b|write|update|u$|watch|exec|toolexec|basetemp|eval|allow-|autocorrect|a$)")


def as_command(validation: str) -> str | None:
    """The text as a command, if all of it is calls of known runners joined by `&&`."""
    text = validation.strip()
    if text.startswith("`") and text.endswith("`"):
        text = text.strip("`").strip()
    calls = [call.strip() for call in text.split("&&")]
    return text if all(map(_is_runner_call, calls)) else None


def _is_runner_call(call: str) -> bool:
    if re.search(r"[;|&<>$`()\n\\#!{}~]", call):
        return False
    if re.fullmatch(r"""test -[fd] (?:[^\s'"]+|'[^']+'|"[^"]+")""", call):
        return True
    if not (runner := _RUNNER.match(call)):
        return False
    try:
        arguments = shlex.split(call[runner.end() :])
    except ValueError:
        return False
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        if argument.startswith("-"):
            is_allowed = not _WRITES_OR_RUNS.match(argument) and not re.fullmatch(r"[\w-]+[.,]", argument)
        else:
            is_path = bool(_PATH_OR_ID.fullmatch(argument)) and not call.startswith(_TAKES_TARGETS)
            is_allowed = is_path or bool(_TAKES_A_VALUE.fullmatch(previous))
        if not is_allowed:
            return False
    return True
