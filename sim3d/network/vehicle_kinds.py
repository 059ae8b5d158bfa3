"""The kinds of vehicle. A set of kinds is a number with a bit for each."""

from collections.abc import Iterable
from typing import NamedTuple


class VehicleKind(NamedTuple):
    name: str
    length_m: float
    width_m: float
    acceleration_mps2: float
    braking_mps2: float  # what its driver finds comfortable
    wear: float  # on the road, in cars


VEHICLE_KINDS = (
    VehicleKind("car", 4.4, 1.8, 1.75, 2.1, 1.0),
    VehicleKind("suv", 4.9, 1.95, 1.7, 2.1, 1.5),
    VehicleKind("truck", 8.0, 2.4, 1.2, 1.9, 10.0),
    VehicleKind("bus", 12.0, 2.55, 1.1, 1.7, 12.0),
    VehicleKind("bicycle", 1.8, 0.6, 1.25, 1.8, 0.0),
)
HEADWAY_S = 1.3  # the average driver's time gap to the vehicle ahead, at speed
CAR, SUV, TRUCK, BUS, BICYCLE = range(len(VEHICLE_KINDS))
CARS = 1 << CAR | 1 << SUV
HEAVY = 1 << TRUCK | 1 << BUS
BICYCLES = 1 << BICYCLE
MOTOR = CARS | HEAVY
ALL_KINDS = MOTOR | BICYCLES
LONGEST_M = max(kind.length_m for kind in VEHICLE_KINDS)
WIDEST_M = max(kind.width_m for kind in VEHICLE_KINDS)

# Both axles run on the lane's centre line, this share of the length in from each end.
OVERHANG = 0.2
OFF_TRACKING = 0.085  # a body reaches this much, times length squared over radius, off its line

PERSON_LENGTH_M = 0.3
PERSON_WIDTH_M = 0.45


def kinds_named(names: Iterable[str]) -> int:
    wanted = set(names)
    return sum(1 << index for index, kind in enumerate(VEHICLE_KINDS) if kind.name in wanted)


def names_of(kinds: int) -> list[str]:
    return [VEHICLE_KINDS[index].name for index in members_of(kinds)]


def members_of(kinds: int) -> list[int]:
    return [index for index in range(len(VEHICLE_KINDS)) if kinds >> index & 1]


def longest_of(kinds: int) -> int:
    return max(members_of(kinds), key=lambda index: VEHICLE_KINDS[index].length_m)
