"""The engine: async, never prints, imports no front end and no provider."""

__version__ = "1.0.0"
