"""Small repositories, one for each stack. A line is a file's layers (`-` for none), its path, and what it holds."""

APPLICATIONS = {
    "django": """
        backend     requirements.txt                    django
        backend     manage.py                           DJANGO_SETTINGS_MODULE
        backend     shop/settings.py
        api         shop/orders/views.py
        api         shop/orders/urls.py
        database    shop/orders/models.py
        database    shop/orders/migrations/0001_initial.py
        database    shop/stock/models/__init__.py
        backend     shop/api/management/commands/remind.py
        frontend    shop/orders/templates/order.html
        frontend    static/js/cart.js
        deployment  .github/workflows/ci.yml
        -           docs/conf.py
        -           README.md
    """,
    "split": """
        backend     backend/pyproject.toml              dependencies = ["fastapi", "sqlmodel"]
        backend     backend/app/core/security.py
        api         backend/app/api/routes/items.py
        api         backend/tests/api/test_items.py
        database    backend/app/alembic/env.py
        deployment  backend/Dockerfile
        frontend    frontend/package.json               {"dependencies": {"react": "19"}}
        frontend    frontend/src/api/items.ts
        frontend    frontend/src/models/item.ts
        frontend    frontend/src/routes/index.tsx
        deployment  compose.yml
    """,
    "next": """
        frontend    package.json                        {"dependencies": {"next": "15", "drizzle-orm": "1"}}
        frontend    app/[id]/page.tsx
        api         app/[id]/export/route.ts
        api         app/(shop)/api/cart/schema.ts
        frontend    app/docs/page.tsx
        frontend    components/metrics/chart.tsx
        database    lib/db/schema.ts
        backend     lib/billing.ts
        observability instrumentation.ts
    """,
    "one manifest for both sides": """
        backend     package.json                        {"dependencies": {"express": "5", "react": "19", "pg": "8"}}
        frontend    client/models/user.ts
        frontend    client/routes/index.ts
        database    server/models/user.ts
        api         server/routes/views/index.ts
        backend     server/tasks/queries/refresh.ts
    """,
    "workspace": """
        -           package.json                        {"private": true, "workspaces": ["apps/*", "packages/*"]}
        backend     apps/api/package.json               {"dependencies": {"@nestjs/core": "11"}}
        api         apps/api/src/users/users.controller.ts
        api         apps/api/src/users/users.controller.spec.ts
        backend     apps/api/src/users/users.service.ts
        frontend    apps/web/package.json               {"devDependencies": {"vue": "3", "express": "5"}}
        frontend    apps/web/src/services/users.ts
        -           apps/docs/package.json              {"dependencies": {"next": "15"}}
        -           apps/docs/app/page.tsx
        database    packages/db/package.json            {"dependencies": {"kysely": "1"}}
        database    packages/db/src/index.ts
    """,
    "go": """
        backend     go.mod                              require github.com/jackc/pgx/v5 v5.0.0
        backend     cmd/shop/shop.go                    package main\\nhttp.ListenAndServe(":80", nil)
        backend     internal/billing/invoice.go
        api         internal/portal/login.go            func Login(w http.ResponseWriter, r *http.Request) {}
        api         internal/portal/logout.go           func Logout(w http.ResponseWriter, r *http.Request) {}
        api         internal/portal/login_test.go
        database    internal/store/users.go
        api         proto/shop.proto
        observability internal/telemetry/spans.go
    """,
    "rust": """
        -           Cargo.toml                          [workspace]
        backend     crates/server/Cargo.toml            axum.workspace = true
        backend     crates/server/src/main.rs
        api         crates/server/src/handlers/users.rs
        database    crates/db_views/user/Cargo.toml     diesel = "2"
        database    crates/db_views/user/src/lib.rs
        database    migrations/1_users/up.sql
    """,
    "rails": """
        backend     Gemfile                             gem "rails"
        backend     config.ru                           run Rails.application
        api         config/routes.rb
        api         app/controllers/jobs/runs_controller.rb
        database    app/models/user.rb
        database    spec/models/user_spec.rb
        database    db/schema.rb
        backend     app/jobs/digest_job.rb
        frontend    app/views/users/show.html.erb
        frontend    app/javascript/controllers/menu_controller.js
    """,
    "spring": """
        backend     pom.xml                             <artifactId>spring-boot-starter-web</artifactId>
        backend     src/main/java/com/example/api/ShopApplication.java
        api         src/main/java/com/example/api/order/OrderController.java
        database    src/main/java/com/example/api/order/OrderRepository.java
        backend     src/main/java/com/example/api/order/Pricing.java
        backend,database src/main/java/com/example/api/order/Order.java    @Entity class Order {}
        api         src/test/kotlin/com/example/api/OrderControllerTest.kt
        backend     src/main/resources/application.yml
        database    src/main/resources/db/changelog/1.xml
        observability src/main/resources/logback-spring.xml
    """,
    "laravel": """
        backend     composer.json                       {"require": {"laravel/framework": "12"}}
        backend     public/index.php                    <?php
        api         routes/web.php
        api         app/Http/Requests/StoreOrder.php
        database    app/Models/Order.php
        backend     app/Helpers/Money.php
        frontend    resources/views/order.blade.php
        frontend    resources/js/app.js
    """,
    "dotnet": """
        backend     src/Shop.Api/Shop.Api.csproj        <Project Sdk="Microsoft.NET.Sdk.Web">
        backend     src/Shop.Api/Program.cs
        api         src/Shop.Api/OrderEndpoints/Create.cs
        frontend    src/Shop.Api/Pages/Index.cshtml.cs
        backend     src/Infrastructure/Infra.csproj     <PackageReference Include="Microsoft.EntityFrameworkCore" />
        backend     src/Infrastructure/Mail/Sender.cs
        database    src/Infrastructure/Data/Seed.cs
        infrastructure infra/main.bicep
    """,
    "services": """
        backend,api vote/app.py                         app = Flask(__name__)\\n@app.route("/")
        backend     vote/requirements.txt               Flask
        deployment  vote/Dockerfile
        backend     worker/package.json                 {"dependencies": {"bullmq": "5"}}
        backend     worker/index.js
        deployment  specs/vote.yaml                     apiVersion: apps/v1\\nkind: Deployment
        deployment  charts/vote/Chart.yaml
        deployment  charts/vote/templates/_helpers.tpl
        infrastructure cloud/network/vpc.tf
        observability monitoring/rules.yml
        -           examples/client/Dockerfile
    """,
    "no manifest": """
        api         api/orders.py
        backend     backend/pricing.py
        database    migrations/001.sql
        frontend    frontend/cart.js
        frontend    frontend/style.css
    """,
    "only infrastructure": """
        infrastructure modules/network/main.tf
        deployment  .gitlab-ci.yml
    """,
}

_PIPELINE = "- .github/workflows/test.yml\n"
LIBRARIES = {
    "python": _PIPELINE + "- pyproject.toml [project]\n- src/tool/api.py\n- examples/web/requirements.txt flask",
    "django app": _PIPELINE + "- setup.cfg django Intended Audience :: Developers\n- tags/models.py\n- tags/views.py",
    "react": _PIPELINE + '- package.json {"peerDependencies": {"react": "*"}}\n- src/Button.tsx',
    "go": _PIPELINE + "- go.mod require github.com/gin-gonic/gin v1\n- server.go package cors\n- _examples/a/main.go",
    "command line": _PIPELINE + "- Cargo.toml clap\n- src/main.rs\n- Dockerfile",
    "gem": _PIPELINE + "- auth.gemspec railties\n- app/controllers/sessions_controller.rb\n- app/views/new.erb",
    "empty": "",
}


def read(description):
    """The files with their text, and each file's layers."""
    rows = [[*line.split(maxsplit=2), ""] for line in description.splitlines() if line.strip()]
    files = {row[1]: row[2].replace("\\n", "\n") + "\n" for row in rows}
    return files, {row[1]: set(row[0].split(",")) - {"-"} for row in rows}
