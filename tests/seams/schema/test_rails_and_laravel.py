from tests.seams.schema.projects import after, cases, expect, tidy

SCHEMA, FIRST, NEXT = "db/schema.rb", "db/migrate/20240101000000_a.rb", "db/migrate/20240202000000_b.rb"


def rails(body, method="change"):
    return f"class M < ActiveRecord::Migration[7.1]\n  def {method}\n{body}\n  end\nend\n"


RAILS = tidy(
    {
        SCHEMA: """
            ActiveRecord::Schema[7.1].define(version: 1) do
              create_table "posts", force: :cascade do |t|
                t.string "title", null: false
                t.bigint "user_id"
                t.datetime "created_at"
                t.datetime "updated_at"
                t.index ["user_id"], name: "by_user"
              end
              # more
            end
            """,
        FIRST: rails("create_table :posts do |t|\n t.string :title\n t.references :user\n t.timestamps\nend"),
        "db/queue_schema.rb": 'ActiveRecord::Schema[7.1].define do\n  create_table "jobs"\nend\n',
    }
)
TITLE = '    t.string "title", null: false'
SLUG = {SCHEMA: after(TITLE, '    t.string "slug"')}


@cases(
    schema=(SLUG, "fail posts.slug"),
    migration=({NEXT: rails("add_column :posts, :slug, :string")}, "fail posts.slug"),
    both=SLUG | {NEXT: rails("add_column(:posts, :slug, :string) unless column_exists?(:posts, :slug)")},
    block=SLUG | {NEXT: rails("change_table(:posts) { |t| t.string :slug }")},
    heredoc=SLUG | {NEXT: rails("execute <<~SQL.squish\n  ALTER TABLE posts\n  ADD slug text\nSQL")},
    loop=SLUG | {NEXT: rails("%i[slug].each do |name|\n add_column :posts, name, :string\nend")},
    down=(SLUG | {NEXT: rails("add_column :posts, :slug, :string", "down")}, "fail posts.slug"),
    reversible={NEXT: rails("reversible { |way| way.down { remove_column :posts, :title } }")},
    removed=({NEXT: rails("remove_column :posts, :title, :string")}, "fail posts.title"),
    renamed={SCHEMA: ('"title"', '"head"'), NEXT: rails("rename_column :posts, :title, :head")},
    polymorphic=(
        {NEXT: rails("add_reference :posts, :on, polymorphic: true")},
        "fail posts.on_id",
        "fail posts.on_type",
    ),
    index={NEXT: rails("add_index :posts, :title\nchange_column_null :posts, :title, false")},
    table=({NEXT: rails("create_table :tags")}, "fail table tags"),
    helper={
        SCHEMA: ("# more", 'create_table "tags" do |t|\n t.string "by"\nend'),
        NEXT: rails("create_table(:tags) { |t| audited(t) }"),
    },
    join_table={
        SCHEMA: ("# more", 'create_table "posts_tags", id: false do |t|\n t.bigint "tag_id"\nend'),
        NEXT: rails("create_join_table :tags, :posts"),
    },
    pruned={FIRST: None, NEXT: rails("add_index :posts, :title")},
    other_database={"db/queue_schema.rb": ("jobs", "tasks")},
)
def test_rails(edits, wanted):
    expect(RAILS, edits, *wanted)


def test_rails_with_a_sql_dump():
    dump = "CREATE TABLE public.posts (id bigint, title text, user_id bigint, created_at date, updated_at date);"
    project = {FIRST: RAILS[FIRST], "db/structure.sql": dump}
    expect(project, {NEXT: rails("add_column :posts, :slug, :string")}, "fail posts.slug")


def test_a_dump_that_the_project_gave_up_is_ignored():
    project = RAILS | {"db/structure.sql": "CREATE TABLE posts (id bigint, title text);"}
    expect(project, SLUG | {NEXT: rails("add_column :posts, :slug, :string")})
    expect(project, SLUG, "fail posts.slug")


def laravel(up):
    down = "public function down(): void { Schema::dropIfExists('categories'); }"
    return f"<?php\nreturn new class extends Migration {{\n public function up(): void {{\n{up}\n}}\n {down}\n}};\n"


def altering(body):
    return {LATER: laravel(f"Schema::table('categories', function (Blueprint $table) {{ {body} }});")}


MODEL, LATER = "app/Models/Category.php", "database/migrations/2024_02_02_000000_b.php"
LARAVEL = tidy(
    {
        MODEL: """
            <?php
            class Category extends Model {
                protected $fillable = ['name'];
                // more
            }
            """,
        "database/migrations/2024_01_01_000000_a.php": laravel(
            "Schema::create('categories', function (Blueprint $table) { $table->id(); $table->string('name'); });"
        ),
    }
)
FILLABLE = {MODEL: ("'name'", "'name', 'user_id'")}


@cases(
    fillable=(FILLABLE, "fail categories.user_id"),
    both=FILLABLE | altering("$table->foreignId('user_id')->nullable()->after('name');"),
    by_class=FILLABLE | altering("$table->foreignIdFor(\\App\\User::class);"),
    raw_sql=FILLABLE | {LATER: laravel("DB::statement('ALTER TABLE categories ADD user_id int');")},
    helper=(FILLABLE | altering("$this->owned($table);"), "warn categories.user_id"),
    not_fillable=altering("$table->string('secret');"),
    dropped=(altering("$table->dropColumn(['name']);"), "fail categories.name"),
    cast=({MODEL: ("// more", "protected function casts(): array { return ['on' => 'bool']; }")}, "warn categories.on"),
    mutator={MODEL: ("'name'];", "'name', 'nick_name'];\n function setNickNameAttribute($value) {}")},
    soft_deletes=({MODEL: ("// more", "use HasFactory, SoftDeletes;")}, "fail categories.deleted_at"),
    table_named=({MODEL: ("// more", "protected $table = 'groups';")}, "fail table groups"),
    model=({"app/Models/Box.php": "<?php\nclass Box extends Model {}"}, "fail table boxes"),
    class_of_the_same_name={
        "app/View/Card.php": "<?php\nuse Illuminate\\View\\Category;\nclass Card extends Category { public $casts; }"
    },
    other_connection={"app/Models/Box.php": "<?php\nclass Box extends Model { protected $connection = 'crm'; }"},
)
def test_laravel(edits, wanted):
    expect(LARAVEL, edits, *wanted)


def test_laravel_starts_from_its_squashed_schema():
    dump = {"database/schema/mysql-schema.sql": "CREATE TABLE `categories` (`id` int, `name` text, `user_id` int);"}
    expect({MODEL: LARAVEL[MODEL]} | dump | altering("$table->text('note');"), FILLABLE)


def test_an_old_table_with_a_computed_name_hides_no_drift():
    roles = laravel("Schema::create($names['roles'], function ($t) { $t->integer('user_id'); });")
    expect(LARAVEL | {LATER: roles}, FILLABLE, "fail categories.user_id")
