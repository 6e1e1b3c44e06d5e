"""Columns that are named with no model between."""

import pytest

from tests.seams.schema.projects import drift, expect

FIRST = "db/migrations/001_users.sql"
SCHEMA = {FIRST: "CREATE TABLE users (id int, email text, nickname text);\nCREATE TABLE posts (id int, user_id int);"}
QUERIES = {
    "go": ("users.go", 'var q = "SELECT u.id, u.nickname FROM users u " +\n"JOIN posts p ON p.user_id = u.id"'),
    "rust": ("users.rs", 'fn f() { query!(r#"select id, nickname as "name!" from users where id = $1"#); }'),
    "python": ("users.py", 'db.execute("UPDATE users SET nickname = %(name)s WHERE id = %s")'),
    "java": ("Users.java", 'class A { String q = "INSERT INTO users (id, nickname) VALUES (:id, :name)"; }'),
    "sqlc": ("db/queries/users.sql", "-- name: Get :one\nSELECT nickname FROM users WHERE id = sqlc.arg(who);"),
    "mybatis": (
        "Users.xml",
        "<mapper ><select>select 1 from users<where>nickname = #{n}</where></select></mapper>",
    ),
    "knex": ("users.js", 'knex("users").where({ id }).update({ nickname: name })'),
    "kysely": ("users.ts", 'db.selectFrom("users").select(["id", "nickname"])'),
    "squirrel": ("users.go", 'var q = squirrel.Select("id, nickname").From("users")'),
    "laravel": ("Users.php", "<?php DB::table('users')->where('nickname', $name)->first();"),
    "sqlx_row": ("user.go", 'type User struct {\n\tID int `db:"id"`\n\tName string `db:"nickname"`\n}'),
    "from_row": ("user.rs", "#[derive(FromRow)]\nstruct User {\n    id: i32,\n    nickname: String,\n}"),
    "waterline": (
        "models/User.js",
        "module.exports = {\n  attributes: {\n    nickname: { type: 'string' },\n"
        "    posts: { collection: 'a' },\n  },\n}",
    ),
}


@pytest.mark.parametrize(("path", "text"), QUERIES.values(), ids=list(QUERIES))
def test_a_column_is_renamed_on_one_side(path, text):
    project = {**SCHEMA, path: text}
    code = {path: ("nickname", "handle")}
    migration = {"db/migrations/002_handle.sql": "ALTER TABLE users RENAME COLUMN nickname TO handle;"}
    [found] = drift(project, code)
    assert ("column handle of users" in found.message, [place.path for place in found.places]) == (True, [path, FIRST])
    expect(project, migration, "fail column nickname of users")
    expect(project, code | migration)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) AS total, max(id) newest FROM users ORDER BY total, newest",
        "WITH recent AS (SELECT id FROM posts) SELECT id FROM recent",
        "SELECT count(email) AS users FROM users JOIN posts ON user_id = 1",
        "SELECT id FROM users WHERE email = 'phone' AND id::bigint > extract(epoch from now()) FOR UPDATE",
        "INSERT INTO users (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET email = excluded.email",
        "SELECT key FROM users, json_each(email) WHERE atom = 1",
        "SELECT table_name FROM information_schema.tables",
    ],
)
def test_what_is_no_column(sql):
    project = {**SCHEMA, "users.py": 'db.execute("SELECT email FROM users")'}
    expect(project, {"users.py": f'db.execute("{sql}")'})
    expect(project, {"users.py": 'db.execute("SELECT phone FROM users")'}, "fail phone")


def test_a_table_that_no_migration_creates():
    project = {**SCHEMA, "users.py": 'db.execute("SELECT email FROM users")'}
    query = {"tags.py": 'db.execute("SELECT name FROM tags")'}
    expect(project, query, "fail table tags")
    expect(project, {**query, "db/migrations/002.sql": "CREATE TABLE tags (name text);"})
    expect(project, {**query, "db/migrations/002.go": 'func up() { builder.NewTable("tags") }'})


def test_migrations_in_a_programs_strings():
    project = {
        "db/migrations.go": "var steps = []string{\n`CREATE TABLE users (id int)`,\n}",
        "users.go": 'var q = "SELECT id FROM users"',
    }
    query = {"users.go": ("id", "id, phone")}
    expect(project, query, "fail phone")
    expect(project, {**query, "db/migrations.go": ("\n}", "\n`ALTER TABLE users ADD phone text`,\n}")})


def test_a_programs_schema_for_each_dialect_is_its_own():
    table = "CREATE TABLE users (id int, %s text)"
    project = {
        "user/postgres_schema.go": f"var q = `{table % 'login'}`",
        "user/sqlite_schema.go": f"var q = `DROP TABLE users; {table % 'name'}`",
        "device/store.go": 'var q = "SELECT id FROM users"',
    }
    expect(project, {"device/store.go": ("id", "id, login")})
    expect(project, {"device/store.go": ("id", "id, phone")}, "fail phone")


def test_a_table_that_a_rust_test_makes_hides_no_other():
    project = {**SCHEMA, "src/users.rs": 'fn f() { query("SELECT email FROM users"); }'}
    expect(project, {"src/import.rs": 'mod test { fn a() { query("CREATE TABLE users (id int)"); } }'})


def test_a_rails_model_names_columns():
    project = {
        "db/schema.rb": 'ActiveRecord::Schema.define do\n  create_table "tags" do |t|\n    t.string "name"\n  end\nend',
        "db/migrate/1_a.rb": "class A < ActiveRecord::Migration[7.1]\n  def change\n"
        "    create_table(:tags) { |t| t.string :name }\n  end\nend",
        "app/models/tag.rb": "class Tag < ApplicationRecord\n  validates :name, presence: true\nend",
    }
    expect(project, {"app/models/tag.rb": ("end", "  belongs_to :owner\nend")}, "warn owner_id")
    expect(project, {"app/models/tag.rb": ("end", "  attr_accessor :note\n  validates :note, length: 1\nend")})
    expect(project, {"app/models/saved_filter.rb": "class SavedFilter < ApplicationRecord\nend"}, "warn saved_filters")


def test_a_result_that_is_named_like_a_table_does_not_hide_it():
    project = {**SCHEMA, "users.py": 'db.execute("SELECT email FROM users")'}
    expect(project, {"users.py": 'db.execute("SELECT count(phone) AS users FROM users")'}, "fail phone")
