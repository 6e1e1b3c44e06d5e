"""Starts providers and holds sessions with them."""
