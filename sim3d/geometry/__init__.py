"""Polylines, footprints, rays and the spatial index."""
