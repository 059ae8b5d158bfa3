"""SUMO's vehicle types, with its defaults for each class, and the kind that each is nearest to."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from sim3d.importers.sumo.demand.model import VehicleType
from sim3d.importers.sumo.demand.reading.attributes import (
    arguments_of,
    number,
    required,
    text_of,
    time_of,
)

LONGEST_CAR_M, LONGEST_SUV_M, SHORTEST_BUS_M = 5.2, 6.4, 9.0
CYCLING_MPS = 20 / 3.6


class Usual(NamedTuple):
    length_m: float = 5.0
    min_gap_m: float = 2.5
    acceleration_mps2: float = 2.6
    top_speed_kmh: float = 200.0
    speed_spread: float = 0.1
    capacity: int = 4


_USUAL = {
    "bicycle": Usual(1.6, 0.5, 1.2, 50),
    "scooter": Usual(1.2, 0.5, 1.2, 25),
    "moped": Usual(2.1, 2.5, 1.1, 45),
    "motorcycle": Usual(2.2, 2.5, 6.0),
    "taxi": Usual(speed_spread=0.05),
    "emergency": Usual(6.5, speed_spread=0),
    "delivery": Usual(6.5, speed_spread=0.05),
    "truck": Usual(7.1, 2.5, 1.3, 130, 0.05),
    "trailer": Usual(16.5, 2.5, 1.1, 130, 0.05),
    "bus": Usual(12.0, 2.5, 1.2, 85, 0, 85),
    "coach": Usual(14.0, 2.5, 2.0, 100, 0.05, 70),
}
CYCLES, BUSES = ("bicycle", "scooter"), ("bus", "coach")
_LIKE_CARS = "passenger private authority army vip hov evehicle custom1 custom2 ignoring"
ROAD_CLASSES = {*_USUAL, *_LIKE_CARS.split()}
_OLD_NAMES = {
    "public_transport": "bus",
    "public_emergency": "emergency",
    "public_authority": "authority",
    "public_army": "army",
    "transport": "truck",
}
DEFAULT_CLASSES = {
    "DEFAULT_VEHTYPE": "passenger",
    "DEFAULT_BIKETYPE": "bicycle",
    "DEFAULT_TAXITYPE": "taxi",
    "DEFAULT_RAILTYPE": "rail",
    "DEFAULT_PEDTYPE": "pedestrian",
}


def default_types(options: Element) -> dict[str, VehicleType]:
    return {
        name: read_type(Element("vType", id=name, vClass=vehicle_class), options)
        for name, vehicle_class in DEFAULT_CLASSES.items()
    }


def read_type(given: Element, options: Element) -> VehicleType:
    """`options` has the configuration's as its attributes."""
    element = Element(given.tag, given.attrib)
    for model in (each for each in given if each.tag.startswith("carFollowing-")):
        element.attrib |= model.attrib
    name = required(element, "id")
    vehicle_class = text_of(element, "vClass") or DEFAULT_CLASSES.get(name, "passenger")
    vehicle_class = _OLD_NAMES.get(vehicle_class, vehicle_class)
    usual = _USUAL.get(vehicle_class, Usual())
    top_mps = number(element, "maxSpeed", usual.top_speed_kmh / 3.6)
    is_pedalled = vehicle_class in CYCLES and "maxSpeed" not in element.attrib
    wanted_mps = number(element, "desiredMaxSpeed", CYCLING_MPS if is_pedalled else top_mps)
    spread = number(options, "default.speeddev", -1, least=-1)
    return VehicleType(
        name,
        vehicle_class,
        number(element, "length", usual.length_m),
        number(element, "minGap", usual.min_gap_m),
        number(element, "accel", usual.acceleration_mps2),
        min(top_mps, wanted_mps),
        *_speed_factors(element, usual.speed_spread if spread < 0 else spread),
        tau_s=number(element, "tau", 1.0),
        sigma=number(element, "sigma", 0.5),
        capacity=int(number(element, "personCapacity", usual.capacity)),
        boarding_s=time_of(element, "boardingDuration", 0.5),
        scale=number(element, "scale", 1.0),
    )


def _speed_factors(element: Element, usual_spread: float) -> tuple[float, float]:
    """Their mean and their standard deviation."""
    drawn = arguments_of(text_of(element, "speedFactor"), "normc?", "speedFactor")
    mean, spread, *_ = *(drawn or [number(element, "speedFactor", 1.0)]), usual_spread
    return mean, number(element, "speedDev", spread)


def kind_of(own: VehicleType, takes_passengers: bool) -> str:
    """By length, since a class may be given only to open some lanes."""
    if own.vehicle_class in CYCLES:
        return "bicycle"
    if takes_passengers or (own.vehicle_class in BUSES and own.length_m >= SHORTEST_BUS_M):
        return "bus"
    if own.length_m <= LONGEST_SUV_M:
        return "car" if own.length_m <= LONGEST_CAR_M else "suv"
    return "truck"
