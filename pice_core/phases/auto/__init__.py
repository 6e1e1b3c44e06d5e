"""`pice auto`: from a sketch to a verdict with nobody watching."""
