"""A folder for the PYTHONPATH of the tests under proof. pice itself imports nothing from it."""
