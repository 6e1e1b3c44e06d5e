import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pice_tui.dag import Edge, cell_width, draw, node_rows

SHOP = {"database": [], "backend": [], "api": ["database", "backend"], "frontend": ["api"], "docs": []}


def lines(rows):
    return ["".join(segment.text for segment in row) for row in rows]


def edges_of(graph):
    return {Edge(on, name) for name, ons in graph.items() for on in ons}


@st.composite
def graphs(draw_from):
    size = draw_from(st.integers(1, 12))
    graph = {
        f"n{i}": [f"n{j}" for j in draw_from(st.sets(st.integers(0, i - 1), max_size=3))] if i else []
        for i in range(size)
    }
    return dict(draw_from(st.permutations(list(graph.items()))))


def test_left_to_right_where_it_fits():
    assert lines(draw(SHOP, {}, 80)) == ["database ─┬─ api ─── frontend", "backend ──╯", "docs"]


def test_lanes_where_it_does_not():
    rows = draw(SHOP, {}, 20)
    assert lines(rows) == ["╭──── database", "▾──── backend", "╰─┬─▸ api", "  ╰─▸ frontend", "      docs"]
    assert node_rows(rows)["api"] == 2


def test_lanes_where_one_junction_would_show_an_edge_that_is_not():
    rows = draw({"a": [], "b": [], "c": ["a", "b"], "d": ["b"]}, {}, 80)
    assert sorted(node_rows(rows).values()) == [0, 1, 2, 3]


def test_a_broken_edge_shows_without_colour():
    assert lines(draw(SHOP, {}, 80, [("api", "backend")]))[:2] == ["database ─┳━ api ─── frontend", "backend ━━┛"]


@pytest.mark.parametrize("shape", ["chain", "fan", "random"])
def test_thirty_layers_keep_their_names_and_lines_in_36_columns(shape):
    names, sample = [f"service-{n}" for n in range(30)], random.Random(3).sample
    graph = {
        name: {
            "chain": names[n - 1 : n],
            "fan": names[1:n] if n == 29 else names[:1],
            "random": sample(names[:n], min(n, 2)),
        }[shape]
        if n
        else []
        for n, name in enumerate(names)
    }
    text = lines(draw(graph, {}, 36))
    assert {line.split()[-1] for line in text} == set(names)
    assert not any("←" in line for line in text)


@given(graphs(), st.integers(1, 70))
def test_every_node_is_drawn_once_within_the_width(graph, width):
    rows = draw(graph, {name: f"✓ 層{name}" for name in graph}, width)
    assert sorted(segment.node for row in rows for segment in row if segment.node) == sorted(graph)
    assert max(map(cell_width, lines(rows))) <= width
    if width > 30:
        assert {edge for row in rows for segment in row for edge in segment.edges} == edges_of(graph)


@given(graphs())
def test_lines_that_touch_join_only_nodes_that_depend_on_each_other(graph):
    """In either form, whatever shares a piece of line on its way to a node is a dependency of that node."""
    for row in draw(graph, {}, 200):
        for segment, following in zip(row, row[2:], strict=False):
            if following.node and segment.text.endswith("▸"):
                assert {e.dependency for e in segment.edges if e.dependent == following.node} == set(
                    graph[following.node]
                )
            elif following.node and segment.edges and graph[following.node]:
                assert segment.edges == {Edge(on, following.node) for on in graph[following.node]}
