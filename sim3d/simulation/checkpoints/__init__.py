"""Saving a run, and restoring it."""
