"""Hosts the engine for runs that must outlive the terminal."""
