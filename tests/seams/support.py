"""Runs the real extractors and checks on files held in dicts."""

from textwrap import dedent

from pice_core.seams.comparison import compare
from pice_core.seams.extraction import extract, wanting
from pice_core.seams.facts import Facts
from pice_core.seams.registry import load_registry

REGISTRY = load_registry()


def facts_of(files, external_specs=()):
    """Texts are dedented, and lose the line break that opens a triple-quoted string."""
    packed = {}
    for path, text in files.items():
        if text is not None and (extractors := wanting(path, REGISTRY.extractors)):
            packed[path] = extract(path, dedent(text).removeprefix("\n").encode(), extractors)
    return Facts(packed, frozenset(external_specs))


def report(before, edits, external_specs=(), renames=None):
    """`edits` is laid over `before`: a text replaces a file, None deletes it, and (old, new) edits it."""
    after = dict(before)
    for path, edit in edits.items():
        if isinstance(edit, tuple):
            assert edit[0] in before[path], f"{path} does not hold {edit[0]!r}"
        after[path] = before[path].replace(*edit) if isinstance(edit, tuple) else edit
    return compare(REGISTRY.checks, facts_of(before, external_specs), facts_of(after, external_specs), renames or {})


def findings(check, before, edits, **options):
    """One check's new findings. Every file must have been read, and the check must have run to its end."""
    found = report(before, edits, **options).findings
    assert not [f.message for f in found if f.rule == "unparsed_file" or (f.rule == check and f.severity == "review")]
    return [finding for finding in found if finding.rule == check]


def places(finding):
    return [str(place) for place in finding.places]
