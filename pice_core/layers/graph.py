"""The graph of layers, given as each layer's name with the names that it depends on."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rustworkx

type Dependencies = Mapping[str, Sequence[str]]


def _graph(dependencies: Dependencies) -> rustworkx.PyDiGraph[str, None]:
    """Edges run from a dependency to its dependent."""
    import rustworkx

    graph: rustworkx.PyDiGraph[str, None] = rustworkx.PyDiGraph()
    nodes = {name: graph.add_node(name) for name in dependencies}
    graph.add_edges_from_no_data([(nodes[on], nodes[name]) for name in nodes for on in dependencies[name]])
    return graph


def find_cycle(dependencies: Dependencies) -> list[str]:
    import rustworkx

    graph = _graph(dependencies)
    return [graph[node] for node in reversed(next(rustworkx.simple_cycles(graph), []))]


def cohorts(dependencies: Dependencies) -> list[list[str]]:
    """First the layers that depend on nothing, then those that depend only on earlier ones."""
    import rustworkx

    graph = _graph(dependencies)
    return [sorted(graph[node] for node in nodes) for nodes in rustworkx.topological_generations(graph)]


def mermaid(dependencies: Dependencies) -> str:
    """A flowchart whose arrows run from a dependency to its dependent. Names are labels, so none can be syntax."""
    ids = {name: f"n{number}" for number, name in enumerate(dependencies)}
    labels = {name: "".join(c if c.isalnum() or c in " -_." else f"#{ord(c)};" for c in name) for name in ids}
    nodes = [f'    {ids[name]}["{labels[name]}"]' for name in ids]
    edges = [f"    {ids[on]} --> {ids[name]}" for name in ids for on in dependencies[name]]
    return "\n".join(["flowchart LR", *nodes, *edges])
