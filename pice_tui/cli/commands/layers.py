"""`pice layers`."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.git.listing import project_files
from pice_core.layers import LAYERS_FILE
from pice_core.layers.graph import cohorts, mermaid
from pice_core.project import Project
from pice_core.text import printable
from pice_tui.cli.output import print_json

if TYPE_CHECKING:
    from pice_core.layers.definition import Layers


async def main(args: argparse.Namespace, engine: Engine) -> int:
    project = engine.project
    if args.action == "detect":
        return await _detect(args, project)

    from pice_core.config.policy import PolicyFiles, load_layers

    if (layers := load_layers(PolicyFiles(project))) is None:
        hint = "`pice layers detect` proposes one, and writes it with --write."
        raise PiceError("layers-toml-missing", f"This project has no {LAYERS_FILE}.", hint)
    if args.action == "check":
        return await _check(args, project, layers)
    if args.action == "which":
        return _which(args, project, layers)
    return _graph(args, layers) if args.action == "graph" else _list(args, layers)


async def _detect(args: argparse.Namespace, project: Project) -> int:
    from pice_core.layers.scaffold import detect_layers, layer_files
    from pice_core.setup.files import write_files

    if args.force and not args.write:
        raise PiceError("usage-error", "--force has no effect without --write.", "Add --write.", exit_code=2)
    if args.write and not args.force and os.path.lexists(project.root / LAYERS_FILE):
        hint = "Add --force to replace it and the layers' contracts; backups are kept."
        raise PiceError("layers-toml-exists", f"{LAYERS_FILE} already exists.", hint)
    proposal = await detect_layers(project)
    if not (files := layer_files(proposal)):
        message = "No layers were found: this looks like a library or a single tool."
        hint = f"It needs none, as changes are graded whole. To divide it anyway, write {LAYERS_FILE}."
        raise PiceError("no-layers-detected", message, hint, layers=[])
    names = list(proposal.layers)
    written = write_files(project, files, force=args.force) if args.write else None
    if not args.json:
        from pice_tui.cli.views.layers import show_proposal, show_written

        show_written(names, written) if written else show_proposal(files[LAYERS_FILE])
        return 0
    if not written:
        return print_json({"layers": names, "written": False, "toml": files[LAYERS_FILE]})
    return print_json(
        {
            "layers": names,
            "written": True,
            "path": LAYERS_FILE,
            "contracts_created": [name for name in written.created if name != LAYERS_FILE],
            "contracts_skipped": written.skipped,
            "backups": written.backups,
        }
    )


def _list(args: argparse.Namespace, layers: Layers) -> int:
    if args.json:
        rows = [
            {"name": name, "paths": len(layer.paths), "always_run": layer.always_run, "depends_on": layer.depends_on}
            | {"globs": layer.paths, "exclude": layer.exclude, "contract": layers.contract_file(name)}
            for name, layer in layers.by_name.items()
        ]
        return print_json({"layers": rows})

    from pice_tui.cli.views.layers import show_layers

    show_layers(layers)
    return 0


async def _check(args: argparse.Namespace, project: Project, layers: Layers) -> int:
    from pice_core.layers.coverage import coverage

    found = coverage(layers, await project_files(project))
    if gone := {path for path in found.unmatched if not os.path.lexists(f"{project.root}/{path}")}:
        found = found._replace(unmatched=[path for path in found.unmatched if path not in gone])
    exit_code = 2 if args.strict and found.unmatched else 0
    if args.json:
        document = {
            "total_files": found.matched + len(found.unmatched),
            "matched_files": found.matched,
            "unmatched_files": len(found.unmatched),
            "unmatched": list(map(_encodable, found.unmatched)),
            "ignored_files": found.ignored,
            "files_in_several_layers": found.in_several,
            "files_by_layer": found.by_layer,
            "idle_globs": found.idle_globs,
        }
        return print_json(document, exit_code)

    from pice_tui.cli.views.layers import show_coverage

    show_coverage(found)
    return exit_code


def _graph(args: argparse.Namespace, layers: Layers) -> int:
    dependencies = layers.dependencies
    if args.json:
        edges = [[name, on] for name, ons in dependencies.items() for on in ons]
        drawn = {"mermaid": mermaid(dependencies)} if args.mermaid else {}
        return print_json({"cohorts": cohorts(dependencies), "edges": edges, **drawn})
    if args.mermaid:
        print(printable(mermaid(dependencies)))
        return 0

    from pice_tui.cli.views.layers import show_graph

    show_graph(layers)
    return 0


def _which(args: argparse.Namespace, project: Project, layers: Layers) -> int:
    from pice_core.layers.coverage import layers_of

    names = {given: _from_root(project, given) for given in args.paths}
    found = layers_of(layers, list(names.values()))
    files = {_encodable(given): found[name] for given, name in names.items()}
    if args.json:
        return print_json({"files": files})

    from pice_tui.cli.views.layers import show_files

    show_files(files)
    return 0


def _from_root(project: Project, given: str) -> str:
    """The file need not exist. A link is judged by its own name, as git lists it."""
    path = Path(os.path.normpath(project.start / given))
    if not path.is_relative_to(project.root):
        path = Path(os.path.realpath(path.parent), path.name)
    if not path.is_relative_to(project.root):
        raise PiceError("path-outside-project", f"{given} is outside the project at {project.root}.")
    if os.path.isdir(path) and not path.is_symlink():  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        hint = "Name its files, as in `git ls-files -z FOLDER | xargs -0 pice layers which`."
        raise PiceError("not-a-file", f"{given or '.'} is a folder, and its files may be in different layers.", hint)
    return project.name_of(path)


def _encodable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")
