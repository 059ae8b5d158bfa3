"""The sections of a level that say who is on the street, and where they go."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sim3d.level.fields import AnyCase, Count, Flag, Name, Number, Section, Share, Shares

MAX_ROUTE_ROADS = 500

Time = Annotated[Number, Field(ge=0, le=1e9)]
Fraction = Annotated[Number, Field(ge=0, le=1)]
Route = Annotated[list[Name], Field(max_length=MAX_ROUTE_ROADS)]
# One gate's name stands for all of the share.
Destinations = Annotated[
    dict[Name, Share],
    BeforeValidator(lambda value: {value: 1} if isinstance(value, str) else value),
]


class Mix(Shares):
    car: Share = 0
    """The share of cars."""
    suv: Share = 0
    """The share of SUVs."""
    truck: Share = 0
    """The share of trucks."""
    bicycle: Share = 0
    """The share of cyclists."""


class TurnShares(Shares):
    left: Share = 0
    """The share that turn left."""
    straight: Share = 0
    """The share that go straight on."""
    right: Share = 0
    """The share that turn right."""
    back: Share = 0
    """The share that make a U-turn."""


class Population(Section):
    vehicles: Count = 0
    """How many are kept on the street, with buses and cyclists but not parked cars."""
    pedestrians: Count = 0
    """How many people are kept on the street."""
    mix: Mix = Mix(car=0.65, suv=0.27, truck=0.08)
    """Relative shares of the kinds of vehicle."""
    routing: Annotated[Literal["random", "trips"], AnyCase] = "random"
    """Whether drivers turn at random, or each makes for a gate chosen at random."""
    errands: Fraction = 0
    """The share of people who go from door to door. The rest wander, and never leave."""
    errand_m: Annotated[Number, Field(ge=50, le=5000)] = 1000
    """The longest walk of an errand, in metres."""
    pairs: Fraction = 0
    """The share of errands that two people make together, walking abreast."""
    slow: Fraction = 0
    """The share of people who walk at 0.65 to 0.9 m/s. The rest average 1.34 m/s."""
    sitting: Fraction = 0.15
    """The chance that someone who sets out first sits on a bench, for 40 to 200 s."""
    parked: Fraction = 0.6
    """The share of bays taken at the start. Drivers come to park at a rate that keeps it so."""
    drivers_get_out: Flag = True
    """Whether drivers who park walk to the nearest door, and back after their stay."""


class Arrivals(Section):
    """A Poisson stream of people or vehicles at a gate."""

    gate: Name
    """Where they enter."""
    per_hour: Annotated[Number, Field(ge=0, le=50_000)]
    """The mean number that arrive in an hour."""
    from_s: Time = 0
    """When the stream starts, in seconds."""
    until_s: Time | None = None
    """When it ends, in seconds. By default, never."""
    to: Destinations = {}
    """Where they leave: one gate's name, or relative shares by gate."""
    each_second: Flag = False
    """Whether at most one arrives at each whole second, with the chance `per_hour` / 3,600."""

    @model_validator(mode="after")
    def _period_runs_forward(self) -> Self:
        if self.until_s is not None and self.until_s <= self.from_s:
            raise ValueError("until_s must come after from_s")
        if self.each_second and self.per_hour > 3600:
            raise ValueError("with each_second, per_hour is at most 3600")
        if self.to and not any(self.to.values()):
            raise ValueError("at least one share in `to` must be above zero")
        return self


class PedestrianArrivals(Arrivals):
    sidewalk: Annotated[Literal["either", "left", "right"], AnyCase] = "either"
    """The sidewalk that people start on, as they see it walking in."""


class VehicleArrivals(Arrivals):
    mix: Mix | None = None
    """Relative shares of the kinds of vehicle. By default, the population's."""
    route: Route = []
    """Every road from the gate to another. If that is a driveway, `to` names it."""
    turns: TurnShares | None = None
    """Relative shares of turns, applied at every junction among the turns that it has."""
    turns_by_kind: dict[
        Annotated[Literal["car", "suv", "truck", "bicycle"], AnyCase], TurnShares
    ] = {}
    """Turn shares for single kinds of vehicle, in place of `turns`."""

    @model_validator(mode="after")
    def _has_one_way_of_routing(self) -> Self:
        if self.to and (self.turns or self.turns_by_kind):
            raise ValueError("give destinations (to) or turn shares (turns), not both")
        if self.route and (self.turns or self.turns_by_kind):
            raise ValueError("a route leaves nothing for `turns` to say; leave one out")
        if self.route and len(self.to) > 1:
            raise ValueError("a route ends at one gate, so `to` may name only that")
        return self
