"""Whether a command really uses the scratch tree's source, and not an installed or running copy of it.

Tests that pass without a hunk say nothing until that is known. It is found out by breaking the source on purpose.
"""

import re
from pathlib import PurePosixPath

from pice_core.evaluation.guards.tests.files import is_test_file
from pice_core.evaluation.proof.scratch import Edits, Scratch
from pice_core.evaluation.proof.syntax import language_of
from pice_core.evaluation.proof.undoing import is_harness

# Valid code where that is possible, so that a build in front of the tests does not stop first.
_TRIPWIRES = {
    "python": b'\n\nraise RuntimeError("pice broke this file on purpose")\n',
    "javascript": b'\nthrow new Error("pice broke this file on purpose");\n',
    "ruby": b'\nraise "pice broke this file on purpose"\n',
}
_NONSENSE = b"<?php )( pice broke this file on purpose }{\n"
_IMPORT = re.compile(
    r"""^\s*(?:from|import) ([\w.]+)(?: import |$| as )|(?:from |require\(|import[ (])['"]([^'"]+)""", re.M
)
_FRAMEWORK = re.compile(r"pytest|unittest|math|(?:node:)?(?:test|assert(?:/strict)?)|vitest|@jest/globals|chai")
_REACHES_OUT = re.compile(r"def test\w*\((?!(?:self)?\))|\b(?:fetch|open|__import__)\(|\b(?:cy|browser|page)\.")


def package_of(scratch: Scratch, path: str) -> tuple[str, str]:
    """A folder and a language, such that the files in it are loaded from one place."""
    folder, language = PurePosixPath(path).parent, language_of(path)
    lineage = [folder, *folder.parents][:-1]
    if language == "python":
        roots = [each for each in lineage if (scratch.root / each / "__init__.py").exists()][-1:]
    else:
        roots = [each for each in lineage if each.name in ("src", "lib", "app")]
    return str(roots[0] if roots else folder), language


def tripwires(scratch: Scratch, package: tuple[str, str]) -> Edits:
    folder, language = package
    wire = _TRIPWIRES.get(language)
    members = [
        path for path in scratch.files() if ("/" not in path if folder == "." else path.startswith(f"{folder}/"))
    ]
    return {
        path: scratch.read(path) + wire if wire else _NONSENSE
        for path in members
        if language_of(path) == language and not is_test_file(path) and not is_harness(path)
        if (scratch.root / path).is_file()
    }


def is_self_contained(path: str, content: bytes) -> bool:
    """A test file that has no way to reach any source."""
    text = content.decode(errors="replace")
    imports = (python or script for python, script in _IMPORT.findall(text))
    is_readable = language_of(path) in ("python", "javascript") and not re.search(r"^\s*import \w+,", text, re.M)
    return is_readable and all(map(_FRAMEWORK.fullmatch, imports)) and not _REACHES_OUT.search(text)
