"""Each library and file that docs/seams/variables.md lists gives the fact that it should."""

import pytest

from pice_core.seams.readers.facts import Declared
from pice_core.seams.variables.known import variables
from tests.seams.snippets import GO, JAVA
from tests.seams.support import facts_of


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
    ("path", "text"),
    [
        ("kustomization.yaml", "apiVersion: v1\nkind: Kustomization\nsecretGenerator:\n  - literals: [WANTED=1]"),
        (".gitlab-ci.yml", "variables:\n  WANTED: 1"),
        ("task-def.json", '{"containerDefinitions": [{"environment": [{"name": "WANTED"}]}]}'),
        ("env-example-relational", "WANTED=1"),
        (".environment-example", "WANTED=1"),
        ("chart/env/prod.yaml", "replicas: 2\nenvVars:\n  WANTED: 1\nother:\n  UNWANTED: 1\n"),
    ],
)
def test_declarations(path, text):
    assert [variable.name for variable in facts_of({path: text}).of(Declared)] == ["WANTED"]
