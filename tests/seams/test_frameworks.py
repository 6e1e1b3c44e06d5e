"""Each framework that docs/seams.md lists gives the fact that it should. The checks' own tests cover the commonest."""

import pytest

from pice_core.seams.handoffs.facts import Handoff
from pice_core.seams.readers.facts import Address, Declared, Probe
from pice_core.seams.variables.known import variables
from tests.seams.support import facts_of

GO = "package main\n\nfunc f() {{\n\t{}\n}}\n".format
JAVA = "class App {{\n  void f() {{ {} }}\n}}\n".format
RUST = "fn f() {{ {} }}\n".format


@pytest.mark.parametrize(
    ("path", "text", "need"),
    [
        ("a.ts", "Deno.env.get('PAY_KEY')!", "required"),
        ("a.ts", "use(Bun.env.PAY_KEY)", "plain"),
        ("a.ts", "import * as v from 'valibot'\nv.parse(v.object({ PAY_KEY: v.string() }), process.env)", "required"),
        ("a.ts", "import * as yup from 'yup'\nyup.object({ PAY_KEY: yup.string() }).cast(process.env)", "defaulted"),
        (
            "a.ts",
            "import 'zod'\ncreateEnv({ server: { PAY_KEY: z.string().optional() },\n"
            "  runtimeEnv: { PAY_KEY: process.env.PAY_KEY } })",
            "defaulted",
        ),
        ("a.go", 'package a\ntype C struct {\n\tK string `envconfig:"PAY_KEY" required:"true"`\n}', "required"),
        ("a.go", GO('viper.GetString("PAY_KEY")'), "tested"),
        ("A.java", JAVA('env.getRequiredProperty("PAY_KEY");'), "required"),
        ("A.kt", 'class A(@Value("\\${PAY_KEY}") val key: String)\n', "required"),
        ("a.rs", 'struct C {\n#[envconfig(from = "PAY_KEY")]\nkey: String }', "required"),
    ],
)
def test_variables(path, text, need):
    assert [read.need for read in variables(facts_of({path: text})).reads["PAY_KEY"]] == [need]


@pytest.mark.parametrize(
    ("path", "text", "fact_type", "field"),
    [
        ("Caddyfile", "reverse_proxy wanted:8000", Address, "host"),
        ("haproxy.cfg", "  server one wanted:8000 check", Address, "host"),
        ("prometheus.yml", "- targets: ['wanted:8000']", Address, "host"),
        ("a.tf", 'resource "g" "g" {\n  health_check {\n    path = "/wanted"\n  }\n}', Probe, "url_path"),
        ("fly.toml", '[[http_service.checks]]\n  path = "/wanted"', Probe, "url_path"),
        (
            "kustomization.yaml",
            "apiVersion: v1\nkind: Kustomization\nsecretGenerator:\n  - literals: [WANTED=1]",
            Declared,
            "name",
        ),
        (".gitlab-ci.yml", "variables:\n  WANTED: 1", Declared, "name"),
        ("task-def.json", '{"containerDefinitions": [{"environment": [{"name": "WANTED"}]}]}', Declared, "name"),
        ("a.ts", "class C { f(@Headers('x-wanted') key) {} }", Handoff, "name"),
        ("a.go", GO('c.GetHeader("X-Wanted")'), Handoff, "name"),
        ("a.rb", 'request.env["HTTP_X_WANTED"]', Handoff, "name"),
    ],
)
def test_other_facts(path, text, fact_type, field):
    [fact] = facts_of({path: text}).of(fact_type)
    assert "wanted" in getattr(fact, field).lower()
