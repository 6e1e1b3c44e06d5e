from tests.seams.schema.projects import after, alembic, cases, drift, expect, tidy
from tests.seams.support import places

MODELS, BASE, NEXT = "app/models.py", "app/base.py", "alembic/versions/0_next.py"
SHOP = tidy(
    {
        BASE: """
            from sqlalchemy.orm import DeclarativeBase, Mapped, declared_attr, mapped_column

            class Base(DeclarativeBase):
                id: Mapped[int] = mapped_column(primary_key=True)

            class Stamped:
                @declared_attr
                def created(cls):
                    return mapped_column(DateTime)
            """,
        MODELS: """
            from .base import Base, Stamped as Timed

            class User(Timed, Base):
                __tablename__ = "users"
                email: Mapped[str]
                name = Column("full_name", String)
                orders: Mapped[list["Order"]] = relationship()

            class Admin(User):
                level = Column(Integer)

            class Order(Base):
                __tablename__ = "orders"
                user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
            # more
            """,
        "alembic/versions/z_first.py": alembic(
            """
            op.create_table("users", sa.Column("id"), sa.Column("email"), sa.Column("full_name"), sa.Column("level"))
            op.add_column("users", sa.Column("created", sa.DateTime()))
            op.create_table("orders", sa.Column("id"), sa.Column("user_id"), sa.ForeignKeyConstraint(["user_id"], []))
            """,
            "a1",
            None,
            down='op.drop_table("users")',
        ),
    }
)
EMAIL = "    email: Mapped[str]"
PHONE = {MODELS: after(EMAIL, "    phone: Mapped[str | None]")}
ADD_PHONE = 'op.add_column("users", sa.Column("phone", sa.String()))'
TAG = '# more\nclass Tag(Base):\n    __tablename__ = "tags"'


@cases(
    field=(PHONE, "fail users.phone"),
    both=PHONE | {NEXT: alembic(ADD_PHONE)},
    migration=({NEXT: alembic(ADD_PHONE)}, "fail users.phone"),
    only_downgrade=(PHONE | {NEXT: alembic("pass", down=ADD_PHONE)}, "fail users.phone"),
    commented_out=(PHONE | {NEXT: alembic(f"pass  # {ADD_PHONE}")}, "fail users.phone"),
    wrong_table=(
        PHONE | {NEXT: alembic(ADD_PHONE.replace("users", "orders"))},
        "fail users.phone",
        "fail orders.phone",
    ),
    raw_sql=PHONE | {NEXT: alembic('op.execute(sa.text("ALTER TABLE users " "ADD COLUMN phone text"))')},
    spliced_sql=PHONE | {NEXT: alembic('name = "phone"\nop.execute(f"ALTER TABLE users ADD {name} text")')},
    batch=PHONE | {NEXT: alembic('with op.batch_alter_table("users") as b:\n    b.add_column(sa.Column("phone"))')},
    column_in_variable=PHONE | {NEXT: alembic('column = sa.Column("phone")\nop.add_column("users", column)')},
    loop=PHONE | {NEXT: alembic('for name in ("phone",):\n    op.add_column("users", sa.Column(name))')},
    light_table=PHONE | {NEXT: alembic(f'{ADD_PHONE}\nt = sa.table("users", sa.column("x"))\nop.execute(t.update())')},
    built_sql=PHONE | {NEXT: alembic('op.execute(additions("users", ["phone"]))')},
    order_of_calls=PHONE
    | {NEXT: f"def grow():\n    {ADD_PHONE}\n" + alembic('op.drop_column("users", "phone")\ngrow()')},
    helper_of_downgrade={NEXT: f"def grow():\n    {ADD_PHONE}\n" + alembic("pass", down="grow()")},
    unread_sql=(PHONE | {NEXT: alembic("op.execute(load())")}, "warn users.phone"),
    removed=({MODELS: (EMAIL, "")}, "fail users.email"),
    dropped=({NEXT: alembic('op.drop_column("users", "email")')}, "fail users.email"),
    renamed={MODELS: ("email", "mail"), NEXT: alembic('op.alter_column("users", "email", new_column_name="mail")')},
    renamed_alone=({MODELS: ("email", "mail")}, "fail users.mail", "fail users.email"),
    attribute_renamed={MODELS: ("name = Column", "title = Column")},
    mapping_changed=({MODELS: ("full_name", "whole_name")}, "fail users.whole_name", "fail users.full_name"),
    mixin=({BASE: after("class Stamped:", "    edited = Column(DateTime)")}, "fail users.edited"),
    single_table=({MODELS: ("level =", "rank = Column(Integer)\n    level =")}, "fail users.rank"),
    relation={MODELS: after(EMAIL, '    best: Mapped["Order"] = (\n        relationship()\n    )')},
    not_columns={MODELS: after(EMAIL, "    # phone: Mapped[str]\n    LIMIT = 3\n    cache: dict = {}")},
    plain_class={MODELS: ("# more", "class Form(BaseModel):\n    phone: str")},
    abstract={MODELS: ("# more", "class Owned(Base):\n    __abstract__ = True\n    owner = Column(Integer)")},
    model=({MODELS: ("# more", TAG)}, "fail table tags"),
    model_elsewhere=({"tags/m.py": f"from app.base import Base\n{TAG}"}, "fail table tags"),
    model_and_table={MODELS: ("# more", TAG), NEXT: alembic('op.create_table("tags", sa.Column("id"))')},
    shared_columns={MODELS: ("# more", TAG), NEXT: alembic('op.create_table("tags", *keys())')},
    helper=PHONE | {NEXT: alembic('add_columns("users", sa.Column("phone"))')},
    explicit_table={
        MODELS: ("# more", 'class Link(Base):\n    __table__ = Table("tags", Base.metadata, Column("id"))'),
        NEXT: alembic('op.create_table("tags", sa.Column("id"))'),
    },
    table=({NEXT: alembic('op.create_table("tags", sa.Column("id"))')}, "fail table tags"),
    core_table=({MODELS: ("# more", 'links = Table("links", Base.metadata, Column("a"))')}, "fail table links"),
    table_renamed=({MODELS: ('"orders"', '"sales"')}, "fail table sales", "fail table orders"),
    other_database={"app/cache.py": f"Base = declarative_base()\n{TAG}"},
    in_tests={"tests/models.py": f"from app.base import Base\n{TAG}"},
)
def test_sqlalchemy(edits, wanted):
    expect(SHOP, edits, *wanted)


def test_a_finding_cites_the_field_and_the_table_and_says_what_to_do():
    [finding] = drift(SHOP, PHONE)
    assert places(finding) == ["app/models.py:6", "alembic/versions/z_first.py:9"]
    assert finding.message == (
        "User.phone needs the column users.phone, which no migration in alembic adds. Add a migration to add it."
    )


def test_old_drift_is_not_blamed_on_a_change():
    drifted = SHOP | {MODELS: SHOP[MODELS].replace(*PHONE[MODELS]).replace("level", "rank")}
    expect(drifted, {MODELS: after(EMAIL, "    fax: Mapped[str]")}, "fail users.fax")


def test_a_project_with_no_migrations_is_not_drifting():
    expect({MODELS: SHOP[MODELS], BASE: SHOP[BASE]}, PHONE)


def test_a_first_migration_does_not_bring_older_tables_to_account():
    first = alembic('op.create_table("tags", sa.Column("id"))', parent=None)
    expect({MODELS: SHOP[MODELS], BASE: SHOP[BASE]}, {MODELS: ("# more", TAG), NEXT: first})


def test_a_table_older_than_the_migrations_still_needs_one_for_a_new_field():
    project = SHOP | {"alembic/versions/z_first.py": alembic('op.add_column("users", sa.Column("level"))', "a1", None)}
    expect(project, PHONE, "fail users.phone")
    expect(project, {MODELS: (EMAIL, "")}, "fail users.email")
    expect(project, {MODELS: (EMAIL, ""), NEXT: alembic('op.drop_column("users", "email")')})


def test_create_all_makes_tables_but_not_columns():
    project = SHOP | {"app/main.py": "Base.metadata.create_all(engine)"}
    expect(project, {MODELS: ("# more", TAG)}, "warn table tags")
    expect(project, PHONE, "fail users.phone")


def test_each_service_has_its_own_scope():
    billing = {f"billing/{path}": text for path, text in SHOP.items()}
    unmigrated = {f"search/{path}": SHOP[path] for path in (MODELS, BASE)}
    project = {f"shop/{path}": text for path, text in SHOP.items()} | billing | unmigrated
    expect(project, {f"shop/{MODELS}": PHONE[MODELS], f"shop/{NEXT}": alembic(ADD_PHONE)})
    expect(project, {f"search/{MODELS}": PHONE[MODELS]})
    crossed = {f"shop/{MODELS}": PHONE[MODELS], f"billing/{NEXT}": alembic(ADD_PHONE)}
    expect(project, crossed, "fail shop/alembic", "fail A migration adds")


HEROES = tidy(
    {
        MODELS: """
            from sqlmodel import Field, Relationship, SQLModel

            class HeroBase(SQLModel):
                name: str = Field(index=True)

            class HeroCreate(HeroBase):
                password: str

            class Hero(HeroBase, table=True):
                id: int = Field(primary_key=True)
                kind: str = Field(sa_column=Column("type", String))
            """,
        "alembic/versions/a.py": alembic(
            'op.create_table("hero", sa.Column("id"), sa.Column("name"), sa.Column("type"))', "a1", None
        ),
    }
)
KEY = "    id: int = Field(primary_key=True)"


@cases(
    inherited=({MODELS: after("class HeroBase(SQLModel):", "    age: int = 0")}, "fail hero.age"),
    request_body={MODELS: after("    password: str", "    code: str")},
    relation={MODELS: after(KEY, '    team: "Team" = Relationship()\n    LIMIT: ClassVar[int] = 1\n    _seen: int')},
    named_column=({MODELS: after(KEY, '    a: int = Field(sa_column_kwargs={"name": "b"})')}, "fail hero.b"),
    table=({MODELS: after("    password: str", "class Team(SQLModel, table=True):\n    id: int")}, "fail table team"),
    named_config=(
        {MODELS: after("    password: str", "class Config(SQLModel, table=True):\n    a: int")},
        "fail config",
    ),
    only_table_renamed=({MODELS: after(KEY, '    __tablename__ = "heroes"')}, "fail table heroes", "fail table hero "),
    only_table_removed=({MODELS: (", table=True", "")}, "warn table hero "),
)
def test_sqlmodel(edits, wanted):
    expect(HEROES, edits, *wanted)


def test_flask_names_a_table_after_its_class():
    project = {
        MODELS: "class BlogPost(db.Model):\n    id = db.Column(db.Integer)\n",
        "migrations/versions/a.py": alembic('op.create_table("blog_post", sa.Column("id"))', "a1", None),
    }
    expect(project, {MODELS: ("    id =", "    body = db.Column(db.Text)\n    id =")}, "fail blog_post.body")


def test_flask_with_a_base_of_its_own():
    project = {
        BASE: "class Keyed(DeclarativeBase):\n    id = Column(Integer)\ndb = SQLAlchemy(model_class=Keyed)\n",
        MODELS: "Model = db.Model\nclass Post(Model):\n    body = db.Column(db.Text)\n",
        "migrations/versions/a.py": alembic('op.create_table("post", sa.Column("id"), sa.Column("body"))', "a1", None),
    }
    expect(project, {BASE: ("    id =", "    made = Column(Date)\n    id =")}, "fail post.made")


def test_tables_that_get_a_prefix_at_run_time_are_left_alone():
    first = "alembic/versions/z_first.py"
    project = SHOP | {first: SHOP[first].replace('"users"', '"shop_users"').replace('"orders"', '"shop_orders"')}
    expect(project, PHONE | {NEXT: alembic(ADD_PHONE.replace("users", "shop_users"))})
