"""What the tags of a node on a road put there: signals, signs, crossings and traffic calming."""

import math

import numpy as np

from sim3d.geometry.polyline import Points
from sim3d.importers.osm.source.tags import Reading, number

_STOP_SORTS = {"all": "all_stop", "minor": "minor_stop"}
_FOR_PEOPLE = ("pedestrian_crossing", "crossing", "crossing_on_demand", "cyclist_crossing")
# These are dark, or flash, at most hours.
_NOT_IN_CHARGE = (
    *("blinker", "blink_mode", "emergency", "ramp_meter", "bridge", "continuous_green", "no"),
    *("level_crossing", "tram_priority", "train_priority", "bus_priority", "secondary"),
)
_LIT_CROSSINGS = ("traffic_signals", "pelican", "puffin", "toucan", "pegasus", "hawk")
_HUMPS = ("hump", "bump", "cushion", "table", "mini_bumps", "yes")
_COMPASS = [
    "n",
    "nne",
    "ne",
    "ene",
    "e",
    "ese",
    "se",
    "sse",
    "s",
    "ssw",
    "sw",
    "wsw",
    "w",
    "wnw",
    "nw",
    "nnw",
]
_NOT_MODELLED = {"railway": ("level_crossing", "tram_level_crossing"), "highway": ("speed_camera",)}


def furniture_of(reading: Reading) -> tuple[list[str], list[str]]:
    """The kinds of mark, and the tags that make none though they bear on traffic."""
    highway, calming = reading.take("highway"), reading.take("traffic_calming")
    kinds = _crossing(reading)
    unheeded = [
        f"{key}={reading.take(key)}"
        for key, own in _NOT_MODELLED.items()
        if reading.take(key) in own
    ]
    if highway in ("stop", "give_way"):
        kinds.append(
            _STOP_SORTS.get(reading.take("stop"), "stop") if highway == "stop" else highway
        )
    elif (
        highway == "traffic_signals" and (sort := reading.take("traffic_signals")) in _NOT_IN_CHARGE
    ):
        unheeded.append(f"traffic_signals={sort}")
    elif highway == "traffic_signals":
        kinds.append("lit_crossing" if sort in _FOR_PEOPLE else "signal")
    if calming == "table" and kinds and kinds[0] in ("zebra", "crossing", "lit_crossing"):
        kinds.append("table")
    elif calming in _HUMPS or calming == "island":
        kinds.append("island" if calming == "island" else "hump")
    elif calming not in ("", "no"):
        unheeded.append("traffic_calming")
    return kinds + ["cycle_box"] * (reading.take("cycleway") == "asl"), unheeded


def _crossing(reading: Reading) -> list[str]:
    sorts = {*reading.take("crossing").split(";"), reading.take("crossing_ref")} - {""}
    if not (sorts or reading.take("highway") == "crossing") or "no" in sorts:
        return []
    if sorts.intersection(_LIT_CROSSINGS) or reading.take("crossing:signals") == "yes":
        kinds = ["lit_crossing"]
    elif sorts & {"unmarked", "informal"} or reading.take("crossing:markings") == "no":
        kinds = ["crossing"]
    else:
        kinds = ["zebra", *["beacon"] * (reading.take("flashing_lights") not in ("", "no"))]
    return kinds + ["island"] * ("island" in sorts or reading.take("crossing:island") == "yes")


def facing_of(reading: Reading, forward: Points) -> Points | None:
    """The heading of the traffic that a sign or signal is for. A bearing is where it looks."""
    text = reading.take(
        "traffic_signals:direction", "stop:direction", "give_way:direction", "direction"
    )
    if text in ("forward", "backward"):
        return forward if text == "forward" else -forward
    degrees = 22.5 * _COMPASS.index(text) if text in _COMPASS else number(text)
    if degrees is None:
        return None
    return -np.array([math.sin(math.radians(degrees)), math.cos(math.radians(degrees))])
