"""The `layers` commands on a monorepo of 100,000 files."""

import random
import subprocess

from tests.benchmarks.harness import Row

_WORDS = "order user invoice cart price stock mail report team token audit search plan tax refund label".split()  # noqa: SIM905
_PACKAGES = [
    (
        "package.json",
        '{"dependencies": {"react": "19"}}',
        ["src/components/{d}/{N}.tsx", "src/hooks/use{N}.ts", "src/{d}/{n}.css", "public/{d}/{n}.svg"],
    ),
    (
        "package.json",
        '{"dependencies": {"@nestjs/core": "11", "typeorm": "0.3"}}',
        ["src/{d}/{n}.controller.ts", "src/{d}/{n}.service.ts", "src/{d}/{n}.entity.ts", "src/{d}/{n}.spec.ts"],
    ),
    (
        "requirements.txt",
        "django\n",
        ["{d}/{n}.py", "{d}/migrations/{n}.py", "{d}/templates/{n}.html", "{d}/tests/test_{n}.py"],
    ),
    (
        "go.mod",
        "require github.com/go-chi/chi/v5 v5.0.0\n",
        ["internal/{d}/{n}.go", "internal/api/{d}/{n}.go", "db/{n}.sql", "k8s/{d}/{n}.yaml", "docs/{n}.md"],
    ),
    (
        "pom.xml",
        "<artifactId>spring-boot-starter-web</artifactId>",
        [f"src/main/java/com/shop/{{d}}/{{N}}{kind}.java" for kind in ("Controller", "Service", "Repository", "")],
    ),
]
_SOURCE = "".join(f"    total_{n} = price_of(items[{n}], rate) + total_{n - 1}\n" for n in range(1, 80))


def monorepo(box, files):
    """Packages of 500 files in five stacks, with no two files of one name. Every file is on disk and in the index."""
    choose = random.Random(7).choice
    contents = {}
    for number in range(files // 500):
        manifest, text, shapes = _PACKAGES[number % len(_PACKAGES)]
        package = f"services/{choose(_WORDS)}-{number}"
        contents |= {f"{package}/{manifest}": text, f"{package}/Dockerfile": "FROM scratch\n"}
        for each in range(498):
            name = f"{choose(_WORDS)}_{number}_{each}_{choose(_WORDS)}"
            path = choose(shapes).format(d=choose(_WORDS), n=name, N=name.title().replace("_", ""))
            contents[f"{package}/{path}"] = _SOURCE
    box.write(contents)
    blob = box.git("hash-object", "-w", next(iter(contents)))
    entries = "".join(f"100644 {blob}\t{path}\n" for path in contents)
    subprocess.run(["git", "update-index", "--index-info"], input=entries, text=True, cwd=box.root, env=box.env)
    return box


def _succeeding(box, *args):
    def work():
        assert box.pice("layers", *args).code == 0

    return work


def rows(bench):
    small, large = monorepo(bench.sandbox(), 10_000), monorepo(bench.sandbox(), 100_000)
    units = bench.units(_succeeding(large, "detect"), 3)
    yield Row("`layers detect` on 100,000 files", units, 25, "start-up units")
    yield Row("`layers detect`, ten times the files", units / bench.units(_succeeding(small, "detect"), 3), 12, "x")
