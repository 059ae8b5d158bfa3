"""Makes the junctions, gates and roads of a SUMO network."""
