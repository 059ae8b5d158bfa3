"""Frames against the wall clock, from a simulation or a recording."""
