"""Whatever a file holds, the readers of names and their checks run to the end."""

import random

import pytest

from tests.seams.handoffs.test_spellings import CASES, naming
from tests.seams.support import report
from tests.seams.variables.test_reads import NEEDED, OPTIONAL

FILES = [(path, naming(text, "token")) for path, text, *_ in (*CASES, *NEEDED, *OPTIONAL)]
PROJECT = {".env": "PAY_KEY=1\nA_B=2", "z.py": "request.headers['token']\nrequest.cookies['token']"}


def damaged(text, chance):
    start = chance.randrange(len(text))
    end = start + chance.randrange(12)
    filler = chance.choice(["", text[start:end] * 2, *"\"'`([{}])$#:=,\n", "İ"])
    return text[:start] + filler + text[end:]


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_file_is_at_worst_a_syntax_error(seed):
    chance = random.Random(seed)
    for path, text in chance.sample(FILES, 120):
        broken = damaged(text, chance)
        for finding in report({**PROJECT, path: text}, {path: broken}).findings:
            assert finding.severity != "review" and "Error:" not in finding.message, (path, broken)
