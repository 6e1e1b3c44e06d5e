"""Links by a route's name, and types that are declared on both sides."""

import pytest

from tests.seams.support import findings, places

NAMED = {
    "django": (
        ("shop/urls.py", 'urlpatterns = [path("r/", views.r, name="refund")]'),
        ("shop/order.html", "<a href=\"{% url 'shop:refund' order.id %}\">"),
    ),
    "flask": (
        ("app.py", 'import flask\n@bp.route("/r")\ndef refund(): ...'),
        ("order.html", "<a href=\"{{ url_for('orders.refund') }}\">"),
    ),
    "laravel": (
        (
            "routes/web.php",
            "<?php\nRoute::name('orders.')->group(fn () => Route::get('/r', R::class)->name('refund'));",
        ),
        ("resources/js/Order.vue", "<Link :href=\"route('orders.refund')\" />"),
    ),
    "symfony": (
        ("src/Controller/A.php", "<?php class A {\n#[Route('/r', name: 'order_refund')]\nfunction r() {} }"),
        ("templates/order.twig", "<a href=\"{{ path('order_refund') }}\">"),
    ),
    "rails": (
        ("config/routes.rb", "resources :orders do\n  get :refund, on: :member\nend"),
        ("app/views/order.erb", '<%= link_to "Back", refund_order_path(order) %>'),
    ),
}


def check(before, edits):
    return findings("openapi_compliance", before, edits)


@pytest.mark.parametrize(("route", "link"), NAMED.values(), ids=list(NAMED))
def test_a_routes_name_changes_on_one_side(route, link):
    project, rename = dict((route, link)), ("refund", "repay")
    for path in project:
        [found] = check(project, {path: rename})
        assert [place.path for place in found.places] == [link[0], route[0]]
        assert (found.severity, "refund" in found.message, "repay" in found.message) == ("fail", True, True)
    assert not check(project, dict.fromkeys(project, rename))


def test_a_path_may_change_under_its_name():
    assert not check(dict(NAMED["django"]), {"shop/urls.py": ('"r/"', '"refunds/"')})


def test_a_form_is_held_to_the_method_of_the_route_that_it_names():
    project = {
        "app.py": 'import flask\n@app.route("/r", methods=["POST"])\ndef refund(): ...',
        "order.html": '<form method="post" action="{{ url_for(\'refund\') }}">',
    }
    [found] = check(project, {"app.py": ("POST", "PUT")})
    assert "`POST` is sent to the route `refund`, which takes PUT only" in found.message
    assert not check(project, {"app.py": ('"POST"', '"POST", "PUT"')})


SPEC = """
    openapi: 3.0.0
    paths: {}
    components:
      schemas:
        Order:
          properties: {id: {type: string}, total: {type: number}, note: {type: string}}
    """
TYPES = {
    "go": ("order.go", 'type Order struct {\n\tID int `json:"id"`\n\tT int `json:"total"`\n\tN int `json:"note"`\n}'),
    "rust": ("order.rs", "#[derive(Serialize)]\nstruct Order {\n    id: u8,\n    total: u8,\n    note: u8,\n}"),
    "java": ("dto/Order.java", "public record OrderDto(\n  long id,\n  long total,\n  String note) {}"),
    "python": ("a.py", "import pydantic\nclass OrderRead(BaseModel):\n    id: int\n    total: int\n    note: str\n"),
    "php": (
        "OrderResource.php",
        "<?php\nclass OrderResource { function toArray() { return [\n"
        + "".join(f"            '{name}' => 1,\n" for name in ("id", "total", "note"))
        + "]; } }",
    ),
    "ruby": ("order_serializer.rb", "class OrderSerializer\n  attributes :id, :total, :note\nend"),
}


@pytest.mark.parametrize(("path", "text"), TYPES.values(), ids=list(TYPES))
def test_a_field_is_renamed_in_the_type_or_the_spec(path, text):
    project, rename = {path: text, "openapi.yaml": SPEC}, ("total", "amount")
    for side in project:
        [found] = check(project, {side: rename})
        assert (found.severity, {place.path for place in found.places}) == ("fail", {*project})
        assert "`total` is now `amount`" in found.message
    assert not check(project, dict.fromkeys(project, rename))


def test_a_field_keeps_its_name_on_the_wire():
    path, text = TYPES["rust"]
    edit = ("    total:", '    #[serde(rename = "total")]\n    amount:')
    assert not check({path: text, "openapi.yaml": SPEC}, {path: edit})


def test_a_page_may_read_fewer_fields_than_are_sent():
    path, text = TYPES["go"]
    project = {path: text, "web/types.ts": "interface Order {\n  id: number\n  total: number\n  note: string\n}"}
    [found] = check(project, {path: ('\tN int `json:"note"`\n', "")})
    assert (found.severity, places(found)[1]) == ("warn", "web/types.ts:4")
    assert not check(project, {"web/types.ts": ("  note: string\n", "")})


SERVER = 'app = FastAPI()\n@app.get("/orders")\ndef a(): ...\n@app.post("/orders/refund")\ndef b(): ...'


def test_a_spec_in_several_files():
    project = {
        "main.py": SERVER,
        "api/openapi.yaml": "openapi: 3.0.0\npaths:\n  /orders: {$ref: 'paths/all.yaml#/list'}\n"
        "  /orders/refund: {$ref: paths/refund.yaml}",
        "api/paths/all.yaml": "list:\n  get: {responses: {}}",
        "api/paths/refund.yaml": "post: {responses: {}}",
    }
    [found] = check(project, {"api/paths/refund.yaml": ("post", "put")})
    assert places(found) == ["api/openapi.yaml:4", "main.py:4", "api/paths/refund.yaml"]
    assert not check(project, dict.fromkeys(("main.py", "api/paths/refund.yaml"), ("post", "put")))


def test_a_spec_among_the_tests_counts_only_if_it_is_implemented():
    spec = "openapi: 3.0.0\npaths:\n  /orders: {get: {}}\n  /orders/refund: {post: {}}"
    [found] = check({"main.py": SERVER, "e2e/openapi.yml": spec}, {"main.py": ("/refund", "/repay")})
    assert places(found) == ["e2e/openapi.yml:4", "main.py:4"]
    fixture = {"tests/openapi.yml": spec, "a.js": 'fetch("/orders")'}
    assert not check(fixture, {"tests/openapi.yml": ("/orders", "/pets")})
