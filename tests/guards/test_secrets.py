"""What is masked, what fails a change, and B4: that no value gets out."""

import base64
import json
import string
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pice_core.evaluation.guards.secrets import new_secrets
from pice_core.secrets.known import known_secrets
from pice_core.secrets.masking import Masker
from pice_core.secrets.patterns import find_secrets
from tests.guards.support import ALNUM, HEX, change_in, edited, noise, private_key, secrets_added
from tests.support.sandbox import PLAN, criterion, plan_text

UPPER, LOWER = string.ascii_uppercase + string.digits, string.ascii_lowercase + string.digits
TOKEN = "ghp_" + noise(36)


def jwt(**claims):
    parts = (
        base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in ({"alg": "HS256"}, claims)
    )
    return ".".join([*parts, noise(43)])


def real(text):
    return [text[secret.start : secret.end] for secret in find_secrets(text) if secret.is_real]


TOKENS = [
    TOKEN,
    f"github_pat_{noise(22)}_{noise(59)}",
    f"sk-ant-api03-{noise(93, ALNUM + '-_')}AA",
    f"sk-proj-{noise(74)}T3BlbkFJ{noise(74, seed=1)}",
    f"sk-{noise(20)}T3BlbkFJ{noise(20, seed=1)}",
    "AIza" + noise(35),
    "AKIA" + noise(16, UPPER),
    "ASIA" + noise(16, UPPER),
    "AKCp" + noise(69),
    f"MT{noise(22)}.{noise(6)}.{noise(38)}",
    "glpat-" + noise(20),
    "glagent-" + noise(50),
    "GR1348941" + noise(20),
    jwt(sub="u-7731", role="service_role"),
    jwt(data={"role": "admin"}),
    jwt(login="ann"),
    noise(32, HEX) + "-us12",
    "npm_" + noise(36),
    "pypi-AgEIcHlwaS5vcmc" + noise(150),
    f"SG.{noise(22)}.{noise(43)}",
    f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
    "sq0csp-" + noise(43),
    "sk_live_" + noise(99),
    "rk_live_" + noise(24),
    f"{noise(10, string.digits)}:AA{noise(33)}",
    "SK" + noise(32, HEX),
    "hf_" + noise(34),
]
IN_CONTEXT = [
    ("postgres://app:{}@db.shop.io/app", noise(14)),
    ("redis://:{}@cache.shop.io:6379", "p@" + noise(12)),
    ("AccountName=shop;AccountKey={};", noise(86) + "=="),
    ('aws_secret_access_key = "{}"', noise(40, ALNUM + "/")),
    ("CLOUDANT_PASSWORD={}", noise(64, HEX)),
    ("ibm_cloud_api_key: {}", noise(44)),
    ("cos_hmac_secret_access_key = '{}'", noise(48, HEX)),
    ("softlayer_api_key = '{}'", noise(64, LOWER)),
    ("//registry.shop.io/:_authToken={}", "-".join(noise(n, HEX, i) for i, n in enumerate((8, 4, 4, 4, 12)))),
    ("https://hooks.slack.com/services/{}", f"T{noise(8, UPPER)}/B{noise(10, UPPER)}/{noise(24)}"),
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
def test_a_token_is_found_whole_wherever_it_stands(token):
    for place in ("{}", "+{}", "f('{}')  # pragma: allowlist secret", "é\\n{}\\n", "?a=b&c={}&d", "Bearer%20{}"):
        text = place.format(token)
        assert set(real(text)) == {token}
        before, after = place.split("{}")
        masked = Masker().text(text)
        assert masked.startswith(before + "[secret:") and masked.endswith("]" + after)


@pytest.mark.parametrize(("place", "value"), IN_CONTEXT, ids=[place[:12] for place, _ in IN_CONTEXT])
def test_a_secret_is_told_by_what_surrounds_it(place, value):
    assert set(real(place.format(value))) == {value}
    assert value[-8:] not in Masker().text(place.format(value))


MASKED_ONLY = [
    ("{}", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("{}", "ghp_" + "x" * 36),
    ("{}", "sk-ant-" + "your-api-key-goes-here"),
    ("{}", "sk_test_" + noise(24)),
    ("{}", jwt(sub="u-7731", exp=1000)),
    ("{}", jwt(some="payload")),
    ("postgres://app:{}@localhost/app", noise(14)),
    ("postgres://app:{}@db:5432/app", noise(14)),
    ("https://ann:{}@shop.io", "changeme"),
    ('"integrity": "sha512-' + noise(30) + '/{}+"', "AKIA" + noise(16, UPPER)),
    ('client = Client(api_key="{}")', noise(24)),
    ('{{"password": "{}"}}', "hunter22"),
    ("export DB_PASSWORD={}", "swordfish"),
    ("mysql --password {} shop", noise(16)),
    ("Authorization: Bearer {}", noise(30)),
]


@pytest.mark.parametrize(("place", "value"), MASKED_ONLY, ids=range(len(MASKED_ONLY)))
def test_masking_is_broader_than_failing(place, value):
    assert real(place.format(value)) == []
    assert value not in Masker().text(place.format(value))


def test_ordinary_code_stays_readable():
    code = f"""
        password = request.form["password"]
        token = secrets.token_urlsafe(32)
        api_key: str = settings.stripe_api_key_v2
        cache_key = "orders:by_customer:v2"
        <input type="password" autocomplete="current-password" key="row-1">
        url = f"postgres://{{user}}:{{password}}@{{host}}/app"
        SECRET_KEY=${{SECRET_KEY}}
        MAX_TOKENS=4096
        showPassword = !showPassword
        "change-password": "Réinitialiser", "bad-password": "Wrong! Try again"
        password: ${{{{ secrets.PASSWORD }}}}
        class task-ant-colony-optimisation-with-many-words
        commit {noise(40, HEX)} sha256:{noise(64, HEX)}
        if pem.startswith("-----BEGIN PRIVATE KEY-----"):
            grant_access_to_everyone_who_asks(AuthenticationProviderFactory)
            return pem.endswith("-----END PRIVATE KEY-----")
    """
    assert Masker().text(code) == code


@pytest.mark.parametrize("cut", [slice(None), slice(3), slice(5, 9), slice(-4, None), slice(-3, None)])
@pytest.mark.parametrize("form", ["{}\n", "+{}\n", "-{}\n", "{}\\n", '+    "{}\\n" +\n'])
def test_any_part_of_a_private_key_is_masked_and_lines_keep_their_signs(form, cut):
    lines = private_key().split("\n")[cut]
    text = "".join(form.format(line) for line in lines if line)
    masked = Masker().text(text)
    assert not [line for line in lines if line[:1] not in ("", "-") and line[2:16] in masked]
    if form[0] in "+-":
        assert [line[0] for line in masked.splitlines()] == [form[0]] * text.count("\n")


@given(
    st.lists(
        st.sampled_from([*TOKENS[:8], *private_key(lines=1).split("\n"), "key=", "://a:", "@", '"', "\n", " ", "İ"])
    )
)
def test_masking_keeps_line_numbers(pieces):
    text = "".join(pieces)
    assert Masker(["İ key"]).text(text).count("\n") == text.count("\n")


def test_values_in_env_files_are_known_however_they_are_written(box):
    values = [noise(18), "two words & 1 sign", noise(14, seed=1), noise(32, HEX)]
    env = (
        "\ufeffexport API_KEY={}  # ours\r\nDB_PASSWORD='{}'\r\nURL=mysql://app:{}@db/x\r\nAPP={}\r\nPASS=postgres\r\n"
    )
    box.write({"apps/api/.env.local": env.format(*values), ".env.example": "API_KEY=an-example-for-everyone\n"})
    masker = Masker(known_secrets(box.root, {"PWD": "/home/ann/projects/shop", "SORT_KEY": "name"}))
    assert [masker.text(f"<{value}>") for value in values] == ["<[secret:value]>"] * 4
    harmless = "postgres an-example-for-everyone /home/ann/projects/shop name"
    assert masker.text(harmless) == harmless


async def test_a_new_secret_fails_at_its_line_and_keeps_its_id_when_lines_shift(box):
    found = []
    for text in (f"a = 1\nb = '{TOKEN}'\n", f"\n\na = 1\nb = '{TOKEN}'\n", f"a = 1\nb = '{TOKEN[:-1]}0'\n"):
        found += await secrets_added(box, {"a.py": "a = 1\n"}, {"a.py": text})
    assert [(each.severity, each.line) for each in found] == [("fail", 2), ("fail", 4), ("fail", 2)]
    assert found[0].id == found[1].id != found[2].id
    assert TOKEN[4:12] not in repr(found)


async def test_a_secret_that_only_moved_does_not_fail_unless_it_left_an_env_file(box):
    line = f"TOKEN='{TOKEN}'\n"
    assert await secrets_added(box, {"a.py": line}, {"a.py": "", "b.py": f"x = 1\n{line.lower()[:6]}'{TOKEN}'\n"}) == []
    assert len(await secrets_added(box, {"b.py": "", ".env": line}, {".env": "", "b.py": line})) == 1


async def test_a_private_key_is_one_finding_even_if_only_its_body_changed(box):
    [finding] = await secrets_added(box, {"keys.txt": private_key()}, {"keys.txt": private_key(seed=1)})
    assert finding.line == 2


async def test_an_env_file_fails_only_once_it_is_staged(box):
    assert (
        await secrets_added(box, {}, {".env": f"DEBUG=1\nPASSWORD=postgres\nAPP_SECRET={noise(32)}\nT={TOKEN}\n"}) == []
    )
    box.git("add", ".env")
    assert [each.line for each in new_secrets((await change_in(box))[1])] == [3, 4]


def everything_that_left(box, *results):
    """Requests, output, logs, the journal and the repository's own objects."""
    objects = b"".join(zlib.decompress(path.read_bytes()) for path in (box.root / ".git/objects").glob("??/*"))
    printed = "".join(result.out + result.err for result in results)
    return json.dumps(box.calls()) + printed + (box.stored_bytes() + objects).decode(errors="replace")


def test_b4_no_request_log_or_report_holds_a_value(shop):
    values = {"DB_PASSWORD": "hunter2-" + noise(4), "SESSION_SALT": noise(20, LOWER), "STRIPE": "sk_live_" + noise(24)}
    key = private_key(seed=2)
    command = "cat .env deploy.pem; sed 's/.*=//' .env; tail -5 deploy.pem; cat api.py; false"
    shop.write({".env": "".join(f"{name}={value}\n" for name, value in values.items()), "deploy.pem": key})
    shop.write({"api.py": f"connect('{TOKEN}', '{values['SESSION_SALT']}')\n", PLAN: plan_text(criterion(command))})
    shop.script(grade=[{"score": 3, "findings": f"It holds {TOKEN}."}])

    result = shop.pice("evaluate", PLAN, "--all")
    assert result.code == 2
    assert [(f["path"], f["line"]) for f in result["findings"] if f["rule"] == "secret_added"] == [("api.py", 1)]
    assert {each["path"] for each in result["not_graded"]} >= {".env", "deploy.pem"}
    others = [shop.plain("evaluate", PLAN, "--all"), shop.plain("logs", "totals"), shop.pice("status", "totals")]
    left = everything_that_left(shop, result, *others)
    assert "connect('[secret:GitHub token]'" in json.dumps(shop.calls("grade"))
    assert "DB_PASSWORD=[secret:" in others[1].out
    for value in (TOKEN, *values.values(), *key.split("\n")[1:-2]):
        assert value[-12:] not in left


def test_b4_a_private_key_that_is_split_over_hunks_reaches_no_grader(shop):
    key = private_key(lines=60)
    lines = key.split("\n")
    shop.commit({"keys.txt": key})
    shop.write(
        {"keys.txt": edited(key, lines[12], noise(64, seed=1), lines[40], noise(64, seed=2), lines[60] + "\n", "")}
    )
    shop.pice("evaluate", PLAN, "--all")
    sent = json.dumps(shop.calls("grade"))
    assert "[secret:private key]" in sent
    assert not [line for line in (*lines[1:-2], noise(64, seed=1)) if line[2:14] in sent]


def test_a_fixture_can_be_dismissed(changed):
    changed.write({"tests/fixtures/token.txt": TOKEN})
    [finding] = changed.pice("evaluate", PLAN)["findings"]
    assert changed.pice("findings", "dismiss", finding["id"], "--reason", "Revoked").code == 0
    assert changed.pice("evaluate", PLAN).code == 0
