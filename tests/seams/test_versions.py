"""version_skew."""

import pytest

from pice_core.seams.versions.ranges import allows, numbers
from tests.seams.support import findings


def workflow(runtime, version):
    return (
        f"jobs:\n  test:\n    steps:\n      - run: make test\n        with:\n          {runtime}-version: {version}\n"
    )


CI = ".github/workflows/ci.yml"
MANIFESTS = [
    ("package.json", '{"engines": {"node": ">=20"}}', "node:20-alpine", "20", "18"),
    ("pyproject.toml", '[project]\nrequires-python = ">=3.11,<4"', "python:3.11-slim", "3.11", "3.9"),
    ("go.mod", "module app\n\ngo 1.22.1\n", "golang:1.22", "1.22", "1.21"),
    ("Gemfile", 'ruby "~> 3.3.0"', "ruby:3.3.4", "3.3", "3.2"),
    ("composer.json", '{"require": {"php": "^8.2"}}', "php:8.2-fpm", "8.2", "8.1"),
    ("pom.xml", "<project><java.version>21</java.version></project>", "maven:3-eclipse-temurin-21", "21", "17"),
    ("build.gradle", "sourceCompatibility = JavaVersion.VERSION_21", "eclipse-temurin:21-jre", "21", "17"),
    ("Cargo.toml", '[package]\nrust-version = "1.80"', "rust:1.80", "1.80", "1.75"),
    (".nvmrc", "v20.11.0\n", "node:20", "20", "18"),
]


def check(before, edits):
    return findings("version_skew", before, edits)


@pytest.mark.parametrize(("manifest", "text", "image", "version", "older"), MANIFESTS)
def test_an_image_that_falls_behind_its_manifest(manifest, text, image, version, older):
    before = {manifest: text, "Dockerfile": f"ARG IMAGE={image}\nFROM ${{IMAGE}} AS build\nFROM build\n"}
    [finding] = check(before, {"Dockerfile": (version, older)})
    assert (finding.severity, str(finding.places[0]), finding.related[0].path) == ("fail", "Dockerfile:1", manifest)
    assert not check(before, dict.fromkeys(before, (version, older)))


def test_an_image_fails_if_older_than_ci_and_warns_if_newer():
    before = {"Dockerfile": "FROM python:3.10.2\n", CI: workflow("python", "3.10")}
    severities = [[f.severity for f in check(before, {"Dockerfile": ("3.10.2", v)})] for v in ("3.9", "3.10.9", "3.12")]
    assert severities == [["fail"], [], ["warn"]]


def test_a_matrix_needs_only_to_include_the_image_and_stay_in_range():
    matrix = workflow("node", "${{ matrix.node }}") + "    strategy:\n      matrix:\n        node: [20, 22]\n"
    before = {"Dockerfile": "FROM node:20\n", "package.json": '{"engines": {"node": ">=20"}}', CI: matrix}
    assert not check(before, {"Dockerfile": ("20", "22")})
    [finding] = check(before, {CI: ("[20", "[18, 20")})
    assert [str(place) for place in finding.places] == [f"{CI}:9", "package.json:1"]


def test_a_job_that_only_lints_may_use_any_version():
    lint = workflow("python", "3.8").replace("make test", "pip install ruff")
    assert not check(
        {"pyproject.toml": '[project]\nrequires-python = ">=3.8"', CI: lint}, {"pyproject.toml": ("8", "13")}
    )


def test_separate_programs_may_run_different_versions():
    before = {
        f"{name}/{file}": text
        for name in "ab"
        for file, text in (("go.mod", "go 1.22"), ("Dockerfile", "FROM golang:1.22"))
    }
    assert not check(before, {"a/go.mod": ("22", "23"), "a/Dockerfile": ("22", "23")})


def test_a_package_shared_across_a_workspace():
    uses = '{"dependencies": {"zod": "^3.22.0"}}'
    before = {"pnpm-workspace.yaml": "", "apps/web/package.json": uses, "apps/api/package.json": uses}
    [finding] = check(before, {"apps/web/package.json": ("3.22", "4.0")})
    assert finding.severity == "fail" and "zod" in finding.message
    assert not check(before, {"apps/web/package.json": ("3.22", "3.25")})


def test_a_workspaces_own_package_that_outgrows_its_user():
    before = {
        "ui/package.json": '{"name": "ui", "version": "1.2.0"}',
        "web/package.json": '{"dependencies": {"ui": "^1.0"}}',
    }
    assert [f.severity for f in check(before, {"ui/package.json": ("1.2", "2.0")})] == ["fail"]
    assert not check(before, {"ui/package.json": ("1.2", "1.3")})


def test_packages_that_move_in_step():
    before = {"package.json": '{"dependencies": {\n"prisma": "^6.1.0",\n"@prisma/client": "^6.1.0"}}'}
    assert [f.severity for f in check(before, {"package.json": ('"prisma": "^6', '"prisma": "^7')})] == ["fail"]


@pytest.mark.parametrize(
    ("wanted", "version", "verdict"),
    [
        ("^18.17 || >=20", "18", True),
        ("^18.17 || >=20", "19.1", False),
        ("20.x", "22", False),
        ("18 - 20", "20.5", True),
        (">=3.10,<3.13", "3.13", False),
        (">=3.10,<3.13", "3.12.9", True),
        ("~=3.10", "3.12", True),
        ("~3.10", "3.12", False),
        ("^0.3.1", "0.4.0", False),
        ("lts/*", "20", None),
    ],
)
def test_ranges(wanted, version, verdict):
    assert allows(wanted, numbers(version)) is verdict


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".tool-versions", "nodejs 22.1.0"),
        ("netlify.toml", '[build.environment]\n  NODE_VERSION = "22"'),
        ("serverless.yml", "provider:\n  runtime: nodejs22.x"),
        ("compose.yml", "services:\n  app:\n    build:\n      args:\n        NODE_VERSION: 22"),
        ("Makefile", "BUILD_IMAGE = node:22"),
        ("pom.xml", "<properties><node.version>v22.1.0</node.version></properties>"),
        ("dockerfile", "FROM alpine\nCOPY --from=node:22 /usr/local /usr/local"),
        ("Dockerfile", "FROM debian\nRUN curl https://deb.nodesource.com/setup_22.x | bash"),
        (".circleci/config.yml", "jobs:\n  test:\n    docker:\n      - image: cimg/node:22.1"),
        (".woodpecker.yml", 'variables:\n  - &node_image "node:22"'),
        (".travis.yml", "node_js:\n  - 22"),
        (".github/actions/setup/action.yml", "runs:\n  steps:\n    - with: {node-version: 22}"),
        (CI, "env: {NODE: 22}\n" + workflow("node", "${{ env.NODE }}")),
        (CI, "jobs:\n  test:\n    container: node:22\n    steps: [{run: npm test}]"),
    ],
)
def test_places_that_choose_a_runtime(path, text):
    before = {path: text, "package.json": '{"engines": {"node": ">=20"}}'}
    [finding] = check(before, {path: ("22", "18")})
    assert (finding.severity, [place.path for place in finding.places]) == ("fail", [path, "package.json"])
    assert not check(before, {path: ("22", "24")})


@pytest.mark.parametrize(
    ("path", "text", "image", "old", "new"),
    [
        ("Cargo.toml", '[package]\nedition = "2021"', "rust:1.80", "2021", "2024"),
        ("setup.py", 'setup(\n    python_requires=">=3.9",\n)', "python:3.11", "3.9", "3.12"),
        ("gradle/libs.versions.toml", '[versions]\njava = "17"', "eclipse-temurin:21", "17", "25"),
        ("package.json", '{"packageManager": "pnpm@9.1.0"}', "node:22\nRUN npm i -g pnpm@9.1.0", "9.1", "10.1"),
    ],
)
def test_a_manifest_that_outgrows_its_image(path, text, image, old, new):
    [finding] = check({path: text, "Dockerfile": f"FROM {image}"}, {path: (old, new)})
    assert (finding.severity, [place.path for place in finding.places]) == ("fail", [path, "Dockerfile"])


def test_a_patch_release_matters_only_where_the_gemfile_reads_the_version_file():
    before = {".ruby-version": "3.4.4", "Dockerfile": "FROM ruby:3.4.4", "Gemfile": 'ruby file: ".ruby-version"'}
    assert [f.severity for f in check(before, {".ruby-version": "3.4.7"})] == ["fail"]
    assert not check(before | {"Gemfile": ""}, {".ruby-version": "3.4.7"})


def test_a_database_that_differs_from_the_one_in_ci_warns():
    job = "jobs:\n  test:\n    services:\n      db: {image: 'postgres:17'}\n    steps: [{run: make test}]"
    before = {"compose.yml": "services:\n  db:\n    image: postgres:17-alpine", CI: job}
    assert [f.severity for f in check(before, {"compose.yml": ("17", "18")})] == ["warn"]
    assert not check(before, dict.fromkeys(before, ("17", "18")))


def test_a_new_version_file_is_held_to_the_rest():
    before = {"Dockerfile": "FROM node:22", CI: workflow("node", 22)}
    assert [f.severity for f in check(before, {".nvmrc": "18"})] == ["warn"]
    assert not check(before, {".nvmrc": "22"})


def test_one_job_that_leaves_the_others_is_found_unless_it_only_builds_the_docs():
    docs = ".github/workflows/docs.yml"
    two_jobs = workflow("node", 22) + workflow("node", "22.x").removeprefix("jobs:\n").replace("test:", "unit:")
    before = {"Dockerfile": "FROM node:22", CI: two_jobs, docs: workflow("node", 22)}
    assert [f.line for f in check(before, {CI: ("22.x", "20.x")})] == [11]
    assert not check(before, {docs: ("22", "24")})


def test_an_old_skew_stays_quiet_when_its_file_moves():
    before = {"Dockerfile": "FROM node:18", "package.json": '{"engines": {"node": ">=20"}}'}
    assert not check(before, {"Dockerfile": None, "docker/Dockerfile": "\nFROM node:18"})


def test_playwrights_image_for_python_is_no_version_of_python():
    before = {"pyproject.toml": '[project]\nrequires-python = ">=3.10"'}
    assert not check(before, {"Dockerfile": "FROM mcr.microsoft.com/playwright/python:v1.60.0"})
