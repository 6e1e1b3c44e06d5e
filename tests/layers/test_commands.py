import pytest

from tests.layers.repositories import APPLICATIONS, LIBRARIES, read

LAYERS = """
[layers]
order = ["db", "api", "web [/x]"]

[layers.db]
paths = ["db/**", "src/*.sql", "moved/**"]

[layers.api]
paths = ["src/**"]
exclude = ["src/generated/**"]
depends_on = ["db"]

[layers."web [/x]"]
paths = ["app/**"]
depends_on = ["api"]
always_run = true

[check]
ignore = ["*.md"]
"""


@pytest.fixture
def layered(box):
    files = ["db/1.sql", "src/a.py", "src/q.sql", "app/[id]/page.tsx", "README.md", ".editorconfig"]
    box.commit({".pice/layers.toml": LAYERS, **dict.fromkeys(files, "")})
    return box


def test_detect_writes_only_when_asked_and_never_loses_an_edit(box):
    box.write(read(APPLICATIONS["rails"])[0])
    proposed = box.pice("layers", "detect")
    assert (proposed["layers"], proposed["written"]) == (["backend", "database", "api", "frontend"], False)
    assert box.plain("layers", "detect").out == proposed["toml"]
    assert not (box.root / ".pice").exists()

    box.write({".pice/contracts/api.toml": "Mine."})
    written = box.pice("layers", "detect", "--write")
    assert box.read(written["path"]) == proposed["toml"]
    assert (len(written["contracts_created"]), written["contracts_skipped"]) == (3, [".pice/contracts/api.toml"])
    assert box.pice("layers", "check", "--strict").code == 0

    box.write({".pice/layers.toml": "not even [toml"})
    refused = box.pice("layers", "detect", "--write")
    assert (refused.code, refused["status"], box.read(".pice/layers.toml")) == (
        1,
        "layers-toml-exists",
        "not even [toml",
    )
    forced = box.pice("layers", "detect", "--write", "--force")
    assert sorted(map(box.read, forced["backups"])) == ["Mine.", "not even [toml"]
    assert box.read(".pice/layers.toml") == proposed["toml"]


def test_a_library_is_told_that_it_needs_no_layers(box):
    box.write(read(LIBRARIES["python"])[0])
    result = box.pice("layers", "detect", "--write")
    assert (result.code, result["status"], result["layers"]) == (1, "no-layers-detected", [])
    assert not (box.root / ".pice").exists()
    assert box.pice("layers", "list")["status"] == "layers-toml-missing"


def test_list(layered):
    api = layered.pice("layers", "list")["layers"][1]
    assert (api["name"], api["paths"], api["always_run"], api["depends_on"]) == ("api", 1, False, ["db"])
    assert "web [/x]" in layered.plain("layers", "list").out


def test_check_fails_only_when_strict_and_a_file_has_no_layer(layered):
    layered.commit({"deleted.py": ""})
    layered.write({"deleted.py": None})
    clean = layered.pice("layers", "check", "--strict")
    assert (clean.code, clean["total_files"], clean["files_in_several_layers"]) == (0, 4, 1)
    assert clean["idle_globs"] == {"db": ["moved/**"]}

    layered.write({"src/generated/b.py": ""})
    found = layered.pice("layers", "check")
    assert (found.code, found["matched_files"], found["unmatched"]) == (0, 4, ["src/generated/b.py"])
    strict = layered.plain("layers", "check", "--strict")
    assert strict.code == 2 and "src/generated/b.py" in strict.out


def test_graph(layered):
    assert layered.pice("layers", "graph").json == {
        "cohorts": [["db"], ["api"], ["web [/x]"]],
        "edges": [["api", "db"], ["web [/x]", "api"]],
    }
    assert layered.plain("layers", "graph").out.startswith("db ─── api ─── web [/x]*\n")
    chart = layered.plain("layers", "graph", "--mermaid").out.split("\n    ")
    assert chart == ["flowchart LR", 'n0["db"]', 'n1["api"]', 'n2["web #91;#47;x#93;"]', "n0 --> n1", "n1 --> n2\n"]


def test_which_reads_paths_from_where_it_is_run(layered):
    absolute = str(layered.root / "db/new.sql")
    found = layered.pice(
        "layers", "which", "q.sql", "../app/[id]/page.tsx", "../README.md", absolute, cwd=layered.root / "src"
    )
    assert found["files"] == {
        "q.sql": ["db", "api"],
        "../app/[id]/page.tsx": ["web [/x]"],
        "../README.md": [],
        absolute: ["db"],
    }
    assert layered.pice("layers", "which", "../elsewhere")["status"] == "path-outside-project"


def test_an_unknown_key_is_reported_with_its_line(layered):
    layered.write({".pice/layers.toml": LAYERS.replace("always_run", "alway_run")})
    result = layered.pice("layers", "list")
    assert result.code == 1
    assert result["errors"][0]["line"] == 16 and "always_run" in result["errors"][0]["message"]
