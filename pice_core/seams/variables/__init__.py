"""config_mismatch: the variables that code needs, against those that deployments declare."""
