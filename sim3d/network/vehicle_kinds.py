"""The kinds of vehicle. Junctions are built to fit them all."""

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
)
HEADWAY_S = 1.3  # the average driver's time gap to the vehicle ahead, at speed
BUS = 3
CAR_KINDS = 2  # the first so many can make a tight U-turn
LONGEST_M = max(kind.length_m for kind in VEHICLE_KINDS)
LONGEST_KIND = [kind.length_m for kind in VEHICLE_KINDS].index(LONGEST_M)
WIDEST_M = max(kind.width_m for kind in VEHICLE_KINDS)

# Both axles run on the lane's centre line, this share of the length in from each end.
OVERHANG = 0.2
OFF_TRACKING = 0.085  # a body reaches this much, times length squared over radius, off its line

PERSON_LENGTH_M = 0.3
PERSON_WIDTH_M = 0.45
