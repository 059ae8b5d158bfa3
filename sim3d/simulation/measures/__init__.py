"""Volumes, delays, queues and conflicts, read from the engine's tallies."""
