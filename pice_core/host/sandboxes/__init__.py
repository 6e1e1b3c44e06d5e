"""Confinement for commands, and for agents that have none of their own."""
