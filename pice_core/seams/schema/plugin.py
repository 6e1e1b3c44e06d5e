"""The extractors and checks in this folder."""
