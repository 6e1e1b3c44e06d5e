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
