"""The scripts of package.json."""

import json
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File, ParseError
from pice_core.seams.readers.env_files import assignments
from pice_core.seams.readers.facts import Text
from pice_core.seams.readers.values import masked
from pice_core.seams.regexes import regex

_STARTS = regex("start|dev|serve|prod|preview")


def read_scripts(file: File) -> Iterator[Fact]:
    try:
        scripts = json.loads(file.text)["scripts"].items()
    except json.JSONDecodeError as error:
        raise ParseError(error.msg, error.lineno) from error
    except LookupError, TypeError, AttributeError:
        return
    for script, command in scripts:
        line = file.line_at(file.text.find(f'"{script}"', file.text.find('"scripts"')))
        if _STARTS.search(script):
            yield Text(file.path, line, masked(str(command)), script)
        yield from assignments(file.path, str(command), "script", line)
