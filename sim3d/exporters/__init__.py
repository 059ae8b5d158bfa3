"""Writes a level for other programs."""
