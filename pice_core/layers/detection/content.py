"""Reads a sample of the files whose path left their layer unsure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from pice_core.layers.detection.packages import ancestry, head
from pice_core.layers.detection.placement import Placed
from pice_core.layers.detection.rulebook import Sign, rulebook

_BYTES_READ = 8_000
_MOST_BYTES_READ = 3_000_000  # in all, shallow folders first
_COST_OF_OPENING = 1_000
_FIRST_SAMPLE = 8  # of a folder's files; if none of them shows a sign, the rest are not read
_MOST_IN_A_FOLDER = 40
_MOST_OF_A_FOLDER = 0.6
_MOST_JOINING = 8  # for each layer: more would make layers.toml a list of files
_IS_TEST = re.compile(r"(?:^|/)(?:_*tests?_*/|spec/|test_)|[._](?:test|spec)\.|Tests?[./]|__init__")


def read_signs(root: Path, placed: Iterable[Placed]) -> list[Placed]:
    """A file that joins a second layer is in the result twice."""
    signs: defaultdict[str, list[Sign]] = defaultdict(list)
    for sign in rulebook().signs:
        for kind in sign.kinds.split():
            signs[kind].append(sign)
    result, joining = [], []
    unsure: defaultdict[tuple[str, str], list[Placed]] = defaultdict(list)
    for group in placed:
        if group.unsure and group.kind in signs:
            unsure[group.folder, group.kind].append(group)
        else:
            result.append(group)
    reader = _Reader(root)
    homes: dict[tuple[str, str], str] = {}
    for (folder, kind), groups in sorted(unsure.items(), key=lambda item: item[0][0].count("/")):
        if home := next((above for above in ancestry(folder) if (above, kind) in homes), None):
            result += [group._replace(layer=homes[home, kind], convention="") for group in groups]
            continue
        shown = reader.signs_in([folder + name for group in groups for name in group.names], signs[kind])
        votes = Counter(sign.layer for sign in shown.values() if sign)
        layer, number = votes.most_common(1)[0] if votes else ("", 0)
        if any(sign and sign.layer == layer and _is_home(folder, sign) for sign in shown.values()):
            homes[folder, kind] = layer
        if (folder, kind) in homes or (folder and number > 1 and number >= _MOST_OF_A_FOLDER * len(shown)):
            result += [group._replace(layer=layer, convention="") for group in groups]
            continue
        for group in groups:
            moved = set()
            for single, sign in _singles(group, shown) if votes else ():
                if sign.alone == "moves":
                    result.append(single)
                    moved.update(single.names)
                elif sign.alone == "joins":
                    joining.append(single)
            result.append(group._replace(names=[n for n in group.names if n not in moved]) if moved else group)
    joined = Counter(single.layer for single in joining)
    return result + [single for single in joining if joined[single.layer] <= _MOST_JOINING]


def _is_home(folder: str, sign: Sign) -> bool:
    return folder[:-1].rpartition("/")[2].lower() in sign.homes.split()


def _singles(group: Placed, shown: dict[str, Sign | None]) -> Iterator[tuple[Placed, Sign]]:
    for name in group.names:
        if (sign := shown.get(group.folder + name)) and sign.layer != group.layer:
            yield group._replace(names=[name], layer=sign.layer, convention=""), sign


class _Reader:
    def __init__(self, root: Path):
        self._root = root
        self._left = _MOST_BYTES_READ

    def signs_in(self, paths: list[str], signs: list[Sign]) -> dict[str, Sign | None]:
        """The first sign that each file shows, for as many of them as are worth reading."""
        shown: dict[str, Sign | None] = {}
        for path in paths if self._left > 0 else ():
            if len(shown) == (_MOST_IN_A_FOLDER if any(shown.values()) else _FIRST_SAMPLE):
                break
            if not _IS_TEST.search(path):
                text = head(self._root / path, _BYTES_READ)
                self._left -= len(text) + _COST_OF_OPENING
                shown[path] = next((sign for sign in signs if re.search(sign.pattern, text)), None)
        return shown
