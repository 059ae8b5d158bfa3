"""The level: the document that a user edits, and from which everything else is derived."""

from sim3d.level.grid import grid_text
from sim3d.level.reading import bundled_levels, load_level, parse_level
from sim3d.level.schema import Level

__all__ = ["Level", "bundled_levels", "grid_text", "load_level", "parse_level"]
