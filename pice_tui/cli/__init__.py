"""Argument parsing, and Rich and JSON output."""
