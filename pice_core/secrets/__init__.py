"""Recognising credentials, and keeping them out of everything that leaves pice."""
