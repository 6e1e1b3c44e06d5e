import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pice_core.documents.formats import parse_toml
from pice_core.documents.problems import InvalidFile
from pice_core.layers.definition import read_layers
from pice_core.layers.globs import literal, matcher, mistake


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("src/**", "src/a/b.py", True),
        ("src/**", "srcs/a.py", False),
        ("src/*.py", "src/a/b.py", True),
        ("*.py", ".hidden/a.py", True),
        ("**/*.go", "main.go", True),
        ("**/db/**", "db/a.sql", True),
        ("**/db/**", "mydb/a.sql", False),
        ("a/**/b/**/c", "a/b/c", True),
        ("a/**/b/**/c", "a/x/b/y/b/zc", False),
        ("Dockerfile", "web/Dockerfile", False),
        ("SRC/**", "src/a", False),
        ("v[0-9]/?.txt", "v1/a.txt", True),
        ("v[!0-9]/*", "v1/a", False),
        ("a[*]", "a*", True),
        ("a[*]", "ab", False),
        ("app/[[]id]/**", "app/[id]/page.tsx", True),
        ("app/**", "app/new\nline", True),
    ],
)
def test_matching(glob, path, matches):
    assert bool(matcher([glob])(path)) is matches


names = st.text("ab*?", min_size=1, max_size=4).filter(lambda name: "**" not in name)


@given(
    st.lists(names | st.just("**"), min_size=1, max_size=5),
    st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=6),
)
def test_agrees_with_a_pattern_that_backtracks(segments, folders):
    glob, path = "/".join(segments), "/".join(folders)
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": ".*", "?": "."}
    plain = re.sub(r"\*\*/|\*\*|\*|\?", lambda found: wild[found[0]], glob)
    assert bool(matcher([glob])(path)) == bool(re.fullmatch(plain, path))


def test_a_glob_full_of_stars_still_answers():
    assert not matcher(["**/a/" * 60 + "*a" * 60 + "b"])("a/" * 200 + "a" * 200)


@given(st.lists(st.text("a[]{},*?!\\ é\n-^", min_size=1, max_size=6), min_size=1, max_size=3).map("/".join))
def test_a_literal_is_accepted_and_matches_its_path(path):
    assert mistake(literal(path)) is None
    assert matcher([literal(path)])(path)


@pytest.mark.parametrize(
    ("glob", "advice"),
    [
        ("src/*.{ts,tsx}", "braces"),
        ("!src/**", "exclude"),
        ("./src/**", "plain path"),
        ("/src/**", "plain path"),
        ("src/", "add `**`"),
        ("src\\app\\*", "backslash"),
        ("src/[ab", "never closed"),
        ("src/**.py", "inside a name"),
        ("app/[id]/**", "`[[]id]`"),
        ("app/[...slug]/page.tsx", "`[[]...slug]`"),
        ("", "empty"),
        ("a" * 2000, "limit"),
    ],
)
def test_a_glob_that_would_match_nothing_is_refused_at_its_line(glob, advice):
    text = f"[layers]\norder = ['web']\n[layers.web]\npaths = ['ok/**', '{glob}']\n"
    with pytest.raises(InvalidFile) as caught:
        read_layers(parse_toml("layers.toml", text))
    [problem] = caught.value.problems
    assert (problem.line, problem.field) == (4, "layers.web.paths[1]")
    assert advice in problem.message
