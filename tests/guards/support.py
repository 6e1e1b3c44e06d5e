"""Changes made in a real repository, and what the guards say of them."""

import random
import string

from pice_core.evaluation.change import measure
from pice_core.evaluation.guards.secrets import new_secrets
from pice_core.evaluation.guards.tests.comparison import compare_tests
from pice_core.evaluation.guards.tests.guard import weakened_tests
from pice_core.git.diff import FileDiff
from pice_core.git.repo import Repo
from pice_core.git.snapshot import take_snapshot
from pice_core.project import Project
from pice_core.results import Base

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


def noise(length, alphabet=ALNUM, seed=0):
    """Tokens are made as the tests run, so that this repository holds none."""
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def private_key(seed=0, lines=25):
    body = [noise(64, ALNUM + "+/", f"{seed} {number}") for number in range(lines)] + [noise(18, seed=seed) + "=="]
    return "\n".join(["-----BEGIN RSA PRIVATE KEY-----", *body, "-----END RSA PRIVATE KEY-----", ""])


def edited(text, *edits):
    """`edits` holds each old text and then its new one."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new)
    return text


def alarming(path, text, first, rewrites):
    """Those of the rewrites that raise an alarm where they take the place of `first` in the text's gap."""
    diffs = [FileDiff(path, path, "old", "new", "100644", "")]
    return [each for each in rewrites if any(compare_tests({path: text % first}, {path: text % each}, diffs))]


async def change_in(box, folder=""):
    """From HEAD to the working tree."""
    repo = await Repo.open(Project(box.root / folder, box.env))
    return repo, await measure(repo, Base("HEAD", None, "HEAD"), await take_snapshot(repo, {}), None)


async def weakenings(box, before, after, may_change=()):
    box.commit(before)
    box.write(after)
    return await weakened_tests(*await change_in(box), may_change)


async def secrets_added(box, before, after):
    box.commit(before)
    box.write(after)
    return new_secrets((await change_in(box))[1])
