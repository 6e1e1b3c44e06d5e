"""config_mismatch: variables that code needs, against those that are declared."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from pice_core.seams.checks.links import Link, broken
from pice_core.seams.checks.services import Service
from pice_core.seams.checks.stacks import config_named, each_service, is_base_file
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.problems import Located, Problem
from pice_core.seams.readers.facts import Declared, Helper, HelperCall, Need, Read

T = TypeVar("T", Read, Declared)

_NEEDS: tuple[Need, ...] = ("required", "plain", "tested", "defaulted")
# Set by the system, a framework or a hosting platform.
_AMBIENT = re.compile(
    r"HOME|PATH|PWD|UID|GID|USER(?:NAME|PROFILE)?|LOGNAME|SHELL|TERM|LANG|TZ|TE?MP(?:DIR)?|HOSTNAME|PORT|CI|EDITOR|DISPLAY"
    r"|(?:NODE|RAILS|RACK|VIRTUAL)_ENV|MODE|DEV|PROD|SSR|BASE_URL|NEXT_(?:RUNTIME|PHASE)|(?:LOCAL)?APPDATA|OUT_DIR|TARGET|PROFILE"
    r"|(?:HTTPS?|NO)_PROXY|GO(?:PATH|ROOT|OS|ARCH)|JAVA_HOME|PYTHONPATH|DJANGO_SETTINGS_MODULE|AWS_(?:DEFAULT_)?REGION|DYNO"
    r"|(?:GITHUB|RUNNER|CI|VERCEL|NETLIFY|RENDER|RAILWAY|FLY|HEROKU|CARGO|KUBERNETES|XDG|LC|AWS_LAMBDA|K|npm|BUNDLE|COMPOSE)_"
    r"(?!\w*(?:SECRET|CLIENT|APP_ID|KEY))\w+|VERCEL|(?:RANDOM|JAVA|USER|PROJECT|PYTHON|NODE|RUBY|PHP)_(?:VALUE|UUID|INT|DIR|HOME|VERSION)"
)
_CREDENTIAL = re.compile(r"(?:JWT|AUTH|SESSION|OAUTH)_\w+|\w+_(?:SECRET|TOKEN)")
_SIDE_PROGRAM = re.compile(
    r"(?:^|/)(?:scripts?|tools?|examples?|samples?|docs?|bench\w*|hack|contrib|\.\w+|tasks)/(?!.*env)|\.rake$"
)
_FEEDS_COMPOSE = ("env file", "ci", "script", "comment")


class Variables(NamedTuple):
    reads: dict[str, list[Read]]  # the neediest first
    declared: dict[str, list[Declared]]  # comments are left out
    commented: set[str]


def variables(facts: Facts) -> Variables:
    found = Variables({}, {}, set())
    reads = [*facts.of(Read), *_through_helpers(facts)]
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
    return found


def _through_helpers(facts: Facts) -> Iterator[Read]:
    helpers: dict[str, Need] = {}
    for helper in facts.of(Helper):  # one that both tests and reads is as strict as its strictest read
        helpers[helper.name] = min(helper.need, helpers.get(helper.name, "defaulted"), key=_NEEDS.index)
    for call in facts.of(HelperCall):
        if need := helpers.get(call.helper) or call.library:
            is_softened = call.usage == "defaulted" or (need != "required" and call.usage != "plain")
            yield Read(call.path, call.line, call.name, call.usage if is_softened else need)


def _suppliers(read: Read, known: Variables) -> list[Declared]:
    declared = known.declared.get(read.name, []) or known.declared.get(read.name.upper(), [])
    return [variable for variable in declared if variable.origin in _FEEDS_COMPOSE] if read.by_compose else declared


def has_variables(facts: Facts) -> bool:
    return bool(facts.derived(variables).reads)


def is_credential(name: str) -> bool:
    return bool(_CREDENTIAL.fullmatch(name))


class Rename(NamedTuple):
    old: str
    new: str
    problem: Problem


def renames(facts: Facts, base: Facts) -> list[Rename]:
    """Names that one side changed while the other kept them. Even a read with a default then misses its value."""
    now, then = facts.derived(variables), base.derived(variables)
    found = []
    for old, new in _swapped_reads(facts, base):
        kept = _suppliers(old, now)
        if kept and not _suppliers(new, now) and not _AMBIENT.fullmatch(new.name):
            message = (
                f"`{_spelled(new)}` is read in place of `{_spelled(old)}`, but `{_spelled(old)}` is what is declared."
            )
            is_sure = new.need in ("required", old.need) and _resembles(old.name, new.name)
            takes_its_place = new.need == "required" or (new.need == old.need == "plain" and new.line == old.line)
            if is_sure or (takes_its_place and old.name not in now.reads):
                found.append(
                    Rename(
                        old.name,
                        new.name,
                        Problem(("renamed", old.name, new.name), message, new, kept, "Rename it on both sides."),
                    )
                )
    for was, variable in _swaps(then.declared, now.declared, _edited(facts, base)):
        readers = [read for read in now.reads.get(was.name, []) if was in _suppliers(read, then)]
        if (
            readers
            and variable.name not in now.reads
            and (_resembles(was.name, variable.name) or (was.line, was.value) == (variable.line, variable.value))
            and was.origin not in ("ci", "script")
        ):
            message = f"`{variable.name}` is declared in place of `{was.name}`, but `{was.name}` is what is read."
            problem = Problem(
                ("renamed", was.name, variable.name), message, variable, readers, "Rename it on both sides."
            )
            found.append(Rename(was.name, variable.name, problem))
    return found


def _edited(facts: Facts, base: Facts) -> set[str]:
    return {path for path in facts.files.keys() & base.files.keys() if facts.files[path] != base.files[path]}


def _swapped_reads(facts: Facts, base: Facts) -> Iterator[tuple[Read, Read]]:
    return _swaps(base.derived(variables).reads, facts.derived(variables).reads, _edited(facts, base))


def _spelled(read: Read) -> str:
    return read.spelled or read.name


def _swaps(old: dict[str, list[T]], new: dict[str, list[T]], paths: set[str]) -> Iterator[tuple[T, T]]:
    """Each name that a file or container lost, with the most similar one that it gained."""
    sides: list[dict[tuple[str, str], dict[str, T]]] = [defaultdict(dict), defaultdict(dict)]
    for side, by_name in zip(sides, (old, new), strict=True):
        for fact in (fact for same in by_name.values() for fact in same if fact.path in paths):
            side[fact.path, getattr(fact, "owner", "")].setdefault(fact.name, fact)
    for site, after in sides[1].items():
        before = sides[0][site]
        lost = [fact for name, fact in before.items() if name not in after]
        for gained in (fact for name, fact in after.items() if name not in before and lost):
            yield max(lost, key=lambda fact: (_likeness(fact.name, gained.name), -abs(fact.line - gained.line))), gained


def _likeness(one: str, other: str) -> float:
    import difflib

    return difflib.SequenceMatcher(None, one, other).ratio()


def _resembles(one: str, other: str) -> bool:
    return _likeness(one, other) >= 0.6 or one in other or other in one


def find_mismatches(facts: Facts, base: Facts) -> Iterator[Problem]:
    if facts is base:  # each step below sets the change against the base itself
        return
    renamed = renames(facts, base)
    yield from (rename.problem for rename in renamed if not is_credential(rename.old))
    settled = {name for rename in renamed for name in (rename.old, rename.new)}
    old_gaps = {problem.key[-1] for problem in _undeclared(base, base)}
    settled |= {
        new.name for old, new in _swapped_reads(facts, base) if old.name in old_gaps and _resembles(old.name, new.name)
    }
    undeclared = [problem for problem in _undeclared(facts, base) if problem.key[-1] not in old_gaps]
    unsupplied = broken(list(_supplies(facts)), list(_supplies(base)))
    # One finding for each name: the weightiest.
    for problem in sorted(
        (*undeclared, *_dropped_from_env_files(facts, base), *unsupplied), key=lambda p: not p.understood
    ):
        if problem.key[-1] not in settled:
            settled.add(problem.key[-1])
            yield problem


def _undeclared(facts: Facts, base: Facts) -> Iterator[Problem]:
    now, then = facts.derived(variables), base.derived(variables)
    is_remote = any(variable.value == "remote" for variable in now.declared.get("SPRING_CONFIG_IMPORT", []))
    for name, reads in now.reads.items():
        read = next((read for read in reads if read.need != "defaulted" and not _suppliers(read, now)), None)
        if read is None or (_AMBIENT.fullmatch(name) and name not in then.declared):
            continue
        was = [variable for variable in _suppliers(read, then) if variable.origin != "script"]
        if was and name in then.reads:
            message = f"`{_spelled(read)}` is still read, and is no longer declared anywhere."
            is_sure = read.need == "required" or (read.need == "plain" and any(v.origin != "ci" for v in was))
            if is_sure or (read.need == "plain" or name not in now.commented):
                yield Problem(
                    ("undeclared", name),
                    message,
                    read,
                    was,
                    "Declare it again, or stop reading it.",
                    is_sure and not _AMBIENT.fullmatch(name),
                )
        elif read.need == "required" or (read.need == "plain" and name not in now.commented):
            homes = _homes(facts, read)
            is_doubtful = _SIDE_PROGRAM.search(read.path) or name in now.commented or (read.spelled and is_remote)
            is_sure = bool(homes) and not is_doubtful and (read.need == "required" or _declares_all(base, read))
            how = "required" if read.need == "required" else "read with no default"
            message = f"`{_spelled(read)}` is {how}, and nothing declares it."
            where = f"Declare it in {homes[0].path}" if homes else "Declare it in an env file"
            yield Problem(("undeclared", name), message, read, homes, f"{where}, or give it a default.", is_sure)


def _homes(facts: Facts, read: Read) -> Sequence[Located]:
    """Where the variables near this one are declared, the likeliest place first."""
    homes = facts.derived(_Homes).of(read)
    if homes or read.by_compose or read.spelled:
        return homes
    return [service.container for _, service in each_service(facts) if service.runs(read.path)][:1]


class _Homes:
    def __init__(self, facts: Facts):
        self._facts = facts
        self._found: dict[tuple[str, bool, bool], list[Declared]] = {}

    def of(self, read: Read) -> list[Declared]:
        key = (self._facts.package_of(read.path), read.by_compose, bool(read.spelled))
        if key not in self._found:
            origins = ("properties",) if read.spelled else ("env file",) if read.by_compose else _HOME_ORIGINS
            neighbours = {other.name for other in self._facts.under(Read, key[0])}
            by_file = defaultdict(list)
            for variable in self._facts.of(Declared):
                is_near = variable.origin in origins[:1] and is_within(read.path, self._facts.package_of(variable.path))
                if variable.origin in origins and (is_near or variable.name in neighbours):
                    by_file[variable.path].append(variable)
            ranked = sorted(
                by_file.values(),
                key=lambda same: (same[0].origin not in origins[:2], -len({v.name for v in same} & neighbours)),
            )
            self._found[key] = [same[-1] for same in ranked[:3]]
        return self._found[key]


_HOME_ORIGINS = ("env file", "container", "config map", "platform", "image")


def _declares_all(base: Facts, read: Read) -> bool:
    """Whether this package has so far declared every variable that it reads with no check and no default."""
    return not read.by_compose and base.package_of(read.path) in base.derived(_thorough_packages)


def _thorough_packages(facts: Facts) -> set[str]:
    known, tally = facts.derived(variables), defaultdict(list)
    for name, reads in known.reads.items():
        if not _AMBIENT.fullmatch(name):
            for package in {facts.package_of(r.path) for r in reads if r.need in _NEEDS[:2] and not r.by_compose}:
                tally[package].append(name in known.declared)
    return {package for package, declared in tally.items() if len(declared) >= 2 and all(declared)}


def _dropped_from_env_files(facts: Facts, base: Facts) -> Iterator[Problem]:
    """Declared elsewhere still, but whoever starts from this file no longer gets it."""
    now, then = facts.derived(variables), base.derived(variables)
    for name, earlier in then.declared.items():
        before, after = ({v.path for v in same} for same in (earlier, now.declared.get(name, [])))
        if not after or after - before or _AMBIENT.fullmatch(name):  # gone altogether, or moved
            continue
        for was in earlier:
            if was.origin in ("env file", "platform") and was.path not in after and facts.under(Declared, was.path):
                reads = [
                    read for read in now.reads.get(name, []) if read.need in _NEEDS[:2] and _is_for(facts, was, read)
                ]
                beside = [path for path in after if posixpath.dirname(path) == posixpath.dirname(was.path)]
                if reads and not any(was.path.startswith(f"{path}.") for path in beside):
                    # A variant of a Compose file is often given its variables by whoever runs it.
                    reads.sort(key=lambda read: read.by_compose and not is_base_file(read.path))
                    is_variant = reads[0].by_compose and not is_base_file(reads[0].path)
                    is_sure = not is_variant and (reads[0].need == "required" or was.origin == "env file")
                    message = f"`{name}` is still read, and {was.path} no longer declares it."
                    yield Problem(
                        ("dropped", was.path, name),
                        message,
                        reads[0],
                        [was],
                        "Declare it again, or stop reading it.",
                        is_sure,
                    )


def _is_for(facts: Facts, variable: Declared, read: Read) -> bool:
    return is_within(read.path, facts.package_of(variable.path)) and not _SIDE_PROGRAM.search(read.path)


def _supplies(facts: Facts) -> Iterator[Link]:
    """Each variable that a service's code needs, and whether that service is given it."""
    known = facts.derived(variables)
    needed = defaultdict(list)
    for read in (read for reads in known.reads.values() for read in reads):
        if read.need in _NEEDS[:2] and not (read.by_compose or read.spelled or _SIDE_PROGRAM.search(read.path)):
            needed[facts.package_of(read.path)].append(read)
    for stack, service in each_service(facts):
        yield from _key_references(facts, stack.path, service)
        if service.has_unseen_variables or stack.is_open:
            continue
        yield from _image_needs(stack.path, service)
        packages = [package for package in needed if service.runs(package or ".")]
        reads = [read for package in packages for read in needed[package] if service.runs(read.path)]
        supplied_files = {read.path for read in reads if read.need == "required" and read.name in service.own_env}
        for read in {read.name: read for read in reversed(reads)}.values():
            if _AMBIENT.fullmatch(read.name) and read.name not in service.env:
                continue
            in_image = [v for v in known.declared.get(read.name, []) if v.origin == "script" and service.runs(v.path)]
            is_expected = read.need == "required" and read.path in supplied_files and not service.container.mounts
            yield Link(
                (stack.path, service.name, read.name),
                read.name,
                read.name in service.env or bool(in_image),
                read,
                [service.env.get(read.name, service.container)],
                f"`{read.name}` is read by `{service.name}`, and {service.container.path} does not set it.",
                "Add it to the service's environment, or give it a default.",
                "warn" if is_expected else "ignore",
            )


def _image_needs(stack: str, service: Service) -> Iterator[Link]:
    if service.known and service.known.needs and "/" not in service.image:
        given = [variable for name, variable in service.env.items() if re.fullmatch(service.known.needs, name)]
        name = service.known.needs.partition("|")[0]
        message = f"The image of `{service.name}` will not start without `{name}`, and nothing sets it."
        place = service.container.image or service.container
        yield Link(
            (stack, service.name, name),
            name,
            bool(given),
            place,
            given,
            message,
            "Add it to the service's environment.",
        )


def _key_references(facts: Facts, folder: str, service: Service) -> Iterator[Link]:
    for key in service.container.key_refs:
        if config := config_named(facts, key.label, folder):
            keys: Sequence[Declared] = [v for v in facts.under(Declared, config.path) if v.owner == config.name]
            yield Link(
                (folder, service.name, key.label),
                key.text,
                any(variable.name == key.text for variable in keys),
                key,
                [next((variable for variable in keys if variable.name == key.text), config)],
                f"`{service.name}` takes the key `{key.text}` from `{key.label}`, which has no such key.",
                "Add the key, or correct its name.",
                "fail" if keys and "$" not in key.text and "templates/" not in config.path else "ignore",
            )
