"""The check on routes."""
