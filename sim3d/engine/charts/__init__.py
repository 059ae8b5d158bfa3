"""Runs the charts: steps them, works out what their guards read, and finds their targets."""
