"""What a path's name says about the file."""

import re
from pathlib import PurePosixPath

from pice_core.project import PLAN_FOLDERS

_LOCK_FILE = re.compile(
    r"(?:package-lock|npm-shrinkwrap|packages\.lock)\.json|pnpm-lock\.yaml|go(?:\.work)?\.sum|Package\.resolved"
    r"|.*\.(?:lock|lockb|lockfile|lock\.hcl)"
)
_SECRET_FILE = re.compile(
    r"\.env(?:\..+)?|.+\.env|\.envrc|\.netrc|\.pypirc|\.htpasswd|id_(?:rsa|dsa|ecdsa|ed25519)|credentials(?:\.json)?"
    r"|\.pgpass|\.git-credentials|\.dev\.vars|.+\.(?:pem|key|ppk|p12|pfx|jks|keystore|tfstate)"
)
_TEMPLATE = re.compile(r"(?:^|[._-])(?:example|sample|template|dist|defaults)(?:\.|$)")
_MODULE = re.compile(r"\.(?:py|[cm]?[jt]sx?|php|rb)$")  # `.env.ts` is code, and `.env.sh` a list of values
_SOURCE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|erb|php|java|kts?|scala|swift|cs|c|h|cc|cpp|hpp|exs?|sh|sql|tf"
    r"|s?css|less|html|astro|prisma|proto|graphql|snap|pyx|rake|bash|zsh|ps1|lua|dart|p[lm]|groovy|gradle|clj[sc]?|hs|ml"
    r"|erl|fs|zig|jl|[rR]|mm?|cxx|cu|sol|nim|elm)$"
)
_TOOL_OUTPUT = re.compile(
    r"(?:^|/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|\.tox|\.nyc_output|\.next|\.gradle|htmlcov"
    r"|node_modules|[^/]+\.egg-info|lcov-report|test-results|playwright-report)/"
    r"|(?:^|/)(?:\.coverage(?:\.[^/]+)?|coverage\.(?:xml|json|out|lcov)|lcov\.info|junit[^/]*\.xml|[^/]+\.(?:log|pyc))$"
    r"|(?:^|/)(?:\.DS_Store|\.[^/]+\.sw[op]|\.#[^/]+|[^/]+~)$"
)
_AUTHORED = re.compile(r"(?:\.(?:ya?ml|toml|ini|cfg|conf|md|example)|(?:^|/)(?:Docker|Container|Make)file[^/]*)$")
_OUTPUT_FOLDER = re.compile(r"(?:^|/)(?:coverage|dist|build|target|out|bin|obj)/")


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.fullmatch(PurePosixPath(path).name))


def bears_secrets(path: str) -> bool:
    name = PurePosixPath(path).name
    return bool(_SECRET_FILE.fullmatch(name)) and not _TEMPLATE.search(name) and not _MODULE.search(name)


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def is_tool_output(path: str) -> bool:
    """What test runners, linters and editors leave behind, whoever ran them."""
    return bool(_TOOL_OUTPUT.search(path))


def output_root(path: str) -> str:
    """The folder or file of a tool's output that this path is in."""
    return path[: match.end()] if (match := _TOOL_OUTPUT.search(path)) else path


def is_authored(path: str) -> bool:
    """Of a kind that people write, and test runners do not."""
    return is_source(path) or bool(_AUTHORED.search(path))


def is_in_output_folder(path: str) -> bool:
    return bool(_OUTPUT_FOLDER.search(path))


def is_plan(path: str) -> bool:
    return path.endswith(".md") and str(PurePosixPath(path).parent) in PLAN_FOLDERS


def is_pices_own(path: str) -> bool:
    return path.startswith(".pice/") and not is_source(path)
