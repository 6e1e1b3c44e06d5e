"""Where a file's base classes come from: a large project has several classes of one name."""

from collections.abc import Iterator

from pice_core.seams.files import File


def imported_names(file: File) -> dict[str, str]:
    """From each local name to `part/of/its/path:Name`."""
    reader = {"python": _python, "php": _php}.get(file.language)
    return dict(reader(file)) if reader else {}


def located(base: str, imported: dict[str, str]) -> str:
    """`forms.Form` is sought only in a module named forms. Names that frameworks give stay as they are."""
    module, _, name = base.rpartition(".")
    if not module or base in ("models.Model", "db.Model", "gorm.Model"):
        return imported.get(base, base)
    return f"{imported.get(module, module).rpartition(':')[2]}:{name}"


def _python(file: File) -> Iterator[tuple[str, str]]:
    for statement in file.tree.find_all(kind="import_from_statement"):
        module, *imported = (part for part in statement.named_children() if part.kind() != "comment")
        dotted = module.text().lstrip(".")
        levels, folders = len(module.text()) - len(dotted), file.path.split("/")
        path = "/".join(filter(None, [*(folders[:-levels] if levels else ()), *dotted.split(".")]))
        for words in (name.text().split() for name in imported):
            yield words[-1], f"{path}:{words[0]}"


def _php(file: File) -> Iterator[tuple[str, str]]:
    """Only the end of a namespace is sure to be a folder. Laravel's own classes are known by their usual aliases."""
    for clause in file.tree.find_all(kind="namespace_use_clause"):
        qualified, *alias = clause.text().split()
        *namespace, name = qualified.strip("\\").split("\\")
        local = alias[-1] if alias else name
        if namespace:
            yield local, f"Illuminate:{local}" if namespace[0] == "Illuminate" else f"{namespace[-1]}:{name}"
