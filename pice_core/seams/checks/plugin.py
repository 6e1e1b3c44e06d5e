"""The checks in this folder."""

from pice_core.seams.checks import limits, versions
from pice_core.seams.links import check_of_links

CHECKS = [
    check_of_links("version_skew", versions.version_links),
    check_of_links("cascade_timeout", limits.timeout_links),
    check_of_links("retry_storm", limits.retry_links),
    check_of_links("resource_exhaustion", limits.connection_links),
]
