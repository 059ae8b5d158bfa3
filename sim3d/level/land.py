"""The sections of a level that say what lies beside the streets. No agent senses any of it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim3d.level.fields import MAX_CORNERS, AnyCase, Flag, Number, Outline, Point, Section

MAX_BUILDINGS = 50_000
MAX_PARK_AREAS = 5_000
MAX_LAND_AREAS = 20_000
MAX_RAILWAYS = 5_000
MAX_TREES = 50_000
MAX_BOLLARDS = 10_000
MAX_HOLES = 200
MAX_HEIGHT_M = 1_000
TREE_HEIGHTS_M = 2, 40
GAUGES_M = 0.3, 2.0

Style = Literal["american", "british", "continental"]
SpeedUnit = Literal["kmh", "mph"]
Ground = Literal["grass", "paved", "dry"]
Use = Literal["mixed", "civic", "works"]
Cover = Literal[
    "water",
    "paved",
    "square",
    "asphalt",
    "car_park",
    "yard",
    "gravel",
    "sand",
    "farmland",
    "vineyard",
    "wood",
    "scrub",
    "grass",
    "garden",
    "pitch",
    "platform",
    "pier",
]
Holes = Annotated[list[Outline], Field(max_length=MAX_HOLES)]


class Building(Section):
    outline: Outline
    height_m: Annotated[Number, Field(ge=2, le=MAX_HEIGHT_M)] = 9
    holes: Holes = []
    use: Annotated[Use, AnyCase] = "mixed"


class LandArea(Section):
    cover: Annotated[Cover, AnyCase]
    outline: Outline
    holes: Holes = []


class Railway(Section):
    points: Annotated[list[Point], Field(min_length=2, max_length=MAX_CORNERS)]
    heights_m: list[Annotated[Number, Field(ge=0, le=100)]] = []
    gauge_m: Annotated[Number, Field(ge=GAUGES_M[0], le=GAUGES_M[1])] = 1.435
    paved: Flag = False

    @model_validator(mode="after")
    def _can_be_laid(self) -> Self:
        if len(set(self.points)) < 2:
            raise ValueError("its points are all in one place")
        if self.heights_m and len(self.heights_m) != len(self.points):
            raise ValueError(f"heights_m needs one height for each of {len(self.points)} points")
        if self.heights_m and self.paved:
            raise ValueError("heights_m has no effect on paved track, which lies in the ground")
        return self


class Tree(Section):
    at: Point
    height_m: Annotated[Number, Field(ge=TREE_HEIGHTS_M[0], le=TREE_HEIGHTS_M[1])] | None = None
    conifer: Flag = False
