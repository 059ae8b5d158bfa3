"""Agent state and the tick. `tick.py` is the place to start reading."""
