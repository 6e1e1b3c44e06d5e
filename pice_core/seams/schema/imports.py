"""Where a Python file's base classes come from: a large project has several classes of one name."""

from pice_core.seams.files import File


def imported_names(file: File) -> dict[str, str]:
    """From each local name to `folder/of/module:Name`."""
    found = {}
    for statement in file.tree.find_all(kind="import_from_statement") if file.language == "python" else ():
        module, *imported = (part for part in statement.named_children() if part.kind() != "comment")
        dotted = module.text().lstrip(".")
        levels, folders = len(module.text()) - len(dotted), file.path.split("/")
        path = "/".join(filter(None, [*(folders[:-levels] if levels else ()), *dotted.split(".")]))
        for name in imported:
            original, *alias = name.text().split()
            found[alias[-1] if alias else original] = f"{path}:{original}"
    return found
