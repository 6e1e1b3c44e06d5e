"""The servers and clients that the main tables leave out."""

import re

import pytest

from pice_core.seams.routes.served import served_routes
from tests.seams.support import facts_of, findings, places

SERVERS = {
    "sanic": (
        "server.py",
        """
        from sanic import Blueprint, Sanic
        app = Sanic("shop")
        orders = Blueprint("orders", url_prefix="/orders")
        @orders.post("/<id:int>/refund")
        async def refund(request, id): ...
        app.blueprint(orders)
        """,
        {"POST /orders/{}/refund"},
    ),
    "aiohttp": (
        "server.py",
        """
        from aiohttp import web
        app = web.Application()
        app.router.add_get("/orders/{id}", show)
        app.add_routes([web.post("/refunds", refund)])
        """,
        {"GET /*/orders/{}", "POST /*/refunds"},  # it may be a sub-application, so the prefix is left open
    ),
    "starlette": (
        "server.py",
        """
        from starlette.routing import Mount, Route
        app = Starlette(routes=[
            Route("/health", health, methods=["GET"]),
            Mount("/api", routes=[Route("/orders/{id}", update, methods=["PUT"])]),
        ])
        """,
        {"GET /health", "PUT /api/orders/{}"},
    ),
    "elysia": (
        "server.ts",
        """
        import { Elysia } from "elysia";
        const app = new Elysia({ prefix: "/api" })
          .get("/health", () => "ok")
          .group("/orders", (orders) => orders.post("/:id/refund", () => "done"));
        """,
        {"GET /api/health", "POST /api/orders/{}/refund"},
    ),
    "astro": ("src/pages/orders/[id].ts", "export const GET = () => new Response();", {"GET /orders/{}"}),
    "slim": (
        "public/index.php",
        """
        <?php
        $app->get('/health', Health::class);
        $app->group('/api', function (RouteCollectorProxy $group) {
            $group->post('/orders/{id}', Update::class);
        });
        """,
        {"GET /health", "POST /api/orders/{}"},
    ),
    "laravel's health route": (
        "bootstrap/app.php",
        "<?php\nreturn Application::configure()->withRouting(health: '/up')->create();",
        {"GET /up"},
    ),
}


@pytest.mark.parametrize("framework", SERVERS)
def test_routes_are_read(framework):
    path, text, expected = SERVERS[framework]
    routes = served_routes(facts_of({path: text})).all
    assert {f"{'|'.join(route.methods)} {re.sub(r'{.*?}', '{}', route.url)}" for route in routes} == expected


CONTROLLER = "catalog/src/Products.java"
CATALOG = {
    "catalog/pom.xml": "<project/>",
    "orders/pom.xml": "<project/>",
    CONTROLLER: """
        @RestController
        @RequestMapping("/api/products")
        class Products {
            @GetMapping("/featured")
            List<Product> featured() { return all; }
            @PostMapping("/{code}/reserve")
            void reserve(String code) {}
        }
    """,
}
CLIENTS = {
    "feign": """
        @FeignClient(name = "catalog", path = "/api/products")
        interface Catalog {
            @GetMapping("/featured")
            List<Product> featured();
            @PostMapping("/{code}/reserve")
            void reserve(String code);
        }
    """,
    "an HTTP interface behind a gateway": """
        interface Catalog {
            @GetExchange("/catalog/api/products/featured")
            List<Product> featured();
            @PostExchange("/catalog/api/products/{code}/reserve")
            void reserve(String code);
        }
    """,
    "RestTemplate": """
        class Catalog {
            Object featured() { return restTemplate.getForObject("http://catalog/api/products/featured", List.class); }
            void reserve(String code) {
                restTemplate.exchange("http://catalog/api/products/" + code + "/reserve", HttpMethod.POST, null);
            }
        }
    """,
    "RestClient": """
        class Catalog {
            RestClient client;
            Object featured() { return client.get().uri("/api/products/featured").retrieve(); }
            void reserve(String code) { client.post().uri("/api/products/{code}/reserve", code).retrieve(); }
        }
    """,
    "Faraday": """
        Faraday.get("http://catalog/api/products/featured")
        Faraday.post("http://catalog/api/products/#{code}/reserve")
    """,
    "HTTParty": """
        HTTParty.get("http://catalog/api/products/featured")
        HTTParty.post("http://catalog/api/products/#{code}/reserve", body: body)
    """,
}


def check(before, edits):
    return findings("openapi_compliance", before, edits)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_is_held_to_the_routes(client):
    path = "orders/src/Catalog.java" if "{\n" in CLIENTS[client] else "orders/src/catalog.rb"
    before = CATALOG | {path: CLIENTS[client]}
    [found] = check(before, {CONTROLLER: ("/reserve", "/hold")})
    assert (found.severity, found.path) == ("fail", path)
    assert "POST /api/products/{code}/reserve" in found.message
    assert places(found)[1] == f"{CONTROLLER}:6"
    assert not check(before, {CONTROLLER: ("/reserve", "/hold"), path: ("/reserve", "/hold")})


def test_a_clients_only_call_warns_when_its_route_goes():
    client = 'class Catalog { RestClient c; Object all() { return c.get().uri("/api/products/featured"); } }'
    [found] = check(CATALOG | {"orders/src/Catalog.java": client}, {CONTROLLER: ("/featured", "/best")})
    assert found.severity == "warn"
    assert "/api/products/featured" in found.message


def test_a_page_is_not_served_by_another_programs_route():
    own, page = "orders/src/Products.java", "orders/static/shop.js"
    before = CATALOG | {own: CATALOG[CONTROLLER], page: 'fetch("/api/products/featured")'}
    [found] = check(before, {own: ("/featured", "/best")})
    assert (found.severity, places(found)[:2]) == ("warn", [f"{page}:1", f"{own}:4"])
    assert not check(before, {CONTROLLER: ("/featured", "/best")})
    assert not check(before, {own: None, "orders/src/web/Products.java": CATALOG[CONTROLLER]})


def test_one_dead_call_does_not_hide_a_new_one_beside_it():
    paths = [f"/api/teams/{name}" for name in ("users", "links", "boards", "sites")]
    routes = "".join(f'app.get("{path}", (req, res) => res.end());\n' for path in paths)
    calls = "".join(f'fetch("{path}");\n' for path in (*paths, "/api/teams/dead"))
    before = {"server.js": f"const app = express();\n{routes}", "page.js": calls}
    [found] = check(before, {"page.js": calls + 'fetch("/api/teams/invites");'})
    assert found.severity == "warn"
    assert "/api/teams/invites" in found.message


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("app/views/_form.html.erb", '<%= form_with(url: "/stories/read", id: "all") do %>'),
        ("app/pages.rb", 'PAGE = %(<form action="/stories/read" method="post">)'),
    ],
)
def test_a_form_from_a_helper_or_in_a_string(path, form):
    routes = 'Rails.application.routes.draw do\n  post "/stories/read", to: "stories#read"\nend'
    [found] = check({"config/routes.rb": routes, path: form}, {"config/routes.rb": ("/read", "/seen")})
    assert places(found) == [f"{path}:1", "config/routes.rb:2"]


def test_a_rest_framework_action_is_read_through_its_module():
    views = """
        from rest_framework import decorators, viewsets
        class Rooms(viewsets.GenericViewSet):
            @decorators.action(detail=True, methods=["post"], url_path="toggle-hand")
            def toggle(self, request, pk): ...
    """
    urls = 'from . import views\nrouter = DefaultRouter()\nrouter.register("rooms", views.Rooms)\n'
    before = {
        "app/views.py": views,
        "app/urls.py": f'{urls}urlpatterns = [path("api/", include(router.urls))]',
        "web/hand.js": "fetch(`/api/rooms/${id}/toggle-hand/`, { method: 'POST' })",
    }
    (lost,) = findings("openapi_compliance", before, {"app/views.py": ("toggle-hand", "raise-hand")})
    assert "toggle-hand" in lost.message
