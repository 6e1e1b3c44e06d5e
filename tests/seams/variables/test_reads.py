"""The less common ways to read a variable, each with and without a need for it."""

import pytest

from tests.seams.snippets import GO, GO_STRUCT, JAVA, JAVA_MEMBER, PHP, RUST, SETTINGS
from tests.seams.support import findings

# A file, its text, and what else the project must hold.
NEEDED = [
    (
        "Pay.java",
        '@Validated\n@ConfigurationProperties(prefix = "pay")\nclass Pay {\n  @NotBlank String key;\n  String b;\n}',
        {"application.properties": "a=1"},
    ),
    (
        "a.py",
        "class Pay(BaseModel):\n    key: str\nclass Settings(BaseSettings):\n"
        "    model_config = SettingsConfigDict(env_nested_delimiter='_')\n    pay: Pay",
    ),
    (
        "a.ts",
        "function get(key, fallback) {\n const v = process.env[key]\n if (v === undefined) {\n"
        "  if (fallback) return fallback\n  throw new Error(key)\n }\n return v\n}\nget('PAY_KEY')",
    ),
    (
        "a.py",
        "from pydantic import BaseSettings\nclass S(BaseSettings):\n    class Config:\n"
        '        env_prefix="PAY_"\n    key: str',
    ),
    ("a.py", SETTINGS("pay_key: Annotated[str, Field(min_length=3)]")),
    ("a.py", SETTINGS("pay_key: str = Field(min_length=3)")),
    ("a.py", SETTINGS('pay_key: str = Field(\n        description="x",\n    )')),
    ("a.py", SETTINGS("pay_key: str = ...")),
    (
        "a.py",
        "from app.base import BaseAppSettings\nclass AppSettings(BaseAppSettings):\n    pay_key: str\n",
        {"app/base.py": "from pydantic import BaseSettings\nclass BaseAppSettings(BaseSettings):\n    a: int = 1"},
    ),
    ("a.py", 'from .base import env\nKEY = env("PAY_KEY")'),
    ("a.py", 'from .base import *\nKEY = env.str("PAY_KEY")', {"base.py": "import environ\nenv = environ.Env()"}),
    ("a.py", 'from environs import Env\nenv=Env()\nKEY = env.str("PAY_KEY")'),
    ("a.py", "from configurations import values\nclass B(Configuration):\n    PAY_KEY = values.SecretValue()"),
    (
        "a.py",
        "from configurations import values\nclass B(Configuration):\n    PAY_KEY = values.Value(environ_required=True)",
    ),
    (
        "a.py",
        "def get(name, default=None):\n    v = os.getenv(name, default)\n    if v is None:\n"
        '        raise ImproperlyConfigured(name)\n    return v\nK = get("PAY_KEY")',
    ),
    (
        "a.py",
        "def get_env(name):\n    try:\n        return os.environ[name]\n    except KeyError:\n"
        '        raise ImproperlyConfigured(name)\nK = get_env("PAY_KEY")',
    ),
    (
        "a.py",
        "def get_env(name, default=None, required=False):\n    v = os.getenv(name, default)\n"
        '    if required and not v:\n        raise E(f"{name} is required")\n    return v\n'
        'K = get_env("PAY_KEY", required=True)',
    ),
    ("a.py", 'try:\n    K = os.environ["PAY_KEY"]\nexcept KeyError:\n    raise SystemExit("no")'),
    ("a.py", 'if "PAY_KEY" not in os.environ:\n    raise RuntimeError("x")'),
    ("a.py", 'for n in ("A_B", "PAY_KEY"):\n    if not os.getenv(n):\n        sys.exit(n)', {".env": "A_B=1"}),
    ("a.py", 'def load(env: Mapping[str,str] = os.environ):\n    return env["PAY_KEY"]'),
    (
        "a.py",
        'def _load(env: Mapping[str,str]):\n    return env["PAY_KEY"]\ndef f(env=None):\n    env = env or os.environ',
    ),
    ("a.py", 'class C:\n    K = os.environ.get("PAY_KEY")\n    if not K:\n        raise ValueError("x")'),
    ("a.py", 'stripe.api_key = os.getenv("PAY_KEY")'),
    ("a.py", 'k = os.getenv("PAY_KEY", "")\nif not k:\n    raise RuntimeError("x")'),
    ("a.py", 'k = os.getenv("PAY_KEY", "").strip()\nif not k:\n    raise RuntimeError("x")'),
    ("a.py", 'from os import environ as env\nk = env["PAY_KEY"]'),
    ("a.py", 'if not DEBUG:\n    K = os.environ["PAY_KEY"]'),
    (
        "a.py",
        'from starlette.config import Config\nconfig = Config(".env")\nK: Secret = config("PAY_KEY", cast=Secret)',
    ),
    ("a.py", 'def s(name):\n    return os.environ[f"PAY_{name}"]\nk = s("KEY")'),
    ("a.ts", "import { env } from '$env/dynamic/private'\nconst s = new Stripe(env.PAY_KEY)"),
    ("a.ts", "import { env } from 'node:process'\nif (!env.PAY_KEY) throw new Error('x')"),
    ("a.js", "const env = process.env\nconst s = new Stripe(env.PAY_KEY)"),
    ("a.js", "const { env } = process\nconst s = new Stripe(env.PAY_KEY)"),
    ("a.js", "const stripe = require('stripe')(process.env.PAY_KEY)"),
    ("a.ts", "const k = process.env.PAY_KEY ?? (() => { throw new Error('x') })()"),
    ("a.ts", "const k = process.env.PAY_KEY || ''\nif (!k) throw new Error('x')"),
    ("a.ts", "if (!process.env.PAY_KEY) {\n console.error('x')\n process.exit(1)\n}"),
    ("a.ts", "if (!process.env.A_B || !process.env.PAY_KEY) throw new Error('x')", {".env": "A_B=1"}),
    ("a.ts", "if (process.env.NODE_ENV === 'production' && !process.env.PAY_KEY) throw new Error('x')"),
    ("a.ts", "invariant(process.env.PAY_KEY, 'x')"),
    ("a.ts", "assert.ok(process.env.PAY_KEY, 'x')"),
    ("a.ts", "export const k = z.string().min(1).parse(process.env.PAY_KEY)"),
    (
        "env.ts",
        "import {z} from 'zod'\nexport const schema = z.object({ A_B: z.string(), PAY_KEY: z.string() })\n",
        {".env": "A_B=1"},
    ),
    (
        "a.ts",
        "import {z} from 'zod'\nconst s = z.object({ A_B: z.string(), PAY_KEY: nonEmpty })\ns.parse(process.env)",
        {".env": "A_B=1"},
    ),
    (
        "a.ts",
        "import {z} from 'zod'\n"
        "const s = z.object({ PAY_KEY: z.string().describe('the default key, when paying') })\n"
        "s.parse(process.env)",
    ),
    (
        "a.ts",
        "import {Env} from '@adonisjs/core/env'\nexport default await Env.create(u, { PAY_KEY: Env.schema.string() })",
    ),
    ("a.ts", "import env from 'env-var'\nconst k = env.get('PAY_KEY').required().asString()"),
    ("a.ts", "const s = Type.Object({ PAY_KEY: Type.String() })\nenvSchema({schema: s})"),
    (
        "a.ts",
        "const schema = { type: 'object', required: ['PAY_KEY'], properties: {} }\napp.register(fastifyEnv, {schema})",
    ),
    ("a.ts", "for (const n of ['A_B', 'PAY_KEY']) { if (!process.env[n]) throw new Error(n) }", {".env": "A_B=1"}),
    (
        "a.ts",
        "const NEEDED = ['A_B', 'PAY_KEY'] as const\n"
        "const missing = NEEDED.filter((n) => !process.env[n])\n"
        "if (missing.length) throw new Error('x')",
        {".env": "A_B=1"},
    ),
    (
        "a.ts",
        "function getEnv(key: string, fallback?: string) {\n const v = process.env[key] ?? fallback\n"
        " if (v === undefined) throw new Error(key)\n return v\n}\ngetEnv('PAY_KEY')",
    ),
    ("a.ts", "const k = required('PAY_KEY', process.env.PAY_KEY)"),
    ("a.ts", "const k = ensureDefined(process.env.PAY_KEY)"),
    (
        "a.ts",
        "import {ConfigService} from '@nestjs/config'\n"
        "class A { f() { return new S(this.config.get<string>('PAY_KEY')!) } }",
    ),
    ("a.ts", "class A { f() { return this.cs.getOrThrow('PAY_KEY') } }"),
    (
        "a.ts",
        "import 'class-validator'\nexport class Environment {\n @IsNotEmpty()\n"
        " public PAY_KEY = environment.PAY_KEY\n}",
    ),
    ("a.ts", "export default { secret: process.env.PAY_KEY }"),
    ("a.ts", "jwt.sign(x, process.env.PAY_KEY)"),
    ("a.ts", "import { PAY_KEY } from 'astro:env/server'"),
    ("a.go", GO_STRUCT('Key string `envconfig:"KEY" required:"true"`') + 'func f() { envconfig.Process("pay", &c) }'),
    (
        "a.go",
        GO_STRUCT('PayKey string `required:"true" split_words:"true"`') + 'func f() { envconfig.Process("", &c) }',
    ),
    ("a.go", GO_STRUCT('Pay Pay `envPrefix:"PAY_"`') + 'type Pay struct {\n\tKey string `env:"KEY,required"`\n}'),
    ("a.go", GO_STRUCT('Key string `env:"PAY_KEY, required"`')),
    ("a.go", GO_STRUCT('Key string `env:"PAY_KEY" env-required:"true"`')),
    ("a.go", GO_STRUCT('Key string `mapstructure:"PAY_KEY" validate:"required"`')),
    ("a.go", GO_STRUCT('Key string `long:"key" env:"PAY_KEY" required:"true"`')),
    ("a.go", GO('c := Config{Key: os.Getenv("PAY_KEY")}\n\tif c.Key == "" {\n\t\tlog.Fatal("x")\n\t}')),
    ("a.go", GO('k := strings.TrimSpace(os.Getenv("PAY_KEY"))\n\tif len(k) == 0 {\n\t\treturn fmt.Errorf("x")\n\t}')),
    ("a.go", GO('k, ok := os.LookupEnv("PAY_KEY")\n\tif !ok || k == "" {\n\t\treturn nil, ErrNoKey\n\t}')),
    ("a.go", GO('k := os.Getenv("PAY_KEY")\n\tif k == "" {\n\t\tlog.Panicf("x")\n\t}')),
    ("a.go", GO('k := os.Getenv("PAY_KEY")\n\tif k == "" {\n\t\tlog.Fatal().Msg("x")\n\t}')),
    ("a.go", GO('if !viper.IsSet("PAY_KEY") {\n\t\tpanic("x")\n\t}')),
    ("a.go", GO('f := &cli.StringFlag{Name: "k", EnvVars: []string{"PAY_KEY"}, Required: true}')),
    ("a.go", GO('c := stripe.New(os.Getenv("PAY_KEY"))')),
    (
        "a.go",
        GO('for _, n := range []string{"PAY_KEY"} {\n\t\tif os.Getenv(n) == "" {\n\t\t\tlog.Fatal(n)\n\t\t}\n\t}'),
    ),
    ("a.go", 'package a\nconst envKey = "PAY_KEY"\nfunc f() {\n\tif os.Getenv(envKey) == "" {\n\t\tpanic(1)\n\t}\n}'),
    (
        "a.go",
        "package a\nfunc f() {\n\tk := util.MustGetenv(keys.EnvPay)\n}",
        {
            "keys/k.go": 'package keys\nconst (\n\tEnvPay = "PAY_KEY"\n)',
            "u.go": 'package util\nfunc MustGetenv(k string) string {\n\tv := os.Getenv(k)\n\tif v == "" {\n'
            "\t\tpanic(k)\n\t}\n\treturn v\n}",
        },
    ),
    ("a.rb", 'K = ENV.fetch("PAY_KEY") { raise "x" }'),
    ("a.rb", 'K = ENV["PAY_KEY"].presence || raise("x")'),
    ("a.rb", 'abort "x" if ENV["PAY_KEY"].blank?'),
    ("a.rb", 'Stripe.api_key = ENV["PAY_KEY"]'),
    ("a.rb", "%w[A_B PAY_KEY].each do |n|\n  raise n unless ENV[n]\nend", {".env": "A_B=1"}),
    ("a.rb", 'Dotenv.require_keys("PAY_KEY")'),
    ("a.rb", 'K = ENV.fetch "PAY_KEY"'),
    ("a.rb", 'if Rails.env.production?\n  K = ENV.fetch("PAY_KEY")\nend'),
    ("a.rb", 'raise "x" unless ENV.key?("PAY_KEY")'),
    ("config/database.yml", 'production:\n  password: <%= ENV["PAY_KEY"] %>'),
    ("app/views/a.html.erb", '<script key="<%= ENV.fetch("PAY_KEY") %>">'),
    ("config/services.php", PHP("return ['pay' => ['key' => env('PAY_KEY')]];")),
    ("a.php", PHP("$k = env('PAY_KEY') ?? throw new RuntimeException('x');")),
    ("a.php", PHP("$k = getenv('PAY_KEY');\nif ($k === false) { throw new E('x'); }")),
    ("a.php", PHP("throw_unless(env('PAY_KEY'), E::class);")),
    ("a.php", PHP("$dotenv->required('PAY_KEY')->notEmpty();")),
    ("a.php", PHP("class A { function __construct(#[Autowire(env: 'PAY_KEY')] string $k) {} }")),
    ("a.php", PHP("class A { function __construct(#[Autowire('%env(PAY_KEY)%')] string $k) {} }")),
    ("config/services.php", PHP("$s->arg('$k', '%env(PAY_KEY)%');")),
    ("a.php", PHP("$k = $_SERVER['PAY_KEY'] ?? throw new E('x');")),
    (
        "A.java",
        JAVA(
            'String k = System.getenv("PAY_KEY");\nif (k == null || k.isBlank()) throw new IllegalStateException("x");'
        ),
    ),
    ("A.java", JAVA('String k = System.getenv("PAY_KEY");\nAssert.hasText(k, "x");')),
    (
        "A.java",
        JAVA_MEMBER('@ConfigProperty(name = "pay.key") String k;'),
        {"src/main/resources/application.properties": "a=1"},
    ),
    ("A.java", JAVA_MEMBER('@Value("${pay.key}") String k;'), {"src/main/resources/application.properties": "a=1"}),
    ("A.java", JAVA('env.getRequiredProperty("pay.key");'), {"src/main/resources/application.properties": "a=1"}),
    (
        "A.java",
        '@FeignClient(name = "a", url = "${pay.key}")\ninterface A {}',
        {"src/main/resources/application.properties": "a=1"},
    ),
    (
        "A.java",
        JAVA_MEMBER('@Scheduled(cron = "${pay.key}") void f() {}'),
        {"src/main/resources/application.properties": "a=1"},
    ),
    ("A.java", JAVA('String k = dotenv.get("PAY_KEY");\nif (k == null) throw new E();')),
    ("A.kt", 'val k = System.getenv("PAY_KEY") ?: error("x")\n'),
    ("A.kt", 'val k = requireNotNull(System.getenv("PAY_KEY"))\n'),
    ("src/main/resources/application.conf", "pay.key = ${PAY_KEY}"),
    ("a.rs", RUST('let k = var("PAY_KEY").map_err(|_| E)?;') + "use std::env::var;"),
    ("a.rs", RUST('let k = env::var("PAY_KEY").unwrap_or_else(|_| panic!("x"));')),
    ("a.rs", RUST('let Ok(k) = env::var("PAY_KEY") else { bail!("x") };')),
    ("a.rs", RUST('let k = env::var("PAY_KEY").ok().filter(|k| !k.is_empty()).ok_or(E)?;')),
    ("a.rs", RUST('let k = format!("{}", env::var("PAY_KEY").unwrap());')),
    ("a.rs", 'lazy_static! {\n static ref K: String = env::var("PAY_KEY").expect("x");\n}'),
    ("a.rs", 'struct C {\n #[arg(long, env = "PAY_KEY")]\n k: String }'),
    (
        "a.rs",
        "#[derive(Deserialize)]\nstruct Config { key: String }\n"
        + RUST('envy::prefixed("PAY_").from_env::<Config>();'),
    ),
    (
        "a.rs",
        "fn get(name: &str) -> Result<String> { env::var(name).with_context(|| name) }\n" + RUST('get("PAY_KEY")?;'),
    ),
    ("docker/entrypoint.sh", ': "${PAY_KEY:?x}"'),
    ("entrypoint.sh", 'if [ -z "$PAY_KEY" ]; then\n echo x\n exit 1\nfi'),
    ("bin/docker-entrypoint", '#!/bin/bash\nset -euo pipefail\nrun --key "$PAY_KEY"'),
    ("bin/boot.sh", '[ -n "$PAY_KEY" ] || { echo x; exit 1; }', {"Dockerfile": 'FROM a\nCMD ["./bin/boot.sh"]'}),
    (
        "bin/boot.sh",
        'for v in A_B PAY_KEY; do\n if [ -z "${!v}" ]; then exit 1; fi\ndone',
        {".env": "A_B=1", "Dockerfile": 'FROM a\nCMD ["./bin/boot.sh"]'},
    ),
    ("nginx/default.conf.template", "server { proxy_set_header X-K ${PAY_KEY}; }"),
    ("A.cs", 'var k = Environment.GetEnvironmentVariable("PAY_KEY") ?? throw new E();'),
]
OPTIONAL = [
    ("a.rb", "KEY = begin\n  ENV.fetch('PAY_KEY')\nrescue KeyError\n  nil\nend"),
    ("Pay.java", '@Validated @ConfigurationProperties("pay") class Pay { @NotBlank String key = "a"; }'),
    ("a.ts", "export const keys = process.env.PAY_KEY?.split(',').map((key) => key.trim())"),
    ("a.py", 'K = int_or_none(os.environ.get("PAY_KEY"))'),
    ("a.py", 'K = os.getenv("PAY_KEY") or None'),
    ("a.py", 'K = int(os.getenv("PAY_KEY") or 3)'),
    ("a.py", 'K = os.environ["PAY_KEY"] if "PAY_KEY" in os.environ else 1'),
    ("a.py", 'from .base import env\nKEY = env("PAY_KEY", default="")'),
    ("a.py", 'import environ\nenv = environ.Env(PAY_KEY=(str, ""))\nKEY = env("PAY_KEY")'),
    ("a.py", 'os.environ.setdefault("PAY_KEY", "1")\nK = os.environ["PAY_KEY"]'),
    ("a.py", SETTINGS('pay_key: Annotated[str, Field(default="a")]')),
    ("a.py", SETTINGS('pay_key: str = Field(\n        "a",\n    )')),
    ("a.py", SETTINGS("@property\n    def pay_key(self) -> str: ...")),
    (
        "a.py",
        "def get(name, default=None):\n    v = os.getenv(name, default)\n    if v is None:\n"
        '        raise E(name)\n    return v\nK = get("PAY_KEY", "a")',
    ),
    (
        "a.py",
        "def get_env(name, default=None, required=False):\n    v = os.getenv(name, default)\n"
        '    if required and not v:\n        raise E(f"{name} is required")\n    return v\n'
        'K = get_env("PAY_KEY", required=False)',
    ),
    ("a.py", 'def flag(name):\n    return os.getenv(name, "").lower() in ("1",)\nK = flag("PAY_KEY")'),
    ("a.py", 'K = os.getenv("PAY_KEY")\n\n\ndef f():\n    if K is None:\n        return\n'),
    ("a.py", 'K = os.getenv("PAY_KEY", "dev")\nif K == "dev" and PROD:\n    raise E()'),
    ("a.py", "HELP = \"Set os.environ['PAY_KEY'] first\""),
    ("a.ts", "export const on = !!process.env.PAY_KEY"),
    ("a.ts", "export const k = process.env.PAY_KEY ? new S(process.env.PAY_KEY) : null"),
    ("a.ts", "const k = process.env.PAY_KEY || process.env.A_B", {".env": "A_B=1"}),
    ("a.ts", "const k = process.env.A_B ?? process.env.PAY_KEY", {".env": "A_B=1"}),
    ("a.ts", "const k = parseInt(process.env.PAY_KEY as string, 10) || 3"),
    ("a.ts", "const k = (process.env.PAY_KEY as string | undefined) ?? 'a'"),
    ("a.ts", "const k = process.env.PAY_KEY?.trim() || 'a'"),
    (
        "a.ts",
        "import {z} from 'zod'\nz.object({ A_B: z.string(), PAY_KEY: optionalString }).parse(process.env)",
        {".env": "A_B=1"},
    ),
    (
        "a.ts",
        "import {z} from 'zod'\nz.object({ A_B: z.string(), PAY_KEY: stringBool('false') }).parse(process.env)",
        {".env": "A_B=1"},
    ),
    ("a.ts", "import {z} from 'zod'\nz.object({ PAY_KEY: z.string() }).partial().parse(process.env)"),
    (
        "a.ts",
        "import {z} from 'zod'\nconst flag = z.string().default('a')\n"
        "z.object({ A_B: z.string(), PAY_KEY: flag }).parse(process.env)",
        {".env": "A_B=1"},
    ),
    ("a.ts", "import {ConfigService} from 'a'\nconst k = this.config.get('PAY_KEY', 'a')"),
    ("a.ts", "import {ConfigService} from 'a'\nconst k = this.config.get('PAY_KEY') ?? 'a'"),
    ("a.ts", "const k = this.config.getOrThrow('PAY_KEY', 'a')"),
    ("a.ts", "import env from 'env-var'\nconst k = env.get('PAY_KEY').default('a').asString()"),
    ("a.ts", "import {Env} from '@adonisjs/core/env'\nEnv.create(u, { PAY_KEY: Env.schema.string.optional() })"),
    (
        "a.ts",
        "function getEnv(key: string, fallback?: string) {\n const v = process.env[key] ?? fallback\n"
        " if (v === undefined) throw new Error(key)\n return v\n}\ngetEnv('PAY_KEY', 'a')",
    ),
    ("a.ts", "for (const n of ['PAY_KEY']) { if (process.env[n]) use(n) }"),
    (
        "a.go",
        GO(
            'if k := os.Getenv("PAY_KEY"); k != "" {\n\t\tn, err := strconv.Atoi(k)\n\t\tif err != nil {\n'
            "\t\t\tlog.Fatal(err)\n\t\t}\n\t}"
        ),
    ),
    (
        "a.go",
        GO('k := getEnv("PAY_KEY", "a")')
        + 'func getEnv(k, d string) string {\n\tif v := os.Getenv(k); v != "" {\n\t\treturn v\n\t}\n\treturn d\n}',
    ),
    ("a.go", GO('n, err := strconv.Atoi(os.Getenv("PAY_KEY"))\n\tif err != nil {\n\t\tn = 3\n\t}')),
    ("a.go", GO_STRUCT('Key string `env:"PAY_KEY" env-default:"a"`')),
    ("a.go", GO_STRUCT('Key string `env:"PAY_KEY,default=a"`')),
    ("a.go", GO_STRUCT('Key string `mapstructure:"PAY_KEY"`') + 'func f() { viper.SetDefault("PAY_KEY", "a") }'),
    ("a.go", GO('c := Config{Key: os.Getenv("PAY_KEY")}\n\tif c.Key == "" {\n\t\tc.Key = "a"\n\t}')),
    ("a.rb", 'K = ENV["PAY_KEY"].presence || "a"'),
    ("a.rb", 'K = (ENV["PAY_KEY"] || 3).to_i'),
    ("a.rb", 'S.key = ENV["PAY_KEY"] if ENV["PAY_KEY"].present?'),
    ("a.rb", 'ENV["PAY_KEY"] ||= "a"'),
    ("a.rb", 'return unless ENV["PAY_KEY"]\nS.new(ENV.fetch("PAY_KEY"))'),
    ("a.php", PHP("return ['k' => env('PAY_KEY', null), 'b' => (bool) env('PAY_ON')];")),
    ("a.php", PHP("if (env('PAY_KEY')) { pay(env('PAY_KEY')); }")),
    ("config/services.yaml", "parameters:\n  env(PAY_KEY): 'a'\n  k: '%env(PAY_KEY)%'"),
    ("config/services.yaml", "parameters:\n  k: '%env(default::PAY_KEY)%'"),
    ("A.java", JAVA('String k = Optional.ofNullable(System.getenv("PAY_KEY")).orElse("a");')),
    ("A.java", JAVA('String k = Objects.requireNonNullElse(System.getenv("PAY_KEY"), "a");')),
    ("A.java", JAVA_MEMBER('@ConfigProperty(name = "pay.key", defaultValue = "a") String k;')),
    ("A.java", JAVA_MEMBER('@ConfigProperty(name = "pay.key") Optional<String> k;')),
    ("A.java", JAVA_MEMBER('@Value("${pay.key:#{null}}") String k;')),
    ("A.java", JAVA_MEMBER('@Value("${pay.key:${other.key:a}}") String k;')),
    ("src/main/resources/application.conf", "pay.key = ${?PAY_KEY}"),
    ("a.rs", RUST('let k = env::var("PAY_KEY").ok();')),
    ("a.rs", RUST('let k = env::var("PAY_KEY").map(|v| v.parse().expect("n")).unwrap_or(3);')),
    ("a.rs", RUST('let k = env::var("PAY_KEY").unwrap_or_else(|_| "3".into()).parse().expect("n");')),
    ("a.rs", RUST('let k = env::var("PAY_KEY").ok().map(|v| v.parse()).transpose()?;')),
    ("a.rs", RUST('let k = option_env!("PAY_KEY");')),
    ("a.rs", 'lazy_static! {\n static ref K: String = env::var("PAY_KEY").unwrap_or_default();\n}'),
    ("docker/entrypoint.sh", 'set -u\n: "${PAY_KEY:=a}"\nrun $PAY_KEY'),
    ("docker/entrypoint.sh", 'if [ -n "$PAY_KEY" ]; then\n run $PAY_KEY || exit 1\nfi'),
    ("docker/entrypoint.sh", 'if [ -z "$PAY_KEY" ]; then\n echo skip\nfi\nrun || exit 1'),
    ("docker/entrypoint.sh", "PAY_KEY=$(cat f)\nrun $PAY_KEY"),
    ("scripts/release.sh", ': "${PAY_KEY:?}"'),
]


def added(path, text, others=None, declared="DATABASE_URL=a\n"):
    return findings("config_mismatch", {".env.example": declared, **(others or {})}, {path: text})


@pytest.mark.parametrize("case", NEEDED)
def test_a_variable_that_is_needed_must_be_declared(case):
    [finding] = added(*case)
    assert "PAY_KEY`" in finding.message.upper().replace(".", "_")
    assert finding.path == case[0] and finding.related
    assert not added(*case, declared="PAY_KEY=\nDJANGO_PAY_KEY=\n")


@pytest.mark.parametrize("case", OPTIONAL)
def test_one_that_is_optional_need_not_be(case):
    assert not added(*case)


def test_a_function_is_known_for_a_reader_by_the_names_that_it_is_given():
    calls = "".join(f"store.text('{name}')\n" for name in ("A_URL", "B_URL"))
    before = {".env": "A_URL=1\nB_URL=2", "a.ts": calls}
    [finding] = findings("config_mismatch", before, {"b.ts": "store.text('PAY_KEY')"})
    assert "`PAY_KEY`" in finding.message
    assert not findings("config_mismatch", before, {"b.ts": "store.text('PAY_KEY', 'none')"})
    assert not findings("config_mismatch", {**before, ".env": "C=1"}, {"b.ts": "store.text('PAY_KEY')"})


def test_an_error_that_names_a_variable_shows_that_it_is_needed():
    code = "const key = vault.getSecret('PAY_KEY')\nif (!key) throw new Error('{}')".format
    assert [finding.severity for finding in added("a.ts", code("PAY_KEY is not set"))] == ["fail"]
    assert not added("a.ts", code("PAY_KEY is required when billing is on"))
    assert not added("a.ts", "type Code = 'MISSING_KEY'\nthrow new Fault('MISSING_KEY', 'no key')")


def test_a_config_file_may_give_a_fields_value():
    field = GO_STRUCT('Key string `env-required:"true" yaml:"key" env:"PAY_KEY"`')
    assert added("config.go", field)
    assert not added("config.go", field, {"config.yml": "pay:\n  key: a"})


@pytest.mark.parametrize(
    ("code", "severities"),
    [
        ('if billing:\n    limit = os.environ["PAY_LIMIT"]', ["warn"]),
        ('try:\n    pay(os.environ["PAY_LIMIT"])\nexcept Exception:\n    log()', ["warn"]),
        ('limit = os.environ.get("PAY_LIMIT")', []),
    ],
)
def test_a_read_that_fails_on_some_paths_warns(code, severities):
    assert [finding.severity for finding in added("a.py", code)] == severities


def test_the_environ_of_wsgi_is_not_the_environment():
    assert not added("a.py", 'def log(environ):\n    return Client(environ.get("RAW_URI"))')
