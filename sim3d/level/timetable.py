"""The sections of a level that list single trips, each at a given time."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from sim3d.level.demand import MAX_ROUTE_ROADS, Destinations, Time
from sim3d.level.fields import Kind, Name, Number, Point, Section

MAX_TIMETABLES = 100_000
MAX_TIMES = 500_000
MAX_VEHICLE_TYPES = 2_000
MAX_RIDES = 20


def _in_order(times: list[float]) -> list[float]:
    for earlier, later in pairwise(times):
        if later < earlier:
            raise ValueError(f"times must be in order, and {later:g} follows {earlier:g}")
    return times


Times = Annotated[list[Time], Field(min_length=1, max_length=MAX_TIMES), AfterValidator(_in_order)]
Route = Annotated[list[Name], Field(max_length=MAX_ROUTE_ROADS)]
Stay = Annotated[Number, Field(ge=0, le=86_400)]


class VehicleType(Section):
    """A kind of vehicle, with drivers of its own. What is left out is as for that kind."""

    kind: Kind = "car"
    top_speed_kmh: Annotated[Number, Field(ge=5, le=300)] | None = None
    speed_factor: Annotated[Number, Field(ge=0.3, le=1.5)] | None = None
    speed_spread: Annotated[Number, Field(ge=0, le=0.25)] = 0
    headway_s: Annotated[Number, Field(ge=0.6, le=4)] | None = None
    acceleration_mps2: Annotated[Number, Field(ge=0.5, le=3.2)] | None = None

    @model_validator(mode="after")
    def _has_a_speed_to_spread(self) -> Self:
        if self.kind != "bicycle":
            if self.speed_spread and self.speed_factor is None:
                raise ValueError("speed_spread needs a speed_factor")
        elif (self.speed_spread or self.speed_factor) and self.top_speed_kmh is None:
            raise ValueError("a cyclist's speed_factor and speed_spread need a top_speed_kmh")
        return self


class Delivery(Section):
    road: Name
    at: Point
    stay_s: Stay


class Departures(Section):
    """Vehicles that come to a gate at given times."""

    gate: Name
    at_s: Times
    kind: Name | list[Name] = "car"  # or a vehicle type; or one of either for each time
    route: Route = []
    to: Destinations = {}
    deliveries: Annotated[list[Delivery], Field(max_length=MAX_ROUTE_ROADS)] = []

    def kinds(self) -> list[str]:
        """For each time."""
        return [self.kind] * len(self.at_s) if isinstance(self.kind, str) else self.kind

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len(self.kinds()) != len(self.at_s):
            raise ValueError(f"it has {len(self.kinds())} kinds for {len(self.at_s)} times")
        if self.to and not any(self.to.values()):
            raise ValueError("at least one share in `to` must be above zero")
        if self.route and len(self.to) > 1:
            raise ValueError("a route ends at one gate, so `to` may name only that")
        ahead = iter(self.route)
        for road in (each.road for each in self.deliveries if each.road not in ahead):
            raise ValueError(f"deliveries: {road} is not a further road of its route")
        return self


class Ride(Section):
    line: Name
    start: Name = Field(alias="from")  # bus stops
    end: Name = Field(alias="to")


class PedestrianDepartures(Section):
    """People who set out at given times, from the door nearest one point to that of another."""

    start: Point = Field(alias="from")
    end: Point = Field(alias="to")
    at_s: Times
    rides: Annotated[list[Ride], Field(max_length=MAX_RIDES)] = []
