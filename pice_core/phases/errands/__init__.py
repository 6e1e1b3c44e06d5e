"""The daily commands around a feature: each asks one read-only agent one question."""
