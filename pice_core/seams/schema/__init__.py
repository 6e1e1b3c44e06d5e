"""The check on schema."""
