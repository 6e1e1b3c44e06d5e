"""From what the user typed to what the engine takes."""

import argparse
from pathlib import Path

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.evaluation.options import Options


async def find_plan(engine: Engine, given: str) -> Path | None:
    """A path from the working folder or the root, or a feature's id."""
    project = engine.project
    if "\n" in given or len(given.encode(errors="replace")) > 250:
        return None
    paths = [project.start / given, project.root / given]
    paths += [path for path in project.plan_files() if path.stem == given]
    paths += filter(None, (engine.plan_file(s) for s in await engine.summaries() if s.feature == given))
    return next((path.parent.resolve() / path.name for path in paths if path.is_file()), None)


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
