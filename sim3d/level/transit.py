"""The sections of a level that describe bus stops and lines."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from sim3d.level.demand import Time
from sim3d.level.fields import Flag, Name, Number, Point, Section, Title
from sim3d.level.timetable import Departures, Route, Stay, Times

MAX_STOPS = 2_000
MAX_LINES = 2_000
MAX_CALLS = 200
USUAL_HEADWAY_S = 300
FEWEST_PLACES, USUAL_PLACES, MOST_PLACES = 10, 24, 120  # to wait in, at a stop


class BusStop(Section):
    road: Name
    towards: Name
    at: Point | None = None
    bay: Flag | None = None
    capacity: Annotated[int, Field(strict=True, ge=FEWEST_PLACES, le=MOST_PLACES)] = USUAL_PLACES
    name: Title = ""


class BusLine(Section):
    stops: Annotated[list[Name], Field(min_length=1, max_length=MAX_CALLS)]
    name: Title = ""
    start: Name | None = Field(None, alias="from")
    end: Name | None = Field(None, alias="to")
    headway_s: Annotated[Number, Field(ge=20, le=86_400)] = USUAL_HEADWAY_S
    first_s: Time = 0
    capacity: Annotated[int, Field(strict=True, ge=1, le=200)] = 60
    boarding_s: Annotated[Number, Field(ge=0.2, le=30)] = 2
    route: Route = []
    at_s: Times | None = None
    kind: Name = "bus"
    dwell_s: Stay | list[Stay] = 0.0
    leave_s: list[Stay] = []  # after the bus is due at its gate

    def dwells_s(self) -> list[float]:
        """For each stop."""
        return self.dwell_s if isinstance(self.dwell_s, list) else [self.dwell_s] * len(self.stops)

    def as_departures(self) -> Departures:
        """Of a line with a route, for what all routes share."""
        to = {self.end: 1.0} if self.end else {}
        return Departures.model_construct(gate=self.start, route=self.route, to=to, at_s=[])

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len(self.stops) < 2 and not self.route:
            raise ValueError("stops has too few items; only a line with a route may have one")
        if self.route and self.start is None:
            raise ValueError("a route needs `from`, the gate where it begins")
        if self.at_s and (self.first_s or self.headway_s != USUAL_HEADWAY_S):
            raise ValueError("at_s leaves nothing for first_s or headway_s to say")
        if self.kind != "bus" and not self.at_s:
            raise ValueError("kind needs at_s")
        for key, given in (("dwell_s", self.dwells_s()), ("leave_s", self.leave_s or self.stops)):
            if len(given) != len(self.stops):
                raise ValueError(f"{key} has {len(given)} times for {len(self.stops)} stops")
        return self

    @model_validator(mode="after")
    def _moves_on_from_each_stop(self) -> Self:
        for stop, following in pairwise(self.stops):
            if stop == following:
                raise ValueError(f"stops has {stop!r} twice running")
        return self
