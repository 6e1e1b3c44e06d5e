"""The spec behind a request: a Markdown file, or a folder as spec-kit and OpenSpec lay one out."""

from pathlib import Path

from pice_core.documents.problems import read_text
from pice_core.errors import PiceError

MAX_SPEC_CHARS = 500_000
# What is wanted comes before how: spec-kit's spec.md, OpenSpec's proposal.md and specs/*/spec.md.
_READING_ORDER = ("proposal.md", "spec.md", "design.md", "plan.md", "data-model.md", "tasks.md")
_API_CONTRACTS = (".yaml", ".yml", ".json", ".graphql", ".proto")


def read_spec(path: Path) -> str:
    files = _files_in(path) if path.is_dir() else [path]
    texts, size = [], 0
    for file in files:
        name = file.relative_to(path.parent).as_posix()
        if text := (read_text(file, name) or "").strip():
            texts.append(f"<!-- {name} -->\n{text}")
            size += len(text)
        if size > MAX_SPEC_CHARS:
            message = f"The spec at {path} is over the limit of {MAX_SPEC_CHARS:,} characters."
            raise PiceError("spec-too-large", message, "Name the file or folder of one feature.")
    if not texts:
        hint = "Give --spec a Markdown file, or a spec-kit or OpenSpec folder."
        raise PiceError("spec-not-found", f"There is no spec to read at {path}.", hint)
    return "\n\n".join(texts)


def _files_in(folder: Path) -> list[Path]:
    def is_spec(file: Path) -> bool:
        folders = file.relative_to(folder).parts[:-1]
        is_text = file.suffix.lower() == ".md" or ("contracts" in folders and file.suffix in _API_CONTRACTS)
        return is_text and "archive" not in folders and file.is_file()

    def place(file: Path) -> tuple[int, Path]:
        return _READING_ORDER.index(file.name) if file.name in _READING_ORDER else len(_READING_ORDER), file

    return sorted(filter(is_spec, folder.rglob("*")), key=place)
