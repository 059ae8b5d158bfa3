"""Measurements of speed. `docs/performance.md` gives their methods and results."""
