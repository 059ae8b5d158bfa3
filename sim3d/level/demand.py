"""The sections of a level that say who is on the street, and where they go."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sim3d.level.fields import AnyCase, Count, Flag, Name, Number, Section, Share, Shares

MAX_ROUTE_ROADS = 500

Time = Annotated[Number, Field(ge=0, le=1e9)]
Fraction = Annotated[Number, Field(ge=0, le=1)]
# One gate's name stands for all of the share.
Destinations = Annotated[
    dict[Name, Share],
    BeforeValidator(lambda value: {value: 1} if isinstance(value, str) else value),
]


class Mix(Shares):
    car: Share = 0
    suv: Share = 0
    truck: Share = 0
    bicycle: Share = 0


class TurnShares(Shares):
    left: Share = 0
    straight: Share = 0
    right: Share = 0
    back: Share = 0


class Population(Section):
    vehicles: Count = 0
    pedestrians: Count = 0
    mix: Mix = Mix(car=0.65, suv=0.27, truck=0.08)
    routing: Annotated[Literal["random", "trips"], AnyCase] = "random"
    errands: Fraction = 0
    errand_m: Annotated[Number, Field(ge=50, le=5000)] = 1000
    pairs: Fraction = 0
    slow: Fraction = 0
    sitting: Fraction = 0.15
    parked: Fraction = 0.6
    drivers_get_out: Flag = True


class Arrivals(Section):
    """A Poisson stream of people or vehicles at a gate."""

    gate: Name
    per_hour: Annotated[Number, Field(ge=0, le=50_000)]
    from_s: Time = 0
    until_s: Time | None = None
    to: Destinations = {}
    each_second: Flag = False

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
    sidewalk: Annotated[Literal["either", "left", "right"], AnyCase] = "either"  # walking in


class VehicleArrivals(Arrivals):
    mix: Mix | None = None
    route: Annotated[list[Name], Field(max_length=MAX_ROUTE_ROADS)] = []  # from gate to gate
    turns: TurnShares | None = None
    turns_by_kind: dict[
        Annotated[Literal["car", "suv", "truck", "bicycle"], AnyCase], TurnShares
    ] = {}

    @model_validator(mode="after")
    def _has_one_way_of_routing(self) -> Self:
        if self.to and (self.turns or self.turns_by_kind):
            raise ValueError("give destinations (to) or turn shares (turns), not both")
        if self.route and (self.turns or self.turns_by_kind):
            raise ValueError("a route leaves nothing for `turns` to say; leave one out")
        if self.route and len(self.to) > 1:
            raise ValueError("a route ends at one gate, so `to` may name only that")
        return self
