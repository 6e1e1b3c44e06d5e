"""All that stands behind one criterion, command or finding."""

from rich.text import Text

from pice_core import verdict
from pice_core.results import CommandResult, Evaluation, Finding, Judgement, Vote
from pice_tui import wording
from pice_tui.views.findings import finding_rows, finding_target
from pice_tui.views.rows import Row, Target, glyph, joined, line, note, plain, section, wrap


def evidence_rows(target: Target, judgement: Judgement, evaluation: Evaluation, width: int) -> list[Row]:
    if target.finding:
        return _finding(target.finding, evaluation, width)
    if target.criterion is not None:
        return _criterion(target, target.criterion, judgement, evaluation, width)
    return _command(target.command, width) if target.command else []


def _output(text: str, width: int) -> list[Row]:
    """Each line can be selected, as it may name a place to open."""
    lines = enumerate(text.rstrip().splitlines())
    return [row for n, each in lines for row in wrap(plain(each), width, "  ", Target(f"line {n}", each, output=each))]


def _command(result: CommandResult, width: int) -> list[Row]:
    ended = result.broken or ("ended at its time limit" if result.timed_out else f"exited with {result.exit_code}")
    lead = Text.assemble(glyph(wording.command_mark(result)), (" $ ", "quiet"))
    about = joined([plain(result.run, "bold"), line(f"{ended}, after {wording.duration(result.seconds)}", "quiet")])
    head = wrap(about, width, lead, Target("command", result.output, output=result.output))
    return head + _output(result.output, width)


def _finding(finding: Finding, evaluation: Evaluation, width: int) -> list[Row]:
    layers = ", ".join(map(wording.contract_title, finding.layers))
    about = [f"{finding.source} {finding.rule}", wording.SEVERITY_MARKS[finding.severity].word, layers, finding.id]
    rows = finding_rows([finding], width, most=None) + note(" · ".join(filter(None, about)), width, lead="  ")
    if finding.related:
        target = finding_target(finding)
        places = [Row(plain(f"  {p}"), target._replace(key=f"place {p}", copy=str(p), place=p)) for p in finding.places]
        rows += section("Places", places)
    rows += section("Output" if finding.source == "command" else "Detail", _output(finding.detail, width))
    for judgement in evaluation.judgements if finding.source == "grader" else []:
        if judgement.name in finding.layers:
            votes = [row for vote in judgement.votes for row in _vote(vote, vote.passed, "", vote.summary, width)]
            rows += section(f"Graders of {wording.contract_title(judgement.name)}", votes)
    return rows


def _vote(vote: Vote, passed: bool | None, score: str, words: str, width: int) -> list[Row]:
    cost = "from the cache" if vote.usage.cached_grades else wording.money(vote.usage)
    about = ", ".join(filter(None, [vote.role, vote.model, cost]))
    target = Target(f"vote {vote.provider} {vote.role} {vote.pass_index} {vote.at}", words, output=words)
    head = joined([line(vote.provider, "bold"), line(score), line(about, "quiet")])
    rows = wrap(head, width, Text.assemble(glyph(wording.passed_mark(passed)), " "), target)
    return rows + (wrap(plain(words), width, "  ", target) if words else [])


def _criterion(target: Target, index: int, judgement: Judgement, evaluation: Evaluation, width: int) -> list[Row]:
    result = verdict.criterion_results(judgement, evaluation)[index]
    criterion = result.criterion
    name = joined([line(criterion.name, "bold"), line(f"needs {criterion.threshold:g}", "quiet")])
    rows = wrap(name, width, Text.assemble(glyph(wording.passed_mark(result.passed)), " "), target)
    rows += note(criterion.validation, width, lead="  ")
    votes = []
    for vote in judgement.votes:
        given = vote.scores[index] if vote.scores else None
        if given is None or given.score is None:
            votes += _vote(vote, None, "not applicable" if given else "no vote", vote.summary, width)
        else:
            passed = given.score >= criterion.threshold
            votes += _vote(vote, passed, f"scores {given.score:g}", given.findings or vote.summary, width)
    rows += section("Graders", votes or note("None has been asked.", width))
    if result.command:
        before = f"before the agent started, it {wording.command_mark(result.before).word}" if result.before else ""
        rows += section("Command", _command(result.command, width), before)
    return rows
