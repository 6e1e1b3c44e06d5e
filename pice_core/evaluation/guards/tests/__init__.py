"""Finds tests that a change deleted, switched off or made easier to pass."""
