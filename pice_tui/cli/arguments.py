"""From what the user typed to what the engine takes."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.evaluation.options import Options
from pice_core.project import PLAN_FOLDERS
from pice_core.state import Summary


async def find_plan(engine: Engine, given: str) -> Path | None:
    """A path from the working folder or the root, or a feature's id."""
    project = engine.project
    if "\n" in given or len(given.encode(errors="replace")) > 250:
        return None
    paths = [project.start / given, project.root / given]
    if "/" not in given and given.isprintable():
        paths += [project.root / folder / f"{given}.md" for folder in PLAN_FOLDERS]
        if (state := await engine.journal.state(given)) and (recorded := engine.plan_file(state)):
            paths.append(recorded)
    return next((path.parent.resolve() / path.name for path in paths if path.is_file()), None)


async def refuse_near_miss(engine: Engine, request: str) -> None:
    """One word that is nearly a plan's name is a typo, and would buy a plan of its own."""
    summaries = await engine.summaries()
    if len(request.split()) != 1 or any(summary.request == request for summary in summaries):
        return
    if meant := _nearest(Path(request).name, _plan_names(engine, summaries)):
        hint = f"Did you mean `pice run {shlex.quote(meant)}`? For a new request, use more than one word."
        raise PiceError("plan-not-found", f"There is no plan {request}.", hint, plan_path=request)


async def suggest(engine: Engine, error: PiceError) -> None:
    """Add the name that was probably meant to an error about a feature or a plan that is not there."""
    if error.status not in ("feature-not-found", "plan-not-found") or error.hint.startswith("Did you mean"):
        return
    summaries = await engine.summaries()
    if error.status == "feature-not-found":
        given, names = error.details.get("feature_id", ""), [summary.feature for summary in summaries]
    else:
        given, names = Path(str(error.details.get("plan_path", ""))).stem, _plan_names(engine, summaries)
    if meant := _nearest(str(given), names):
        error.hint = f"Did you mean `{meant}`?"


def _plan_names(engine: Engine, summaries: Sequence[Summary]) -> list[str]:
    paths = [*filter(None, map(engine.plan_file, summaries)), *engine.project.plan_files()]
    return [path.stem for path in paths if path.is_file()]


def _nearest(word: str, names: Sequence[str]) -> str | None:
    from difflib import get_close_matches

    word, by_lower = word.lower(), {name.lower(): name for name in names}
    begun = [name for name in by_lower if name.startswith(f"{word}-")]
    return next((by_lower[name] for name in get_close_matches(word, by_lower, n=1, cutoff=0.75) + begun), None)


async def plan_path(engine: Engine, given: str) -> Path:
    return await find_plan(engine, given) or engine.project.start / given


async def feature_id(engine: Engine, given: str | None) -> str:
    """The feature that was named, by its id or its plan's path; else the one that changed last."""
    if given is not None:
        return Path(given).stem if given.endswith(".md") else given
    if summaries := await engine.summaries():
        return summaries[0].feature
    raise PiceError("feature-not-found", "Nothing has been run in this project.", 'Start with `pice run "<request>"`.')


def spec_path(engine: Engine, args: argparse.Namespace) -> Path | None:
    return (engine.project.start / args.spec).resolve() if args.spec else None


def options_of(engine: Engine, args: argparse.Namespace) -> Options:
    return Options(
        base=args.base,
        layers=getattr(args, "layer", ()),
        checks_only=getattr(args, "checks_only", False),
        graders_only=getattr(args, "graders_only", False),
        by_layer=getattr(args, "by_layer", False),
        worktree=getattr(args, "worktree", False),
        grade_anyway=args.all,
        fresh=args.fresh,
        prove=args.prove,
        approve=args.approve,
        cache_dir=str(engine.project.start / args.cache_dir) if args.cache_dir else None,
    )
