"""Breaks between parts that each look right alone: facts taken from files, and checks over those facts."""
