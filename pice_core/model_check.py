"""Asks the providers whether they know the models that the project names. No model is called."""

import asyncio

from pice_core.config.policy import Policy, PolicyFiles, load_policy
from pice_core.config.settings import SETTINGS_FILE
from pice_core.config.workflow import WORKFLOW_FILE
from pice_core.documents.document import nearest
from pice_core.documents.problems import Problem
from pice_core.host import roster
from pice_core.host.pool import Pool, pool_outside_a_run
from pice_core.project import Project
from pice_core.protocol.framing import RpcError
from pice_core.protocol.wire import ModelAnswer, ModelQuestion
from pice_core.secrets.masking import Masker
from pice_core.text import one_line

_ANSWER_SECS = 60


async def check_models(project: Project) -> tuple[list[Problem], list[Problem]]:
    """Errors for the models that their provider does not know, and warnings for those that it cannot vouch for."""
    policy = load_policy(PolicyFiles(project))
    uses = _uses(policy)
    async with pool_outside_a_run(policy) as pool:
        answers = await asyncio.gather(*(_ask(pool, name, model) for name, model in uses))
    mask = Masker.of(project).text
    errors: list[Problem] = []
    warnings: list[Problem] = []
    for (name, model), answer in zip(uses, answers, strict=True):
        if isinstance(answer, RpcError):
            message = mask(f"{name} could not be asked about `{model}`: {one_line(answer.message)}")
            warnings.append(_problem(policy, model, message))
        elif answer.known is None:
            warnings.append(_problem(policy, model, f"{name} cannot tell whether there is a model `{model}`"))
        elif not answer.known:
            advice = one_line(nearest(model, answer.choices), 400) if answer.choices else ""
            errors.append(_problem(policy, model, f"{name} knows no model `{model}`. {advice}".strip()))
    return errors, warnings


def _uses(policy: Policy) -> list[tuple[str, str]]:
    """Each provider with each model that it would be asked for."""
    layers = [None, *(policy.layers.by_name if policy.layers else ())]
    seats = [seat for tier in (1, 2, 3) for layer in layers for seat in roster.seats(policy, tier, layer)]
    uses = [(seat.providers[0], seat.model) for seat in seats]
    uses += [(name, policy.settings.provider.model) for name in roster.implementers(policy)[:1]]
    uses += [(name, (table.model_extra or {}).get("model")) for name, table in policy.settings.providers.items()]
    return list(dict.fromkeys((name, model) for name, model in uses if isinstance(model, str)))


def _problem(policy: Policy, model: str, message: str) -> Problem:
    """At the first line that names the model."""
    for file in (SETTINGS_FILE, WORKFLOW_FILE):
        for number, line in enumerate(policy.texts.get(file, "").split("\n"), 1):
            if model in line.partition("#")[0]:
                return Problem(file, number, "model", message)
    return Problem(SETTINGS_FILE, None, "model", message)


async def _ask(pool: Pool, name: str, model: str) -> ModelAnswer | RpcError:
    try:
        async with pool.connection(name) as (connection, capabilities):
            if not capabilities.diagnostics:
                return ModelAnswer.among(model, capabilities.models)
            return await connection.request("model/check", ModelQuestion(model=model), ModelAnswer, _ANSWER_SECS)
    except RpcError as error:
        return error
