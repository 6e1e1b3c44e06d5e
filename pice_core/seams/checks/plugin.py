"""The checks in this folder."""

from pice_core.seams.checks import config, discovery, handoffs, health, limits, network, start_order, versions
from pice_core.seams.checks.links import check_of_links
from pice_core.seams.problems import Check

CHECKS = [
    Check("config_mismatch", config.find_mismatches, config.has_variables),
    Check("auth_handoff", handoffs.find_handoffs, handoffs.has_handoffs),
    check_of_links("service_discovery", discovery.host_links),
    check_of_links("network_topology", network.network_links),
    check_of_links("cold_start_order", start_order.start_links),
    check_of_links("health_check", health.probe_links),
    check_of_links("version_skew", versions.version_links),
    check_of_links("cascade_timeout", limits.timeout_links),
    check_of_links("retry_storm", limits.retry_links),
    check_of_links("resource_exhaustion", limits.connection_links),
]
