"""Isolated model graders, their votes, and when to stop asking."""
