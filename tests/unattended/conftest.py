import subprocess
import sys

import pytest

from tests.support.agents import require
from tests.support.sandbox import FAKE_PROVIDER, criterion, plan_text

TODO = "TODO_PICODE.md"


def todo_text(steps=2, run="test -f done.txt"):
    return plan_text(criterion(run), tasks="\n".join(f"- [ ] T{n}: Step {n}." for n in range(1, steps + 1)))


def install_editable(shop):
    """As after `pip install -e .` in an activated environment."""
    venv = shop.folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "__editable__.shop.pth").write_text(f"{shop.root}/src\n")
    shop.env["PATH"] = f"{venv}/bin:{shop.env['PATH']}"
    shop.commit({".gitignore": ".venv/\n__pycache__/\n", "src/shop/__init__.py": "total = sum\n"})


@pytest.fixture
def sketch(shop):
    shop.write({"SKETCH_PICODE.md": "Round the totals.\n"})
    return shop


@pytest.fixture
def confined(sketch):
    """With bubblewrap, through which the scripted provider can reach its script."""
    sketch.link(require("bwrap"))
    (sketch.folder / "script.calls").touch()
    files = [f"{sketch.folder}/script.json", f"{sketch.folder}/script.calls:rw", str(FAKE_PROVIDER)]
    sketch.configure(sandbox={"mounts": files})
    return sketch
