"""Calls against routes: what breaks, and what only looks as if it did."""

import pytest

from tests.seams.support import findings, places

SERVER = """
    from shop.web import App

    app = App()

    @app.get("/api/orders")
    def orders(request):
        return {"orders": [], "total": 0}

    @app.get("/api/orders/<order_id>")
    def order(request, order_id): ...

    @app.get("/api/orders/recent")
    def recent(request): ...

    @app.post("/api/orders/<order_id>/refund")
    def refund(request, order_id): ...
"""
PAGE = """
    <h1>Orders</h1>
    <script>
    fetch("/api/orders");
    fetch("/api/orders/recent");
    </script>
"""
SHOP = {"shop/web.py": "class App: ...", "shop/server.py": SERVER, "static/index.html": PAGE}


def check(before, edits):
    return findings("openapi_compliance", before, edits)


def test_a_page_calls_a_route_that_nobody_built():
    [found] = check(SHOP, {"static/index.html": ("</script>", "fetch(`/api/orders/${id}/invoice`);\n</script>")})
    assert found.severity == "fail"
    assert "GET /api/orders/{id}/invoice" in found.message
    assert places(found)[0] == "static/index.html:5"
    assert places(found)[1].startswith("shop/server.py:")


def test_the_first_call_of_all_is_checked():
    [found] = check({"shop/server.py": SERVER}, {"app.js": 'fetch("/api/invoices")'})
    assert found.severity == "fail"


def test_a_new_page_that_leaves_out_the_prefix_is_not_explained_away():
    page = 'fetch("/orders"); fetch("/orders/recent"); fetch(`/orders/${id}`)'
    assert len(check({"shop/server.py": SERVER}, {"app.js": page})) == 3


@pytest.mark.parametrize(("base", "count"), [("https://plugins.example.com", 0), ("/api", 1)])
def test_a_calls_own_base_replaces_its_clients(base, count):
    client = 'const api = axios.create({ baseURL: "/api" });\napi.get("/orders");\n'
    added = f'api.get("/plugins", {{ baseURL: "{base}" }});\n'
    assert len(check({**SHOP, "web/a.ts": client}, {"web/a.ts": client + added})) == count


def test_a_bundle_is_not_read():
    assert check(SHOP, {"static/app.js": 'fetch("/api/invoices");' * 500}) == []


CLIENTS = {
    "fetch": {"web/a.js": 'fetch("/api/orders/" + id + "/refund?x=1", { method: "POST" })'},
    "options in a variable": {"web/a.js": 'const init = { method: "POST" };\nfetch(`/api/orders/${id}/refund`, init)'},
    "base from the environment": {"web/a.ts": "axios.post(`${import.meta.env.VITE_API_URL}/orders/${id}/refund`)"},
    "axios instance": {
        "web/http.ts": 'export default axios.create({ baseURL: process.env.API ?? "http://localhost:8000/api" });',
        "web/a.ts": 'import api from "./http";\nawait api.post<Refund>(`/orders/${id}/refund`, {});',
    },
    "ky": {"web/a.ts": 'const api = ky.create({ prefixUrl: "/api" });\napi.post(`orders/${id}/refund`);'},
    "own wrapper": {
        "web/lib/api.ts": "export function apiFetch(path, init) { return fetch(`/api${path}`, init); }",
        "web/a.ts": 'import { apiFetch } from "@/lib/api";\napiFetch(`/orders/${id}/refund`, { method: "POST" });',
    },
    "wrapper that takes the method": {"web/a.ts": 'apiRequest("POST", `/api/orders/${id}/refund`, body);'},
    "table of paths": {
        "web/paths.ts": "export const paths = { refund: (id) => `/api/orders/${id}/refund` };",
        "web/a.ts": 'import { paths } from "./paths";\naxios.post(paths.refund(id));',
    },
    "angular": {
        "web/a.ts": """
            class Orders {
              private url = `${environment.apiUrl}/orders`;
              constructor(private http: HttpClient) {}
              refund(id) { return this.http.post<void>(`${this.url}/${id}/refund`, {}); }
            }
        """
    },
    "hey-api": {"web/a.ts": "(options.client ?? client).post<A, B>({ url: '/api/orders/{id}/refund', ...options })"},
    "openapi-typescript-codegen": {
        "web/a.ts": "__request(OpenAPI, { method: 'POST', url: '/api/orders/{id}/refund' })"
    },
    "openapi-fetch": {"web/a.ts": 'client.POST("/api/orders/{id}/refund", { params })'},
    "openapi generator": {
        "web/a.ts": """
            const refund = async (id) => {
              const localVarPath = `/api/orders/{id}/refund`.replace(`{${"id"}}`, id);
              const localVarUrlObj = new URL(localVarPath, DUMMY_BASE_URL);
              const localVarRequestOptions = { method: 'POST', ...options };
            };
        """
    },
    "rtk query": {"web/a.ts": 'b.mutation({ query: (id) => ({ url: `/api/orders/${id}/refund`, method: "POST" }) })'},
    "request object": {"web/a.js": 'service({ url: "/api/orders/" + id + "/refund", method: "post" })'},
    "wrapper with its own method": {
        "web/lib.js": 'export const submit = (path) => fetch("/api" + path, { method: "POST" });',
        "web/a.js": 'import { submit } from "./lib";\nsubmit(`/orders/${id}/refund`);',
    },
    "jquery": {"web/a.js": '$.ajax({ url: "/api/orders/" + id + "/refund", type: "post" })'},
    "vue": {"web/a.vue": "<script setup>\n$fetch(`/api/orders/${id}/refund`, { method: 'post' })\n</script>"},
    "htmx": {"web/a.html": '<button hx-post="/api/orders/{{ order.id }}/refund">'},
    "python": {"jobs/a.py": 'requests.post(f"http://backend:8000/api/orders/{id}/refund")'},
    "go": {"jobs/a.go": 'package a\nfunc f() { http.Post(fmt.Sprintf("%s/api/orders/%d/refund", apiURL, id), t, b) }'},
}


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("edit", [("/refund", "/return"), ("app.post", "app.put")], ids=["path", "method"])
def test_a_route_changes_and_its_caller_does_not(client, edit):
    [found] = check({"shop/server.py": SERVER, **CLIENTS[client]}, {"shop/server.py": edit})
    assert found.severity == "fail"
    assert "POST /api/orders/{" in found.message
    assert found.path in CLIENTS[client]
    assert "shop/server.py:15" in places(found)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_caller_changes_alone_or_with_its_route(client):
    before, edit = {"shop/server.py": SERVER, **CLIENTS[client]}, ("/refund", "/return")
    edits = {path: edit for path, text in CLIENTS[client].items() if "/refund" in text}
    assert [found.severity for found in check(before, edits)] == ["fail"]
    assert check(before, {**edits, "shop/server.py": edit}) == []


@pytest.mark.parametrize(
    "line",
    [
        '// fetch("/api/invoices")',
        'fetch("https://api.stripe.com/api/invoices")',
        "fetch(`${process.env.BILLING_URL}/api/invoices`)",
        'const stripe = axios.create({ baseURL: "https://api.stripe.com" }); stripe.get("/api/invoices")',
        'fetch("/locales/en.json"); fetch("/api/logo.svg")',
        'cache.get("/api/invoices/all"); router.push("/invoices")',
        "fetch(`/api/orders${query}`); fetch(`/api/${resource}`); fetch('/api/orders/7/')",
        "fetch(`/api/orders/${id}/refund`, options)",
    ],
)
def test_what_is_no_break(line):
    assert check(SHOP, {"web/new.js": line}) == []


def test_a_call_that_falls_through_to_a_parameter_has_lost_its_route():
    [found] = check(SHOP, {"shop/server.py": ("/recent", "/latest")})
    assert found.severity == "fail"
    assert "falls to `GET /api/orders/{order_id}`" in found.message
    assert "GET /api/orders/latest" in found.message


@pytest.mark.parametrize(
    "line",
    [
        'useSWR("/api/invoices", fetcher)',
        "fetch(`${window.location.origin}/api/invoices`)",
        'class A { all() { return this.http.get<Invoice[]>("/api/invoices"); } }',
        'const api = { get: (path) => fetch(`/api${path}`) }; api.get("/invoices")',
    ],
)
def test_a_client_with_no_history_that_is_plainly_ours(line):
    assert [found.severity for found in check(SHOP, {"web/new.ts": line})] == ["fail"]


def test_a_proxy_serves_only_what_the_project_does_not():
    proxy = 'export default { server: { proxy: { "/api": { target: ours }, "/maps": { target: theirs } } } }'
    before = {**SHOP, "vite.config.js": proxy}
    assert check(before, {"a.js": 'fetch("/maps/tiles")'}) == []
    assert [found.severity for found in check(before, {"a.js": 'fetch("/api/invoices")'})] == ["fail"]


def test_routers_that_move_out_of_sight_are_not_taken_for_gone():
    before = {"app.js": 'const app = express();\napp.get("/api/users", list);', "web/a.js": 'fetch("/api/users")'}
    edits = {
        "app.js": 'const app = express();\nfor (const name of names) app.use("/api/" + name, require("./r/" + name));',
        "r/users.js": 'const router = require("express").Router();\nrouter.get("/", list);\nmodule.exports = router;',
    }
    assert check(before, edits) == []


def test_a_fallback_page_serves_no_call():
    before = {**SHOP, "shop/spa.py": '@app.get("/<path:rest>")\ndef page(rest): ...'}
    assert [found.severity for found in check(before, {"a.js": 'fetch("/api/invoices")'})] == ["fail"]


def test_an_old_mismatch_and_its_neighbours_are_not_blamed_on_the_change():
    before = {**SHOP, "a.js": 'fetch("/api/auth/session")'}
    assert check(before, {"a.js": None, "b.js": 'fetch("/api/auth/session"); fetch("/api/auth/csrf")'}) == []


MOUNTED = {
    "main.py": 'import items\napp = FastAPI()\napp.include_router(items.router, prefix="/api")',
    "items.py": 'router = APIRouter()\n@router.get("/items")\ndef items(): ...',
    "web/http.js": 'export const api = axios.create({ baseURL: "/api" });',
    "web/a.js": 'import { api } from "./http";\napi.get("/items");',
}


def test_a_prefix_changes_on_one_side():
    [found] = check(MOUNTED, {"main.py": ("/api", "/api/v2")})
    assert (found.severity, places(found)) == ("fail", ["web/a.js:2", "items.py:2", "main.py:3"])
    assert [found.severity for found in check(MOUNTED, {"web/http.js": ("/api", "/api/v2")})] == ["fail"]
    assert check(MOUNTED, {"main.py": ("/api", "/v2"), "web/http.js": ("/api", "/v2")}) == []


def test_the_base_of_a_hook_is_followed():
    before = {
        **MOUNTED,
        "web/hooks/useApi.ts": """
            import { httpGet } from "../http";
            export function useApi() { return { get: (url) => httpGet(`${process.env.basePath}/api${url}`) }; }
        """,
        "web/http.js": "export const httpGet = (path) => fetch(path);",
        "web/a.js": 'import { useApi } from "@/hooks";\nconst { get } = useApi();\nget("/items");',
    }
    [found] = check(before, {"web/hooks/useApi.ts": ("/api", "/v2")})
    assert (found.severity, places(found)[:2]) == ("fail", ["web/a.js:3", "items.py:2"])


def test_every_call_of_a_client_gains_a_prefix():
    before = {**SHOP, "a.js": "fetch(`${SHOP}/api/orders`); fetch(`${SHOP}/api/orders/recent`)"}
    assert [found.severity for found in check(before, {"a.js": ("/api", "/api/v2")})] == ["fail", "fail"]


def test_a_router_that_nothing_includes_serves_nothing():
    new = {
        "tags.py": 'router = APIRouter()\n@router.get("/tags")\ndef tags(): ...',
        "web/a.js": ('api.get("/items");', 'api.get("/items"); api.get("/tags");'),
    }
    [found] = check(MOUNTED, new)
    assert (found.severity, places(found)) == ("fail", ["web/a.js:2", "tags.py:2"])
    [found] = check(MOUNTED, {"main.py": "app = FastAPI()"})
    assert "no application includes" in found.message


def test_a_field_that_the_page_reads_is_renamed():
    reader = """
        async function load() {
          const response = await fetch("/api/orders");
          const data = await response.json();
          show(data.total);
        }
    """
    before = {**SHOP, "a.js": reader}
    [found] = check(before, {"shop/server.py": ('"total"', '"count"')})
    assert (found.severity, places(found)) == ("fail", ["a.js:2", "shop/server.py:5"])
    assert "`total`" in found.message
    assert check(before, {"shop/server.py": ('"total"', '"count"'), "a.js": ("total", "count")}) == []
