"""What a variable's name says of it."""

import re

from pice_core.seams.places import is_side_program
from pice_core.seams.regexes import regex

_AMBIENT = regex(
    r"""HOME|PATH|PWD|UID|GID|USER(?:NAME|PROFILE)?|LOGNAME|SHELL|TERM|LANG|TZ|TE?MP(?:DIR)?|HOSTNAME|PORT|CI|EDITOR
    |DISPLAY|(?:NODE|RAILS|RACK|VIRTUAL)_ENV|MODE|DEV|PROD|SSR|NEXT_(?:RUNTIME|PHASE)|(?:LOCAL)?APPDATA|OUT_DIR|TARGET
    |PROFILE|(?:HTTPS?|NO)_PROXY|GO(?:PATH|ROOT|OS|ARCH)|PYTHONPATH|DJANGO_SETTINGS_MODULE|AWS_(?:DEFAULT_)?REGION|DYNO
    |PUBLIC_URL|SSH_(?:CONNECTION|CLIENT|TTY|AUTH_SOCK|ORIGINAL_COMMAND)
    |(?:RUNNER|CI|VERCEL|NETLIFY|RENDER|RAILWAY|FLY|HEROKU|CARGO|KUBERNETES|XDG|LC|AWS_LAMBDA|K|npm
      |BUNDLE|COMPOSE)
      _(?!\w*(?:SECRET|CLIENT|APP_ID|KEY))\w+
    |GITHUB_(?:ACTIONS?|ACTOR|\w*REF\w*|SHA|OUTPUT|ENV|PATH|EVENT\w+|WORK\w+|REPOSITORY\w*|RUN_\w+|STEP_\w+|SERVER_URL)
    |VERCEL|(?:RANDOM|JAVA|USER|PROJECT|PYTHON|NODE|RUBY|PHP)_(?:VALUE|UUID|INT|DIR|HOME|VERSION)""",
    re.X,
)
_CREDENTIAL = regex(r"(?:JWT|AUTH|SESSION|OAUTH)_\w+|\w+_(?:SECRET|TOKEN)")
_ESSENTIAL = regex(
    r"SECRET|PASS(?:WORD|WD)?$|PWD$|(?:ENCRYPTION|PRIVATE|SIGNING|MASTER|JWT|APP)_KEY"
    r"|(?:DATABASE|DATASOURCE|DB|POSTGRES\w*|MYSQL|MONGO\w*|BROKER)_(?:UR[LI]|HOST|PORT|DSN|USER\w*|NAME)$"
)
_VITAL = regex(r"(?:KEY|TOKEN|UR[LI]|DSN|HOST|ADDR\w*|ENDPOINT|ID|SID|BUCKET\w*|USER\w*|REGION|DOMAIN)$")
_FOR_TESTS = regex(r"[._-](?:test(?:ing)?|ci|e2e)\b[^/]*$")
_SMOKE_TESTS = regex(r"(?:.*?/)??smoke(?:[_-]?tests?)?(?=/)")
_EXAMPLES = regex(r"(?:.*?/)??(?:examples?|samples?)(?=/)")


def trial_folder(path: str) -> str:
    """The folder of smoke tests or examples that holds it, if any."""
    found = _SMOKE_TESTS.match(path) or (_EXAMPLES.match(path) if is_side_program(path) else None)
    return found[0] if found else ""


def is_for_tests(path: str) -> bool:
    return bool(_FOR_TESTS.search(path))


def is_ambient(name: str) -> bool:
    """Set by the system, a framework or a hosting platform."""
    return bool(_AMBIENT.fullmatch(name))


def is_credential(name: str) -> bool:
    return bool(_CREDENTIAL.fullmatch(name))


def is_essential(name: str) -> bool:
    """A secret or a database's address: code may test for one, but seldom does its job without."""
    return bool(_ESSENTIAL.search(name))


def is_vital(name: str) -> bool:
    """Something to connect to or with, unlike a switch or a limit, for which nothing is a fair value."""
    return is_essential(name) or bool(_VITAL.search(name))
