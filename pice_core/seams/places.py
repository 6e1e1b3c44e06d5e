"""What a path says of a file, and which places a finding cites."""

from collections.abc import Iterable

from pice_core.seams.files import SOURCE
from pice_core.seams.problems import Located
from pice_core.seams.regexes import regex

CODE = (
    rf"{SOURCE}|\.(?:astro|cs|dart|swift|exs?|scala|lua|html?|erb|twig|jinja2?|hbs|ejs|gohtml|jsp)$"
    r"|\.(?:py|js|php|rb)\.(?:template|example|sample|dist)$"
)
CONFIG = (
    r"\.(?:ya?ml|toml|properties|conf|ini|cfg|template|tmpl|tpl|j2|env)$|Caddyfile$|Procfile$|\.env[.-][\w.-]+$"
    r"|config/[^/]+\.(?:json|xml)$"
)
SCRIPT = r"\.(?:sh|bash)$|entrypoint$|/start[\w-]*$|/run$"
_SIDE_FOLDER = regex(
    r"(?:^|/)(?:scripts?|examples?|samples?|docs?|bench\w*|hack|contrib|\.\w+|tests?_\w+)/(?!.*env)"
    r"|(?<!src)(?<!lib)(?<!app)(?:^|/)tools?/|(?:^|lib/)tasks/"
)
_SIDE_FILE = regex(r"\.rake$|/tests?\.rs$|(?:playwright|cypress|jest|vitest)\.config")
_HOLDS_A_PROGRAM = regex(r"(?:^|/)(?:java|kotlin|resources|static|assets|public|routes|pages)/.*")


def is_side_program(path: str) -> bool:
    """A script or an example, which is no part of what is deployed. Java's `com/example` is none."""
    return bool(_SIDE_FOLDER.search(_HOLDS_A_PROGRAM.sub("/", path)) or _SIDE_FILE.search(path))


def one_a_file[L: Located](places: Iterable[L]) -> list[L]:
    """The first of each, since a finding cites only a few."""
    first: dict[str, L] = {}
    for place in places:
        first.setdefault(place.path, place)
    return list(first.values())
