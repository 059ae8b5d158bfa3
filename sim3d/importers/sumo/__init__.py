"""Makes a level of a SUMO scenario. `docs/sumo.md` says what is kept."""
