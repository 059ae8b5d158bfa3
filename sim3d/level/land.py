"""The sections of a level that say what lies beside the streets."""

from typing import Annotated

from pydantic import Field

from sim3d.level.fields import Number, Point, Section

MAX_BUILDINGS = 50_000
MAX_PARK_AREAS = 5_000
MAX_FOOTPATHS = 10_000
MAX_SQUARES = 1_000
MAX_BENCHES = 10_000
MAX_CORNERS = 2_000
MAX_HEIGHT_M = 1_000

Outline = Annotated[list[Point], Field(min_length=3, max_length=MAX_CORNERS)]


class Building(Section):
    outline: Outline
    height_m: Annotated[Number, Field(ge=2, le=MAX_HEIGHT_M)] = 9


class Footpath(Section):
    points: Annotated[list[Point], Field(min_length=2, max_length=MAX_CORNERS)]
    width_m: Annotated[Number, Field(ge=1.5, le=8)] = 2.4


class Square(Section):
    outline: Outline
