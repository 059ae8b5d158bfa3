"""Packs shaped roads, junctions, sidewalks and demand into the engine's tables."""
