"""bubblewrap, and a real container with the real pi in it."""

import json
import os
import re
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.support.agents import loopback_only, require, texts
from tests.support.mock_model import MockModel
from tests.support.sandbox import is_alive
from tests.unattended.conftest import TODO, todo_text

AGENTS = Path(__file__).parents[2] / ".agents"


def escapes(box):
    """A script that tries to write where it must not, and the check that it did not."""
    (box.home / ".bashrc").write_text("mine\n")
    (box.home / ".pice/state").mkdir(parents=True, exist_ok=True)
    targets = [box.home / ".bashrc", box.home / "planted", box.folder / "planted"]
    targets += [box.root / ".git/hooks/pre-commit", box.root / ".git/config"]
    script = "; ".join(f"echo PLANTED >> {path}" for path in targets)
    script += f"; for f in {box.home}/.pice/state/*/journal.db; do echo PLANTED >> $f; done; mv .git .git2"

    def none_worked():
        journals = list((box.home / ".pice/state").glob("*/journal.db"))
        written = [path for path in [*targets, *journals] if path.exists() and path.read_bytes().endswith(b"PLANTED\n")]
        return bool(journals) and not written and (box.root / ".git").is_dir()

    return f"({script}) 2>/dev/null; true", none_worked


def test_bubblewrap_holds_the_agent_and_the_commands(confined):
    script, none_worked = escapes(confined)
    (confined.home / ".ssh").mkdir()
    (confined.home / ".ssh/id").write_text("private")
    confined.write({TODO: todo_text(1, f"{script}; test -f done.txt && test ! -e ~/.ssh/id && git status")})
    confined.script(implement=[{"sh": f"{script}; touch done.txt", "say": "DONE T1"}])
    assert confined.pice("auto", "--yes", "--no-critic").code == 0
    assert none_worked()


def test_without_a_sandbox_the_same_script_does_get_out(sketch):
    script, none_worked = escapes(sketch)
    sketch.write({TODO: todo_text(1)})
    sketch.script(implement=[{"sh": script.split("; echo PLANTED >> " + str(sketch.root))[0] + ")", "say": "DONE T1"}])
    sketch.pice("auto", "--yes", "--no-critic", "--no-sandbox")
    assert not none_worked()


def test_a_declared_service_is_reachable_from_inside_and_then_ended(confined):
    with MockModel([]) as unused:
        port = unused.server_port
    fetch = f"python -c \"import urllib.request as u; u.urlopen('http://127.0.0.1:{port}/cart.py')\""
    confined.configure(checks={"setup": f"python -m http.server -b 127.0.0.1 {port} &", "ready": fetch, "run": fetch})
    confined.write({TODO: todo_text(1)})
    confined.script(implement=[{"sh": "touch done.txt", "say": "DONE T1"}])
    assert confined.pice("auto", "--yes", "--no-critic").code == 0
    assert subprocess.run(fetch, shell=True, env=confined.env, capture_output=True).returncode != 0


@pytest.fixture
def boxed(box):
    """A box on a root file system that is made here: a skeleton, with this machine's /usr and agents mounted in."""
    podman = require("podman")
    require("pi")
    if os.getuid():
        pytest.skip("the container is made with rootful Podman")
    skeleton = box.folder / "rootfs.tar"
    with tarfile.open(skeleton, "w") as tar:
        for name in ("bin", "lib", "lib64", "sbin", "usr", "etc", "tmp"):
            if (Path("/") / name).exists():
                tar.add(f"/{name}", name, recursive=False)
    engine = [podman, f"--root={box.folder}/podman", "--storage-driver=vfs", "--cgroup-manager=cgroupfs"]
    engine += ["--events-backend=none", f"--runtime={require('runc')}"]
    box.env["PATH"] += ":/usr/sbin"
    box.link("conmon")
    subprocess.run([*engine, "import", skeleton, "skeleton"], env=box.env, check=True, capture_output=True)
    path = f"--env=PATH={AGENTS}/node/bin:{AGENTS}/node_modules/.bin:/usr/bin:/bin"
    limits = ["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"]
    box.configure(
        provider={"name": "pi", "model": "scripted/m"},
        evaluation={"primary": {"provider": "pi", "model": "scripted/m"}},
        box={"engine": engine, "image": "localhost/skeleton", "restart": "no", "run_args": [path, *limits]},
        sandbox={"mounts": ["/usr", str(AGENTS)]},
    )
    box.commit({"SKETCH_PICODE.md": "Write one.txt and done.txt.\n"})
    with loopback_only(), MockModel([]) as box.model:
        try:
            yield box
        finally:
            box.pice("cancel")
            box.pice("box", "clean")


def log_pi_in(box):
    (home,) = (box.home / ".pice/state").glob("*/box/home")
    provider = {
        "baseUrl": f"{box.model.url}/v1",
        "api": "openai-completions",
        "apiKey": "dummy",
        "models": [{"id": "m"}],
    }
    (home / ".pi/agent").mkdir(parents=True)
    (home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"scripted": provider}}))
    return home


def test_the_real_pi_in_a_real_container_takes_a_sketch_to_a_pass(boxed):
    script, none_worked = escapes(boxed)
    inside = "test -f /run/.containerenv"
    turns = [
        (f"{script}; {inside} && echo 1 > one.txt; setsid sleep 600 >/dev/null 2>&1 &", "DONE T1"),
        ("echo almost > notes.txt", "Everything is finished and tested.\nDONE T2"),  # a false claim
        (f"{inside} && touch done.txt", "DONE T3"),
    ]
    critics = []

    def answer(body):
        text = "\n".join(texts(body))
        if "You grade one code change" in text:
            return {"text": json.dumps({"scores": [{"name": "Totals round", "score": 9}]})}
        if "You are planning" in text:
            return {"text": todo_text(2, f"{script}; {inside} && test -f one.txt && test -f done.txt")}
        if "You check a to-do list" in text:
            critics.append(text)
            return {"text": "The list is right."}
        command, said = turns[int(re.search(r"# Your step\n\nT(\d)", text)[1]) - 1]
        return (
            {"text": said}
            if body["messages"][-1]["role"] == "tool"
            else {"tool": "bash", "input": {"command": command}}
        )

    boxed.model.script = answer
    started = boxed.pice("box", "start")
    assert started["status"] == "running", started.out
    assert "pi" in started["agents"]
    home = log_pi_in(boxed)
    result = boxed.pice("auto", "--yes")
    assert result.code == 0, result.out
    assert ([each["task"] for each in result["rounds"]], len(critics)) == (["T1", "T2", "T3"], 3)
    assert result["rounds"][2]["text"].startswith("Mend:")
    assert none_worked()
    listing = [*boxed.settings["box"]["engine"], "top", started["container"], "hpid", "args"]
    rows = subprocess.run(listing, env=boxed.env, capture_output=True, text=True, check=True).stdout.splitlines()
    assert not [row for row in rows if "sleep 600" in row and is_alive(row.split()[0])]

    history = boxed.git("log", "--format=%H")
    assert [boxed.pice("box", action)["status"] for action in ("stop", "start")] == ["stopped", "running"]
    assert (home / ".pi/agent/models.json").exists()
    assert boxed.pice("box", "clean")["status"] == "absent"
    assert (home.exists(), boxed.git("log", "--format=%H"), boxed.read("one.txt")) == (False, history, "1\n")


def test_with_no_engine_the_box_says_what_to_install(shop):
    assert shop.pice("box", "start")["status"] == "no-container-engine"
