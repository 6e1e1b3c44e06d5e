"""What pice keeps between runs, outside the repository."""
