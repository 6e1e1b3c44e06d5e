from tests.seams.schema.projects import after, cases, expect, tidy

MODEL, NEXT = "internal/model/user.go", "migrations/10_next.sql"
GORM = tidy(
    {
        MODEL: """
            package model
            type User struct {
                gorm.Model
                Email string `gorm:"column:mail"`
            }
            // more
            """,
        "migrations/9_init.sql": """
            -- +goose Up
            CREATE TABLE users (id int, created_at date, updated_at date, deleted_at date, mail text);
            -- +goose Down
            DROP TABLE users;
            """,
    }
)
AVATAR = {MODEL: after("    gorm.Model", "    AvatarURL *string")}


@cases(
    field=(AVATAR, "fail users.avatar_url"),
    both=AVATAR | {NEXT: "-- +goose Up\nALTER TABLE users ADD avatar_url text;"},
    not_stored={MODEL: after("    gorm.Model", '    Posts []Post\n    Team Team\n    a int\n    B int `gorm:"-"`')},
    request={MODEL: ("// more", 'type Login struct { Name string `json:"name"` }')},
    named=({MODEL: ("// more", 'func (User) TableName() string { return "people" }')}, "warn table users"),
)
def test_gorm(edits, wanted):
    expect(GORM, edits, *wanted)


def test_auto_migrate_needs_no_migration():
    expect(GORM | {"main.go": "package main\nfunc main() { db.AutoMigrate(&User{}) }"}, AVATAR)


SCHEMA = "src/schema.rs"
DIESEL = tidy(
    {
        SCHEMA: """
            diesel::table! {
                use diesel::sql_types::*;
                /// People (all of them)
                users (id) {
                    id -> Int4,
                    #[sql_name = "type"]
                    type_ -> Nullable<Text>,
                }
            }
            """,
        **{
            f"migrations/{db}/2024-01-01-000000_a/up.sql": "CREATE TABLE users (id int, type text);"
            for db in ("mysql", "sqlite")
        },
        "migrations/mysql/2024-01-01-000000_a/down.sql": "DROP TABLE users;",
    }
)


def test_diesel_needs_the_migration_in_every_dialect():
    edits = {SCHEMA: ("id -> Int4,", "id -> Int4, bio -> Text,")}
    edits["migrations/mysql/2024-02-02-000000_b/up.sql"] = "ALTER TABLE users ADD bio text;"
    expect(DIESEL, edits, "fail users.bio, which no migration in migrations/sqlite")
    expect(DIESEL, edits | {"migrations/sqlite/2024-02-02-000000_b/up.sql": "ALTER TABLE users ADD bio text;"})


def test_dbmate_against_its_dump():
    table = "CREATE TABLE users (id int);"
    project = {
        "db/migrations/1_a.sql": f"-- migrate:up\n{table}",
        "db/schema.sql": f"{table}\n-- Dbmate schema migrations",
    }
    expect(project, {"db/migrations/2_b.sql": "-- migrate:up\nALTER TABLE users ADD bio text;"}, "fail users.bio")


def test_two_databases_of_different_dialects_are_not_copies():
    project = {
        SCHEMA: "table! { users (id) { id -> Int4, } }\ntable! { jobs (id) { id -> Int4, } }\n",
        "migrations/postgres/1_a/up.sql": "CREATE TABLE users (id int);",
        "migrations/sqlite/1_a/up.sql": "CREATE TABLE jobs (id int);",
    }
    tags = {SCHEMA: project[SCHEMA] + "table! { tags (id) { id -> Int4, } }"}
    expect(project, tags | {"migrations/postgres/2_b/up.sql": "CREATE TABLE tags (id int);"})


def test_a_project_may_leave_its_framework_and_keep_its_tables():
    expect(DIESEL, {SCHEMA: None})
