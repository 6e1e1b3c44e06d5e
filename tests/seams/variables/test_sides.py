"""One side changes and the other stays, where the link between them is a convention, a build or a chart."""

import pytest

from tests.seams.support import places, report

VIPER = {
    "config/config.go": """
        package config

        type Config struct {
        \tDB struct {
        \t\tHost string `mapstructure:"host"`
        \t\tPassword string `mapstructure:"password"`
        \t}
        }

        func load() { viper.SetEnvPrefix("shop") }
        """,
    ".env": "SHOP_DB_HOST=a\nSHOP_DB_PASSWORD=b\n",
}
SPRING = {
    "application.yml": "app:\n  jwt:\n    secret: a\n    ttl: 3\n",
    "JwtProperties.java": '@ConfigurationProperties(prefix = "app.jwt")\nrecord Jwt(String secret, int ttl) {}',
}
BUILD = {
    "Dockerfile": "FROM node\nARG VITE_API_URL\nCOPY . .\n",
    "compose.yaml": "services:\n  web:\n    build:\n      context: .\n      args:\n        - VITE_API_URL=a\n",
    "a.ts": "use(import.meta.env.VITE_API_URL)",
}
CHART = {
    "chart/values.yaml": "db:\n  host: a\n  port: 1\n",
    "chart/templates/a.yaml": "kind: ConfigMap\napiVersion: v1\ndata:\n  DB_HOST: {{ .Values.db.host }}\n",
}
LARAVEL = {
    "config/services.php": "<?php\nreturn [\n    'pay' => [\n        'key' => 1,\n    ],\n];",
    "app/Pay.php": "<?php config('services.pay.key');",
}
NGINX = {
    "compose.yaml": "services:\n  web:\n    image: nginx\n    volumes: ['./nginx:/t']\n    environment: [API_KEY=a]\n",
    "nginx/default.conf.template": "proxy_set_header X-Key ${API_KEY};",
}
POD = {
    "k8s/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: app-env}\nstringData: {A_B: x}\n",
    "k8s/pod.yaml": "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - envFrom: [secretRef: {name: app-env}]\n",
}
VOLUME = {
    **POD,
    "k8s/pod.yaml": """
        apiVersion: v1
        kind: Pod
        spec:
          containers: [{name: a, volumeMounts: [name: keys]}]
          volumes: [{name: keys, secret: {secretName: app-env}}]
        """,
}
EXTERNAL = {
    "k8s/secret.yaml": "apiVersion: v1\nkind: ExternalSecret\nspec: {target: {name: app}, data: [secretKey: jwt]}\n",
    "k8s/pod.yaml": """
        apiVersion: v1
        kind: Pod
        spec:
          containers: [env: [{name: A, valueFrom: {secretKeyRef: {name: app, key: jwt}}}]]
        """,
}
SYMFONY = {
    "config/log.yaml": "level: '%env(LOG_LEVEL)%'",
    "config/services.yaml": "parameters:\n  env(LOG_LEVEL): error",
    ".env": "A=1\nLOG_LEVEL=info",
}
UNKNOWN_READER = {"a.rs": 'fn f() { filter().with_env_var("SHOP_LOG"); }', ".env": "SHOP_LOG=info"}
THREE_FILES = {
    "app.py": 'a = os.environ["DB_URL"]\n',
    "worker.py": 'b = os.getenv("DB_URL", "x")\n',
    ".env.example": "DB_URL=a\nTHEME=1\n",
    "compose.yaml": "services:\n  web:\n    build: .\n    environment:\n      DB_URL: a\n",
}


def alike(project, old, new):
    return dict.fromkeys(project, (old, new))


@pytest.mark.parametrize(
    ("project", "rename"),
    [
        (VIPER, {"config/config.go": ('"host"', '"addr"'), ".env": ("HOST", "ADDR")}),
        (VIPER, {"config/config.go": ("shop", "store"), ".env": ("SHOP", "STORE")}),
        (SPRING, alike(SPRING, "secret", "key")),
        (SPRING, {"application.yml": ("jwt", "token"), "JwtProperties.java": ("app.jwt", "app.token")}),
        (BUILD, alike(BUILD, "API_URL", "BACKEND")),
        (CHART, alike(CHART, "host", "hostname")),
        (LARAVEL, alike(LARAVEL, "key", "keys")),
        (NGINX, alike(NGINX, "API_KEY", "API_PASS")),
        (POD, alike(POD, "app-env", "app-settings")),
        (VOLUME, alike(VOLUME, "app-env", "app-keys")),
        (EXTERNAL, alike(EXTERNAL, "jwt", "signing")),
        (UNKNOWN_READER, alike(UNKNOWN_READER, "SHOP_LOG", "VERBOSITY_LEVEL")),
    ],
)
def test_no_file_may_be_renamed_alone(project, rename):
    for path, edit in rename.items():
        finding = report(project, {path: edit}).findings[0]
        cited = {place.path for place in finding.places}
        assert path in cited and len(cited) > 1
    assert not report(project, rename).findings


@pytest.mark.parametrize("forgotten", THREE_FILES)
def test_a_rename_that_forgets_one_file(forgotten):
    edits = {path: ("DB_URL", "DATABASE_URL") for path in THREE_FILES if path != forgotten}
    [finding] = report(THREE_FILES, edits).findings
    assert finding.severity == "fail" and forgotten in {place.path for place in finding.places}


@pytest.mark.parametrize(
    ("project", "path", "line"),
    [
        (VIPER, ".env", "SHOP_DB_PASSWORD=b\n"),
        (BUILD, "Dockerfile", "ARG VITE_API_URL\n"),
        (BUILD, "compose.yaml", "      args:\n        - VITE_API_URL=a\n"),
        (CHART, "chart/values.yaml", "  host: a\n"),
        ({"auth.ts": "NextAuth({})", ".env": "A=1\nNEXTAUTH_SECRET=a\n"}, ".env", "NEXTAUTH_SECRET=a\n"),
        (UNKNOWN_READER, ".env", "SHOP_LOG=info"),
    ],
)
def test_a_declaration_that_is_dropped(project, path, line):
    [finding] = report(project, {path: (line, "")}).findings
    assert finding.severity == "warn" and finding.related[0].path == path


@pytest.mark.parametrize(
    ("project", "edits"),
    [
        (VIPER, {"config/config.go": ("Host string", "Hostname string")}),
        ({"auth.ts": "NextAuth({})", ".env": "NEXTAUTH_SECRET=a"}, {".env": "AUTH_SECRET=a"}),
        (LARAVEL, {"config/services.php": ("    'pay'", "'built' => 1,\n    'pay'")}),
        (SYMFONY, {".env": "A=1"}),
        (THREE_FILES, {".env.example": ("THEME", "COLOUR")}),
        (THREE_FILES, {"worker.py": 'b = os.getenv("DATABASE_URL", os.getenv("DB_URL", "x"))\n'}),
        (THREE_FILES, {"worker.py": 'c = os.getenv("DB_URL_RO", "x")\nb = os.getenv("DB_URL", "x")\n'}),
        # One came where another went, in the midst of other changes.
        (UNKNOWN_READER, {".env": "THEME_NAME=dark\nFONT_SIZE=3"}),
        (
            {**THREE_FILES, "compose.yaml": THREE_FILES["compose.yaml"].replace(": a", ": ${DB_URL}")},
            {"compose.yaml": ("${DB_URL}", "${PG_URL}"), ".env.example": ("DB_URL", "PG_URL")},
        ),
    ],
)
def test_harmless_changes(project, edits):
    assert not report(project, edits).findings


@pytest.mark.parametrize(("default", "severities"), [("localhost", ["warn"]), ("cache", [])])
def test_localhost_is_no_default_for_a_container(default, severities):
    before = {
        "app.py": f'host = os.getenv("CACHE_HOST", "{default}")',
        "Dockerfile": "FROM python\nCOPY . .",
        "compose.yaml": "services:\n  cache: {image: a}\n  web:\n    build: .\n    environment: [CACHE_HOST=cache]\n",
    }
    found = report(before, {"compose.yaml": ("CACHE_HOST=cache", "")}).findings
    assert [finding.severity for finding in found if finding.rule == "config_mismatch"] == severities


@pytest.mark.parametrize(
    ("use", "severities"),
    [('required "x" .Values.pay.key', ["fail"]), (".Values.db.pool", ["warn"]), (".Values.db.pool | default 3", [])],
)
def test_a_value_that_the_chart_lacks(use, severities):
    found = report(CHART, {"chart/templates/a.yaml": ("data:", f"data:\n  POOL: {{{{ {use} }}}}")}).findings
    assert [finding.severity for finding in found] == severities


def test_another_programs_env_file_does_not_declare_it():
    before = {"api/requirements.txt": "", "api/.env": "A_B=1", "web/package.json": "{}", "web/.env": "PAY_KEY=1"}
    read = {"api/pay.py": 'os.environ["PAY_KEY"]'}
    [finding] = report(before, read).findings
    assert (finding.severity, places(finding)) == ("warn", ["api/pay.py:1", "api/.env:1", "web/.env:1"])
    assert not report({**before, ".env": "PAY_KEY=1"}, read).findings


def test_an_env_file_that_is_renamed():
    before = {"compose.yaml": "services:\n  web: {image: a, env_file: secrets.env}", "secrets.env": "A_B=1"}
    moved = {"secrets.env": None, "app.env": "A_B=1"}
    [finding] = report(before, moved, renames={"secrets.env": "app.env"}).findings
    assert (finding.severity, places(finding)) == ("warn", ["compose.yaml:2", "secrets.env:1"])
    assert not report(before, {**moved, "compose.yaml": ("secrets", "app")}).findings
    assert not report(before, {"secrets.env": None, "secrets.env.example": "A_B="}).findings


def test_a_property_that_passes_a_variable_on_may_take_another():
    before = {
        "application.yml": "ldap:\n  url: ${LDAP_URL}\n  pool: 1",
        "A.java": 'class A { @Value("${ldap.url}") String url; }',
        ".env": "LDAP_URL=a",
    }
    assert not report(before, alike(["application.yml", ".env"], "LDAP_URL", "DIRECTORY_URL")).findings


def test_a_comment_that_offers_the_old_name():
    before = {".env.example": "# SMTP_HOST=", "a.py": "os.getenv('SMTP_HOST', '')"}
    [finding] = report(before, {"a.py": ("SMTP", "MAIL")}).findings
    assert (finding.severity, places(finding)) == ("warn", ["a.py:1", ".env.example:1"])
    assert not report(before, alike(before, "SMTP", "MAIL")).findings


def test_laravels_own_config_counts_where_code_looks_it_up():
    config = {"config/mail.php": "<?php\nreturn [\n    'url' => env('MAIL_URL'),\n];"}
    assert not report({".env": "A=1"}, config).findings
    [finding] = report({".env": "A=1"}, {**config, "app/A.php": "<?php config('mail.url');"}).findings
    assert "`MAIL_URL`" in finding.message


NEEDS_KEY = 'import os\nkey = os.environ["PAY_KEY"]\n'


@pytest.mark.parametrize("folder", ["smoke/python", "clients/examples"])
def test_a_smoke_test_or_an_example_is_given_its_variables_by_whoever_runs_it(folder):
    program = {f"{folder}/main.py": NEEDS_KEY}
    assert not report({".env.example": "DB_URL=a"}, program).findings
    [finding] = report({f"{folder}/.env.example": "DB_URL=a"}, program).findings
    assert "`PAY_KEY`" in finding.message


def test_an_env_file_under_env_d():
    before = {"env.d/development/api.dist": "PAY_KEY=a\nDEBUG=1\n", "app.py": NEEDS_KEY}
    [finding] = report(before, {"env.d/development/api.dist": ("PAY_KEY=a\n", "")}).findings
    assert (finding.severity, places(finding)) == ("fail", ["app.py:2", "env.d/development/api.dist:1"])
    assert not report(before, {"env.d/development/api.dist": ("DEBUG=1\n", "")}).findings


def test_one_stack_passes_a_variable_on_and_another_takes_the_whole_env_file():
    before = {
        ".env.example": "PAY_KEY=a\nDEBUG=1\n",
        "api/pyproject.toml": "",
        "api/Dockerfile": "FROM python\nCOPY . .",
        "api/app.py": "",
        "lib/pyproject.toml": "",
        "lib/pay.py": NEEDS_KEY,
        "compose.yaml": "services:\n  api:\n    build: api\n    env_file: .env\n",
        "hosted.yaml": "services:\n  api:\n    image: shop\n    environment:\n      - PAY_KEY=${PAY_KEY:-a}\n",
    }
    dropped = {".env.example": ("PAY_KEY=a\n", "")}
    [finding] = report(before, dropped).findings
    assert (finding.severity, places(finding)) == ("fail", ["lib/pay.py:2", ".env.example:1"])
    assert not report(before, dropped | {"compose.yaml": (".env\n", ".env\n    environment: [PAY_KEY=a]\n")}).findings


def test_a_task_still_requires_what_the_env_file_loses():
    before = {"sample.env": "PAY_URL=\nDEBUG=1\n", "install.sh": "echo PAY_URL=a >> .env"}
    dropped = {"sample.env": ("PAY_URL=\n", "")}
    [finding] = report(before | {"lib/tasks/check.rake": "ENV.fetch('PAY_URL')"}, dropped).findings
    assert (finding.severity, places(finding)) == ("warn", ["lib/tasks/check.rake:1", "sample.env:1"])
    assert not report(before | {"lib/tasks/check.rake": "ENV.fetch('PAY_URL', nil)"}, dropped).findings


def test_a_required_variable_that_only_ci_sets():
    workflow = ".github/workflows/ci.yml"
    before = {
        ".env.example": "DB_URL=a\nMAIL_URL=a\n",
        "app.py": 'import os\nos.environ["DB_URL"], os.environ["MAIL_URL"]\n',
        workflow: "jobs:\n  test:\n    env:\n      MAIL_URL: a\n",
    }
    edits = {"app.py": ("import os\n", NEEDS_KEY), workflow: ("MAIL_URL: a", "MAIL_URL: a\n      PAY_KEY: a")}
    [finding] = report(before, edits).findings
    assert (finding.severity, places(finding)) == ("fail", ["app.py:2", ".env.example:2", f"{workflow}:5"])
    assert not report(before, edits | {".env.example": ("DB_URL", "PAY_KEY=\nDB_URL")}).findings
    assert not report(before | {".env.example": "DB_URL=a\n"}, edits).findings  # it relied on CI already
