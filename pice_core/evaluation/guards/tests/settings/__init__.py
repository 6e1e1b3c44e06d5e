"""Finds settings of test runners, coverage tools and linters that a change loosened."""
