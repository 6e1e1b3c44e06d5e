"""Tells a check that was only put another way from one that demands less."""
