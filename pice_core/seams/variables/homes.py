"""Where a new variable should be declared."""

from collections import defaultdict
from collections.abc import Sequence

from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Declared, Origin, Read
from pice_core.seams.variables.known import variables

_HOMES: tuple[Origin, ...] = ("env file", "container", "config map", "platform", "image")


class Homes:
    """Where the variables near a read are declared, the likeliest place first."""

    def __init__(self, facts: Facts):
        self._facts = facts
        self._found: dict[tuple[str, tuple[Origin, ...]], list[Declared]] = {}

    def of(self, read: Read) -> Sequence[Located]:
        origins: tuple[Origin, ...] = ("properties",) if read.spelled else _HOMES[:1] if read.by_compose else _HOMES
        key = (self._facts.package_of(read.path), origins)
        if key not in self._found:
            self._found[key] = self._rank(*key)
        if self._found[key] or origins != _HOMES:
            return self._found[key]
        return [service.container for _, service in each_service(self._facts) if service.runs(read.path)][:1]

    def _rank(self, package: str, origins: tuple[Origin, ...]) -> list[Declared]:
        reads = self._facts.derived(variables).reads
        neighbours = {name for name, same in reads.items() if any(is_within(read.path, package) for read in same)}
        by_file = defaultdict(list)
        for variable in (variable for variable in self._facts.of(Declared) if variable.origin in origins):
            is_above = variable.origin == origins[0] and is_within(package, self._facts.package_of(variable.path))
            if is_above or variable.name in neighbours:
                by_file[variable.path].append(variable)

        def unlikeliness(same: list[Declared]) -> tuple[bool, int, int]:
            shared = {variable.name for variable in same} & neighbours
            return (
                same[0].origin not in origins[:2] or "test" in same[0].path,
                same[0].path.count("/") > package.count("/") + 1,
                -len(shared),
            )

        return [same[-1] for same in sorted(by_file.values(), key=unlikeliness)[:3]]
