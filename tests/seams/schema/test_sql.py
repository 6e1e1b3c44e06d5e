import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pice_core.seams.facts import Unreadable
from pice_core.seams.files import ParseError
from pice_core.seams.schema.facts import Migration
from pice_core.seams.schema.histories import find_histories
from pice_core.seams.schema.replay import Schema
from pice_core.seams.schema.sql import read_sql
from tests.seams.support import facts_of


def tables(files):
    facts = facts_of(files)
    assert not facts.of(Unreadable)
    [history] = find_histories(facts.of(Migration), ())
    made = history.schema.tables.items()
    return "; ".join(f"{name}: {' '.join(table.columns)}" for name, table in made if not table.is_view)


@pytest.mark.parametrize(
    ("sql", "left"),
    [
        ("ALTER TABLE ONLY public.t ADD COLUMN IF NOT EXISTS c numeric(9, 2), DROP a, ADD UNIQUE (c)", "t: b c"),
        ("ALTER TABLE `t` CHANGE `a` `c` INT, ADD KEY k (b), DROP FOREIGN KEY f, ENGINE=InnoDB", "t: b c"),
        ("ALTER TABLE [dbo].[t] ADD [c] INT, d INT\nGO\nEXEC sp_rename 't.a', 'e', 'COLUMN'", "t: b c d e"),
        ("ALTER TABLE t ADD (c INT, d INT); ALTER TABLE t DROP (a, b)", "t: c d"),
        ("ALTER TABLE t RENAME a TO c; ALTER TABLE t RENAME TO u; RENAME TABLE u TO v", "v: b c"),
        ("ALTER TABLE t ALTER a DROP NOT NULL, ALTER COLUMN b SET DEFAULT 1, RENAME CONSTRAINT a TO c", "t: a b"),
        ("ALTER TABLE t ADD key varchar(9), ADD INDEX (a)", "t: a b key"),
        (
            "CREATE TABLE u (key text, index int, tags text[], KEY k (tags(9)), CHECK (a > 1)); DROP TABLE t",
            "u: key index tags",
        ),
        ("DO $$ BEGIN IF true THEN ALTER TABLE t ADD c int; END IF; END $$;", "t: a b c"),
        ("DO $x$ BEGIN EXECUTE 'ALTER TABLE t ADD c int'; END $x$;", "t: a b c"),
        ("CREATE FUNCTION f() RETURNS void AS $$ BEGIN DROP TABLE t; END $$; ALTER TABLE t DROP a", "t: b"),
        ("-- ALTER TABLE t DROP a; it's off\n/* DROP TABLE t; */ INSERT INTO t VALUES ('x; DROP TABLE t')", "t: a b"),
        ("INSERT INTO t VALUES\n('it\\'s');\nALTER TABLE t DROP a", "t: b"),
        ("CREATE TEMP TABLE u (a int); CREATE VIEW v AS SELECT 1; CREATE TABLE p PARTITION OF t DEFAULT", "t: a b"),
        ("ALTER TABLE ${schema}.t ADD c int", "t: a b c"),
        ("\ufeff-- migrate:up\r\nALTER TABLE t DROP a;\r\n-- migrate:down\r\nDROP TABLE t;", "t: b"),
        ("-- +migrate Down\nDROP TABLE t;\n-- +migrate Up\nALTER TABLE t DROP a;", "t: b"),
    ],
)
def test_statements(sql, left):
    assert tables({"migrations/1_a.sql": "CREATE TABLE t (a int, b int);", "migrations/2_b.sql": sql}) == left


@pytest.mark.parametrize(
    "order",
    [
        ("V1__a.sql", "V1.2__b.sql", "2024/V1.10__c.sql"),
        ("9_a.up.sql", "10_b.up.sql", "11_c.up.sql"),
        ("20140101000000_a/up.sql", "2017-01-01-000000_b/up.sql", "20180101000000_c/up.sql"),
        ("0.9/02_a.sql", "0.10/01_b.sql", "0.10/02_c.sql"),
        ("schema.sql", "V1__b.sql", "R__c.sql"),
    ],
)
def test_order(order):
    steps = ("CREATE TABLE t (a int)", "ALTER TABLE t RENAME a TO b", "ALTER TABLE t RENAME b TO c")
    files = {f"migrations/{name}": sql for name, sql in zip(order, steps, strict=True)}
    assert tables(files | {"migrations/99_z.down.sql": "DROP TABLE t"}) == "t: c"


def test_sql_that_never_closes_a_quote_is_reported():
    [fault] = facts_of({"migrations/1.sql": "CREATE TABLE t (a text DEFAULT 'x);"}).of(Unreadable)
    assert "never closed" in fault.reason


WORDS = "CREATE ALTER DROP RENAME TABLE FUNCTION ADD COLUMN CHANGE TO KEY sp_rename t a ( ) [ ] , ; . $$ ' 'a.b' \" /*"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=20))
def test_any_text_is_read_or_refused(words):
    try:
        steps = read_sql(" ".join(["ALTER TABLE", *words]))
    except ParseError:
        return
    schema = Schema()
    for step in steps:
        schema.apply("a.sql", step)
    assert all(name in " ".join(words).lower() for name in schema.tables)
