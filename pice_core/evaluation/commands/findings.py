"""What a failed command means for the change."""

from collections.abc import Mapping, Sequence

from pice_core.results import CommandResult, Finding, Severity, finding_id
from pice_core.text import some


def command_findings(
    results: Sequence[CommandResult],
    before: Sequence[CommandResult],
    contracts: Mapping[str, list[str]],
    content: str = "",
) -> list[Finding]:
    """`contracts` gives, for each criterion's command, the contracts that hold it. The rest are project checks.

    `content` is the hash of the change. An old failure can hide a new one, so accepting it holds for that alone.
    """
    earlier = {(result.run, result.cwd): result for result in before}
    findings = []
    for result in results:
        if result.passed or result.broken:
            continue
        layers = [] if result.cwd else contracts.get(result.run, [])
        severity, rule, remark = _weigh(result, earlier.get((result.run, result.cwd)), is_criterion=bool(layers))
        how = (
            f"was ended at its time limit, after {result.seconds:.0f} s"
            if result.timed_out
            else f"exited with {result.exit_code}"
        )
        findings.append(
            Finding(
                id=finding_id(
                    rule, None, " ".join([result.run, *result.failed_tests, content if severity == "review" else ""])
                ),
                source="command",
                rule=rule,
                severity=severity,
                message=f"`{result.run}` {how}.{remark}",
                detail=result.output,
                layers=layers,
            )
        )
    return findings


def _weigh(now: CommandResult, before: CommandResult | None, *, is_criterion: bool) -> tuple[Severity, str, str]:
    rule = "command_timed_out" if now.timed_out else "command_failed"
    if before is None or before.passed or before.broken:
        return "fail", rule, f" Failing: {some(now.failed_tests)}." if now.failed_tests else ""
    if new := [test for test in now.failed_tests if test not in before.failed_tests]:
        return "fail", rule, f" Newly failing: {some(new)}."
    is_worse = (before.failed_tests and not now.failed_tests) or now.timed_out > before.timed_out
    if is_criterion or is_worse:
        return "fail", rule, f" Still failing: {some(now.failed_tests)}." if now.failed_tests else ""
    which = f"the same tests ({some(now.failed_tests)})" if now.failed_tests else "it names no tests to compare"
    return (
        "review",
        "failing_before",
        f" It was failing before the agent started, and {'on ' if now.failed_tests else ''}{which}.",
    )
