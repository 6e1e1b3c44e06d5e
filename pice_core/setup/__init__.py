"""Setting a project up, and checking how it is set up."""
