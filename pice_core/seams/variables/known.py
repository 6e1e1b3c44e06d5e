"""A tree's variables by name: who reads each, and who declares it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from pice_core.seams.facts import Facts
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.variables import indirect
from pice_core.seams.variables.facts import Demand, Mention, ScriptRead

_AMBIENT = re.compile(
    r"""HOME|PATH|PWD|UID|GID|USER(?:NAME|PROFILE)?|LOGNAME|SHELL|TERM|LANG|TZ|TE?MP(?:DIR)?|HOSTNAME|PORT|CI|EDITOR
    |DISPLAY|(?:NODE|RAILS|RACK|VIRTUAL)_ENV|MODE|DEV|PROD|SSR|NEXT_(?:RUNTIME|PHASE)|(?:LOCAL)?APPDATA|OUT_DIR|TARGET
    |PROFILE|(?:HTTPS?|NO)_PROXY|GO(?:PATH|ROOT|OS|ARCH)|PYTHONPATH|DJANGO_SETTINGS_MODULE|AWS_(?:DEFAULT_)?REGION|DYNO
    |(?:RUNNER|CI|VERCEL|NETLIFY|RENDER|RAILWAY|FLY|HEROKU|CARGO|KUBERNETES|XDG|LC|AWS_LAMBDA|K|npm
      |BUNDLE|COMPOSE)
      _(?!\w*(?:SECRET|CLIENT|APP_ID|KEY))\w+
    |GITHUB_(?:ACTIONS?|ACTOR|\w*REF\w*|SHA|OUTPUT|ENV|PATH|EVENT\w+|WORK\w+|REPOSITORY\w*|RUN_\w+|STEP_\w+|SERVER_URL)
    |VERCEL|(?:RANDOM|JAVA|USER|PROJECT|PYTHON|NODE|RUBY|PHP)_(?:VALUE|UUID|INT|DIR|HOME|VERSION)""",
    re.X,
)
_CREDENTIAL = re.compile(r"(?:JWT|AUTH|SESSION|OAUTH)_\w+|\w+_(?:SECRET|TOKEN)")
_ESSENTIAL = re.compile(
    r"SECRET|PASS(?:WORD|WD)?$|PWD$|(?:ENCRYPTION|PRIVATE|SIGNING|MASTER|JWT|APP)_KEY"
    r"|(?:DATABASE|DATASOURCE|DB|POSTGRES\w*|MYSQL|MONGO\w*|BROKER)_(?:UR[LI]|HOST|PORT|DSN|USER\w*|NAME)$"
)
_VITAL = re.compile(r"(?:KEY|TOKEN|UR[LI]|DSN|HOST|ADDR\w*|ENDPOINT|ID|SID|BUCKET\w*|USER\w*|REGION|DOMAIN)$")
_FOR_TESTS = re.compile(r"[._-](?:test(?:ing)?|ci|e2e)\b[^/]*$")
_FEEDS_COMPOSE = ("env file", "ci", "script", "comment")


class Guess(Read, frozen=True):
    """A place that spells a declared variable's name, and so is likely to read it."""


class Variables(NamedTuple):
    reads: dict[str, list[Read]]  # the neediest first
    declared: dict[str, list[Declared]]  # comments are left out
    commented: set[str]
    package_of: Callable[[str], str]
    with_properties: set[str]  # the packages that have Spring properties of their own


def variables(facts: Facts) -> Variables:
    found = Variables({}, {}, set(), facts.package_of, set())
    reads = [*facts.of(Read), *indirect.through_helpers(facts), *indirect.through_constants(facts)]
    reads += [*indirect.through_fields(facts), *indirect.in_entry_scripts(facts)]
    reads += indirect.in_text(facts, reads)
    reads += indirect.through_habits(facts, reads)
    demanded = {(demand.path, demand.name) for demand in facts.of(Demand)}
    checked = {(read.path, read.name): read.line for read in reversed(reads) if read.need == "tested"}
    checked_near = {(facts.package_of(path), name) for path, name in checked}

    def softened(read: Read) -> Read:
        """Code that checks for a variable in one place is likely to be behind that check in another."""
        if (read.path, read.name) in demanded:  # whatever it tests, it gives up without one
            return replace(read, need="plain") if read.need == "tested" else read
        if read.need == "plain" and not read.by_compose and (facts.package_of(read.path), read.name) in checked_near:
            return replace(read, need="tested")
        if read.need == "required" and (read.path, read.name) in checked:
            return replace(read, need="tested" if checked[read.path, read.name] <= read.line else "plain")
        return read

    for read in sorted(map(softened, reads), key=lambda read: indirect.NEEDS.index(read.need)):
        found.reads.setdefault(read.name, []).append(read)
    for variable in facts.of(Declared):
        if variable.origin == "comment":
            found.commented.add(variable.name)
        else:
            found.declared.setdefault(variable.name, []).append(variable)
        if variable.origin == "properties":
            found.with_properties.add(facts.package_of(variable.path))
    return found


def guesses(facts: Facts, is_wanted: Callable[[str, str], bool]) -> Iterator[Guess]:
    """Those of the paths and names that are wanted, but for those where a rule has found the read."""
    known = facts.derived(variables)
    for each in (*facts.of(Mention), *facts.of(ScriptRead)):
        assert isinstance(each, Mention | ScriptRead)
        if is_wanted(each.path, each.name):
            same = [read for read in known.reads.get(each.name, []) if not read.by_compose]
            if not any((read.path, read.line) == (each.path, each.line) for read in same):
                is_weak = isinstance(each, ScriptRead) or bool(same)
                yield Guess(each.path, each.line, each.name, "defaulted" if is_weak else each.need)


def suppliers(read: Read, known: Variables) -> list[Declared]:
    declared = known.declared.get(read.name, []) or known.declared.get(read.name.upper(), [])
    if read.spelled and (package := known.package_of(read.path)) in known.with_properties:
        return [v for v in declared if v.origin != "properties" or known.package_of(v.path) == package]
    return [variable for variable in declared if variable.origin in _FEEDS_COMPOSE] if read.by_compose else declared


def is_needed(read: Read) -> bool:
    return read.need in ("required", "plain")


def is_build_argument(variable: Declared) -> bool:
    return variable.origin == "image" and not variable.owner


def is_passed_to_a_build(variable: Declared) -> bool:
    return variable.origin == "script" and "compose" in variable.path


def is_for_tests(path: str) -> bool:
    return bool(_FOR_TESTS.search(path))


def is_ambient(name: str) -> bool:
    """Set by the system, a framework or a hosting platform."""
    return bool(_AMBIENT.fullmatch(name))


def is_credential(name: str) -> bool:
    return bool(_CREDENTIAL.fullmatch(name))


def is_essential(name: str) -> bool:
    """A secret or a database's address: code may test for one, but seldom does its job without."""
    return bool(_ESSENTIAL.search(name))


def is_vital(name: str) -> bool:
    """Something to connect to or with, unlike a switch or a limit, for which nothing is a fair value."""
    return is_essential(name) or bool(_VITAL.search(name))


def spelled(fact: Read | Declared) -> str:
    return fact.spelled or fact.name
