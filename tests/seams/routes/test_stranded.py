"""Paths that are only spelled out, and routes in forms that no rule reads."""

import pytest

from tests.seams.support import findings, places

SERVER = {
    "api/requirements.txt": "fastapi\n",
    "api/main.py": """
        app = FastAPI()
        @app.get("/api/orders/{id}/invoice")
        def invoice(id): ...
        @app.post("/api/orders/{id}/refund")
        def refund(id): ...
        @app.get("/api/orders")
        def orders(): ...
        """,
}
CALLERS = {
    "link": ("web/order.html", '<a href="/api/orders/{{ order.id }}/invoice">Invoice</a>'),
    "joined": ("web/order.js", 'window.open(base + "/api/orders/" + order.id + "/invoice")'),
    "table_of_urls": ("web/urls.ts", "export const invoice = (id) => `${apiUrl}/orders/${id}/invoice`"),
    "dart": ("app/lib/orders.dart", "final res = await get('/orders/$id/invoice');"),
    "rust": ("cli/src/client.rs", 'let url = format!("{}/api/orders/{}/invoice", base, id);'),
    "php": ("shop/Client.php", '<?php $http->get($this->base . "/api/orders/$id/invoice");'),
    "thymeleaf": ("web/order.html", '<a th:href="@{/api/orders/{id}/invoice(id=${id})}">Invoice</a>'),
    "curl": ("bin/invoice.sh", "curl http://localhost:8000/api/orders/$1/invoice"),
}


def check(before, edits):
    return findings("openapi_compliance", before, edits)


@pytest.mark.parametrize(("path", "text"), CALLERS.values(), ids=list(CALLERS))
def test_a_path_is_renamed_on_one_side(path, text):
    project, rename = {**SERVER, path: text}, ("/invoice", "/receipt")
    for side in ("api/main.py", path):
        [found] = check(project, {side: rename})
        assert places(found)[:2] == [f"{path}:1", "api/main.py:2"]
        assert "/invoice" in found.message
        assert "/receipt" in found.message
    assert not check(project, {"api/main.py": rename, path: rename})


@pytest.mark.parametrize(
    "files",
    [
        {"web/a.js": '// window.open("/api/orders/1/invoice")'},
        {"web/a.html": '<p>\n<!--\n<a href="/api/orders/1/invoice">\n-->'},
        {"web/a.js": 'window.open("https://api.stripe.com/api/orders/1/invoice")'},
        {"web/a.jsx": "<Link to={`/orders/${id}/invoice`} />"},
        {"web/a.js": 'if (url.endsWith("/orders/1/invoice")) log()'},
        {"api/guard.py": 'PUBLIC = ["/api/orders/{id}/invoice"]'},
        {"docs/use.sh": "curl http://localhost:8000/api/orders/1/invoice"},
    ],
    ids=["comment", "html_comment", "third_party", "page", "compared", "own_list", "docs"],
)
def test_what_only_looks_like_a_caller_is_left_alone(files):
    assert not check({**SERVER, **files}, {"api/main.py": ("/invoice", "/receipt")})


def test_a_url_that_is_built_from_a_list():
    project = {**SERVER, "web/a.ts": "const to = absoluteURL([this.server, 'orders', id, 'invoice'])"}
    [found] = check(project, {"api/main.py": ("/invoice", "/receipt")})
    assert places(found) == ["web/a.ts:1", "api/main.py:2"]
    assert not check(project, dict.fromkeys(("api/main.py", "web/a.ts"), ("invoice", "receipt")))


def test_a_link_to_the_browsers_own_page_is_no_call():
    project = {
        "app.py": 'app = Flask("a")\n@app.get("/orders/export")\ndef export(): ...',
        "web/Menu.tsx": '<a href="/orders/export">Export</a>',
    }
    rename = {"app.py": ("/export", "/download")}
    assert check(project, rename)
    assert not check({**project, "web/app/orders/export/page.tsx": "export default Page"}, rename)


def test_a_method_changes_under_a_caller_that_is_not_parsed():
    project = {**SERVER, "app/orders.dart": "await post('/orders/$id/refund');"}
    [found] = check(project, {"api/main.py": ("app.post", "app.put")})
    assert "`POST /api/orders/{id}/refund` is used, but that path is served for PUT only" in found.message
    assert not check(project, {"api/main.py": ("app.post", "app.put"), "app/orders.dart": ("post", "put")})


def test_a_callers_method_that_cannot_be_read_must_be_edited_too():
    project = {**SERVER, "web/a.js": "const url = `/api/orders/${id}/refund`\n\nrun(url, POST)"}
    edit = {"api/main.py": ("app.post", "app.put")}
    assert [found.severity for found in check(project, edit)] == ["warn"]
    assert not check(project, {**edit, "web/a.js": ("POST", "PUT")})


UNREAD = {
    "kotlin": ("api/OrderController.kt", '@PostMapping("/orders/{id}/refund")\nfun refund() {}'),
    "sails": ("config/routes.js", "  'POST /api/orders/:id/refund': 'orders/refund',"),
    "go_table": ("api/routes.go", 'var routes = []Route{\n\t{"POST", "/orders/{id}/refund", refund},\n}'),
    "proto": ("api/orders.proto", 'option (google.api.http) = {\n  post: "/api/orders/{id}/refund"\n};'),
    "utoipa": ("api/orders.rs", '#[utoipa::path(post, path = "/api/orders/{id}/refund")]\nfn refund() {}'),
    "symfony": (
        "config/routes.yaml",
        "a:\n  path: /api/orders/{id}/refund\n  controller: A\n  methods: [POST]",
    ),
}


@pytest.mark.parametrize(("path", "text"), UNREAD.values(), ids=list(UNREAD))
def test_a_route_of_another_framework(path, text):
    project = {path: text, "web/a.js": "axios.post(`/api/orders/${id}/refund`)"}
    rename = ("/refund", "/repay")
    for edits in ({path: rename}, {"web/a.js": rename}, {"web/a.js": ("post", "put")}):
        [found] = check(project, edits)
        assert {place.path for place in found.places} == {path, "web/a.js"}
    assert not check(project, {path: rename, "web/a.js": rename})


def test_a_gateway_names_the_service():
    project = {
        "cart/server.js": 'const app = express()\napp.post("/add/:sku", (req, res) => {})',
        "web/a.js": "axios.post(`/api/cart/add/${sku}`)",
    }
    [found] = check(project, {"cart/server.js": ("/add", "/put")})
    assert places(found) == ["web/a.js:1", "cart/server.js:2"]
    assert not check(
        {**project, "web/a.js": "axios.post(`/api/user/add/${sku}`)"}, {"cart/server.js": ("/add", "/put")}
    )


def test_a_base_url_in_an_env_file_loses_its_prefix():
    project = {**SERVER, "web/.env": "VITE_API_URL=http://localhost:8000/api/orders\n"}
    [found] = check(project, {"api/main.py": ("/orders", "/sales")})
    assert places(found)[0] == "web/.env:1"
    assert not check(project, {"api/main.py": ("/orders", "/sales"), "web/.env": ("/orders", "/sales")})


def test_an_annotation_is_the_spec_where_none_is_committed():
    project = {
        "router.go": 'func main() {\n\tr := gin.New()\n\tr.POST("/orders/refund", refund)\n}',
        "orders.go": "// @Router /orders/refund [post]\nfunc refund() {}",
    }
    [found] = check(project, {"router.go": ("/refund", "/repay")})
    assert places(found) == ["orders.go:1", "router.go:3"]
    assert not check(project, dict.fromkeys(project, ("/refund", "/repay")))


def test_a_clients_old_faults_are_not_new_on_another_port_or_path():
    calls = ["get", "/api/orders"], ["get", "/api/orders/1/invoice"], ["put", "/api/orders/1/refund"]
    text = "".join(f'axios.{method}("http://localhost:8000{path}")\n' for method, path in calls)
    project = {**SERVER, "web/a.js": text}
    assert not check(project, {"web/a.js": ("8000", "8080")})
    assert not check(project, dict.fromkeys(("web/a.js", "api/main.py"), ("/refund", "/repay")))


def test_every_file_that_keeps_the_old_path_is_cited():
    project = {**SERVER, "web/a.js": 'fetch("/api/orders")', "web/b.html": '<a href="/api/orders">'}
    [found] = check(project, {"api/main.py": ('"/api/orders"', '"/api/sales"')})
    assert places(found) == ["web/a.js:1", "api/main.py:6", "web/b.html:1"]


def test_a_new_call_in_a_generated_client_only_warns():
    project = {**SERVER, "web/a.js": 'fetch("/api/orders")'}
    for path, severity in (("web/generated/b.js", "warn"), ("web/b.js", "fail")):
        assert [found.severity for found in check(project, {path: 'fetch("/api/plans")'})] == [severity]


def test_a_proxy_may_take_off_the_api_prefix():
    project = {"main.py": 'app = FastAPI()\n@app.get("/version/check")\ndef check(): ...'}
    assert not check(project, {"web/a.js": 'fetch("/api/version/check")'})
    assert check(project, {"web/a.js": 'fetch("/api/version/latest")'})


def test_an_api_client_is_not_served_by_a_page_of_the_same_name():
    project = {
        "main.py": 'app = FastAPI()\n@app.get("/api/tags")\ndef api(): ...\n@app.get("/tags")\ndef page(): ...',
        "web/api.js": "fetch(`${this.baseUrl}tags/`)",
    }
    [found] = check(project, {"main.py": ("/api/tags", "/api/labels")})
    assert places(found) == ["web/api.js:1", "main.py:2"]
    assert not check(project, {"main.py": ("/api/tags", "/api/labels"), "web/api.js": ("tags", "labels")})
