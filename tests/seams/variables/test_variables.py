"""config_mismatch."""

import pytest

from tests.seams.snippets import GO, JAVA_MEMBER, RUST, SETTINGS
from tests.seams.support import findings, places, report

ENV = {".env.example": "DATABASE_URL=postgres://localhost/app\n"}
SCHEMA = "import {{ z }} from 'zod'\nconst env = z.object({{ {} }}).parse(process.env)\n".format

REQUIRED = [
    ("app.py", 'import os\nkey = os.environ["PAY_KEY"]'),
    ("app.py", 'from os import environ\nkey = environ["PAY_KEY"]'),
    ("app.py", 'n = int(os.getenv("PAY_KEY"))'),
    ("app.py", 'key = os.getenv("PAY_KEY")\nif not key:\n    raise RuntimeError("set it")'),
    ("app.py", 'NAME = "PAY_KEY"\nkey = os.environ[NAME]'),
    ("app.py", 'def need(name):\n    return os.environ[name]\n\nkey = need("PAY_KEY")'),
    ("app.py", 'import environ\nenv = environ.Env()\nKEY = env.str("PAY_KEY")'),
    ("app.py", 'from decouple import config\nKEY = config("PAY_KEY", cast=int)'),
    ("app.py", 'REQUIRED_ENV = ["PAY_KEY"]\nmissing = [n for n in REQUIRED_ENV if n not in os.environ]'),
    ("app.py", SETTINGS("pay_key: str")),
    ("app.py", SETTINGS('key: str = Field(..., alias="PAY_KEY")')),
    ("app.py", SETTINGS('model_config = SettingsConfigDict(env_prefix="pay_")\n    key: SecretStr')),
    ("app.ts", "const key = process.env.PAY_KEY!"),
    ("app.ts", "const key = process.env['PAY_KEY'] as string"),
    ("app.js", "const key = process.env.PAY_KEY.trim()"),
    ("app.js", "export const pay = new Pay(process.env.PAY_KEY)"),
    ("app.js", "send({ authorization: `Bearer ${process.env.PAY_KEY}` })"),
    ("app.py", 'pay = Pay(api_key=os.getenv("PAY_KEY"))'),
    ("app.js", "if (!process.env.PAY_KEY) {\n  throw new Error('set it')\n}"),
    ("app.ts", "export const key = process.env.PAY_KEY\nif (!key) throw new Error('set it')"),
    ("app.js", "const { PAY_KEY } = process.env\nif (!PAY_KEY) { throw new Error('set it') }"),
    ("app.ts", SCHEMA("PAY_KEY: z.string().min(1)")),
    ("app.ts", "import Joi from 'joi'\nConfigModule.forRoot(Joi.object({ PAY_KEY: Joi.string().required() }))"),
    ("app.ts", "import { cleanEnv, str } from 'envalid'\ncleanEnv(process.env, { PAY_KEY: str() })"),
    ("app.ts", "const key = this.configService.getOrThrow<string>('PAY_KEY')"),
    ("app.ts", "import { PAY_KEY } from '$env/static/private'"),
    (
        "app.ts",
        "const need = (name: string) => {\n  const value = process.env[name]\n"
        "  if (value === undefined) throw new Error(name)\n  return value\n}\nneed('PAY_KEY')",
    ),
    ("App.vue", "<template><p/></template>\n<script setup>\nconst u = new URL(import.meta.env.PAY_KEY)\n</script>"),
    ("main.go", GO('key := os.Getenv("PAY_KEY")\n\tif key == "" {\n\t\tlog.Fatal("set it")\n\t}')),
    ("main.go", GO('if _, ok := os.LookupEnv("PAY_KEY"); !ok {\n\t\tpanic("set it")\n\t}')),
    ("main.go", 'package main\n\ntype Config struct {\n\tKey string `env:"PAY_KEY,required"`\n}'),
    (
        "main.go",
        GO('mustMap(&key, "PAY_KEY")') + "func mustMap(to *string, name string) {\n\tv := os.Getenv(name)\n"
        '\tif v == "" {\n\t\tpanic(name)\n\t}\n\t*to = v\n}',
    ),
    ("app.rb", 'key = ENV.fetch("PAY_KEY")'),
    ("app.rb", 'key = ENV["PAY_KEY"] || raise("set it")'),
    ("app.rb", 'raise "set it" unless ENV["PAY_KEY"]'),
    ("config/storage.yml", "s3:\n  key: <%= ENV.fetch('PAY_KEY') %>"),
    ("app.php", "<?php\n$key = getenv('PAY_KEY') ?: throw new Exception('set it');"),
    ("app.php", "<?php\n$key = $_ENV['PAY_KEY'];\nif (empty($key)) {\n  throw new Exception('set it');\n}"),
    ("app.php", "<?php\n$dotenv->required(['PAY_KEY']);"),
    ("config/services.yaml", "parameters:\n  key: '%env(string:PAY_KEY)%'"),
    ("App.java", JAVA_MEMBER('@Value("${PAY_KEY}") String key;')),
    ("App.java", JAVA_MEMBER('String key = Objects.requireNonNull(System.getenv("PAY_KEY"));')),
    ("App.java", JAVA_MEMBER('String key = Optional.ofNullable(System.getenv("PAY_KEY")).orElseThrow();')),
    ("App.kt", 'val key = System.getenv("PAY_KEY")!!\n'),
    ("src/main/resources/application.yml", "pay:\n  key: ${PAY_KEY}\n  version: @project.version@"),
    ("main.rs", RUST('let key = std::env::var("PAY_KEY").expect("set it");')),
    ("main.rs", RUST('let key = env::var("PAY_KEY")?;')),
    ("main.rs", RUST('let key = env!("PAY_KEY");')),
    ("main.rs", "struct Config {\n    /// The key.\n    #[clap(long, env)]\n    pay_key: String,\n    other: u8,\n}"),
    ("main.rs", "struct Config { pay_key: String, b: Option<u8> }\n" + RUST("envy::from_env::<Config>();")),
    (
        "env.ts",
        "import 'class-validator'\nclass Env {\n  @IsString()\n  PAY_KEY: string\n  @IsOptional() B_B: string\n}",
    ),
    ("prisma/schema.prisma", 'datasource db {\n  url = env("PAY_KEY")\n}'),
    ("compose.yaml", "services:\n  web:\n    image: web\n    environment:\n      PAY_KEY: ${PAY_KEY:?}"),
]

HARMLESS = [
    ("app.py", 'key = os.getenv("PAY_KEY", "none")'),
    ("app.py", 'key = os.environ.get("PAY_KEY") or "none"'),
    ("app.py", '# key = os.environ["PAY_KEY"]\n"""Reads os.environ["PAY_KEY"]."""'),
    ("app.py", 'if "PAY_KEY" in os.environ:\n    key = os.environ["PAY_KEY"]'),
    ("app.py", 'try:\n    key = os.environ["PAY_KEY"]\nexcept KeyError:\n    key = None'),
    ("app.py", 'if key := os.getenv("PAY_KEY"):\n    use(key)'),
    ("app.py", 'os.environ["PAY_KEY"] = "set"'),
    ("app.py", 'def app(environ, respond):\n    return environ["PAY_KEY"]'),
    ("app.py", 'home = os.environ["HOME"]'),
    ("app.py", 'def flag(name, default):\n    return os.getenv(name, default)\n\nflag("PAY_KEY", "no")'),
    ("app.py", 'log("PAY_KEY")'),
    ("app.py", SETTINGS('PAY_KEY: str = "none"\n    OTHER: str | None = None\n    N: int = Field(3, ge=1)')),
    ("tests/test_app.py", 'key = os.environ["PAY_KEY"]'),
    ("app.ts", "const key = process.env.PAY_KEY ?? 'none'"),
    ("app.ts", "const n = Number(process.env.PAY_KEY) || 3"),
    ("app.ts", "const on = process.env.PAY_KEY === '1'"),
    ("app.ts", "const key = process.env.PAY_KEY\nif (key) use(key)"),
    ("app.ts", "const keys = process.env.PAY_KEY?.split(',')"),
    ("app.js", "const { PAY_KEY = 'none' } = process.env"),
    ("app.js", "// process.env.PAY_KEY.trim()\nconst help = 'set process.env.PAY_KEY'"),
    ("app.ts", SCHEMA("PAY_KEY: z.string().optional(), N: z.coerce.number().default(3)")),
    ("node_modules/pay/index.js", "process.env.PAY_KEY.trim()"),
    ("main.go", GO('key := os.Getenv("PAY_KEY")\n\tif key == "" {\n\t\tkey = "none"\n\t}')),
    ("main.go", GO('key := cmp.Or(os.Getenv("PAY_KEY"), "none")')),
    ("main.go", 'package main\n\ntype Config struct {\n\tKey string `env:"PAY_KEY" envDefault:"none"`\n}'),
    ("app.rb", 'a = ENV.fetch("PAY_KEY", nil)\nb = ENV.fetch("OTHER") { 3 }\nc = ENV["THIRD"].present?'),
    ("config/storage.yml", "s3:\n  key: <%= ENV.fetch('PAY_KEY') { 1 } %>\n  # old: <%= ENV.fetch('OLD') %>"),
    ("app.php", "<?php\nreturn ['a' => env('PAY_KEY', 'none'), 'b' => getenv('OTHER') ?: 1, $_ENV['C'] ?? 2];"),
    (
        "App.java",
        JAVA_MEMBER('@Value("${PAY_KEY:none}") String a;\n  String b = System.getenv().getOrDefault("B_B", "");'),
    ),
    ("main.rs", RUST('let a = env::var("PAY_KEY").unwrap_or_default();\n    if let Ok(b) = env::var("B") {}')),
    ("compose.yaml", "services:\n  web:\n    image: web\n    command: run ${PAY_KEY:-none} $$OTHER"),
]

DECLARATIONS = {
    ".env": "export PAY_KEY='two\nlines'\n",
    "deploy/prod.env": "\ufeffPAY_KEY=1\r\n",
    "compose.yaml": "x-env: &env\n  PAY_KEY: a\nservices:\n  web:\n    image: web\n    environment:\n      <<: *env\n",
    "Dockerfile": "FROM python\nRUN <<EOF\nFROM not an instruction\nEOF\nENV A=1 \\\n  # note\n  PAY_KEY=2\n",
    "k8s/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n  PAY_KEY: a\n",
    "chart/values.yaml": "env:\n  PAY_KEY: a\n",
    "chart/templates/web.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: {{ include "app.name" . }}
          labels:
            {{- include "app.labels" . | nindent 4 }}
        spec:
          template:
            spec:
              containers:
                - name: web
                  env:
                    {{- if .Values.pay }}
                    - name: PAY_KEY
                      value: {{ .Values.pay.key | quote }}
                    {{- end }}
        """,
    "lambda.tf": 'resource "aws_lambda_function" "f" {\n  environment {\n    variables = { PAY_KEY = var.key }\n  }\n}',
    "ecs.tf": 'locals {\n  env = [{ name = "PAY_KEY", value = var.key }]\n}',
    ".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    env:\n      PAY_KEY: ${{ secrets.KEY }}\n",
    "render.yaml": "services:\n  - type: web\n    envVars:\n      - key: PAY_KEY\n        sync: false\n",
    "fly.toml": '[env]\n  PAY_KEY = "a"\n',
    "next.config.js": "module.exports = { env: { PAY_KEY: 'a' } }",
}
READER = {"app.py": 'import os\n\nkey = os.environ["PAY_KEY"]\n'}


def check(before, edits, **options):
    return findings("config_mismatch", before, edits, **options)


@pytest.mark.parametrize(("path", "text"), REQUIRED)
def test_a_required_variable_must_be_declared(path, text):
    [finding] = check(ENV, {path: text})
    assert (finding.severity, finding.path, finding.related[0].path) == ("fail", path, ".env.example")
    assert "`PAY_KEY`" in finding.message
    assert not check(ENV, {path: text, ".env.example": "PAY_KEY=\n"})


@pytest.mark.parametrize(("path", "text"), HARMLESS)
def test_a_default_a_check_or_a_comment_is_no_requirement(path, text):
    assert not check(ENV, {path: text})


@pytest.mark.parametrize("path", DECLARATIONS)
def test_removing_the_only_declaration_fails(path):
    before = {**READER, path: DECLARATIONS[path]}
    assert not check(ENV, before)
    [finding] = check(before, {path: None})
    assert (finding.severity, places(finding)[0], finding.related[0].path) == ("fail", "app.py:3", path)


def test_a_commented_declaration_is_none():
    [finding] = check({**READER, ".env": "A=1\nPAY_KEY=1\n"}, {".env": ("PAY_KEY", "# PAY_KEY")})
    assert (finding.severity, places(finding)) == ("fail", ["app.py:3", ".env:2"])


def test_an_old_gap_is_not_the_changes_fault_even_if_it_moves():
    assert not check({**ENV, **READER}, {"app.py": None, "src/main.py": "\n\n" + READER["app.py"]})


def test_an_old_gap_counts_once_the_variable_is_required():
    [finding] = check({**ENV, "app.py": 'key = os.getenv("PAY_KEY")'}, READER)
    assert finding.severity == "fail"


def test_a_findings_id_survives_a_shift():
    ids = [check(ENV, {"app.py": lines + READER["app.py"]})[0].id for lines in ("", "\n\n")]
    assert ids[0] == ids[1]


def test_with_nowhere_to_declare_it_is_a_warning():
    assert [finding.severity for finding in check({}, READER)] == ["warn"]


def test_a_plain_read_fails_only_where_all_others_are_declared():
    before = {".env": "A_URL=1\nB_URL=2\n", "app.js": "use(process.env.A_URL, process.env.B_URL)"}
    edit = {"pay.js": "use(process.env.PAY_KEY)"}
    assert [finding.severity for finding in check(before, edit)] == ["fail"]
    assert [finding.severity for finding in check({**before, ".env": "A_URL=1\n"}, edit)] == ["warn"]


@pytest.mark.parametrize("side", ["app.py", ".env"])
def test_a_rename_on_one_side_fails_even_with_a_default(side):
    before = {"app.py": 'host = os.getenv("DB_HOST", "localhost")\n', ".env": "A=1\nDB_HOST=db\n"}
    [finding] = check(before, {side: ("DB_HOST", "DATABASE_HOST")})
    assert (finding.severity, sorted(places(finding))) == ("fail", [".env:2", "app.py:1"])
    assert "`DB_HOST`" in finding.message and "`DATABASE_HOST`" in finding.message
    assert not check(before, dict.fromkeys(before, ("DB_HOST", "DATABASE_HOST")))


STACK = {
    ".env": "PAY_KEY=1\nPAY_URL=2\n",
    "api/requirements.txt": "",
    "api/Dockerfile": "FROM python\nCOPY . .\n",
    "api/app.py": 'a = os.environ["PAY_KEY"]\nb = os.environ["PAY_URL"]\n',
    "compose.yaml": """
        services:
          api:
            build: ./api
            environment:
              - PAY_URL
              - PAY_KEY=${PAY_KEY}
          other:
            image: other
            environment: [PAY_KEY]
        """,
}


def test_a_service_must_keep_what_its_own_code_reads():
    [finding] = check(STACK, {"compose.yaml": ("- PAY_KEY=${PAY_KEY}", "")})
    assert (finding.severity, places(finding)[0], finding.related[0].path) == ("fail", "api/app.py:1", "compose.yaml")
    assert not check(STACK, {"compose.yaml": ("environment: [PAY_KEY]", "")})
    assert not check(STACK, {"compose.yaml": ("  - PAY_KEY=${PAY_KEY}", "env_file: .env")})


def test_a_variable_that_reaches_the_env_file_and_not_the_service_warns():
    [finding] = check(STACK, {".env": STACK[".env"] + "NEW=1\n", "api/app.py": ("b =", 'os.environ["NEW"]\nb =')})
    assert (finding.severity, finding.related[0].path) == ("warn", "compose.yaml")


def test_compose_passing_a_variable_on_does_not_excuse_the_env_file():
    [finding] = check(STACK, {".env": "PAY_KEY=1\n"})
    assert (finding.severity, places(finding)) == ("fail", ["api/app.py:2", ".env:2"])


def test_a_key_that_its_secret_lacks():
    before = {
        "k8s/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: x\n",
        "k8s/pod.yaml": """
            apiVersion: v1
            kind: Pod
            metadata: {name: web}
            spec:
              containers:
                - env: [{name: P, valueFrom: {secretKeyRef: {name: db, key: password}}}]
            """,
    }
    [finding] = check(before, {"k8s/secret.yaml": ("password", "pass")})
    assert (finding.severity, places(finding)) == ("fail", ["k8s/pod.yaml:6", "k8s/secret.yaml:3"])


def test_a_database_image_needs_its_password():
    before = {"compose.yaml": "services:\n  db:\n    image: postgres\n    environment: [POSTGRES_PASSWORD=a, TZ=UTC]"}
    [finding] = check(before, {"compose.yaml": ("POSTGRES_PASSWORD=a, ", "")})
    assert finding.severity == "fail" and "`POSTGRES_PASSWORD`" in finding.message
    assert not check(before, {"compose.yaml": ("POSTGRES_PASSWORD=", "POSTGRES_PASSWORD_FILE=")})


def test_a_spring_property():
    before = {
        "App.java": JAVA_MEMBER('@Value("${pay.api-key}") String key;'),
        "application.properties": "pay.apiKey=1\nb=2",
    }
    [finding] = check(before, {"application.properties": "b=2"})
    assert finding.severity == "fail" and "`pay.api-key`" in finding.message


def test_a_file_that_stops_parsing_is_reported_and_removes_nothing():
    found = report(
        {**READER, "compose.yaml": DECLARATIONS["compose.yaml"]}, {"compose.yaml": ("image: web", "image: [")}
    )
    assert [(finding.rule, finding.severity, finding.path) for finding in found.findings] == [
        ("unparsed_file", "warn", "compose.yaml")
    ]


def test_a_viper_key_in_lower_case_need_not_be_a_variable():
    code = 'package mail\nfunc key() {\n\tkey := viper.GetString("%s")\n\tif key == "" {\n\t\tpanic("no key")\n\t}\n}'
    assert not findings("config_mismatch", {".env": "PORT=1"}, {"mail.go": code % "mail_key"})
    assert findings("config_mismatch", {".env": "PORT=1"}, {"mail.go": code % "MAIL_KEY"})
