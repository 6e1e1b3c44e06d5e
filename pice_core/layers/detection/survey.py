"""What is in each folder of a repository, and below it."""

from collections import Counter, defaultdict
from functools import cache

from pice_core.layers.detection.names import Name, Names
from pice_core.layers.detection.packages import Listing, ancestry, parent_of
from pice_core.layers.detection.rulebook import rulebook

_CLIENT_SHARE_OF_VIEWS = 0.25
_FEW_VIEWS = 4


def name_of(folder: str) -> str:
    return folder[len(parent_of(folder)) : -1]


class Survey:
    def __init__(self, listing: Listing):
        self.groups: dict[str, dict[Name, list[str]]] = {}  # each folder's files, by what their names allow
        self.named_alike: Counter[Name] = Counter()
        self.code_below: defaultdict[str, int] = defaultdict(int)
        self.subfolders: defaultdict[str, list[str]] = defaultdict(list)
        self._views_below: defaultdict[str, int] = defaultdict(int)
        self.names_inside = cache(self._names_inside)
        read, languages = Names().read, rulebook().languages
        for folder, names in listing.items():
            groups = self.groups[folder] = {}
            for name in names:
                groups.setdefault(read(name), []).append(name)
            views = code = 0
            for each, alike in groups.items():
                self.named_alike[each] += len(alike)
                views += len(alike) * (each.kind == "view")
                code += len(alike) * (each.kind in languages)
            for above in filter(None, ancestry(folder)):
                if above not in self.code_below:
                    self.subfolders[parent_of(above)].append(above)
                self._views_below[above] += views
                self.code_below[above] += code

    def _names_inside(self, folder: str) -> set[str]:
        """Of its subfolders, in lower case."""
        return {inner[len(folder) : -1].lower() for inner in self.subfolders.get(folder, ())}

    def has_many_views(self, folder: str) -> bool:
        views = self._views_below[folder]
        return views > max(_CLIENT_SHARE_OF_VIEWS * (views + self.code_below[folder]), _FEW_VIEWS)
