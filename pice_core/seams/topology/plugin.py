"""The checks in this folder."""

from pice_core.seams.links import check_of_links
from pice_core.seams.topology import discovery, health, network, start_order

CHECKS = [
    check_of_links("service_discovery", discovery.host_links),
    check_of_links("network_topology", network.network_links),
    check_of_links("cold_start_order", start_order.start_links),
    check_of_links("health_check", health.probe_links),
]
