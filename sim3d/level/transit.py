"""The sections of a level that describe bus stops and lines."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from sim3d.level.demand import Route, Time
from sim3d.level.fields import Flag, Name, Number, Point, Section, Title
from sim3d.level.timetable import Departures, Stay, Times

MAX_STOPS = 2_000
MAX_LINES = 2_000
MAX_CALLS = 200
USUAL_HEADWAY_S = 300
FEWEST_PLACES, USUAL_PLACES, MOST_PLACES = 10, 24, 120  # to wait in, at a stop


class BusStop(Section):
    road: Name
    """The road that it is on."""
    towards: Name
    """The end of that road that the bus is driving to."""
    at: Point | None = None
    """A point within 50 m of the road, abreast of the bus's nose. By default, the middle."""
    bay: Flag | None = None
    """Whether the bus leaves its lane. By default it does beside parking, if there is room."""
    capacity: Annotated[int, Field(strict=True, ge=FEWEST_PLACES, le=MOST_PLACES)] = USUAL_PLACES
    """How many people can wait, as far as there is room at 0.7 m each."""
    name: Title = ""
    """What people call it. By default, its key."""


class BusLine(Section):
    stops: Annotated[list[Name], Field(min_length=1, max_length=MAX_CALLS)]
    """In the order served; two or more without a `route`. The way back needs its own stops."""
    name: Title = ""
    """What people call it. By default, its key."""
    start: Name | None = Field(None, alias="from")
    """The gate where its buses enter. By default, the nearest."""
    end: Name | None = Field(None, alias="to")
    """The gate where they leave. By default, the nearest."""
    headway_s: Annotated[Number, Field(ge=20, le=86_400)] = USUAL_HEADWAY_S
    """The time between buses, in seconds."""
    first_s: Time = 0
    """When the first bus enters, in seconds."""
    capacity: Annotated[int, Field(strict=True, ge=1, le=200)] = 60
    """How many passengers a bus holds."""
    boarding_s: Annotated[Number, Field(ge=0.2, le=30)] = 2
    """The seconds that each person takes to board. Alighting takes three quarters of that."""
    route: Route = []
    """Every road from the gate `from`. By default, the quickest way on empty streets."""
    at_s: Times | None = None
    """When each bus enters, in seconds, in place of `first_s` and `headway_s`."""
    kind: Name = "bus"
    """The vehicle type of its buses. It needs `at_s`."""
    dwell_s: Stay | list[Stay] = 0.0
    """The least time at a stop, in seconds; or a list with one for each stop."""
    leave_s: list[Stay] = []
    """For each stop, the earliest that a bus leaves, in seconds after it was due to enter."""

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
