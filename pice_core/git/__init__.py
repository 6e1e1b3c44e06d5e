"""Snapshots, bases and diffs: the only code that runs git."""
