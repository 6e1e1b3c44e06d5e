"""Finds a repository's layers: its packages, then each file's layer, then a few globs that say the same."""
