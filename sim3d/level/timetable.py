"""The sections of a level that list single trips, each at a given time."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from sim3d.level.demand import MAX_ROUTE_ROADS, Destinations, Route, Time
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
Stay = Annotated[Number, Field(ge=0, le=86_400)]


class VehicleType(Section):
    """A kind of vehicle, with drivers of its own. What is left out is as for that kind."""

    kind: Kind = "car"
    """Its body."""
    top_speed_kmh: Annotated[Number, Field(ge=5, le=300)] | None = None
    """The most that it does, in km/h. For a cyclist, the speed that they ride at."""
    speed_factor: Annotated[Number, Field(ge=0.3, le=1.5)] | None = None
    """The mean share of the limit that its drivers want; for cyclists, of their top speed."""
    speed_spread: Annotated[Number, Field(ge=0, le=0.25)] = 0
    """The standard deviation of that share, which is cut off at two deviations."""
    headway_s: Annotated[Number, Field(ge=0.6, le=4)] | None = None
    """The mean time gap to the vehicle ahead, in seconds. `drivers` scales it."""
    acceleration_mps2: Annotated[Number, Field(ge=0.5, le=3.2)] | None = None
    """Its mean acceleration from rest, in m/s². `drivers` scales it."""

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
    """A road of the route. Each has one delivery at most."""
    at: Point
    """The point abreast of which the vehicle stands at the kerb."""
    stay_s: Stay
    """How long it stands, in seconds."""


class Departures(Section):
    """Vehicles that come to a gate at given times."""

    gate: Name
    """Where they enter."""
    at_s: Times
    """When each comes to the gate, in seconds and in order."""
    kind: Name | list[Name] = "car"
    """A kind, `bus` included, or a vehicle type; or a list with one for each time."""
    route: Route = []
    """Every road from the gate to another. If that is a driveway, `to` names it."""
    to: Destinations = {}
    """Where they leave: one gate's name, or relative shares by gate."""
    deliveries: Annotated[list[Delivery], Field(max_length=MAX_ROUTE_ROADS)] = []
    """Where each stops on its route, in order."""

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
    """The bus line."""
    start: Name = Field(alias="from")
    """The stop where they board."""
    end: Name = Field(alias="to")
    """The stop where they alight."""


class PedestrianDepartures(Section):
    """People who set out at given times, from the door nearest one point to that of another."""

    start: Point = Field(alias="from")
    """They come out of the door nearest this point, which must be within 250 m."""
    end: Point = Field(alias="to")
    """They go in at the door nearest this point, which sidewalks must lead to."""
    at_s: Times
    """When each sets out, in seconds and in order."""
    rides: Annotated[list[Ride], Field(max_length=MAX_RIDES)] = []
    """The buses that they take, in turn. Otherwise they walk."""
