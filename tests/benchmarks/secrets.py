"""The secret scan, masking and the test guard."""

import asyncio

from pice_core.evaluation.guards.secrets import new_secrets
from pice_core.evaluation.guards.tests.guard import weakened_tests
from pice_core.secrets.formats import FORMATS
from pice_core.secrets.masking import Masker
from tests.benchmarks.harness import Row
from tests.guards.support import HEX, change_in, noise

UNITS = "start-up units"


def source(number):
    """Five lines, thick with what a scanner must look at twice."""
    return (
        f"def fetch_{number}(session, api_key):\n"
        f"    token = session.auth.token_for(api_key, scope='orders:{number}')\n"
        f"    url = 'https://api.shop.io/v1/orders/{noise(24, HEX, number)}?sort_key=created_at'\n"
        "    # The password is never logged.\n"
        "    return session.get(url, headers={'Authorization': f'Bearer {token}'}).json()\n"
    )


def scan_rows(bench):
    box = bench.sandbox()
    box.commit()
    box.write({f"api_{file}.py": "".join(source(file * 100 + n) for n in range(100)) for file in range(100)})
    box.write({"settings.py": f"TOKEN = 'ghp_{noise(36)}'\n"})
    _, change = asyncio.run(change_in(box))
    assert len(new_secrets(change)) == 1
    yield Row("Secret scan of a 50,000-line diff", bench.units(lambda: new_secrets(change)), 20, UNITS)

    mask = Masker().text
    log = "".join(f"tests/test_orders.py::test_order_{n} PASSED [ 42%] GET /orders 200\n" for n in range(50_000))
    yield Row("Masking 50,000 lines of test output", bench.units(lambda: mask(log)), None, UNITS)

    baits = [*(form.cue for form in FORMATS), 'key="', "token ", "://a:", "-----BEGIN PRIVATE KEY-----"]
    small, large = ("".join(bait * (size // len(bait)) for bait in baits) for size in (2_000, 20_000))
    growth = bench.seconds(lambda: mask(large), 3) / bench.seconds(lambda: mask(small), 3)
    yield Row("Masking ten times the hostile text", growth, 12, "x the time")


def guard_seconds(bench, tests):
    box = bench.sandbox()
    text = "".join(f"def test_{n}():\n    cart = make({n})\n    assert total(cart) == {n}\n\n\n" for n in range(tests))
    box.commit({"test_cart.py": text})
    box.write({"test_cart.py": text.replace("== 7\n", "== 8\n")})
    repo, change = asyncio.run(change_in(box))
    assert len(asyncio.run(weakened_tests(repo, change, []))) == 1
    return bench.seconds(lambda: asyncio.run(weakened_tests(repo, change, [])), 3)


def rows(bench):
    yield from scan_rows(bench)
    yield Row("Test guard on an edit in a 1,000-line file", guard_seconds(bench, 200) / bench.unit(), None, UNITS)
