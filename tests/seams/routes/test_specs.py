"""Specs against the routes that implement them, and against the calls to services that others implement."""

import json

import pytest

from tests.seams.support import findings, places

SPEC = """
    openapi: 3.0.0
    servers: [{url: "https://shop.example.com/api"}]
    paths:
      /pets:
        post: {}
      /pets/{petId}:
        get:
          responses:
            "200":
              content:
                application/json:
                  schema: {$ref: "#/components/schemas/Pet"}
    components:
      schemas:
        Pet:
          required: [name]
          properties:
            name: {type: string}
            age: {type: integer}
"""
SERVERS = {
    "app.js": """
        const app = express();
        app.post("/api/pets", create);
        app.get("/api/pets/:id", (req, res) => {
          if (!pet) return res.status(404).json({ reason: "none" });
          res.json({ name: pet.name, age: 3 });
        });
    """,
    "app.py": """
        class Named(BaseModel):
            name: str
        class Pet(Named):
            age: int
        @app.post("/api/pets")
        def create(): ...
        @app.get("/api/pets/{id}", response_model=Pet)
        def show(id): ...
    """,
    "app.go": """
        package main
        func main() {
            r := gin.New()
            r.POST("/api/pets", create)
            r.GET("/api/pets/:id", show)
        }
        func show(c *gin.Context) { c.JSON(http.StatusOK, gin.H{"name": n, "age": 3}) }
    """,
}
PETS = {"openapi.yaml": SPEC, "app.js": SERVERS["app.js"]}


def check(before, edits, **options):
    return findings("openapi_compliance", before, edits, **options)


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        ({"app.js": ('"/api/pets"', '"/api/animals"')}, "The spec has `POST /api/pets`"),
        ({"app.js": ("app.post", "app.put")}, "served for PUT only"),
        ({"openapi.yaml": ("/pets:", "/animals:")}, "The spec has `POST /api/animals`"),
        ({"openapi.yaml": ("post: {}", "summary: none")}, "no longer has it"),
        (
            {"app.js": ("create);", 'create); app.delete("/api/pets/:id", remove);')},
            "`DELETE /api/pets/{id}` is served",
        ),
        ({"app.js": ("age: 3", 'age: "3"')}, "`age` of type string"),
    ],
)
def test_one_side_changes(edits, said):
    [found] = check(PETS, edits)
    assert found.severity == "fail"
    assert said in found.message
    assert {place.partition(":")[0] for place in places(found)} == set(PETS)


def test_json_with_an_escaped_emoji_is_read():
    spec = json.dumps({"openapi": "3.1.0", "paths": {"/api/pets": {"post": {"summary": "\N{DOG}"}}}}, indent="\t")
    [found] = check({"openapi.json": spec, "app.js": SERVERS["app.js"]}, {"app.js": ("app.post", "app.put")})
    assert places(found) == ["openapi.json:4", "app.js:2"]


def test_both_sides_change():
    assert check(PETS, dict.fromkeys(PETS, ("/pets", "/animals"))) == []
    assert check(PETS, dict.fromkeys(PETS, ("/api", "/v2"))) == []
    assert check(PETS, dict.fromkeys(PETS, ("age:", "years:"))) == []


@pytest.mark.parametrize("server", SERVERS)
def test_a_response_field_is_renamed(server):
    before = {"openapi.yaml": SPEC, server: SERVERS[server]}
    found = check(before, {server: SERVERS[server].replace("name:", "title:").replace('"name"', '"title"')})
    assert "fail" in {each.severity for each in found}
    assert any("lacks `name`" in each.message for each in found)


def test_a_response_that_is_not_all_written_out_is_not_judged():
    assert check(PETS, {"app.js": ("name: pet.name", "...pet")}) == []


def test_calls_are_held_to_an_external_contract():
    swagger = {"swagger": "2.0", "host": "pay.example.com", "basePath": "/v1", "paths": {"/charges": {"post": {}}}}
    before = {"contracts/pay.json": json.dumps(swagger)}
    options = {"external_specs": ["contracts/pay.json"]}
    assert check(before, {"pay.py": 'requests.post("https://pay.example.com/v1/charges")'}, **options) == []
    [found] = check(before, {"pay.py": 'requests.post("https://pay.example.com/v1/charge")'}, **options)
    assert (found.severity, places(found)) == ("fail", ["pay.py:1", "contracts/pay.json:1"])
    assert check(before, {"pay.py": 'requests.post("https://other.example.com/v1/charge")'}, **options) == []


def spec_of(paths):
    return json.dumps({"swagger": "2.0", "paths": {path: {"get": {}} for path in paths}})


def test_a_prefix_with_a_parameter_does_not_stand_in_for_the_real_one():
    paths = [f"/{word}" for word in ("cats", "dogs", "eels", "owls")]
    served = [*paths, *(f"/orgs/{{org}}{path}" for path in paths[:2]), "/orgs/{org}/staff"]
    routes = "".join(f'router.Handle("GET "+prefix+"/api{path}", h)\n' for path in served)
    server = f"package main\nfunc New(prefix string) {{\nrouter := http.NewServeMux()\n{routes}}}"
    before = {"http.go": server, "docs/swagger.json": spec_of([*paths, "/staff"])}
    (lost,) = findings("openapi_compliance", before, {"http.go": ("/api/eels", "/api/fish")})
    assert "`GET /api/eels`" in lost.message


@pytest.mark.parametrize(("is_new", "severity"), [(True, "warn"), (False, "fail")])
def test_a_large_spec_that_arrives_whole_only_warns_of_what_is_not_served(is_new, severity):
    paths = [f"/things{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    app = "const app = express();\n" + "".join(f'app.get("{path}", h);\n' for path in paths)
    before = {"app.js": app} | ({} if is_new else {"openapi.json": spec_of(paths)})
    edits = {"openapi.json": spec_of([*paths, "/unbuilt"]), "tests/__fuzz__/a.json": spec_of([*paths, "/junk"])}
    assert [each.severity for each in findings("openapi_compliance", before, edits)] == [severity]


@pytest.mark.parametrize(("listed", "count"), [("True", 1), ("False", 0)])
def test_only_a_route_that_is_kept_out_of_the_schema_needs_no_spec(listed, count):
    before = {"app.py": '@app.get("/cats")\ndef cats(): ...\n', "openapi.json": spec_of(["/cats"])}
    added = f'@app.get("/dogs", include_in_schema={listed})\ndef dogs(): ...\n'
    assert len(findings("openapi_compliance", before, {"app.py": before["app.py"] + added})) == count
