"""What a change did to variables. A name that either tree declares is looked for wherever it may be read."""

import re
from dataclasses import dataclass
from functools import cached_property

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.files import SOURCE
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.variables.bindings import Bound, bound_reads, overridden_properties
from pice_core.seams.variables.facts import Mention
from pice_core.seams.variables.known import Variables, guesses, variables
from pice_core.seams.variables.swaps import Swap, swaps


class Change:
    def __init__(self, facts: Facts, base: Facts):
        self.facts, self.base = facts, base
        paths = facts.files.keys() | base.files.keys()
        self.touched = {path for path in paths if facts.files.get(path) != base.files.get(path)}
        self.edited = {path for path in self.touched if path in facts.files and path in base.files}
        now, then = facts.derived(variables), base.derived(variables)
        self._declared = now.declared.keys() | then.declared.keys()
        self.now, self.then = self._with_guesses(facts), self._with_guesses(base)
        self._bind()

    def _with_guesses(self, facts: Facts) -> Variables:
        known = facts.derived(variables)
        reads = dict(known.reads)
        for guess in guesses(facts, lambda path, name: name in self._declared or path in self.edited):
            reads[guess.name] = [*reads.get(guess.name, []), guess]
        return known._replace(reads=reads)

    def _bind(self) -> None:
        """Finds the keys for the names that no code spells."""
        unread = self._declared - self.then.reads.keys() - self.now.reads.keys()
        declared = (*self.base.of(Declared), *self.facts.of(Declared))
        given = [v for v in declared if v.name in unread and v.origin not in ("script", "ci", "comment")]
        names, as_variables = {v.name for v in given}, {v.name for v in given if v.origin != "properties"}
        for facts, known in ((self.base, self.then), (self.facts, self.now)) if given else ():
            for read in (*overridden_properties(facts, as_variables), *bound_reads(facts, names, self.then.declared)):
                known.reads[read.name] = [*known.reads.get(read.name, []), read]

    @cached_property
    def local_defaults(self) -> set[tuple[str, str]]:
        """The files and names whose default is an address on the same host, which in a container is none."""
        return {(mention.path, mention.name) for mention in self.facts.of(Mention) if mention.is_local}

    def service_of(self, variable: Declared) -> Service | None:
        return self._services.get((variable.path, variable.owner, variable.name))

    @cached_property
    def _services(self) -> dict[tuple[str, str, str], Service]:
        return {
            (variable.path, variable.owner, variable.name): service
            for facts in (self.base, self.facts)
            for _, service in each_service(facts)
            for variable in service.own_env.values()
            if variable.origin == "container"
        }

    def is_ours(self, service: Service) -> bool:
        """It runs this project's code: it is built from it, or most of its variables are read by it."""
        if service.folders or service.known or service.container.context is not None:
            return bool(service.folders) or not service.known
        reads = (self.then.reads.get(name) or self.now.reads.get(name, []) for name in service.own_env)
        return sum(any(not read.by_compose for read in same) for same in reads) >= max(len(service.own_env) / 2, 2)

    def is_for_us(self, variable: Declared) -> bool:
        service = self.service_of(variable)
        return service is None or self.is_ours(service)

    def may_reach(self, variable: Declared, read: Read) -> bool:
        """Not if it is for a stock image, or for one that it is named after, as `MEILI_MASTER_KEY` is."""
        service = self.service_of(variable)
        if service is None or is_mounted(service, read.path):
            return True
        if self.is_ours(service):
            is_in_a_package = service.folders and re.search(SOURCE, read.path) and self.facts.package_of(read.path)
            return not is_in_a_package or service.runs(read.path) or self._is_shared(read.path)
        return not (service.known or isinstance(read, Bound) or variable.name.split("_")[0].lower() in service.image)

    def _is_shared(self, path: str) -> bool:
        """A library, since no service runs it alone."""
        return not any(service.runs(path) for _, service in each_service(self.facts))

    def served_by(self, variable: Declared, reads: list[Read]) -> list[Read]:
        """An env file that feeds Compose serves only that, as long as each container still gets the name."""
        feeds_compose = any(read.by_compose for read in self.then.reads.get(variable.name, []))
        is_passed_on = any(other.origin == "container" for other in self.now.declared.get(variable.name, []))
        is_indirect = variable.origin == "env file" and feeds_compose and is_passed_on
        is_only_for_compose = is_indirect and not self._is_lost_by_a_service(variable)
        return [read for read in reads if read.by_compose or not is_only_for_compose]

    def _is_lost_by_a_service(self, variable: Declared) -> bool:
        """By one of ours that takes the whole env file."""
        had_it = {
            (stack.path, service.name)
            for stack, service in each_service(self.base)
            if service.own_env.get(variable.name) == variable and self.is_ours(service)
        }
        return any(
            (stack.path, service.name) in had_it and variable.name not in service.env
            for stack, service in each_service(self.facts)
        )

    @cached_property
    def swapped_reads(self) -> list[Swap[Read]]:
        return list(swaps(self.then.reads, self.now.reads, self.edited))

    @cached_property
    def swapped_declarations(self) -> list[Swap[Declared]]:
        return list(swaps(self.then.declared, self.now.declared, self.edited))


def is_mounted(service: Service, path: str) -> bool:
    """As a template or a script is into a stock image."""
    is_for_the_image = bool(service.known) and not re.search(SOURCE, path)
    return is_for_the_image and any(is_within(path, place) for place in service.brought)


@dataclass(frozen=True)
class _Since:
    base: Facts

    def __call__(self, facts: Facts) -> Change:
        return Change(facts, self.base)


def change_of(facts: Facts, base: Facts) -> Change:
    """Worked out once for both checks."""
    return facts.derived(_Since(base))
