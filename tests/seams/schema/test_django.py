from tests.seams.schema.projects import after, cases, expect, tidy

MODELS, NEXT = "blog/models.py", "blog/migrations/0002_next.py"


def migration(*operations, parents=("0001_initial",), more=""):
    needs = [("blog", parent) for parent in parents]
    head = "from django.db import migrations, models\n\nclass Migration(migrations.Migration):"
    return f"{head}\n    dependencies = {needs}\n    operations = [{', '.join(operations)}]\n    {more}\n"


CREATE = """migrations.CreateModel(name="Post", fields=[("id", models.AutoField()), ("made", models.DateTimeField()),
    ("title", models.CharField(choices=[("a", _("A"))])), ("author", models.ForeignKey(to="auth.user"))])"""
USER = """migrations.CreateModel("Member", [("password", models.CharField()), ("bio", models.TextField())],
    managers=[("objects", UserManager())])"""
BLOG = tidy(
    {
        "core/bases.py": """
            class Stamped(models.Model):
                made = models.DateTimeField()
                class Meta:
                    abstract = True
            """,
        "core/forms.py": "class Stamped(forms.Form):\n    note = forms.CharField()\n",
        MODELS: """
            from core.bases import Stamped

            class Post(Stamped):
                title = models.CharField(max_length=9)
                author = models.ForeignKey("auth.User", on_delete=models.CASCADE)

            class Member(AbstractUser):
                bio = models.TextField()
            # more
            """,
        "blog/migrations/0001_initial.py": migration(CREATE, USER, parents=()),
    }
)
TITLE = "    title = models.CharField(max_length=9)"
SLUG = {MODELS: after(TITLE, "    slug = models.SlugField()")}
ADD_SLUG = 'migrations.AddField(model_name="post", name="slug", field=models.SlugField())'
TAG = "class Tag(models.Model):\n    name = models.CharField()"


@cases(
    field=(SLUG, "fail Post.slug"),
    both=SLUG | {NEXT: migration(ADD_SLUG)},
    migration=({NEXT: migration(ADD_SLUG)}, "fail Post.slug"),
    state_only=SLUG | {NEXT: migration(f"migrations.SeparateDatabaseAndState(state_operations=[{ADD_SLUG}])")},
    raw_sql=SLUG | {NEXT: migration('migrations.RunSQL(["ALTER TABLE blog_post ADD slug text"], "")')},
    many_to_many=({MODELS: after(TITLE, '    tags = models.ManyToManyField("Tag")')}, "fail Post.tags"),
    own_field=({MODELS: after(TITLE, "    hue = ColourField()")}, "warn Post.hue"),
    inherited=({"core/bases.py": ("    made =", "    seen = models.DateField()\n    made =")}, "fail Post.seen"),
    form_of_the_same_name={"core/forms.py": ("note", "remark")},
    removed=({MODELS: (TITLE, "")}, "fail Post.title"),
    removed_from_user=({MODELS: ("bio = models.TextField()", "pass")}, "fail Member.bio"),
    renamed={MODELS: ("title", "head"), NEXT: migration('migrations.RenameField("post", "title", "head")')},
    column_changed=({MODELS: ("max_length=9", 'db_column="head"')}, "fail Post.head", "fail Post.title"),
    column_altered={
        MODELS: ("max_length=9", 'db_column="head"'),
        NEXT: migration('migrations.AlterField("post", "title", models.CharField(db_column="head"))'),
    },
    table_altered={
        MODELS: after(TITLE, '    class Meta:\n        db_table = "posts"'),
        NEXT: migration('migrations.AlterModelTable(name="post", table="posts")'),
    },
    model_renamed={MODELS: ("Post", "Entry"), NEXT: migration('migrations.RenameModel("Post", "Entry")')},
    not_columns={MODELS: after(TITLE, "    objects = Live()\n    notes = GenericRelation(Note)\n    LIMIT = 3")},
    choices={MODELS: after(TITLE, '    class Kind(models.TextChoices):\n        A = "a"')},
    proxy={MODELS: ("# more", "class Draft(Post):\n    class Meta:\n        proxy = True")},
    unmanaged={MODELS: ("# more", f"{TAG}\n    class Meta:\n        managed = False")},
    model=({MODELS: ("# more", TAG)}, "fail table Tag"),
    child={
        MODELS: ("# more", "class Poll(Post):\n    ends = models.DateField()"),
        NEXT: migration('migrations.CreateModel("Poll", [("post_ptr", F()), ("ends", models.DateField())])'),
    },
    manager={
        MODELS: ("# more", TAG),
        NEXT: migration('migrations.CreateModel("Tag", [("name", CharField())], managers=[("live", LiveManager())])'),
    },
    new_app=({"shop/models.py": TAG}, "fail shop/migrations"),
    library_class_named_like_a_model={"blog/forms.py": "class Reply(forms.Post):\n    x = forms.CharField()"},
    base_through_its_module=(
        {MODELS: ("# more", "from core import bases as b\nclass Tag(b.Stamped):\n    pass")},
        "fail table Tag",
    ),
    serializer={"blog/api.py": "class Out(serializers.ModelSerializer):\n    x = serializers.CharField()"},
    squashed={"blog/migrations/0001_s.py": migration(CREATE, USER, more='replaces = [("blog", "0001_initial")]')},
    dependencies_decide_order={
        "blog/migrations/0003_add.py": migration(ADD_SLUG),
        NEXT: migration('migrations.RemoveField("post", "slug")', parents=["0003_add"]),
    },
)
def test_django(edits, wanted):
    expect(BLOG, edits, *wanted)


def test_deleting_a_migration_that_is_still_needed():
    project = BLOG | {MODELS: BLOG[MODELS].replace(*SLUG[MODELS]), NEXT: migration(ADD_SLUG)}
    expect(project, {NEXT: None}, "fail Post.slug")


def test_the_command_line_fails_a_field_with_no_migration_in_a_file_saved_on_windows(box):
    box.commit(BLOG)
    box.write({MODELS: "\ufeff" + BLOG[MODELS].replace(*SLUG[MODELS]).replace("\n", "\r\n")})
    result = box.pice("seams")
    assert (result.code, result.rules) == (2, ["schema_drift"])
    assert (result["findings"][0]["path"], result["findings"][0]["line"]) == (MODELS, 5)
    box.write({NEXT: migration(ADD_SLUG)})
    assert box.pice("seams").code == 0
