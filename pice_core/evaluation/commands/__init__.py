"""The contract's commands and the project's checks."""
