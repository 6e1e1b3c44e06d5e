"""The built-in checks, each with its category."""

CATEGORIES = {
    "config_mismatch": 1,
    "version_skew": 2,
    "openapi_compliance": 3,
    "auth_handoff": 4,
    "cascade_timeout": 5,
    "retry_storm": 6,
    "service_discovery": 7,
    "health_check": 8,
    "schema_drift": 9,
    "cold_start_order": 10,
    "network_topology": 11,
    "resource_exhaustion": 12,
}

# The rule of the warning that a changed file could not be read. It belongs to no one check.
UNPARSED = "unparsed_file"
