"""Names that two sides must spell alike, found in any kind of file."""
