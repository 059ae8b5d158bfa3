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
    """Its outer walls."""
    height_m: Annotated[Number, Field(ge=2, le=MAX_HEIGHT_M)] = 9
    """Its height, in metres."""
    holes: Holes = []
    """Its courtyards."""
    use: Annotated[Use, AnyCase] = "mixed"
    """What it is for, which sets its look."""


class LandArea(Section):
    cover: Annotated[Cover, AnyCase]
    """What lies on it."""
    outline: Outline
    """Its edge."""
    holes: Holes = []
    """Outlines within it that it does not cover."""


class Railway(Section):
    points: Annotated[list[Point], Field(min_length=2, max_length=MAX_CORNERS)]
    """The centre line of one track."""
    heights_m: list[Annotated[Number, Field(ge=0, le=100)]] = []
    """The height of each point, in metres. By default, the ground's."""
    gauge_m: Annotated[Number, Field(ge=GAUGES_M[0], le=GAUGES_M[1])] = 1.435
    """The distance between the rails, in metres."""
    paved: Flag = False
    """Whether the rails lie in the street."""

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
    """Where it stands."""
    height_m: Annotated[Number, Field(ge=TREE_HEIGHTS_M[0], le=TREE_HEIGHTS_M[1])] | None = None
    """Its height, in metres. By default, one is made up."""
    conifer: Flag = False
    """Whether it is a conifer."""
