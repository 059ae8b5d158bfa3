"""What a file says of a piece of road."""

from dataclasses import dataclass
from typing import NamedTuple

from sim3d.network.vehicle_kinds import BUS, MOTOR

BUSES = 1 << BUS
MOTORWAY, TRUNK, TERTIARY = 6, 5, 2  # ranks
MAX_LANES = 6  # each way
CYCLE_LANE_M, CONTRAFLOW_M, TRACK_M = 1.6, 1.3, 1.8
PARKING_M = 2.0


class CycleLane(NamedTuple):
    width_m: float
    is_track: bool
    is_opposed: bool = False  # on the far side of a one-way road, and running with its traffic


class Half(NamedTuple):
    """One direction of travel, with the kerb that it keeps to. It may have no lanes."""

    lanes: tuple[int, ...]  # the kinds for each, from the middle outward
    lane_m: float = 0.0
    speed_kmh: float = 0.0
    limits_kmh: tuple[tuple[str, float], ...] = ()  # by kind
    cycle_lane: CycleLane | None = None
    has_parking: bool = False
    sidewalk_m: float = 0.0  # if it is tagged

    @property
    def has_bus_lane(self) -> bool:
        return any(lane & MOTOR == BUSES for lane in self.lanes)


@dataclass(frozen=True)
class Street:
    """Pairs are forward and backward, or left and right, along the way's nodes."""

    way: int
    name: str
    rank: int
    is_link: bool
    is_roundabout: bool
    design_vehicle: str
    halves: tuple[Half, Half]
    kinds: tuple[int, int]  # that may pass, by any strip
    layer: float
    sidewalks: tuple[bool, bool]
    is_exact: bool = False  # its lanes are drawn where they lie, so those beside it are others
    is_service: bool = False
    is_shared: bool = False
    is_tunnel: bool = False
    has_priority: bool = False
    has_turn_lane: bool = False
    for_access: int = 0  # the kinds that may pass, but not drive through
    turn_lanes: tuple[str, str] = ("", "")  # the arrows of the lanes for cars
    guessed: frozenset[str] = frozenset()
    unheeded: frozenset[str] = frozenset()  # keys

    @property
    def speed_kmh(self) -> float:
        return max(half.speed_kmh for half in self.halves if half.lanes)
