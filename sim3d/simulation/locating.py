"""Turns the names and points that a user gives into places in the network's tables."""

import math

import numpy as np

from sim3d.errors import suggestion
from sim3d.network import Network

SIDEWALK_WITHIN_M = 10.0


def find_lane(network: Network, road: str, towards: str) -> int:
    ends = [end for name, end in network.lanes if name == road]
    if not ends:
        roads = dict.fromkeys(name for name, _ in network.lanes)
        raise ValueError(f"no road is named {road!r}; {suggestion(road, roads)}")
    if towards not in ends:
        raise ValueError(f"{road} does not lead to {towards!r}; {suggestion(towards, ends)}")
    return network.lanes.index((road, towards))


def find_turn(network: Network, lane: int, onto: str) -> int:
    turns = network.tables.turns
    legal = {
        network.lanes[turns["to_lane"][turn]][0]: turn
        for turn in np.flatnonzero(turns["from_lane"] == lane)
    }
    if onto not in legal:
        road = network.lanes[lane][0]
        raise ValueError(
            f"no legal turn leads from {road} onto {onto!r}; {suggestion(onto, legal)}"
        )
    return int(legal[onto])


def find_kerb(network: Network, road: str, junction: str, near: tuple[float, float]) -> int:
    """The nearer end of the crosswalk over a road at a junction."""
    if (road, junction) not in network.crosswalks:
        raise ValueError(f"there is no crosswalk over {road!r} at {junction!r}")
    kerbs = network.tables.kerbs
    ends = np.flatnonzero(kerbs["crosswalk"] == network.crosswalks.index((road, junction)))
    return int(min(ends, key=lambda kerb: math.dist((kerbs["x"][kerb], kerbs["y"][kerb]), near)))


def find_sidewalk(network: Network, x: float, y: float, heading: float) -> tuple[int, float, float]:
    """The nearest sidewalk, the distance along it, and the direction (1 or -1) nearer a heading."""
    nearest, least = None, SIDEWALK_WITHIN_M
    for index, path in enumerate(network.tables.sidewalks["path"]):
        samples = network.tables.samples[path["first_sample"] :][: path["sample_count"]][:-1]
        east, north = x - samples["x"], y - samples["y"]
        ahead = np.clip(east * samples["dx"] + north * samples["dy"], 0, 1 / path["samples_per_m"])
        distances = np.hypot(east - ahead * samples["dx"], north - ahead * samples["dy"])
        step = distances.argmin()
        if distances[step] < least:
            facing = samples["dx"][step] * math.cos(heading) + samples["dy"][step] * math.sin(
                heading
            )
            along = float(step / path["samples_per_m"] + ahead[step])
            nearest, least = (index, along, math.copysign(1, facing)), distances[step]
    if nearest is None:
        raise ValueError(f"no sidewalk lies within {SIDEWALK_WITHIN_M:g} m of ({x:g}, {y:g})")
    return nearest
