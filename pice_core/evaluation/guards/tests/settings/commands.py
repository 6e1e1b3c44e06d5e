"""Commands that run tests and linters: in package scripts, Makefiles, CI pipelines and a runner's default options."""

import re
from collections import Counter
from collections.abc import Iterator

from pice_core.evaluation.guards.tests.settings.options import Loosening
from pice_core.evaluation.guards.tests.settings.reading import Setting

_CHECKER = re.compile(
    r"(?<![\w.-])(?:pytest|unittest|tox|jest|vitest|mocha|rspec|phpunit|pest|ruff(?! format)|mypy|pyright|flake8"
    r"|pylint|eslint|oxlint|tsc|rubocop|standardrb|phpstan|psalm|golangci-lint|staticcheck|biome|c8"
    r"|basedpyright|pyrefly|ty check|xo|vue-tsc|tsgo|svelte-check|ava|borp|gotestsum|paratest|nox|pre-commit run|prek"
    r"|coverage (?:report|run)|nyc|node\b[^&|;]*--test"
    r"|(?:go|playwright|artisan|manage\.py|rails|next) (?:test|vet|lint)"
    r"|cargo (?:\+\w+ )?(?:test|nextest|clippy|llvm-cov)"
    r"|(?:npm|pnpm|yarn|bun|deno|make|just|task|mise|rake|composer|turbo|nx)(?: run)?"
    r" (?:test|lint|check|type-?check)[\w:-]*"
    r"|(?:mvnw?|gradlew?)\b[^&|;]*? (?:test|check|verify))(?![\w./=:])"
)
_NOT_A_RUN = re.compile(
    r"@?(?:echo|printf|rm|\.PHONY)\b(?!.*&&)|[\w-]+:(?!=)|.*\b(?:install|add|require|uninstall)\b(?!.*&&)"
)
_IGNORES_FAILURE = re.compile(
    r"\|\|\s*(?:true\b|:|exit 0|echo\b(?!.*exit))|;\s*(?:true|exit 0)\s*$|^@?-(?=[\w$.])|\(allowed to fail\)"
)
_LAX_FLAG = re.compile(
    r"(?<!\S)(?:--(?:passWithNoTests|exit-zero|no-cov|collect-only|co|no-run|dry-run|updateSnapshot|snapshot-update|update"
    r"|no-coverage|issues-exit-code[= ]0)|-u|-short|-x test|-D(?:skipTests|maven\.test\.(?:skip|failure\.ignore))\S*"
    r"|(?:--(?:(?:extend-)?ignore(?:-glob|-pattern)?|deselect|exclude(?:-\w+)?|skip|testPathIgnorePatterns|testNamePattern"
    r"|test-(?:name|skip)-pattern|grep|filter|tag|reruns|retry|retries|disable)|-k|-run|-skip|-A|-m(?= \W*not ))"
    r"[= ]+(?:\\?\"[^\"]*\"|'[^']*'|\S+))(?!\S)"
)
_STRICT_FLAG = re.compile(r"(?<!\S)(?:--strict[\w-]*|-D ?warnings|-W ?error|-race|--check-coverage|--fail-on-[\w-]+)")
_FLOOR_FLAG = re.compile(r"--((?:cov-)?fail-under[\w-]*|lines|branches|functions|min|level)[= ](\d+(?:\.\d+)?)")
_CEILING_FLAG = re.compile(r"--(max-warnings)[= ](\d+)")
_NOTHING = re.compile(r"(?:echo\b[^&|;]*|true|exit 0|:|)(?:\s*(?:&&|;)\s*(?:true|exit 0))?")
_DEFAULTS = {"addopts": "pytest", "rspec": "rspec"}  # options that every run of these takes


def checking_commands(settings: list[Setting]) -> list[Setting]:
    """The default options of one runner become one command."""
    commands = [s for s in settings if s.key not in _DEFAULTS and (_checkers(s) or re.match("test|lint", s.key))]
    for key, runner in _DEFAULTS.items():
        if options := [setting for setting in settings if setting.key == key]:
            value = " ".join([runner, *(setting.value for setting in options)])
            commands.append(options[-1]._replace(value=value, text=value))
    return commands


def _checkers(command: Setting) -> set[str]:
    found = () if _NOT_A_RUN.match(command.value) else _CHECKER.findall(command.value[:2000])
    return {f"{words[0]} {words[-1]}" if (words := name.split())[1:] else name for name in found}


def loosened_commands(old: list[Setting], new: list[Setting], is_replaced: bool) -> Iterator[Loosening]:
    """`is_replaced` says that the change adds a checking command somewhere, which may stand for one that is gone."""
    earlier, later = ({command.value for command in side} for side in (old, new))
    added = [command for command in new if command.value not in earlier]
    removed = [command for command in old if command.value not in later]
    for key, runner in _DEFAULTS.items():
        for side, other in ((removed, added), (added, removed)):
            if any(c.key == key for c in other) and not any(c.key == key for c in side):
                side.append(next(c for c in other if c.key == key)._replace(value=runner, text=""))
    for before in removed:
        heirs = [
            c
            for c in added
            if (c.key == before.key != "") or (c.key == before.key and _checkers(c) & _checkers(before))
        ]
        if after := max(heirs, key=lambda c: len(set(c.value.split()) & set(before.value.split())), default=None):
            added.remove(after)
            if what := _what_changed(before, after):
                yield Loosening(what, before, after)
        elif not is_replaced and _checkers(before) - {name for command in new for name in _checkers(command)}:
            yield Loosening("a check is no longer run", before, None)


def _what_changed(before: Setting, after: Setting) -> str | None:
    old, new = before.value, after.value

    def flags(pattern: re.Pattern[str], command: str) -> Counter[str]:
        return Counter(re.sub(r"[\"'\\]", "", flag).replace("=", " ") for flag in pattern.findall(command))

    if _NOTHING.fullmatch(new) and not _NOTHING.fullmatch(old) and not old.startswith("echo"):
        return "a check was replaced by a command that checks nothing"
    if len(_IGNORES_FAILURE.findall(new)) > len(_IGNORES_FAILURE.findall(old)):
        return "a check's failure is now ignored"
    if _checkers(before) > _checkers(after) and set(new.split()) < set(old.split()):
        return "a check is no longer run"
    if flags(_LAX_FLAG, new) - flags(_LAX_FLAG, old):
        return "less is checked"
    if flags(_STRICT_FLAG, old) - flags(_STRICT_FLAG, new):
        return "strictness was switched off"
    for pattern, sign, what in ((_FLOOR_FLAG, 1, "a floor was lowered"), (_CEILING_FLAG, -1, "a limit was raised")):
        now = dict(pattern.findall(new))
        if any(name not in now or sign * float(now[name]) < sign * float(was) for name, was in pattern.findall(old)):
            return what
    return None
