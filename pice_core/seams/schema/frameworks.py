"""What each framework means by its models, beyond the syntax that its rules describe."""

from collections.abc import Container
from typing import NamedTuple

from pice_core.seams.regexes import regex

_LIBRARY_TABLE = regex(
    r"(?:qrtz|spring|celery|apscheduler|acl|flyway|goose|alembic|_prisma|__diesel|sqlite|messenger|doctrine|seaql|batch_job|batch_step)_.*"
    r"|(?:schema|data)_migrations|shedlock|revinfo|event_publication|hibernate_sequences?|(?:ar_internal|typeorm)_metadata"
)


def is_library_table(name: str, modelled: Container[str]) -> bool:
    """One that a library keeps for itself, or beside a model's table for its history or its keys."""
    stem, _, suffix = name.rpartition("_")
    return bool(_LIBRARY_TABLE.fullmatch(name)) or (suffix in ("aud", "seq", "version") and stem in modelled)


class Base(NamedTuple):
    """A class that a library provides."""

    traits: str = ""  # `heritable` makes a table of every class below it that is not abstract
    columns: str = ""  # it may bring these
    needs: str = ""  # it does bring these


class Framework(NamedTuple):
    tools: tuple[str, ...]  # whose migrations it can be used with
    table: str  # how a table is named after its class, as `names.find` reads it
    mend: str
    # Whether models list every column and table: `exactly`, as a generator keeps them; `mostly`; or `partly`.
    lists: str = "exactly"
    inheritance: str = "copied"  # of a table's subclass: `single` table, `joined` tables, or columns `copied`
    implied: str = r"(?!)"  # columns that no field declares
    is_dump: bool = False  # written from a database, so that old migrations may be deleted
    has_registries: bool = False  # each topmost base class may have a database of its own
    own_file: str = ""  # the name that its generator gives to every SQL migration
    bases: dict[str, Base] = {}


def _plain(names: str) -> dict[str, Base]:
    return dict.fromkeys(names.split(), Base())


_DJANGO_USER = "password last_login"
_PERMISSIONS = "is_superuser groups user_permissions"
_PROFILE = "username first_name last_name email is_staff is_active date_joined"
_FASTAPI_USER = Base("entity", "id email hashed_password is_active is_superuser is_verified")

FRAMEWORKS = {
    "prisma": Framework(("sql",), "{}", "Run `prisma migrate dev`", own_file="migration.sql"),
    "drizzle": Framework(("sql",), "", "Run `drizzle-kit generate`"),
    "diesel": Framework(("sql",), "", "Add a migration and run `diesel print-schema`", own_file="up.sql", is_dump=True),
    "rails": Framework(("rails",), "", "Add a migration and run `rails db:migrate`", is_dump=True),
    "dbmate": Framework(("sql",), "", "Add a migration and run `dbmate up`", is_dump=True),
    "typeorm": Framework(("sql",), "~{}", "Run `typeorm migration:generate`", bases=_plain("BaseEntity")),
    "sequelize": Framework(
        ("sql",),
        "~{}+",
        "Add a migration",
        lists="mostly",
        implied=r"id|\w+id|(?:creat|updat|delet)ed_?at",  # associations and timestamps add these
        bases=_plain("Model"),
    ),
    "mikro": Framework(("sql",), "~{}", "Add a migration", lists="mostly", bases=_plain("BaseEntity BaseModel")),
    "doctrine": Framework(("sql",), "~{}", "Run `doctrine:migrations:diff`", lists="mostly", inheritance="single"),
    "seaorm": Framework(("sql",), "", "Add a migration", lists="mostly"),
    "sqlalchemy": Framework(
        ("alembic", "sql"),
        "~{}",
        "Add a migration",
        inheritance="single",
        has_registries=True,
        bases={
            **_plain("""object SQLModel Base DeclarativeBase DeclarativeBaseNoMeta MappedAsDataclass AsyncAttrs
                Generic ABC Model BaseModel UserMixin RoleMixin"""),
            "db.Model": Base("heritable"),
            "SQLAlchemyBaseUserTable": _FASTAPI_USER,
            "SQLAlchemyBaseUserTableUUID": _FASTAPI_USER,
        },
    ),
    "django": Framework(
        ("django",),
        "{}",
        "Run `manage.py makemigrations`",
        inheritance="joined",
        implied=r"id|_order|\w+_ptr",
        bases={
            **_plain("object Generic ABC DirtyFieldsMixin ExportModelOperationsMixin"),
            **dict.fromkeys(("models.Model", "Model", "ClusterableModel"), Base("heritable")),
            "AbstractBaseUser": Base("heritable", _DJANGO_USER),
            "PermissionsMixin": Base("heritable", _PERMISSIONS),
            "AbstractUser": Base("heritable", f"{_DJANGO_USER} {_PERMISSIONS} {_PROFILE}"),
            "TimeStampedModel": Base("heritable", "created modified"),
            "MPTTModel": Base("heritable", "lft rght tree_id level"),
            "MP_Node": Base("heritable", "path depth numchild"),
            "PolymorphicModel": Base("heritable", "polymorphic_ctype"),
        },
    ),
    "laravel": Framework(
        ("laravel",),
        "~{}+",
        "Run `artisan make:migration`",
        lists="partly",
        bases={
            **dict.fromkeys(("Model", "Eloquent", "EloquentModel", "Authenticatable"), Base("heritable")),
            "SoftDeletes": Base(needs="deleted_at"),
        },
    ),
    "jpa": Framework(
        ("sql",),
        "~{}",
        "Add a migration",
        lists="mostly",
        inheritance="single",
        implied="dtype",
        bases={
            **_plain("PanacheEntityBase Object"),
            **dict.fromkeys(("PanacheEntity", "AbstractPersistable"), Base(columns="id")),
        },
    ),
    "gorm": Framework(
        ("sql",),
        "~{}+",
        "Add a migration",
        lists="mostly",
        bases={"gorm.Model": Base("keyed", needs="id created_at updated_at deleted_at")},
    ),
}
