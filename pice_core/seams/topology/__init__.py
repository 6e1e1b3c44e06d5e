"""service_discovery, network_topology, cold_start_order and health_check."""
