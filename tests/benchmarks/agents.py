"""What pice adds to the real agents' own time and requests, with a scripted model behind them."""

import json
import re
import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pice_core.protocol import grading
from pice_providers.codex_home import CodexHome
from tests.benchmarks.harness import Row, six_changed_layers
from tests.support.agents import find_agent, real_agents, scores, text_of
from tests.support.sandbox import PLAN, plan_text

ANSWER_SECS = 5
_SECTION = re.compile(r"^BEGIN (\w+ \w+)\n(.*?)\nEND \1$", re.M | re.S)
_BARE = {
    "claude": [
        *("claude", "-p", "--output-format=stream-json", "--verbose", "--safe-mode", "--tools=", "--strict-mcp-config"),
        *("--setting-sources=", "--disable-slash-commands", "--no-session-persistence"),
        *("--json-schema", json.dumps(grading.SCHEMA), "--system-prompt", grading.system_prompt()),
    ],
    "codex": ["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"],
}


def rows(bench):
    if not all(map(find_agent, _BARE)):
        return
    box = bench.sandbox()
    six_changed_layers(box)
    box.write({PLAN: plan_text()})
    with real_agents(box, *_BARE) as agents:

        def evaluate():
            agents.script(grade=[scores(delay=ANSWER_SECS)])
            result = box.pice("evaluate", PLAN, "--fresh")
            assert result.code == 0, result.out

        evaluate()
        sent = {name: agents.requests("grade", name) for name in _BARE}
        works = (evaluate, _without_pice(agents, sent))
        # In turns, so that a change in the machine's load falls on both.
        pairs = [[bench.seconds(work, repeat=1, warm=False) for work in works] for _ in range(3)]
    with_pice, bare = map(statistics.median, zip(*pairs, strict=True))
    yield Row("Six changed layers, graded by Claude Code and Codex", sum(map(len, sent.values())), 14, "model calls")
    yield Row("  the same calls at once with no pice, answers taking 5 s", bare / ANSWER_SECS, None, "x one answer")
    yield Row("  what pice adds to that", with_pice - bare, 1, "s")
    for name, requests in sent.items():
        yield Row(
            f"A {name} grader's request, less contract, diff and AGENTS.md",
            max(map(_overhead, requests)) / 1000,
            6,
            "KB",
        )


def _without_pice(agents, sent):
    """The same prompts to the same programs, as isolated, with all their files made beforehand."""
    (folder := agents.box.folder / "bare").mkdir()
    (schema := folder / "schema.json").write_text(json.dumps(grading.SCHEMA))
    catalog = json.loads(agents.run_bare("codex", "debug", "models", prompt=""))["models"]
    calls = []
    for name, requests in sent.items():
        for request in requests:
            prompt = "\n".join(section[0] for section in _SECTION.finditer(text_of(request)))
            command, env = _BARE[name], {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
            if name == "codex":  # a home each, or they would wait for one another's locks
                command = [*command, f"--output-schema={schema}", "-"]
                env = CodexHome(agents.box.env).isolated(folder / str(len(calls)), catalog)
            calls.append(partial(agents.run_bare, *command, prompt=prompt, cwd=folder, env=env))

    def all_at_once():
        with ThreadPoolExecutor(len(calls)) as pool:
            list(pool.map(lambda call: call(), calls))

    all_at_once()  # Codex sets up a home on first use
    return all_at_once


def _overhead(request):
    given = sum(
        len(json.dumps(text, ensure_ascii=False).encode()) - 2 for _, text in _SECTION.findall(text_of(request))
    )
    return request["bytes"] - given
