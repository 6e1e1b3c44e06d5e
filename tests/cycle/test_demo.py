"""`pice demo`, from the checkout and from a wheel."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_the_demo_fails_on_real_evidence_then_repairs_and_passes(box):
    result = box.pice("demo", "--dir", "../sample")
    assert (result.code, result["attempts"], result["degraded"]) == (0, 2, [])
    assert "scripted" in result["demo"]
    assert [(gate["layer"], gate["status"]) for gate in result["gates"]] == [
        ("plan", "approved"),
        ("database", "approved"),
    ]
    log = box.plain("logs", cwd=result["dir"]).out
    assert "AssertionError: 200 != 404" in log
    with contextlib.closing(sqlite3.connect(next((box.home / ".pice/state").glob("*/journal.db")))) as journal:
        ((state,),) = journal.execute("SELECT state FROM features WHERE feature = ?", [result["feature_id"]])
    assert "openapi_compliance" in [finding["rule"] for finding in json.loads(state)["previous"]["findings"]]
    assert box.pice("commit", cwd=result["dir"]).code == 0
    assert box.git("log", "-1", "--format=%s", cwd=result["dir"]) == "Add invoices for orders"
    assert box.pice("demo", "--dir", "../sample")["status"] == "folder-not-empty"


def test_the_demo_leaves_nothing_behind(box):
    scratch = box.folder / "tmp"
    scratch.mkdir()
    result = box.plain("demo", env={"TMPDIR": str(scratch)})
    assert "✓ PASSED" in result.out
    assert "scripted" in result.err
    assert (list(scratch.iterdir()), (box.home / ".pice").exists()) == ([], False)


def test_a_wheel_runs_the_demo_outside_the_checkout(box):
    source, venv = box.folder / "source", box.folder / "venv"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build"))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile"]
    build = ["wheel", "--quiet", "--no-deps", "--no-build-isolation", "--wheel-dir", box.folder, source]
    subprocess.run([sys.executable, "-m", "pip", *build], check=True)
    shutil.rmtree(source)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    subprocess.run([*pip, *install, *box.folder.glob("*.whl")], check=True)
    # The dependencies are borrowed. A path added this way brings no editable install with it.
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    done = subprocess.run([venv / "bin/pice", "demo"], cwd=box.home, env=box.env, capture_output=True, text=True)
    assert (done.returncode, "✓ PASSED" in done.stdout) == (0, True), done.stderr
    package_data = {path.name for path in venv.rglob("*") if path.is_file()}
    tracked = subprocess.run(
        ["git", "ls-files", "pice_*", "providers", "themes"], cwd=CHECKOUT, capture_output=True, text=True
    )
    assert {Path(name).name for name in tracked.stdout.split()} <= package_data
