import os
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pice_core.documents.formats import parse_toml
from pice_core.git.listing import project_files
from pice_core.layers import LAYERS_FILE
from pice_core.layers.coverage import coverage, layers_of
from pice_core.layers.definition import read_layers
from pice_core.layers.detection.fileset import Tree
from pice_core.layers.detection.rulebook import rulebook
from pice_core.layers.detection.summary import Summariser
from pice_core.layers.globs import matcher, mistake
from pice_core.layers.scaffold import scaffold_layers
from pice_core.plans.layer_contracts import layer_contract
from pice_core.project import Project
from tests.layers.repositories import APPLICATIONS, LIBRARIES, read


async def detected(box, files):
    box.write(files)
    written = await scaffold_layers(Project(box.root, box.env))
    return read_layers(parse_toml(LAYERS_FILE, written[LAYERS_FILE])) if written else None


@pytest.mark.parametrize("stack", APPLICATIONS)
async def test_each_file_gets_its_layer_and_no_other(box, stack):
    files, expected = read(APPLICATIONS[stack])
    layers = await detected(box, files)
    assert {path: set(names) for path, names in layers_of(layers, list(files)).items()} == expected
    found = coverage(layers, list(files))
    assert (found.unmatched, found.idle_globs) == ([], {})


@pytest.mark.parametrize("kind", LIBRARIES)
async def test_a_library_gets_no_layers(box, kind):
    assert await detected(box, read(LIBRARIES[kind])[0]) is None


async def test_dependencies_skip_the_layers_that_are_missing(box):
    layers = await detected(box, read(APPLICATIONS["services"])[0])
    assert {name: ons for name, ons in layers.dependencies.items() if ons} == {
        "api": ["backend"],
        "deployment": ["infrastructure"],
    }
    always = [name for name, layer in layers.by_name.items() if layer.always_run]
    assert always == ["infrastructure", "deployment", "observability"]


async def test_many_features_take_few_globs_that_also_hold_the_next_one(box):
    def feature(n):
        parts = {"views.py": "api", "models.py": "database", "migrations/1.py": "database", "rules.py": "backend"}
        return {f"shop/feature{n}/{name}": [layer] for name, layer in parts.items()}

    files = {path: "" for n in range(30) for path in feature(n)}
    layers = await detected(box, files | {"requirements.txt": "django", "shop/database/views.py": ""})
    assert sum(len(layer.paths + layer.exclude) for layer in layers.by_name.values()) < 12
    assert layers_of(layers, list(feature(99))) == feature(99)


async def test_odd_names_are_written_so_that_they_match(box):
    odd = ["[id]", "{a,b}", 'q"uote', "é 層", "back\\slash", "new\nline", os.fsdecode(b"\xff"), "!not", "st*r"]
    files = {"go.mod": "github.com/gin-gonic/gin", "main.go": ""} | {f"{name}/q.sql": "" for name in odd[:3]}
    files |= {f"{name}/{name}.css": "" for name in odd[3:]} | {f"{name}/job.go": "" for name in odd}
    found = layers_of(await detected(box, files), list(files))
    kinds = {"go": ["backend"], "mod": ["backend"], "sql": ["database"], "css": ["frontend"]}
    assert found == {path: kinds[path.rpartition(".")[2]] for path in files}


async def test_broken_missing_and_ignored_files_do_not_mislead(box):
    manifest = '\ufeff{\r\n"dependencies": {"vue": "3"}}\r\n'
    box.commit({"site/package.json": manifest, "site/api/cart.js": "", "gone/go.mod": "", ".gitignore": "out/\n"})
    (box.root / "site/loop.yml").symlink_to("loop.yml")
    broken = {"a/package.json": "[1]", "b/package.json": b"\xff{", "c/package.json": '{"dependencies": 3}'}
    layers = await detected(box, broken | {"gone/go.mod": None, "out/main.tf": ""})
    assert layers_of(layers, ["site/api/cart.js"]) == {"site/api/cart.js": ["frontend"]}
    assert "infrastructure" not in layers.by_name


async def test_a_package_of_a_monorepo_is_detected_from_its_own_root(box):
    files, expected = read(APPLICATIONS["rails"])
    box.write({f"shop/{path}": text for path, text in files.items()} | {"shop/.pice/config.toml": "", "main.tf": ""})
    project = Project(box.root / "shop/app", box.env)
    layers = read_layers(parse_toml(LAYERS_FILE, (await scaffold_layers(project))[LAYERS_FILE]))
    assert set(layers.by_name) == set().union(*expected.values())
    assert coverage(layers, await project_files(project)).unmatched == []


folders = st.lists(st.sampled_from(["a", "db", "[id]", "a.b", "Dockerfiles"]), max_size=3)
paths = st.tuples(folders, st.sampled_from(["x.py", "y.py", "x.sql", "views.py", "Dockerfile", "Dockerfile.dev"]))


@given(
    st.dictionaries(paths.map(lambda p: "/".join([*p[0], p[1]])), st.sampled_from("wwu-"), max_size=40), st.booleans()
)
def test_globs_hold_every_wanted_file_and_no_unwanted_one(roles, greedy):
    tree, endings = Tree(sorted(roles)), Counter(["db/**", "*.py", "*.sql", "views.py", "Dockerfile*", "[[]id]/**"])
    wanted, unwanted = ({path for path in roles if roles[path] == role} for role in "wu")
    globs = Summariser(tree, greedy=greedy).globs(tree.as_set(wanted), tree.as_set(unwanted), endings, endings)
    held = {path for path in roles if matcher(globs.paths)(path) and not matcher(globs.exclude)(path)}
    assert wanted <= held and not unwanted & held
    assert not any(map(mistake, globs.paths + globs.exclude))


def test_the_rules_name_only_layers_and_kinds_that_exist():
    book = rulebook()
    for rule in [*book.rules, *book.signs]:
        assert rule.layer in {*book.layers, "none", "any"}
        assert set(rule.kinds.split()) <= {*book.kinds, *book.languages, "code", "other"}


@pytest.mark.parametrize("layer", rulebook().layers)
def test_each_layer_ships_a_contract_that_runs_nothing(layer):
    criteria = layer_contract(layer, "absent.toml", None).resolved_criteria()
    assert [c.name for c in criteria] != [c.name for c in layer_contract("other", "absent.toml", None).criteria]
    assert len(criteria) >= 4 and all(c.validation and not c.run for c in criteria)
