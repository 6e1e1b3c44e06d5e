import pytest

from tests.seams.schema.projects import after, cases, expect, tidy
from tests.seams.support import report

PRISMA, NEXT = "prisma/schema.prisma", "prisma/migrations/2_next/migration.sql"
APP = tidy(
    {
        PRISMA: """
            model User {
              id    Int    @id // the key }
              email String @map("mail") @default("a//b")
              posts Post[]
              @@map("users")
            }
            model Post {
              id     Int  @id
              userId Int
              user   User @relation(fields: [userId], references: [id])
            }
            // more
            """,
        "prisma/role.prisma": "enum Role {\n  ADMIN\n}\n",
        "prisma/migrations/1_init/migration.sql": """
            CREATE TABLE "users" ("id" SERIAL, "mail" TEXT, CONSTRAINT "pk" PRIMARY KEY ("id"));
            CREATE TABLE "public"."Post" ("id" SERIAL, "userId" INT);
            """,
        "analytics/migrations/1.sql": "CREATE TABLE users (id INT, visits INT);",
    }
)
POSTS = "  posts Post[]"


@cases(
    field=({PRISMA: after(POSTS, "  bio String?")}, "fail users.bio"),
    enum=({PRISMA: after(POSTS, "  role Role")}, "fail users.role"),
    both={PRISMA: after(POSTS, '  bio String? @map("about")'), NEXT: 'ALTER TABLE "users" ADD COLUMN "about" TEXT;'},
    map_removed=({PRISMA: ('@map("mail")', "")}, "fail users.email", "fail users.mail"),
    relation={PRISMA: after(POSTS, "  pinned Post?")},
    comment={PRISMA: after(POSTS, "  // bio String\n  /* a Int\n  b Int */")},
    migration=({NEXT: 'ALTER TABLE "Post" DROP COLUMN "userId";'}, "fail Post.userId"),
    model=({PRISMA: ("// more", "model Tag { id Int @id }")}, "fail table Tag"),
    extension={PRISMA: ("// more", 'model job {\n  id Int\n  @@schema("cron")\n}')},
    view={PRISMA: ("// more", "view Stats {\n  n Int\n}")},
    implicit_join=({PRISMA: ("  userId Int", "  userId Int\n  fans User[]")}, "fail _PostToUser"),
    second_list={PRISMA: after(POSTS, "  drafts Post[]")},
    other_database={"analytics/migrations/2.sql": "ALTER TABLE users ADD clicks INT;"},
    sqlite_rebuild={
        PRISMA: after(POSTS, "  bio String?"),
        NEXT: """CREATE TABLE "new_users" ("id" INT, "mail" TEXT, "bio" TEXT); DROP TABLE "users";
            ALTER TABLE "new_users" RENAME TO "users";""",
    },
)
def test_prisma(edits, wanted):
    expect(APP, edits, *wanted)


def test_deleting_a_migration_brings_back_what_it_dropped():
    first = APP["prisma/migrations/1_init/migration.sql"] + "ALTER TABLE users ADD a int; CREATE TABLE b (c int);"
    project = APP | {"prisma/migrations/1_init/migration.sql": first, NEXT: "ALTER TABLE users DROP a; DROP TABLE b;"}
    expect(project, {NEXT: None}, "fail users.a", "fail table b")


def test_deleting_the_migration_that_creates_a_table_is_one_finding():
    project = APP | {
        PRISMA: APP[PRISMA] + "model Tag {\n id Int\n name String\n note String\n}",
        NEXT: 'CREATE TABLE "Tag" (id int, name text);',
        "prisma/migrations/3_note/migration.sql": 'ALTER TABLE "Tag" ADD note text;',
    }
    expect(project, {NEXT: None}, "fail table Tag")


def test_prisma_against_a_plain_script():
    project = {PRISMA: APP[PRISMA], "db/schema.sql": APP["prisma/migrations/1_init/migration.sql"]}
    expect(project, {PRISMA: after(POSTS, "  bio String?")}, "fail users.bio")


@pytest.mark.parametrize(
    "tail", ["model Open {\n  id Int", 'model A {\n a String @map("' + "\\" * 99_999, "model A {/*"]
)
def test_a_broken_prisma_file_is_reported_and_nothing_seems_removed(tail):
    found = report(APP, {PRISMA: ("// more", tail)}).findings
    assert [(finding.rule, finding.path) for finding in found] == [("unparsed_file", PRISMA)]


SCHEMA = "src/db/schema.ts"
DRIZZLE = tidy(
    {
        "src/db/shared.ts": """
            import { timestamp } from "drizzle-orm/pg-core";
            export const stamps = { createdAt: timestamp().defaultNow() };
            """,
        SCHEMA: """
            import { pgTable, text } from "drizzle-orm/pg-core";
            export const users = pgTable("users", {
              id: serial("id").primaryKey(),
              fullName: varchar("name", { length: 9 }).notNull(),
              ...stamps,
            }, (t) => ({ byName: index("by_name").on(t.fullName) }));
            export const posts = createTable("post", (d) => ({ id: d.integer() }));
            // more
            """,
        "drizzle/0000_a.sql": """
            CREATE TABLE "users" ("id" serial, "name" varchar(9), "created_at" timestamp);--> statement-breakpoint
            CREATE TABLE "app_post" ("id" integer);
            """,
    }
)
SPREAD = "  ...stamps,"


@cases(
    field=({SCHEMA: after(SPREAD, '  bio: text("about"),')}, "fail users.about"),
    both={
        SCHEMA: after(SPREAD, "  lastSeen: timestamp(),"),
        "drizzle/0001_b.sql": "ALTER TABLE users ADD last_seen date",
    },
    shared=({"src/db/shared.ts": ("{ createdAt", "{ seen: date(), createdAt")}, "fail users.seen"),
    prefixed=({SCHEMA: ("id: d.integer()", "id: d.integer(), body: d.text()")}, "fail app_post.body"),
    helper={SCHEMA: after(SPREAD, "  owner: ownerKey(),"), "drizzle/0001_b.sql": "ALTER TABLE users ADD owner_id int"},
    unread_helper=({SCHEMA: after(SPREAD, "  owner: ownerKey(),")}, "warn users.owner"),
    declared_in_another_package={
        "lib/package.json": "{}",
        "lib/a.ts": 'import {} from "drizzle-orm/pg-core";\n'
        + "".join(f'const {n} = pgTable("{n}", {{}});' for n in "abc"),
        "drizzle/0001_b.sql": "CREATE TABLE a ()",
    },
    key_renamed={SCHEMA: ("fullName", "title")},
    index={SCHEMA: ("byName:", 'byId: index("by_id").on(t.id), byName:')},
    relations={SCHEMA: ("// more", "export const r = relations(users, ({ many }) => ({ posts: many(posts) }));")},
    table=({SCHEMA: ("// more", 'export const tags = auth.table("tags", { id: text() });')}, "fail table tags"),
)
def test_drizzle(edits, wanted):
    expect(DRIZZLE, edits, *wanted)


def test_a_schema_pulled_into_the_migrations_folder_is_only_a_copy():
    project = DRIZZLE | {"drizzle/schema.ts": DRIZZLE[SCHEMA]}
    bio = {SCHEMA: after(SPREAD, "  bio: text(),")}
    expect(project, bio, "fail users.bio")
    expect(project, bio | {"drizzle/0001_b.sql": "ALTER TABLE users ADD bio text"})


def typeorm(up):
    down = 'async down(queryRunner) { await queryRunner.query(`DROP TABLE "user"`); }'
    return f"export class M implements MigrationInterface {{\n async up(queryRunner) {{ await {up}; }}\n {down}\n}}"


ENTITY, LATER = "src/user.entity.ts", "src/migrations/2-b.ts"
TYPEORM = tidy(
    {
        ENTITY: """
            import { Column, Entity } from 'typeorm';
            abstract class Keyed { @PrimaryGeneratedColumn() id: number; }
            @Entity()
            export class User extends Keyed {
              @Column({ name: 'mail' }) email: string;
              // more
            }
            """,
        "src/migrations/1-a.ts": typeorm('queryRunner.query(`CREATE TABLE "user" ("id" SERIAL, "mail" text)`)'),
    }
)
BIO = {ENTITY: ("// more", "@Column('text') bio: string;")}


@cases(
    field=(BIO, "fail user.bio"),
    both=BIO | {LATER: typeorm("queryRunner.query(`ALTER TABLE \\`user\\` ADD \\`bio\\` text`)")},
    builder=BIO | {LATER: typeorm("queryRunner.addColumn('user', new TableColumn({ name: 'bio' }))")},
    owner=({ENTITY: ("// more", "@ManyToOne(() => Team) team: Team;")}, "fail user.team_id"),
    inverse={ENTITY: ("// more", "@OneToMany(() => Post, (p) => p.user) posts: Post[];\n  plain: string;")},
    table={
        "src/tag.ts": "import { Entity } from 'typeorm';\n@Entity('tags') export class Tag { @Column() a: string; }",
        LATER: typeorm("queryRunner.createTable(new Table({ name: 'tags', columns: [{ name: 'a' }] }), true)"),
    },
)
def test_typeorm(edits, wanted):
    expect(TYPEORM, edits, *wanted)
