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
    width_m: Annotated[Number, Field(ge=NARROWEST_M, le=WIDEST_M)] = 2.4
    steps: Flag = False


class Square(Section):
    outline: Outline
    holes: Holes = []
