"""Checks on a change that need no model."""
