"""Sequelize, Lucid, MikroORM, Doctrine and SeaORM, and the migration tools that go with them."""

import pytest

from tests.seams.schema.projects import expect
from tests.seams.support import findings

# Each is a model, a first migration, and a second that renames `nickname` to `handle`.
PROJECTS = {
    "sequelize": (
        ("models/user.js", "User.init({ nickname: DataTypes.STRING, full: DataTypes.VIRTUAL }, { sequelize })"),
        "migrations/{}.js",
        """module.exports = { async up(queryInterface) {
            await queryInterface.createTable("Users", { id: {}, nickname: {}, createdAt: {} }) },
            async down(queryInterface) { await queryInterface.dropTable("Users") } }""",
        'module.exports = { up: (queryInterface) => queryInterface.renameColumn("Users", "nickname", "handle") }',
    ),
    "sequelize_typescript_and_kysely": (
        (
            "models/user.ts",
            'import "sequelize-typescript"\n@Table({ tableName: "users" })\n'
            "export class User extends Model { @Column nickname: string }",
        ),
        "migrations/{}.ts",
        """export async function up(db: Kysely<any>) {
            await db.schema.createTable("users").addColumn("id", "int").addColumn("nickname", "text").execute() }""",
        """export async function up(db: Kysely<any>) {
            await db.schema.alterTable("users").renameColumn("nickname", "handle").execute() }""",
    ),
    "lucid_and_knex": (
        (
            "app/user.ts",
            'import "@adonisjs/lucid/orm"\nexport default class User extends BaseModel { @column() nickname: string }',
        ),
        "migrations/{}.js",
        """exports.up = (knex) => knex.schema.createTable("users", (t) => { t.string("nickname"); t.index("a") })
            exports.down = (knex) => knex.schema.dropTable("users")""",
        'exports.up = (knex) => knex.schema.alterTable("users", (t) => t.renameColumn("nickname", "handle"))',
    ),
    "mikro": (
        ("src/user.ts", 'import "@mikro-orm/core"\n@Entity()\nexport class User { @Property() nickname: string }'),
        "migrations/{}.ts",
        'class A extends Migration { up() { this.addSql("create table user (nickname text)") } }',
        'class B extends Migration { up() { this.addSql("alter table user rename column nickname to handle") } }',
    ),
    "doctrine": (
        (
            "src/Entity/User.php",
            r"""<?php use Doctrine\ORM\Mapping as ORM;
            #[ORM\Entity] #[ORM\Table(name: 'users')]
            class User { #[ORM\Column] private string $nickname; private string $plain;
              #[ORM\ManyToOne] private Team $team; }""",
        ),
        "migrations/Version{}.php",
        """<?php class A extends AbstractMigration {
            function up($schema) { $this->addSql('CREATE TABLE users (nickname TEXT, team_id INT)'); }
            function down($schema) { $this->addSql('DROP TABLE users'); } }""",
        """<?php class B extends AbstractMigration { function up($schema) {
            $table = $schema->getTable('users'); $table->renameColumn('nickname', 'handle'); } }""",
    ),
    "seaorm": (
        (
            "src/user.rs",
            '#[derive(DeriveEntityModel)]\n#[sea_orm(table_name = "users")]\n'
            "struct Model { nickname: String, #[sea_orm(ignore)] plain: String }",
        ),
        "migration/src/m{}.rs",
        """impl MigrationTrait for M { async fn up(m: &S) {
            m.create_table(Table::create().table(Users::Table).col(string(Users::Nickname)).to_owned()) } }""",
        """impl MigrationTrait for M { async fn up(m: &S) {
            m.alter_table(Table::alter().table(Users::Table).rename_column(U::Nickname, Alias::new("handle"))) } }""",
    ),
}


@pytest.mark.parametrize(("model", "path", "first", "second"), PROJECTS.values(), ids=list(PROJECTS))
def test_a_field_is_renamed_on_one_side(model, path, first, second):
    project = {model[0]: model[1], path.format(1): first}
    field, migration = {model[0]: ("nickname", "handle")}, {path.format(2): second}
    expect(project, field, "fail .handle, which no migration", "fail .nickname is still in the migrations")
    expect(project, migration, "fail .nickname, which a migration drops", "fail .handle, which the model")
    expect(project, field | migration)


@pytest.mark.parametrize(
    ("path", "text", "edit"),
    [
        ("schema.prisma", 'enum Role {\n  admin\n  USER @map("user") // most\n}', ("}", "  guest\n}")),
        ("db/schema.ts", 'export const role = pgEnum("Role", ["admin", "user"])', ("]", ', "guest"]')),
    ],
    ids=["prisma", "drizzle"],
)
def test_an_enum_gains_a_value_on_one_side(path, text, edit):
    project = {path: text, "migrations/1.sql": """CREATE TYPE "Role" AS ENUM ('admin', 'user');"""}
    migration = {"migrations/2.sql": """ALTER TYPE "Role" ADD VALUE 'guest';"""}
    expect(project, {path: edit}, "fail guest, which no migration adds")
    expect(project, migration, "fail guest, which the enum Role lacks")
    expect(project, {path: edit, **migration})
    commented = {"migrations/2.sql": f"-- {migration['migrations/2.sql']}"}
    assert any(
        "no migration adds" in each.message for each in findings("schema_drift", project, {path: edit, **commented})
    )
    expect(project, {path: ("admin", "root")}, "fail root", "fail admin is still in the migrations")
