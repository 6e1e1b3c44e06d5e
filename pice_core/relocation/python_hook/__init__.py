"""A folder for the PYTHONPATH of the tests under proof, or in a worktree. pice itself imports nothing from it."""
