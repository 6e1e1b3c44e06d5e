"""What pice and its providers say to each other."""
