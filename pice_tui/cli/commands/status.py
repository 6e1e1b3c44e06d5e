"""`pice status`."""

import argparse
import asyncio

from pice_core.engine import Engine
from pice_core.manifest import manifest
from pice_core.plans.cards import PlanCard
from pice_core.state import Summary
from pice_tui.cli.arguments import feature_id
from pice_tui.cli.listing import listing_json
from pice_tui.cli.output import print_json
from pice_tui.cli.session import wait_for
from pice_tui.standing import is_stale, stale_passes


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if getattr(args, "follow", False):
        from pice_tui.cli.following import follow_status

        return await follow_status(engine, args.feature and await feature_id(engine, args.feature), args.stream_json)
    if getattr(args, "wait", False):
        return await wait_for(args, engine, await feature_id(engine, args.feature))
    if getattr(args, "feature", None):
        return await _one_feature(args, engine)
    return await _all_features(args, engine)


async def _all_features(args: argparse.Namespace, engine: Engine) -> int:
    """In a large repository git takes longest, so all else is done meanwhile."""

    async def features() -> tuple[list[PlanCard], list[Summary], set[str]]:
        summaries = await engine.summaries()
        stale = set() if args.json or not engine.project.git_root else await stale_passes(engine, summaries)
        return await engine.plan_cards(summaries), summaries, stale

    git, (plans, summaries, stale) = await asyncio.gather(engine.git_overview(), features())
    if args.json:
        return print_json(listing_json(plans, summaries, git))

    from pice_tui.cli.views.status import show_status

    show_status(plans, summaries, git, stale)
    return 0


async def _one_feature(args: argparse.Namespace, engine: Engine) -> int:
    state = await engine.state(await feature_id(engine, args.feature))
    stale = await is_stale(engine, state)
    if args.json:
        return print_json(manifest(state, engine.project.root_hash) | {"stale": stale})

    from pice_tui.cli.views.verdict import show_next_steps, show_verdict

    show_verdict(engine, state, stale=stale, with_traceability=True)
    await show_next_steps(engine, state, stale=stale)
    return 0
