"""Every command and flag. `--help` must be quick, so this imports nothing of the engine."""

import argparse
import re
from typing import NoReturn

from pice_core import __version__

PRESETS = ("greenfield", "brownfield", "ci", "permissive", "strict")
_NEEDS = (
    ("--run", "--intent"),
    ("--wait", "--background"),
    ("--wait", "feature"),
    ("--timeout-secs", "--wait"),
    ("--stream-json", "--follow"),
)
_EXCLUDES = (("--follow", "--json"), ("--follow", "--wait"), ("--prove", "--graders-only"))


class UsageError(Exception):
    def __init__(self, parser: argparse.ArgumentParser, message: str):
        super().__init__(message)
        self.parser = parser


class _Parser(argparse.ArgumentParser):
    def format_help(self) -> str:
        if self.prog != "pice":
            return super().format_help()
        from pice_tui.cli.help import grouped_help

        return grouped_help(self)

    def error(self, message: str) -> NoReturn:
        if mistyped := re.search(r"invalid choice: '(.*)' \(choose from (.*)\)", message):
            from difflib import get_close_matches

            if close := get_close_matches(mistyped[1], re.findall(r"[\w-]+", mistyped[2]), n=1):
                message = f"there is no `{mistyped[1]}`. Did you mean `{close[0]}`?"
            elif self.prog == "pice":
                message = f"there is no `{mistyped[1]}`. `pice --help` lists the commands."
        raise UsageError(self, message)


class _Commands:
    def __init__(self, parser: argparse.ArgumentParser, dest: str, *, required: bool = True):
        self._choices = parser.add_subparsers(
            prog=parser.prog, dest=dest, metavar="COMMAND", required=required, title="commands"
        )

    def add(self, name: str, summary: str) -> argparse.ArgumentParser:
        parser = self._choices.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        # Suppressed defaults, so that the flags count on either side of the command's name.
        _add_global_flags(parser, default=argparse.SUPPRESS)
        return parser


def _add_global_flags(parser: argparse.ArgumentParser, default: object) -> None:
    parser.add_argument("--json", action="store_true", default=default, help="print one JSON object; never prompt")
    parser.add_argument("--verbose", action="store_true", default=default, help="show the whole log on stderr")


def _switch(parser: argparse._ActionsContainer, flag: str, summary: str) -> None:
    parser.add_argument(flag, action="store_true", help=summary)


def parse_arguments() -> argparse.Namespace:
    parser = build_parser()
    args = parser.parse_args()

    def has(flag: str) -> bool:
        value = getattr(args, flag.removeprefix("--").replace("-", "_"), None)
        return value is not None and value is not False

    for flag, other in _NEEDS:
        if has(flag) and not has(other) and hasattr(args, other.removeprefix("--")):
            parser.error(f"{flag} goes with {other}")
    for flag, other in _EXCLUDES:
        if has(flag) and has(other):
            parser.error(f"{flag} cannot be used with {other}")
    return args


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="pice",
        usage="pice [--json] [--verbose] [COMMAND ...]",
        description="Plan, Implement, Contract-Evaluate. With no command, pice opens its app.",
        epilog="Exit codes: 0 passed, 1 inconclusive or an error, 2 failed or a usage error, 3 a person must decide.",
        allow_abbrev=False,
    )
    parser.add_argument("-V", "--version", action="version", version=f"pice {__version__}")
    _add_global_flags(parser, default=False)
    commands = _Commands(parser, "command", required=False)
    _add_cycle(commands)
    _add_following(commands)
    _add_deciding(commands)
    _add_inspection(commands)
    _add_daily(commands)
    _add_records(commands)
    _add_set_up(commands)
    return parser


def _add_judging_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="judge the change since the merge base with REF, by its policy")
    _switch(parser, "--all", "grade even if a command, guard or seam check has failed")
    _switch(parser, "--fresh", "grade again, setting cached grades aside (this is audited)")
    _switch(parser, "--prove", "show that the change's tests fail without it")
    parser.add_argument(
        "--approve", metavar="HASH", action="append", default=[], help="approve the gate that shows this hash"
    )
    parser.add_argument("--cache-dir", metavar="DIR", help="keep grades here, as CI does between pushes")
    _add_background_flags(parser)


def _add_waiting_flags(parser: argparse.ArgumentParser) -> None:
    _switch(parser, "--wait", "wait for the run to end, and exit as it did")
    parser.add_argument("--timeout-secs", metavar="N", type=int, help="with --wait: give up after N s, with exit 4")


def _add_background_flags(parser: argparse.ArgumentParser) -> None:
    _switch(parser, "--background", "hand the run to the daemon, and return")
    _add_waiting_flags(parser)


def _add_follow_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-f", "--follow", action="store_true", help="go on until the run ends")
    _switch(parser, "--stream-json", "with --follow: print one JSON object a line")


def _add_cycle(commands: _Commands) -> None:
    spec = "a Markdown file, or a spec-kit or OpenSpec folder, to plan from"
    by_layer = "one fresh agent a layer; independent layers work at once"
    worktree = "work on a branch of its own, in another folder, while you go on editing"
    run = commands.add("run", "plan, implement, evaluate and repair; resumes where it stopped")
    run.add_argument("what", metavar="REQUEST|PLAN", help="what should change, or a plan's path or feature id")
    run.add_argument("--spec", metavar="FILE", help=spec)
    run.add_argument("-y", "--yes", action="store_true", help="approve the plan; other gates still wait")
    _switch(run, "--by-layer", by_layer)
    _switch(run, "--worktree", worktree)
    _add_judging_flags(run)

    auto = commands.add("auto", "take a sketch to a verdict in a sandbox, round by round")
    auto.add_argument("sketch", nargs="?", help="a Markdown file (default: SKETCH_PICODE.md)")
    _switch(auto, "--edit", "open the sketch in $EDITOR first")
    auto.add_argument("-y", "--yes", action="store_true", help="approve the plan; other gates still wait")
    _switch(auto, "--no-critic", "leave out the agent that checks the list after each round")
    _switch(auto, "--no-sandbox", "run commands and agents unconfined on this machine")
    _switch(auto, "--worktree", worktree)
    _add_background_flags(auto)

    plan = commands.add("plan", "have an agent write a plan with a contract")
    plan.add_argument("request", help="what should change")
    source = plan.add_mutually_exclusive_group()
    source.add_argument("--spec", metavar="FILE", help=spec)
    source.add_argument("--revise", metavar="PLAN", help="send this plan back, with the request as your comment")

    execute = commands.add("execute", "have a fresh agent implement a plan")
    execute.add_argument("plan", help="a plan's path or feature id")
    _switch(execute, "--by-layer", by_layer)
    _add_background_flags(execute)

    evaluate = commands.add("evaluate", "judge the change against its contract")
    subject = evaluate.add_mutually_exclusive_group()
    subject.add_argument("plan", nargs="?", help="a plan's path or feature id (default: this branch's feature)")
    subject.add_argument("--intent", metavar="TEXT", help="judge a small fix by one sentence, with no plan")
    evaluate.add_argument("--run", metavar="CMD", help="with --intent: a command that must pass")
    evaluate.add_argument("--layer", action="append", default=[], help="judge only this layer: a partial verdict")
    half = evaluate.add_mutually_exclusive_group()
    _switch(half, "--checks-only", "ask no grader: a partial verdict")
    _switch(half, "--graders-only", "run none of the project's code: a partial verdict")
    _add_judging_flags(evaluate)


def _add_following(commands: _Commands) -> None:
    status = commands.add("status", "list plans and features, or show one feature's last verdict")
    status.add_argument("feature", nargs="?", help="default: list them all")
    _add_waiting_flags(status)
    _add_follow_flags(status)

    logs = commands.add("logs", "show what agents, graders and commands printed")
    logs.add_argument("feature", nargs="?", help="default: the latest")
    logs.add_argument("--layer", help="only this layer, or phase")
    _add_follow_flags(logs)
    logs.add_argument("--include-history", choices=("true", "false"), default="true", help="false: new lines only")

    cancel = commands.add("cancel", "stop a run, in whichever process it is")
    cancel.add_argument("feature", nargs="?", help="default: the one that is running")

    rounds = _Commands(commands.add("rounds", "view the checkpoints of `pice auto`, or go back to one"), "action")
    rounds.add("list", "list the rounds")
    rounds.add("show", "print what a round changed").add_argument("number", type=int)
    rounds.add("rollback", "put the files back as a round left them; 0 is the start").add_argument("number", type=int)

    box = _Commands(commands.add("box", "manage a container in which agents and commands run"), "action")
    box.add("start", "start it; then run `auto` if there is a sketch or a to-do file, else open the app")
    box.add("stop", "stop it, so that runs are on the host again")
    box.add("attach", "open a shell in it, as to log an agent in")
    box.add("status", "show whether it is running")
    box.add("clean", "remove it, with the agents' settings and history")

    daemon = _Commands(commands.add("daemon", "manage the host of background runs, which starts on demand"), "action")
    daemon.add("start", "start it, and resume its interrupted jobs")
    daemon.add("stop", "stop it; its jobs resume when it next starts")
    daemon.add("restart", "stop it and start it")
    daemon.add("status", "show its jobs")
    daemon.add("logs", "show its own log").add_argument("-f", "--follow", action="store_true", help="keep printing")


def _add_deciding(commands: _Commands) -> None:
    gate = commands.add("review-gate", "list the gates that wait for a person, or decide one")
    action = gate.add_mutually_exclusive_group()
    _switch(action, "--list", "list the waiting gates, oldest first")
    action.add_argument("--gate-id", metavar="ID", help="the gate to decide")
    action.add_argument("--overrule", metavar="FEATURE", help="pass what the graders failed; needs --reason")
    gate.add_argument("--decision", choices=("approve", "reject", "skip"))
    gate.add_argument("--reason", metavar="TEXT", help="goes on record, and to the agent that repairs")
    gate.add_argument("--feature-id", metavar="FEATURE", help="only this feature's gates")
    gate.add_argument("--layer", help="with --overrule: only this layer")

    findings = _Commands(commands.add("findings", "list the last verdict's findings, or dismiss one"), "action")
    findings.add("list", "list the findings").add_argument("feature", nargs="?", help="default: the latest")
    dismiss = findings.add("dismiss", "dismiss a finding until the code that it cites changes")
    dismiss.add_argument("id")
    dismiss.add_argument("--reason", metavar="TEXT", required=True, help="goes on record")
    dismiss.add_argument("--base", metavar="REF", help="for a finding of `pice seams --base REF`")
    dismiss.add_argument("--feature", help="default: the latest that has this finding")

    audit = _Commands(commands.add("audit", "show who decided what"), "action")
    for name, summary in (("gates", "every gate decision"), ("actions", "every dismissal, --fresh and forced commit")):
        table = audit.add(name, summary)
        table.add_argument("--feature")
        table.add_argument("--since", metavar="RFC3339")
        _switch(table, "--csv", "print CSV")


def _add_inspection(commands: _Commands) -> None:
    seams = commands.add("seams", "find breaks between layers; needs no plan or model")
    seams.add_argument("--base", metavar="REF", help="compare with the merge base with REF")

    layers = _Commands(commands.add("layers", "detect and inspect the project's layers"), "action")
    detect = layers.add("detect", "propose layers from the repository's files")
    _switch(detect, "--write", "write .pice/layers.toml and the layers' contracts")
    _switch(detect, "--force", "replace those files, keeping backups")
    layers.add("list", "list the layers")
    _switch(layers.add("check", "list the files that are in no layer"), "--strict", "exit 2 if there are any")
    _switch(layers.add("graph", "draw the dependencies"), "--mermaid", "print a Mermaid flowchart")
    layers.add("which", "name the layers of these files").add_argument("paths", nargs="+", metavar="PATH")


def _add_daily(commands: _Commands) -> None:
    commands.add("prime", "have an agent sum up the repository and what is in progress")
    review = commands.add("review", "get an agent's advice, and run the project's checks")
    review.add_argument("--base", metavar="REF", help="review the change since the merge base with REF")

    commit = commands.add("commit", "commit a change that passed, with a trailer that says so")
    commit.add_argument("-m", "--message", metavar="TEXT", help="default: an agent writes it")
    _switch(commit, "--dry-run", "show the message, and commit nothing")
    _switch(commit, "--force", "commit a feature that has not passed (this is audited)")

    handoff = commands.add("handoff", "have an agent write HANDOFF.md; the last one is kept")
    handoff.add_argument("-o", "--output", metavar="PATH")
    commands.add("self-heal", "propose rules for AGENTS.md from a merged feature's failures").add_argument("feature")


def _add_records(commands: _Commands) -> None:
    report = commands.add("report", "print the last verdict for people or CI")
    report.add_argument("feature", nargs="?", help="default: the latest")
    report.add_argument("--format", choices=("markdown", "junit", "sarif"), default="markdown")

    _switch(commands.add("metrics", "show pass rates, cost and what fails most"), "--csv", "print each evaluation")
    commands.add("benchmark", "compare pice's commits with the rest, by reverts and fixes")

    memory = _Commands(commands.add("memory", "inspect and prune what pice remembers"), "action")
    memory.add("status", "show whether memory is on, and its size")
    listing = memory.add("list", "list the records, newest first")
    listing.add_argument("--limit", metavar="N", type=int)
    listing.add_argument("--feature")
    memory.add("show", "print one record").add_argument("id")
    memory.add("delete", "remove one record").add_argument("id")
    memory.add("prune", "remove old records").add_argument(
        "--before", metavar="YYYY-MM-DD", help="default: memory.retention_days ago"
    )


def _add_set_up(commands: _Commands) -> None:
    init = commands.add("init", "write .pice/ with config, layers and contracts; optional")
    init.add_argument("--preset", choices=PRESETS, help="start workflow.yaml from this preset")
    init.add_argument("--developer", choices=("claude-code", "codex"), help="the agent that plans and implements")
    init.add_argument("--check", metavar="CMD", action="append", default=[], help="enable this project check")
    _switch(init, "--hooks", "have your own agent's window run pice's checks before it stops")
    init.add_argument("--ci", choices=("github",), help="write a workflow that is fit to be a required check")
    _switch(init, "--upgrade", "only add layers.toml and the contracts to an existing .pice/")
    _switch(init, "--force", "replace existing files, keeping backups")

    validate = commands.add("validate", "check pice's files, and show what a plan will run")
    validate.add_argument("plan", nargs="?", help="a plan's path or feature id")

    _switch(validate, "--check-models", "also ask the providers whether they know the models named")

    doctor = commands.add("doctor", "check git, the agents, their logins and their sandboxes")
    doctor.add_argument("--provider", metavar="NAME", help="check that this provider keeps to the protocol")

    hook = commands.add("hook", "what the hooks of `init --hooks` call")
    hook.add_argument("event", choices=("stop",))
    completions = commands.add("completions", "print a shell's completion script")
    completions.add_argument("shell", choices=("bash", "zsh", "fish", "powershell", "elvish"))

    chat = commands.add("chat", "hand the terminal to the agent's own interface")
    which = chat.add_mutually_exclusive_group()
    which.add_argument("-c", "--continue", dest="last", action="store_true", help="go on with the last conversation")
    which.add_argument("-r", "--resume", action="store_true", help="choose a conversation")

    demo = commands.add("demo", "watch the whole cycle on a sample; needs no agent or key")
    demo.add_argument("--dir", metavar="D", help="make the sample here and keep it (default: a temporary folder)")
