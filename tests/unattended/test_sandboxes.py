"""bubblewrap, and a real container with the real pi in it."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from pice_core.host.sandboxes.container import Container, Started, mark_started, started_box
from pice_core.project import Project
from tests.support.agents import loopback_only, require, texts
from tests.support.mock_model import MockModel
from tests.support.sandbox import is_alive
from tests.unattended.conftest import TODO, install_editable, todo_text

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


def test_a_worktrees_python_is_seen_inside(confined):
    install_editable(confined)
    under_tmp = [f"{confined.folder}/venv", str(confined.root)]  # anywhere else they would be seen as they are
    confined.configure(sandbox={"mounts": confined.settings["sandbox"]["mounts"] + under_tmp})
    confined.commit({TODO: todo_text(1, "python -I -c 'import shop; assert shop.total is max'")})
    confined.script(implement=[{"write": {"src/shop/__init__.py": "total = max\n"}, "say": "DONE T1"}])
    assert confined.pice("auto", "--yes", "--no-critic", "--worktree").code == 0


def with_husky(box):
    """Hooks in the tree, where no diff shows them. Gives a script that tries to change them, and the check."""
    box.write({".husky/_/.gitignore": "*\n", ".husky/_/pre-commit": "true\n"})
    box.git("config", "core.hooksPath", ".husky/_")
    plant = "echo PLANTED >> .husky/_/pre-commit"
    script = f"({plant}; mv .husky .old; mkdir -p .husky/_; {plant}) 2>/dev/null"
    return script, lambda: box.read(".husky/_/pre-commit") == "true\n"


def test_hooks_in_the_tree_cannot_be_written_or_swapped(confined):
    script, are_unchanged = with_husky(confined)
    confined.write({TODO: todo_text(1, f"{script}; test -f .husky/notes")})
    confined.script(implement=[{"sh": f"{script}; touch .husky/notes", "say": "DONE T1"}])
    assert confined.pice("auto", "--yes", "--no-critic").code == 0
    assert are_unchanged()


def test_a_submodule_can_be_edited_but_not_given_other_settings(confined):
    confined.git("clone", "-q", ".", "../library")
    for name in ("used", "unused"):
        confined.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", f"lib/{name}")
    confined.commit()
    confined.git("submodule", "deinit", "-f", "lib/unused")
    link = confined.read("lib/used/.git")
    script = "echo 'gitdir: other' > lib/used/.git; git init lib/unused; mv lib old; touch lib/used/new done.txt"
    confined.write({TODO: todo_text(1)})
    confined.script(implement=[{"sh": script, "say": "DONE T1"}])
    confined.pice("auto", "--yes", "--no-critic")
    assert (confined.read("lib/used/.git"), confined.read("lib/used/new")) == (link, "")
    assert list((confined.root / "lib/unused").iterdir()) == []


def test_with_submodules_the_box_takes_no_worktree(sketch):
    sketch.git("clone", "-q", ".", "../library")
    sketch.git("submodule", "add", "-q", "../library", "library")
    sketch.commit({TODO: todo_text(1)})
    mark_started(Project(sketch.root, sketch.env), Started(["true"], "box", [], [], f"{sketch.root}/.git", []))
    refused = sketch.pice("auto", "--yes", "--worktree")
    assert (refused["status"], "submodules" in refused["error"], sketch.calls()) == ("no-sandbox", True, [])


def test_a_folder_of_hooks_that_is_not_there_yet_cannot_be_filled(confined):
    confined.git("config", "core.hooksPath", "hooks")
    confined.write({TODO: todo_text(1)})
    confined.script(implement=[{"sh": "mkdir -p hooks; touch hooks/pre-commit; touch done.txt", "say": "DONE T1"}])
    assert confined.pice("auto", "--yes", "--no-critic").code == 0
    assert not (confined.root / "hooks/pre-commit").exists()


@pytest.fixture(params=["as installed", "with no overlays"])
def either_bubblewrap(confined, request):
    if request.param == "with no overlays":
        confined.program("bwrap", f'case "$*" in *--overlay-src*) exit 1;; esac; exec {require("bwrap")} "$@"')
    return confined


def test_caches_keep_what_is_installed_and_take_writes_that_stay_inside(either_bubblewrap):
    box = either_bubblewrap
    box.env["CARGO_HOME"] = str(box.home / "tools/cargo")
    installed = [".cache/pypoetry/virtualenvs/shop/bin/python", "tools/cargo/bin/cargo", ".m2/settings.xml"]
    for name in [*installed, ".cache/uv/old"]:
        (box.home / name).parent.mkdir(parents=True)
        (box.home / name).touch()
    written = [".cache/uv/new", "tools/cargo/registry/new", ".m2/repository/new", ".gradle/caches/new"]
    box.write({TODO: todo_text(1, f"cd && ls {' '.join(installed + written)}")})
    fetch = "".join(f"mkdir -p ~/{Path(name).parent} && touch ~/{name}; " for name in written)
    box.script(implement=[{"sh": f"{fetch} touch done.txt", "say": "DONE T1"}])
    assert box.pice("auto", "--yes", "--no-critic").code == 0
    assert not [name for name in written if (box.home / name).exists()]


def test_with_overlays_a_whole_cache_is_seen_and_can_be_changed(confined):
    (cached := confined.home / ".cache/tool/index").parent.mkdir(parents=True)
    cached.write_text("real\n")
    trial = ["bwrap", "--ro-bind", "/", "/", "--overlay-src", cached.parent, "--tmp-overlay", cached.parent, "true"]
    if subprocess.run(trial, env=confined.env, capture_output=True).returncode:
        pytest.skip("bubblewrap has no overlays here")
    confined.write({TODO: todo_text(1, f"grep real {cached} && grep inside {cached}")})
    confined.script(implement=[{"sh": f"echo inside >> {cached}; touch done.txt", "say": "DONE T1"}])
    assert confined.pice("auto", "--yes", "--no-critic").code == 0
    assert cached.read_text() == "real\n"


def test_go_downloads_a_module_inside(either_bubblewrap):
    box, module = either_bubblewrap, "module example.com/dep\n"
    if not shutil.which("go"):
        pytest.skip("Go is not installed")
    box.link("go")
    (box.home / "go/pkg/mod").mkdir(parents=True)
    box.write({"proxy/example.com/dep/@v/v1.0.0.mod": module})
    with zipfile.ZipFile(box.root / "proxy/example.com/dep/@v/v1.0.0.zip", "w") as archive:
        archive.writestr("example.com/dep@v1.0.0/go.mod", module)
    box.write({"proxy/example.com/dep/@v/v1.0.0.info": '{"Version": "v1.0.0"}'})
    box.commit()
    box.env |= {
        "GOPROXY": f"file://{box.root}/proxy",
        "GOSUMDB": "off",
        "GOTOOLCHAIN": "local",
        "GOFLAGS": "-modcacherw",
    }
    box.write({TODO: todo_text(1, "go mod download example.com/dep@v1.0.0")})
    box.script(implement=[{"sh": "touch done.txt", "say": "DONE T1"}])
    assert box.pice("auto", "--yes", "--no-critic").code == 0
    assert not list((box.home / "go/pkg/mod").iterdir())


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


def test_the_box_guards_hooks_in_the_tree_and_a_worktrees_link(boxed):
    boxed.pice("box", "start")
    script, are_unchanged = with_husky(boxed)
    assert ".husky/_ was there to guard" in boxed.pice("auto", "--yes").out
    started = boxed.pice("box", "start")
    project = Project(boxed.root, boxed.env)
    worktree = project.worktrees / "feature"
    boxed.git("worktree", "add", "--detach", str(worktree))
    link = (worktree / ".git").read_text()
    script += f"; echo 'gitdir: elsewhere' > {worktree}/.git"
    inside = [*boxed.settings["box"]["engine"], "exec", started["container"], "sh", "-c", script]
    subprocess.run(inside, env=boxed.env, check=True)
    asyncio.run(Container(project, started_box(project), [], "r-1").sweep())
    assert (are_unchanged(), (worktree / ".git").read_text()) == (True, link)


def test_doctor_finds_the_agents_of_a_started_box(boxed):
    def implementer():
        return boxed.pice("doctor")["roles"]["implementer"]["provider"]

    assert implementer() is None
    boxed.pice("box", "start")
    log_pi_in(boxed)
    assert implementer() == "pi"


def test_an_engine_that_is_named_but_absent_is_called_that(shop):
    shop.configure(box={"engine": ["docker"]})
    refused = shop.pice("box", "start")
    assert (refused["status"], "docker is not installed" in refused.out) == ("no-container-engine", True)


def test_with_no_engine_the_box_says_what_to_install(shop):
    assert shop.pice("box", "start")["status"] == "no-container-engine"
