"""The versions in images' names, in Dockerfiles, and in the files that deploy a program or set up a desk."""

import re
from collections.abc import Iterator

from pice_core.seams.files import File
from pice_core.seams.readers.dockerfile import instructions
from pice_core.seams.readers.values import interpolate
from pice_core.seams.regexes import regex
from pice_core.seams.versions.facts import Role, Version

SUBJECTS = {
    **{name: name for name in ("node", "python", "ruby", "php", "rust", "bun", "go", "java")},
    **{name: name for name in ("postgres", "mysql", "mariadb", "redis", "mongo", "elasticsearch")},
    **dict.fromkeys(("openjdk", "eclipse-temurin", "amazoncorretto", "temurin", "sapmachine", "jdk"), "java"),
    **dict.fromkeys(
        ("zulu-openjdk", "zulu-openjdk-alpine", "liberica-openjdk-alpine", "liberica-openjre-alpine"), "java"
    ),
    **dict.fromkeys(("liberica-openjdk-debian", "liberica-openjre-debian", "jdk-community"), "java"),
    **dict.fromkeys(("nodejs", "javascript-node", "typescript-node"), "node"),
    **dict.fromkeys(("postgis", "postgresql"), "postgres"),
    **dict.fromkeys(("php-fpm", "php-fpm-nginx"), "php"),
    "golang": "go",
    "playwright": "npm:playwright",
    "pnpm": "npm:pnpm",
    "yarn": "npm:yarn",
    "poetry": "pypi:poetry",
}
_NUMBER = r"\d+(?:\.\d+)*"
_IMAGE = regex(rf"(?P<owner>.*/)?(?P<name>[\w-]+):(?:open-?|v)?(?:\d-(?=\d))?(?P<number>{_NUMBER})[^/]*")
_IN_A_NAME = regex(
    r"(?:temurin|jdk|jre|corretto|java)-?(?P<java>\d+)|python-?(?P<python>3\.\d+)|rust-(?P<rust>1\.\d+(?:\.\d+)?)"
    r"|node(?:js)?-?(?P<node>\d\d)|php-?(?P<php>\d\.\d+)|ruby-?(?P<ruby>\d\.\d+)|\bpg(?P<postgres>\d\d)"
)
_VARIABLE = regex(
    rf"""^[^#\n]*?(?<![A-Z]_)\b([A-Z]+)_(?:VERSION|MAJOR)["']?[ \t]*[=: ][ \t]*["']?(?:\$\{{\w+:-)?v?({_NUMBER})""",
    re.M,
)
_NAMED_IMAGE = regex(
    r"""^[^#\n]*?(?:(?:image\w*|\bcontainer|\bfrom|\bruntime)["']?[ \t]*[:=(]|[<.]image>|&\w+)"""
    r"""[ \t]*["']?((?:\$\{[^}]*\}|[\w./:@-])+)""",
    re.M | re.I,
)
_INSTALLED = regex(r"(?<![\w@/.-])(@?[a-z][\w./-]*)(@\^?|==)(\d[\w.]*)")
_FROM_THE_SYSTEM = regex(
    r"nodesource\.com/(?:setup|node)_(?P<node>\d+)|openjdk-?(?P<java>\d+)-j|postgresql-?client-(?P<postgres>\d+)"
    r"|\bphp(?P<php>\d\.\d)-(?:fpm|cli)"
)


def version_of_image(path: str, line: int, image: str, role: Role, job: str = "") -> Iterator[Version]:
    # Playwright's images for other languages are tagged with its own version.
    named = _IMAGE.fullmatch(re.sub(r"playwright/\w+:", "playwright:", image.partition("@")[0]))
    if named and named["name"] in SUBJECTS:
        is_a_templates_own = "devcontainers" in image and named["number"] in ("0", "1", "2", "3")
        if not is_a_templates_own:
            yield Version(path, line, SUBJECTS[named["name"]], named["number"], role, job=job)
    elif (tagged := _IN_A_NAME.search(image)) and tagged.lastgroup:
        yield Version(path, line, tagged.lastgroup, tagged[tagged.lastgroup], role, job=job)


def named_images(file: File, role: Role) -> Iterator[Version]:
    for found in _NAMED_IMAGE.finditer(file.text):
        line = file.line_at(found.start(1))
        yield from version_of_image(file.path, line, interpolate(found[1], {}), role)


def version_variables(file: File, role: Role) -> Iterator[Version]:
    """Such as `NODE_VERSION`, which builds and hosting platforms go by."""
    for found in _VARIABLE.finditer(file.text) if file.holds("_VERSION") or file.holds("_MAJOR") else ():
        if subject := SUBJECTS.get(found[1].lower()):
            yield Version(file.path, file.line_at(found.start(2)), subject, found[2], role)


def installed(path: str, line: int, command: str, role: Role) -> Iterator[Version]:
    for name, mark, number in _INSTALLED.findall(command):
        yield Version(path, line, f"{'pypi' if mark == '==' else 'npm'}:{name}", number, role)
    for found in _FROM_THE_SYSTEM.finditer(command):
        yield from [Version(path, line, found.lastgroup, found[found.lastgroup], role)] if found.lastgroup else ()


def read_deployment(file: File) -> Iterator[Version]:
    yield from named_images(file, "image")
    yield from version_variables(file, "image")


def read_dockerfile(file: File) -> Iterator[Version]:
    found = list(version_variables(file, "image"))
    values: dict[str, str] = {}
    lines: dict[str, int] = {}
    for line, word, rest in instructions(file.text):
        filled = interpolate(rest, values)
        # A version that comes from an argument is changed where that is set.
        source = next(
            (lines[name] for name in re.findall(r"\$\{?(\w+)", rest) if re.search(r"\d", values.get(name, ""))), line
        )
        if word in ("ARG", "ENV"):
            for name, value in re.findall(r"""(\w+)=["']?([^\s"']+)""", filled):
                values[name], lines[name] = value, source
        elif word == "FROM":
            image = next((part for part in filled.split() if not part.startswith("--")), "")
            found += version_of_image(file.path, source, image, "image", job="FROM")
        elif word == "COPY" and (copied := re.match(r"--from=(\S+:\S+)", filled)):
            found += version_of_image(file.path, source, copied[1], "image")
        elif word == "RUN":
            found += installed(file.path, source, filled, "image")
    yield from sorted({(version.line, version.subject): version for version in found}.values(), key=lambda v: v.line)
