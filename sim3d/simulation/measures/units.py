"""The units that figures are told in. Files and the Python interface keep to metres."""

from statistics import median_low
from typing import NamedTuple

from sim3d.errors import suggestion
from sim3d.level import Level
from sim3d.miles import FOOT_M, MILE_M, is_posted_in_miles


class Unit(NamedTuple):
    name: str
    size: float  # in metres, or metres a second

    def of(self, metric: float) -> float:
        return metric / self.size

    def told(self, metric: float, decimals: int = 0) -> str:
        return f"{self.of(metric):,.{decimals}f} {self.name}"


class Units(NamedTuple):
    length: Unit
    distance: Unit
    speed: Unit


METRIC = Units(Unit("m", 1), Unit("km", 1000), Unit("km/h", 1 / 3.6))
US = Units(Unit("ft", FOOT_M), Unit("mi", MILE_M), Unit("mph", MILE_M / 3600))
UNITS = {"metric": METRIC, "us": US, "uk": US._replace(length=METRIC.length)}


def units_named(name: str) -> Units:
    if name.lower() not in UNITS:
        raise ValueError(f"there are no units named {name!r}; {suggestion(name, UNITS)}")
    return UNITS[name.lower()]


def units_of(level: Level) -> Units:
    """Those of its speed signs. Unless it says, they are in miles if its usual limit is."""
    signs, is_british = level.settings.speed_signs, level.settings.style == "british"
    if signs == "kmh" or not (signs or is_british or _has_limits_in_miles(level)):
        return METRIC
    return UNITS["uk" if is_british or level.settings.drive == "left" else "us"]


def _has_limits_in_miles(level: Level) -> bool:
    limits_kmh = [level.speed_limit_kmh(road) for road in level.roads]
    return is_posted_in_miles(median_low(limits_kmh or [0]))
