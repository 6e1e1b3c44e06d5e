"""Files that people write, read into models with every error at its line."""
