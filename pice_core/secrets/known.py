"""The secrets that this machine holds, which can be masked whatever their form."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from pice_core.secrets.patterns import SECRET_WORDS, find_secrets
from pice_core.secrets.plausibility import is_more_than_a_word, is_template, looks_random

_SECRET_NAME = re.compile(rf"(?:{'|'.join(SECRET_WORDS)}|dsn)s?(?:_?base)?(?:_?\d+|_(?:prod|live|dev|test)\w*)?$", re.I)
_ASSIGNMENT = re.compile(r"""^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))""", re.M)
_ENV_FILE = re.compile(r"\.env(?:rc|\.(?!example|sample|template|dist).+)?|.+\.env")
_MAX_FOLDERS = 200


def known_secrets(root: Path, *environments: Mapping[str, str]) -> set[str]:
    """The values of secret-looking variables, in the given environments and the project's .env files."""
    found = {value for env in environments for name, value in env.items() if _SECRET_NAME.search(name)}
    for file in _env_files(root):
        with contextlib.suppress(OSError):
            text = file.read_text(encoding="utf-8-sig", errors="replace")
            found |= {text[secret.start : secret.end] for secret in find_secrets(text)}
            for name, *forms in _ASSIGNMENT.findall(text):
                value = "".join(forms)
                if _SECRET_NAME.search(name) or (len(value) >= 20 and value.isalnum() and looks_random(value)):
                    found.add(value)
    return {line for value in found for line in re.split(r"\n|\\n", value) if _is_distinctive(line)}


def _env_files(root: Path) -> Iterator[Path]:
    """Down to `apps/api/.env`."""
    folders = [(root, 0)]
    for folder, depth in folders:  # which grows
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if "env" in entry.name and _ENV_FILE.fullmatch(entry.name) and entry.is_file():
                    yield Path(entry.path)
                elif depth < 2 and len(folders) < _MAX_FOLDERS and entry.is_dir(follow_symlinks=False):
                    folders += [] if entry.name.startswith((".", "node_modules")) else [(Path(entry.path), depth + 1)]


def _is_distinctive(value: str) -> bool:
    """A value such as `postgres` or a path would blank out ordinary text."""
    is_path = value.startswith(("/", "./", "~/", "-----")) and not looks_random(value)
    is_rare = len(value) >= 16 or (len(value) >= 8 and is_more_than_a_word(value))
    return is_rare and not is_path and not is_template(value)
