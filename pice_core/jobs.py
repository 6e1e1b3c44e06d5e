"""A piece of work as data, so that any front end, or the daemon, can start it and take it past a gate."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from pice_core.engine import Engine
from pice_core.evaluation.options import Options
from pice_core.state import FeatureState


class Job(msgspec.Struct, frozen=True):
    """Paths are absolute."""

    command: Literal["run", "execute", "evaluate", "auto"]
    plan: str | None = None
    request: str | None = None  # for `run`; for `evaluate`, the intent
    spec: str | None = None  # for `auto`, the sketch
    intent_command: str | None = None
    options: Options = msgspec.field(default_factory=Options)
    yes: bool = False
    with_critic: bool = True

    async def perform(self, engine: Engine) -> FeatureState:
        plan, spec = (Path(path) if path else None for path in (self.plan, self.spec))
        if self.command == "auto":
            return await engine.auto(spec, self.options, yes=self.yes, with_critic=self.with_critic)
        if self.command == "run":
            return await engine.run(plan or self.request or "", spec, self.options, yes=self.yes)
        if self.command == "execute":
            return await engine.execute(plan or Path(), self.options)
        if self.request is not None:
            return await engine.evaluate_intent(self.request, self.intent_command, self.options)
        return await engine.evaluate(plan, self.options)

    def resumed(self, root: Path, state: FeatureState) -> Job:
        """The same job, held to the feature that it began. What was graded afresh once is not so again."""
        job = replace(self, options=self.options._replace(fresh=False))
        if state.plan_path is None or self.command == "auto":
            return job
        return replace(job, plan=str(root / state.plan_path), request=None, spec=None)
