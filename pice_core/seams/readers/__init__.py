"""Extractors for the files that say how programs are configured, built and deployed."""
