"""The sections of a level that describe bus stops and lines."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from sim3d.level.demand import Time
from sim3d.level.fields import Flag, Name, Number, Point, Section, Title

MAX_STOPS = 2_000
MAX_LINES = 500


class BusStop(Section):
    road: Name
    towards: Name
    at: Point | None = None
    bay: Flag | None = None
    name: Title = ""


class BusLine(Section):
    stops: Annotated[list[Name], Field(min_length=2, max_length=200)]
    name: Title = ""
    start: Name | None = Field(None, alias="from")
    end: Name | None = Field(None, alias="to")
    headway_s: Annotated[Number, Field(ge=20, le=86_400)] = 300
    first_s: Time = 0
    capacity: Annotated[int, Field(strict=True, ge=1, le=200)] = 60

    @model_validator(mode="after")
    def _moves_on_from_each_stop(self) -> Self:
        for stop, following in pairwise(self.stops):
            if stop == following:
                raise ValueError(f"stops has {stop!r} twice running")
        return self
