"""Bundled providers: one small program per agent, on one server loop."""
