"""What became of each part of a SUMO network in the level that is made of it."""

from typing import Any, NamedTuple

Document = dict[str, Any]


class Drive(NamedTuple):
    """A trip in the level's terms. Either gate may be a driveway."""

    gate: str
    route: tuple[str, ...]
    to: str


class Kerbside(NamedTuple):
    """A place beside a road, as a bus stop or a driveway gives it."""

    road: str
    towards: str
    at: tuple[float, float]


class Movement(NamedTuple):
    """From one road to another through one junction of the level."""

    entry: str
    way_out: str
    # For each of SUMO's edges that it passes from, in order, the connections of all its lanes.
    # They reach from half-way along the road before to half-way along the road after.
    links: tuple[tuple[Any, ...], ...]
