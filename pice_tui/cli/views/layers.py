"""A project's layers: as proposed, listed, checked and drawn."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from pice_core.layers import LAYERS_FILE
from pice_core.text import count, one_line, some
from pice_tui import dag
from pice_tui.cli.views.console import err, out, plain, print_command, table

if TYPE_CHECKING:
    from pice_core.layers.coverage import Coverage
    from pice_core.layers.definition import Layers
    from pice_core.setup.files import Written

_MOST_FILES = 40


def show_proposal(toml: str) -> None:
    """Only the file goes to stdout, so that it can be redirected."""
    for line in toml.splitlines():
        out.print(plain(line, {"#": "dim", "[": "bold"}.get(line[:1], "")), soft_wrap=True)
    err.print(
        "\nNothing was written. `pice layers detect --write` saves this, with each layer's contract.", style="dim"
    )


def show_written(names: Sequence[str], written: Written) -> None:
    out.print(f"Found {count(len(names), 'layer')}: {', '.join(names)}.\n")
    rows = table("", "")
    for verb, files in (("wrote", written.created), ("kept", written.skipped), ("backup", written.backups)):
        for name in files:
            rows.add_row(Text(verb, "dim"), plain(name))
    out.print(rows, "")
    print_command("pice layers check", "see how the files are divided")


def show_layers(layers: Layers) -> None:
    rows = table("layer", "depends on", "runs", "paths")
    for name, layer in layers.by_name.items():
        paths = plain(some(layer.paths, 3) or "none")
        if layer.exclude:
            paths.append(f"  less {count(len(layer.exclude), 'exclusion')}", "dim")
        runs = "always" if layer.always_run else Text("on change", "dim")
        rows.add_row(plain(name, "bold"), plain(", ".join(layer.depends_on)), runs, paths)
    out.print(rows)


def show_coverage(found: Coverage) -> None:
    rows = table("layer", "files", "")
    rows.columns[1].justify = "right"
    for name, files in found.by_layer.items():
        idle = found.idle_globs.get(name)
        rows.add_row(plain(name, "bold"), f"{files:,}", plain(f"no file for {some(idle)}" if idle else "", "yellow"))
    out.print(rows, "")
    if found.in_several:
        out.print(f"In more than one layer, and graded in each: {count(found.in_several, 'file')}.", style="dim")
    if not found.unmatched:
        out.print(f"✓ Every file that needs a layer has one ({found.ignored:,} need none).", style="green")
        return
    out.print(
        f"! In no layer, so graded on the plan's contract alone: {count(len(found.unmatched), 'file')}.", style="yellow"
    )
    for path in found.unmatched[:_MOST_FILES]:
        out.print(plain(f"  {path}"), soft_wrap=True)
    if hidden := len(found.unmatched[_MOST_FILES:]):
        out.print(f"  and {hidden:,} more, which --json lists", style="dim")
    out.print(f"In {LAYERS_FILE}, add each to a layer's `paths`, or to `ignore` under [check].", style="dim")


def show_graph(layers: Layers) -> None:
    labels = {name: one_line(name) + "*" * layer.always_run for name, layer in layers.by_name.items()}
    for row in dag.draw(layers.dependencies, labels, out.width):
        out.print(Text.assemble(*((part.text, "dim" if part.node is None else "bold") for part in row)), soft_wrap=True)
    always = " * always runs." if any(layer.always_run for layer in layers.by_name.values()) else ""
    out.print(f"\nA change wakes its layer and those after it.{always}", style="dim")


def show_files(files: Mapping[str, Sequence[str]]) -> None:
    width = max(map(dag.cell_width, files))
    for path, names in files.items():
        layers = plain(", ".join(names), "bold") if names else Text("no layer", "dim")
        out.print(Text.assemble(plain(path), " " * (width + 2 - dag.cell_width(path)), layers), soft_wrap=True)
