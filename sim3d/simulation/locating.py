"""Turns the names and points that a user gives into places in the network's tables."""

import math

import numpy as np

from sim3d.engine.pedestrians.corridors import EDGE_M
from sim3d.errors import suggestion
from sim3d.network import Network
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

SIDEWALK_WITHIN_M = 10.0
DOOR_WITHIN_M = 50.0


def find_way(network: Network, road: str, towards: str) -> int:
    ways = [
        way for way, row in zip(network.ways, network.tables.ways, strict=True) if row["lane_count"]
    ]
    ends = [end for name, end in ways if name == road]
    if not ends:
        raise ValueError(f"no road is named {road!r}; {suggestion(road, dict(ways))}")
    if towards not in ends:
        raise ValueError(f"{road} does not lead to {towards!r}; {suggestion(towards, ends)}")
    return network.ways.index((road, towards))


def find_movement(network: Network, way: int, onto: str, kind: int) -> int:
    movements = network.tables.movements
    open_to_it = np.flatnonzero(
        (movements["from_way"] == way) & (movements["kinds"] >> kind & 1 == 1)
    )
    legal = {network.movements[index].end: int(index) for index in open_to_it}
    if onto not in legal:
        road = network.ways[way][0]
        raise ValueError(
            f"no legal turn leads from {road} onto {onto!r}; {suggestion(onto, legal)}"
        )
    return legal[onto]


def find_lane(network: Network, way: int, lane: int | None, movement: int, kind: int) -> int:
    """A lane by its number from the kerb; or else the first open one that makes a movement."""
    first, count = network.tables.ways[["first_lane", "lane_count"]][way].tolist()
    lanes = network.tables.lanes
    admitting = [at for at in range(first, first + count) if lanes["kinds"][at] >> kind & 1]
    if lane is not None:
        if not 1 <= lane <= count:
            raise ValueError(f"lanes count from 1 at the kerb, and there are {count} here")
        admitting = [first + lane - 1] if first + lane - 1 in admitting else []
    if not admitting:
        which = "no lane" if lane is None else f"lane {lane} of {network.ways[way][0]} never"
        raise ValueError(f"{which} admits a {VEHICLE_KINDS[kind].name} that way")
    if lane is not None:
        return int(admitting[0])
    turns = network.tables.turns
    serving = turns["from_lane"][
        (turns["movement"] == movement) & (turns["kinds"] >> kind & 1 == 1)
    ]
    return min(
        (index for index in admitting if lanes["opens_at"][index] == 0),
        key=lambda index: (
            np.abs(serving - index).min(initial=count),
            not lanes["is_reserved"][index],
        ),
    )


def find_kerb(network: Network, road: str, junction: str, near: tuple[float, float]) -> int:
    """The nearer end of the crosswalk over a road at a junction."""
    if (road, junction) not in network.crosswalks:
        raise ValueError(f"there is no crosswalk over {road!r} at {junction!r}")
    kerbs = network.tables.kerbs
    stages = [row for row, each in enumerate(network.crosswalks) if each == (road, junction)]
    ends = np.flatnonzero(np.isin(kerbs["crosswalk"], stages) & (kerbs["island"] == 0))
    return int(
        min(
            ends, key=lambda end: math.dist((kerbs["x"][end], kerbs["y"][end] * network.hand), near)
        )
    )


def find_sidewalk(
    network: Network, x: float, y: float, heading: float
) -> tuple[int, float, float, float]:
    """The nearest place to walk: sidewalk, distance along it, direction (1 or -1) and offset."""
    nearest, least = None, SIDEWALK_WITHIN_M
    for index, sidewalk in enumerate(network.tables.sidewalks):
        path, widths = sidewalk["path"], network.tables.walk_widths["half_width"]
        samples = network.tables.samples[path["first_sample"] :][: path["sample_count"]][:-1]
        east, north = x - samples["x"], y * network.hand - samples["y"]
        ahead = np.clip(east * samples["dx"] + north * samples["dy"], 0, 1 / path["samples_per_m"])
        distances = np.hypot(east - ahead * samples["dx"], north - ahead * samples["dy"])
        step = distances.argmin()
        if distances[step] < least:
            varies = sidewalk["width_count"] > 0
            half_m = (
                widths[sidewalk["first_width"] + step] if varies else sidewalk["half_width"]
            ) - EDGE_M
            dx, dy = samples["dx"][step], samples["dy"][step]
            direction = math.copysign(
                1, dx * math.cos(heading) + dy * network.hand * math.sin(heading)
            )
            left = min(max(north[step] * dx - east[step] * dy, -half_m), half_m) * direction
            along = step / path["samples_per_m"] + ahead[step]
            nearest, least = (index, float(along), direction, float(left)), distances[step]
    if nearest is None:
        raise ValueError(f"no sidewalk lies within {SIDEWALK_WITHIN_M:g} m of ({x:g}, {y:g})")
    return nearest


def find_door(network: Network, x: float, y: float) -> int:
    doors = network.tables.doors
    if not len(doors):
        raise ValueError("this level has no doors; set population.errands above 0")
    distances = np.hypot(doors["x"] - x, doors["y"] * network.hand - y)
    if not distances.min() <= DOOR_WITHIN_M:
        raise ValueError(f"no door lies within {DOOR_WITHIN_M:g} m of ({x:g}, {y:g})")
    return int(distances.argmin())


def surface_height(network: Network, x: float, y: float) -> float:
    """The height of the nearest lane or sidewalk, the highest where several are about as near."""
    tables = network.tables
    if not tables.samples["z"].any():
        return 0.0
    paths = np.concatenate(
        [table["path"] for table in (tables.lanes, tables.turns, tables.sidewalks)]
    )
    starts = np.delete(
        np.arange(len(tables.samples)), paths["first_sample"] + paths["sample_count"] - 1
    )
    near, far = tables.samples[starts], tables.samples[starts + 1]
    dx, dy = far["x"] - near["x"], far["y"] - near["y"]
    east, north = x - near["x"], y * network.hand - near["y"]
    share = np.clip((east * dx + north * dy) / (dx * dx + dy * dy), 0, 1)
    distances = np.hypot(east - share * dx, north - share * dy)
    return float(near["z"][distances < distances.min() + 2].max())
