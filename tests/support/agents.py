"""The real agents (claude, codex, pi, opencode) in a Sandbox, talking to a scripted model on loopback.

    with real_agents(box, "claude", "codex") as agents:
        agents.script(plan=[[say(plan)]], implement=[[write({"a.py": "…"}), run("pytest"), say("DONE T1")]])
        box.pice("run", "Add a", "--yes")
        agents.requests("grade")

`plan` and `implement` hold one list of steps for each fresh agent, and `grade` one step for each call. The last
of each repeats. Any step of mock_model.py will do, and graders give every criterion 9 unless told otherwise.
"""

import contextlib
import ctypes
import fcntl
import json
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.support.mock_model import MockModel

ANTHROPIC_KEY, OPENAI_KEY = "dummy-anthropic-key", "dummy-openai-key"
_INSTALLED = Path(__file__).parents[2] / ".agents" / "node_modules" / ".bin"
_NEWER_NODE = _INSTALLED.parents[1] / "node" / "bin"
_HELPERS = ("node", "bwrap", "socat", "sandbox-exec")
_OPENINGS = {"grade": "You grade one code change", "plan": "You are planning", "implement": "Carry out the plan"}
_SHELL_TOOLS = {"claude": ("Bash", "command"), "codex": ("exec_command", "cmd")}
_CLONE_NEWNET, _SIOCSIFFLAGS, _IFF_UP = 0x40000000, 0x8914, 1


def find_agent(name):
    return shutil.which(name, path=os.pathsep.join(map(str, (_INSTALLED, _NEWER_NODE, os.environ.get("PATH", "")))))


def require(name):
    """The program's path. Where it is absent the test is skipped, but in CI it fails."""
    if found := find_agent(name):
        return found
    reason = f"{name} is not installed; .ci/run installs it"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


@contextlib.contextmanager
def loopback_only():
    """Cut this thread, and whatever it starts, off from the network. Yields False where that is not allowed."""
    if sys.platform != "linux":
        yield False
        return
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as outside:
        if libc.unshare(_CLONE_NEWNET) != 0:
            yield False
            return
        try:
            with socket.socket() as handle:
                fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", _IFF_UP))
            yield True
        finally:
            assert libc.setns(outside.fileno(), _CLONE_NEWNET) == 0


def say(text, **more):
    return {"text": text, **more}


def run(command):
    return {"run": command}


def write(files):
    """New content for each path, through the agent's own editing tool."""
    return {"write": files}


def fault(status, message, headers=None, **error):
    """An error of the model's server, with more of a vendor's fields such as `code`."""
    return {"status": status, "headers": headers, "body": {"type": "error", "error": {"message": message, **error}}}


def scores(score=9, findings="", **more):
    """A grader's answer that gives each criterion of whatever contract it is shown this score."""
    return {"score": score, "findings": findings, **more}


def texts(value):
    """Every string in a request body."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)
    elif isinstance(value, str):
        yield value


def text_of(request):
    return "\n".join(texts(request["body"]))


def _kind(text):
    return next((kind for kind, opening in _OPENINGS.items() if opening in text), "other")


class Agents:
    def __init__(self, box, model):
        self.box, self.model = box, model
        model.script = self._answer
        self.script()

    def script(self, **steps):
        self._steps = {"grade": [scores()]} | steps
        self._seen, self._turns = Counter(), []
        self.model.requests.clear()

    def requests(self, kind=None, agent=None):
        """The model calls since the script was last set: of `plan`, `implement` or `grade`, by `claude` or `codex`."""
        path = {"claude": "/messages", "codex": "/responses", None: ""}[agent]
        return [r for r in self.model.requests if path in r["path"] and kind in (None, _kind(text_of(r)))]

    def run_bare(self, *command, prompt, env=None, cwd=None):
        """An agent's program by itself, with no pice."""
        how = {"cwd": cwd or self.box.root, "env": self.box.env | (env or {}), "timeout": 120}
        # In a session of its own, as pice starts it: Linux shares out a busy CPU by session.
        done = subprocess.run(command, input=prompt, text=True, capture_output=True, start_new_session=True, **how)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _answer(self, body):
        text = "\n".join(texts(body))
        kind = _kind(text)
        if kind == "grade":
            return self._grade(self._next(kind), text, body)
        if "messages" in body and not body.get("tools"):
            return say("A title")  # which opencode asks for on the side
        has_acted = any(message["role"] == "tool" for message in body.get("messages", []))
        if not has_acted and not re.search(r"^(tool_result|\w+_call_output)$", text, re.M):  # so it is a fresh agent
            self._turns = [part for step in self._next(kind) for part in self._in_dialect(step, body)]
        return self._turns.pop(0) if len(self._turns) > 1 else self._turns[0]

    def _next(self, kind):
        steps = self._steps.get(kind) or [[say("Nothing is scripted.")]]
        self._seen[kind] += 1
        return steps[min(self._seen[kind], len(steps)) - 1]

    def _grade(self, step, text, body):
        if "score" not in step:
            return step
        contract = json.loads(re.search(r"^BEGIN CONTRACT \w+\n(.*)", text, re.M)[1])
        each = {"findings": step["findings"], "applicable": True, "score": step["score"]}
        answer = {
            "scores": [{"name": criterion["name"], **each} for criterion in contract["criteria"]],
            "challenges": step.get("challenges", []),
            "summary": step.get("summary", "Scripted."),
        }
        if any(tool.get("name") == "StructuredOutput" for tool in body.get("tools", [])):
            return step | {"tool": "StructuredOutput", "input": answer}
        return step | {"text": json.dumps(answer)}

    def _in_dialect(self, step, body):
        agent = _speaker(body)
        if "run" in step:
            tool, key = _SHELL_TOOLS.get(agent, ("bash", "command"))
            yield {"tool": tool, "input": {key: step["run"]}}
        elif "write" in step:
            for name, content in step["write"].items():
                yield from _writing(agent, self.box.root / name, content)
        else:
            yield step


def _speaker(body):
    if "messages" not in body:
        return "codex"
    if "system" in body:
        return "claude"
    return "opencode" if "filePath" in json.dumps(body["tools"]) else "pi"


def _writing(agent, path, content):
    if agent == "codex":
        lines = "".join(f"+{line}\n" for line in content.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
        yield {"tool": "exec", "input": f"text(await tools.apply_patch({json.dumps(patch)}))"}
    elif agent == "claude":
        if path.exists():  # it refuses to replace a file that it has not read
            yield {"tool": "Read", "input": {"file_path": str(path)}}
        yield {"tool": "Write", "input": {"file_path": str(path), "content": content}}
    else:
        yield {"tool": "write", "input": {"path" if agent == "pi" else "filePath": str(path), "content": content}}


def _install_claude(box, url):
    box.env |= {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": ANTHROPIC_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def _install_codex(box, url):
    box.env["SCRIPTED_API_KEY"] = OPENAI_KEY
    (box.home / ".codex").mkdir(exist_ok=True)
    (box.home / ".codex" / "config.toml").write_text(
        'model_provider = "scripted"\ncheck_for_update_on_startup = false\n\n[analytics]\nenabled = false\n\n'
        f'[model_providers.scripted]\nname = "Scripted"\nbase_url = "{url}/v1"\n'
        'env_key = "SCRIPTED_API_KEY"\nwire_api = "responses"\n'
    )


def _install_pi(box, url):
    box.env |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
    endpoint = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": OPENAI_KEY, "models": [{"id": "m"}]}
    settings = {"defaultProvider": "scripted", "defaultModel": "m"}
    for name, content in {"models": {"providers": {"scripted": endpoint}}, "settings": settings}.items():
        box.write({box.home / f".pi/agent/{name}.json": json.dumps(content)})


def _install_opencode(box, url):
    options = {"baseURL": f"{url}/v1", "apiKey": OPENAI_KEY}
    endpoint = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}, "other": {}}}
    box.env |= {
        "OPENCODE_CONFIG_CONTENT": json.dumps({"model": "scripted/m", "provider": {"scripted": endpoint}}),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
    }


_INSTALLERS = {"claude": _install_claude, "codex": _install_codex, "pi": _install_pi, "opencode": _install_opencode}


@contextlib.contextmanager
def real_agents(box, *names):
    """Put these agents on the sandbox's PATH, set up as a user with an endpoint of their own would have them."""
    programs = [require(name) for name in names]
    if sys.platform == "linux" and "claude" in names:
        programs += map(require, ("bwrap", "socat"))
    with loopback_only() as is_cut_off, MockModel([]) as model:
        if not is_cut_off:  # then whatever heeds a proxy ends at the scripted model, which refuses it
            box.env |= {"HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1"}
        box.link(*programs, *filter(None, map(find_agent, _HELPERS)))
        for name in names:
            _INSTALLERS[name](box, model.url)
        yield Agents(box, model)
