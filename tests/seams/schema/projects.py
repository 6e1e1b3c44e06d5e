"""Small healthy projects, and a way to say what an edit of one should be told."""

from textwrap import dedent

import pytest

from tests.seams.support import findings


def tidy(files):
    return {path: dedent(text).removeprefix("\n") for path, text in files.items()}


def drift(project, edits):
    return findings("schema_drift", project, edits)


def expect(project, edits, *wanted):
    """Each of `wanted` is a severity and a word of the message, such as "fail users.phone". There are no others."""
    found = drift(project, edits)
    told = [f"{finding.severity}: {finding.message}" for finding in found]
    assert len(found) == len(wanted), told
    for severity, name in (one.split(" ", 1) for one in wanted):
        assert any(line.startswith(severity) and name in line for line in told), told
    assert all(len(finding.places) > 1 for finding in found), "each cites both sides"


def cases(**named):
    """Each is (edits, *wanted), or edits alone where nothing should be found."""
    rows = [(case, ()) if isinstance(case, dict) else (case[0], case[1:]) for case in named.values()]
    return pytest.mark.parametrize(("edits", "wanted"), rows, ids=list(named))


def after(line, added):
    return line, f"{line}\n{added}"


def alembic(body, revision="b2", parent="a1", down="pass"):
    lines = "\n    ".join(dedent(body).strip().splitlines())
    head = f'import sqlalchemy as sa\nfrom alembic import op\n\nrevision = "{revision}"\ndown_revision = {parent!r}\n'
    return f"{head}\n\ndef upgrade():\n    {lines}\n\n\ndef downgrade():\n    {down}\n"
