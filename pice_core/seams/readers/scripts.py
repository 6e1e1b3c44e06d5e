"""What a script starts, what it waits for, and which other scripts it runs."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.readers.values import REFERENCE, masked, shareable
from pice_core.seams.regexes import regex


class Step(Fact, frozen=True):
    """One command of a script, with the defaults of the script's own variables written in."""

    text: str


WAITS = regex(
    r"\bwait[-_]?(?:for|on|port|db|it)|/wait\b|/dev/tcp|(?:^|[\s;&])(?:until|while|nc|pg_isready|dockerize|nslookup)\s"
    r"|mysqladmin|check_?(?:db|database)",
    re.I,
)
_SERVERS = (
    *("gunicorn", "uvicorn", "uwsgi", "daphne", "granian", "hypercorn", "runserver", "fastapi", "flask", "rails"),
    *("puma", "php-fpm", "artisan", "vite", "next", "java", "exec", "npm", "pnpm", "yarn", "bun", "serve"),
)
_STARTS_SOMETHING = regex(
    rf"""\b(?:{"|".join(_SERVERS)})\b | \b(?:supervisord|nginx|caddy|haproxy)(?:\ |$)
    | PORT=\b | \s--(?:port|bind|listen)
    | ^web: | ^ExecStart=  # in a Procfile or a systemd unit
    | \.sh\b | entrypoint  # another script
    | \bcp\ .*(?:conf|env|settings)  # which puts a config file in force""",
    re.X,
)
_SAYS_NOTHING = regex(
    r"#|;|(?:echo|printf|log\w*|chmod|chown|sed|(?:until )?docker|read|while read|while getopts)\s(?!.*&&)"
)
_CONTINUED_LINE = regex(r"^[ \t]*((?:.*\\\n)*.+)", re.M)
_ASSIGNMENT = regex(r"""(?:export |: )?(?:"?\$\{(?P<unset>\w+):?=|(?P<name>\w+)=)["']?(?P<value>[^"'\s]*)["']?""")
_STOCK_SCRIPTS = ("wait-for-it.sh", "wait-for-it", "wait-for", "wait-for.sh")
_LONGEST_STEP = 600


def read_steps(file: File) -> Iterator[Step]:
    if file.name in _STOCK_SCRIPTS:
        return
    own: dict[str, str] = {}

    def written_out(reference: re.Match[str]) -> str:
        return own.get(reference["braced"] or reference["bare"] or "", reference[0])

    for found in _CONTINUED_LINE.finditer(file.text):
        line = " ".join(found[1].replace("\\\n", " ").partition(" #")[0].split())
        if _SAYS_NOTHING.match(line) or len(line) > _LONGEST_STEP:
            continue
        if (assignment := _ASSIGNMENT.fullmatch(line)) and (name := assignment["name"] or assignment["unset"]):
            value = f"${{{name}:-{assignment['value']}" if assignment["unset"] else assignment["value"]
            if kept := shareable(name, REFERENCE.sub(written_out, value)):
                own.setdefault(name, kept)  # a later one is likely to be in a branch
            elif value.endswith(".sh"):
                own.setdefault(name, value)
        elif WAITS.search(step := REFERENCE.sub(written_out, line)) or _STARTS_SOMETHING.search(step):
            yield Step(file.path, file.line_at(found.start()), masked(step))
