"""Junctions: their shapes, their turns, where those conflict, and who gives way."""
