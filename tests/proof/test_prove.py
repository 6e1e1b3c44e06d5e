"""`pice evaluate --prove`, on real projects with their real runners."""

import json
import os
import shutil
import subprocess
import sysconfig
import venv

import pytest

from tests.support.sandbox import PLAN, criterion, plan_text, wait_until

OLD = "def total(prices):\n    return sum(prices)\n\n\ndef label(n):\n    return str(n)\n"
NEW = OLD.replace("sum(prices)", "round(sum(prices), 2)")
BITES, IDLE = "total([0.1, 0.2]) == 0.3", "total([1, 2]) == 3"
IGNORED = "__pycache__/\n.venv/\nnode_modules/\ndist/\n*.egg-info/\n.env\n"


def python_test(claim, module="cart", name="total"):
    return f"from {module} import {name}\n\n\ndef test_it():\n    assert {claim}\n"


def node_test(claim, module="./cart.mjs"):
    imports = f'import test from "node:test";\nimport assert from "node:assert";\nimport {{ total }} from "{module}";\n'
    return f'{imports}test("total", () => assert.ok({claim}));\n'


def node_source(body):
    return f"export function total(prices) {{\n  const sum = prices.reduce((a, b) => a + b);\n  return {body};\n}}\n"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def proofs(box, *commands, **how):
    box.write({PLAN: plan_text(*(criterion(run, name=f"C{index}") for index, run in enumerate(commands)))})
    before = contents(box.root)
    result = box.pice("evaluate", PLAN, "--prove", "--checks-only", **how)
    assert all(row["command"]["exit_code"] == 0 for row in result["criteria"]), result.out
    assert [bool(row.get("proven")) for row in result["criteria"]] == [
        p["status"] == "proven" for p in result["proofs"]
    ]
    assert contents(box.root) == before
    assert not list((box.folder / "tmp").iterdir())
    return result["proofs"]


def proof(box, command, **how):
    return proofs(box, command, **how)[0]


def places(proof, key="unnoticed"):
    return [f"{place['path']}:{place.get('line')}" for place in proof.get(key, [])]


def need(box, program):
    if not shutil.which(program):
        pytest.fail(f"{program} is not installed") if os.environ.get("CI") else pytest.skip(
            f"{program} is not installed"
        )
    box.link(program)


@pytest.fixture
def box(box):
    (box.folder / "tmp").mkdir()
    box.env["TMPDIR"] = str(box.folder / "tmp")
    box.commit({".gitignore": IGNORED})
    return box


@pytest.fixture
def cart(box):
    box.commit({"cart.py": OLD})
    box.write({"cart.py": NEW, "test_cart.py": python_test(BITES)})
    return box


def test_a_regression_test_is_proven_and_the_hunks_that_it_misses_are_listed(cart):
    documented = NEW.replace("def label(n):\n", 'def label(n):  # é\n    """For\n    people."""\n\n')
    more = "\n\n# Money.\nCURRENCY = 'EUR'\n"
    cart.write({"cart.py": documented + more, "tax.py": "RATE = 0.2\n", "README.md": "Rounds.\n"})
    found = proof(cart, "pytest -q")
    assert (found["status"], places(found)) == ("proven", ["cart.py:10", "tax.py:1"])
    assert "test_cart.py::test_it" in found["reason"]


@pytest.mark.parametrize("test", [python_test(IDLE), "def test_it():\n    assert True\n"], ids=["idle", "empty"])
def test_a_test_that_passes_either_way_is_vacuous(cart, test):
    cart.write({"test_cart.py": test})
    assert proof(cart, "pytest -q")["status"] == "vacuous"


@pytest.mark.parametrize(("claim", "status"), [("double(2) == 4", "proven"), ("callable(double)", "vacuous")])
def test_importing_a_new_function_is_not_testing_it(cart, claim, status):
    cart.write({"cart.py": f"{OLD}\n\ndef double(n):\n    return n * 2\n"})
    cart.write({"test_cart.py": python_test(claim, name="double")})
    assert proof(cart, "pytest -q")["status"] == status


def test_asking_whether_a_new_function_exists_is_not_testing_it(cart):
    test = "import cart\n\n\ndef test_it():\n    assert 'double' in dir(cart)\n"
    cart.write(
        {"cart.py": f"import math\n{OLD}\n\ndef double(n):\n    return math.ldexp(n, 1)\n", "test_cart.py": test}
    )
    assert proof(cart, "pytest -q")["status"] == "vacuous"


def test_a_tested_constant_is_proven_beside_an_untested_function(cart):
    cart.commit({"cart.py": f"LIMIT = 1\n{OLD}"})
    cart.write({"cart.py": f"LIMIT = 2\n{NEW}", "test_cart.py": python_test("LIMIT == 2", name="LIMIT")})
    found = proof(cart, "pytest -q")
    assert (found["status"], places(found)) == ("proven", ["cart.py:3"])


def test_source_in_a_folder_named_like_dependencies_is_put_back_between_runs(box):
    box.commit({"deps/cart.py": OLD})
    box.write({"deps/cart.py": NEW, "test_cart.py": python_test(BITES, "deps.cart")})
    assert proof(box, "pytest -q")["status"] == "proven"


def test_nothing_is_written_through_a_link_that_leaves_the_repository(cart):
    cart.commit({"shared/rates.py": "RATE = 1\n"})
    shutil.rmtree(cart.root / "shared")
    (outside := cart.folder / "outside").mkdir()
    (cart.root / "shared").symlink_to(outside)
    cart.git("add", "-A")
    assert (proof(cart, "pytest -q")["status"], list(outside.iterdir())) == ("unknown", [])


def test_an_interrupted_proof_leaves_no_copy(cart):
    began = f"open({str(cart.folder / 'began')!r}, 'w')"
    waits = f"import os, time\nif 'pice-proof' in os.getcwd():\n    {began}\n    time.sleep(600)\n"
    cart.write({"conftest.py": waits, PLAN: plan_text(criterion("pytest -q"))})
    process = cart.start("evaluate", PLAN, "--prove", "--checks-only")
    wait_until((cart.folder / "began").exists)
    process.terminate()
    assert (cart.finish(process).code, list((cart.folder / "tmp").iterdir())) == (130, [])


def test_a_linter_is_not_a_test(cart):
    cart.write({"test_cart.py": python_test(IDLE)})
    cart.program("flake8", "grep -q round cart.py")  # it fails on the old source
    cart.program("verify", "flake8 && pytest -q")
    found = proofs(cart, "flake8", "flake8 && pytest -q", "verify")
    assert [each["status"] for each in found] == ["unknown", "vacuous", "unknown"]


def test_a_test_that_passes_only_once_is_not_proven(cart):
    cart.write({"test_cart.py": f"import os\n\n\ndef test_it():\n    os.mkdir({str(cart.folder / 'row')!r})\n"})
    found = proof(cart, "pytest -q")
    assert (found["status"], "even with the change" in found["reason"]) == ("unknown", True)


def test_a_package_in_a_monorepo_with_its_ignored_settings(box):
    test = python_test(f"{BITES} and open('../.env').read() == 'A=1' and open('../.env', 'a').write('')  == 0")
    box.commit({"shop/cart.py": OLD.replace("\n", "\r\n"), "shop/.pice/config.toml": ""})
    box.write({"shop/cart.py": NEW.replace("\n", "\r\n"), "shop/test_cart.py": test, ".env": "A=1"})
    result = box.pice(
        "evaluate", "--intent", "Round", "--run", "pytest -q", "--prove", "--checks-only", cwd=box.root / "shop"
    )
    assert result["proofs"][0]["status"] == "proven"


def test_the_time_limit_leaves_hunks_untried(cart):
    hangs = "import time\nimport cart\n\n\ndef test_it():\n    assert cart.total([0.1, 0.2]) == 0.3\n"
    cart.write({"test_cart.py": f"{hangs}    time.sleep(0 if cart.label(1) == '#1' else 600)\n"})
    cart.write({"cart.py": NEW.replace("str(n)", "f'#{n}'")})
    cart.configure(checks={"prove_timeout_secs": 4})
    found = proof(cart, "pytest -q")
    assert found["status"] != "vacuous"
    assert not places(found)
    assert "prove_timeout_secs" in found["reason"]


def install(box, environment, layout, *flags):
    """With this Python's pip, setuptools and pytest, so that nothing is downloaded."""
    venv.create(environment)
    python = environment / "bin/python"
    (next(environment.glob("lib/*/site-packages")) / "tools.pth").write_text(sysconfig.get_path("purelib"))
    folders = '[tool.setuptools]\npackages = ["shop"]\n' if layout == "" else ""
    box.commit(
        {"pyproject.toml": f'[project]\nname = "shop"\nversion = "1"\n{folders}', f"{layout}shop/__init__.py": OLD}
    )
    box.write({f"{layout}shop/__init__.py": NEW})
    pip = [python, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-deps", "-q", *flags, "."]
    subprocess.run(pip, cwd=box.root, env=box.env, check=True, capture_output=True)
    shutil.rmtree(box.root / "build", ignore_errors=True)
    script = environment / "bin/pytest"
    script.write_text(f"#!{python}\nimport pytest\nraise SystemExit(pytest.main(['-p', 'no:cacheprovider']))\n")
    script.chmod(0o755)
    box.env["PATH"] = f"{script.parent}:{box.env['PATH']}"


@pytest.mark.parametrize(("place", "layout"), [("repo/.venv", "src/"), ("elsewhere", "src/"), ("elsewhere", "")])
def test_an_editable_install_is_turned_to_the_scratch_copy(box, place, layout):
    install(box, box.folder / place, layout, "-e")
    for claim, status in ((BITES, "proven"), (IDLE, "vacuous")):
        box.write({"tests/test_cart.py": python_test(claim, "shop")})
        assert proof(box, "pytest")["status"] == status


def test_an_installed_copy_gives_no_false_result(box):
    install(box, box.root / ".venv", "src/")
    box.write({"tests/test_cart.py": python_test(BITES, "shop")})
    found = proof(box, "pytest")
    assert (found["status"], places(found)) == ("unknown", [])
    assert "does not load src/shop/__init__.py" in found["reason"]


@pytest.mark.parametrize(("claim", "status", "missed"), [(BITES, "proven", []), (IDLE, "vacuous", ["cart.mjs:3"])])
def test_javascript(box, claim, status, missed):
    need(box, "node")
    box.commit({"cart.mjs": node_source("sum")})
    box.write({"cart.mjs": node_source("Math.round(sum * 100) / 100"), "cart.test.mjs": node_test(claim)})
    found = proof(box, "node --test")
    assert (found["status"], places(found)) == (status, missed)


@pytest.mark.parametrize("is_absolute", [False, True], ids=["relative", "absolute"])
def test_a_workspace_link_leads_to_the_scratch_copys_own_package(box, is_absolute):
    need(box, "node")
    manifest = json.dumps({"name": "cart", "exports": "./src/index.mjs"})
    box.commit({"packages/cart/package.json": manifest, "packages/cart/src/index.mjs": node_source("sum")})
    box.write({"packages/cart/src/index.mjs": node_source("+sum.toFixed(2)"), "node_modules/.keep": ""})
    box.write({"apps/web/cart.test.mjs": node_test(BITES, "cart")})
    (box.root / "node_modules/cart").symlink_to(box.root / "packages/cart" if is_absolute else "../packages/cart")
    assert proof(box, "cd apps/web && node --test")["status"] == "proven"


def test_a_stale_build_never_answers_for_the_source(box):
    need(box, "node")
    box.commit({"src/cart.mjs": node_source("sum")})
    fixed = node_source("+sum.toFixed(2)")
    box.write({"src/cart.mjs": fixed, "dist/cart.mjs": fixed, "cart.test.mjs": node_test(BITES, "./dist/cart.mjs")})
    builds_once = "mkdir -p dist && { test -f dist/cart.mjs || cp src/cart.mjs dist; } && node --test"
    assert [each["status"] for each in proofs(box, "node --test", builds_once)] == ["unknown", "proven"]


def test_a_hunk_that_one_command_notices_is_not_held_against_another(cart):
    need(cart, "node")
    cart.write({"web/cart.mjs": node_source("+sum.toFixed(2)"), "web/cart.test.mjs": node_test(BITES)})
    found = proofs(cart, "pytest -q", "node --test")
    assert [(each["status"], places(each), places(each, "untried")) for each in found] == [("proven", [], [])] * 2
