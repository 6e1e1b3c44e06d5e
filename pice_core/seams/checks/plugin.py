"""The checks in this folder."""
