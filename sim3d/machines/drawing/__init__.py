"""Lays a chart out as boxes within boxes, and arrows between them."""
