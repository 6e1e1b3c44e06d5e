"""The checks in this folder."""

from pice_core.seams.checks import handoffs, health, limits, topology, variables, versions
from pice_core.seams.checks.links import check_of_links
from pice_core.seams.problems import Check

CHECKS = [
    Check("config_mismatch", variables.find_mismatches, variables.has_variables),
    Check("auth_handoff", handoffs.find_handoffs, handoffs.has_handoffs),
    check_of_links("service_discovery", topology.host_links),
    check_of_links("network_topology", topology.network_links),
    check_of_links("cold_start_order", topology.start_links),
    check_of_links("health_check", health.probe_links),
    check_of_links("version_skew", versions.version_links),
    check_of_links("cascade_timeout", limits.timeout_links),
    check_of_links("retry_storm", limits.retry_links),
    check_of_links("resource_exhaustion", limits.connection_links),
]
