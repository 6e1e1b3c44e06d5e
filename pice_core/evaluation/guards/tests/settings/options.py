"""Which way each kind of option is looser."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from pice_core.evaluation.guards.tests.settings.reading import Setting

_RUNNERS = frozenset(
    ("pytest", "jest", "vitest", "mocha", "playwright", "rspec", "phpunit", "nextest", "junit", "cargo")
)


def _key(pattern: str) -> Callable[[str], object]:
    return re.compile(rf"(?:^|\.)(?:{pattern})$").search


_FLOOR = _key(
    r"failunder|minimum\w*|min(?:value|bound)|level|status\..*target|lines|branches|functions|statements"
    r"|typecheckingmode|(?:coverage)?thresholds?\..*"
)
_CEILING = _key(r"max(?:complexity|warnings)?|errorlevel|retr(?:y|ies)|rerunfailingtestscount")
_EXCLUSION = _key(
    r"(?:extend)?(?:ignores?|excludes?|omit|disable)(?:\.(?:directory|file|exclude|group|groups\.group))?"
    r"|(?:extend)?perfileignores(?:\..*)?|(?:test|coverage)?(?:path)?ignorepatterns|testignore|grepinvert|norecursedirs"
    r"|exclude(?:lines|also|dirs|files|tags|testsmatching|dgroups|paths|pattern|rules\.\w+)|exclusions\.(?:rules\.)?paths?"
    r"|skip(?:dirs|files)|disableerrorcode|ignoreerrors\.\w+|addfilter|filterrunexcluding|defaultfilter"
)
_INCLUSION = _key(
    r"(?:extend)?select|enable|enableerrorcode|testpaths|python(?:files|classes|functions)|testmatch|testregex|roots"
    r"|includes?(?:\.include|\.directory)?|source|collectcoveragefrom|testsuite\.(?:directory|file)|paths"
)
_STRICT = _key(
    r"\w*strict\w*|(?:disallow|warn|noimplicit|nounused|nounchecked|nofallthrough|failon|haltonfailure|bestrict)\w*"
    r"|checkuntypeddefs|checkjs|checkcoverage|collectcoverage|branch|forbidonly|allwarningsaserrors|recommended|enableall"
)
# What `strict = true` switches on in pytest, TypeScript and mypy.
_PART_OF_STRICT = re.compile(
    r"xfailstrict|strict(?:xfail|markers|config|nullchecks|functiontypes|bindcallapply|propertyinitialization|equality)"
    r"|alwaysstrict|noimplicit(?:any|this|reexport)|checkuntypeddefs|warn(?:returnany|unusedignores|redundantcasts)"
    r"|disallow(?:untyped\w+|incompletedefs|anygenerics|subclassingany)"
).fullmatch
_LAX = _key(
    r"ignoreerrors|ignorefailures|(?:maven)?testfailureignore|(?:maventest|jacoco)?skip(?:tests|its)?|passwithnotests"
    r"|allowonly|allowuntyped\w+|dangerouslyignoreunhandlederrors|informational|disableall|disabledbydefault|update"
)
_SWITCH = _key(r"enabled|isenabled|active|test|doctest|autotests")  # on, unless it is set off
_RULE = _key(r"rules\..+|lints\..+|report\w+|filterwarnings")
_RULE_OPTION = _key(r"rules\.(?:disabled|.+\.options\..+)")
# Linters that golangci-lint has dropped or merged into others, and would refuse to start with.
_RETIRED = re.compile(
    r"deadcode|(?:struct|var|style|type|mega)check|golint|interfacer|maligned|scopelint|exportloopref|execinquery|tenv"
    r"|gosimple|goerr113|gomnd|ifshort|nosnakecase|exhaustivestruct"
)
_LEVELS = {
    "off": 0,
    "0": 0,
    "none": 0,
    "false": 0,
    "allow": 0,
    "warn": 1,
    "warning": 1,
    "1": 1,
    "basic": 1,
    "error": 2,
    "2": 2,
    "true": 2,
    "deny": 2,
    "forbid": 2,
    "standard": 2,
    "strict": 3,
    "max": 99,
}
_MAX_REWORDED = 100
_NOT_SOURCE = re.compile(
    r"(?i)node_modules|\b(?:dist|build|out|target|vendor|coverage|tmp|public|docs?|migrations)\b|venv|generated|\bgen\b"
    r"|(?:^|[/\\])\.\w|\.d\.ts|__pycache__|TYPE_CHECKING|__main__|pragma: no cover"
    r"|\bPods\b|third_party|bower_components|site-packages|storybook-static|playwright-report|\.min\.js$"
    r"|\b(?:babel|eslint|jest|next|playwright|postcss|prettier|rollup|tailwind|vite|vitest|webpack)\.config\.\w+$"
    r"|@[\w.\\]*(?:overload|abstractmethod)$"
)


class Loosening(NamedTuple):
    what: str
    before: Setting | None
    after: Setting | None


def loosened_options(old: list[Setting], new: list[Setting]) -> Iterator[Loosening]:
    """Both are one tool's settings in one folder."""
    removed, added = _without(old, new), _without(new, old)
    if not old:  # a tool that is new can only add checks, unless it is a runner that was already in use
        added = [
            setting for setting in added if setting.tool in _RUNNERS and not re.search("coverage|retr", setting.key)
        ]
    if any(map(is_wholly_strict, added)):
        given = {setting.key for setting in added}
        removed = [setting for setting in removed if setting.key in given or not _PART_OF_STRICT(setting.key)]
    successors = {setting.key: setting for setting in added}
    for before in removed:
        after = successors.get(before.key)
        if what := _what_was_lost(before, after, [setting.value for setting in new if _is_like(setting, before)]):
            yield Loosening(what, before, after)
    predecessors = {setting.key: setting for setting in removed}
    for after in added:
        if what := _what_was_let_go(after, predecessors.get(after.key), removed):
            yield Loosening(what, predecessors.get(after.key), after)


def is_wholly_strict(setting: Setting) -> bool:
    return (setting.key, setting.value) == ("strict", "true")


def lists_what_is_checked(setting: Setting) -> bool:
    return bool(_INCLUSION(setting.key)) and not re.search("select|enable", setting.key)


def _without(ours: list[Setting], theirs: list[Setting]) -> list[Setting]:
    others = Counter(setting[1:3] for setting in theirs)
    left = []
    for setting in ours:
        others[setting[1:3]] -= 1
        if others[setting[1:3]] < 0:
            left.append(setting)
    return left


def _is_like(one: Setting, other: Setting) -> bool:
    return one.key.rpartition(".")[2].removeprefix("extend") == other.key.rpartition(".")[2].removeprefix("extend")


def _amount(setting: Setting | None) -> float | None:
    if setting and (number := re.search(r"-?\d+(?:\.\d+)?", setting.value)):
        return float(number[0])
    return _LEVELS.get(setting.value) if setting else None


def _what_was_lost(before: Setting, after: Setting | None, remaining: list[str]) -> str | None:
    key, was, now = before.key, _amount(before), _amount(after)
    if before.value in remaining and after is None and not _RULE(key):
        return None  # it moved to another table
    if _RULE(key) and _RULE_OPTION(key):
        return None
    if _RULE(key):
        level = _LEVELS.get(after.value, 2) if after else 0
        return "a rule is enforced less" if level < _LEVELS.get(before.value, 0) else None
    if _FLOOR(key) and was and (after is None or (now is not None and now < was)):
        return "a floor was lowered" if after else "a floor was removed"
    if _CEILING(key) and was is not None and now is not None and now > was:
        return "a limit was raised"
    if _STRICT(key) and before.value == "true":
        return "strictness was switched off"
    if _INCLUSION(key) and before.tool not in ("cargo", "tsconfig") and not before.value.startswith("!"):
        is_covered = any(_covers(value, before.value) for value in remaining)
        is_covered |= before.tool == "golangci" and bool(_RETIRED.fullmatch(before.value))
        is_default = not remaining and lists_what_is_checked(before)
        return None if is_covered or is_default else "less is checked"
    return None


def _covers(wide: str, narrow: str) -> bool:
    """A rule's prefix, a folder above, or a glob with more choices."""
    if wide == "ALL" or narrow.removeprefix("./").startswith(wide.removeprefix("./").rstrip("*/")):
        return True
    stems = [re.split(r"[*{?]", glob.removeprefix("./"))[0] for glob in (wide, narrow)]
    return (
        "*" in wide
        and stems[1].startswith(stems[0])
        and set(re.findall(r"\w+", narrow[len(stems[1]) :])) <= set(re.findall(r"\w+", wide))
    )


def _is_reworded(entry: Setting, removed: list[Setting]) -> bool:
    """An error in PHPStan's baseline, whose message follows the code's names and types. An old one excuses one."""
    for old in removed[:_MAX_REWORDED]:
        if (
            old.key == entry.key
            and SequenceMatcher(None, old.value[:500].split(), entry.value[:500].split()).ratio() > 0.7
        ):
            removed.remove(old)
            return True
    return False


def _what_was_let_go(after: Setting, before: Setting | None, removed: list[Setting]) -> str | None:
    key, value = after.key, after.value
    if after.tool == "cargo" and not _SWITCH(key):
        return None
    if (_LAX(key) and value == "true") or (_SWITCH(key) and value == "false"):
        return "a check was switched off"
    if _RULE(key) and _RULE_OPTION(key):
        return "a rule was switched off" if key.endswith(".disabled") and value == "true" else None
    if _RULE(key) or _STRICT(key):
        return "a rule was switched off" if before is None and _LEVELS.get(value) == 0 else None
    if _CEILING(key) and "retr" in key and before is None and _amount(after):
        return "failing tests are now tried again"
    if key.endswith(("testnamepattern", "grep")):
        return "fewer tests are run"
    if (_EXCLUSION(key) or (_INCLUSION(key) and value.startswith("!"))) and value not in ("true", "false"):
        was_excluded = any(_is_like(each, after) and _covers(each.value, value) for each in removed)
        was_excluded |= key.endswith("ignoreerrors.message") and _is_reworded(after, removed)
        return None if was_excluded or _NOT_SOURCE.search(value) else "more is ignored"
    return None
