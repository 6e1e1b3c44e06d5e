"""The files that set a project's policy."""
