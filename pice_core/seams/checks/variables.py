"""A tree's variables by name: who reads each, and who declares it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from pice_core.seams.checks.constants import shared_constant
from pice_core.seams.facts import Facts
from pice_core.seams.readers.facts import ConstantRead, Declared, Helper, HelperCall, Need, Read

_NEEDS: tuple[Need, ...] = ("required", "plain", "tested", "defaulted")
_AMBIENT = re.compile(
    r"""HOME|PATH|PWD|UID|GID|USER(?:NAME|PROFILE)?|LOGNAME|SHELL|TERM|LANG|TZ|TE?MP(?:DIR)?|HOSTNAME|PORT|CI|EDITOR
    |DISPLAY|(?:NODE|RAILS|RACK|VIRTUAL)_ENV|MODE|DEV|PROD|SSR|NEXT_(?:RUNTIME|PHASE)|(?:LOCAL)?APPDATA|OUT_DIR|TARGET
    |PROFILE|(?:HTTPS?|NO)_PROXY|GO(?:PATH|ROOT|OS|ARCH)|PYTHONPATH|DJANGO_SETTINGS_MODULE|AWS_(?:DEFAULT_)?REGION|DYNO
    |(?:GITHUB|RUNNER|CI|VERCEL|NETLIFY|RENDER|RAILWAY|FLY|HEROKU|CARGO|KUBERNETES|XDG|LC|AWS_LAMBDA|K|npm
      |BUNDLE|COMPOSE)
      _(?!\w*(?:SECRET|CLIENT|APP_ID|KEY))\w+
    |VERCEL|(?:RANDOM|JAVA|USER|PROJECT|PYTHON|NODE|RUBY|PHP)_(?:VALUE|UUID|INT|DIR|HOME|VERSION)""",
    re.X,
)
_CREDENTIAL = re.compile(r"(?:JWT|AUTH|SESSION|OAUTH)_\w+|\w+_(?:SECRET|TOKEN)")
_SIDE_PROGRAM = re.compile(
    r"(?:^|/)(?:scripts?|tools?|examples?|samples?|docs?|bench\w*|hack|contrib|\.\w+|tasks)/(?!.*env)"
    r"|\.rake$|(?:playwright|cypress|jest|vitest)\.config"
)
_FEEDS_COMPOSE = ("env file", "ci", "script", "comment")


class Variables(NamedTuple):
    reads: dict[str, list[Read]]  # the neediest first
    declared: dict[str, list[Declared]]  # comments are left out
    commented: set[str]
    package_of: Callable[[str], str]
    with_properties: set[str]  # the packages that have Spring properties of their own


def variables(facts: Facts) -> Variables:
    found = Variables({}, {}, set(), facts.package_of, set())
    reads = [*facts.of(Read), *_through_helpers(facts), *_through_constants(facts)]
    checked = {(read.path, read.name) for read in reads if read.need == "tested"}
    checked_near = {(facts.package_of(path), name) for path, name in checked}

    def softened(read: Read) -> Read:
        """Code that checks for a variable in one place is likely to be behind that check in another."""
        if read.need == "plain" and not read.by_compose and (facts.package_of(read.path), read.name) in checked_near:
            return replace(read, need="tested")
        return replace(read, need="plain") if read.need == "required" and (read.path, read.name) in checked else read

    for read in sorted(map(softened, reads), key=lambda read: _NEEDS.index(read.need)):
        found.reads.setdefault(read.name, []).append(read)
    for variable in facts.of(Declared):
        if variable.origin == "comment":
            found.commented.add(variable.name)
        else:
            found.declared.setdefault(variable.name, []).append(variable)
        if variable.origin == "properties":
            found.with_properties.add(facts.package_of(variable.path))
    return found


def _through_helpers(facts: Facts) -> Iterator[Read]:
    helpers: dict[str, Need] = {}
    for helper in facts.of(Helper):  # one that both tests and reads is as strict as its strictest read
        helpers[helper.name] = min(helper.need, helpers.get(helper.name, "defaulted"), key=_NEEDS.index)
    for call in facts.of(HelperCall):
        if need := helpers.get(call.helper) or call.library:
            is_softened = call.usage == "defaulted" or (need != "required" and call.usage != "plain")
            yield Read(call.path, call.line, call.name, call.usage if is_softened else need)


def _through_constants(facts: Facts) -> Iterator[Read]:
    for read in facts.of(ConstantRead):
        if (constant := shared_constant(facts, read.constant, read.path)) and not constant.value.isdigit():
            yield Read(read.path, read.line, constant.value, read.need)


def suppliers(read: Read, known: Variables) -> list[Declared]:
    declared = known.declared.get(read.name, []) or known.declared.get(read.name.upper(), [])
    if read.spelled and (package := known.package_of(read.path)) in known.with_properties:
        return [v for v in declared if v.origin != "properties" or known.package_of(v.path) == package]
    return [variable for variable in declared if variable.origin in _FEEDS_COMPOSE] if read.by_compose else declared


def is_needed(read: Read) -> bool:
    return read.need in ("required", "plain")


def is_ambient(name: str) -> bool:
    """Set by the system, a framework or a hosting platform."""
    return bool(_AMBIENT.fullmatch(name))


def is_credential(name: str) -> bool:
    return bool(_CREDENTIAL.fullmatch(name))


def is_side_program(read: Read) -> bool:
    """A script or an example, which whoever runs it gives its variables."""
    return bool(_SIDE_PROGRAM.search(read.path))


def spelled(fact: Read | Declared) -> str:
    return fact.spelled or fact.name
