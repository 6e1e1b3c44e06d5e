"""The ids of failed tests, as runners print them."""

import re

_FAILURES = [
    re.compile(pattern, re.M)
    for pattern in (
        r"^(?:FAILED|ERROR) ([^\s(]\S*\.py\b.*?)(?: - .*)?$",  # pytest
        r"^(?:FAIL|ERROR): (\w+ \(.+)$",  # unittest
        r"^\s*--- FAIL: (\S+)",  # go test
        r"^FAIL\t(\S+ \[(?:build|setup) failed\])",
        r"^test (\S+) \.\.\. FAILED$",  # cargo test
        r"^ {2}● (?!Console$)(.+)$",  # Jest
        r"^ FAIL {2}(.+)$",  # Vitest
        r"^\s*not ok \d+ - (.+)$",  # node:test and other TAP
        r"^\s*✖ (.+) \([\d.]+ms\)$",  # node:test's spec reporter
        r"^rspec \S+ # (.+)$",
        r"^\d+\) ([\w\\]+::\w+.*)$",  # PHPUnit
        r"^\[ERROR\] ([\w.$]+(?:\([\w.]*\))?).* <<< (?:FAILURE|ERROR)!$",  # Maven Surefire
        r"^(\S+ > .+) FAILED$",  # Gradle
        r"^\s*Failed (\S+) \[.+\]$",  # dotnet test
    )
]


def failed_tests(output: str) -> list[str]:
    return sorted({test.strip() for pattern in _FAILURES for test in pattern.findall(output)})
