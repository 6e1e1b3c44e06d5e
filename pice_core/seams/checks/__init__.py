"""The checks on configuration, deployment and limits."""
