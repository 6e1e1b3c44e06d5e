import os
import pty
import select
import shutil
import subprocess
import sys
import termios
import time

import pytest

from pice_core.engine import Engine
from pice_core.project import Project
from pice_tui.cli.completion.position import position, split_line
from pice_tui.cli.completion.values import candidates
from pice_tui.cli.grammar import read_command
from pice_tui.cli.parser import build_parser
from tests.manual.cli_reference import PAGE, reference
from tests.support.sandbox import PLAN

ODD_PLAN = "odd $(touch ran) it's"


@pytest.fixture
def planned(box):
    layers = '[layers]\norder = ["api", "web:app"]\napi.paths = []\n"web:app".paths = []\n'
    box.write({PLAN: "", f".claude/plans/{ODD_PLAN}.md": "", ".pice/layers.toml": layers, "specs/cart.md": ""})
    return box


async def offered(box, line):
    async with Engine(Project(box.root, box.env)) as engine:
        return list(await candidates(engine, position(build_parser(), split_line(line))))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pice lay", ["layers"]),
        ("pice --json layers wh", ["which"]),
        ("pice layers graph --m", ["--mermaid"]),
        ("pice report --format ", ["markdown", "junit", "sarif"]),
        ("pice report --format=j", ["--format=junit"]),
        ("pice execute ", [ODD_PLAN, "totals"]),
        ("pice execute 'odd $", [ODD_PLAN]),
        ("pice execute .claude/plans/t", [PLAN]),
        ("pice evaluate --base main --layer api --layer ", ["api", "web:app"]),
        ("pice evaluate totals --in", []),
        ("pice evaluate --fresh --fr", []),
        ("pice evaluate --intent ", []),
        ("pice plan 'a request' --spec ", ["specs/"]),
        ("pice evaluate --cache-dir specs/", []),
        ("pice layers which a.py specs/", ["specs/cart.md"]),
        ("pice layers which missing/", []),
    ],
)
async def test_what_is_offered(planned, line, expected):
    assert await offered(planned, line) == expected
    assert not (planned.home / ".pice").exists()


async def test_features_and_gates_come_from_past_runs(changed):
    changed.write({"AGENTS.md": "Be brief."})
    changed.configure(checks={"run": ["true"]})
    changed.write({".pice/layers.toml": '[layers]\norder = ["all"]\nall.paths = ["*.py"]\n'})
    changed.write({".pice/workflow.yaml": "layer_overrides:\n  all:\n    require_review: true\n"})
    gates = changed.pice("evaluate", PLAN)["pending_gates"]
    assert await offered(changed, "pice status ") == ["totals"]
    assert await offered(changed, "pice review-gate --gate-id ") == [gate["id"] for gate in gates] != []


async def test_a_broken_file_offers_nothing_and_says_nothing(planned):
    planned.write({".pice/layers.toml": "["})
    assert await offered(planned, "pice evaluate --layer ") == []


class Terminal:
    """An interactive shell. Its `pice` is real for completion; when a line is entered, it records its arguments."""

    def __init__(self, box, command):
        self.log = box.folder / "entered"
        record = f"{{ printf '%s|' \"$@\"; echo; }} >> {self.log}"
        box.program("pice", f'[ "$1" = completions ] && exec "{sys.executable}" -P -m pice_tui "$@"\n{record}')
        self.log.touch()
        self.screen = b""
        self.fd, other = pty.openpty()
        termios.tcsetwinsize(other, (40, 200))
        streams = {"stdin": other, "stdout": other, "stderr": other}
        env = box.env | {"TERM": "xterm"}
        self.process = subprocess.Popen([shutil.which("setsid"), "--ctty", *command], cwd=box.root, env=env, **streams)
        os.close(other)

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.screen.decode(errors="replace")
            if select.select([self.fd], [], [], 0.05)[0]:
                self.screen += (output := os.read(self.fd, 65536))
                if b"\x1b[0c" in output:
                    os.write(self.fd, b"\x1b[?62c")  # fish asks what terminal this is

    def enter(self, keys):
        before = self.log.read_text()
        os.write(self.fd, f"{keys}\r".encode())
        self.wait_for(lambda: self.log.read_text().count("\n") > before.count("\n"))
        return self.log.read_text().splitlines()[-1].split("|")[:-1]

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)


START_UP = {
    "bash": (".bashrc", 'eval "$(pice completions bash)"'),
    "zsh": (".zshrc", "autoload compinit; compinit -u -D; source <(pice completions zsh)"),
    "fish": (".config/fish/config.fish", "pice completions fish | source"),
    "elvish": (".config/elvish/rc.elv", "eval (pice completions elvish | slurp)"),
}
TYPED = {
    "pice lay\twh\tspe\tca\t": ["layers", "which", "specs/cart.md"],
    "pice report --format=ju\t": ["report", "--format=junit"],
    "pice evaluate --layer web:\t": ["evaluate", "--layer", "web:app"],
    "pice execute od\t": ["execute", ODD_PLAN],
}


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


@pytest.mark.parametrize("shell", START_UP)
def test_tab_in_a_real_shell(planned, shell):
    installed("setsid")
    name, line = START_UP[shell]
    planned.write({f"../home/{name}": f"{line}\necho ready\n", "../home/.local/share/fish/generated_completions/x": ""})
    options = {"elvish": ["-db", str(planned.folder / "db"), "-sock", str(planned.folder / "sock")]}
    terminal = Terminal(planned, [installed(shell), *options.get(shell, [])])
    try:
        terminal.wait_for(lambda: b"ready" in terminal.screen)
        for keys, arguments in TYPED.items():
            # elvish shows a word that needs quotes in a menu, which takes one more Enter.
            assert terminal.enter(keys + "\r" * (shell == "elvish")) == arguments
    finally:
        terminal.close()
    assert not (planned.root / "ran").exists()


def test_tab_in_powershell(planned):
    planned.program("pice", f'exec "{sys.executable}" -P -m pice_tui "$@"')
    script = """
        pice completions powershell | Out-String | Invoke-Expression
        foreach ($line in 'pice lay', 'pice evaluate --layer ', 'pice report --format=ju', 'pice execute od') {
            (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText
        }
    """
    env = planned.env | {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    env |= {"POWERSHELL_UPDATECHECK": "Off"} | {key: value for key, value in os.environ.items() if key == "DOTNET_ROOT"}
    done = subprocess.run(
        [installed("pwsh"), "-NoProfile", "-Command", script], cwd=planned.root, env=env, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["layers", "api", "web:app", "--format=junit", "'odd $(touch ran) it''s'"], (
        done.stderr
    )


def test_every_shell_that_the_parser_names_has_a_script(box):
    [shell] = read_command(read_command(build_parser()).commands["completions"]).positionals
    for name in shell.choices:
        assert f"pice completions {name}" in box.pice("completions", name)["script"]


def test_the_reference_page_matches_the_parser():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run: .venv/bin/python -m tests.manual.cli_reference"
