"""Checks that pice can work here, and finds who would do the work. No model is called."""

import asyncio
import copy
import os
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from pice_core.config.policy import Policy, PolicyFiles, load_policy
from pice_core.config.settings import Settings
from pice_core.config.workflow import Workflow
from pice_core.documents.problems import InvalidFile
from pice_core.errors import PiceError
from pice_core.git.repo import run_git
from pice_core.host import roster
from pice_core.host.pool import Pool, pool_outside_a_run
from pice_core.host.sandboxes.container import started_box, with_boxed_agents
from pice_core.project import Project
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.wire import Check, Diagnosis
from pice_core.secrets.masking import Masker
from pice_core.setup.validation import validate
from pice_core.text import count, one_line

_DIAGNOSE_SECS = 60


class Provider(msgspec.Struct):
    name: str
    checks: list[Check]
    version: str | None = None
    billing: str | None = None
    can_work: bool = False
    can_grade: bool = False
    is_passed_over: bool = False  # absent or logged out, so that a run goes on to the next candidate


class Role(msgspec.Struct):
    role: str
    provider: str | None
    model: str | None
    check: Check


class Report(msgspec.Struct):
    """A provider's fault blocks work only through a role that it would play."""

    checks: list[Check]
    providers: list[Provider]
    roles: list[Role]

    @property
    def blockers(self) -> list[Check]:
        return [check for check in (*self.checks, *(role.check for role in self.roles)) if check.status == "fail"]


async def examine(project: Project) -> Report:
    state = _state_folder(project)
    if state.status == "ok" and started_box(project):  # a run would find its agents too
        project = copy.copy(project)
        project.env = {**project.env, "PATH": with_boxed_agents(project, first=False)}
    try:
        policy, is_readable = load_policy(PolicyFiles(project)), True
    except InvalidFile:  # the agents can still be checked, but who would play what is unknown
        policy, is_readable = Policy(project, {}, Settings(), Workflow(), None), False
    seats = {seat.role: seat for seat in roster.seats(policy, 2, None)}
    named = [*roster.implementers(policy), *(name for seat in seats.values() for name in seat.providers)]
    providers = await _providers(policy, list(dict.fromkeys([*named, *roster.AGENTS])))
    roles = list(_roles(policy, seats, {provider.name: provider for provider in providers})) if is_readable else []
    return Report([*await _repository(project), state, _config(project)], providers, roles)


async def _repository(project: Project) -> list[Check]:
    try:
        project.repository()
    except PiceError as error:
        return [Check(name="project", status="fail", detail=error.message, hint=error.hint)]
    found = Check(name="project", status="ok", detail=str(project.root))
    try:
        version = (await run_git(project, "--version")).decode().strip().removeprefix("git version ")
        await run_git(project, "rev-parse", "--git-dir")
    except PiceError as error:
        return [found, Check(name="git", status="fail", detail=one_line(error.message, 400), hint=error.hint)]
    return [found, Check(name="git", status="ok", detail=version)]


def _state_folder(project: Project) -> Check:
    folder = project.state_dir
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return Check(name="state", status="ok", detail=str(folder))
    hint = "Set PICE_STATE_DIR to a folder that you can write, outside the repository."
    return Check(name="state", status="fail", detail=f"cannot write in {nearest}", hint=hint)


def _config(project: Project) -> Check:
    """A broken plan blocks only itself, so it is a warning here."""
    found = validate(project, None)
    plans = {project.name_of(path) for path in project.plan_files()}
    hint = "`pice validate` lists every fault."
    if grave := [problem for problem in found.errors if problem.file not in plans]:
        return Check(name="config", status="fail", detail=str(grave[0]), hint=hint)
    if slight := found.errors + found.warnings:
        return Check(name="config", status="warn", detail=str(slight[0]), hint=hint)
    detail = f"{count(len(found.files), 'file')}, no fault" if found.files else "none, so the defaults apply"
    return Check(name="config", status="ok", detail=detail)


async def _providers(policy: Policy, names: Sequence[str]) -> list[Provider]:
    masker = Masker.of(policy.project)
    async with pool_outside_a_run(policy) as pool:
        return [masker.record(each) for each in await asyncio.gather(*(_provider(pool, name) for name in names))]


async def _provider(pool: Pool, name: str) -> Provider:
    try:
        identity = await pool.introduce(name)
    except RpcError as error:
        subject = "login" if error.code == Code.AUTHENTICATION else "program"
        fault = Check(name=subject, status="fail", detail=one_line(error.message, 400), hint=error.hint)
        return Provider(name, [fault], is_passed_over=error.code in (Code.AUTHENTICATION, Code.NOT_INSTALLED))
    can = identity.capabilities
    login = f"billed to {identity.billing}" if identity.billing else "starts"
    checks = [Check(name="login", status="ok", detail=login)]
    if can.diagnostics:
        try:
            async with pool.connection(name) as (connection, _):
                checks += (await connection.request("diagnose", None, Diagnosis, _DIAGNOSE_SECS)).checks
        except RpcError as error:
            checks.append(Check(name="checks", status="warn", detail=one_line(error.message, 400), hint=error.hint))
    return Provider(name, checks, identity.version or None, identity.billing or None, can.workflow, can.evaluation)


def _roles(policy: Policy, seats: dict[str, roster.Seat], providers: dict[str, Provider]) -> Iterator[Role]:
    primary, adversary = seats.get("primary"), seats.get("adversarial")
    grader = _role("primary", primary.providers if primary else (), primary.model if primary else None, providers)
    implementer = _role("implementer", roster.implementers(policy), policy.settings.provider.model, providers)
    if grader.provider and not roster.implementers(policy):  # as in CI, where nothing is implemented
        implementer.check = replace(implementer.check, status="warn", detail="nobody, so only `pice evaluate` works")
    yield from (implementer, grader)
    if adversary:
        second = _role("adversarial", adversary.providers, adversary.model, providers)
        if not second.provider:  # the primary then casts every vote
            second.check = replace(second.check, status="warn")
        elif grader.provider and roster.vendor_of(grader.provider) == roster.vendor_of(second.provider):
            detail, hint = f"{second.check.detail}: single vendor", "A grader from a second vendor would catch more."
            second.check = replace(second.check, status="warn", detail=detail, hint=hint)
        yield second


def _role(name: str, candidates: Sequence[str], model: str | None, providers: dict[str, Provider]) -> Role:
    to_work = name == "implementer"
    if not candidates:
        hint = roster.GET_AN_AGENT + ("" if to_work else " Or set ANTHROPIC_API_KEY or OPENAI_API_KEY.")
        return Role(name, None, None, Check(name=name, status="fail", detail="nobody", hint=hint))
    present = (providers[each] for each in candidates if not providers[each].is_passed_over)
    chosen = next(present, providers[candidates[0]])
    if _is_fit(chosen, to_work=to_work):
        detail = f"{chosen.name} ({model})" if model else chosen.name
        return Role(name, chosen.name, model, Check(name=name, status="ok", detail=detail))
    reason = next((check.detail for check in chosen.checks if check.status == "fail"), "it does not play this role")
    return Role(name, None, None, Check(name=name, status="fail", detail=f"{chosen.name}: {reason}"))


def _is_fit(provider: Provider, *, to_work: bool) -> bool:
    if to_work:
        return provider.can_work and all(check.status != "fail" for check in provider.checks)
    return provider.can_grade
