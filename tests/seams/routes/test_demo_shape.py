from tests.seams.support import findings, places

SHOP = {
    "shop/web.py": "class App: ...",
    "shop/server.py": """
        from shop.web import App

        app = App()

        @app.get("/api/orders")
        def orders(request): ...

        @app.get("/api/orders/<order_id>")
        def order(request, order_id): ...
    """,
    "static/index.html": """
        <h1>Orders</h1>
        <script>
        fetch("/api/orders");
        </script>
    """,
}


def test_a_page_calls_a_route_that_nobody_built():
    edit = ('fetch("/api/orders");', 'fetch("/api/orders");\nfetch(`/api/orders/${id}/invoice`);')
    [found] = findings("openapi_compliance", SHOP, {"static/index.html": edit})
    assert found.severity == "fail"
    assert "GET /api/orders/{id}/invoice" in found.message
    assert places(found) == ["static/index.html:4", "shop/server.py:8"]
