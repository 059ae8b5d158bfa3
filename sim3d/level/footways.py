"""The sections of a level that say where people walk, away from the roads."""

from typing import Annotated

from pydantic import Field

from sim3d.level.fields import MAX_CORNERS, Flag, Number, Outline, Point, Section
from sim3d.level.land import Holes

MAX_FOOTPATHS = 10_000
MAX_SQUARES = 1_000
MAX_BENCHES = 10_000
NARROWEST_M, WIDEST_M = 1.5, 8.0


class Footpath(Section):
    points: Annotated[list[Point], Field(min_length=2, max_length=MAX_CORNERS)]
    """Its centre line."""
    width_m: Annotated[Number, Field(ge=NARROWEST_M, le=WIDEST_M)] = 2.4
    """Its width, in metres."""
    steps: Flag = False
    """Whether it is a flight of steps, walked at half speed and counted double in routes."""


class Square(Section):
    outline: Outline
    """The edge of the square."""
    holes: Holes = []
    """Outlines within it that people walk round."""
