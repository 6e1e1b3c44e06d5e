"""The readers of limits and versions, given a good text with seeded damage, read it or say what is wrong."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pice_core.seams.facts import Unreadable
from pice_core.seams.limits.expressions import expression_at, parse
from pice_core.seams.limits.facts import Setting
from tests.seams.limits.projects import SITE
from tests.seams.support import facts_of, report

OURS = ("cascade_timeout", "retry_storm", "resource_exhaustion", "version_skew")
PIECES = [*"()[]{}\"'`$#:;,.*/+-?|=<>\\\n ", "0", "1.5", "30s", "²", "${", "<%=", "{{", "time.Second", "TIMEOUT", "or"]
TEXTS = {
    "nginx.conf": SITE["nginx.conf"] + "proxy_next_upstream_tries 5;\nfastcgi_read_timeout ${WAIT};\n",
    "start.sh": 'until pg_isready; do sleep 1; done\nexec gunicorn a:b \\\n  -w "${WORKERS:-4}" --timeout 90\n',
    "application.yml": "spring:\n  datasource:\n    hikari: {maximum-pool-size: 9}\nretry:\n  attempts: 9\n"
    "  delay: 1s\n",
    "config/database.yml": 'default:\n  pool: <%= ENV.fetch("THREADS", 5).to_i + 2 %>\n',
    "api/app.py": SITE["api/app.py"]
    + "for attempt in range(9):\n    try:\n        return get(u)\n    except E:\n        sleep(2)",
    "api/a.ts": "axiosRetry(api, { retries: 5, retryDelay: () => 9 })\n"
    "axios.create({ timeout: env.X_TIMEOUT ?? 9 * 1000 })",
    "api/Dockerfile": "ARG NODE_VERSION=22\nFROM node:${NODE_VERSION}\nRUN npm i -g pnpm@9.1\n",
    "api/package.json": '{"engines": {"node": "^20 || >=22"}, "packageManager": "pnpm@9.1.0"}',
}
SEEDED = settings(derandomize=True, database=None, deadline=None)
junk = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(SEEDED, max_examples=400)
@given(junk)
def test_any_text_is_some_value(text):
    assert text.startswith(expression_at(text, 0))
    assert (parse(text).number or 0) >= 0


@pytest.mark.parametrize("path", TEXTS)
@settings(SEEDED, max_examples=15)
@given(start=st.integers(0, 200), length=st.integers(0, 9), put=junk)
def test_a_damaged_file_breaks_no_reader_and_no_check(path, start, length, put):
    start %= len(TEXTS[path])
    text = TEXTS[path][:start] + put + TEXTS[path][start + length :]
    assert not [fault.reason for fault in facts_of({path: text}).of(Unreadable) if "Error:" in fault.reason]
    findings = report(SITE | TEXTS, {path: text}).findings
    assert not [finding.message for finding in findings if finding.rule in OURS and finding.severity == "review"]


def test_settings_that_name_each_other_come_to_an_end():
    files = {
        f"api/m{n}.py": "READ_TIMEOUT = other.READ_TIMEOUT or 5\nrequests.get(u, timeout=READ_TIMEOUT)"
        for n in range(40)
    }
    assert not report(SITE, files).findings


def test_no_string_around_a_setting_is_stored():
    [setting] = facts_of({"a.js": 'connect("hunter", {\n  "pool": {\n    max: 5 } })'}).of(Setting)
    assert setting.context == "connect pool"
