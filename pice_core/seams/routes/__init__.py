"""Routes served, called and specified, and the check that they agree."""
