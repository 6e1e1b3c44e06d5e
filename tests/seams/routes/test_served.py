"""Each framework's way of serving routes, with prefixes composed across files."""

import pytest

from pice_core.seams.routes.served import served_routes
from tests.seams.support import facts_of

PROJECTS = {
    "fastapi": (
        {
            "app/config.py": 'class Settings(BaseSettings):\n    API_PREFIX: str = "/api/v1"\nsettings = Settings()',
            "app/main.py": """
                from app.api import api_router
                from app.config import settings
                def create_app():
                    app = FastAPI()
                    app.include_router(api_router, prefix=settings.API_PREFIX)
                    return app
            """,
            "app/api/__init__.py": """
                from . import items
                api_router = APIRouter()
                api_router.include_router(items.router)
            """,
            "app/api/items.py": """
                router = APIRouter(prefix="/items")
                @router.get("/")
                def index(): ...
                @router.api_route("/{id}", methods=["PUT", "PATCH"])
                def update(id): ...
            """,
        },
        "GET /api/v1/items, PUT|PATCH /api/v1/items/{id}",
    ),
    "flask": (
        {
            "shop/__init__.py": """
                from shop.auth import bp as auth_bp
                app = Flask(__name__)
                app.register_blueprint(auth_bp, url_prefix="/account")
            """,
            "shop/auth/__init__.py": 'bp = Blueprint("auth", __name__, url_prefix="/auth")',
            "shop/auth/views.py": """
                from shop.auth import bp
                @bp.route("/login", methods=["POST"])
                def login(): ...
                @bp.route("/files/<path:name>")
                def files(name): ...
            """,
        },
        "POST /account/login, GET /account/files/*",
    ),
    "django": (
        {
            "site/urls.py": 'from django.urls import path\nurlpatterns = [path("api/", include("shop.urls"))]',
            "shop/urls.py": """
                from django.urls import path
                from rest_framework.routers import DefaultRouter
                from shop import views
                router = DefaultRouter()
                router.register("carts", views.Carts)
                urlpatterns = [
                    path("pay/<int:pk>/", views.pay),
                    re_path(r"^tags/(?P<slug>[-\\w]+)/$", views.Tags.as_view()),
                    path("old/", include([path("list/", views.listing)])),
                ] + router.urls
            """,
            "shop/views.py": """
                from rest_framework.views import APIView
                @require_POST
                def pay(request, pk): ...
                class Tags(APIView):
                    def get(self, request): ...
                class Carts(ModelViewSet):
                    @action(detail=True, methods=["post"])
                    def empty(self, request, pk): ...
            """,
        },
        """POST /api/pay/{pk}, GET /api/tags/{slug}, /api/old/list, POST /api/carts/{pk}/empty, GET /api/carts,
        POST /api/carts, GET /api/carts/{pk}, PUT /api/carts/{pk}, PATCH /api/carts/{pk}, DELETE /api/carts/{pk}""",
    ),
    "express": (
        {
            "app.js": """
                const express = require("express");
                const users = require("./routes/users");
                const app = express();
                app.use(express.json());
                app.use("/api/users", requireLogin, users);
                app.use("/api/tags", require("./routes/tags"));
                require("./routes/plain")(app);
                app.get("view engine");
            """,
            "routes/users.js": """
                const router = require("express").Router();
                router.route("/:id").get(show).delete(remove);
                module.exports = router;
            """,
            "routes/tags.js": """
                const { Router } = require("express");
                const tags = Router();
                tags.post("/", controller.create);
                module.exports = tags;
            """,
            "routes/plain.js": 'module.exports = function (app) { app.get("/ping", controller.ping); };',
        },
        "GET /api/users/{id}, DELETE /api/users/{id}, POST /api/tags, GET /ping",
    ),
    "fastify": (
        {
            "src/app.ts": """
                import Fastify from "fastify";
                import books from "./books.js";
                const app = Fastify();
                await app.register(books, { prefix: "/api/books" });
            """,
            "src/books.ts": """
                export default async function routes(fastify: FastifyInstance) {
                  fastify.get<{ Params: Id }>("/:id", { schema }, async () => 1);
                  fastify.route({ method: ["POST"], url: "/", handler });
                }
            """,
        },
        "GET /api/books/{id}, POST /api/books",
    ),
    "hono": (
        {
            "index.ts": """
                import { Hono } from "hono";
                import { posts } from "./posts";
                const app = new Hono().basePath("/api");
                app.route("/posts", posts);
            """,
            "posts.ts": 'export const posts = new Hono().get("/", (c) => list(c)).post("/:id/like", like);',
        },
        "GET /api/posts, POST /api/posts/{id}/like",
    ),
    "koa": (
        {
            "app.js": 'import Koa from "koa";\nimport api from "./api";\nconst app = new Koa(); app.use(api.routes());',
            "api.js": """
                import Router from "@koa/router";
                const router = new Router({ prefix: "/api" });
                router.put("/notes/:id", save);
                export default router;
            """,
        },
        "PUT /api/notes/{id}",
    ),
    "nestjs": (
        {
            "src/main.ts": 'app.setGlobalPrefix("api");',
            "src/cats.controller.ts": """
                import { Controller } from "@nestjs/common";
                @Controller("cats")
                export class Cats {
                  @Get() all() {}
                  @Patch(":id") @UseGuards(Owner) update() {}
                }
            """,
        },
        "GET /api/cats, PATCH /api/cats/{id}",
    ),
    "file system": (
        {
            "a/src/app/(shop)/api/carts/[id]/route.ts": "export async function GET() {}\nexport const DELETE = w(f);",
            "a/src/app/api/auth/[...all]/route.ts": "export { handler as GET, handler as POST };",
            "b/pages/api/hook.ts": 'export default (req, res) => { if (req.method !== "POST") res.status(405); };',
            "c/src/routes/feed/[[page]]/+server.ts": "export const GET = () => feed();",
            "d/server/api/todos/index.post.ts": "export default defineEventHandler(() => 1);",
            "e/app/routes/api.notes.$id.tsx": "export async function loader() {}",
        },
        """GET /api/carts/{id}, DELETE /api/carts/{id}, GET /api/auth/*, POST /api/auth/*, POST /api/hook, GET /feed,
        GET /feed/{page}, POST /api/todos, GET /api/notes/{id}""",
    ),
    "gin": (
        {
            "main.go": """
                package main
                func main() {
                    r := gin.Default()
                    v1 := r.Group("/api").Use(auth())
                    users.Register(v1.Group("/users"))
                }
            """,
            "users/routes.go": 'package users\nfunc Register(g *gin.RouterGroup) { g.GET("/:id", show) }',
        },
        "GET /api/users/{id}",
    ),
    "chi": (
        {
            "main.go": """
                package main
                func main() {
                    r := chi.NewRouter()
                    r.Route("/api", func(r chi.Router) {
                        r.With(auth).Post("/login", login)
                        r.Mount("/admin", adminRouter())
                    })
                }
                func adminRouter() http.Handler {
                    r := chi.NewRouter()
                    r.Get("/stats", stats)
                    return r
                }
            """
        },
        "POST /api/login, GET /api/admin/stats",
    ),
    "net/http, gorilla and fiber": (
        {
            "a/main.go": 'package a\nfunc f() { mux := http.NewServeMux(); mux.HandleFunc("GET /a/{id}", h) }',
            "b/main.go": """
                package b
                import "github.com/gorilla/mux"
                func f() {
                    api := mux.NewRouter().PathPrefix("/b").Subrouter()
                    api.HandleFunc("/x/{id:[0-9]+}", h).Methods(http.MethodPut)
                }
            """,
            "c/main.go": 'package c\nfunc f() { app := fiber.New(); g := app.Group("/c"); g.Delete("/:id", h) }',
        },
        "GET /a/{id}, PUT /b/x/{id}, DELETE /c/{id}",
    ),
    "rails": (
        {
            "config/routes.rb": """
                Rails.application.routes.draw do
                  namespace :api do
                    resources :posts, only: %i[index update] do
                      post :like, on: :member
                      collection do
                        get :search
                      end
                      resource :vote, only: :create
                    end
                    draw :admin
                  end
                  get "up" => "health#show"
                  match "/hook", to: "hooks#run", via: [:get, :post]
                end
            """,
            "config/routes/admin.rb": 'scope "/admin" do\n  delete "cache", to: "cache#clear"\nend',
        },
        """GET /api/posts, PATCH|PUT /api/posts/{id}, POST /api/posts/{id}/like, GET /api/posts/search,
        POST /api/posts/{id}/vote, DELETE /api/admin/cache, GET /up, GET|POST /hook""",
    ),
    "sinatra": ({"app.rb": "require 'sinatra'\npost '/notes/:id' do\n  1\nend"}, "POST /notes/{id}"),
    "laravel": (
        {
            "routes/api.php": """
                <?php
                Route::middleware('auth')->prefix('v1')->group(function () {
                    Route::apiResource('photos', Photos::class)->only(['index', 'destroy']);
                    Route::group(['prefix' => 'me'], function () {
                        Route::post('avatar/{size?}', [Me::class, 'avatar']);
                    });
                    require __DIR__.'/billing.php';
                });
            """,
            "routes/billing.php": "<?php\nRoute::get('bills', Bills::class);",
        },
        """GET /api/v1/photos, DELETE /api/v1/photos/{id}, POST /api/v1/me/avatar, POST /api/v1/me/avatar/{size},
        GET /api/v1/bills""",
    ),
    "symfony": (
        {
            "src/Blog.php": """
                <?php
                #[Route('/blog')]
                class Blog {
                    #[Route('/{slug}', name: 'show', methods: ['GET'])]
                    public function show() {}
                }
            """
        },
        "GET /blog/{slug}",
    ),
    "spring": (
        {
            "application.properties": "server.servlet.context-path=/shop",
            "Paths.java": 'class Paths { static final String API = "/api"; }',
            "Pets.java": """
                @RestController
                @RequestMapping(Paths.API + "/pets")
                class Pets {
                    @GetMapping List<Pet> all() {}
                    @RequestMapping(value = {"/{id}"}, method = RequestMethod.PUT) void save() {}
                }
            """,
        },
        "GET /shop/api/pets, PUT /shop/api/pets/{id}",
    ),
    "jax-rs": (
        {
            "App.java": '@ApplicationPath("/rest") class App {}',
            "Fruits.java": """
                import jakarta.ws.rs.*;
                @Path("fruits")
                class Fruits {
                    @GET public List<Fruit> all() {}
                    @Path("{id}") @DELETE public void remove() {}
                }
            """,
        },
        "GET /rest/fruits, DELETE /rest/fruits/{id}",
    ),
    "axum": (
        {
            "src/main.rs": 'fn main() { let app = Router::new().nest("/api", todos::router()).layer(cors); }',
            "src/todos.rs": 'pub fn router() -> Router { Router::new().route("/todos/{id}", get(show).put(save)) }',
        },
        "GET|PUT /api/todos/{id}",
    ),
    "actix": (
        {
            "src/main.rs": """
                use actix_web::web;
                #[post("/echo")]
                async fn echo() {}
                fn config(cfg: &mut web::ServiceConfig) {
                    cfg.service(web::resource("/keys").route(web::delete().to(clear)));
                }
                fn main() { App::new().service(web::scope("/api").service(echo).configure(config)); }
            """
        },
        "POST /api/echo, DELETE /api/keys",
    ),
    "rocket": (
        {
            "src/main.rs": 'fn rocket() -> _ { rocket::build().mount("/api", routes![users::show]) }',
            "src/users.rs": '#[get("/users/<id>?<full>")]\npub fn show(id: u32) {}',
        },
        "GET /api/users/{id}",
    ),
}


@pytest.mark.parametrize("framework", PROJECTS)
def test_routes_are_composed(framework):
    files, expected = PROJECTS[framework]
    served = {f"{'|'.join(route.methods)} {route.url}".strip() for route in served_routes(facts_of(files)).all}
    assert served == {route.strip() for route in expected.split(",")}
