"""What became of each part of a SUMO network in the level that is made of it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from sim3d.network.junctions.shaping import BuiltJunction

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


class Streets(Protocol):
    document: Document  # a level, whose signals have the default actuated plan
    notes: list[str]
    movements: dict[str, list[Movement]]  # by junction
    crossings: dict[str, dict[str, list[Any]]]  # SUMO's, by junction and then by the road crossed
    signalised: list[BuiltJunction]  # any that act as one are one

    def drive(
        self, edges: Sequence[str], kind: str, start_m: float = 0.0, end_m: float = -1.0
    ) -> Drive | None:
        """Adds the driveways that it needs. A negative place counts back from the edge's end."""

    def beside(self, edge: str, along_m: float) -> Kerbside | None: ...

    def point_of(self, edge: str, along_m: float) -> tuple[float, float]:
        """In the level's coordinates, on the edge's kerbside lane. Any edge will do."""
