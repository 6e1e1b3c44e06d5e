"""A real git repository with a home of its own, and the real command line run in it."""

import json
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import tomlkit

FAKE_PROVIDER = Path(__file__).with_name("fake_provider.py")
PLAN = ".claude/plans/totals.md"
_TOOLS = """bash sh git env cat cp mv rm mkdir ls ln sed grep sleep touch true false test head tail tr yes dd printf
    setsid make dirname basename uname find chmod date seq wc sort xargs awk"""


def plan_text(*criteria, tier=2, tasks="- [ ] T1: Round totals in `cart.py`.", **contract):
    criteria = criteria or [{"name": "Totals round", "threshold": 8}]
    contract = json.dumps({"feature": "Totals", "tier": tier, "criteria": list(criteria), **contract}, indent=2)
    table = f"| Requirement | Tasks | Criteria |\n|---|---|---|\n| R1: Round | T1 | {criteria[0]['name']} |"
    head = f"# Totals\n\n## Tasks\n\n{tasks}\n\n## Spec Traceability\n\n{table}"
    return f"{head}\n\n## Contract\n\n```json\n{contract}\n```\n"


def criterion(run=None, name="Totals round", threshold=8, **more):
    return {"name": name, "threshold": threshold, **({"run": run} if run else {}), **more}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def is_alive(pid):
    try:
        process = psutil.Process(int(pid))
        # It shows as a zombie once its first thread has ended, and holds its locks until the last one has.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.NoSuchProcess:
        return False


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def __getitem__(self, key):
        return self.json[key]

    @property
    def rules(self):
        return [finding["rule"] for finding in self["findings"]]

    def layer(self, name):
        return next(layer for layer in self["layers"] if layer["name"] == name)


class Sandbox:
    """Its environment is built from nothing, and its PATH holds no agent until a test links one in."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.root, self.home, self.bin = folder / "repo", folder / "home", folder / "bin"
        for path in (self.root, self.home, self.bin):
            path.mkdir(parents=True)
        self.link(*filter(shutil.which, _TOOLS.split()))
        for name in ("python", "python3"):
            self.program(name, f'exec "{sys.executable}" "$@"')
        self.program("pytest", f'exec "{sys.executable}" -m pytest -p no:cacheprovider "$@"')
        self.env = {
            "PATH": str(self.bin),
            "HOME": str(self.home),
            "USER": "tester",
            "LANG": "C.UTF-8",
            "COLUMNS": "120",
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        identity = "[user]\nname = Tester\nemail = tester@example.com\n"
        (self.home / ".gitconfig").write_text(
            f'{identity}[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n'
        )
        self.settings = {}
        self.git("init", "-q")

    def link(self, *programs):
        """Put these of the machine's programs on the sandbox's PATH."""
        for program in programs:
            if not (link := self.bin / Path(program).name).exists():
                link.symlink_to(shutil.which(program))

    def program(self, name, body):
        (self.bin / name).unlink(missing_ok=True)
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)

    def git(self, *args, cwd=None, check=True):
        done = subprocess.run(["git", *args], cwd=cwd or self.root, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_text()

    def commit(self, files=None, message="Work"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--allow-empty")
        return self.git("rev-parse", "HEAD")

    def configure(self, **tables):
        self.settings |= tables
        self.write({".pice/config.toml": tomlkit.dumps(self.settings)})

    def script(self, **steps):
        """Have two outside providers, `alpha` and `beta`, play every part from one script.

        A double underscore in a name stands for the colon of the script's narrower keys.
        """
        path = self.folder / "script.json"
        path.write_text(json.dumps({key.replace("__", ":"): value for key, value in steps.items()}))
        path.with_suffix(".calls").write_text("")
        if "providers" not in self.settings:
            table = {"command": [sys.executable, "-S", str(FAKE_PROVIDER), str(path)]}
            graders = {"primary": {"provider": "alpha"}, "adversarial": {"provider": "beta"}}
            self.configure(provider={"name": "alpha"}, providers={"alpha": table, "beta": table}, evaluation=graders)

    def calls(self, kind=""):
        """What the scripted providers were asked since the script was last set."""
        lines = (self.folder / "script.calls").read_text().splitlines()
        return [call for call in map(json.loads, lines) if call["key"].startswith(kind)]

    def start(self, *args, cwd=None, env=None):
        command = [sys.executable, "-P", "-m", "pice_tui", *map(str, args)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=cwd or self.root, env=self.env | (env or {}), text=True, **streams)

    @staticmethod
    def finish(process, seconds=240):
        try:
            out, err = process.communicate(timeout=seconds)
        finally:
            process.kill()
        assert "Traceback" not in err, err
        return Result(process.returncode, out, err)

    def plain(self, *args, **how):
        return self.finish(self.start(*args, **how))

    def pice(self, *args, **how):
        return self.plain(*args, "--json", **how)

    def decide(self, gate, decision="approve", *more):
        return self.pice("review-gate", "--gate-id", gate["id"], "--decision", decision, *more)

    def stored_bytes(self):
        """All that pice keeps outside the repository, but for git objects."""
        files = (path for path in (self.home / ".pice").rglob("*") if path.is_file())
        return b"".join(path.read_bytes() for path in files)
