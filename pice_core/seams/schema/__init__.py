"""Drift between models and migrations."""
